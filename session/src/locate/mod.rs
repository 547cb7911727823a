//! Answers for Locate: one run, ranked.

mod cleared;
mod facts;
mod failures;
mod fault;
mod focus;
mod listing;
mod overview;
mod ranking;
mod roster;
mod run;
mod values;

pub use failures::Failures;
pub use focus::{Focus, Line, Ranked, SourcePlace};
pub use overview::{CodeMap, Grid, Tile};
pub use ranking::{FaultChoice, ListFilter, Row, Summary, View};
pub use roster::TestRow;
pub(crate) use run::Run;
pub use values::{CallChoice, LineNote, Values};
