//! All work on variants is done by a worker: this program again, in a process that has sealed itself.
//!
//! So Crosstab's own code sees the very files that a variant sees, and can write no more than it can.

mod child;
mod messages;
mod parent;

pub use self::child::{OpenSources, act_as_worker};
pub use self::parent::{Event, Worker};
