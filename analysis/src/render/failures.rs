//! The failing tests of one cause, each with what it says.

use std::collections::BTreeSet;

use unicode_width::UnicodeWidthStr;

use super::writer::{DIM, RED, Writer, shortened};
use crate::lang::message::shared_start;
use crate::why::{Comparison, Failure};

/// The first test's message gets this many more lines than there may be tests.
const MORE_LINES: usize = 3;
/// Two values that make a line wider than this go one above the other.
const WIDEST: usize = 80;

impl Writer {
    /// Names at most `most` of the tests.
    pub(super) fn failures(&mut self, tests: &[Failure], most: usize) {
        self.put("");
        // Each message comes once before any comes again.
        let mut seen = BTreeSet::new();
        let (new, repeated): (Vec<_>, Vec<_>) =
            tests.iter().partition(|test| seen.insert(test.message.lines().next()));
        for (at, test) in new.iter().chain(&repeated).take(most).enumerate() {
            let name = self.name(&shortened(&test.name));
            let place = test.place.as_deref().map(|place| format!("  at {}", self.name(place)));
            let place = place.unwrap_or_default();
            self.line(
                &format!("- {name}{place}"),
                &format!("{RED}FAILED{RED:#} {name}{DIM}{place}{DIM:#}"),
            );
            if let Some(case) = test.first_case().map(|case| self.name(&shortened(&case))) {
                self.line(&format!("  - {case}"), &format!("       {case}"));
            }
            let mut lines = Vec::from_iter(test.message.lines().map(String::from));
            lines.truncate(if at == 0 { most + MORE_LINES } else { usize::from(at < new.len()) });
            if let Some((first, comparison)) = lines.first().zip(test.comparison.as_ref())
                && let Some(words) = first.strip_suffix(&comparison.to_string())
                && first.width() > WIDEST
            {
                let words = Some(words.trim_end_matches([':', ' '])).filter(|it| !it.is_empty());
                let stacked = words.map(String::from).into_iter().chain(stacked(comparison));
                lines.splice(..1, Vec::from_iter(stacked));
            }
            for line in lines.iter().map(|line| shortened(line)) {
                // A list in Markdown lines nothing up, so it has no use for the caret.
                if !(self.is_markdown && line.trim_start() == "^") {
                    let markdown = format!("  - {}", self.name(line.trim_start()));
                    self.line(&markdown, &format!("       {}", self.name(&line)));
                }
            }
        }
        if tests.len() > most {
            let more = format!("and {} more", tests.len() - most);
            self.line(&format!("- {more}"), &format!("{DIM}       {more}{DIM:#}"));
        }
    }
}

/// A line for each value, and a caret below their first difference.
fn stacked(comparison: &Comparison) -> Vec<String> {
    let [(first, one), (second, other)] = comparison.labelled();
    let width = first.len().max(second.len());
    let mut lines = vec![format!("{first:>width$} {one}"), format!("{second:>width$} {other}")];
    let shared = shared_start(one, other).width();
    lines.extend((shared > 1 && one != other).then(|| " ".repeat(width + 1 + shared) + "^"));
    lines
}
