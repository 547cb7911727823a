//! How Crosstab talks to what runs the tests: it gives [`Orders`] in a file, and reads a journal
//! with one [`Event`] on each line. `docs/internals/journal.md` has the format.

mod events;
mod journal;
mod launch;
mod lines;
mod orders;
mod reports;
mod session;
mod warm;

pub(crate) use self::events::{CaseRecord, Event, FileRecord, Files, Step, StepKind};
pub(crate) use self::launch::{Launch, ShimAction, ShimOrders};
pub(crate) use self::lines::{Reader, append};
pub use self::orders::{Change, Trial};
pub(crate) use self::orders::{Orders, PLAN};
pub(crate) use self::session::Session;
pub use self::warm::{Start, Warm};
