//! Runs the suite that the arguments name, and gives its results without printing them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crosstab_analysis::{Dataset, Problem};
use crosstab_runner::{
    Built, Doubt, Driver, Measure, Plan, Result, Round, Settings, Status, TestCommand,
};

use super::SuiteArgs;
use super::console::Console;
use crate::files::Output;
use crate::terminal;

/// A driver in the current folder, shown on the terminal. It must outlive the reading of results.
pub(crate) struct Started {
    pub(crate) driver: Driver,
    pub(crate) console: Arc<Console>,
    pub(crate) command: TestCommand,
    /// All the tests, as the arguments want them run.
    pub(crate) plan: Plan,
}

/// A round whose doubtful failures are marked as skipped.
pub(crate) struct Collected {
    pub(crate) round: Round,
    pub(crate) warnings: BTreeSet<Problem>,
    /// Whether some failure was left out.
    pub(crate) has_doubts: bool,
    /// Whether the run fails for a reason that cannot be ranked. A warning gives it.
    pub(crate) fails_unranked: bool,
    pub(crate) coverage_cure: String,
}

impl SuiteArgs {
    /// Refuses now what would otherwise be refused only after all the tests had run.
    fn check(&self) -> Result<(), Problem> {
        let folder = self.output.as_deref().and_then(Path::parent).filter(|folder| *folder != "");
        match folder {
            Some(folder) if !folder.is_dir() => Err(Problem::new(
                format!("the folder {} for --output does not exist", folder.display()),
                "Create it, or name another.",
            )),
            _ => self.output.as_deref().map(Output::create).transpose().map(drop),
        }
    }

    pub(crate) fn start(&self) -> Result<Started> {
        self.check()?;
        let console = Console::new()?;
        let settings = Settings {
            jobs: self.jobs.map(usize::from),
            compiler_tools: self.compiler_tools,
            observer: console.clone(),
            cancel: console.cancel.clone(),
            environment: crate::tool_environment::undone(),
            ..Settings::default()
        };
        let driver = Driver::new(Path::new("."), settings)?;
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
        let plan = Plan { branches: self.output.is_some(), ..plan };
        Ok(Started { driver, console, command, plan })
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

/// A time limit is ours, not the runner's, so a ranking that rests on it must say so.
fn time_outs(round: &Round) -> Option<Problem> {
    let late: Vec<_> = round.tests.iter().filter(|test| test.timed_out()).collect();
    let which = match (late.len(), round.failing().count() - late.len()) {
        (0, _) => return None,
        (1, 0) => "the only failure is a time-out".to_owned(),
        (_, 0) => "every failure is a time-out".to_owned(),
        (1, _) => "one failure is a time-out".to_owned(),
        (count, _) => format!("{count} failures are time-outs"),
    };
    let headline = late[0].message.lines().next().unwrap_or_default();
    Some(Problem::new(
        format!("{which} that Crosstab set: \"{}\" {headline}", late[0].name),
        "A test that is merely slow may pass with a longer limit.",
    ))
}

impl Started {
    /// Builds the suite, runs all of it, and finishes.
    pub(crate) fn collect(&self, args: &SuiteArgs) -> Result<Collected> {
        let built = self.command.build(&self.driver);
        self.finish(built.and_then(|suite| Collected::run(&suite, &self.plan, args.retries)))
    }

    /// Clears the bar and adds the driver's warnings. Call it once no more tests will run, even
    /// after an error. From then on Ctrl-C exits at once.
    pub(crate) fn finish(&self, collected: Result<Collected>) -> Result<Collected> {
        self.console.finish(self.driver.scratch().to_owned());
        let mut warnings = self.driver.finish()?;
        let mut collected = collected?;
        collected.warnings.append(&mut warnings);
        Ok(collected)
    }
}

impl Collected {
    /// Runs the plan, and each failing test up to `retries` more times.
    pub(crate) fn run(suite: &Built, plan: &Plan, retries: u32) -> Result<Self> {
        let mut round = suite.run(plan)?;
        let none_ran = round.tests.iter().all(|test| test.status == Status::Skipped);
        if none_ran && round.suite_failures.is_empty() {
            let cure = "Check the command's folder, paths and filters.";
            return Err(Problem::new("no test ran", cure).into());
        }
        let doubts = suite.doubts(plan, &round, retries)?;
        for test in round.tests.iter_mut().filter(|test| doubts.contains_key(&test.name)) {
            test.status = Status::Skipped;
        }
        let doubted = doubts.iter().map(|(name, doubt)| doubt.warning(name, retries));
        Ok(Self {
            warnings: doubted
                .chain(time_outs(&round))
                .chain(round.suite_failures.iter().cloned())
                .collect(),
            has_doubts: !doubts.is_empty(),
            fails_unranked: !round.suite_failures.is_empty()
                || doubts.values().any(|&doubt| doubt == Doubt::PassesAlone),
            coverage_cure: suite.coverage_cure(),
            round,
        })
    }

    /// Whether the command is to exit with status 0.
    pub(crate) fn succeeded(&self) -> bool {
        !self.fails_unranked && self.round.failing().next().is_none()
    }

    /// The tests, their coverage and the warnings, without sources.
    pub(crate) fn into_dataset(self) -> Result<Dataset> {
        let mut data = self.round.into_dataset()?;
        self.warnings.into_iter().for_each(|warning| data.warn(warning));
        Ok(data)
    }
}
