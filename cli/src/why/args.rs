//! The arguments of `why`, and the test command that it takes when they name none.

use std::path::{Path, PathBuf};

use crosstab_analysis::write::plain;

use super::experiments;
use super::kept::Kept;
use crate::inputs::Reading;
use crate::pipeline::Options;
use crate::settings::{ProjectSettings, Settings};
use crate::suite::SuiteArgs;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  crosstab why                       run the configured, the last or a detected test command
  crosstab why -- pytest tests/
  crosstab why --experiments         test the suspects: undo edits, and run mutants
  crosstab why --watch               answer again whenever a file is saved
  crosstab why --last --open         show the last run in a browser
  crosstab why artifacts.zip         read coverage and results that you already have
  crosstab why --explain cart.py:36  explain a line of the last run, kept in .crosstab

Exit status: 0 if the tests passed, 1 if some failed, 2 if they could not be run.";

#[derive(clap::Args, Clone)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("method", |method| method.help("How to rank; `crosstab methods` lists them [default: evidence]")))]
#[command(mut_arg("since", |since| since.help("Give more weight to lines changed since this git revision [default: where the branch began]")))]
#[command(mut_arg("command", |command| command.trailing_var_arg(false).last(true)))]
pub(crate) struct Args {
    /// Coverage and test results to read, instead of running the tests
    #[arg(value_name = "INPUT", conflicts_with_all = ["command", "list", "last", "fresh"])]
    pub(super) inputs: Vec<PathBuf>,
    /// Answer from the last run, and do not run the suite
    #[arg(long, conflicts_with_all = ["command", "list", "fresh"])]
    pub(super) last: bool,
    /// With --watch, skip the quick rerun of the last failures. With --explain, run the suite instead of using the last run
    #[arg(long)]
    pub(super) fresh: bool,
    /// Answer again whenever a file of the project is saved, until Ctrl-C
    #[arg(long, conflicts_with_all = ["inputs", "last"])]
    pub(super) watch: bool,
    /// Record the values in the suspect functions even under CI, or if the tests are slow
    #[arg(long, conflicts_with_all = ["inputs", "last", "once"])]
    pub(super) values: bool,
    /// Record no values
    #[arg(long, conflicts_with_all = ["inputs", "last", "values"])]
    pub(super) no_values: bool,
    /// If the inputs are a study, rank only this case
    #[arg(long, value_name = "NAME", requires = "inputs")]
    pub(super) case: Option<String>,
    #[command(flatten)]
    pub(super) suite: SuiteArgs,
    #[command(flatten)]
    pub(super) options: Options,
    #[command(flatten)]
    pub(super) experiments: experiments::Args,
    #[command(flatten)]
    pub(super) reading: Reading,
}

/// Fills in the project's settings, or else the last run's. Returns what to remember of this run.
pub(super) fn choose_command(
    project: &ProjectSettings,
    suite: &mut SuiteArgs,
    options: &mut Options,
) -> Settings {
    options.project = Some(".".into());
    let is_open = !suite.names_a_command() && !project.settings.names_a_command();
    if let Some(last) = is_open.then(|| Kept::load(Path::new("."))).flatten() {
        let (command, typed) = (last.recipe.typed_command(), last.recipe.typed_options());
        command.inspect(|it| terminal::say(&format!("Running the last command: {}", plain(it))));
        if !typed.is_empty() {
            terminal::say(&format!("With the last run's options: {}", plain(&typed)));
        }
        last.recipe.fill(suite, options);
    }
    let mut remembered = Settings::remembered(suite, options);
    if !suite.names_a_command() {
        project.announce();
        remembered = remembered.with_command_of(&project.settings);
    }
    project.fill(suite, options);
    remembered
}
