//! How a test ended, in a form that can be compared with another of its runs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crosstab_analysis::experiments::Effect;
use crosstab_runner::{Round, Status, Test, without_volatile};
use regex_lite::Regex;

pub(crate) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are constant")
}

/// A place in a source file, as compilers and stack traces give it.
pub(crate) static PLACE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([\w./\\-]+\.\w+)(?::\[?|", line |\()(\d+)"#));

/// The class of the error that a message starts with. A failed assertion has none.
pub(crate) fn kind(message: &str) -> &str {
    // On a busy machine our limit may end a sound test, which must not pass for its failure.
    if message.lines().next().is_some_and(|headline| headline.contains("timed out after")) {
        return "time-out";
    }
    let word = message.trim_start().split([':', ' ', '\n']).next().unwrap_or_default();
    let is_class = word.ends_with("Error") || word.ends_with("Exception");
    if is_class && !word.contains("Assertion") { word } else { "" }
}

/// By the names of their tests.
pub(crate) type Observations = BTreeMap<String, Observation>;

pub(crate) fn observe(round: &Round) -> Observations {
    round.tests.iter().map(|test| (test.name.clone(), Observation::of_test(test))).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Observation {
    pub status: Status,
    /// The kind of failure and its places.
    shape: String,
    /// What it said of the values, if that is the same on every run.
    said: Option<String>,
    /// The processor's time, where the runner tells it.
    pub seconds: f64,
}

impl Observation {
    pub(crate) const STOPPED: Self =
        Self { status: Status::Died, shape: String::new(), said: None, seconds: 0.0 };
    /// Of a test that did not run.
    pub(crate) const UNKNOWN: Self =
        Self { status: Status::Skipped, shape: String::new(), said: None, seconds: 0.0 };
    /// The processor's time for a test whose own is not known.
    pub(crate) const FIRST_LIMIT: f64 = 1.0;

    /// The processor's time that the test gets on a mutant, if this is how it ends without.
    pub(crate) fn limit(&self) -> f64 {
        0.15 + 4.0 * self.seconds
    }

    pub(crate) fn is_slow(&self) -> bool {
        self.limit() > Self::FIRST_LIMIT
    }

    pub(crate) fn of_test(test: &Test) -> Self {
        let places = PLACE.find_iter(&test.message).map(|place| place.as_str());
        let shape = Vec::from_iter([kind(&test.message)].into_iter().chain(places)).join(" ");
        // A frame and its excerpt show the mutant's own text and columns.
        let is_prose = |line: &&str| !line.trim_start().starts_with("at ") && !line.contains(" | ");
        let prose = Vec::from_iter(test.message.lines().filter(is_prose).take(12)).join("\n");
        let said = without_volatile(&prose).into_owned();
        Self { status: test.status, shape, said: Some(said), seconds: 0.0 }
    }

    /// Whether both end in the same way at the same places, whatever they say of the values.
    pub(crate) fn fails_like(&self, other: &Self) -> bool {
        (self.status, &self.shape) == (other.status, &other.shape)
    }

    /// Keeps only what a second run of the unchanged program agrees with.
    pub(crate) fn agree_with(&mut self, again: Option<&Self>) {
        match again {
            Some(again) if again.fails_like(self) => {
                self.said = self.said.take().filter(|said| again.said.as_ref() == Some(said));
                self.seconds = self.seconds.max(again.seconds);
            }
            _ => self.status = Status::Skipped,
        }
    }

    /// What a mutant did to a test that ends as `control` without it.
    pub(crate) fn against(&self, control: &Self) -> Effect {
        match (control.status, self.status) {
            (Status::Passed, Status::Passed) | (Status::Died, Status::Died) => Effect::Same,
            (_, Status::Passed) => Effect::Passes,
            (_, Status::Died) => Effect::Stopped,
            (Status::Failed, Status::Failed) if self.shape == control.shape => {
                let is_same = control.said.is_none() || control.said == self.said;
                if is_same { Effect::Same } else { Effect::Differs }
            }
            _ => Effect::Fails,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failed(message: &str) -> Observation {
        let (name, output) = Default::default();
        let (status, message) = (Status::Failed, message.into());
        Observation::of_test(&Test { name, status, message, output, coverage: None, seconds: 0.0 })
    }

    #[test]
    fn values_places_and_chance_are_told_apart() {
        let control = failed("thread 'a' (71) panicked at src/a.rs:4:9:\nleft: 1 <0x7f01> (3 ms)");
        let effect = |message| failed(message).against(&control);
        assert_eq!(
            [
                effect("thread 'a' (98) panicked at src/a.rs:4:9:\nleft: 1 <0x7fa8> (12 ms)"),
                effect("thread 'a' (98) panicked at src/a.rs:4:9:\nleft: 2 <0x7f01> (3 ms)"),
                effect("thread 'a' (71) panicked at src/a.rs:5:9:\nleft: 1 <0x7f01> (3 ms)"),
            ],
            [Effect::Same, Effect::Differs, Effect::Fails]
        );
    }

    #[test]
    fn an_assertion_has_no_kind() {
        let kinds = ["NameError: name", "AssertionError: 1", "assert 1", "java.io.IOException"];
        assert_eq!(kinds.map(kind), ["NameError", "", "", "java.io.IOException"]);
        assert_eq!(kind("timed out after 2 s (see --timeout)"), "time-out");
    }
}
