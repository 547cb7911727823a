//! `why --experiments`: the arguments, the progress bar and Ctrl-C.

use std::time::{Duration, Instant};

use crosstab_analysis::experiments::Experiments;
use crosstab_analysis::write::plain;
use crosstab_analysis::{Dataset, Problem, ProblemKind, Verdict};
use crosstab_experiment::{Event, Inquiry, Subject, Worker};
use crosstab_runner::{Cancel, Result, Stop};
use indicatif::{ProgressBar, ProgressStyle};

use super::bases;
use crate::pipeline::Options;
use crate::sources::Sources;
use crate::suite::Started;
use crate::{interrupt, terminal};

/// With fewer mutants than this, and more of them left, the budget was too small.
const FEW: usize = 20;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Experiments")]
#[group(id = "experiment-options")]
pub(super) struct Args {
    /// Undo edits and mutate suspect lines under a seal, which runs your tests on broken
    /// code. SECONDS is the time budget [default: 30]
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "30", value_parser = crate::suite::seconds)]
    #[arg(conflicts_with_all = ["inputs", "source"])]
    experiments: Option<Duration>,
    /// The shell command that builds each variant, if the test command builds nothing
    #[arg(long, value_name = "COMMAND", requires = "experiments")]
    build: Option<String>,
    /// Experiment in a plain copy of the project, from which broken code can change your files
    #[arg(long, requires = "experiments")]
    unsealed: bool,
}

impl Args {
    pub(super) fn are_wanted(&self) -> bool {
        self.experiments.is_some()
    }

    /// Takes this command to build with, unless the arguments name one.
    pub(super) fn default_to(&mut self, build: Option<String>) {
        self.build = self.build.take().or(build);
    }

    /// Gives a failed run, which has its sources and its change, the experiments that are wanted.
    pub(super) fn add_to(&self, data: &mut Dataset, started: &Started, options: &Options) {
        let has_failure = data.tests().any(|test| test.verdict == Verdict::Failed);
        let Some(budget) = self.experiments.filter(|_| has_failure) else { return };
        let bases = match options.change.revision() {
            Some(named) => options.sources().and_then(|sources| bases::of(&sources, named)),
            None => {
                Err(Problem::new("the edits in a --diff file cannot be undone", "Use --since."))
            }
        };
        let bases = bases.unwrap_or_else(|problem| {
            let cause = format!(
                "experiments will not look for the edit that broke the tests: {}",
                problem.cause
            );
            data.warn(Problem::new(cause, problem.cure).of_kind(ProblemKind::Note));
            Vec::new()
        });
        let query = options.query();
        let is_thorough = matches!(&*query.method.to_ascii_lowercase(), "muse" | "metallaxis");
        let inquiry = Inquiry { budget, bases, query, is_thorough };
        let began = Instant::now();
        let (found, warnings) = match self.inquire(inquiry, data, started, options) {
            Ok(answer) => answer,
            Err(Stop::Interrupted) => return,
            Err(Stop::Refused(mut problem)) => {
                problem.cause += ", so no experiment was made";
                (Experiments::default(), vec![problem])
            }
        };
        // It is not kept with the run, since it would outlive experiments with a larger budget.
        let has_culprit = found.search.as_ref().is_some_and(|search| !search.culprits.is_empty());
        if began.elapsed() >= budget && !has_culprit {
            terminal::warn(
                too_small(budget, found.mutations.len(), found.untried as usize).as_slice(),
            );
        }
        data.set_experiments(found);
        for warning in warnings {
            // Earlier experiments on this run may have said the same.
            if !data.warnings().contains(&warning) {
                data.warn(warning);
            }
        }
    }

    fn inquire(
        &self,
        inquiry: Inquiry,
        data: &Dataset,
        started: &Started,
        options: &Options,
    ) -> Result<(Experiments, Vec<Problem>)> {
        let sources = Sources::of_repository(options.project_folder())?;
        let (settings, budget) = (started.driver.settings(), inquiry.budget);
        let subject = &Subject {
            root: dunce::simplified(&sources.folder).into(),
            repository: dunce::simplified(&sources.bound).into(),
            command: started.command.clone(),
            build_command: self.build.clone(),
            timeout: started.plan.timeout,
            jobs: settings.jobs,
            environment: settings.environment.clone(),
            is_unsealed: self.unsealed,
        };
        // The bar draws itself only on a terminal.
        let style = ProgressStyle::with_template("Experiments {bar:30} {elapsed} {wide_msg}");
        let bar = ProgressBar::new(budget.as_millis() as u64)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let say = |text: &str| bar.suspend(|| terminal::say(text));
        let observer = &|event: Event<'_>| match event {
            Event::Began(seal) => say(&format!(
                "Experimenting for up to {} s in {}. Ctrl-C stops early and shows what was found.",
                budget.as_secs_f64(),
                seal.place()
            )),
            Event::Step(doing, spent) => {
                bar.set_message(plain(doing).into_owned());
                bar.set_position(spent.as_millis() as u64);
            }
            Event::Proved(culprit) => say(&culprit.to_terminal()),
            Event::Cases(..) => {}
        };
        let (cancel, mut answer) = (&Cancel::default(), Err(Stop::Interrupted));
        let (edited, worker) =
            (data.edited_sources(&sources), Worker { subject, cancel, observer });
        interrupt::cancelling(cancel, || answer = worker.inquire(inquiry, data));
        bar.finish_and_clear();
        // An overlay shows the variants whatever is saved meanwhile.
        match data.edited_sources(&sources).iter().find(|path| !edited.contains(path)) {
            Some(path) => {
                let cause = "it was changed during the experiments, so their results are left out";
                let warning = Problem::new(cause, "Run them again.").in_file(path);
                Ok((Experiments::default(), vec![warning]))
            }
            None => answer,
        }
    }
}

/// The warning for a budget that has run out, if it had room for only a few of the mutants.
fn too_small(budget: Duration, ran: usize, untried: usize) -> Option<Problem> {
    let (seconds, all) = (budget.as_secs_f64(), ran + untried);
    let more = (seconds * (FEW as f64 / ran.max(FEW / 4) as f64).max(2.0)).ceil();
    (ran < FEW && ran < untried).then(|| {
        Problem::new(
            format!("{seconds} s is too little for this test runner: {ran} of {all} mutants ran"),
            format!("Give them more time, as with `crosstab why --last --experiments={more}`."),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_is_too_small_if_it_ran_few_mutants_and_left_more() {
        let warning = |ran, untried| too_small(Duration::from_secs(30), ran, untried);
        let problem = warning(4, 96).unwrap();
        assert_eq!(problem.cause, "30 s is too little for this test runner: 4 of 100 mutants ran");
        assert!(problem.cure.contains("--experiments=120`"));
        assert_eq!([warning(100, 200), warning(9, 2)], [None, None]);
    }
}
