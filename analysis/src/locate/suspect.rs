//! One row of a ranking, as reports and the command's JSON have it.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Reason;
use super::faults::Explains;

/// One element of a ranking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Suspect {
    /// 1 + the number of elements that rank higher.
    pub rank: u32,
    /// How many elements have this rank.
    pub tie: u32,
    /// Its name in the input, else its place.
    pub element: String,
    /// Its source file.
    pub file: Option<String>,
    /// Its first line.
    pub line: Option<u32>,
    /// Its last line.
    pub end_line: Option<u32>,
    /// The function that it is or lies in.
    pub function: Option<String>,
    /// Absent if the method gives only an order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<Score>,
    /// Failing tests that ran it.
    pub ef: u32,
    /// Passing tests that ran it.
    pub ep: u32,
    /// Failing tests that did not.
    pub nf: u32,
    /// Passing tests that did not.
    pub np: u32,
    /// Whether those four count each case of a test that loops over several. Any other test is then
    /// one case.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub counts_cases: bool,
    /// The text of its first line, if the source is at hand.
    pub text: Option<String>,
    /// Whether a failing test's stack trace names it.
    pub in_stack_trace: bool,
    /// Whether the change that was given touched it.
    pub changed: bool,
    /// Whether it is the line after the suspect before it, with the same rank and counts.
    pub follows: bool,
    /// The failing tests that it would explain. Formulas do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explains: Option<Explains>,
    /// The partition, from 1, that its rank and counts are within, if partitions were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition: Option<u32>,
    /// Why it is suspect beside its counts, the weightiest first. Only `evidence` says, and only of
    /// its first 200 suspects and those that changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<Reason>,
}

impl Suspect {
    /// What its crosstab counts: `test` or `case`.
    #[doc(hidden)]
    pub fn counted(&self) -> &'static str {
        if self.counts_cases { "case" } else { "test" }
    }
}

/// A number that may be infinite, which JSON then has as the string `"inf"` or `"-inf"`.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Score(pub f64);

/// With no precision given, the shortest digits that give the number back.
impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns -0 into 0.
        (self.0 + 0.0).fmt(f)
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() {
            serializer.serialize_f64(self.0 + 0.0)
        } else {
            serializer.collect_str(self)
        }
    }
}

impl<'de> Deserialize<'de> for Score {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Written {
            Number(f64),
            Word(String),
        }
        match Written::deserialize(deserializer)? {
            Written::Number(number) => Ok(Self(number)),
            Written::Word(word) => word.parse().map(Self).map_err(serde::de::Error::custom),
        }
    }
}
