//! Starts CTest, and follows its tests.

use std::collections::{HashMap, VecDeque};
use std::fs::{self, File};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crosstab_analysis::Problem;

use super::case::Case;
use super::log::{self, Verdicts};
use super::outer::{self, Outer};
use super::suite::Ctest;
use super::words;
use crate::coverage::native::hand_over;
use crate::model::{Measured, Plan, Result, Round, Status, Test, ends, refuse};
use crate::process::words::{command, option};
use crate::process::{Ending, Finished};

/// Why CTest is started.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// For the user's own run, which leaves their logs, reports and counters.
    Whole,
    /// For the verdicts of some tests. It leaves nothing.
    Part,
    /// For coverage or a fixture. It leaves nothing, and is not shown.
    Rerun,
}

/// A test as CTest ran it.
pub(super) struct Ran<'a> {
    pub(super) case: &'a Case,
    pub(super) test: Test,
    pub(super) took: Duration,
}

/// What one run of CTest reported.
pub(super) struct Report {
    verdicts: Verdicts,
    finished: Finished,
    /// Its `LastTest.log`.
    log: String,
    /// By CTest's numbers.
    coverage: HashMap<usize, Option<Measured>>,
}

/// The lines that have been added to a file since it was last asked. The file may not exist yet.
struct Tail {
    path: PathBuf,
    read: u64,
}

impl Tail {
    fn new_lines(&mut self) -> String {
        let mut bytes = Vec::new();
        let _ = File::open(&self.path).and_then(|mut file| {
            file.seek(std::io::SeekFrom::Start(self.read))?;
            file.read_to_end(&mut bytes)
        });
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1));
        self.read += bytes.len() as u64;
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Ctest<'_> {
    pub(super) fn build_folder(&self) -> PathBuf {
        self.driver.root.join(&self.build)
    }

    /// The user's command, sent to a new folder of ours, and that folder.
    pub(super) fn in_outer(&self, outer: &Outer, purpose: Purpose) -> Result<(Command, PathBuf)> {
        let (build, is_whole) = (self.build_folder(), purpose == Purpose::Whole);
        let folder = outer.write(self.driver, &build, is_whole)?;
        let own = if is_whole { self.arguments.clone() } else { words::for_rerun(&self.arguments) };
        let mut ctest = command(&self.head);
        ctest.args(words::moved(&own, &build, &folder));
        // A preset names the build's folder in this setting, which older versions prefer.
        ctest.arg("--overwrite").arg(format!("BuildDirectory={}", folder.display()));
        self.collector.discard(&mut ctest);
        Ok((ctest, folder))
    }

    /// The least of the limits that the plan, the test and the command set.
    pub(super) fn limit_of(&self, case: &Case, plan: &Plan) -> Option<Duration> {
        let given = option(&self.arguments, &["--timeout"]).and_then(|it| it.parse().ok());
        let given = given.and_then(|it| Duration::try_from_secs_f64(it).ok());
        let own = case.timeout().or(given.filter(|limit| !limit.is_zero()));
        own.into_iter().chain(plan.timeout).min()
    }

    /// Gives each test the folder within `counters` that has its place in our list, or if it has
    /// namesakes, a folder that has CTest's number for it.
    fn measuring(&self, plan: &Plan, counters: &Path) -> Outer {
        let variables = |test: &Command, folder: String| {
            let variables = self.collector.variables(test, &counters.join(folder));
            let assigned = |(name, to): (_, std::ffi::OsString)| format!("{name}={}", to.display());
            Vec::from_iter(variables.into_iter().map(assigned))
        };
        let (mut outer, places) = (Outer::default(), self.places());
        for (at, case) in self.cases.iter().enumerate() {
            if places[&*case.name].len() == 1 {
                let own = case.list("ENVIRONMENT").map(String::from);
                let all = own.chain(variables(&case.start(), format!("at-{at}")));
                outer.set(&case.name, "ENVIRONMENT", &Vec::from_iter(all));
            }
            if let Some(limit) = plan.timeout.and(self.limit_of(case, plan)) {
                outer.set(&case.name, "TIMEOUT", &[limit.as_secs_f64().to_string()]);
            }
        }
        let shared = places.iter().filter(|(_, places)| places.len() > 1).map(|(name, _)| *name);
        let shared: Vec<_> = shared.collect();
        if !shared.is_empty() {
            outer.set_for_namesakes(&shared, &variables(&Command::new(""), "<number>".into()));
        }
        outer
    }

    /// For each name, the places in our list of the tests that have it.
    fn places(&self) -> HashMap<&str, VecDeque<usize>> {
        let mut places: HashMap<_, VecDeque<_>> = HashMap::new();
        for (at, case) in self.cases.iter().enumerate() {
            places.entry(&*case.name).or_default().push_back(at);
        }
        places
    }

    /// Runs `ctest`, which works in `folder`, and tells `ended` of each test's number and name.
    fn follow(
        &self,
        (ctest, folder): (&mut Command, &Path),
        purpose: Purpose,
        mut ended: impl FnMut(usize, &str) -> Result<()>,
    ) -> Result<Report> {
        // A quiet CTest still writes what it would have said to a log, if it is given one.
        let own = option(&self.arguments, &["-O", "--output-log"]);
        let own = own.filter(|_| purpose == Purpose::Whole).map(|it| self.driver.root.join(it));
        let mut quiet = self.is_quiet.then(|| {
            let path = own.clone().unwrap_or_else(|| self.driver.scratch.path());
            match own {
                Some(_) if path.is_file() => drop(File::create(&path)),
                Some(_) => {}
                None => drop(ctest.arg("-O").arg(&path)),
            }
            Tail { path, read: 0 }
        });
        let places = [folder, &self.build_folder()].map(|it| it.display().to_string());
        let (mut verdicts, mut is_over) = (Verdicts::default(), false);
        let finished = self.driver.follow_showing(
            ctest,
            |_| "".into(),
            |text| {
                if purpose != Purpose::Rerun {
                    self.driver.progress.echo(&text.replace(&places[0], &places[1]));
                }
                // What CTest says of the tests that Ctrl-C ends is no verdict.
                if is_over {
                    return Ok(true);
                }
                let logged = quiet.as_mut().map(Tail::new_lines);
                for line in logged.as_deref().unwrap_or(text).lines() {
                    let Some(number) = verdicts.read(line) else { continue };
                    ended(number, &verdicts.tests[&number].name)?;
                }
                verdicts
                    .running()
                    .for_each(|(name, age)| self.driver.progress.still_running(name, age));
                is_over = self.driver.is_interrupted();
                if is_over {
                    verdicts.interrupt();
                }
                Ok(true)
            },
        )?;
        let log = fs::read(outer::last_log(folder)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log).into_owned();
        Ok(Report { verdicts, finished, log, coverage: HashMap::new() })
    }

    /// Runs the user's command in the build's own folder, where tests get no coverage of their own.
    pub(super) fn run_in_place(&self, plan: &Plan) -> Result<Report> {
        let mut ctest = command(&self.head);
        ctest.args(&self.arguments).args(self.driver.settings.jobs.map(|jobs| format!("-j{jobs}")));
        if let Some(limit) =
            plan.timeout.filter(|_| option(&self.arguments, &["--timeout"]).is_none())
        {
            ctest.arg("--timeout").arg(limit.as_secs_f64().to_string());
        }
        self.follow((plan.apply(&mut ctest), &self.build_folder()), Purpose::Whole, |_, _| Ok(()))
    }

    /// Runs the user's command with `more` arguments, and measures each test.
    pub(super) fn run_measured(
        &self,
        plan: &Plan,
        more: &[&str],
        purpose: Purpose,
    ) -> Result<Report> {
        let counters = self.driver.scratch.folder()?;
        let (mut ctest, folder) = self.in_outer(&self.measuring(plan, &counters), purpose)?;
        ctest.args(more).args(self.driver.settings.jobs.map(|jobs| format!("-j{jobs}")));

        let (places, mut coverage) = (self.places(), HashMap::new());
        let collect = |number: usize, name: &str| {
            let Some(places) = places.get(name) else { return Ok(None) };
            let own =
                if places.len() == 1 { format!("at-{}", places[0]) } else { number.to_string() };
            let (own, case) = (counters.join(own), &self.cases[places[0]]);
            if purpose == Purpose::Whole {
                hand_over(self.driver, &own, &case.start());
            }
            self.collector.collect(plan, &own, case.program(), false)
        };
        // Counters are read while the next tests run, unless a test may run again.
        let may_repeat = self.arguments.iter().any(|word| word.starts_with("--repeat"))
            || option(&self.arguments, &["--preset"]).is_some();
        let mut report =
            self.follow((plan.apply(&mut ctest), &folder), purpose, |number, name| {
                if !may_repeat {
                    coverage.insert(number, collect(number, name)?);
                }
                Ok(())
            })?;
        if purpose == Purpose::Whole {
            outer::hand_back_logs(self.driver, &folder, &self.build_folder());
        }
        for (&number, verdict) in &report.verdicts.tests {
            let known = coverage.remove(&number);
            report
                .coverage
                .insert(number, known.map_or_else(|| collect(number, &verdict.name), Ok)?);
        }
        Ok(report)
    }

    /// The tests of a run. A failure that is no test's goes in `round`.
    pub(super) fn tests_of(
        &self,
        report: Report,
        plan: &Plan,
        round: &mut Round,
    ) -> Result<Vec<Ran<'_>>> {
        let Report { verdicts, finished, log, mut coverage } = report;
        let (outputs, mut left, mut ran) = (log::outputs(&log), self.places(), Vec::new());
        for (number, verdict) in verdicts.tests {
            let at = left.get_mut(&*verdict.name).and_then(VecDeque::pop_front);
            let Some((at, status)) = at.zip(verdict.status) else { continue };
            let case = &self.cases[at];
            let mut test = Test::new(&case.shown, status);
            test.seconds = verdict.took.as_secs_f64();
            test.coverage =
                coverage.remove(&number).flatten().filter(|_| status != Status::Skipped);
            test.output = outputs.get(&number).copied().unwrap_or_default().to_owned();
            if status.is_failure() {
                let limit = self.limit_of(case, plan);
                let reason = match limit.filter(|_| limit == plan.timeout) {
                    Some(ours) if verdict.timed_out => Ending::TimedOut(ours).to_string(),
                    _ => verdict.reason,
                };
                let said = format!("{reason}\n{}", ends(test.output.trim()));
                let unsaid =
                    if case.is("WILL_FAIL") { "passed, but has WILL_FAIL" } else { "failed" };
                test.message =
                    Some(said.trim()).filter(|it| !it.is_empty()).unwrap_or(unsaid).into();
            }
            if let Some(set_up) = verdict.lacks {
                let cause = format!("the tests that need the fixture of \"{set_up}\" did not run");
                self.driver.progress.warn(cause, "Mend the test that failed to set it up first.");
            }
            ran.push(Ran { case, test, took: verdict.took });
        }
        let runs_tests = plan.only.is_none() && !words::is_dashboard(&self.arguments);
        if matches!(finished.ending, Ending::Interrupted(_)) {
            return Ok(ran);
        } else if !finished.succeeded() && !ran.iter().any(|ran| ran.test.status.is_failure()) {
            let cause = format!("ctest {} though no test failed", finished.ending);
            round.suite_failures.push(Problem::new(cause, "Its output is above."));
        } else if ran.is_empty() && !self.cases.is_empty() && runs_tests {
            return refuse("ctest did not say how its tests did", "Its output is above.");
        }
        Ok(ran)
    }
}
