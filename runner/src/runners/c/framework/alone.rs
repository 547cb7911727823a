//! Runs cases in processes of their own.

use std::fs;
use std::time::Duration;

use super::catch2::xml;
use super::{Account, Framework, HURRIED, Program, gtest, read_report};
use crate::coverage::native::Manner;
use crate::driver::Driver;
use crate::model::{Measure, Result, Status, Test};
use crate::parallel;
use crate::process::Ending;

/// Says, in one line for each kind, what these accounts have planned to run.
pub(crate) fn announce<'a>(driver: &Driver, accounts: impl IntoIterator<Item = &'a Account>) {
    let mut again = 0;
    for account in accounts {
        let ran = account.tests.iter().filter(|test| test.status != Status::Skipped);
        again += if account.is_measured { ran.count() } else { 0 };
        if account.is_vague() {
            again += account.left.len();
        } else if !account.left.is_empty() {
            driver.progress.note_once(
                "Running the cases that their program did not reach. --once forbids that.".into(),
            );
        }
    }
    if again > 0 {
        driver.progress.announce_rerun(again, "to measure each alone");
    }
}

/// Whether the run of the whole program said what this case says alone: that it failed at a place.
fn is_borne_out(alone: &Test, said: &str) -> bool {
    let place = alone.message.split(": ").next().unwrap_or_default();
    let goes_on = |at: usize| said[at + place.len()..].starts_with(|c: char| c.is_ascii_digit());
    !place.is_empty() && said.match_indices(place).any(|(at, _)| !goes_on(at))
}

impl Program<'_> {
    /// Runs a case with its set-up and teardown. If it `may_fail`, its coverage ends at its first
    /// failure, before the framework words that.
    fn run_alone(&self, name: &str, may_fail: bool, limit: Option<Duration>) -> Result<Test> {
        let (mut program, report) = (self.command(&[name]), self.driver.scratch.path());
        let is_gtest = self.framework == Framework::GoogleTest;
        if is_gtest {
            // A file of flags may name a report too.
            program.arg("--gtest_output=");
        } else {
            program.args(["-r", "xml", "-o"]).arg(&report);
        }
        if may_fail && self.plan.measure != Measure::Nothing {
            program.env("CROSSTAB_STOP_IN", &self.path);
        }
        let manner = Manner { name: Some(name), turn: self.turn.as_ref(), bare: None };
        let (finished, coverage) = self.collector.run((&mut program, self.plan), limit, manner)?;
        let (transcript, printed) = match is_gtest {
            true => (gtest::transcript(&finished.stdout), String::new()),
            false => (xml::transcript(&read_report(&report)), finished.stdout.clone()),
        };
        let _ = fs::remove_file(report);
        let ending = finished.ending;
        let mut test = Test::judged(name, finished, coverage);
        if let Some(outcome) = transcript.cases.get(name) {
            test.output = printed + &outcome.output;
            match (outcome.status, ending) {
                (Status::Skipped, Ending::Exited(0 | 4)) => test.status = Status::Skipped,
                (Status::Failed, Ending::Exited(_)) => test.message.clone_from(&outcome.message),
                (Status::Died, _) => test.message = format!("{ending}\n{}", outcome.message),
                _ => {}
            }
        } else if transcript.open.is_some() && test.status == Status::Failed {
            (test.status, test.message) = (Status::Died, format!("{ending}\n{}", test.message));
        }
        test.message = self.with_short_paths(&test.message);
        Ok(if test.status == Status::Skipped { Test::new(name, Status::Skipped) } else { test })
    }

    fn threads(&self) -> usize {
        // With one case running at a time, a second thread reads the counters of the one before.
        self.driver.settings.jobs.unwrap_or(2)
    }

    /// Runs cases that have no verdict yet.
    pub(crate) fn run_each(&self, names: &[String]) -> Result<Vec<Test>> {
        let limit = self.is_hurried().then_some(HURRIED).or(self.timeout);
        parallel::each(self.threads(), names, |name| self.run_alone(name, true, limit))
    }

    /// No verdict depends on a rerun, so it has a limit even if the user set none.
    fn limit_of_rerun(&self, test: &Test, took: Duration) -> Duration {
        let generous = took.saturating_mul(5).saturating_add(Duration::from_secs(30));
        let own = match self.is_hurried() {
            true if test.status == Status::Died => took.min(HURRIED),
            true => HURRIED,
            false if test.status == Status::Died => took.saturating_mul(2).max(HURRIED),
            false => generous,
        };
        self.timeout.map_or(own, |limit| limit.min(own))
    }

    /// Runs what the account has planned, and adds what that shows.
    pub(crate) fn rerun(&self, account: &mut Account) -> Result<()> {
        let Account { tests, took, is_measured, has_other_coverage, hides_skips, .. } =
            &mut *account;
        let is_due = |at: &usize| *is_measured && tests[*at].status != Status::Skipped;
        let mut due: Vec<usize> = (0..tests.len()).filter(is_due).collect();
        // If Ctrl-C cuts this short, the failures are the ones that are needed.
        due.sort_by_key(|&at| !tests[at].status.is_failure());
        let again = parallel::each(self.threads(), &due, |&at| {
            let (test, limit) = (&tests[at], self.limit_of_rerun(&tests[at], *took));
            self.run_alone(&test.name, test.status == Status::Failed, Some(limit))
        })?;
        for (at, again) in due.into_iter().zip(again) {
            let test = &mut tests[at];
            // Catch2 2 names the case that Ctrl-C ended, but not how long that had been running.
            let is_unsure = self.is_hurried() && self.framework == Framework::Catch2v2;
            let was_skipped = match (test.status, again.status) {
                (Status::Died, again) => is_unsure && again != Status::Died,
                (Status::Passed, Status::Skipped) => *hides_skips && !self.is_hurried(),
                _ => false,
            };
            if was_skipped {
                *test = Test::new(&test.name, Status::Skipped);
            } else if test.ends_like(&again) || !(*has_other_coverage || self.is_hurried()) {
                self.driver.progress.add_rerun(test, again);
            }
        }

        let mut late = self.run_each(&std::mem::take(&mut account.left))?;
        if let Some(said) = &account.vague {
            // These may have passed among the others, so a failure needs the word of the whole run.
            let mut death = account.death.take().filter(|_| !self.is_hurried());
            late.retain(|test| match test.status {
                Status::Failed => is_borne_out(test, said),
                Status::Died => death.take().is_some(),
                _ => true,
            });
        }
        account.tests.extend(late);
        Ok(())
    }
}
