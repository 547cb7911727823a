//! Puts shims for `cargo`, `go` and their like on a wrapper's `PATH`. Variables cannot reach these
//! runners without changing their other work, such as `cargo build`. `suite/nested.rs` is the shim.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::divert;
use crate::driver::{Driver, Settings};
use crate::model::{At, Result};
use crate::parallel::lock;
use crate::process::system::find_program;
use crate::runners::{Attach, RUNNERS};
use crate::shims::link;

/// This file marks the folder of the shims.
pub(crate) const SETTINGS: &str = "crosstab-nested.json";

#[derive(Serialize, Deserialize)]
pub(crate) struct OuterSettings {
    pub(crate) jobs: Option<usize>,
    pub(crate) compiler_tools: bool,
}

fn folder(driver: &Driver) -> PathBuf {
    driver.scratch.root().join("shims")
}

pub(crate) fn programs() -> impl Iterator<Item = &'static str> {
    RUNNERS.iter().filter_map(|runner| match runner.attach {
        Attach::Program(name) => Some(name),
        _ => None,
    })
}

/// Puts a shim first on the `PATH` for each of the programs that is there.
pub(super) fn attach(driver: &Driver, command: &mut Command) -> Result<()> {
    let (folder, path) = (folder(driver), driver.variable(command, "PATH").unwrap_or_default());
    fs::create_dir_all(&folder).at(&folder)?;
    let Settings { jobs, compiler_tools, .. } = driver.settings;
    let settings = serde_json::to_vec(&OuterSettings { jobs, compiler_tools }).at(&folder)?;
    fs::write(folder.join(SETTINGS), settings).at(&folder)?;
    for name in programs().filter(|name| find_program(name, &path).is_some()) {
        link(driver, &folder, name)?;
    }
    divert::attach(driver, &folder, command)?;
    driver.prepend(command, "PATH", &folder)
}

/// Nothing, unless each of `names` failed in a nested run.
pub(super) fn rerun_command(driver: &Driver, names: &[&str]) -> Option<String> {
    let known = &lock(&driver.invocations).commands;
    let lines: Option<Vec<&str>> = names.iter().map(|&name| Some(&**known.get(name)?)).collect();
    Some(lines?.join("; "))
}
