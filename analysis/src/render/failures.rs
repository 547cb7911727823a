//! The failing tests of one cause, each with what it says.

use std::collections::BTreeSet;

use super::writer::{DIM, RED, Writer, shortened};
use crate::why::Failure;

impl Writer {
    /// Names at most `most` of the tests.
    pub(super) fn failures(&mut self, tests: &[Failure], most: usize) {
        self.put("");
        // Each message comes once before any comes again.
        let mut seen = BTreeSet::new();
        let (new, repeated): (Vec<_>, Vec<_>) =
            tests.iter().partition(|test| seen.insert(test.message.lines().next()));
        for (at, test) in new.iter().chain(&repeated).take(most).enumerate() {
            let name = self.name(&shortened(&test.name));
            let place = test.place.as_deref().map(|place| format!("  at {}", self.name(place)));
            let place = place.unwrap_or_default();
            self.line(
                &format!("- {name}{place}"),
                &format!("{RED}FAILED{RED:#} {name}{DIM}{place}{DIM:#}"),
            );
            let lines = if at == 0 { most } else { usize::from(at < new.len()) };
            for message in test.message.lines().take(lines) {
                let message = self.name(&shortened(message));
                self.line(&format!("  - {message}"), &format!("       {message}"));
            }
        }
        if tests.len() > most {
            let more = format!("and {} more", tests.len() - most);
            self.line(&format!("- {more}"), &format!("{DIM}       {more}{DIM:#}"));
        }
    }
}
