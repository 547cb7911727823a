//! What a run of the tests knows beside its dataset.

use std::collections::BTreeMap;

use crosstab_analysis::why::Answer;
use crosstab_analysis::{Code, Problem};
use crosstab_runner::{Built, Judged};
use serde::{Deserialize, Serialize};

/// The failing tests that each get a command of their own.
const MOST_COMMANDS: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    /// Whether the bare command would have failed.
    pub(crate) failed: bool,
    /// Whether Ctrl-C ended the run early.
    pub(crate) is_provisional: bool,
    /// Whether retries have left some failure out.
    has_left_out: bool,
    /// The command for all the failing tests, and for each of the first few alone.
    pub(crate) rerun_all: Option<String>,
    rerun_each: BTreeMap<String, String>,
    /// What to do if the runner measured none of the project's code.
    pub(super) coverage_cure: String,
    /// How this runner's tests are split.
    splitting_cure: Option<String>,
}

impl Notes {
    pub(super) fn of(suite: &Built, judged: &Judged, is_provisional: bool) -> Self {
        let failing: Vec<&str> = judged.round.failing().collect();
        let alone = |&name: &&str| (name.to_owned(), suite.rerun_command(&[name]));
        Self {
            failed: judged.has_failed,
            is_provisional,
            has_left_out: judged.has_left_out,
            rerun_all: (!failing.is_empty()).then(|| suite.rerun_command(&failing)),
            rerun_each: failing.iter().take(MOST_COMMANDS).map(alone).collect(),
            coverage_cure: suite.coverage_cure(),
            splitting_cure: suite.splitting_cure().map(String::from),
        }
    }

    /// Fits advice that is worded for files to a run that Crosstab made itself.
    pub(super) fn advise(&self, problem: &mut Problem) {
        match problem.code {
            Some(Code::OnlyTestCode) => problem.cure += &format!("\n{}", self.coverage_cure),
            Some(Code::FailureWithoutCoverage) => {
                problem.cure = "They may have failed before any measured code ran, or died before \
                                they could save it. With --once, some runners give no coverage."
                    .into();
            }
            Some(Code::PassWithoutCoverage) => problem.cure.clear(),
            Some(Code::CoarseTests) => {
                self.splitting_cure.iter().for_each(|cure| problem.cure.clone_from(cure));
            }
            _ => {}
        }
    }

    pub(super) fn add_to(&self, answer: &mut Answer) {
        answer.rerun.clone_from(&self.rerun_all);
        answer.passed &= !self.failed;
        answer.provisional = self.is_provisional;
        for test in answer.causes.iter_mut().flat_map(|cause| &mut cause.tests) {
            test.rerun = self.rerun_each.get(&test.name).cloned();
        }
        let warnings = &mut answer.ranking.warnings;
        let is_of_coverage = |it: &&mut Problem| it.code != Some(Code::OnlyTestCode);
        warnings.iter_mut().filter(is_of_coverage).for_each(|warning| self.advise(warning));
        warnings.extend(self.is_provisional.then(|| {
            let cure = "Tests that had not run by then are missing from it.";
            Problem::new("this answer is provisional: Ctrl-C ended the run", cure)
        }));
    }

    /// What to say when there is no failure to rank, and so many tests passed.
    pub(super) fn verdict(&self, passed: u32) -> String {
        match passed {
            _ if self.failed => {
                format!("The run failed, but no failure is left to rank; {passed} passed.")
            }
            _ if self.has_left_out => format!("No failure is left to rank; {passed} passed."),
            0 => "The command succeeded.".into(),
            1 => "The 1 test passed.".into(),
            _ => format!("All {passed} tests passed."),
        }
    }
}
