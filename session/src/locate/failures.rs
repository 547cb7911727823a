//! What `crosstab why` says of a ranking: the failing tests, and for each cause what to read.

use crosstab_analysis::Problem;
use crosstab_analysis::why::{Answer, Cause, Findings};
use serde::{Deserialize, Serialize};

use super::ranking::Ranking;

/// How many failing tests of one cause, and characters of a message, are sent.
const MOST_TESTS: usize = 30;
const LONGEST_MESSAGE: usize = 600;

/// The answer of `why`, cut down to what a screen shows.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    /// Each after the number of its failing tests.
    pub causes: Vec<(usize, Cause)>,
    pub experiments: Option<Findings>,
}

impl Ranking {
    pub(crate) fn why(&self) -> Result<Answer, Problem> {
        self.answer.get_or_init(|| Answer::new(&self.located, self.head.clone())).clone()
    }

    pub(crate) fn failures(&self) -> Result<Failures, Problem> {
        let cut = |mut cause: Cause| {
            let tests = cause.tests.len();
            cause.tests.truncate(MOST_TESTS);
            for test in &mut cause.tests {
                test.message = test.message.chars().take(LONGEST_MESSAGE).collect();
            }
            (tests, cause)
        };
        let Answer { causes, experiments, .. } = self.why()?;
        Ok(Failures { causes: causes.into_iter().map(cut).collect(), experiments })
    }
}
