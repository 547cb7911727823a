//! The paper's measures over all tests of one comparison (sections 3.2 and 3.4).

use crosstab_core::spectra::{Overlap, Spectrum};

use super::finding::Finding;
use super::suite::has_coverage;
use super::{KindPair, KindSummary, Violation};
use crate::base::codes::Code;

/// How to collect a kind, and the code of that advice if front ends word it themselves.
type Advice = (&'static str, Option<Code>);

/// What a kind records, and how to collect it.
fn about(kind: Spectrum) -> (&'static str, Advice) {
    const LINES: Advice = ("Collect each test's line coverage on both versions.", None);
    const COUNTS: Advice = ("Collect coverage with counts (LCOV, gcov), or a trace.", None);
    const BRANCHES: Advice = (
        "Collect branch coverage (lcov --rc lcov_branch_coverage=1, pytest --cov-branch), or a trace.",
        None,
    );
    const BRANCH_COUNTS: Advice =
        ("Collect branch coverage with counts (LCOV, gcov), or a trace.", None);
    let coded = |code: Code| (code.cure(), Some(code));
    let trace = coded(Code::NoTracesToCompare);
    match kind {
        Spectrum::LineHit => ("lines that ran", LINES),
        Spectrum::LineCount => ("line counts", COUNTS),
        Spectrum::BranchHit => ("branches taken", BRANCHES),
        Spectrum::BranchCount => ("branch counts", BRANCH_COUNTS),
        Spectrum::PathHit => ("loop-free paths taken", trace),
        Spectrum::PathCount => ("loop-free path counts", trace),
        Spectrum::CompletePath => ("complete path", trace),
        Spectrum::DataHit => ("def-use pairs that ran", trace),
        Spectrum::DataCount => ("def-use pair counts", trace),
        Spectrum::Output => ("output", coded(Code::NoOutputsToCompare)),
        _ => ("execution trace", coded(Code::NoSourcesToCompare)),
    }
}

fn to_collect(kind: Spectrum, found: &[Finding<'_>]) -> Option<Advice> {
    let cure = |one: &Finding<'_>| {
        if one.is_cut && !matches!(kind, Spectrum::Output | Spectrum::Execution) {
            (1, ("A trace stops before its test did: raise CROSSTAB_TRACE_LIMIT.", None))
        } else if kind != Spectrum::Output && !one.tests.into_iter().all(has_coverage) {
            (0, ("A failing test left no coverage: have it written when the test crashes.", None))
        } else {
            (2, about(kind).1)
        }
    };
    // The cure that would help the most tests is the one that no test's own mishap explains.
    found
        .iter()
        .filter(|one| one.differences.get(kind).is_none())
        .map(cure)
        .max()
        .map(|cure| cure.1)
}

pub(super) fn kinds(found: &[Finding<'_>]) -> Vec<KindSummary> {
    let summary = |&kind: &Spectrum| {
        let all = Overlap::of(found.iter().map(|one| (one.differences.get(kind), Some(false))));
        let judged =
            Overlap::of(found.iter().map(|one| (one.differences.get(kind), one.reveals_fault())));
        let judged = Some(judged).filter(|judged| judged.tests() > 0);
        let advice = to_collect(kind, found);
        KindSummary {
            name: kind.name().into(),
            title: about(kind).0.into(),
            available: all.tests(),
            differing: all.first(),
            estimated: kind == Spectrum::Execution && found.iter().any(|one| one.estimated),
            imprecision: judged.map(Overlap::imprecision),
            unsafety: judged.map(Overlap::unsafety),
            to_collect: advice.map(|(words, _)| words.into()),
            code: advice.and_then(|(_, code)| code),
        }
    };
    Spectrum::ALL.iter().map(summary).collect()
}

pub(super) fn pairs(found: &[Finding<'_>]) -> Vec<KindPair> {
    let mut pairs = Vec::new();
    for (at, &first) in Spectrum::ALL.iter().enumerate() {
        for &second in &Spectrum::ALL[at + 1..] {
            let overlap = Overlap::of(
                found.iter().map(|one| (one.differences.get(first), one.differences.get(second))),
            );
            pairs.extend((overlap.tests() > 0).then(|| KindPair {
                first: first.name().into(),
                second: second.name().into(),
                first_differs: overlap.first(),
                second_differs: overlap.second(),
                only_first: overlap.only_first,
                only_second: overlap.only_second,
            }));
        }
    }
    pairs
}

pub(super) fn violations(found: &[Finding<'_>]) -> Vec<Violation> {
    let of = |one: &Finding<'_>| {
        let violation = |(same, differs): (Spectrum, Spectrum)| Violation {
            test: one.tests[1].name.clone(),
            differs: differs.name().into(),
            same: same.name().into(),
        };
        one.differences.violations().map(violation).collect::<Vec<_>>()
    };
    found.iter().flat_map(of).collect()
}
