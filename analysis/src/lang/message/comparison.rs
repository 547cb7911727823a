//! The two values that an assertion compared, and the window on their first difference.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The characters of a value that are shown, and how many of them come before the difference.
const WINDOW: usize = 60;
const BEFORE: usize = 20;

/// Two values as the test's runner wrote them. Long ones are cut to their first difference.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Comparison {
    /// The runner says which is which.
    Roles {
        /// What the test wanted.
        expected: String,
        /// What it got.
        actual: String,
    },
    /// The runner does not, as after `assert a == b`.
    Sides {
        /// The first in the assertion.
        left: String,
        /// The second.
        right: String,
    },
}

impl Comparison {
    pub(super) fn roles(expected: &str, actual: &str) -> Self {
        let [expected, actual] = windows([expected, actual]);
        Self::Roles { expected, actual }
    }

    pub(super) fn sides(left: &str, right: &str) -> Self {
        let [left, right] = windows([left, right]);
        Self::Sides { left, right }
    }

    /// Each value after the word for it.
    pub fn labelled(&self) -> [(&'static str, &str); 2] {
        match self {
            Self::Roles { expected, actual } => [("expected", expected), ("got", actual)],
            Self::Sides { left, right } => [("left", left), ("right", right)],
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [(first, one), (second, other)] = self.labelled();
        write!(f, "{first} {one}, {second} {other}")
    }
}

/// The start that two texts share.
pub(crate) fn shared_start<'a>(one: &'a str, other: &str) -> &'a str {
    let shared = one.chars().zip(other.chars()).take_while(|(a, b)| a == b);
    &one[..shared.map(|(c, _)| c.len_utf8()).sum()]
}

fn windows(values: [&str; 2]) -> [String; 2] {
    let values = values.map(|value| value.replace('\n', "\\n").replace('\t', "\\t"));
    let shared = shared_start(&values[0], &values[1]).chars().count();
    let longest = values.iter().map(|value| value.chars().count()).max().unwrap_or(0);
    let start = shared.saturating_sub(BEFORE).min(longest.saturating_sub(WINDOW));
    // Three dots in the place of three characters would save nothing.
    let start = if start > 3 { start } else { 0 };
    values.map(|value| {
        let mut rest = value.chars().skip(start);
        let shown = String::from_iter(rest.by_ref().take(WINDOW + 3));
        let dots = |is_cut| if is_cut { "..." } else { "" };
        match value.is_empty() {
            true => "nothing".into(),
            false => [dots(start > 0), &shown, dots(rest.next().is_some())].concat(),
        }
    })
}
