//! Picks the verdicts of doctests out of Cargo's output. rustdoc runs them, after the test programs.

use super::libtest::{self, Report};
use crate::model::{Status, Test};

/// A run's output beyond this is passed over, but for its list of failures and its summary.
const MOST: usize = 64 << 20;

#[derive(Default)]
pub(super) struct Doctests {
    /// The output since the current run of a harness began.
    run: Option<String>,
    /// Each run that has ended since Cargo began on the doctests, or under `--quiet`, at all.
    runs: Vec<String>,
    announced: bool,
}

impl Doctests {
    pub(super) fn take_in(&mut self, text: &str) {
        for line in libtest::uncoloured(text).split_inclusive('\n') {
            if line.starts_with("   Doc-tests ") && !std::mem::replace(&mut self.announced, true) {
                (self.run, self.runs) = (None, Vec::new());
            } else if line.starts_with("error: test failed") {
                self.run = None;
            } else if self.run.is_none() && libtest::planned(line).is_some() {
                self.run = Some(String::new());
            }
            let Some(run) = &mut self.run else { continue };
            let is_last = line.starts_with("test result: ");
            if run.len() < MOST || is_last || line == "failures:\n" || is_doctest(line.trim_end()) {
                *run += line;
            }
            if is_last {
                self.runs.extend(self.run.take());
            }
        }
    }

    /// The doctests, given how many summaries the test programs printed.
    pub(super) fn finish(mut self, summaries: usize) -> Vec<Test> {
        self.runs.extend(self.run.take());
        if !self.announced {
            self.runs.drain(..self.runs.len().min(summaries));
        }
        let mut tests = Vec::new();
        for report in self.runs.iter().map(|run| Report::read(run)) {
            if report.totals.is_none() && !self.announced {
                continue;
            }
            let failure = |name: &str| Test {
                message: libtest::message(report.said(name).unwrap_or("failed without a message")),
                ..Test::new(name, Status::Failed)
            };
            for (name, status) in &report.ended {
                tests.extend(match (name, status) {
                    (Some(name), _) if !is_doctest(name) => None,
                    (name, Status::Failed) => Some(failure(name.as_deref().unwrap_or("doctest"))),
                    (name, _) => Some(Test::new(name.as_deref().unwrap_or("doctest"), *status)),
                });
            }
        }
        tests
    }
}

/// Whether the name is like `src/lib.rs - parse (line 3)`.
fn is_doctest(name: &str) -> bool {
    name.ends_with(')') && name.contains("(line ")
}
