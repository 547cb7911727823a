//! What a session needs from the program around it.

use crosstab_analysis::FrontEnd;

/// A front end's progress display and clock. By default nothing is shown and nothing is timed.
pub trait Host {
    /// Step number `done`, from 0, of `all` is starting.
    fn step(&self, _doing: &str, _done: usize, _all: usize) {}

    /// A part of the work whose length is unknown is starting.
    fn stage(&self, _doing: &str) {}

    /// A function that gives the time in seconds, by which a study times its methods.
    fn clock(&self) -> Option<fn() -> f64> {
        None
    }

    /// Whose advice exports give.
    fn front_end(&self) -> FrontEnd {
        FrontEnd::default()
    }
}

/// The host of a session that nobody watches.
pub(crate) struct Silent;

impl Host for Silent {}
