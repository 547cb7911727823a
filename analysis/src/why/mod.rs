//! The answer to "why do these tests fail?": the failures by likely fault, and for each the few
//! functions to read. Its JSON is promised, and its Rust types are not.

mod call;
mod confidence;
mod findings;
mod inspect;
mod leads;
mod report;
mod request;
mod rerun;

use std::collections::{BTreeMap, BTreeSet};

#[doc(hidden)]
pub use findings::passing_mutants;
pub use inspect::Inspected;
pub use report::{
    Answer, Cause, ChangedFile, CodeLine, Confidence, FailingCall, Failure, Findings, Lead,
    PassingMutant,
};
pub use request::{Request, Trim};
pub use rerun::{Allowance, Rerun};

use crate::base::problem::Result;
use crate::evidence::TestFiles;
pub use crate::lang::message::Comparison;
use crate::lang::message::Message;
use crate::locate::{Located, Report};
use crate::method::Method;
use crate::model::{Test, Verdict};
use crate::select::Selection;

/// The failing tests of one cause whose own code is searched for the line that failed.
const PLACED: usize = 50;
/// Past so many groups the failures have no structure worth the time, and the rest go together,
/// ranked by a formula.
const MOST_GROUPS: usize = 12;

impl Answer {
    /// `ranking` is a report of `located`.
    ///
    /// # Errors
    /// If the method cannot rank a group of the failures alone.
    pub fn new(located: &Located, ranking: Report) -> Result<Self> {
        let groups = groups(located, &located.method)?;
        let mut causes = Vec::from_iter(groups.into_iter().map(|(_, cause)| cause));
        let selection = &located.selection;
        let told = selection.failing.iter().filter(|&&test| selection.ran(test).next().is_some());
        let told = BTreeSet::from_iter(told.map(|&row| selection.test_of(row)));
        let untold = selection.tests_with(Verdict::Failed).filter(|test| !told.contains(test));
        let mut untold = Vec::from_iter(untold.map(|test| failure_of(&selection.data.tests[test])));
        untold.sort_by(|a, b| a.name.cmp(&b.name));
        if !untold.is_empty() {
            causes.push(Cause { tests: untold, functions: Vec::new(), confidence: None });
        }
        let tests = selection.tests_with(Verdict::Failed).map(|test| &selection.data.tests[test]);
        let tests = BTreeMap::from_iter(tests.map(|test| (&*test.name, test)));
        let mut files = TestFiles::of(&selection.data);
        for failure in causes.iter_mut().flat_map(|cause| cause.tests.iter_mut().take(PLACED)) {
            failure.set_place(files.failed_at(tests[&*failure.name]));
        }
        let (changed, experiments) = (changed(located), findings::of(located));
        Ok(Self { causes, changed, experiments, ..Self::of_ranking(ranking) })
    }

    /// The answer that has only a ranking of failures.
    fn of_ranking(ranking: Report) -> Self {
        Self {
            ranking,
            passed: false,
            provisional: false,
            causes: Vec::new(),
            changed: Vec::new(),
            rerun: None,
            reused: 0,
            experiments: None,
        }
    }
}

/// A likely fault with its ranking, unless that is the one that was given.
type Group = (Option<Located>, Cause);

/// The failures of `located` by likely fault, each ranked by `method`.
fn groups(located: &Located, method: &Method) -> Result<Vec<Group>> {
    let selection = &located.selection;
    if !selection.has_failing_rows() {
        return Ok(vec![(None, cause(located))]);
    }
    let mut groups = selection.groups_apart_from_time_limits()?;
    let mut rest = if groups.len() > MOST_GROUPS {
        groups.split_off(MOST_GROUPS - 1).concat()
    } else {
        Vec::new()
    };
    let with_cause = |alone: Located| {
        let cause = cause(&alone);
        (Some(alone), cause)
    };
    let is_by_method = located.method.name() == method.name();
    let alone = |rows: &[usize]| match is_by_method && rows.len() == selection.failing.len() {
        true => Ok((None, cause(located))),
        false => located.of_rows(rows, method).map(with_cause),
    };
    // Groups that point at one function are one cause after all.
    let mut merged: Vec<(Vec<usize>, Group)> = Vec::new();
    for mut rows in groups {
        rows.sort_unstable();
        let found = alone(&rows)?;
        let first = |(_, cause): &(_, Cause)| {
            cause.functions.first().and_then(|lead| lead.file.clone().zip(lead.function.clone()))
        };
        let is_alike = |(others, other): &&mut (Vec<usize>, Group)| {
            first(other).is_some_and(|f| Some(f) == first(&found))
                && selection.is_time_limit(others[0]) == selection.is_time_limit(rows[0])
        };
        match merged.iter_mut().find(is_alike) {
            Some((others, other)) => {
                others.extend(rows);
                others.sort_unstable();
                *other = alone(others)?;
            }
            None => merged.push((rows, found)),
        }
    }
    merged
        .sort_by_key(|(rows, _)| (selection.is_time_limit(rows[0]), std::cmp::Reverse(rows.len())));
    selection.put_repeats_last(&mut merged, |(rows, _)| rows);
    let mut causes = Vec::from_iter(merged.into_iter().map(|(_, cause)| cause));
    if !rest.is_empty() {
        rest.sort_unstable();
        causes.push(with_cause(located.of_rows(&rest, &Method::parse("ochiai")?)?));
    }
    Ok(causes)
}

/// All the failing tests of a ranking, as one cause.
fn cause(located: &Located) -> Cause {
    let functions = leads::of(located);
    let confidence = functions.first().and_then(|first| confidence::of(located, first));
    Cause { tests: failures(&located.selection), confidence, functions }
}

/// Each failing test once, with those of its cases that are among the failing rows.
fn failures(selection: &Selection) -> Vec<Failure> {
    let (data, rows) = (&selection.data, &selection.failing);
    let failure = |rows: &[usize]| Failure {
        cases: rows.iter().filter_map(|&row| Some(data.case(row)?.name.clone())).collect(),
        ..failure_of(&data.tests[selection.test_of(rows[0])])
    };
    rows.chunk_by(|&a, &b| selection.test_of(a) == selection.test_of(b)).map(failure).collect()
}

fn failure_of(own: &Test) -> Failure {
    let Message { text, comparison } = Message::of(&own.name, &own.message, &own.stack);
    let failing = own.cases.iter().filter(|case| case.failed);
    Failure {
        name: own.name.clone(),
        cases: failing.clone().take(1).map(|case| case.name.clone()).collect(),
        failed_rounds: failing.fold(0, |sum, case| sum.saturating_add(case.rounds)),
        message: text,
        comparison,
        place: None,
        rerun: None,
    }
}

fn changed(located: &Located) -> Vec<ChangedFile> {
    let (selection, data) = (&located.selection, &located.selection.data);
    let changes = &selection.evidence.changes;
    // Each file, after the best rank of a line in it.
    let mut files: BTreeMap<&str, (u32, ChangedFile)> = BTreeMap::new();
    for unit in (0..selection.len()).filter(|&unit| located.is_suspect(unit)) {
        let (element, rank) = (selection.element(unit), located.ranking.ranks[unit]);
        let Some(file) = data.file_of(element).filter(|_| changes.touch(element)) else { continue };
        let (best, own) = files.entry(file.shown()).or_insert_with(|| {
            (
                rank,
                ChangedFile { file: file.shown().into(), lines: Vec::new(), deleted: Vec::new() },
            )
        });
        *best = rank.min(*best);
        if let Some(deletion) = changes.deletion(element) {
            own.deleted.push(deletion.sentence());
            own.deleted.dedup();
        } else {
            let text = file.source().map_or("", |source| source.text(element.line)).into();
            own.lines.push(CodeLine { line: element.line, text, rank: Some(rank), note: None });
        }
    }
    let mut files = Vec::from_iter(files.into_values());
    files.sort_by_key(|(best, _)| *best);
    files.into_iter().map(|(_, file)| file).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::base::input::Input;
    use crate::model::Dataset;
    use crate::read::{Keep, ReadOptions};
    use crate::select::Query;

    #[test]
    fn the_causes_do_not_depend_on_what_ranked_all_the_failures() {
        for faults in [1, 3, 20] {
            let lines = String::from_iter((1..=2 * faults).map(|line| format!("a.c:{line},")));
            let row = |name: &str, ran: &[usize], result: &str| {
                let bits = (0..2 * faults).map(|at| if ran.contains(&at) { "1," } else { "0," });
                format!("{name}{},{}{result}\n", ran[0], String::from_iter(bits))
            };
            let rows = (0..faults).map(|at| {
                row("bad", &[2 * at, 2 * at + 1], "fail") + &row("good", &[2 * at], "pass")
            });
            let table = format!("test,{lines}result\n{}", String::from_iter(rows));
            let options = ReadOptions { keep: Keep::Rows, ..ReadOptions::default() };
            let data = Dataset::read(vec![Input::from_bytes("runs.csv", table)], &options);
            let query = Query { method: "evidence".into(), ..Query::default() };
            let (data, method) = (Arc::new(data.unwrap()), Method::of(&query).unwrap());
            let [quick, whole] = ["ochiai", "evidence"].map(|first| {
                let located = Located::by(Method::parse(first).unwrap(), data.clone(), &query);
                let located = located.unwrap();
                let scored = |(own, cause): Group| {
                    (own.as_ref().unwrap_or(&located).ranking.scores.clone(), cause)
                };
                Vec::from_iter(groups(&located, &method).unwrap().into_iter().map(scored))
            });
            assert_eq!(whole.len(), faults.min(MOST_GROUPS));
            assert_eq!(quick, whole);
        }
    }
}
