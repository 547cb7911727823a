//! Several faults at once: what the failing rows prove, and methods that look for every fault.
//!
//! Everything here reads the failing tests' [`Rows`](crate::Rows). Where a tie must be broken,
//! the earlier row or element wins, so give tests in name order and elements in source order.
//! A failing row with no element points at no fault and is passed over.

mod adaptive;
mod classes;
mod cover;
mod failures;
mod flitsr;
mod groups;
mod packing;
mod partition;
#[cfg(test)]
mod samples;
mod words;

pub use adaptive::{Constants, adaptive, adaptive_reals, adaptive_words};
pub use classes::{Classes, classes_words};
pub use failures::Failures;
pub use flitsr::{Flitsr, flitsr_words};
pub use groups::{groups_words, is_one_group, likely_groups};
pub use packing::{Packing, packing_words, set_packing};
pub use partition::partitions;
pub use words::NONE;
