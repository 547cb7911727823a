//! One recorded call of a function, as notes to put beside its source.

use std::collections::BTreeMap;

use crosstab_analysis::values::{ListedCall, Listing, Recording, listings};
use crosstab_analysis::why::Cause;
use crosstab_analysis::{Dataset, Verdict};
use serde::{Deserialize, Serialize};

/// Which call. With no test, or one that made no such call, it is the one that `why` shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallChoice {
    pub file: String,
    pub function: String,
    /// A line in the function, which tells it from its namesakes.
    pub line: u32,
    pub test: String,
    pub number: Option<u64>,
}

/// A call, and the others that could be shown in its place.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Values {
    /// The tests whose calls were recorded, failures first.
    pub tests: Vec<(String, Verdict)>,
    pub test: String,
    /// That test's recorded calls, by number and signature.
    pub calls: Vec<(u64, String)>,
    pub number: u64,
    /// The function's file, and the line on which it starts.
    pub file: String,
    pub line: u32,
    /// The test's place, and then the functions through which it made the call.
    pub callers: Vec<String>,
    pub signature: String,
    /// What to know of this call: what is missing from it, and how a passing one differs.
    pub remarks: Vec<String>,
    /// By line.
    pub notes: BTreeMap<u32, LineNote>,
}

/// What a line did in a call.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LineNote {
    /// What fits beside the line.
    pub brief: String,
    /// What it did each time that it did something, in order.
    pub all: Vec<String>,
}

/// `causes` is asked for only if there are values, since it is dear.
pub(crate) fn of(
    data: &Dataset,
    choice: &CallChoice,
    causes: impl FnOnce() -> Vec<Cause>,
) -> Option<Values> {
    let is_near = |it: &Recording| it.function == choice.function && it.first <= choice.line;
    let mut all = listings(data, false, |_, recording| is_near(recording));
    all.retain(|listing| listing.file == choice.file && !listing.calls.is_empty());
    let line = all.iter().map(|listing| listing.line).max()?;
    all.retain(|listing| listing.line == line);

    let leads = causes().into_iter().flat_map(|cause| cause.functions);
    let is_own = |file: Option<&String>, function: Option<&String>, at: Option<u32>| {
        file == Some(&choice.file) && function == Some(&choice.function) && at >= Some(line)
    };
    let mut leads = leads.filter(|it| is_own(it.file.as_ref(), it.function.as_ref(), it.line));
    let reported = leads.find_map(|lead| lead.call);
    let of_test = |test: &String| all.iter().find(|listing| listing.test == *test);
    let listing = of_test(&choice.test).or_else(|| of_test(&reported.as_ref()?.test));
    let listing = listing.or(all.first())?;
    let reported = reported.filter(|call| call.test == listing.test);
    let numbered = |number| listing.calls.iter().find(|it| Some(it.call.number) == number);
    let asked = numbered(choice.number.filter(|_| choice.test == listing.test));
    let shown = asked.or_else(|| numbered(reported.as_ref().map(|call| call.number)));
    let shown = shown.or(listing.calls.last())?;

    let contrast = reported.filter(|it| it.number == shown.call.number).and_then(|it| it.contrast);
    Some(Values {
        tests: all.iter().map(|listing| (listing.test.clone(), listing.verdict)).collect(),
        test: listing.test.clone(),
        calls: listing.calls.iter().map(|it| (it.call.number, it.signature.clone())).collect(),
        number: shown.call.number,
        file: listing.file.clone(),
        line,
        callers: shown.callers.clone(),
        signature: shown.signature.clone(),
        remarks: contrast.map(|it| it.text).into_iter().chain(gaps(listing, shown)).collect(),
        notes: notes(shown),
    })
}

fn gaps(listing: &Listing, shown: &ListedCall) -> impl Iterator<Item = String> {
    let (kept, least) = (listing.calls.len(), if listing.cut_short { "over " } else { "" });
    let calls = ((kept as u64) < listing.count || listing.cut_short)
        .then(|| format!("The test made {least}{} calls, and {kept} can be shown.", listing.count));
    let steps = (shown.lines.is_empty() || shown.lines.iter().any(|step| step.skipped > 0))
        .then(|| "Some steps of this call were left out, to save time and room.".to_owned());
    calls.into_iter().chain(steps)
}

fn notes(call: &ListedCall) -> BTreeMap<u32, LineNote> {
    let mut by_line: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for step in call.lines.iter().filter(|step| !step.note.is_empty()) {
        by_line.entry(step.line).or_default().push(step.note.clone());
    }
    let is_whole = call.lines.iter().all(|step| step.skipped == 0);
    let note = |(line, all): (u32, Vec<String>)| {
        let brief = match (&all[all.len() - 1], all.len()) {
            (only, 1) => only.clone(),
            (last, times) if is_whole => format!("last of {times}: {last}"),
            (last, _) => format!("last seen: {last}"),
        };
        (line, LineNote { brief, all })
    };
    by_line.into_iter().map(note).collect()
}
