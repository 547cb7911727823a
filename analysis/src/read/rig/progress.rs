//! How far a board has got, for whoever follows its log as it grows.

use crosstab_core::rig::Ending;

use super::log::{Content, Entry, Log};
use crate::base::input::Input;

/// What a board's log says so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoardProgress {
    /// Whether its last suite has ended, by the recorder's end frame or the harness's totals.
    pub is_finished: bool,
    /// Whether a test has failed.
    pub has_failure: bool,
}

impl BoardProgress {
    /// Reads the whole log.
    pub fn of(log: &str) -> Self {
        let Ok(log) = Log::read(&Input::from_bytes("", log)) else { return Self::default() };
        let fails = |entry: &Entry| matches!(entry.content, Content::Row { ending, .. } if ending != Ending::Passed);
        let has_failure = log.stated_failures > 0 || log.entries.iter().any(fails);
        Self { is_finished: log.is_finished, has_failure }
    }
}
