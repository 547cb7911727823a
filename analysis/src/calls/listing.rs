//! Every recorded call of a function in words, for `inspect`, the page and the editor.

use serde::{Deserialize, Serialize};

use super::notes::{Reading, Room};
use crate::model::values::{Call, Recording};
use crate::model::{Dataset, Verdict};

/// The room for a value that a condition reads. It stands in full where it was set.
const READ: usize = 64;

/// The calls of one function in one test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Listing {
    /// The test's name.
    pub test: String,
    /// How the test ended.
    pub verdict: Verdict,
    /// The function's file, as reports show it.
    pub file: String,
    /// The function's name.
    pub function: String,
    /// Its first line.
    pub line: u32,
    /// How many calls were seen.
    pub count: u64,
    /// Whether there may have been more.
    pub cut_short: bool,
    /// The calls that were kept, in order.
    pub calls: Vec<ListedCall>,
}

/// One call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListedCall {
    /// The test's place, and then the functions through which it made the call.
    pub callers: Vec<String>,
    /// The function's name with its arguments.
    pub signature: String,
    /// What it ran, in order.
    pub lines: Vec<ListedStep>,
    /// The values themselves, and the call's `number`.
    #[serde(flatten)]
    pub call: Call,
}

/// One run of one statement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListedStep {
    /// The line on which it starts.
    pub line: u32,
    /// That line's text, or nothing if the source is not at hand.
    pub text: String,
    /// What it changed, how its condition came out and how the call ended there. It may be empty.
    pub note: String,
    /// How many steps, at the least, were left out just before it.
    pub skipped: u64,
}

fn listed(reading: &Reading, call: &Call) -> ListedCall {
    let lines = call.steps.iter().zip(reading.notes(call)).map(|(step, note)| {
        let reads = note.reads.iter().filter(|_| step.condition.is_some());
        let reads = Vec::from_iter(reads.map(|(path, value)| reading.equation(path, value, READ)));
        let (line, skipped) = (step.line, step.skipped);
        ListedStep { line, text: reading.text(line).into(), note: note.text(&reads), skipped }
    });
    let (callers, signature) = (reading.callers(call), reading.signature(call));
    ListedCall { callers, signature, lines: lines.collect(), call: call.clone() }
}

/// The recordings that `wants` picks by their test's name: those of failing tests first, and then
/// by test and place. Values are cut to fit beside a line of code, unless they are wanted `in_full`.
pub fn listings(
    data: &Dataset,
    in_full: bool,
    wants: impl Fn(&str, &Recording) -> bool,
) -> Vec<Listing> {
    let wanted = data.recordings().filter(|(test, _, recording)| wants(test, recording));
    let mut all = Vec::from_iter(wanted.map(|(test, verdict, recording)| {
        let reading = Reading::new(data, recording, if in_full { Room::ANY } else { Room::SCREEN });
        let file = data.files.iter().find(|file| file.path == recording.file);
        Listing {
            test: test.into(),
            verdict,
            file: file.map_or(&*recording.file, |file| file.shown()).into(),
            function: recording.function.clone(),
            line: recording.first,
            count: recording.count,
            cut_short: recording.cut_short,
            calls: recording.calls.iter().map(|call| listed(&reading, call)).collect(),
        }
    }));
    all.sort_by_cached_key(|it| {
        (it.verdict != Verdict::Failed, it.test.clone(), it.file.clone(), it.line)
    });
    all
}
