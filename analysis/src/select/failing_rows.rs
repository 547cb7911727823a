//! The failing rows and the passing tally, as the core's methods for several faults take them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crosstab_core::Rows;
use crosstab_core::multi::{self, Failures, NONE};

use super::Selection;
use crate::base::codes::Code;
use crate::base::problem::{Problem, Result};
use crate::lang::stack;

/// Owns what the core's [`Failures`] borrows.
pub(crate) struct FailingRows<'a> {
    rows: Rows<'a>,
    ep: Vec<u32>,
    passed: u32,
}

impl<'a> FailingRows<'a> {
    /// `user` is what needs it, for the message if the selection has only a tally.
    pub(crate) fn of(selection: &'a Selection, user: &str) -> Result<Self> {
        if !selection.has_failing_rows() {
            return Err(Problem::new(tally_only(user), Code::PartitionOfTally.cure()));
        }
        let ep = selection.counts.iter().map(|counts| counts.ep).collect();
        Ok(Self { rows: selection.failing_rows()?, ep, passed: selection.passed })
    }

    pub(crate) fn failures(&self) -> Result<Failures<'_>> {
        Ok(Failures::new(self.rows, &self.ep, self.passed)?)
    }
}

/// Why `user` cannot work on a tally.
pub(crate) fn tally_only(user: &str) -> String {
    format!("{user} needs to know what each failing test ran, and these inputs hold only a tally")
}

impl Selection {
    /// The failing rows by the suspect that most likely explains them, as [`members`] orders them.
    pub(crate) fn likely_groups(&self) -> Result<Vec<Vec<usize>>> {
        let mut group_of = vec![NONE; self.failing.len()];
        let mut scratch = vec![0; multi::groups_words(self.failing.len(), self.len())];
        multi::likely_groups(
            FailingRows::of(self, "grouping")?.failures()?,
            &mut group_of,
            &mut scratch,
        )?;
        let mut groups = members(&group_of);
        self.put_repeats_last(&mut groups, Vec::as_slice);
        Ok(groups)
    }

    /// Puts last each group of failing rows whose tests all have a case in an earlier group, so that
    /// one test's cases cannot push another test out of sight.
    pub(crate) fn put_repeats_last<G>(&self, groups: &mut Vec<G>, rows: fn(&G) -> &[usize]) {
        let mut seen = BTreeSet::new();
        let is_repeat = |group: &mut G| {
            let before = seen.len();
            seen.extend(rows(group).iter().map(|&row| self.test_of(self.failing[row])));
            seen.len() == before
        };
        let mut repeats = Vec::from_iter(groups.extract_if(.., is_repeat));
        groups.append(&mut repeats);
    }

    /// Whether the test of this failing row only ran out of time.
    pub(crate) fn is_time_limit(&self, row: usize) -> bool {
        stack::is_time_limit(&self.data.tests[self.failing[row]].message)
    }

    /// The [likely groups](Self::likely_groups), and after them those that only ran out of time. Such
    /// a test may be merely slow, so it must not pull the others' fault towards its own lines.
    pub(crate) fn groups_apart_from_time_limits(&self) -> Result<Vec<Vec<usize>>> {
        let (late, others): (Vec<usize>, Vec<usize>) =
            (0..self.failing.len()).partition(|&row| self.is_time_limit(row));
        if late.is_empty() || others.is_empty() || !self.has_all_rows() {
            return self.likely_groups();
        }
        let mut groups = Vec::new();
        for rows in [others, late] {
            let tests = rows.iter().map(|&row| self.failing[row]).collect();
            let own = self.of_tests(tests, self.passing.clone())?.likely_groups()?;
            groups.extend(own.iter().map(|group| group.iter().map(|&at| rows[at]).collect()));
        }
        Ok(groups)
    }
}

/// The rows of each group: the largest group first, and equal ones by their first rows.
pub(crate) fn members(group_of: &[u32]) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (row, &group) in group_of.iter().enumerate().filter(|&(_, &group)| group != NONE) {
        groups.entry(group).or_default().push(row);
    }
    let mut groups: Vec<Vec<usize>> = groups.into_values().collect();
    groups.sort_by_key(|rows| (Reverse(rows.len()), rows[0]));
    groups
}
