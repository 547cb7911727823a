//! Delta debugging, after Zeller and Hildebrandt 2002: which hunks make one test fail?
//!
//! Hunks are numbered from the most suspect down. A set is a program that has just those.

use std::collections::BTreeSet;

use crosstab_runner::Result;

pub(super) type Set = BTreeSet<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Pass,
    /// In the way that is to be explained.
    Fail,
    /// It does not build, lacks the test, or fails in another way.
    Unresolved,
}

/// Hunks that make the test fail, and whether it passes once they alone are undone.
pub(super) type Culprit = (Set, bool);

/// More culprits of one failure than this are not looked for.
const CULPRITS: usize = 3;
/// The undoings that are tried for a test that does not pass at the base.
const GUESSES: usize = 8;
/// Up to so many hunks, every pair of them is tried.
const PAIRED: usize = 8;

pub(super) struct Delta<'a> {
    /// It is asked the same again at times, and must remember.
    pub ask: &'a mut dyn FnMut(&Set) -> Result<Verdict>,
    /// For each hunk, a number that it shares with those it may not build without.
    pub clusters: &'a [usize],
    /// The hunks in test code, which stay while they can: a new test is not at the base.
    pub in_tests: &'a Set,
    /// Whether the first hunk is likelier the culprit than all the others together.
    pub has_favourite: bool,
}

impl Delta<'_> {
    fn all(&self) -> Set {
        (0..self.clusters.len()).collect()
    }

    /// The parts of `delta` to try, the most telling first. The first nearly always settles it.
    fn parts(&self, delta: &Set) -> Vec<Set> {
        let hunks = Vec::from_iter(delta.iter().copied());
        let same = |a: &usize, b: &usize| self.clusters[*a] == self.clusters[*b];
        let clusters = Vec::from_iter(hunks.chunk_by(same));
        let mut parts = vec![hunks[..hunks.len() / 2].to_vec()];
        let mut cut = |pieces: &[&[usize]]| {
            let mut size = pieces.len();
            while size > 1 {
                size = size.div_ceil(2);
                parts.extend(pieces.chunks(size).map(<[_]>::concat));
            }
        };
        cut(&clusters);
        cut(&Vec::from_iter(hunks.chunks(1)));
        for (at, &first) in hunks.iter().enumerate().filter(|_| hunks.len() <= PAIRED) {
            parts.extend(hunks[at + 1..].iter().map(|&second| vec![first, second]));
        }
        let both = parts.into_iter().map(Set::from_iter).flat_map(|part| {
            let rest = delta - &part;
            [part, rest]
        });
        let mut seen = BTreeSet::from([Set::new(), delta.clone()]);
        both.filter(|part| seen.insert(part.clone())).collect()
    }

    /// Moves a passing and a failing program towards each other, until nothing lies between them.
    fn isolate(&mut self, mut passing: Set, mut failing: Set) -> Result<(Set, Set)> {
        'closer: loop {
            for part in self.parts(&(&failing - &passing)) {
                let between = &passing | &part;
                match (self.ask)(&between)? {
                    Verdict::Pass => passing = between,
                    Verdict::Fail => failing = between,
                    Verdict::Unresolved => continue,
                }
                continue 'closer;
            }
            return Ok((passing, failing));
        }
    }

    /// Takes from a failing program all that it still fails without, down to `kept`.
    fn shrink(&mut self, kept: &Set, mut failing: Set) -> Result<Set> {
        'smaller: loop {
            let spare = &failing - kept;
            let is_needed =
                |hunk: &usize| kept.iter().any(|&k| self.clusters[k] == self.clusters[*hunk]);
            let likely: Set = spare.iter().copied().filter(is_needed).collect();
            let parts = [Set::new(), likely].into_iter().chain(self.parts(&spare));
            for smaller in parts.filter(|part| *part != spare).map(|part| kept | &part) {
                if (self.ask)(&smaller)? == Verdict::Fail {
                    failing = smaller;
                    continue 'smaller;
                }
            }
            return Ok(failing);
        }
    }

    /// A program on which the test passes: the base if it can be.
    fn floor(&mut self) -> Result<Option<Set>> {
        let (all, code) = (self.all(), &self.all() - self.in_tests);
        let singles = code.iter().take(GUESSES / 2).map(|&hunk| Set::from([hunk]));
        let undone = singles.chain(self.parts(&code)).take(GUESSES).map(|part| &all - &part);
        for guess in [self.in_tests.clone(), Set::new()].into_iter().chain(undone) {
            if guess != all && (self.ask)(&guess)? == Verdict::Pass {
                return Ok(Some(guess));
            }
        }
        Ok(None)
    }

    /// The fewest hunks of `failing` that make `floor` fail. `None` if `failing` does not fail.
    fn culprit(&mut self, floor: &Set, mut passing: Set, mut failing: Set) -> Result<Option<Set>> {
        let mut needed = floor.clone();
        loop {
            (passing, failing) = self.isolate(passing, failing)?;
            needed.extend(&failing - &passing);
            match (self.ask)(&needed)? {
                Verdict::Fail => return Ok(Some(&needed - floor)),
                _ if (self.ask)(&failing)? != Verdict::Fail => return Ok(None),
                // They fail only together with others.
                Verdict::Pass => passing = needed.clone(),
                Verdict::Unresolved => return Ok(Some(&self.shrink(&needed, failing)? - floor)),
            }
        }
    }

    /// Gives `found` each separate culprit. Returns whether the test passes on any program.
    pub(super) fn explain(&mut self, found: &mut Vec<Culprit>) -> Result<bool> {
        let Some(floor) = self.floor()? else { return Ok(false) };
        let (mut passing, mut failing) = (floor.clone(), self.all());
        if self.has_favourite && !floor.contains(&0) {
            let without = &failing - &Set::from([0]);
            match (self.ask)(&without)? {
                Verdict::Pass => passing = without,
                Verdict::Fail => failing = without,
                Verdict::Unresolved => {}
            }
        }
        let mut rest = self.all();
        while let Some(culprit) = self.culprit(&floor, passing, failing)? {
            rest = &rest - &culprit;
            found.push((culprit, false));
            let verdict = (self.ask)(&rest)?;
            if let [(_, is_enough)] = &mut found[..] {
                *is_enough = verdict == Verdict::Pass;
            }
            if verdict != Verdict::Fail || found.len() == CULPRITS {
                break;
            }
            (passing, failing) = (floor.clone(), rest.clone());
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The culprits among 30 hunks, whether any program passed, and how many programs were tried.
    fn explain(
        has_favourite: bool,
        verdict: impl Fn(&Set) -> Verdict,
    ) -> (Vec<Culprit>, bool, usize) {
        let (mut asked, mut found) = (BTreeSet::new(), Vec::new());
        let mut ask = |set: &Set| {
            asked.insert(set.clone());
            Ok(verdict(set))
        };
        let (clusters, in_tests) = (&Vec::from_iter(0..30), &Set::new());
        let passes = Delta { ask: &mut ask, clusters, in_tests, has_favourite }.explain(&mut found);
        (found, passes.unwrap(), asked.len())
    }

    fn fails_if(is_so: bool) -> Verdict {
        if is_so { Verdict::Fail } else { Verdict::Pass }
    }

    #[test]
    fn one_culprit_among_thirty_takes_nine_runs_at_most_and_the_favourite_three() {
        for (culprit, has_favourite) in (0..30).flat_map(|hunk| [(hunk, false), (hunk, true)]) {
            let (found, _, runs) = explain(has_favourite, |set| fails_if(set.contains(&culprit)));
            assert_eq!(found, [([culprit].into(), true)]);
            assert!(runs <= if has_favourite && culprit == 0 { 3 } else { 9 }, "{culprit}: {runs}");
        }
    }

    #[test]
    fn a_test_that_always_fails_or_never_does_has_no_cause() {
        assert_eq!(explain(false, |_| Verdict::Fail), (Vec::new(), false, 1 + GUESSES));
        let (found, _, runs) = explain(false, |_| Verdict::Pass);
        assert!(found.is_empty() && runs <= 8);
    }

    #[test]
    fn a_test_that_needs_the_change_is_explained_from_above() {
        let verdict = |set: &Set| match set.contains(&20) {
            true => fails_if(set.contains(&2)),
            false => Verdict::Unresolved,
        };
        assert_eq!(explain(false, verdict).0, [([2].into(), true)]);
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]
        #[test]
        fn causes_are_found_whatever_does_not_build_apart(
            hunks in Just(Vec::from_iter(0..30usize)).prop_shuffle(),
            has_favourite: bool,
        ) {
            let [a, b, c, d, e, f] = [0, 1, 2, 3, 4, 5].map(|at| hunks[at]);
            let culprits = |fails: &dyn Fn(&Set) -> bool, builds: &dyn Fn(&Set) -> bool| {
                let has_pairs = |set: &Set| set.contains(&c) == set.contains(&d)
                    && set.contains(&e) <= set.contains(&f);
                let verdict = |set: &Set| match has_pairs(set) && builds(set) {
                    true => fails_if(fails(set)),
                    false => Verdict::Unresolved,
                };
                BTreeSet::from_iter(explain(has_favourite, verdict).0)
            };
            let both = |set: &Set| set.contains(&a) && set.contains(&b);
            let together = BTreeSet::from([([a, b].into(), true)]);
            prop_assert_eq!(&culprits(&both, &|_| true), &together);
            prop_assert_eq!(&culprits(&both, &|set| set.contains(&a) <= set.contains(&b)), &together);
            prop_assert_eq!(&culprits(&both, &|set| set.contains(&a) == set.contains(&b)), &together);
            let apart = culprits(&|set| set.contains(&a) || set.contains(&b), &|_| true);
            prop_assert_eq!(apart, [([a].into(), false), ([b].into(), false)].into());
        }
    }
}
