//! Renders reports. Names and sources stay text in every form.

mod annotations;
mod calls;
pub mod chart;
mod code;
mod compare;
mod evaluate;
mod explain;
pub mod export;
mod failures;
mod findings;
mod ranking;
mod sarif;
mod why;
mod writer;

pub use annotations::Annotation;
pub use calls::calls;
pub use ranking::{markdown, table};
pub use sarif::sarif;
use serde::Serialize;

use crate::base::escape::{self, csv_rows, plain};
use crate::base::problem::count;
use crate::locate::{Report, Suspect};
use crate::method::MethodInfo;

/// Any report as JSON.
pub fn json(report: &impl Serialize) -> String {
    // Serialising fails only for a map whose keys are not text, and no report has one.
    let text = serde_json::to_string_pretty(report).unwrap_or_default();
    escape::json_for_terminals(text) + "\n"
}

/// A ranking as CSV, a row for each suspect.
pub fn csv(report: &Report) -> String {
    let header = [
        "rank",
        "element",
        "file",
        "line",
        "score",
        "ef",
        "ep",
        "nf",
        "np",
        "tie",
        "function",
        "in_stack_trace",
        "changed",
        "partition",
    ];
    let or_blank = |cell: Option<String>| cell.unwrap_or_default();
    let row = |suspect: &Suspect| {
        [
            suspect.rank.to_string(),
            suspect.element.clone(),
            or_blank(suspect.file.clone()),
            or_blank(suspect.line.map(|line| line.to_string())),
            or_blank(suspect.score.map(|score| score.to_string())),
            suspect.ef.to_string(),
            suspect.ep.to_string(),
            suspect.nf.to_string(),
            suspect.np.to_string(),
            suspect.tie.to_string(),
            or_blank(suspect.function.clone()),
            suspect.in_stack_trace.to_string(),
            suspect.changed.to_string(),
            or_blank(suspect.partition.map(|number| number.to_string())),
        ]
    };
    csv_rows(&header, report.suspects.iter().map(row))
}

/// The CSV of any report, with a last column that has the note in every row.
pub fn with_note(csv: &str, note: &str) -> String {
    // No cell has a line break: they are written as escapes.
    let column = csv_rows(&["note"], [[note]]);
    let (heading, cell) = column.split_at("note\n".len());
    let ends = std::iter::once(heading).chain(std::iter::repeat(cell));
    csv.lines().zip(ends).flat_map(|(line, end)| [line, ",", end]).collect()
}

/// The list of methods as CSV.
pub fn methods_csv(methods: &[MethodInfo]) -> String {
    csv_rows(
        &["name", "definition", "paper"],
        methods.iter().map(|method| [&method.name, &method.definition, &method.paper]),
    )
}

/// The tests and the elements, in two sentences.
fn summary(report: &Report) -> String {
    let tests = report.tests;
    let mut text =
        format!("{} failed, {} passed", count(tests.failed as usize, "test"), tests.passed);
    for (number, what) in [(tests.skipped, "skipped"), (tests.left_out, "left out")] {
        text.extend((number > 0).then(|| format!(", {number} {what}")));
    }
    text.extend(report.suspects.first().filter(|s| s.counts_cases && s.partition.is_none()).map(
        |s| format!("; counted as {} failing and {} passing cases", s.ef + s.nf, s.ep + s.np),
    ));
    let noun = if report.by == crate::model::Kind::DefUse { "pair" } else { report.by.name() };
    text += &format!(". {} ranked by {}", count(report.elements, noun), report.method);
    text.extend(
        (report.test_code > 0)
            .then(|| format!("; {} of test code left out", count(report.test_code, noun))),
    );
    text + "."
}

/// The suspects in runs of consecutive lines.
fn runs(suspects: &[Suspect]) -> impl Iterator<Item = &[Suspect]> {
    suspects.chunk_by(|_, next| next.follows)
}

/// `3`, or for a tie `3-6`.
fn ranks(suspect: &Suspect) -> String {
    match suspect.tie {
        ..=1 => suspect.rank.to_string(),
        tie => format!("{}-{}", suspect.rank, suspect.rank + tie - 1),
    }
}

/// A run's place, such as `shop/pricing.py:36-39`.
fn place(run: &[Suspect], by: crate::model::Kind) -> String {
    let (first, last) = (&run[0], &run[run.len() - 1]);
    match (&first.file, first.line.zip(last.end_line)) {
        (Some(file), Some((start, end)))
            if matches!(by, crate::model::Kind::Line | crate::model::Kind::Function) =>
        {
            if start == end { format!("{file}:{start}") } else { format!("{file}:{start}-{end}") }
        }
        _ => first.element.clone(),
    }
}

/// What else is known of a run, in words.
fn marks(run: &[Suspect]) -> Vec<&'static str> {
    let marks = [
        (run.iter().any(|s| s.in_stack_trace), "in a stack trace"),
        (run.iter().any(|s| s.changed), "changed"),
    ];
    marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect()
}

/// A score to three or four figures.
fn short_score(suspect: &Suspect) -> String {
    match suspect.score {
        None => String::new(),
        Some(score) if score.0.abs() >= 100.0 => format!("{score:.0}"),
        Some(score) if score.0.abs() >= 1.0 || score.0 == 0.0 => format!("{score:.2}"),
        Some(score) if score.0.abs() >= 0.001 => format!("{score:.3}"),
        Some(score) => format!("{:.1e}", score.0),
    }
}

/// How many members of the last tie are not listed.
pub(crate) fn cut_from_tie(suspects: &[Suspect]) -> Option<usize> {
    let last = suspects.last()?;
    let listed = suspects.iter().filter(|suspect| suspect.rank == last.rank).count();
    (last.tie as usize).checked_sub(listed).filter(|&rest| rest > 0)
}
