//! What one process of GoogleTest or Catch2 said of its cases.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::model::Status;

/// How one case ended, by the framework's own account.
#[derive(Clone)]
pub(crate) struct CaseResult {
    pub(super) status: Status,
    pub(super) message: String,
    pub(super) output: String,
}

impl CaseResult {
    pub(super) fn new(status: Status, message: String) -> Self {
        Self { status, message, output: String::new() }
    }
}

/// What became of the cases that a transcript does not name.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Unnamed {
    /// The process got to its end without them.
    NotDue,
    Passed,
    /// The process died before them.
    Unreached,
    #[default]
    Unknown,
}

#[derive(Default)]
pub(crate) struct Transcript {
    pub(super) cases: BTreeMap<String, CaseResult>,
    /// A case that started and did not end, with what it said.
    pub(super) open: Option<(String, String)>,
    pub(super) unnamed: Unnamed,
    /// How many cases failed, if the totals say.
    pub(super) failures: Option<usize>,
}

impl Transcript {
    /// Of a case that runs several times, the first failure stands.
    pub(super) fn add(&mut self, name: String, outcome: CaseResult) {
        if self.cases.get(&name).is_none_or(|earlier| !earlier.status.is_failure()) {
            self.cases.insert(name, outcome);
        }
    }
}

pub(crate) fn without_colours(text: &str) -> Cow<'_, str> {
    static COLOUR: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").ok());
    let colour = COLOUR.as_ref().filter(|_| text.contains('\x1b'));
    colour.map_or(text.into(), |colour| colour.replace_all(text, ""))
}
