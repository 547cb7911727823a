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
    /// With the same kind of error at the same place, but with other values or words.
    Akin,
    /// It does not build or load, lacks the test, or fails in another way.
    Unresolved,
}

impl Verdict {
    /// Whether hunks that are known to matter need no others. One that only rewords the failure is
    /// no part of its cause.
    fn is_enough(self) -> bool {
        matches!(self, Self::Fail | Self::Akin)
    }
}

/// Two programs that were run, and that differ only in a culprit's hunks.
#[derive(Debug)]
pub(super) struct Proof {
    pub passing: Set,
    pub failing: Set,
}

impl Proof {
    pub(super) fn hunks(&self) -> Set {
        &self.failing - &self.passing
    }
}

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
    /// They are made one at a time, since together they are of quadratic size.
    fn parts(&self, delta: Set) -> impl Iterator<Item = Set> + use<> {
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
        let mut seen = BTreeSet::from([Set::new(), delta.clone()]);
        let both = parts.into_iter().map(Set::from_iter).flat_map(move |part| {
            let rest = &delta - &part;
            [part, rest]
        });
        both.filter(move |part| seen.insert(part.clone()))
    }

    /// Moves a passing and a failing program towards each other, until nothing lies between them.
    fn isolate(&mut self, mut passing: Set, mut failing: Set) -> Result<(Set, Set)> {
        'closer: loop {
            for part in self.parts(&failing - &passing) {
                let between = &passing | &part;
                match (self.ask)(&between)? {
                    Verdict::Pass => passing = between,
                    Verdict::Fail => failing = between,
                    Verdict::Akin | Verdict::Unresolved => continue,
                }
                continue 'closer;
            }
            return Ok((passing, failing));
        }
    }

    /// Adds to a passing program all that it still passes with.
    fn widen(&mut self, mut passing: Set) -> Result<Set> {
        'wider: loop {
            for part in self.parts(&self.all() - &passing) {
                let wider = &passing | &part;
                if (self.ask)(&wider)? == Verdict::Pass {
                    passing = wider;
                    continue 'wider;
                }
            }
            return Ok(passing);
        }
    }

    /// Takes from a failing program all that it still fails without, down to `kept`.
    fn shrink(&mut self, kept: &Set, mut failing: Set) -> Result<Set> {
        'smaller: loop {
            let spare = &failing - kept;
            let is_needed =
                |hunk: &usize| kept.iter().any(|&k| self.clusters[k] == self.clusters[*hunk]);
            let likely: Set = spare.iter().copied().filter(is_needed).collect();
            let parts = [Set::new(), likely].into_iter().chain(self.parts(spare.clone()));
            for smaller in parts.filter(|part| *part != spare).map(|part| kept | &part) {
                if (self.ask)(&smaller)?.is_enough() {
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
        let undone = singles.chain(self.parts(code.clone())).take(GUESSES).map(|part| &all - &part);
        for guess in [self.in_tests.clone(), Set::new()].into_iter().chain(undone) {
            if guess != all && (self.ask)(&guess)? == Verdict::Pass {
                return Ok(Some(guess));
            }
        }
        Ok(None)
    }

    /// The fewest hunks of `failing` that make `floor` fail, starting from those that `passing` lacks.
    fn culprit(&mut self, floor: &Set, mut passing: Set, mut failing: Set) -> Result<Set> {
        let mut needed = floor.clone();
        loop {
            (passing, failing) = self.isolate(passing, failing)?;
            needed.extend(&failing - &passing);
            match (self.ask)(&needed)? {
                Verdict::Fail | Verdict::Akin => return Ok(&needed - floor),
                // They fail only together with others.
                Verdict::Pass => passing = needed.clone(),
                Verdict::Unresolved => return Ok(&self.shrink(&needed, failing)? - floor),
            }
        }
    }

    /// The proof that undoing just these hunks makes the test pass, if it does.
    fn cure(&mut self, hunks: &Set) -> Result<Option<Proof>> {
        let (passing, failing) = (&self.all() - hunks, self.all());
        Ok(((self.ask)(&passing)? == Verdict::Pass).then_some(Proof { passing, failing }))
    }

    /// The proof of each separate culprit. There is none only if the test passes on no program that
    /// was tried. It must fail with all the hunks.
    pub(super) fn explain(&mut self) -> Result<Vec<Proof>> {
        let (all, favourite) = (self.all(), Set::from([0]));
        if self.has_favourite
            && !self.in_tests.contains(&0)
            && let Some(proof) = self.cure(&favourite)?
            && (self.ask)(&(self.in_tests | &favourite))?.is_enough()
        {
            return Ok(vec![proof]);
        }
        let Some(floor) = self.floor()? else { return Ok(Vec::new()) };
        let (mut passing, mut failing) = (floor.clone(), all.clone());
        if self.has_favourite && !floor.contains(&0) {
            let without = &all - &favourite;
            match (self.ask)(&without)? {
                Verdict::Pass => passing = without,
                Verdict::Fail => failing = without,
                Verdict::Akin | Verdict::Unresolved => {}
            }
        }
        let first = self.culprit(&floor, passing, failing)?;
        match self.cure(&first)? {
            Some(proof) => Ok(vec![proof]),
            None => self.explain_from_above(&floor),
        }
    }

    /// Half of a sound refactoring also makes a test fail. So where undoing one culprit is not enough,
    /// each must have a hunk that the widest passing program lacks.
    fn explain_from_above(&mut self, floor: &Set) -> Result<Vec<Proof>> {
        let (widest, mut rest, mut proofs) = (self.widen(floor.clone())?, self.all(), Vec::new());
        while proofs.len() < CULPRITS && (self.ask)(&rest)? == Verdict::Fail {
            let culprit = self.culprit(floor, widest.clone(), rest.clone())?;
            if let Some(proof) = self.cure(&culprit)? {
                return Ok(vec![proof]);
            }
            rest = &(&rest - &culprit) | &widest;
            proofs.push(Proof { passing: floor.clone(), failing: floor | &culprit });
        }
        Ok(proofs)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The culprits among 30 hunks, each with whether undoing it is enough, and how many programs were
    /// tried besides the unchanged one.
    fn explain(
        has_favourite: bool,
        verdict: impl Fn(&Set) -> Verdict,
    ) -> (Vec<(Set, bool)>, usize) {
        let mut asked = BTreeSet::from([Set::from_iter(0..30)]);
        let mut ask = |set: &Set| {
            asked.insert(set.clone());
            Ok(verdict(set))
        };
        let (clusters, in_tests) = (&Vec::from_iter(0..30), &Set::new());
        let proofs = Delta { ask: &mut ask, clusters, in_tests, has_favourite }.explain().unwrap();
        for Proof { passing, failing } in &proofs {
            assert!(
                asked.contains(passing) && asked.contains(failing) && passing.is_subset(failing)
            );
            assert!(verdict(passing) == Verdict::Pass && verdict(failing).is_enough());
        }
        let found = proofs.iter().map(|proof| (proof.hunks(), proof.failing.len() == 30));
        (found.collect(), asked.len() - 1)
    }

    fn fails_if(is_so: bool) -> Verdict {
        if is_so { Verdict::Fail } else { Verdict::Pass }
    }

    #[test]
    fn one_culprit_among_thirty_takes_nine_runs_at_most_and_the_favourite_two() {
        for (culprit, has_favourite) in (0..30).flat_map(|hunk| [(hunk, false), (hunk, true)]) {
            let (found, runs) = explain(has_favourite, |set| fails_if(set.contains(&culprit)));
            assert_eq!(found, [([culprit].into(), true)]);
            assert!(runs <= if has_favourite && culprit == 0 { 2 } else { 9 }, "{culprit}: {runs}");
        }
    }

    #[test]
    fn a_test_that_always_fails_has_no_cause() {
        assert_eq!(explain(false, |_| Verdict::Fail), (Vec::new(), 1 + GUESSES));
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
        fn half_of_a_refactoring_is_no_cause_nor_is_a_rewording(
            hunks in Just(Vec::from_iter(0..30usize)).prop_shuffle(),
            has_favourite: bool,
            half in prop::sample::select(vec![Verdict::Fail, Verdict::Akin, Verdict::Unresolved]),
        ) {
            let verdict = |set: &Set| match [0, 1, 2, 3].map(|at| set.contains(&hunks[at])) {
                [_, one, other, _] if one != other => half,
                [true, _, _, false] => Verdict::Akin,
                [fault, ..] => fails_if(fault),
            };
            prop_assert_eq!(explain(has_favourite, verdict).0, [([hunks[0]].into(), true)]);
        }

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
