//! Recognises collections that look fine and would give a misleading ranking.

use super::Selection;
use crate::base::codes::Code;
use crate::base::problem::{Problem, ProblemKind, Result, count, listed};
use crate::lang::family;
use crate::model::{Dataset, Hits, Kind, NONE, Verdict};

/// Checks the verdicts. `uncovered` are the failing tests with no coverage, and `failing` counts the rest.
pub(super) fn tests(
    data: &Dataset,
    verdicts: &[Verdict],
    failing: usize,
    uncovered: &[usize],
    warnings: &mut Vec<Problem>,
) -> Result<()> {
    let (tallied_failed, tallied_passed) =
        data.tally.as_ref().map_or((0, 0), |tally| (tally.failed, tally.passed));
    let with = |verdict: Verdict| {
        data.tests
            .iter()
            .zip(verdicts)
            .filter(move |&(_, &ours)| ours == verdict)
            .map(|(test, _)| test)
    };
    let unknown: Vec<&str> = with(Verdict::Unknown).map(|test| &*test.name).collect();
    if !unknown.is_empty() && unknown.len() == verdicts.len() && data.tally.is_none() {
        return Err(Problem::coded(
            Code::NoVerdicts,
            format!("there is coverage of {} but no verdicts", count(unknown.len(), "test")),
        )
        .of_kind(ProblemKind::NoVerdicts));
    }
    let unmatched = (!unknown.is_empty()).then(|| {
        Problem::coded(
            Code::CoverageWithoutResult,
            format!("this coverage matches no test result, and is left out: {}", listed(&unknown)),
        )
    });

    let names = || listed(uncovered.iter().map(|&row| data.row_name(row)));
    if failing == 0 && tallied_failed == 0 {
        let problem = match uncovered {
            [] if lacks_tests(data) => Problem::coded(
                Code::IncompleteLog,
                "no test that could be read failed, but the log is incomplete, so one may have",
            ),
            [] => Problem::new("no test failed, so there is no fault to locate", "")
                .of_kind(ProblemKind::NoFailure),
            _ => without_coverage(data, format!("no failing test has any coverage: {}", names())),
        };
        return Err(problem.with_also(unmatched));
    }
    warnings.extend(unmatched);
    if !uncovered.is_empty() {
        warnings.push(without_coverage(
            data,
            format!("these failing tests have no coverage, and are left out: {}", names()),
        ));
    }
    let unrecorded: Vec<&str> =
        with(Verdict::Passed).filter(|test| !test.recorded).map(|test| &*test.name).collect();
    if !unrecorded.is_empty() {
        warnings.push(Problem::coded(
            Code::PassWithoutCoverage,
            format!(
                "these passing tests have no coverage, and count as having run nothing: {}",
                listed(unrecorded)
            ),
        ));
    }
    if tallied_passed == 0 && with(Verdict::Passed).next().is_none() {
        let cause = "no test passed, so nothing tells faulty code from code that the failing tests merely share";
        warnings.push(Problem::coded(Code::NoPass, cause));
    }
    Ok(())
}

fn lacks_tests(data: &Dataset) -> bool {
    data.warnings.iter().any(|warning| warning.code == Some(Code::IncompleteLog))
}

fn without_coverage(data: &Dataset, cause: String) -> Problem {
    let mut problem = Problem::coded(Code::FailureWithoutCoverage, cause);
    if lacks_tests(data) {
        problem.cure = "Their frames may be damaged or lost. Capture the log again.".into();
    } else if data.kinds().contains(&Kind::Probe) {
        problem.cure =
            "If they ran code that has probes, send their hits also after a crash.".into();
    } else if data.files.iter().any(|file| family(&file.path) == "c") {
        problem.cure += " In C and C++, call __gcov_dump() from a signal handler.";
    }
    problem
}

/// Checks what the tests ran of the units.
pub(super) fn coverage(selection: &Selection, warnings: &mut Vec<Problem>) -> Result<()> {
    let (data, units) = (&selection.data, &selection.units);
    let names = |tests: &[usize]| listed(tests.iter().map(|&row| data.row_name(row)));
    if units.ids.is_empty() {
        return Err(match units.test_code {
            0 => Problem::coded(Code::FilteredOut, "the filters leave nothing to rank"),
            _ => Problem::coded(Code::OnlyTestCode, "all the code that was measured is test code"),
        });
    }
    let idle: Vec<usize> = selection
        .failing
        .iter()
        .copied()
        .filter(|&test| selection.ran(test).next().is_none())
        .collect();
    if !idle.is_empty() {
        warnings.push(match (units.is_filtered, units.test_code) {
            (false, 1..) => Problem::coded(
                Code::FailureInTestCode,
                format!("these failing tests ran only test code: {}", names(&idle)),
            ),
            _ => Problem::new(
                format!("these failing tests ran no {} that is ranked: {}", units.by, names(&idle)),
                "Their fault may lie in what is left out.",
            ),
        });
    }
    if units.by == Kind::Branch
        && units.ids.iter().any(|&id| data.element(id).is_share_of_branches())
    {
        let cause = "this coverage says how many of a line's branches a test took but not which, so each such number is ranked";
        warnings.push(Problem::new(cause, "").of_kind(ProblemKind::Note));
    }
    if units.by == Kind::Function {
        let is_loose =
            |id: &u32| data.element(*id).kind == Kind::Line && data.element(*id).function == NONE;
        let loose: foldhash::HashSet<u32> = selection
            .failing
            .iter()
            .flat_map(|&test| selection.hits(test).ids())
            .filter(is_loose)
            .collect();
        if !loose.is_empty() {
            let cause = format!(
                "failing tests ran {} outside any known function, which this ranking omits",
                count(loose.len(), "line")
            );
            warnings.push(Problem::new(cause, "").of_kind(ProblemKind::Note));
        }
    }
    warnings.extend(coarse_failures(selection));
    // What follows goes wrong only where the user collects the coverage, which then has no cases.
    if selection.has_cases() {
        return Ok(());
    }
    if !selection.passing.is_empty() && are_nested(selection) {
        warnings.push(Problem::new(
            "each test ran all that the one before it did, so the coverage may be cumulative",
            "Clear the counters before each test, for instance by deleting the .gcda files.",
        ));
    }
    let is_shared = |counts: &crosstab_core::Counts| {
        counts.ef == 0 && counts.ep == 0 || counts.nf == 0 && counts.np == 0
    };
    if selection.passed > 0
        && units.by == Kind::Line
        && !units.is_filtered
        && idle.is_empty()
        && selection.counts.iter().all(is_shared)
    {
        warnings.push(Problem::new(
            "every test ran exactly the same lines, so the ranking cannot tell them apart",
            "Each file may hold the coverage of the whole suite. Collect it per test, clearing the counters before each test.",
        ));
    }
    Ok(())
}

/// Warns if the failing tests are so large that many lines tie, unless there are many tests of that size.
fn coarse_failures(selection: &Selection) -> Option<Problem> {
    const MANY_LINES: usize = 300;
    const LARGE_TIE: usize = 30;
    const FEW_TESTS: usize = 30;
    /// Among many tests, a coarse one runs this many times the lines of the mean passing one.
    const LARGER: u64 = 3;
    let shared = selection.counts.iter().filter(|counts| counts.ef > 0 && counts.nf == 0);
    let (lines, least) = (shared.clone().count(), shared.clone().map(|counts| counts.ep).min()?);
    let tied = shared.filter(|counts| counts.ep == least).count();
    let (failed, passed) = (selection.failed as usize, selection.passed as usize);
    let run_by_passes: u64 = selection.counts.iter().map(|counts| u64::from(counts.ep)).sum();
    let is_usual = LARGER * run_by_passes > lines as u64 * passed as u64;
    // A case is as small as its test can be made.
    let tests = selection.failing.iter().map(|&test| &selection.data.tests[test]);
    let is_coarse = selection.units.by == Kind::Line
        && selection.has_failing_rows()
        && tests.clone().all(|test| test.case_of.is_none())
        && lines >= MANY_LINES
        && tied >= LARGE_TIE
        && (failed + passed <= FEW_TESTS || !is_usual);
    is_coarse.then(|| {
        let cause = format!(
            "these failing tests are too coarse, since they run {lines} lines and coverage cannot \
             tell the {tied} most suspect apart: {}",
            listed(tests.map(|test| &test.name))
        );
        Problem::coded(Code::CoarseTests, cause)
    })
}

/// Whether the rows form one chain of subsets, with too many steps for that to be chance.
fn are_nested(selection: &Selection) -> bool {
    const STEPS: usize = 6;
    let holds = |larger: &Hits, smaller: &Hits| smaller.ids().all(|id| larger.contains(id));
    let mut rows: Vec<&Hits> = Vec::new();
    for row in selection.failing.iter().chain(&selection.passing).map(|&test| selection.hits(test))
    {
        // Sound coverage leaves here after a few rows.
        if rows.last().is_some_and(|last| !holds(last, row) && !holds(row, last)) {
            return false;
        }
        rows.push(row);
    }
    rows.sort_by_cached_key(|row| row.ids().count());
    let steps = rows.windows(2).filter(|pair| !holds(pair[0], pair[1])).count();
    steps >= STEPS && rows.windows(2).all(|pair| holds(pair[1], pair[0]))
}
