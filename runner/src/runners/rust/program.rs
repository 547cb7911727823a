//! One of Cargo's test programs: its tests, their verdicts in a whole run, and a run of one alone.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;
use std::time::Duration;

use crosstab_analysis::Problem;

use super::libtest::{self, Report};
use super::workspace::label;
use crate::coverage::native::{Collector, Manner, first_text};
use crate::driver::Driver;
use crate::model::{Plan, Result, Status, Test, refuse};
use crate::parallel::cores;
use crate::process::words::{option, without};
use crate::process::{Ending, Finished, Limit};
use crate::protocol::Launch;

/// libtest's options about what it prints and writes, which a listing must not have.
const PRINTING_SWITCHES: [&str; 5] =
    ["-q", "--quiet", "--nocapture", "--no-capture", "--show-output"];
const PRINTING_OPTIONS: [&str; 3] = ["--format", "--color", "--logfile"];
/// The options that still matter once a test is chosen.
pub(super) const KEPT_SWITCHES: [&str; 2] = ["--ignored", "--include-ignored"];
/// How Rust's runtime starts a line about the end of the process.
const LAST_WORDS: [&str; 3] =
    ["fatal runtime error", "memory allocation of ", "thread caused non-"];

/// What the whole run tells of a test.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Judged,
    /// Its verdict, but not its message, which libtest keeps for the end.
    Unworded,
    /// Only that it has either passed or cut the run short.
    Suspect,
    Unreached,
}

pub(super) struct Case {
    /// Its name in the program. Absent if that has a harness of its own, and so is one test.
    pub(super) inner: Option<String>,
    pub(super) test: Test,
    pub(super) standing: Standing,
}

impl Case {
    /// Whether the whole run gave its verdict.
    pub(super) fn is_judged(&self) -> bool {
        matches!(self.standing, Standing::Judged | Standing::Unworded)
    }

    fn new(inner: Option<&str>, status: Status, standing: Standing) -> Self {
        Self { inner: inner.map(Into::into), test: Test::new("", status), standing }
    }
}

/// The tests that were running, or if that is not `certain`, those that may have been.
#[derive(Default)]
pub(super) struct Busy {
    pub(super) names: Vec<String>,
    pub(super) certain: bool,
}

pub(super) struct Program<'a> {
    driver: &'a Driver,
    plan: &'a Plan,
    pub(super) launch: Launch,
    listed: OnceLock<Option<Vec<String>>>,
}

/// A program after Cargo's run of it.
pub(super) struct Ran<'a> {
    pub(super) program: Program<'a>,
    pub(super) cases: Vec<Case>,
    pub(super) ending: Ending,
    /// Whether libtest began, and never came to its summary.
    pub(super) cut_short: bool,
}

impl Ran<'_> {
    pub(super) fn has_failed(&self) -> bool {
        match self.ending {
            Ending::Interrupted(_) => self
                .cases
                .iter()
                .any(|it| it.test.status.is_failure() || it.standing == Standing::Suspect),
            ending => ending != Ending::Exited(0),
        }
    }

    /// The program's failure, if none of its tests accounts for it.
    pub(super) fn unexplained(&self) -> Option<Problem> {
        let explains = |status: Status| match self.cut_short {
            true => status == Status::Died,
            false => status.is_failure(),
        };
        let is_failure = !matches!(self.ending, Ending::Exited(0) | Ending::Interrupted(_));
        (is_failure && !self.cases.iter().any(|case| explains(case.test.status))).then(|| {
            let name = self.program.name_of(None);
            Problem::new(
                format!("the test program {name} {}, and no one test is to blame", self.ending),
                "To see which test was running, add `-- --test-threads=1`.",
            )
        })
    }
}

impl<'a> Program<'a> {
    pub(super) fn new(driver: &'a Driver, plan: &'a Plan, launch: Launch) -> Self {
        Self { driver, plan, launch, listed: OnceLock::new() }
    }

    /// The full name of one of its tests, or its own.
    pub(super) fn name_of(&self, inner: Option<&str>) -> String {
        let package = self.launch.variable("CARGO_PKG_NAME").unwrap_or_default();
        let label = label(package, &self.launch.program);
        inner.map_or(label.clone(), |inner| format!("{label} {inner}"))
    }

    fn threads(&self) -> usize {
        let given = option(&self.launch.arguments, &["--test-threads"]);
        let given = given.or(self.launch.variable("RUST_TEST_THREADS"));
        given.and_then(|it| it.parse().ok()).unwrap_or_else(cores)
    }

    /// How many of its tests may run alone at the same time.
    pub(super) fn jobs(&self) -> usize {
        self.driver.settings.jobs.unwrap_or_else(|| self.threads())
    }

    /// A harness that knows nothing of libtest's options would take `--list` for a run.
    fn takes_options(&self) -> bool {
        first_text(&self.launch.program, &["nocapture"]) != Some(None)
    }

    fn list(&self, options: &[&str]) -> Result<Finished> {
        let mut program = self.launch.command(self.plan);
        let switches = [&PRINTING_SWITCHES[..], options].concat();
        program.args(options).args(without(&self.launch.arguments, &switches, &PRINTING_OPTIONS));
        program.env("LLVM_PROFILE_FILE", self.launch.record.join("listing-%m.profraw"));
        self.driver.read(&mut program, Limit::total(self.plan.timeout))
    }

    /// The tests that the user's filters choose, in the order in which they start.
    fn listed(&self) -> Result<Option<&[String]>> {
        if self.listed.get().is_none() && self.takes_options() {
            let listed = self.list(&["--list"])?;
            if listed.stderr.starts_with("error: Unrecognized option") {
                return refuse("the tests refuse their arguments", listed.stderr.trim());
            } else if let Ending::Interrupted(_) = listed.ending {
                return Ok(Some(&[]));
            }
            let names: Vec<_> = libtest::listed(&listed.stdout).map(Into::into).collect();
            let is_libtest = !names.is_empty() || listed.stdout.contains("0 tests, 0 benchmarks");
            self.listed.get_or_init(|| (listed.succeeded() && is_libtest).then_some(names));
        }
        Ok(self.listed.get_or_init(|| None).as_deref())
    }

    /// All its tests, with no verdicts.
    pub(super) fn cases(&self, standing: Standing) -> Result<Vec<Case>> {
        let case = |inner: Option<&str>| Case::new(inner, Status::Skipped, standing);
        let listed = self.listed()?.map(|names| names.iter().map(|it| case(Some(it))).collect());
        Ok(listed.unwrap_or_else(|| vec![case(None)]))
    }

    /// The names of the tests that have ended. One thread takes them in the order of the list.
    fn ended<'r>(&self, report: &'r Report, all: &'r [String]) -> HashMap<&'r str, Status> {
        let in_order = self.threads() == 1 && !report.run.shuffled;
        let named = report.ended.iter().enumerate().filter_map(|(at, (name, status))| {
            Some((name.as_ref().or(all.get(at).filter(|_| in_order))?.as_str(), *status))
        });
        named.collect()
    }

    /// What was running when the program had printed `then`, and still was when it had printed
    /// `now`. libtest starts the next test of its list as each one ends.
    pub(super) fn busy(&self, then: &str, now: &str) -> Result<Option<Busy>> {
        let Some(all) = self.listed()? else { return Ok(Some(Busy::default())) };
        let (before, report) = (Report::read(then), Report::read(now));
        if before.run.planned.is_none() || report.totals.is_some() {
            let names = if report.run.planned.is_none() { all.to_vec() } else { Vec::new() };
            return Ok((then.len() == now.len()).then_some(Busy { names, certain: false }));
        }
        let (ended, started) = (self.ended(&report, all), before.ended.len() + self.threads());
        let certain = ended.len() == report.ended.len() && !report.run.shuffled;
        let candidates = all.iter().take(if report.run.shuffled { all.len() } else { started });
        let names =
            Vec::from_iter(candidates.filter(|it| !ended.contains_key(it.as_str())).cloned());
        let is_any = certain || started.min(all.len()) > report.ended.len();
        Ok((is_any && !names.is_empty()).then_some(Busy { names, certain }))
    }

    /// The verdicts of Cargo's run. `hanging` is what was running too long, if the run was ended.
    pub(super) fn judge(self, run: &Finished, hanging: Option<Busy>) -> Result<Ran<'a>> {
        let report = Report::read(&run.stdout);
        let cut_short = report.run.planned.is_some() && report.totals.is_none();
        let judged = |(inner, status)| Case::new(Some(inner), status, Standing::Judged);
        let mut cases = if self.launch.arguments.iter().any(|word| word == "--list") {
            Vec::new()
        } else if let Some(verdicts) = report.verdicts().filter(|_| self.takes_options()) {
            let mut cases: Vec<_> = verdicts.into_iter().map(judged).collect();
            cases.sort_by(|a, b| a.inner.cmp(&b.inner));
            cases
        } else if let Some(all) = self.listed()? {
            if cut_short || report.totals.is_none() && !run.succeeded() {
                self.judge_part(all, &report, run, hanging)?
            } else {
                let any_ignored = report.totals.is_some_and(|[.., ignored]| ignored > 0);
                let ignored =
                    any_ignored.then(|| self.list(&["--list", "--ignored"])).transpose()?;
                let ignored: HashSet<_> =
                    ignored.iter().flat_map(|it| libtest::listed(&it.stdout)).collect();
                let status = |inner| match (report.said(inner), ignored.contains(inner)) {
                    (Some(_), _) => Status::Failed,
                    (_, true) => Status::Skipped,
                    _ => Status::Passed,
                };
                all.iter().map(|inner| judged((inner, status(inner)))).collect()
            }
        } else {
            let test = Test::judged("", self.launch.finished(run.ending), None);
            let cases = vec![Case { inner: None, test, standing: Standing::Judged }];
            return Ok(Ran { program: self, cases, ending: run.ending, cut_short: false });
        };
        let panics = libtest::panics(&run.stderr);
        for case in cases.iter_mut().filter(|case| case.test.status == Status::Failed) {
            let inner = case.inner.as_deref().unwrap_or_default();
            let panic = panics.get(inner).map_or("", String::as_str);
            let said = format!("{panic}\n{}", report.said(inner).unwrap_or_default());
            case.test.message = libtest::message(&said);
            if case.test.message.is_empty() {
                case.test.message = "failed without a message".into();
                case.standing = Standing::Unworded;
            }
        }
        Ok(Ran { program: self, cases, ending: run.ending, cut_short })
    }

    /// The verdicts of a run that did not come to its end.
    fn judge_part(
        &self,
        all: &[String],
        report: &Report,
        run: &Finished,
        hanging: Option<Busy>,
    ) -> Result<Vec<Case>> {
        let ended = self.ended(report, all);
        let has_crashed = matches!(run.ending, Ending::Exited(1..) | Ending::Signalled(_));
        let busy = if has_crashed { self.busy(&run.stdout, &run.stdout)? } else { hanging };
        let Busy { mut names, mut certain } = busy.unwrap_or_default();
        let overflow = run.stderr.lines().rfind(|it| it.ends_with(" has overflowed its stack"));
        let overflown = overflow.and_then(|line| line.split('\'').nth(1));
        if let Some(name) = overflown.filter(|name| names.iter().any(|it| it == name)) {
            (names, certain) = (vec![name.into()], true);
        } else if has_crashed && certain && names.len() > 1 {
            // None of them has ended, and running them alone will tell which one crashes.
            names.clear();
        }
        let last_words =
            run.stderr.lines().filter(|it| LAST_WORDS.iter().any(|s| it.starts_with(s)));
        let last_words: Vec<_> = overflow.into_iter().chain(last_words).collect();
        let death = format!("{}\n{}", run.ending, last_words.join("\n"));
        let busy: HashSet<_> = names.iter().collect();
        // These have ended or are young, but the terse format does not say which.
        let unnamed =
            if ended.len() < report.ended.len() { report.ended.len() + self.threads() } else { 0 };
        let is_over = matches!(run.ending, Ending::Exited(0) | Ending::Interrupted(_));
        let case = |(at, inner): (usize, &String)| {
            let (status, standing) = match ended.get(inner.as_str()) {
                Some(status) => (*status, Standing::Judged),
                None if busy.contains(inner) && certain => (Status::Died, Standing::Unworded),
                None if busy.contains(inner) => (Status::Skipped, Standing::Suspect),
                None if is_over => (Status::Skipped, Standing::Judged),
                None if at < unnamed => (Status::Skipped, Standing::Suspect),
                None => (Status::Skipped, Standing::Unreached),
            };
            let mut case = Case::new(Some(inner), status, standing);
            if status == Status::Died {
                case.test.message = death.trim().into();
            }
            case
        };
        if run.succeeded() {
            self.driver.progress.warn(
                format!(
                    "the test program {} exited before all its tests had run",
                    self.name_of(None)
                ),
                "Look for a call of `process::exit(0)`.",
            );
        }
        Ok(all.iter().enumerate().map(case).collect())
    }

    /// Runs one test with coverage, in a process of its own.
    pub(super) fn run_alone(
        &self,
        collector: &Collector,
        case: &Case,
        limit: Option<Duration>,
    ) -> Result<(Test, Ending)> {
        let (launch, name) = (&self.launch, &case.test.name);
        let mut program = launch.command(self.plan);
        if let Some(inner) = &case.inner {
            // These are the options that nextest gives, so every harness that lists takes them.
            program.args(["--exact", inner, "--nocapture"]).env("RUST_TEST_THREADS", "1");
            program.args(launch.arguments.iter().filter(|word| KEPT_SWITCHES.contains(&&***word)));
        } else {
            program.args(without(&launch.arguments, &[], &["--logfile"]));
        }
        let (mut finished, coverage) =
            collector.run((&mut program, self.plan), limit, Manner::default())?;
        let ending = finished.ending;
        let Some(inner) = &case.inner else {
            return Ok((Test::judged(name, finished, coverage), ending));
        };
        let summary = libtest::summary(&finished.stdout);
        if summary.is_some_and(|it| it.starts_with("ok. 0 passed; 0 failed;")) {
            return Ok((Test::new(name, Status::Skipped), ending));
        }
        let exited_early = summary.is_none() && finished.stdout.contains("running 1 test");
        let report = Report::read(&finished.stdout);
        finished.stdout = libtest::own_output(&finished.stdout, inner).to_owned();
        let said = report
            .said(inner)
            .map(|note| libtest::message(&[&*finished.stdout, &finished.stderr, note].join("\n")));
        let mut test = Test::judged(name, finished, coverage);
        if exited_early && test.status.is_failure() {
            test.status = Status::Died;
        } else if let Some(said) = said.filter(|it| !it.is_empty()) {
            test.message = said;
        }
        Ok((test, ending))
    }
}
