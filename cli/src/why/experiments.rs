//! `why --experiments`: the arguments, the progress bar and Ctrl-C.

use std::time::Duration;

use crosstab_analysis::write::plain;
use crosstab_analysis::{Dataset, Problem, ProblemKind, Verdict};
use crosstab_experiment::Inquiry;
use crosstab_runner::{Cancel, Settings};
use indicatif::{ProgressBar, ProgressStyle};

use super::bases;
use crate::pipeline::Options;
use crate::suite::Started;
use crate::{interrupt, terminal};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Experiments")]
#[group(id = "experiment-options")]
pub(super) struct Args {
    /// Undo edits and mutate suspect lines in a copy of the project, which runs your tests on broken
    /// code. SECONDS is the time budget [default: 30]
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "30", value_parser = crate::suite::seconds)]
    #[arg(conflicts_with_all = ["inputs", "source"])]
    experiments: Option<Duration>,
    /// The shell command that builds each variant, if the test command builds nothing
    #[arg(long, value_name = "COMMAND", requires = "experiments")]
    build: Option<String>,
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
        terminal::say(&format!(
            "Experimenting in a copy of the project, for up to {} s. Ctrl-C stops early and shows what was found.",
            budget.as_secs_f64()
        ));
        // The bar draws itself only on a terminal.
        let style = ProgressStyle::with_template("Experiments {bar:30} {elapsed} {wide_msg}");
        let bar = ProgressBar::new(budget.as_millis() as u64)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let progress = |doing: &str, spent: Duration| {
            bar.set_message(plain(doing).into_owned());
            bar.set_position(spent.as_millis() as u64);
        };
        let (cancel, query) = (Cancel::default(), options.query());
        let inquiry = Inquiry {
            root: options.project_folder(),
            command: started.command.clone(),
            build_command: self.build.clone(),
            settings: Settings { cancel: cancel.clone(), ..started.driver.settings().clone() },
            timeout: started.plan.timeout,
            budget,
            bases,
            is_thorough: matches!(&*query.method.to_ascii_lowercase(), "muse" | "metallaxis"),
            query,
            progress: &progress,
        };
        interrupt::cancelling(&cancel, || inquiry.answer(data));
        bar.finish_and_clear();
    }
}
