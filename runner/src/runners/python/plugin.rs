//! Writes out the plugin, and has Python load it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use include_dir::{Dir, include_dir};

use crate::driver::Driver;
use crate::model::{At, Result};
use crate::process::system::find_program;
use crate::process::words::typed;
use crate::runners::mentions;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/plugins/python/src");

fn folder(driver: &Driver) -> PathBuf {
    driver.scratch.root().join("python")
}

/// Has every Python that `command` starts load the plugin.
pub(super) fn load(driver: &Driver, command: &mut Command) -> Result<()> {
    write(driver)?;
    if let Some(sandbox) = driver.sandbox() {
        if let Some((original, copy)) = sandbox.copy() {
            command.env("CROSSTAB_ORIGINAL", original).env("CROSSTAB_COPY", copy);
        }
        // Python would take a variant of the same size and second for the one before it.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
    }
    driver.prepend(command, "PYTHONPATH", &folder(driver))?;
    // Where Crosstab itself runs inside a test, this is that test's.
    command.env_remove("CROSSTAB_CHILD");
    Ok(())
}

pub(super) fn write(driver: &Driver) -> Result<()> {
    let folder = folder(driver);
    if !folder.exists() {
        fs::create_dir(&folder).and_then(|()| FILES.extract(&folder)).at(&folder)?;
    }
    Ok(())
}

/// As [`load`], for a wrapper.
pub(super) fn attach(driver: &Driver, command: &mut Command) -> Result<()> {
    const WRAPPED: &str = "CROSSTAB_WRAPPED";
    if command.get_envs().any(|(name, _)| name == WRAPPED) {
        return Ok(());
    }
    load(driver, command.env(WRAPPED, "1"))?;
    if cfg!(unix) && sets_the_path(driver, command) {
        keep_on_the_path(driver, command)?;
    }
    Ok(())
}

/// Whether the wrapper may have a line like `PYTHONPATH=src pytest`, which would lose the plugin.
fn sets_the_path(driver: &Driver, command: &Command) -> bool {
    const SIGN: &str = "PYTHONPATH";
    let usual = ["Makefile", "makefile", "GNUmakefile", "justfile", "Taskfile.yml", "package.json"];
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.chain(usual.map(AsRef::as_ref)).any(|word| {
        let file = driver.root.join(word);
        word.to_string_lossy().contains(SIGN) || (file.is_file() && mentions(&file, SIGN))
    })
}

/// Puts scripts before Python and pytest on the `PATH`, which restore the plugin's folder and
/// step aside. They are not always there, since a build may remember where it found Python.
fn keep_on_the_path(driver: &Driver, command: &mut Command) -> Result<()> {
    let scripts = driver.scratch.folder()?;
    let path = driver.variable(command, "PATH").unwrap_or_default();
    let [ours, plugin] = [&scripts, &folder(driver)].map(|at| typed([&*at.to_string_lossy()]));
    for name in ["python", "python3", "pytest", "py.test", "coverage", "uv", "poetry"] {
        if find_program(name, &path).is_none() {
            continue;
        }
        let script = scripts.join(name);
        let text = format!(
            "#!/bin/sh\nours={ours}\nPATH=${{PATH%%\"$ours\":*}}${{PATH#*\"$ours\":}}\n\
             export PYTHONPATH={plugin}${{PYTHONPATH:+:$PYTHONPATH}}\nexec {name} \"$@\"\n"
        );
        fs::write(&script, text).at(&script)?;
        #[cfg(unix)]
        fs::set_permissions(&script, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .at(&script)?;
    }
    driver.prepend(command, "PATH", &scripts)
}
