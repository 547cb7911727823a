//! Judges the test results of one faulty version, and makes a case of it.

use std::collections::{BTreeMap, BTreeSet};

use crosstab_analysis::{Dataset, SourceTree, Verdict};
use crosstab_runner::Result;

use super::detection::Detection;
use super::sites::{self, Fault, Injection};
use crate::lab::Trial;
use crate::mutate::Operator;

/// Whether the tests detected the faults, and the case if they did. `passing` are the tests that
/// pass on the unchanged `program`.
pub(super) fn judge(
    trial: Trial,
    faults: &[&Fault<'_>],
    passing: &BTreeSet<String>,
    program: &str,
    tree: &dyn SourceTree,
) -> Result<(Detection, Option<Dataset>)> {
    let round = match trial {
        Trial::Ran(round) => round,
        Trial::Unbuilt => return Ok((Detection::Unbuilt, None)),
        Trial::Hung => return Ok((Detection::Endless, None)),
    };
    // A runner that builds or loads as it goes reports the tests that it could get to.
    let ran: BTreeSet<&String> = round.tests.iter().map(|test| &test.name).collect();
    let lacks_tests = passing.iter().any(|test| !ran.contains(test));
    let has_failure = round.failing().next().is_some();
    if lacks_tests && !round.failing().any(|name| passing.contains(name)) {
        return Ok((Detection::Unbuilt, None));
    } else if !has_failure && round.suite_failures.is_empty() {
        return Ok((Detection::Undetected, None));
    } else if !has_failure || !round.is_measured() {
        return Ok((Detection::Spurious, None));
    }
    let mut data = round.into_dataset()?;
    data.attach_sources(tree);
    let Some(lines) = lines_of(faults, &data) else { return Ok((Detection::Spurious, None)) };
    let named = |(fault, lines): (&&Fault<'_>, &Vec<u32>)| {
        lines.iter().map(|line| format!("{}:{line}", fault.injection.file.path)).collect()
    };
    let injector =
        if let [fault] = faults { fault.injection.mutant.operator.name() } else { "several" };
    let tags =
        [("program", program), ("injector", injector), ("faults", &faults.len().to_string())];
    data.make_case(
        faults.iter().zip(&lines).map(named).collect(),
        BTreeMap::from(tags.map(|(key, value)| (key.into(), value.into()))),
    );
    Ok((Detection::Detected(lines.into_iter().next().unwrap_or_default()), Some(data)))
}

/// The lines that stand for each fault, if a failing test ran one of them.
fn lines_of(faults: &[&Fault<'_>], data: &Dataset) -> Option<Vec<Vec<u32>>> {
    let failing = data.tests().filter(|test| test.verdict == Verdict::Failed);
    let rows = Vec::from_iter(failing.map(|test| sites::lines_run(data, [test.name].into_iter())));
    let in_file = |fault: &Fault<'_>| {
        Vec::from_iter(rows.iter().filter_map(|row| row.get(&*fault.injection.file.path)))
    };
    if let [fault] = faults {
        return Some(vec![nearest(fault.injection, &in_file(fault))])
            .filter(|lines| !lines[0].is_empty());
    }
    let is_exposed = |fault: &&Fault<'_>| {
        in_file(fault).iter().any(|row| fault.lines.iter().any(|line| row.contains(line)))
    };
    faults.iter().any(is_exposed).then(|| faults.iter().map(|fault| fault.lines.clone()).collect())
}

/// Of the lines in the failing tests' `rows`: the changed one, or else those of its statement.
///
/// A statement that is gone leaves no code, so the lines on both sides of it stand for it. They must
/// be ones that no failing test of the function passes by, as it may the end of a branch.
fn nearest(injection: &Injection, rows: &[&BTreeSet<u32>]) -> Vec<u32> {
    let Injection { mutant, function, .. } = injection;
    let own = Vec::from_iter(
        mutant.statement.clone().filter(|line| rows.iter().any(|row| row.contains(line))),
    );
    if own.contains(&mutant.line) {
        return vec![mutant.line];
    } else if !own.is_empty() || mutant.operator != Operator::DeleteStatement {
        return own;
    }
    let inside = rows.iter().map(|row| BTreeSet::from_iter(row.range(function.clone()).copied()));
    let common =
        inside.filter(|lines| !lines.is_empty()).reduce(|a, b| &a & &b).unwrap_or_default();
    let sides = [common.range(..mutant.line).next_back(), common.range(mutant.line..).next()];
    sides.into_iter().flatten().copied().collect()
}
