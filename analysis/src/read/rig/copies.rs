//! Finds the logs that repeat another, whole or cut short, whatever a terminal has done to the text.

use std::collections::BTreeSet;

use super::log::{Content, Log};
use crate::base::problem::Problem;
use crate::model::Verdict;
use crate::read::InputFile;
use crate::read::copies::{self, Part, TELLING_ROWS};

/// Takes out each log whose tests are all in another, and gives a note of it.
pub(super) fn take_out(logs: &mut Vec<(&InputFile, Log)>) -> Vec<Problem> {
    let parts = logs.iter().map(|(file, log)| Part {
        name: file.input.name(),
        length: 2 * log.checksums.len() + usize::from(log.harness_warnings.is_empty()),
        is_telling: is_telling(log),
    });
    let parts = Vec::from_iter(parts);
    let notes = copies::find(&parts, |whole, part| {
        holds(&logs[whole].1, &logs[part].1, parts[part].length < parts[whole].length)
    });
    let mut is_kept = notes.iter().map(Option::is_none);
    logs.retain(|_| is_kept.next() == Some(true));
    notes.into_iter().flatten().collect()
}

/// Two tests with no names send the same frame if they run the same code.
fn is_telling(log: &Log) -> bool {
    let tests = |content: &Content| match content {
        Content::Tally { failed, passed, .. } => usize::from(*failed) + usize::from(*passed),
        _ => 0,
    };
    log.names_tests
        || log.reported.iter().any(|test| !test.name.is_empty())
        || log.entries.iter().any(|entry| tests(&entry.content) >= TELLING_ROWS)
        || BTreeSet::from_iter(&log.checksums).len() > TELLING_ROWS
}

fn holds(whole: &Log, part: &Log, is_cut: bool) -> bool {
    let mut frames = whole.checksums.iter();
    if !part.checksums.iter().all(|own| frames.any(|other| other == own)) {
        return false;
    }
    let mut tests = &part.reported[..];
    // The test that a cut falls in seems to have failed, and may lack the end of its name.
    if let [before @ .., last] = tests
        && is_cut
        && last.verdict == Verdict::Failed
        && whole.reported.iter().any(|test| test.name.starts_with(&last.name))
    {
        tests = before;
    }
    let known = BTreeSet::from_iter(whole.reported.iter().map(|test| (&test.name, test.verdict)));
    tests.iter().all(|test| known.contains(&(&test.name, test.verdict)))
}
