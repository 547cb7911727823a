//! A dataset as methods see it: the units to rank, the tests that count, and their tally.

mod cases;
mod diagnose;
mod failing_rows;
mod query;
mod selection;
mod units;

use std::sync::Arc;

pub(crate) use failing_rows::{FailingRows, members, tally_only};
use foldhash::{HashMap, HashSet};
pub use query::Query;
pub(crate) use selection::Selection;
pub(crate) use units::Units;

use crate::base::problem::{Problem, Result};
use crate::evidence::{self, Evidence};
use crate::model::{Dataset, Hits, Kind, Verdict};

impl Selection {
    /// Refuses what cannot be ranked, and adds to `warnings` what could mislead. If the method
    /// `reads_source`, the lines that do nothing are left out, and the constants that the failing
    /// tests read are added where the coverage does not list them.
    pub(crate) fn new(
        mut data: Arc<Dataset>,
        query: &Query,
        reads_source: bool,
        warnings: &mut Vec<Problem>,
    ) -> Result<Self> {
        let mut verdicts = query.corrections.apply(&data.tests)?;
        let [mut failing, passing] = cases::rows(&mut data, &mut verdicts, warnings);
        let verdicts: Arc<[Verdict]> = verdicts.into();
        failing.sort_by(|&a, &b| data.tests[a].name.cmp(&data.tests[b].name));

        let evidence = Arc::new(Evidence::new(&data, &failing, &query.changed));
        let with_stack = |&test: &usize| {
            let mut hits = data.tests[test].hits.clone();
            let unseen = evidence.stack(test).iter().copied().filter(|&id| !hits.contains(id));
            hits.absorb(Hits::from_ids(unseen.collect()));
            (test, hits)
        };
        let with_frames: HashMap<usize, Hits> =
            failing.iter().filter(|_| query.stack_frames).map(with_stack).collect();
        let is_empty =
            |test: &mut usize| with_frames.get(test).unwrap_or(&data.tests[*test].hits).is_empty();
        let uncovered: Vec<usize> = failing.extract_if(.., is_empty).collect();
        diagnose::tests(&data, &verdicts, failing.len(), &uncovered, warnings)?;

        let mut idle = HashSet::default();
        if reads_source && query.by.is_none_or(|by| by == Kind::Line) {
            let unlisted = evidence::unlisted(&data, &failing, &evidence.changes);
            if !unlisted.is_empty() {
                let data = Arc::make_mut(&mut data);
                data.elements.extend(unlisted);
                data.assign_functions();
            }
            idle = evidence::idle_lines(&data, &evidence, &failing);
        }
        let units = Arc::new(Units::new(&data, query, &evidence.changes, &idle)?);
        let (counts, failing_words) = Default::default();
        let with_frames = Arc::new(with_frames);
        let mut selection = Self {
            data,
            evidence,
            units,
            verdicts,
            failing,
            passing,
            failed: 0,
            passed: 0,
            counts,
            with_frames,
            failing_words,
        };
        if selection.failing.iter().all(|&test| selection.data.tests[test].unnamed) {
            // A row's number is no name: it changes with the order of rows, and its content does not.
            let mut rows: Vec<_> =
                selection.failing.iter().map(|&test| (selection.packed(test), test)).collect();
            rows.sort();
            selection.failing = rows.iter().map(|&(_, test)| test).collect();
            selection.failing_words =
                rows.into_iter().flat_map(|(words, _)| words).collect::<Vec<_>>().into();
        }
        selection.tally()?;
        diagnose::coverage(&selection, warnings)?;
        Ok(selection)
    }
}
