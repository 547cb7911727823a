//! Takes the verdicts of a program's cases from one run of all of it.

use std::time::Duration;

use super::catch2::{self, console, junit, xml};
use super::transcript::{CaseResult, Transcript, Unnamed};
use super::{Framework, Program, gtest, read_report};
use crate::driver::Driver;
use crate::model::{Plan, Result, Status, Test};

/// What is known of a program's cases, and what is to be run to learn more.
#[derive(Default)]
pub(crate) struct Account {
    /// The cases that the run gave a verdict.
    pub(crate) tests: Vec<Test>,
    /// Whether the run did not tell the skipped among those from the passed.
    pub(super) hides_skips: bool,
    /// Whether those are to run again, for their coverage.
    pub(super) is_measured: bool,
    /// Whether nothing is lost if one of them then ends in another way.
    pub(super) has_other_coverage: bool,
    /// The cases that it gave none, which are to run alone.
    pub(super) left: Vec<String>,
    /// If those may have run after all, everything that the run said.
    pub(super) vague: Option<String>,
    /// How the run died, if it did.
    pub(super) death: Option<String>,
    pub(super) took: Duration,
    /// How many cases failed, if the totals say.
    failures: Option<usize>,
}

impl Account {
    pub(crate) fn has_failure(&self) -> bool {
        self.tests.iter().any(|test| test.status.is_failure())
    }

    pub(crate) fn is_vague(&self) -> bool {
        self.vague.is_some()
    }

    /// Whether the cases are all the reason why `whole`, the run of the program, failed.
    pub(crate) fn explains(&self, whole: &Test) -> bool {
        let failed = self.tests.iter().filter(|test| test.status.is_failure()).count();
        let has_died = self.tests.iter().any(|test| test.status == Status::Died);
        failed >= self.failures.unwrap_or(1).max(1) && (has_died || whole.status != Status::Died)
    }

    /// Decides what is to run. `has_failed` says whether any test of the whole suite has.
    pub(crate) fn plan_reruns(&mut self, driver: &Driver, plan: &Plan, has_failed: bool) {
        let is_interrupted = driver.settings.cancel.is_interrupted();
        let may_run = !plan.once && plan.only.is_none() && (has_failed || !is_interrupted);
        self.is_measured = may_run && plan.needs_coverage(has_failed);
        if !may_run || is_interrupted && !self.is_vague() {
            self.left.clear();
        }
    }

    /// For a program that is one test, and has its coverage. Only if it `is_one_case` does that
    /// run again, to end the coverage at its failure.
    pub(crate) fn keep_first_failure(&mut self, is_one_case: bool) {
        self.tests.retain(|test| test.status.is_failure());
        self.tests.truncate(1);
        self.left.clear();
        self.is_measured &= is_one_case && self.tests.iter().all(|it| it.status == Status::Failed);
        self.has_other_coverage = true;
    }

    /// Whether anything is to run.
    pub(crate) fn has_reruns(&self) -> bool {
        self.is_measured && !self.tests.is_empty() || !self.left.is_empty()
    }
}

impl Program<'_> {
    /// Reads whichever report of Catch2 says most. `reports` has what the program printed, and the
    /// files that it wrote.
    fn catch2_transcript(&self, reports: &[String], whole: &Test) -> Result<Transcript> {
        let holding = |marks: &[&str]| {
            let from_mark = |text: &'_ String| marks.iter().find_map(|mark| text.find(mark));
            reports.iter().rev().find_map(|text| Some(&text[from_mark(text)?..]))
        };
        if let Some(report) = holding(&["<Catch2TestRun ", "<Catch name="]) {
            return Ok(xml::transcript(report));
        }
        let mut arguments = self.arguments.to_vec();
        if let Some(seed) = reports.iter().find_map(|text| console::seed(text)) {
            arguments = crate::process::words::without(&arguments, &[], &["--rng-seed"]);
            arguments.extend(["--rng-seed", seed].map(String::from));
        }
        let listed = self.list_with(&arguments)?;
        let junit = holding(&["<testsuites"]).filter(|_| whole.status != Status::Died);
        let junit = junit.map(|report| junit::transcript(report, &listed));
        let printed = || reports.iter().find_map(|text| console::transcript(text, &listed));
        let mut transcript = junit.or_else(printed).unwrap_or_else(|| Transcript {
            failures: reports.iter().find_map(|text| console::failures(text)),
            ..Transcript::default()
        });
        // These reports word a failure that is allowed like any other.
        if transcript.cases.values().any(|it| it.status == Status::Failed) {
            for name in self.list_with(&["[!mayfail],[!shouldfail]".into()])? {
                let allowed = transcript.cases.get_mut(&name);
                let allowed = allowed.filter(|it| it.status == Status::Failed);
                allowed.into_iter().for_each(|it| *it = CaseResult::new(Status::Passed, "".into()));
            }
        }
        if transcript.unnamed == Unnamed::Unknown && whole.status == Status::Passed {
            for name in listed {
                transcript.cases.entry(name).or_insert(CaseResult::new(Status::Passed, "".into()));
            }
            transcript.unnamed = Unnamed::NotDue;
        }
        Ok(transcript)
    }

    /// `whole` is the run of the program as one test, which is skipped if Ctrl-C ended it while no
    /// case hung. Its message starts with how it ended. `report` is one that we asked for.
    pub(crate) fn account(
        &self,
        whole: &Test,
        report: Option<String>,
        took: Duration,
    ) -> Result<Account> {
        let mut reports = vec![whole.output.clone()];
        let mut transcript = if self.framework == Framework::GoogleTest {
            gtest::transcript(&whole.output)
        } else {
            let start = (self.start)();
            let folder = self.driver.root.join(start.get_current_dir().unwrap_or("".as_ref()));
            let files = catch2::report_files(self.arguments).into_iter();
            reports.extend(files.map(|file| read_report(&folder.join(file))).chain(report));
            self.catch2_transcript(&reports, whole)?
        };
        let (failed, ending) = (whole.status.is_failure(), whole.message.lines().next());
        let ending = ending.unwrap_or("ended its process");
        if let Some((name, said)) = transcript.open.take().filter(|_| failed) {
            transcript.add(name, CaseResult::new(Status::Died, said));
        }
        transcript.cases.retain(|_, it| failed || it.status != Status::Died);

        let unnamed = match transcript.unnamed {
            Unnamed::Unknown if whole.status == Status::Passed => Unnamed::Passed,
            Unnamed::Unknown | Unnamed::Unreached if !failed => Unnamed::NotDue,
            unnamed => unnamed,
        };
        let mut left = if unnamed == Unnamed::NotDue { Vec::new() } else { self.list()? };
        left.retain(|name| !transcript.cases.contains_key(name));
        let as_test = |(name, CaseResult { status, message, output }): (String, CaseResult)| {
            let message = match status {
                Status::Died => format!("{ending}\n{message}"),
                _ => message,
            };
            let message = self.with_short_paths(message.trim_end());
            Test { name, status, message, output, coverage: None, seconds: 0.0 }
        };
        let mut tests: Vec<Test> = transcript.cases.into_iter().map(as_test).collect();
        if unnamed == Unnamed::Passed {
            tests.extend(left.drain(..).map(|name| Test::new(&name, Status::Passed)));
        }
        Ok(Account {
            tests,
            hides_skips: unnamed == Unnamed::Passed,
            is_measured: false,
            has_other_coverage: false,
            left,
            vague: (unnamed == Unnamed::Unknown).then(|| self.with_short_paths(&reports.concat())),
            death: (whole.status == Status::Died).then(|| ending.to_owned()),
            took,
            failures: transcript.failures,
        })
    }
}
