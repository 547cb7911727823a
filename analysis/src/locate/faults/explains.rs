//! Which failing tests each suspect would explain.

use serde::{Deserialize, Serialize};

use crate::base::problem::Result;
use crate::method::Ranking;
use crate::select::Selection;

/// The most tests that are named for one suspect.
const NAMED: usize = 10;

/// The failing tests that ran a suspect, and so could be its doing. There are `ef` of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explains {
    /// The names of up to ten, starting with those that no higher suspect explains.
    pub tests: Vec<String>,
    /// How many of all of them no higher suspect explains.
    pub first: u32,
}

/// For each failing row, the best rank among the units that it ran.
pub(crate) struct Explainer(Vec<u32>);

impl Explainer {
    pub(crate) fn new(selection: &Selection, ranking: &Ranking) -> Result<Self> {
        let rows = selection.failing_rows()?;
        let best = |row| rows.ones(row).map(|unit| ranking.ranks[unit]).min().unwrap_or(0);
        Ok(Self((0..rows.tests()).map(best).collect()))
    }

    /// Nothing for a unit that no failing test ran.
    pub(crate) fn explains(
        &self,
        selection: &Selection,
        unit: usize,
        rank: u32,
    ) -> Option<Explains> {
        let rows = selection.failing_rows().ok().filter(|_| selection.counts[unit].ef > 0)?;
        let with = |is_first: bool| {
            (0..rows.tests())
                .filter(move |&row| (self.0[row] == rank) == is_first && rows.ran(row, unit))
        };
        let name = |row: usize| selection.data.row_name(selection.failing[row]);
        Some(Explains {
            tests: with(true).chain(with(false)).take(NAMED).map(name).collect(),
            first: with(true).count() as u32,
        })
    }
}
