//! The files: those that the user gave, and what became of each.

mod aside;
mod intake;
mod listing;
mod plain;
mod repeats;
mod set;

pub use aside::Fate;
pub(crate) use intake::Intake;
pub use listing::FileRow;
pub(crate) use plain::Plain;
pub use set::{Added, Choices, FileSet, Given, Label, Place};

/// The folders that the two versions of a comparison are put in.
pub const SIDES: [&str; 2] = ["before", "after"];

/// What `name` adds to `outer`, if it is that file, folder or archive or lies inside it.
fn within<'a>(name: &'a str, outer: &str) -> Option<&'a str> {
    let rest = name.strip_prefix(outer.trim_end_matches('/'))?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}

/// A path, and each shorter one that its leading folders leave.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}

/// The folder that was given, with its slash, or the name of a loose file.
fn root(path: &str) -> &str {
    path.split_inclusive('/').next().unwrap_or(path)
}
