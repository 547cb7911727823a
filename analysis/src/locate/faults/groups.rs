//! Splits the failing tests into groups, and ranks each group alone.

use std::collections::BTreeMap;

use crosstab_core::multi::{self, NONE};

use super::batches::{Batches, Separation};
use super::{Faults, Group};
use crate::base::problem::Result;
use crate::locate::{Located, Suspect};
use crate::method::Method;
use crate::select::members;

/// The suspects that are listed for a likely group.
const SHORT: usize = 5;

impl Located {
    /// The likely groups if there are several, or the partitions with their first `top` suspects.
    pub(crate) fn faults(&self, top: usize) -> Result<Option<Faults>> {
        let selection = &self.selection;
        if !self.partition && (selection.failed < 2 || !selection.has_failing_rows()) {
            return Ok(None);
        }
        if !self.partition && multi::is_one_group(&selection.counts) {
            return Ok(None);
        }
        let batches = Batches::new(selection);
        let likely = (!self.partition).then(|| batches.likely_groups()).transpose()?;
        if likely.as_ref().is_some_and(|&(_, groups)| groups < 2) {
            return Ok(None);
        }
        let Separation { block_of, packed, is_exact } = batches.separation()?;
        let mut block_sizes: BTreeMap<u32, usize> = BTreeMap::new();
        block_of
            .iter()
            .filter(|&&block| block != NONE)
            .for_each(|&block| *block_sizes.entry(block).or_default() += 1);

        let (group_of, top) =
            likely.as_ref().map_or((&block_of, top), |(group_of, _)| (group_of, SHORT));
        // A likely group is taken to hold one fault, and that is what formulas are for.
        let method = match self.partition || self.method.formula().is_some() {
            true => self.method.clone(),
            false => Method::parse("ochiai")?,
        };
        let group = |(members, number): (Vec<usize>, u32)| {
            let name = |row: usize| selection.data.tests[selection.failing[row]].name.clone();
            let is_packed = |row: &usize| packed.binary_search(row).is_ok();
            let proof = members.iter().copied().find(is_packed).filter(|_| packed.len() > 1);
            let mut suspects = self.rank_alone(&members, &method, top)?;
            suspects.iter_mut().for_each(|s| s.partition = self.partition.then_some(number));
            let mut tests = Vec::from_iter(members.iter().copied().map(name));
            tests.dedup_by(|a, b| a == b && selection.has_cases());
            Ok(Group {
                likely: block_sizes[&block_of[members[0]]] > members.len(),
                proved_by: proof.map(name),
                tests,
                suspects,
            })
        };
        let mut groups = members(group_of);
        selection.put_repeats_last(&mut groups, Vec::as_slice);
        Ok(Some(Faults {
            proved: packed.len(),
            exact: is_exact,
            filtered: selection.units.is_filtered,
            partitions: block_sizes.len(),
            partitioned: self.partition,
            method: method.name().into(),
            groups: groups.into_iter().zip(1..).map(group).collect::<Result<_>>()?,
        }))
    }

    /// The ranking if these failing rows were the only failures.
    pub(crate) fn of_rows(&self, members: &[usize], method: &Method) -> Result<Self> {
        Ok(self.alone(members, method)?.0)
    }

    /// As [`of_rows`](Self::of_rows), with each of its units as a unit of the whole, and its `ef`.
    fn alone(&self, members: &[usize], method: &Method) -> Result<(Self, Vec<(usize, u32)>)> {
        let failing: Vec<usize> = members.iter().map(|&row| self.selection.failing[row]).collect();
        let mut ran = Vec::new();
        for &test in &failing {
            let mut units = Vec::from_iter(self.selection.ran(test));
            units.sort_unstable();
            units.dedup();
            ran.append(&mut units);
        }
        ran.sort();
        let mut ef: Vec<(usize, u32)> =
            ran.chunk_by(|a, b| a == b).map(|same| (same[0] as usize, same.len() as u32)).collect();
        // A formula looks at one unit's counts at a time, so it needs no rows and no unit that did
        // not run. An algorithm may look at a unit's neighbours.
        let part = if method.formula().is_some() {
            self.selection.counts_of_failing(failing, &ef)
        } else {
            let mut all = Vec::from_iter((0..self.selection.len()).map(|unit| (unit, 0)));
            ef.iter().for_each(|&(unit, ef)| all[unit].1 = ef);
            ef = all;
            self.selection.of_failing(failing, &ef)
        };
        Ok((self.of_selection(part, &ef, method.clone())?, ef))
    }

    /// The first `top` of the units that these failing rows ran, were they the only failures.
    fn rank_alone(&self, members: &[usize], method: &Method, top: usize) -> Result<Vec<Suspect>> {
        let (alone, ef) = self.alone(members, method)?;
        let at = |position: usize| ef[alone.ranking.order[position] as usize];
        let last = (0..ef.len()).filter(|&position| at(position).1 > 0).take(top).last();
        let mut suspects = alone.suspects(0..last.map_or(0, |last| last + 1));
        for (position, suspect) in suspects.iter_mut().enumerate().skip(1) {
            suspect.follows &= at(position).0 == at(position - 1).0 + 1;
        }
        suspects.retain(|suspect| suspect.ef > 0);
        Ok(suspects)
    }
}
