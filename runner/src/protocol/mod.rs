//! How Crosstab talks to what runs the tests: it gives [`Orders`] in a file, and reads a journal
//! with one [`Event`] on each line. `docs/internals/journal.md` has the format.

mod events;
mod journal;
mod orders;
mod reports;
mod session;

pub(crate) use self::events::{Event, FileRecord, Files};
pub(crate) use self::orders::{Orders, PLAN};
pub(crate) use self::session::Session;
