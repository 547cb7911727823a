//! A configured build's tests, and the user's command for them.

use std::path::PathBuf;

use super::case::Case;
use crate::coverage::native::Collector;
use crate::driver::Driver;

pub(super) struct Ctest<'a> {
    pub(super) driver: &'a Driver,
    pub(super) head: Vec<String>,
    pub(super) arguments: Vec<String>,
    /// From the root.
    pub(super) build: PathBuf,
    /// Whether the command or its preset keeps CTest from printing.
    pub(super) is_quiet: bool,
    pub(super) cases: Vec<Case>,
    pub(super) collector: Collector<'a>,
}
