//! Takes out of a dataset what must not be kept or uploaded unasked.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{Dataset, Edit, Verdict};

/// A shorter line, such as `else:`, tells nothing of its file.
pub(super) const SHORTEST: usize = 6;
const WITHHELD: &str = "[a line of a file that git ignores]";

impl Dataset {
    /// Drops what the tests printed, and whatever else is said of those that did not fail.
    #[doc(hidden)]
    pub fn drop_outputs(&mut self) {
        for test in &mut self.tests {
            // A trace holds its test's output too.
            (test.output, test.trace) = (None, None);
            if test.verdict != Verdict::Failed {
                (test.message, test.stack) = Default::default();
            }
        }
    }

    /// Leaves only the round's number in the name of each looped case.
    #[doc(hidden)]
    pub fn drop_variables_of_cases(&mut self) {
        for case in self.tests.iter_mut().flat_map(|test| &mut test.cases) {
            case.name.truncate(case.round_and_variables().0.len());
        }
    }

    /// The path and text of each file whose text is held.
    #[doc(hidden)]
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        let measured = self.files.iter().filter_map(|it| Some((it.shown(), it.text.as_deref()?)));
        measured.chain(self.test_sources.iter().map(|(path, text)| (path.as_str(), &**text)))
    }

    /// Drops the text of these files, with their values and the lines that stack traces and
    /// experiments quote of it.
    #[doc(hidden)]
    pub fn drop_texts(&mut self, paths: &BTreeSet<String>) {
        let lines = |are_private: bool| -> HashSet<&str> {
            let texts = self.texts().filter(|(path, _)| paths.contains(*path) == are_private);
            texts.flat_map(|(_, text)| text.lines()).map(without_gutter).collect()
        };
        let (private, public) = (lines(true), lines(false));
        let is_secret = |line: &&&str| line.len() >= SHORTEST && !public.contains(*line);
        let secret: HashSet<String> =
            private.iter().filter(is_secret).map(|&it| it.into()).collect();
        for text in self.tests.iter_mut().flat_map(|test| [&mut test.message, &mut test.stack]) {
            let shown = |line| if secret.contains(without_gutter(line)) { WITHHELD } else { line };
            *text = Vec::from_iter(text.lines().map(shown)).join("\n");
        }
        for file in self.files.iter_mut().filter(|file| paths.contains(file.shown())) {
            file.text = None;
        }
        for test in &mut self.tests {
            test.recordings.retain(|recording| !paths.contains(&recording.file));
        }
        self.test_sources.retain(|path, _| !paths.contains(path));
        self.deletions.retain(|(path, _)| !paths.contains(path));
        let is_public = |edit: &Edit| !paths.contains(&edit.file);
        self.experiments.mutations.retain(|mutation| is_public(&mutation.edit));
        for search in self.experiments.search.iter_mut() {
            search.culprits.retain(|culprit| culprit.hunks.iter().all(is_public));
        }
    }
}

/// A line of code without its indentation, or the marks and numbers that a runner puts before it.
pub(super) fn without_gutter(line: &str) -> &str {
    let is_gutter = |c: char| c.is_whitespace() || c.is_ascii_digit() || ">|".contains(c);
    line.trim_start_matches(is_gutter).trim_end()
}
