//! The spectra that ordinary coverage gives, of lines and of branches, and where they differ.

use std::collections::{BTreeMap, BTreeSet};

use crosstab_core::spectra::{Differences, Spectrum};
use crosstab_core::{Counts, Formula, rank};

use super::files::{Files, Place};
use super::keys::{Key, Way, keys};
use super::suite::has_coverage;
use super::version::{Both, SIDES, Version};
use super::{ChangedPlace, Location};
use crate::base::codes::Code;
use crate::base::problem::{Problem, ProblemKind, Result, count, listed};
use crate::model::{Dataset, Id, Kind, NONE, Test, TestCode};

/// In how many tests a key's count changed.
#[derive(Clone, Copy, Default)]
struct Changes {
    failing: u32,
    others: u32,
    gained: u32,
    lost: u32,
}

pub(super) struct Coverage {
    /// In source order, each with the label of one of its elements.
    keys: Vec<(Key, String)>,
    /// For each element, the indexes of the keys that its count goes to, or [`NONE`]: its own, and
    /// where calls are not counted, the entry of its function.
    indexes: Both<Vec<[Id; 2]>>,
    has_lines: bool,
    has_branches: bool,
    has_counts: bool,
    changes: Vec<Changes>,
    /// The indexes of the keys that are left out of the ranking.
    test_code: BTreeSet<Id>,
    failing: u32,
    others: u32,
}

impl Coverage {
    pub(super) fn new(
        versions: Both<&Version>,
        files: &Files,
        warnings: &mut Vec<Problem>,
    ) -> Self {
        let data = versions.map(|version| &*version.data);
        let keys = keys(data, files);
        warnings.extend(mismatches(data, &keys, files));
        let has_counts = data.iter().all(|data| data.counted);
        let has = |kinds: &[Kind]| {
            data.iter().all(|data| {
                data.elements.iter().any(|e| kinds.contains(&e.kind) && !e.is_share_of_branches())
            })
        };
        // Branches that a tracer named cannot be matched with those of a coverage tool.
        let [before, after] =
            data.map(|data| data.elements.iter().any(|element| element.kind == Kind::Path));
        let has_branches = has(&[Kind::Branch]) && before == after;

        let mut labels: BTreeMap<&Key, &str> = BTreeMap::new();
        for side in [1, 0] {
            let mut own: BTreeMap<&Key, &str> = BTreeMap::new();
            for (key, element) in keys[side].iter().zip(&data[side].elements) {
                if let Some(key) = key.as_ref().filter(|key| has_branches || !key.is_branch()) {
                    own.entry(key)
                        .and_modify(|label| *label = (*label).min(&element.label))
                        .or_insert(&element.label);
                }
            }
            own.into_iter().for_each(|(key, label)| _ = labels.entry(key).or_insert(label));
        }
        let sorted: Vec<(Key, String)> =
            labels.into_iter().map(|(key, label)| (key.clone(), label.into())).collect();
        let indexes: Both<Vec<[Id; 2]>> = SIDES.map(|side| {
            let index = |id: Id| {
                let key = keys[side].get(id as usize)?.as_ref()?;
                sorted.binary_search_by(|other| other.0.cmp(key)).ok().map(|at| at as Id)
            };
            let both = (0..).zip(&data[side].elements).map(|(id, element)| {
                let function = data[side].elements.get(element.function as usize);
                let enters =
                    !has_counts && function.is_some_and(|function| function.line != element.line);
                [index(id), index(element.function).filter(|_| enters)]
                    .map(|index| index.unwrap_or(NONE))
            });
            both.collect()
        });
        let mut test_code = BTreeSet::new();
        for side in SIDES.into_iter().filter(|&side| !versions[side].keeps_test_code) {
            let code = TestCode::of(data[side]);
            let elements = data[side].elements.iter().zip(&indexes[side]);
            test_code
                .extend(elements.filter(|(element, _)| code.holds(element)).map(|(_, own)| own[0]));
        }
        let (changes, has_lines) =
            (vec![Changes::default(); sorted.len()], has(&[Kind::Line, Kind::Probe]));
        Self {
            keys: sorted,
            indexes,
            has_lines,
            has_branches,
            has_counts,
            changes,
            test_code,
            failing: 0,
            others: 0,
        }
    }

    /// Each key whose count differs, with both counts. Elements that share a key give their highest.
    fn changed(&self, tests: Both<&Test>) -> impl Iterator<Item = (usize, Both<u64>)> {
        let mut counts: Vec<(Id, Both<u64>)> = Vec::new();
        for side in SIDES {
            for (id, count) in tests[side].hits.counts() {
                let count = SIDES.map(|s| {
                    if s != side {
                        0
                    } else if self.has_counts {
                        count
                    } else {
                        1
                    }
                });
                let indexes = self.indexes[side][id as usize].into_iter();
                counts.extend(indexes.filter(|&index| index != NONE).map(|index| (index, count)));
            }
        }
        counts.sort_by_key(|count| count.0);
        counts.dedup_by(|next, kept| {
            next.0 == kept.0 && {
                kept.1 = SIDES.map(|side| kept.1[side].max(next.1[side]));
                true
            }
        });
        counts
            .into_iter()
            .filter(|(_, [a, b])| a != b)
            .map(|(index, counts)| (index as usize, counts))
    }

    pub(super) fn differences(&self, tests: Both<&Test>) -> Differences {
        let mut all = Differences::NONE;
        for (index, [before, after]) in self.changed(tests) {
            let kind = if self.keys[index].0.is_branch() {
                Spectrum::BranchCount
            } else {
                Spectrum::LineCount
            };
            all.observe(kind, before, after);
        }
        let mut known = Differences::UNKNOWN;
        for (kind, is_known) in [
            (Spectrum::LineHit, self.has_lines),
            (Spectrum::LineCount, self.has_lines && self.has_counts),
            (Spectrum::BranchHit, self.has_branches),
            (Spectrum::BranchCount, self.has_branches && self.has_counts),
        ] {
            known.set(
                kind,
                all.get(kind).filter(|_| is_known && tests.into_iter().all(has_coverage)),
            );
        }
        known
    }

    /// Counts a test towards the ranking.
    pub(super) fn count(&mut self, tests: Both<&Test>, fails: bool) {
        if !tests.into_iter().all(has_coverage) {
            return;
        }
        *if fails { &mut self.failing } else { &mut self.others } += 1;
        for (index, [before, after]) in self.changed(tests).collect::<Vec<_>>() {
            let changes = &mut self.changes[index];
            *if fails { &mut changes.failing } else { &mut changes.others } += 1;
            changes.gained += u32::from(before == 0);
            changes.lost += u32::from(after == 0);
        }
    }

    /// The places that changed in some test, ranked by the crosstab of "changed" against "fails".
    pub(super) fn ranking(
        &self,
        files: &Files,
        warnings: &mut Vec<Problem>,
    ) -> Result<Vec<ChangedPlace>> {
        let (in_tests, others): (Vec<usize>, Vec<usize>) = (0..self.keys.len())
            .filter(|&at| self.changes[at].failing + self.changes[at].others > 0)
            .partition(|&at| self.test_code.contains(&(at as Id)));
        if !in_tests.is_empty() {
            let cause = format!(
                "the ranking leaves out {} in test code",
                count(in_tests.len(), "changed place")
            );
            warnings.push(Problem::coded(Code::ChangedTestCode, cause).of_kind(ProblemKind::Note));
        }
        let changed: Vec<_> =
            others.iter().map(|&at| (&self.keys[at], &self.changes[at])).collect();
        let counts = |at: usize| {
            let &Changes { failing: ef, others: ep, .. } = changed[at].1;
            Counts { ef, ep, nf: self.failing - ef, np: self.others - ep }
        };
        let (mut order, mut ranks) = (vec![0; changed.len()], vec![0; changed.len()]);
        rank(&mut order, &mut ranks, |at| Formula::Crosstab.key(counts(at)))?;

        let place = |at: u32| {
            let ((key, label), &Changes { gained, lost, .. }) = changed[at as usize];
            let nowhere = Location { file: String::new(), before: None, after: None };
            let location = key.at.map_or(nowhere, |(pair, place)| files.location(pair, place));
            let line =
                location.after.map(|line| (1, line)).or(location.before.map(|line| (0, line)));
            let text = key
                .at
                .zip(line)
                .map_or("", |((pair, _), (side, line))| files.text(side, pair, line));
            let all @ Counts { ef, ep, nf, np } = counts(at as usize);
            ChangedPlace {
                rank: ranks[at as usize],
                score: Formula::Crosstab.score(all),
                location,
                kind: if key.is_branch() { Kind::Branch } else { Kind::Line },
                label: match key.way {
                    Way::Line => String::new(),
                    Way::Entry => "entry".into(),
                    _ => label.clone(),
                },
                text: text.into(),
                ef,
                ep,
                nf,
                np,
                gained,
                lost,
            }
        };
        Ok(order.into_iter().map(place).collect())
    }
}

/// Warns where the two versions' lines cannot be trusted to be the same lines.
fn mismatches(data: Both<&Dataset>, keys: &Both<Vec<Option<Key>>>, files: &Files) -> Vec<Problem> {
    let lines = keys
        .each_ref()
        .map(|keys| keys.iter().flatten().filter(|key| !key.is_branch()).collect::<BTreeSet<_>>());
    let complete = SIDES.map(|side| {
        let all = (0..).zip(&data[side].files).filter(|(_, file)| file.complete);
        all.filter_map(|(id, _)| files.pair_of(side, id)).collect::<BTreeSet<_>>()
    });
    let (mut unaligned, mut stale) = (BTreeSet::new(), BTreeSet::new());
    for key in lines[0].union(&lines[1]) {
        let is_alone = !lines.iter().all(|lines| lines.contains(key));
        let Some((pair, place)) = key.at else {
            unaligned.extend(is_alone.then_some("the elements that have no file"));
            continue;
        };
        let file = &files.pairs[pair];
        match (&file.alignment, place) {
            (None, _) => unaligned.extend(is_alone.then_some(file.path.as_str())),
            (Some(_), Place::Line(line)) => stale.extend((line > 0).then_some(&file.path)),
            // An edit can make a nearby line executable, but identical code lists the same lines.
            (Some(alignment), Place::Row(_)) => {
                let should_agree =
                    alignment.hunks.is_empty() && complete.iter().all(|all| all.contains(&pair));
                stale.extend((is_alone && should_agree).then_some(&file.path));
            }
        }
    }
    let unaligned = (!unaligned.is_empty()).then(|| {
        Problem::coded(Code::NoSourcesToCompare,
            format!("the versions' lines do not line up in {}, so a line that only moved may show as a difference", listed(unaligned)))
    });
    let stale = (!stale.is_empty()).then(|| {
        Problem::new(
            format!("the coverage does not fit the sources given for {}", listed(stale)),
            "Give each version the sources that it was built from, and build both alike.",
        )
    });
    unaligned.into_iter().chain(stale).collect()
}
