//! Our program as Cargo's `rustc-workspace-wrapper`, which puts probes in a workspace's firmware.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::{Command, ExitCode};

use crate::driver::Driver;
use crate::model::{At, Result};
use crate::process::words::option;
use crate::shims::pass_on;

const WRAPPER: &str = "RUSTC_WORKSPACE_WRAPPER";
/// With no constructors, a program that has probes and no recorder still links.
const FLAGS: [&str; 6] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-inline-bool-flag",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "-Cllvm-args=-sanitizer-coverage-prune-blocks=0",
    "-Cllvm-args=-sanitizer-coverage-drop-ctors",
];

/// Has Cargo call us, unless the user has set a wrapper. It keeps such builds apart from others.
pub(super) fn ask_for(driver: &Driver, cargo: &mut Command) -> Result<()> {
    if driver.variable(cargo, WRAPPER).is_none() {
        let program = driver.settings.program.clone().map_or_else(env::current_exe, Ok);
        cargo.env(WRAPPER, program.at(&driver.root)?);
    }
    Ok(())
}

/// Whether a program's first argument shows that Cargo has called it as a wrapper.
pub(crate) fn is_rustc(word: &OsStr) -> bool {
    Path::new(word).file_stem().is_some_and(|stem| stem == "rustc")
}

/// The wrapper's whole job.
pub(crate) fn shim(rustc: &OsStr, arguments: &[OsString]) -> io::Result<ExitCode> {
    let words: Vec<_> = arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let named = env::var("CROSSTAB_PROBED").ok();
    let added = flags(&words, named.as_deref());
    let level = words.iter().rev().find_map(|word| Some(word.split_once("opt-level=")?.1));
    if let Some(level) = level.filter(|&level| level != "0" && added.contains(&FLAGS[0])) {
        let name = option(&words, &["--crate-name"]).unwrap_or_default();
        eprintln!(
            "warning: {name} gets probes at opt-level {level}, so a faulty line can be missing \
             from the ranking. Set opt-level = 0 for this package."
        );
    }
    pass_on(Command::new(rustc).args(arguments).args(added))
}

/// What to add to rustc's arguments. `named` are the crates to probe, if not all.
fn flags(words: &[String], named: Option<&str>) -> Vec<&'static str> {
    let is_bare = |target: &str| target.contains("-none");
    if !option(words, &["--target"]).is_some_and(is_bare) {
        return Vec::new();
    }
    // The crate that is linked decides whether the others' lines are kept.
    let mut flags = vec!["-Cstrip=none"];
    let name = option(words, &["--crate-name"]).unwrap_or_default();
    if named.is_none_or(|named| named.split([' ', ',']).any(|it| it.replace('-', "_") == name)) {
        flags.extend(FLAGS);
        if !words.iter().any(|word| word.contains("debuginfo=") && !word.ends_with("=0")) {
            flags.push("-Cdebuginfo=1");
        }
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::words::words;

    #[test]
    fn only_firmware_gets_probes_and_a_list_narrows_that() {
        let added = |line, named| {
            let flags = flags(&words(line), named);
            (flags.contains(&FLAGS[0]), flags.contains(&"-Cdebuginfo=1"))
        };
        let line = "--crate-name my_codec --target thumbv6m-none-eabi";
        assert_eq!(added(line, None), (true, true));
        assert_eq!(added(line, Some("other,my-codec")), (true, true));
        assert_eq!(added(line, Some("codec")), (false, false));
        assert_eq!(added("--target thumbv6m-none-eabi -C debuginfo=2", None), (true, false));
        assert_eq!(added("--crate-name build_script_build", None), (false, false));
    }
}
