//! What `why` says, as data. Its serialised form is the command's JSON.

use serde::{Deserialize, Serialize};

use crate::base::front_end::{FrontEnd, Reword};
use crate::base::paths;
use crate::calls::Contrast;
use crate::evidence::Reason;
use crate::lang::message::{Comparison, split_place};
use crate::locate::Report;
use crate::model::values::{Binding, End};
use crate::model::{Edit, Search};

/// A ranking, and what it comes to for someone who must mend the fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// The ranking, whose fields stand beside the others in JSON.
    #[serde(flatten)]
    pub ranking: Report,
    /// Whether the tests passed. A run can fail with no failing test, as a warning then says.
    pub passed: bool,
    /// Whether the run was interrupted, so that some tests are missing.
    #[serde(default)]
    pub provisional: bool,
    /// The failing tests by likely fault, the largest group first.
    pub causes: Vec<Cause>,
    /// Every line that the change touched and a failing test ran, the most suspect file first.
    pub changed: Vec<ChangedFile>,
    /// The shell command that runs all the failing tests, if the runner is known.
    pub rerun: Option<String>,
    /// Always 0: every verdict comes from one run.
    pub reused: usize,
    /// What experiments showed, if any were made.
    pub experiments: Option<Findings>,
}

impl Reword for Answer {
    fn reword(&mut self, front_end: FrontEnd) {
        self.ranking.reword(front_end);
    }
}

/// Failing tests that seem to have one fault behind them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cause {
    /// In order of name.
    pub tests: Vec<Failure>,
    /// The few functions to read, in order. There are none if the tests ran nothing that is ranked.
    pub functions: Vec<Lead>,
    /// How far to trust them, if the method can say.
    pub confidence: Option<Confidence>,
}

/// A failing test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// Its name.
    pub name: String,
    /// If it loops over cases, those that fail for this cause, as in `round 5: unit='km'`. Of
    /// rounds that ran the same lines, only the first is here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<String>,
    /// How many rounds of its loops failed, for whatever cause.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub failed_rounds: u64,
    /// Why it failed, or nothing. The first line can stand alone.
    pub message: String,
    /// The two values that its assertion compared, if the runner gave them.
    #[serde(default)]
    pub comparison: Option<Comparison>,
    /// The `file:line` in its own code at which it failed.
    pub place: Option<String>,
    /// The shell command that runs it alone, if the runner is known.
    pub rerun: Option<String>,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

impl Failure {
    /// Its first failing case in words, if it loops over cases.
    #[doc(hidden)]
    pub fn first_case(&self) -> Option<String> {
        self.cases.first().map(|case| match self.failed_rounds {
            ..=1 => format!("In {case}"),
            rounds => format!("In {rounds} rounds, such as {case}"),
        })
    }

    /// Says where it failed, which its message then need not.
    pub(super) fn set_place(&mut self, place: Option<String>) {
        let is_same = |own: &str| place.as_ref().is_some_and(|it| paths::same_file(it, own));
        if let Some((_, text)) = split_place(&self.message).filter(|(own, _)| is_same(own)) {
            self.message = text.into();
        }
        self.place = place;
    }
}

/// A function to read, or lines of a file that lie in none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lead {
    /// The function's name.
    pub function: Option<String>,
    /// The most suspect element in it.
    pub element: String,
    /// That element's file.
    pub file: Option<String>,
    /// That element's line.
    pub line: Option<u32>,
    /// The function's share of the suspicion, from 0 to 1, if the method gives shares.
    pub share: Option<f64>,
    /// Its suspect lines among the code around them. Numbers may skip.
    pub code: Vec<CodeLine>,
    /// Its call in a failing test, if values were recorded.
    #[serde(default)]
    pub call: Option<FailingCall>,
    /// Why it is suspect. The first reason gives the crosstab's counts.
    pub reasons: Vec<Reason>,
}

/// The call of a suspect function that matters most to a failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FailingCall {
    /// The failing test that made it.
    pub test: String,
    /// Which of the function's calls in that test it was, from 1.
    pub number: u64,
    /// How many such calls were seen.
    pub count: u64,
    /// Both numbers in words, with the reason for the choice. It is empty for an only call.
    pub which: String,
    /// The test's place, and then the functions through which it made the call.
    pub callers: Vec<String>,
    /// The function's name with its arguments, cut to fit on a line.
    pub signature: String,
    /// The arguments, as they were recorded.
    pub arguments: Vec<Binding>,
    /// What it returned or raised, if it was seen to end.
    pub end: Option<End>,
    /// The lines that it ran around the suspect ones, in that order, with their notes.
    pub code: Vec<CodeLine>,
    /// The nearest call in a passing test, if one is near.
    pub contrast: Option<Contrast>,
}

/// One line of source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CodeLine {
    /// Its number.
    pub line: u32,
    /// Its text, or nothing if the source is not at hand.
    pub text: String,
    /// Its rank for this cause, if it is one of the suspect lines.
    pub rank: Option<u32>,
    /// In a call: what it changed, how its condition came out, or how the call ended there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// How often an answer with as clear a lead was right, on real bugs held out of the fitting.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Confidence {
    /// `strong`, `fair` or `weak`.
    pub level: String,
    /// All of this in plain words.
    pub text: String,
    /// How many of the real bugs had this level. It is 0 where nothing was measured.
    pub bugs: u32,
    /// In how many of them the first function held the fault.
    pub first: u32,
    /// In how many one of the first three did.
    pub first_three: u32,
}

/// The changed lines of one file that failing tests ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChangedFile {
    /// Its path.
    pub file: String,
    /// In order, each with its rank in the whole ranking.
    pub lines: Vec<CodeLine>,
    /// A sentence for each deletion beside a line that failing tests ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deleted: Vec<String>,
}

/// What running the tests on variants of the program showed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// Which hunks of the change cause the failures, if there was a change to search.
    pub search: Option<Search>,
    /// The mutants that make a failing test pass and break no other, the most suspect first. If the
    /// whole suite has passed on none, those that break no test that was run.
    pub leads: Vec<PassingMutant>,
    /// How many mutants ran.
    pub mutants: usize,
    /// How many of them make a failing test pass, whatever else they do.
    pub helped: usize,
    /// How many more did not build.
    pub unbuilt: u32,
    /// How many more there was no time for.
    pub untried: u32,
}

/// A mutant that makes a failing test pass. It may only dodge the test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PassingMutant {
    /// What it changes.
    #[serde(flatten)]
    pub edit: Edit,
    /// Its kind, such as `negate-decision`.
    pub operator: String,
    /// The failing tests that pass with it.
    pub cured: Vec<String>,
    /// How many passing tests run its statement. They all still pass.
    pub spared: u32,
    /// Whether every passing test of the suite was run on it, and passed.
    #[serde(default)]
    pub whole_suite: bool,
}
