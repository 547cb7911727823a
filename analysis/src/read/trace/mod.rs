//! One test's execution trace, as `docs/reference/traces.md` defines it.

mod elements;
mod events;
mod parse;

pub(super) use elements::FORMATS;
pub(crate) use events::{Declared, Numbering, Paths, Trace, outcome_name, repeated};
