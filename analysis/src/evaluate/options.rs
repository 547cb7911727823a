//! What an evaluation can be asked.

use serde::{Deserialize, Serialize};

use crate::base::problem::{Problem, Result};
use crate::method::{Method, tool};
use crate::read::Keep;

/// How to evaluate. The defaults are those that Steimann finds sound.
///
/// `ties`, `denominator`, `by` and `case_samples` act only on the summary, so a
/// [`Report`](super::Report) can be made again from the same outcomes when they change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// The methods, or `tool:NAME` for a case's `NAME.ranking.csv`. The first is the one that the
    /// others are set against. Rankings that are not named here come last.
    pub methods: Vec<String>,
    /// Where in its tie the fault is read.
    pub ties: Ties,
    /// What EXAM and relative wasted effort are a share of.
    pub denominator: Denominator,
    /// Whether to leave out the failing tests that ran no known fault.
    pub drop_spurious: bool,
    /// The tags to break the results down by. If empty, every tag that groups the cases.
    pub by: Vec<String>,
    /// The percentages of each case's tests to measure again on. Wong's are 10, 5 and 1.
    pub test_samples: Vec<f64>,
    /// How many samples of tests are drawn at each percentage.
    pub repeats: u32,
    /// The sizes of the samples of cases. Steimann's are 10, 100 and 300.
    pub case_samples: Vec<usize>,
    /// Decides every sample.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        let methods = ["crosstab", "tarantula", "tarantula-star", "ochiai", "dstar", "op2"];
        Self {
            methods: methods.map(String::from).to_vec(),
            ties: Ties::default(),
            denominator: Denominator::default(),
            drop_spurious: false,
            by: Vec::new(),
            test_samples: Vec::new(),
            repeats: 100,
            case_samples: vec![10, 100, 300],
            seed: 0,
        }
    }
}

/// More samples than this would only keep the user waiting.
const MOST_REPEATS: u32 = 100_000;

impl Options {
    /// The least that each case must keep when it is read.
    ///
    /// # Errors
    /// If a method is unknown or named twice, or a sample cannot be drawn.
    pub fn keep(&self) -> Result<Keep> {
        let (mut keep, mut names) = (Keep::Rows, Vec::new());
        for name in &self.methods {
            let method =
                (!name.starts_with(tool::PREFIX)).then(|| Method::parse(name)).transpose()?;
            let name = method.as_ref().map_or(name.as_str(), Method::name).to_owned();
            if names.contains(&name) {
                return Err(Problem::new(
                    format!("the method {name} is named twice"),
                    "Name each once.",
                ));
            }
            names.push(name);
            keep = keep.max(method.map_or(Keep::Rows, |method| method.keep()));
        }
        let (cause, cure): (String, String) = if names.is_empty() {
            ("no method is named".into(), "Name one or more, such as crosstab and ochiai.".into())
        } else if let Some(odd) =
            self.test_samples.iter().find(|&&share| !(share > 0.0 && share <= 100.0))
        {
            (
                format!("{odd}% of the tests cannot be sampled"),
                "Give a percentage above 0 and at most 100.".into(),
            )
        } else if !(1..=MOST_REPEATS).contains(&self.repeats) {
            (
                format!("a sample cannot be repeated {} times", self.repeats),
                format!("Give 1 to {MOST_REPEATS}."),
            )
        } else if self.case_samples.contains(&0) {
            ("a sample of 0 cases has no mean".into(), "Give sizes above 0.".into())
        } else {
            return Ok(keep);
        };
        Err(Problem::new(cause, cure))
    }
}

/// Where in its tie the fault is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ties {
    /// First.
    Best,
    /// Last.
    Worst,
    /// At its mean place when the tie is read in random order.
    #[default]
    Expected,
}

impl Ties {
    /// The rule in a word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Best => "best",
            Self::Worst => "worst",
            Self::Expected => "expected",
        }
    }
}

/// What a relative measure is a share of. The ranking always holds every element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Denominator {
    /// Every element, as in Wong's EXAM.
    #[default]
    All,
    /// The elements that some test ran.
    Covered,
    /// The elements that a failing test ran.
    Failing,
}

impl Denominator {
    /// The elements that count, in words.
    pub fn describe(self) -> &'static str {
        match self {
            Self::All => "all elements",
            Self::Covered => "the elements that a test ran",
            Self::Failing => "the elements that a failing test ran",
        }
    }
}
