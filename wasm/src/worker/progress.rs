//! Tells the page how far a long job has got, no more often than it can show.

use std::cell::Cell;

use crosstab_analysis::FrontEnd;
use crosstab_session::Host;

use super::{Progress, Reply};

const MILLISECONDS_BETWEEN: f64 = 100.0;

thread_local! {
    static LAST: Cell<f64> = const { Cell::new(0.0) };
    static TOLD: Cell<bool> = const { Cell::new(false) };
    /// Whether the job counts steps, which say more than the bytes that they read.
    static IN_STEPS: Cell<bool> = const { Cell::new(false) };
}

/// Starts a job. One that ends quickly reports nothing.
pub(super) fn begin() {
    LAST.set(js_sys::Date::now());
    IN_STEPS.set(false);
}

pub(super) fn end() {
    if TOLD.take() {
        Reply::Progress(None).send();
    }
}

pub(super) fn bytes(read: u64, all: u64) {
    if !IN_STEPS.get() {
        let doing = || format!("Reading: {} of {} MB", read / 1_000_000, all.div_ceil(1_000_000));
        tell(doing, Some(read as f64 / all as f64));
    }
}

/// Posts a session's progress to the page.
pub(super) struct WorkerHost;

impl Host for WorkerHost {
    fn step(&self, doing: &str, done: usize, all: usize) {
        IN_STEPS.set(true);
        tell(|| format!("{doing} {} of {all}", done + 1), Some(done as f64 / all as f64));
    }

    fn stage(&self, doing: &str) {
        if TOLD.get() {
            LAST.set(0.0);
        }
        tell(|| doing.into(), None);
    }

    fn clock(&self) -> Option<fn() -> f64> {
        Some(|| js_sys::Date::now() / 1000.0)
    }

    fn front_end(&self) -> FrontEnd {
        FrontEnd::Page
    }
}

fn tell(doing: impl FnOnce() -> String, share: Option<f64>) {
    let now = js_sys::Date::now();
    if now - LAST.get() >= MILLISECONDS_BETWEEN {
        LAST.set(now);
        TOLD.set(true);
        Reply::Progress(Some(Progress { doing: doing(), share })).send();
    }
}
