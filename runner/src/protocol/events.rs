//! What a plug-in or a nested runner reports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crosstab_analysis::values::Recording;
use crosstab_analysis::{CaseCoverage, Coverage, Visit};
use serde::{Deserialize, Serialize};

use super::launch::Launch;
use crate::model::{NodeProcess, PytestCall, Selection, Status};
use crate::process::Ending;

/// One source file's coverage.
#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
pub(crate) struct FileRecord {
    pub(crate) lines: Vec<u32>,
    /// How often each of `lines` ran. Absent if the plugin knows only that they did.
    pub(crate) counts: Option<Vec<u64>>,
    /// Each with its line, a label that tells apart the branches of that line, and a count.
    pub(crate) branches: Vec<(u32, String, u64)>,
    /// Each with its first line, its last and its name.
    pub(crate) functions: Vec<(u32, Option<u32>, String)>,
}

/// By the name of the source file.
pub(crate) type Files = BTreeMap<String, FileRecord>;

/// A line without a count gets `default`.
pub(super) fn coverage_of(files: Files, default: u64) -> Coverage {
    let mut coverage = Coverage::default();
    for (path, FileRecord { lines, counts, branches, functions }) in files {
        if counts.is_none() && default > 0 {
            coverage.mark_uncounted();
        }
        let file = coverage.file(&path.into());
        let counts = counts.into_iter().flatten().chain(std::iter::repeat(default));
        lines.into_iter().zip(counts).for_each(|(line, count)| file.line(line, count));
        branches.iter().for_each(|(line, label, count)| file.labelled_branch(*line, label, *count));
        functions.iter().for_each(|(first, last, name)| file.function(*first, *last, name));
    }
    coverage
}

/// A round of a loop in test code that is checked by itself.
#[derive(Serialize, Deserialize)]
pub(crate) struct CaseRecord {
    /// As in `round 5`, or with the loop's variables, `round 5: unit='km'`.
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) failed: bool,
    /// How many rounds ran these lines and ended so, if not just one.
    pub(crate) rounds: Option<u64>,
    pub(crate) coverage: Files,
}

/// What a test ran outside its cases, and in them.
pub(super) fn coverage_with_cases(outside: Files, cases: Vec<CaseRecord>) -> Coverage {
    let mut all = coverage_of(outside, 1);
    for CaseRecord { name, failed, rounds, coverage } in cases {
        let (rounds, coverage) = (rounds.unwrap_or(1), coverage_of(coverage, 1));
        all.add_case(CaseCoverage { name, failed, rounds, coverage });
    }
    all
}

/// What a warm runner says when it waits for orders.
#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
pub(crate) struct Ready {
    /// The file that it looks for.
    pub(super) orders: PathBuf,
    /// Those of the plan's tests that it can run.
    pub(super) tests: BTreeSet<String>,
    /// Whether it runs each trial in a fork.
    pub(super) forks: bool,
    /// After a trial, whether it has grown so large that it should be started again.
    pub(super) spent: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StepKind {
    Start,
    /// The test calls `t.Parallel`, so its parent goes on.
    Parallel,
    Pause,
    Resume,
    Log,
    /// The test is about to fail, and has not yet worded its message.
    Error,
    Panic,
    Hang,
    Pass,
    Fail,
    Skip,
    /// A round of a loop in the test's code begins, with the variables in the text.
    Round,
    /// That loop ends.
    Leave,
    /// That loop goes on, with too many rounds to report.
    Cut,
    /// Nothing has happened to any test.
    Counts,
}

/// Go's tests share their process and its counters, so the hook reports what moved between steps.
#[derive(Deserialize)]
pub(crate) struct Step {
    pub(crate) kind: StepKind,
    /// Tests are numbered from 1 as they start.
    pub(crate) test: usize,
    /// The number of its parent, or for a step of a loop, how many of the test's loops are running around it.
    pub(crate) parent: usize,
    pub(crate) text: String,
    /// Milliseconds since the process began.
    #[serde(default)]
    pub(crate) time: u64,
    /// The sizes of standard output and standard error so far.
    pub(crate) printed: Option<[u64; 2]>,
    /// The files that describe the packages which are new since the last step.
    #[serde(default)]
    pub(crate) packages: Vec<PathBuf>,
    /// For each block whose counter has moved: its package, function, place and count.
    #[serde(default)]
    pub(crate) counts: Vec<u32>,
}

/// One line of a journal.
#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub(crate) enum Event {
    /// `count` tests were found in `group`. Only the first report of a group counts.
    Found { group: String, count: usize },
    /// A test begins, and its time starts to run.
    Start { name: String },
    /// What started as a test holds tests, and needs no verdict unless it starts again.
    Group { name: String },
    /// A test has ended. If a name ends twice, the later report counts.
    End {
        name: String,
        status: Status,
        message: String,
        /// The test's own standard output.
        output: String,
        /// What it ran outside its `cases`.
        coverage: Option<Files>,
        #[serde(default)]
        cases: Vec<CaseRecord>,
        /// Whether an earlier failure of this name stands, as when a script runs a suite twice.
        #[serde(default)]
        keep_failure: bool,
        /// How long it would take alone, if that is not the time since its start.
        #[serde(default)]
        seconds: Option<f64>,
    },
    /// More of a test's coverage, from a child process or from one that is dying.
    Ran { name: String, coverage: Files },
    /// By file, when a test ran each line, as `[line, first step, last step, times, depth]`.
    #[serde(skip_serializing)]
    Order { name: String, files: BTreeMap<String, Vec<Visit>> },
    /// The calls that a test made of the functions in the orders.
    Values { name: String, recordings: Vec<Recording> },
    /// Where a test was when it was stopped.
    Stack { name: String, stack: String },
    /// The lines, branches and functions of source files, whether or not they run.
    Outline { files: Files },
    /// How pytest was called.
    #[serde(skip_serializing)]
    Call(PytestCall),
    /// How the process of a JavaScript runner was started.
    #[serde(skip_serializing)]
    Node(NodeProcess),
    /// The runner with this process has run a test file.
    File { name: String, process: u32 },
    /// What selects a test of JavaScript.
    #[serde(skip_serializing)]
    Selection(Selection),
    /// The shell command that runs a test of a nested runner.
    Rerun { name: String, command: String },
    /// A build tool has started a shim in the place of a test program.
    Launch(Launch),
    /// The program of the launch with this folder has ended under the shim's watch.
    Finish { record: PathBuf, ending: Ending },
    /// A process waits at its start for a debugger.
    Held { process: u32 },
    /// Something has happened to a test of Go.
    #[serde(skip_serializing)]
    Step(Step),
    /// A runner with a driver of its own has begun or ended. It heeds Ctrl-C by itself.
    Nested { running: bool },
    /// A warm runner waits for orders.
    Ready(Ready),
    /// A warm runner cannot take up the trial's change, so the mutant needs an ordinary run.
    Declined,
    /// Something could mislead, but fails nothing.
    Warning { message: String, cure: String },
    /// Something failed that belongs to no test. The run fails, and the tests are still ranked.
    Failure { message: String },
    /// The runner will exit with this status because of failing tests. 1 and 2 need no event.
    Exit { status: i32 },
    /// Tests could not be loaded, or coverage cannot be measured. Nothing is ranked.
    Error { message: String },
}
