//! Makes a run with planted faults into a case of a study.

use std::collections::{BTreeMap, BTreeSet};

use super::{Dataset, Hits, Id, NONE, TestCode, Verdict};

pub(super) fn make(data: &mut Dataset, faults: Vec<Vec<String>>, tags: BTreeMap<String, String>) {
    let failing = data.tests.iter().filter(|test| test.verdict == Verdict::Failed);
    let run = failing.flat_map(|test| test.hits.ids());
    let suspect: BTreeSet<Id> = run.map(|id| data.element(id).file).collect();

    let test_code = TestCode::of(data);
    let mut next = 0..;
    let kept = |element| if test_code.holds(element) { None } else { next.next() };
    let ids: Vec<Option<Id>> = data.elements.iter().map(kept).collect();
    let mut is_kept = ids.iter().map(Option::is_some);
    data.elements.retain(|_| is_kept.next() == Some(true));
    let moved = |id: Id| ids.get(id as usize).copied().flatten();
    for element in &mut data.elements {
        element.function = moved(element.function).unwrap_or(NONE);
    }
    for test in &mut data.tests {
        let hits = test.hits.counts().filter_map(|(id, count)| Some((moved(id)?, count)));
        (test.hits, test.output) = (Hits::from_counts(hits.collect()), None);
        // A study counts and samples tests, as the papers do.
        test.cases.clear();
    }
    for (_, file) in (0..).zip(&mut data.files).filter(|(id, _)| !suspect.contains(id)) {
        file.text = None;
    }
    (data.faults, data.tags) = (faults, tags);
}
