//! The small library that is preloaded into C and C++ tests on Linux. `build.rs` compiles it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::driver::Driver;

/// Empty where it could not be built.
const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));

/// Writes the library at `path`, and gives that back if it can be preloaded.
pub(crate) fn library(path: PathBuf) -> Option<PathBuf> {
    // LD_PRELOAD has no way to quote these.
    let is_usable = !LIBRARY.is_empty() && !path.to_string_lossy().contains([' ', ':']);
    (is_usable && (path.exists() || fs::write(&path, LIBRARY).is_ok())).then_some(path)
}

/// The variables with which `command` preloads the library.
pub(crate) fn variables(
    driver: &Driver,
    command: &Command,
    library: &Path,
) -> [(&'static str, OsString); 2] {
    let additions =
        [("LD_PRELOAD", library), ("ASAN_OPTIONS", "verify_asan_link_order=0".as_ref())];
    additions.map(|(name, more)| {
        let mut list = driver.variable(command, name).unwrap_or_default();
        list.push(if list.is_empty() { "" } else { ":" });
        list.push(more);
        (name, list)
    })
}
