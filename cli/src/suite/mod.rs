//! The arguments that name a test suite, and the driver that runs it.

mod console;

use std::collections::BTreeSet;
use std::fs::File;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use crosstab_analysis::Problem;
use crosstab_runner::{Driver, Measure, Plan, Result, Settings, Stop, TestCommand};

use self::console::Console;
use crate::files::{KEPT_FOLDER, Output};
use crate::{interrupt, terminal};

/// Which tests to run, and how.
#[derive(clap::Args, Clone, Default)]
pub(crate) struct SuiteArgs {
    /// The command that runs your tests [default: from crosstab.toml, or detected from the project's files]
    #[arg(trailing_var_arg = true, conflicts_with_all = ["list", "each"])]
    pub(crate) command: Vec<String>,

    /// For an unsupported test runner: a shell command that prints one test's name on each line
    #[arg(long, value_name = "COMMAND", requires = "each")]
    pub(crate) list: Option<String>,

    /// For an unsupported test runner: the command that runs the test named {test}
    #[arg(long, value_name = "COMMAND", requires = "list")]
    pub(crate) each: Option<String>,

    /// For firmware: its ELF file, or a folder of them. The command prints the board's log
    #[arg(long, value_name = "FILE", requires = "command", conflicts_with = "list")]
    pub(crate) elf: Vec<PathBuf>,

    /// Keep the run in this .xtab file, with its sources and each test's output
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,

    /// How many tests to run at once [default: the test runner's own choice]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,

    /// Fail a test that runs for longer than this [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(crate) timeout: Option<Duration>,

    /// Run each failing test alone up to N more times, and leave out those that are flaky
    #[arg(long, value_name = "N")]
    pub(crate) retries: Option<u32>,

    /// Never run a test twice, even if that gives the ranking less evidence
    #[arg(long, conflicts_with = "retries")]
    pub(crate) once: bool,

    /// Record paths, definitions and uses too, for `compare` and `--by path|def-use` (pytest only)
    #[arg(long)]
    pub(crate) trace: bool,

    /// Have gcov or llvm-cov export each test's coverage, which is slower than reading it directly
    #[arg(long)]
    pub(crate) compiler_tools: bool,

    /// Whether the runners may keep a cache beside the kept run.
    #[arg(skip)]
    pub(crate) keeps_a_cache: bool,
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("give a number of seconds above 0")
}

/// A driver in the project's folder, shown on the terminal. It must outlive the reading of results.
pub(crate) struct Started {
    pub(crate) driver: Driver,
    console: Arc<Console>,
    pub(crate) command: TestCommand,
    /// All the tests, as the arguments want them run.
    pub(crate) plan: Plan,
    pub(crate) retries: u32,
}

impl SuiteArgs {
    pub(crate) fn names_a_command(&self) -> bool {
        !self.command.is_empty() || self.list.is_some()
    }

    /// Refuses now what would otherwise be refused only after all the tests had run.
    fn check(&self) -> Result<(), Problem> {
        let folder = self.output.as_deref().and_then(Path::parent).filter(|folder| *folder != "");
        match folder {
            Some(folder) if !folder.is_dir() => Err(Problem::new(
                format!("the folder {} for --output does not exist", folder.display()),
                "Create it, or name another.",
            )),
            _ => self.output.iter().try_for_each(|path| {
                Output::create(path).and_then(|_| crate::pack::check_replaceable(path))
            }),
        }
    }

    /// With a `log`, the runner's output goes there.
    pub(crate) fn start(&self, folder: &Path, log: Option<File>) -> Result<Started> {
        self.check()?;
        let console = Console::new(log)?;
        let settings = Settings {
            jobs: self.jobs.map(usize::from),
            compiler_tools: self.compiler_tools,
            cache: self.keeps_a_cache.then(|| folder.join(KEPT_FOLDER).join("cache")),
            observer: console.clone(),
            cancel: console.cancel.clone(),
            environment: crate::tool_environment::path_without_uvx(),
            ..Settings::default()
        };
        let driver = Driver::new(folder, settings)?;
        let command = match (self.list.clone(), self.each.clone()) {
            (Some(list), Some(each)) => TestCommand::ListAndEach { list, each },
            _ if !self.elf.is_empty() => {
                TestCommand::Board { elves: self.elf.clone(), words: self.command.clone() }
            }
            _ if self.command.is_empty() => detected(driver.root())?,
            _ => TestCommand::Words(self.command.clone()),
        };
        let measure = if self.trace { Measure::Trace } else { Measure::Coverage };
        command.check(driver.root(), measure)?;
        let plan = Plan { measure, timeout: self.timeout, once: self.once, ..Plan::default() };
        // Only a pack needs the coverage of a green run.
        let keeps_a_pack = self.output.is_some();
        let plan = Plan { branches: keeps_a_pack, only_on_failure: !keeps_a_pack, ..plan };
        Ok(Started { driver, console, command, plan, retries: self.retries.unwrap_or(0) })
    }
}

/// The command that the project's files point to. It says which it chose.
pub(crate) fn detected(root: &Path) -> Result<TestCommand, Problem> {
    let mut found = crosstab_runner::detect(root);
    found.dedup_by_key(|(runner, _)| runner.language);
    let mut commands = found.iter().map(|(_, command)| command);
    let Some(chosen) = commands.next() else {
        return Err(crosstab_runner::undetected(root));
    };
    let others: Vec<_> = commands.map(|command| format!("`{command}`")).collect();
    terminal::say(&match others.is_empty() {
        true => format!("Running `{chosen}`."),
        false => format!(
            "Running `{chosen}`. To run {} instead, give it after `--`.",
            others.join(" or ")
        ),
    });
    Ok(TestCommand::Words(shlex::split(chosen).unwrap_or_default()))
}

impl Started {
    /// Whether Ctrl-C has ended the tests early.
    pub(crate) fn is_interrupted(&self) -> bool {
        self.console.cancel.is_interrupted()
    }

    /// Clears the bar and gives the driver's warnings. Call it once no more tests will run, even
    /// after an error. From then on Ctrl-C exits at once.
    pub(crate) fn finish(&self) -> Result<BTreeSet<Problem>> {
        self.console.finish(self.driver.scratch.root().to_owned());
        self.driver.finish()
    }
}

/// What the command returns, given how its run ended.
pub(crate) fn exit_status(done: Result<ExitCode, Stop>) -> Result<ExitCode, Problem> {
    match done {
        Ok(status) => Ok(status),
        Err(Stop::Refused(problem)) => Err(problem),
        Err(Stop::Interrupted) => {
            terminal::say("Interrupted.");
            Ok(ExitCode::from(interrupt::STATUS))
        }
    }
}
