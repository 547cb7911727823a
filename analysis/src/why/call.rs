//! Chooses, of a suspect function's recorded calls, the one that matters to a failure.

use std::collections::{BTreeMap, BTreeSet};

use super::report::{CodeLine, FailingCall};
use crate::calls::{Reading, Room, excerpt, nearest};
use crate::lang::is_word;
use crate::model::values::{Binding, Call, End, Recording, Value};
use crate::model::{Dataset, Element, Id, Kind, Test};
use crate::select::Selection;

fn path(call: &Call) -> BTreeSet<(u32, Option<bool>)> {
    call.steps.iter().map(|step| (step.line, step.condition)).collect()
}

/// Whether the text has the value as a whole word, with or without its quotes.
fn mentions(text: &str, value: &str) -> bool {
    let value = value.trim_matches(['\'', '"']);
    let is_whole = |(at, _): (usize, &str)| {
        !text[..at].ends_with(is_word) && !text[at + value.len()..].starts_with(is_word)
    };
    !value.is_empty() && text.match_indices(value).any(is_whole)
}

/// Whether the call ended with the error that the test failed with. One whose
/// error was not recorded counts if it `is_last`.
fn raised_the_failure(call: &Call, test: &Test, is_last: bool) -> bool {
    let Some(End::Raised(error)) = &call.end else { return false };
    let text = match error {
        Value::Text(text) => text,
        Value::Parts(parts) => &parts.open,
    };
    if text == "…" {
        return is_last;
    }
    let kind = text.split(|c| !is_word(c) && c != '.').next().unwrap_or_default();
    let mut said = error;
    while let Value::Parts(parts) = said {
        let Some(first) = parts.items.first() else { break };
        said = &first.value;
    }
    // The first words of its message, up to any escape or cut.
    let words = match said {
        Value::Text(text) if said != error => {
            text.trim_matches(['\'', '"']).split(['\\', '…', '<']).next()
        }
        _ => None,
    };
    mentions(&test.message, kind.rsplit('.').next().unwrap_or(kind))
        && words.is_none_or(|words| test.stack.contains(words))
}

/// Whether the failure's message has the call's result. A small number or a flag may be there by
/// chance, unless the test made the call itself.
fn returned_what_failed(call: &Call, test: &Test) -> bool {
    let Some(End::Returned(Value::Text(result))) = &call.end else { return false };
    let is_telling = result.len() >= 4 && !result.chars().all(char::is_alphabetic);
    (is_telling || call.stack.len() == 1) && mentions(&test.message, result)
}

/// What tells the calls of a looped case from those of its test's other rounds.
struct FailingCase<'a> {
    variables: &'a str,
    /// The lines of the function's file that only other rounds ran.
    foreign: BTreeSet<u32>,
    /// Whether no other case came after it.
    is_last: bool,
}

impl<'a> FailingCase<'a> {
    fn of(data: &'a Dataset, row: &Test, file: Id) -> Option<Self> {
        let (test, case) = row.case_of?;
        let ids = data.tests[test].hits.ids().filter(|&id| !row.hits.contains(id));
        let lines = ids.map(|id| data.element(id)).filter(|it| it.kind == Kind::Line);
        // A call also steps on the labels and braces of the branches that it does not take.
        let source = data.files.get(file as usize)?.source()?;
        let is_statement = |line: &u32| {
            source.tokens(*line).first().is_some_and(|it| !["case", "default", "}"].contains(&it.1))
        };
        Some(Self {
            is_last: case + 1 == data.tests[test].cases.len(),
            variables: data.tests[test].cases[case].round_and_variables().1,
            foreign: lines
                .filter(|it| it.file == file)
                .map(|it| it.line)
                .filter(is_statement)
                .collect(),
        })
    }

    /// Keeps the calls that may be the case's, and of those the ones that have most of its variables.
    fn narrow(
        &self,
        calls: &mut Vec<&Call>,
        is_cut_short: bool,
        runs_suspect: &dyn Fn(&Call) -> bool,
    ) {
        calls.retain(|call| call.steps.iter().all(|step| !self.foreign.contains(&step.line)));
        // A small number or a flag may be there by chance, unless the test made the call itself.
        let shared = |call: &Call| {
            let is_shared = |argument: &&Binding| {
                matches!(&argument.value, Value::Text(text)
                    if (call.stack.len() == 1 || text.len() > 5) && mentions(self.variables, text))
            };
            call.arguments.iter().filter(is_shared).count()
        };
        // The case's own call may not have been seen, or not have been followed.
        let is_likely = |call: &Call| !is_cut_short && (self.is_last || !call.steps.is_empty());
        calls.retain(|call| shared(call) > 0 || runs_suspect(call) || is_likely(call));
        let most = calls.iter().map(|call| shared(call)).max();
        calls.retain(|call| Some(shared(call)) == most);
    }
}

/// The test's call that matters most, and what sets it apart from the others.
fn choose<'r>(
    recording: &'r Recording,
    test: &Test,
    suspect: (u32, &dyn Fn(&Call) -> bool),
    passing_paths: &BTreeSet<BTreeSet<(u32, Option<bool>)>>,
    case: Option<&FailingCase<'_>>,
) -> Option<(&'r Call, String)> {
    let (line, runs_suspect) = suspect;
    let last = recording.calls.last()?;
    // Whether the test made it on the same line as its last call.
    let is_late = |call: &Call| call.stack.first() == last.stack.first();
    let from_failing_line = |call: &Call| {
        let Some(frame) = call.stack.first() else { return false };
        let name = frame.file.rsplit('/').next().unwrap_or_default();
        // A block that should have raised fails on the line above.
        let is_in_block =
            ["DID NOT RAISE", "not raised"].iter().any(|it| test.message.contains(it));
        let lines = frame.line.saturating_sub((is_in_block && is_late(call)).into())..=frame.line;
        let mut marks =
            lines.flat_map(|it| [format!("{name}:{it}"), format!("{name}\", line {it}")]);
        marks.any(|mark| mentions(&test.stack, &mark))
    };
    type Mark<'a> = (&'a dyn Fn(&Call) -> bool, String);
    let marks: [Mark; 7] = [
        (
            &|call| is_late(call) && raised_the_failure(call, test, call.number == recording.count),
            "which raised this error".into(),
        ),
        (&from_failing_line, "from the line that failed".into()),
        (&|call| returned_what_failed(call, test), "whose result is in the message".into()),
        (runs_suspect, format!("which ran line {line}")),
        (&is_late, String::new()),
        (
            &|call| {
                let is_known = !call.steps.is_empty() && !passing_paths.is_empty();
                is_known && !passing_paths.contains(&path(call))
            },
            "on a path that no recorded passing call took".into(),
        ),
        // The last call that was seen is then no more telling than one that has its values.
        (
            &|call| recording.cut_short && call.steps.iter().all(|it| !it.bare && it.skipped == 0),
            String::new(),
        ),
    ];
    let (mut left, mut why) = (Vec::from_iter(&recording.calls), String::new());
    case.inspect(|case| case.narrow(&mut left, recording.cut_short, runs_suspect));
    for (has, words) in marks {
        let marked = Vec::from_iter(left.iter().copied().filter(|call| has(call)));
        if (1..left.len()).contains(&marked.len()) {
            left = marked;
            why = if why.is_empty() { words } else { why };
        }
    }
    let call = *left.last()?;
    let (count, is_cut) = (recording.count, recording.cut_short);
    let which =
        match format!("call {} of {}{count}", call.number, if is_cut { "at least " } else { "" }) {
            _ if count <= 1 && !is_cut => String::new(),
            numbered if why.is_empty() => numbered,
            numbered => format!("{numbered}, {why}"),
        };
    Some((call, which))
}

/// `suspects` are the function's lines that are marked, the first foremost, and `ranks` their
/// ranks. The call is from the first of `tests` that has one, and shows at most so many `steps`.
pub(super) fn of(
    selection: &Selection,
    function: &Element,
    (suspects, ranks): (&[u32], &BTreeMap<u32, u32>),
    steps: usize,
) -> Option<FailingCall> {
    let data = &*selection.data;
    let file = data.file_of(function)?;
    let recorded = |tests: &[usize]| {
        let own = |&test: &usize| {
            let test = &data.tests[test];
            let is_own = |it: &&Recording| it.file == file.path && it.first == function.line;
            Some((test, test.recordings.iter().find(is_own)?))
        };
        let mut found = Vec::from_iter(tests.iter().filter_map(own));
        found.sort_by_key(|(test, _)| &test.name);
        found
    };
    let (failing, passing) = (recorded(&selection.failing), recorded(&selection.passing));
    let passing = passing.iter().flat_map(|(test, it)| it.calls.iter().map(|c| (&*test.name, c)));
    let passing_paths = passing.clone().map(|(_, call)| path(call)).collect();
    let top = *suspects.first()?;
    let start = file.source().map_or(top, |source| *source.statement(top).start());
    let runs_top = |call: &Call| call.steps.iter().any(|step| (start..=top).contains(&step.line));
    let chosen = failing.iter().filter_map(|&(test, recording)| {
        let case = FailingCase::of(data, test, function.file);
        let call = choose(recording, test, (top, &runs_top), &passing_paths, case.as_ref())?;
        Some((test, recording, call))
    });
    let (test, recording, (call, which)) =
        chosen.min_by_key(|(_, _, (call, _))| (call.steps.is_empty(), !runs_top(call)))?;

    let reading = Reading::new(data, recording, Room::SCREEN).about(suspects);
    let contrast = nearest(&reading, call, passing, suspects);
    let parting = contrast.as_ref().and_then(|contrast| contrast.line);
    let wanted = Vec::from_iter(suspects.iter().copied().chain(parting));
    let mut lines = excerpt(&reading, call, &wanted, steps);
    if !lines.is_empty() && lines.iter().all(|(line, _)| *line != top) {
        let is_whole = call.end.is_some() && call.steps.iter().all(|step| step.skipped == 0);
        let note = if is_whole && start > function.line && !runs_top(call) {
            "not run in this call"
        } else {
            ""
        };
        let at = lines.iter().position(|(line, _)| *line > top).unwrap_or(lines.len());
        lines.insert(at, (top, note.into()));
    }
    let text = |line| file.source().map_or("", |source| source.text(line)).into();
    let code = lines.into_iter().map(|(line, note)| CodeLine {
        line,
        text: text(line),
        rank: ranks.get(&line).copied(),
        note: Some(note).filter(|note| !note.is_empty()),
    });
    Some(FailingCall {
        test: test.name.clone(),
        number: call.number,
        count: recording.count,
        which,
        callers: reading.callers(call),
        signature: reading.signature(call),
        arguments: call.arguments.clone(),
        end: call.end.clone(),
        code: code.collect(),
        contrast,
    })
}
