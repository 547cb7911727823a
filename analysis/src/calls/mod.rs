//! Puts recorded calls into words: what each step did, and how a passing call differs.

mod contrast;
mod excerpt;
mod listing;
mod notes;
mod reads;
mod text;

pub use contrast::Contrast;
pub(crate) use contrast::{likeness, nearest};
pub(crate) use excerpt::excerpt;
pub use listing::{ListedCall, ListedStep, Listing, listings};
pub(crate) use notes::{Reading, Room};
