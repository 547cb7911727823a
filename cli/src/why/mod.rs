//! `crosstab why`: says where the fault is, from all the evidence.

mod bases;
mod experiments;
pub(crate) mod kept;
mod saves;
mod watch;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crosstab_analysis::write::plain;
use crosstab_analysis::{Dataset, Problem};
use crosstab_runner::Result;
use indicatif::HumanDuration;

use self::kept::Kept;
use crate::inputs::Reading;
use crate::pipeline::{self, Loaded, Options, Preset};
use crate::run::suite::Started;
use crate::run::{SuiteArgs, exit_status};
use crate::settings::{ProjectSettings, Settings};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  crosstab why                       the command in crosstab.toml, or the last one, or a likely one
  crosstab why -- pytest tests/
  crosstab why --experiments         test the suspects: undo edits, and run mutants
  crosstab why --watch               again on each save
  crosstab why --last --open         the last run, in a browser
  crosstab why artifacts.zip         coverage and results that you already have
  crosstab why --explain cart.py:36  from the last run, which is kept in .crosstab

Exit status: 0 if the tests passed, 1 if some failed, 2 if they could not be run.";

#[derive(clap::Args, Clone)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("method", |method| method.help("How to rank; `crosstab methods` lists them [default: evidence]")))]
#[command(mut_arg("since", |since| since.help("Weigh what changed since this git revision [default: where the branch began]")))]
#[command(mut_arg("command", |command| command.trailing_var_arg(false).last(true)))]
pub(crate) struct Args {
    /// Coverage and test results to read, in place of running the tests
    #[arg(value_name = "INPUT", conflicts_with_all = ["command", "list", "last", "fresh"])]
    inputs: Vec<PathBuf>,
    /// Answer from the last run, and do not run the suite
    #[arg(long, conflicts_with_all = ["command", "list", "fresh"])]
    last: bool,
    /// With --watch, do not run the tests that failed first. With --explain, run the suite
    #[arg(long)]
    fresh: bool,
    /// Answer again whenever a file of the project is saved, until Ctrl-C
    #[arg(long, conflicts_with_all = ["inputs", "last"])]
    watch: bool,
    /// Of the inputs, rank this one case of a study
    #[arg(long, value_name = "NAME", requires = "inputs")]
    case: Option<String>,
    #[command(flatten)]
    suite: SuiteArgs,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    experiments: experiments::Args,
    #[command(flatten)]
    reading: Reading,
}

pub(crate) fn run(mut args: Args) -> Result<ExitCode, Problem> {
    args.options.preset = Preset::Why;
    let project = ProjectSettings::load()?;
    args.experiments.default_to(project.settings.build.clone());
    if !args.inputs.is_empty() {
        project.fill(&mut args.suite, &mut args.options);
        args.options.project = None;
        return from_inputs(&args);
    }
    let explains = args.options.explains() && !args.experiments.are_wanted();
    if args.last || explains && !(args.fresh || args.watch || args.suite.names_a_command()) {
        match Kept::newest_in([Path::new("."), &project.folder]) {
            Ok((kept, data)) => return exit_status(from_kept(kept, data, args, &project)),
            Err(problem) if args.last => return Err(problem),
            Err(_) => {}
        }
    }
    let remembered = args.choose_command(&project);
    args.options.check()?;
    match args.watch {
        true => watch::run(&args, &remembered),
        false => exit_status(args.suite.start(&args.options, None).and_then(|started| {
            test(&args, &started, &remembered).and_then(|loaded| show(loaded, &args))
        })),
    }
}

impl Args {
    /// Fills in the project's settings, or else the last run's. Returns what to remember of this run.
    fn choose_command(&mut self, project: &ProjectSettings) -> Settings {
        self.options.project = Some(".".into());
        let is_open = !self.suite.names_a_command() && !project.settings.names_a_command();
        if let Some(last) = is_open.then(|| Kept::load(Path::new("."))).flatten() {
            let (command, options) = (last.recipe.typed_command(), last.recipe.typed_options());
            command
                .inspect(|it| terminal::say(&format!("Running the last command: {}", plain(it))));
            if !options.is_empty() {
                terminal::say(&format!("With the last run's options: {}", plain(&options)));
            }
            last.recipe.fill(&mut self.suite, &mut self.options);
        }
        let mut remembered = Settings::remembered(&self.suite, &self.options);
        if !self.suite.names_a_command() {
            project.announce();
            remembered = remembered.with_command_of(&project.settings);
        }
        project.fill(&mut self.suite, &mut self.options);
        remembered
    }
}

fn from_inputs(args: &Args) -> Result<ExitCode, Problem> {
    args.options.check()?;
    let mut loaded =
        pipeline::from_inputs(&args.inputs, args.case.as_deref(), &args.reading, &args.options)?;
    loaded.save(args.suite.output.as_deref())?;
    pipeline::show(loaded, &args.options)
}

fn from_kept(
    kept: Kept,
    data: Dataset,
    mut args: Args,
    project: &ProjectSettings,
) -> Result<ExitCode> {
    args.options.project = Some(kept.folder.clone());
    kept.recipe.clone().fill(&mut args.suite, &mut args.options);
    project.fill(&mut args.suite, &mut args.options);
    args.options.project = Some(kept.folder.clone());
    args.options.check()?;
    let age = HumanDuration(kept.ended.elapsed().unwrap_or_default());
    terminal::say(&format!(
        "This is the last run, from {age} ago. `crosstab why` runs the tests again."
    ));
    let mut loaded = pipeline::from_kept(data, kept.notes.clone(), &args.options)?;
    if args.experiments.are_wanted() {
        if let Some(path) = loaded.data.edited_sources(&args.options.sources()?).first() {
            let cause = "it has changed since the last run, which experiments need as it was";
            return Err(Problem::new(cause, "Leave out --last.").in_file(path).into());
        }
        let started = args.suite.start(&args.options, None)?;
        started.finish()?;
        args.experiments.add_to(&mut loaded.data, &started, &args.options);
        kept.keep(&loaded.data, &args.options);
    }
    show((loaded.save(args.suite.output.as_deref()), loaded), &args)
}

/// A run, and whether the pack that `--output` asks for was written.
type Tested = (Result<(), Problem>, Loaded);

/// Runs the whole suite and any experiments, and keeps the run.
fn test(args: &Args, started: &Started, remembered: &Settings) -> Result<Tested> {
    let mut loaded = pipeline::from_suite(started, &args.options)?;
    if !started.is_interrupted() {
        args.experiments.add_to(&mut loaded.data, started, &args.options);
    }
    let saved = loaded.save(args.suite.output.as_deref());
    let notes = loaded.notes.clone().unwrap_or_default();
    Kept::new(args.options.project_folder(), remembered.clone(), notes)
        .keep(&loaded.data, &args.options);
    Ok((saved, loaded))
}

/// The answer comes first, so that it is not lost with an output that cannot be written.
fn show((saved, loaded): Tested, args: &Args) -> Result<ExitCode> {
    let status = pipeline::show(loaded, &args.options)?;
    Ok(saved.map(|()| status)?)
}
