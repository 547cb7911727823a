//! The seal of macOS. It has not been run there.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

const PROFILE: &str = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath (param "SCRATCH")))
(allow file-write-data (subpath "/dev"))"#;

/// Starts `program` so that it can write only to `scratch`, which has no link in it, and to devices.
pub(super) fn command(program: &Path, scratch: &Path) -> Command {
    let mut parameter = OsString::from("SCRATCH=");
    parameter.push(scratch);
    let mut command = Command::new("/usr/bin/sandbox-exec");
    command.args(["-p", PROFILE, "-D"]).arg(parameter).arg(program);
    command
}
