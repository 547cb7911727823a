//! What a method makes of a selection.

use crosstab_core::{Counts, Formula};
use foldhash::HashMap;

use crate::base::problem::Result;
use crate::evidence::Reason;

/// What the shares of a ranking rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// The ranking is that of `adaptive`.
    CoverageAlone,
    Clues,
}

/// What a ranking has whose scores are shares of the suspicion.
#[derive(Clone, Debug)]
pub(crate) struct Weighed {
    pub basis: Basis,
    pub reasons: HashMap<usize, Vec<Reason>>,
}

/// A ranking of a selection's units.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ranking {
    /// The units from the most suspicious down, a tie in source order.
    pub order: Vec<u32>,
    /// For each unit, 1 + the number that rank higher.
    pub ranks: Vec<u32>,
    /// For each unit its score, if the method gives scores. Minus infinity stands for none.
    pub scores: Option<Vec<f64>>,
    /// Present if the scores are shares of the suspicion.
    pub weighed: Option<Weighed>,
}

impl Ranking {
    /// The highest key first, with no scores.
    pub(crate) fn by_key<K: Ord>(units: usize, key: impl Fn(usize) -> K) -> Result<Self> {
        let (mut order, mut ranks) = (vec![0; units], vec![0; units]);
        crosstab_core::rank(&mut order, &mut ranks, key)?;
        Ok(Self { order, ranks, scores: None, weighed: None })
    }

    pub(crate) fn by_formula(counts: &[Counts], formula: Formula) -> Result<Self> {
        // Exact keys are dear and most units share their counts, so rank the distinct counts first.
        let (mut distinct, mut known) = (Vec::new(), HashMap::default());
        let index_of = |&counts: &Counts| {
            *known.entry((counts.ef, counts.ep)).or_insert_with(|| {
                distinct.push((formula.key(counts), formula.score(counts)));
                distinct.len() - 1
            })
        };
        let indices: Vec<usize> = counts.iter().map(index_of).collect();
        let classes = Self::by_key(distinct.len(), |index| distinct[index].0)?;
        // Past 2^53 a score is rounded, and must still follow the ranks.
        let mut ceiling = f64::INFINITY;
        for tie in
            classes.order.chunk_by(|&a, &b| classes.ranks[a as usize] == classes.ranks[b as usize])
        {
            ceiling = tie.iter().map(|&index| distinct[index as usize].1).fold(ceiling, f64::min);
            tie.iter().for_each(|&index| distinct[index as usize].1 = ceiling);
        }
        let ranking =
            Self::by_key(counts.len(), |unit| std::cmp::Reverse(classes.ranks[indices[unit]]))?;
        Ok(Self {
            scores: Some(indices.into_iter().map(|index| distinct[index].1).collect()),
            ..ranking
        })
    }

    /// A unit's score, if it has one.
    pub(crate) fn score(&self, unit: usize) -> Option<f64> {
        Some(self.scores.as_ref()?[unit]).filter(|&score| score > f64::NEG_INFINITY)
    }

    /// A unit's share of the suspicion, if the scores are shares.
    pub(crate) fn share(&self, unit: usize) -> Option<f64> {
        self.weighed.as_ref().and(self.score(unit))
    }

    /// Why a unit is suspect, beside its counts.
    pub(crate) fn reasons(&self, unit: usize) -> &[Reason] {
        self.weighed
            .as_ref()
            .and_then(|weighed| weighed.reasons.get(&unit))
            .map_or(&[], Vec::as_slice)
    }

    /// The positions in `order` of the tie that holds a position.
    pub(crate) fn tie(&self, position: usize) -> std::ops::Range<usize> {
        let rank = self.ranks[self.order[position] as usize];
        rank as usize - 1..self.order.partition_point(|&unit| self.ranks[unit as usize] <= rank)
    }
}
