//! `crosstab run`: runs a test suite with coverage for each test, and then locates.

pub(crate) mod collect;
mod console;
pub(crate) mod recipe;
mod report;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use crosstab_analysis::Problem;
use crosstab_runner::Stop;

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

Exit status: 0 if the tests passed, 1 if some failed, 2 if they could not be run or ranked.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    suite: SuiteArgs,

    #[command(flatten)]
    locate: crate::locate::Options,
}

impl Args {
    /// Whether coverage is needed even if every test passes.
    fn keeps_a_green_run(&self) -> bool {
        self.suite.output.is_some() || self.locate.format == crate::locate::Format::Html
    }
}

/// Which tests to run, and how.
#[derive(clap::Args, Clone)]
pub(crate) struct SuiteArgs {
    /// The command that runs your tests [default: worked out from the project's files]
    #[arg(trailing_var_arg = true, conflicts_with_all = ["list", "each"])]
    command: Vec<String>,

    /// For another harness: a shell command that prints one test's name on each line
    #[arg(long, value_name = "COMMAND", requires = "each")]
    list: Option<String>,

    /// For another harness: the command that runs the test named {test}
    #[arg(long, value_name = "COMMAND", requires = "list")]
    each: Option<String>,

    /// For firmware: its ELF file, or a folder of them. The command prints the board's log
    #[arg(long, value_name = "FILE", requires = "command", conflicts_with = "list")]
    elf: Vec<PathBuf>,

    /// Keep the run in this .xtab file, with its sources and each test's output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// How many tests to run at once [default: as the runner does]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Fail a test that runs for longer than this [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    /// Run each failing test alone up to N more times, and leave out those that are flaky
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) retries: u32,

    /// Run no test a second time, even if that leaves less to rank by
    #[arg(long, conflicts_with = "retries")]
    once: bool,

    /// Record paths, definitions and uses too, for `compare` and `--by path|def-use` (pytest only)
    #[arg(long)]
    trace: bool,

    /// Have gcov or llvm-cov export each test's coverage, which is slower than reading it directly
    #[arg(long)]
    compiler_tools: bool,
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("give a number of seconds above 0")
}

pub(crate) fn run(args: Args) -> Result<ExitCode, Problem> {
    args.locate.check()?;
    exit_status(args.suite.start().and_then(|mut started| {
        started.plan.only_on_failure = !args.keeps_a_green_run();
        started.plan.branches |= args.locate.is_by_branch();
        let collected = started.collect(&args.suite)?;
        report::show(collected, &args)
    }))
}

/// What the command returns, given how its run ended.
pub(crate) fn exit_status(done: Result<ExitCode, Stop>) -> Result<ExitCode, Problem> {
    match done {
        Ok(status) => Ok(status),
        Err(Stop::Refused(problem)) => Err(problem),
        Err(Stop::Interrupted) => {
            crate::terminal::say("Interrupted.");
            Ok(ExitCode::from(console::INTERRUPTED_STATUS))
        }
    }
}
