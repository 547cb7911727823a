//! Makes ready to run the suite that the arguments name.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use crosstab_analysis::Problem;
use crosstab_runner::{Driver, Measure, Plan, Result, Settings, TestCommand};

use super::SuiteArgs;
use super::console::Console;
use crate::files::Output;
use crate::pipeline::Options;
use crate::terminal;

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
    pub(crate) fn start(&self, options: &Options, log: Option<File>) -> Result<Started> {
        self.check()?;
        let console = Console::new(log)?;
        let settings = Settings {
            jobs: self.jobs.map(usize::from),
            compiler_tools: self.compiler_tools,
            observer: console.clone(),
            cancel: console.cancel.clone(),
            environment: crate::tool_environment::undone(),
            ..Settings::default()
        };
        let driver = Driver::new(options.project_folder(), settings)?;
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
