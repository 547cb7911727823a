//! Which functions' calls to record, and how much of them.

use std::collections::BTreeMap;

use crosstab_analysis::values::Target;
use serde::{Deserialize, Serialize};

/// What a rerun records under [`Measure::Values`](super::Measure::Values).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    /// The functions, the most suspect first.
    pub targets: Vec<Target>,
    /// Those of the tests that failed, which deserve most of the time.
    pub failing: Vec<String>,
    /// By test and then by target, how often the whole run ran each line. It tells a recorder which
    /// call is the last.
    pub counts: BTreeMap<String, Vec<Vec<(u32, u64)>>>,
    /// Of one function's calls in one test, so many of the first are kept, so many of the last, and
    /// so many more that each ran a set of lines which no earlier one had.
    pub calls: usize,
    /// Of one call's steps, so many of the first are kept, and so many of the last.
    pub steps: usize,
    /// How many levels of fields and items a value shows.
    pub depth: usize,
    /// How many fields or items are shown at one level.
    pub items: usize,
    /// How many characters of a string are shown.
    pub text: usize,
    /// The time that recording may add to the whole rerun. A debugger may take six times as long.
    pub seconds: f64,
    /// Each target's statements, for a recorder that sees only compiled code. Its runner fills them in.
    pub statements: Vec<Vec<Statement>>,
}

/// The lines that make one step of a call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// The line on which it starts.
    pub first: u32,
    /// The line on which it ends.
    pub last: u32,
    /// If it is a condition, how that has come out when the compiled code does not take its last jump.
    pub after_jumps: Option<bool>,
}

impl Inspection {
    /// Enough for a report.
    pub fn brief(targets: Vec<Target>) -> Self {
        Self {
            targets,
            failing: Vec::new(),
            counts: BTreeMap::new(),
            calls: 12,
            steps: 60,
            depth: 3,
            items: 12,
            text: 200,
            seconds: 0.5,
            statements: Vec::new(),
        }
    }

    /// As much as someone could read.
    pub fn full(targets: Vec<Target>) -> Self {
        let brief = Self::brief(targets);
        Self { calls: 1000, steps: 1000, depth: 4, items: 50, text: 2000, seconds: 30.0, ..brief }
    }
}
