//! Decides which failures to believe, by running them again.
//!
//! A failure points at code only if the test's own coverage explains it. One that comes and goes,
//! or depends on the other tests, is named and left out.

use std::collections::BTreeMap;

use crosstab_analysis::Problem;

use crate::model::{Result, Round, Status};

/// Why a failure is not ranked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Flakiness {
    /// Both fails and passes.
    Flaky,
    /// Fails among the others and passes alone.
    PassesAlone,
}

impl Flakiness {
    /// Says so of the test `name`.
    pub(crate) fn warning(self, name: &str) -> Problem {
        let (what, cure) = match self {
            Self::Flaky => {
                ("is flaky", "It both failed and passed: look for timing, chance or the network.")
            }
            Self::PassesAlone => (
                "fails with the others but passes when it runs alone",
                "Look for state that the tests share.",
            ),
        };
        Problem::new(format!("the test \"{name}\" {what}, and is left out"), cure)
    }
}

fn failed(round: &Round, name: &str) -> bool {
    round.failing().any(|failing| failing == name)
}

/// The tests of `first` whose verdicts cannot be trusted. `run` runs the named test alone, or
/// with no name all that `first` ran.
pub(crate) fn unsteady(
    mut run: impl FnMut(Option<&str>) -> Result<Round>,
    first: &Round,
    retries: u32,
) -> Result<BTreeMap<String, Flakiness>> {
    let mut found = BTreeMap::new();
    for test in first.tests.iter().filter(|test| test.status.is_failure()) {
        let (mut passes, mut failures) = (false, false);
        for _ in 0..retries {
            let again = run(Some(&test.name))?;
            failures |= failed(&again, &test.name);
            passes |= again.tests.iter().any(|t| t.name == test.name && t.status == Status::Passed);
            if passes && failures {
                break;
            }
        }
        if passes {
            let flakiness = if failures { Flakiness::Flaky } else { Flakiness::PassesAlone };
            found.insert(test.name.clone(), flakiness);
        }
    }
    // A test that failed once and then passed alone may just be flaky. It depends on the others
    // only if it fails again among them.
    if found.values().any(|&flakiness| flakiness == Flakiness::PassesAlone) {
        let second = run(None)?;
        for (name, flakiness) in &mut found {
            if *flakiness == Flakiness::PassesAlone && !failed(&second, name) {
                *flakiness = Flakiness::Flaky;
            }
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Test;

    fn status(letter: char) -> Status {
        if letter == 'p' { Status::Passed } else { Status::Failed }
    }

    /// One test, whose verdicts in the suite and alone are spelt out as `p` and `f`.
    fn flakiness(in_suite: &str, alone: &str) -> Option<Flakiness> {
        let mut letters = [alone.chars(), in_suite.chars()];
        let mut run = |only: Option<&str>| {
            let letter = letters[usize::from(only.is_none())].next().unwrap();
            Ok(Round { tests: vec![Test::new("t", status(letter))], ..Round::default() })
        };
        let first = run(None).unwrap();
        unsteady(run, &first, alone.len() as u32).unwrap().remove("t")
    }

    #[test]
    fn tells_steady_flaky_and_order_dependent_failures_apart() {
        assert_eq!(flakiness("p", "ff"), None);
        assert_eq!(flakiness("f", "ff"), None);
        assert_eq!(flakiness("f", "fp"), Some(Flakiness::Flaky));
        assert_eq!(flakiness("fp", "pp"), Some(Flakiness::Flaky));
        assert_eq!(flakiness("ff", "pp"), Some(Flakiness::PassesAlone));
    }
}
