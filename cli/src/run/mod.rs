//! `crosstab run`: runs a test suite with coverage for each test, and then locates.

mod console;
pub(crate) mod suite;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use crosstab_analysis::Problem;
use crosstab_runner::Stop;

use crate::interrupt;
use crate::pipeline::{self, Options, Preset};
use crate::settings::ProjectSettings;

const EXAMPLES: &str = "\
Examples:
  crosstab run
  crosstab run -- pytest tests/
  crosstab run -- cargo test
  crosstab run -- ctest --test-dir build
  crosstab run -- go test ./...
  crosstab run -- npx jest
  crosstab run -- make test
  crosstab run --elf tests.elf -- probe-rs run --chip nRF52840_xxAA tests.elf
  crosstab run --list './tests --list' --each './tests {test}'

Exit status: 0 if the tests passed, 1 if some failed, 2 if they could not be run.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    suite: SuiteArgs,

    #[command(flatten)]
    options: Options,
}

/// Which tests to run, and how.
#[derive(clap::Args, Clone)]
pub(crate) struct SuiteArgs {
    /// The command that runs your tests [default: from crosstab.toml, or worked out from the project's files]
    #[arg(trailing_var_arg = true, conflicts_with_all = ["list", "each"])]
    pub(crate) command: Vec<String>,

    /// For another harness: a shell command that prints one test's name on each line
    #[arg(long, value_name = "COMMAND", requires = "each")]
    pub(crate) list: Option<String>,

    /// For another harness: the command that runs the test named {test}
    #[arg(long, value_name = "COMMAND", requires = "list")]
    pub(crate) each: Option<String>,

    /// For firmware: its ELF file, or a folder of them. The command prints the board's log
    #[arg(long, value_name = "FILE", requires = "command", conflicts_with = "list")]
    pub(crate) elf: Vec<PathBuf>,

    /// Keep the run in this .xtab file, with its sources and each test's output
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,

    /// How many tests to run at once [default: as the runner does]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,

    /// Fail a test that runs for longer than this [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(crate) timeout: Option<Duration>,

    /// Run each failing test alone up to N more times, and leave out those that are flaky
    #[arg(long, value_name = "N")]
    pub(crate) retries: Option<u32>,

    /// Run no test a second time, even if that leaves less to rank by
    #[arg(long, conflicts_with = "retries")]
    pub(crate) once: bool,

    /// Record paths, definitions and uses too, for `compare` and `--by path|def-use` (pytest only)
    #[arg(long)]
    pub(crate) trace: bool,

    /// Have gcov or llvm-cov export each test's coverage, which is slower than reading it directly
    #[arg(long)]
    pub(crate) compiler_tools: bool,
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("give a number of seconds above 0")
}

pub(crate) fn run(args: Args) -> Result<ExitCode, Problem> {
    let Args { mut suite, mut options } = args;
    (options.preset, options.project) = (Preset::Run, Some(".".into()));
    let project = ProjectSettings::load()?;
    if !suite.names_a_command() {
        project.announce();
    }
    project.fill(&mut suite, &mut options);
    options.check()?;
    exit_status(suite.start(&options, None).and_then(|started| {
        let mut loaded = pipeline::from_suite(&started, &options)?;
        // The run may have been long, so its result is shown even if it cannot be kept.
        let saved = loaded.save(suite.output.as_deref());
        let status = pipeline::show(loaded, &options)?;
        Ok(saved.map(|()| status)?)
    }))
}

/// What the command returns, given how its run ended.
pub(crate) fn exit_status(done: Result<ExitCode, Stop>) -> Result<ExitCode, Problem> {
    match done {
        Ok(status) => Ok(status),
        Err(Stop::Refused(problem)) => Err(problem),
        Err(Stop::Interrupted) => {
            crate::terminal::say("Interrupted.");
            Ok(ExitCode::from(interrupt::STATUS))
        }
    }
}
