//! The experiments of `why`, in order of expected gain and within a budget.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use crosstab_analysis::experiments::{Experiments, Search};
use crosstab_analysis::locate::Suspect;
use crosstab_analysis::{Dataset, Located, Problem, Query};
use crosstab_runner::{Cancel, Result, Settings, Stop, TestCommand};

use crate::edits::{self, Base};
use crate::lab::{Lab, Trial, Variant};
use crate::mutants;
use crate::observation::observe;
use crate::reporter::Reporter;

/// The suspects from the top that experiments look at.
const SUSPECTS: usize = 1000;

/// Is told the present step, and how much of the budget is spent.
pub type Progress<'a> = &'a (dyn Fn(&str, Duration) + Sync);

/// What to find out, and with what.
pub struct Inquiry<'a> {
    /// The project's folder. It is only read.
    pub root: &'a Path,
    /// How its tests are run.
    pub command: TestCommand,
    /// A shell command that builds them, if that one does not.
    pub build_command: Option<String>,
    /// Cancelling gives what was found so far.
    pub settings: Settings,
    /// The limit on each test's time that the first run had.
    pub timeout: Option<Duration>,
    /// The time for it all, counted from the end of the copy's first run, which builds it.
    pub budget: Duration,
    /// Where the change may have begun, the latest first.
    pub bases: Vec<Base>,
    /// What is ranked.
    pub query: Query,
    /// Whether to run the passing tests on every mutant, as far as the budget goes.
    pub is_thorough: bool,
    /// It is called many times a second.
    pub progress: Progress<'a>,
}

/// The inner error says that the tests do not use the copy of this file.
fn check_reach(lab: &Lab, file: &str, data: &Dataset) -> Result<Result<(), Problem>> {
    let [failing, _] = data.tests_reaching(file, &(0..=u32::MAX));
    let plan = lab.plan(failing.into_iter().take(1));
    let Trial::Ran(control) = lab.try_variant(&Variant::new(), &plan)? else { return Ok(Ok(())) };
    let control = observe(&control);
    lab.check_reach(file, &plan, |round| !control.is_empty() && observe(round) == control)
}

fn suspects(data: &Dataset, query: &Query) -> Result<Vec<Suspect>> {
    let mut query = query.clone();
    (query.method, query.by, query.partition) = ("evidence".into(), None, false);
    Ok(Located::new(Arc::new(data.clone()), &query)?.suspects(0..SUSPECTS))
}

impl Inquiry<'_> {
    /// Gives a run, which has its sources, the experiments on it and their warnings.
    pub fn answer(self, data: &mut Dataset) {
        let (users, ours) = (self.settings.cancel.clone(), Cancel::default());
        let settings = Settings { cancel: ours.clone(), ..self.settings.clone() };
        (self.progress)("copying the project", Duration::ZERO);
        let lab = match Lab::new(self.root, self.command.clone(), settings) {
            Ok(lab) => lab.built_by(self.build_command.clone()).with_timeout(self.timeout),
            Err(stop) => return refusal(stop).into_iter().for_each(|problem| data.warn(problem)),
        };
        let reporter = Reporter::default();
        let (is_over, mut found) = (AtomicBool::new(false), Experiments::default());
        let done = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(SeqCst) {
                    let spent = lab.time_since_first_trial();
                    if users.is_cancelled() || spent >= self.budget {
                        ours.cancel();
                    }
                    (self.progress)(&reporter.step(), spent);
                    std::thread::sleep(Duration::from_millis(20));
                }
            });
            let done = self.work(&lab, &reporter, data, &mut found);
            is_over.store(true, SeqCst);
            done
        });
        data.set_experiments(found);
        let warnings = reporter.take_warnings();
        let warnings = warnings.into_iter().chain(done.err().and_then(refusal));
        for warning in warnings {
            // Earlier experiments on this run may have said the same.
            if !data.warnings().contains(&warning) {
                data.warn(warning);
            }
        }
    }

    fn work(
        &self,
        lab: &Lab,
        reporter: &Reporter,
        data: &mut Dataset,
        found: &mut Experiments,
    ) -> Result<()> {
        data.set_experiments(Experiments::default());
        let (mut ranked, mut search) = (suspects(data, &self.query)?, Search::default());
        let searched = edits::search(lab, reporter, &self.bases, (data, &ranked), &mut search);
        let has_culprit = !search.culprits.is_empty();
        found.search = Some(search).filter(|search| search.hunks > 0);
        searched?;
        if has_culprit {
            data.set_experiments(found.clone());
            ranked = suspects(data, &self.query)?;
        }
        let mutated =
            mutants::run(lab, reporter, (data, &ranked), (self.budget, self.is_thorough), found);

        // With no effect at all, it may be that the tests never saw the copy.
        let has_effect = has_culprit || found.mutations.iter().any(mutants::has_effect);
        let file = found.mutations.first().map(|mutation| &mutation.edit.file);
        let file = file.or(ranked.first().and_then(|top| top.file.as_ref())).cloned();
        let file = file.filter(|file| !has_effect && lab.tree().original(file).is_some());
        if let Some(file) = file.filter(|_| mutated.is_ok())
            && let Err(mut problem) = check_reach(lab, &file, data)?
        {
            *found = Experiments::default();
            problem.cause += ", so no experiment was made";
            reporter.warn(problem);
        }
        mutated
    }
}

fn refusal(stop: Stop) -> Option<Problem> {
    let Stop::Refused(problem) = stop else { return None };
    let file = problem.file.map(|file| file + ": ").unwrap_or_default();
    let cause = format!("the experiments stopped early: {}{}", file, problem.cause);
    Some(Problem::new(cause, problem.cure))
}
