//! What `crosstab why` says of a ranking: the failing tests, and for each cause what to read.

use std::collections::BTreeMap;

use crosstab_analysis::Problem;
use crosstab_analysis::experiments::Edit;
use crosstab_analysis::why::{Answer, Cause, Findings};
use serde::{Deserialize, Serialize};

use super::ranking::Ranking;

/// How many failing tests of one cause, and characters of a message, are sent.
const MOST_TESTS: usize = 30;
const LONGEST_MESSAGE: usize = 600;
/// How many lines of an edit are looked up in the ranking.
const MOST_LINES: usize = 20;

/// The answer of `why`, cut down to what a screen shows.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    /// Each after the number of its failing tests.
    pub causes: Vec<(usize, Cause)>,
    pub experiments: Option<Findings>,
    /// By the `file:line` of an experiment's edit, its highest element, if the ranking has one.
    pub edited: BTreeMap<String, String>,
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
        let Answer { causes, mut experiments, .. } = self.why()?;
        if let Some(search) = experiments.as_mut().and_then(|found| found.search.as_mut()) {
            let culprits = search.culprits.iter_mut().map(|culprit| &mut culprit.tests);
            for tests in culprits.chain([&mut search.never_passed, &mut search.unfinished]) {
                tests.retain(|test| !self.uncounted.contains(test));
            }
            search.culprits.retain(|culprit| !culprit.tests.is_empty());
        }
        let edits = experiments.iter().flat_map(|found| {
            let culprits = found.search.iter().flat_map(|search| &search.culprits);
            let mutants = found.leads.iter().map(|mutant| &mutant.edit);
            culprits.flat_map(|culprit| &culprit.hunks).chain(mutants)
        });
        let link =
            |edit: &Edit| Some((format!("{}:{}", edit.file, edit.line), self.element_of(edit)?));
        let edited = edits.filter_map(link).collect();
        Ok(Failures { causes: causes.into_iter().map(cut).collect(), experiments, edited })
    }

    fn element_of(&self, edit: &Edit) -> Option<String> {
        let lines = edit.lines_of_hunk().take(MOST_LINES);
        let found = lines.flat_map(|line| self.located.find(&format!("{}:{line}", edit.file)));
        // A look-up also finds a file whose path only ends alike.
        let own = found.filter(|&at| self.suspect(at).file.as_ref() == Some(&edit.file));
        Some(self.suspect(own.min()?).element)
    }
}
