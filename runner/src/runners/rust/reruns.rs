//! After `cargo test`: runs each test alone for its coverage, and those that a crash left unrun.

use std::time::{Duration, Instant};

use super::program::{Case, Program, Ran, Standing};
use crate::coverage::native::Collector;
use crate::driver::Driver;
use crate::model::{Plan, Result, Status, Test};
use crate::parallel;
use crate::process::Ending;
use crate::protocol::Launch;
use crate::shims::launch::AFTER_CTRL_C;

pub(super) struct Reruns<'a> {
    pub(super) driver: &'a Driver,
    pub(super) plan: &'a Plan,
    /// The limit on a test that has ended once.
    pub(super) patience: Duration,
    pub(super) interrupted: bool,
}

impl Reruns<'_> {
    /// Says so if some tests must run alone to have a verdict, and returns whether any must.
    pub(super) fn announce_unfinished(&self, ran: &[Ran]) -> bool {
        let is_any = !ran.iter().flat_map(|it| &it.cases).all(Case::is_judged);
        if is_any {
            self.driver.progress.note_once(
                "A test program ended early, so each test that it left without a verdict runs \
                 alone. --once forbids that."
                    .into(),
            );
        }
        is_any
    }

    /// `covered` are the same programs in our build. As in Cargo's run, only one runs at a time.
    pub(super) fn run(
        &self,
        ran: &mut [Ran],
        is_due: impl Fn(&Case) -> bool,
        covered: Vec<Launch>,
        collector: &Collector,
    ) -> Result<()> {
        let started = Instant::now();
        // The failures come first, since after Ctrl-C there may be no time for the rest.
        for (ran, launch) in ran.iter_mut().zip(covered).rev() {
            let program = Program::new(self.driver, self.plan, launch);
            let mut due = Vec::from_iter((0..ran.cases.len()).filter(|&at| is_due(&ran.cases[at])));
            due.sort_by_key(|&at| ran.cases[at].test.status == Status::Passed);
            let results = parallel::each(program.jobs(), &due, |&at| {
                let case = &ran.cases[at];
                let is_late = self.interrupted && started.elapsed() > AFTER_CTRL_C * 2;
                if is_late && !case.test.status.is_failure() {
                    return Ok(None);
                }
                program.run_alone(collector, case, Some(self.limit(case, ran.ending))).map(Some)
            })?;
            for (at, result) in due.into_iter().zip(results) {
                if let Some(result) = result {
                    self.take(&mut ran.cases[at], result, (ran.ending, ran.cut_short));
                }
            }
        }
        Ok(())
    }

    /// The limit for a test whose program had this ending.
    fn limit(&self, case: &Case, whole: Ending) -> Duration {
        let may_hang = case.test.status == Status::Died || case.standing == Standing::Suspect;
        match whole {
            Ending::Interrupted(hung) if may_hang => hung.min(AFTER_CTRL_C),
            _ if self.interrupted => AFTER_CTRL_C,
            // The whole run says nothing of how long these take.
            _ if case.standing == Standing::Unreached => {
                self.plan.timeout.unwrap_or(self.patience + Duration::from_secs(60))
            }
            _ => self.plan.timeout.unwrap_or(self.patience),
        }
    }

    fn take(&self, case: &mut Case, (mut again, ending): (Test, Ending), whole: (Ending, bool)) {
        let (whole, cut_short) = whole;
        let hung = matches!(whole, Ending::Interrupted(_));
        let was_cut =
            matches!(ending, Ending::TimedOut(_)) && (hung || self.plan.timeout.is_none());
        match case.standing {
            _ if matches!(ending, Ending::Interrupted(_)) => {}
            Standing::Judged | Standing::Unworded
                if was_cut && !(hung && case.test.status == Status::Died) =>
            {
                self.driver.progress.warn(
                    format!(
                        "the test \"{}\" takes too long alone, so its coverage is not known",
                        again.name
                    ),
                    "Look for other tests that it waits for.",
                );
            }
            Standing::Judged => self.driver.progress.add_rerun(&mut case.test, again),
            Standing::Unworded => {
                let is_wordy = again.status == Status::Failed || ending == whole;
                if again.status == case.test.status && is_wordy {
                    case.test.message.clone_from(&again.message);
                }
                self.driver.progress.add_rerun(&mut case.test, again);
            }
            // It would have been named if it had failed in the whole run.
            Standing::Suspect if again.status == Status::Failed && cut_short => {}
            Standing::Suspect if was_cut && hung => {
                again.message = whole.to_string();
                case.test = again;
            }
            _ if was_cut => self.driver.progress.warn(
                format!(
                    "the test \"{}\" did not end when it ran alone, so it has no verdict",
                    again.name
                ),
                "Mend the crash that kept it from running, or set a limit with --timeout.",
            ),
            Standing::Suspect | Standing::Unreached => case.test = again,
        }
    }
}
