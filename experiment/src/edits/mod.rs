//! Which of the edits broke it? Undoes parts of a change, and runs the failing tests on each.

mod delta;
mod hunks;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crosstab_analysis::Problem;
use crosstab_analysis::experiments::{Culprit, Edit, Search};
use crosstab_analysis::lang::is_test_path;
use crosstab_analysis::locate::Suspect;
use crosstab_runner::{Result, Status};
use serde::{Deserialize, Serialize};

use self::delta::{Delta, Proof, Set, Verdict};
use self::hunks::{Change, Versions};
use crate::control::Control;
use crate::failure::{Failure, Likeness};
use crate::lab::{Lab, Trial, Variant};
use crate::reporter::Reporter;

/// The failing tests that are explained. More would mostly repeat them.
const TESTS: usize = 50;
/// How often both sides of a proof are run again, to catch a test that passes or fails by chance.
const REPEATS: usize = 2;
/// That may take one part in so many of the budget.
const REPEATS_SHARE: u32 = 5;

/// A revision at which the tests may have passed.
#[derive(Serialize, Deserialize)]
pub struct Base {
    /// As the user knows it.
    pub name: String,
    /// How it differs from the project as it is now.
    pub files: Variant,
}

/// What a search works with.
pub(crate) struct Searcher<'a> {
    pub lab: &'a Lab,
    pub reporter: &'a Reporter,
    pub control: &'a Control,
    pub suspects: &'a [Suspect],
    pub budget: Duration,
}

type Verdicts = BTreeMap<String, Verdict>;

/// A change with its hunks in falling order of suspicion, and what the tests said of its parts.
struct Trials<'a> {
    searcher: &'a Searcher<'a>,
    change: Change,
    order: Vec<usize>,
    tests: &'a BTreeSet<&'a String>,
    verdicts: BTreeMap<Set, Verdicts>,
}

impl Trials<'_> {
    /// All the failing tests run together, so that those with one culprit share their search.
    fn run(&self, set: &Set) -> Result<Verdicts> {
        let Searcher { lab, control, .. } = self.searcher;
        let kept = set.iter().map(|&hunk| self.order[hunk]).collect();
        let plan = lab.plan(self.tests.iter().copied());
        let Trial::Ran(round) = lab.try_variant(&self.change.with(&kept), &plan)? else {
            return Ok(Verdicts::new());
        };
        let is_at = |path: &str, line, now| self.change.is_same_place(&kept, path, line, now);
        let verdicts = round.tests.into_iter().filter_map(|test| {
            let (real, own) = (control.failures.get(&test.name)?, &control.own_files);
            let verdict = match test.status {
                Status::Passed => Verdict::Pass,
                Status::Skipped => Verdict::Unresolved,
                _ => match real.compare(&Failure::new(&test.message, own), is_at) {
                    Likeness::Same => Verdict::Fail,
                    Likeness::Akin => Verdict::Akin,
                    Likeness::Other => Verdict::Unresolved,
                },
            };
            Some((test.name, verdict))
        });
        Ok(verdicts.collect())
    }

    fn ask(&mut self, set: &Set, test: &str) -> Result<Verdict> {
        let (all, run) = (self.order.len(), self.verdicts.len() + 1);
        if set.len() == all {
            // The control has shown it.
            return Ok(Verdict::Fail);
        } else if !self.verdicts.contains_key(set) {
            let step = format!("undoing {} of {all} edits, run {run}", all - set.len());
            self.searcher.reporter.set_step(&step);
            self.verdicts.insert(set.clone(), self.run(set)?);
        }
        Ok(self.verdicts[set].get(test).copied().unwrap_or(Verdict::Unresolved))
    }

    /// Runs both sides of the proofs again while there is time, and adds to `flaky` the tests that
    /// then end differently.
    fn repeat(&self, proofs: &[(&String, Proof)], flaky: &mut BTreeSet<String>) -> Result<()> {
        let Searcher { lab, reporter, budget, .. } = self.searcher;
        reporter.set_step("checking that it was not chance");
        let sides = proofs.iter().flat_map(|(_, proof)| [&proof.passing, &proof.failing]);
        let sides = BTreeSet::from_iter(sides);
        let until = lab.time_since_first_trial() + *budget / REPEATS_SHARE;
        for side in (0..REPEATS).flat_map(|_| &sides) {
            if lab.time_since_first_trial() + lab.baseline() > until {
                break;
            }
            let verdicts = self.run(side)?;
            for (test, proof) in proofs {
                let holds = match verdicts.get(*test) {
                    Some(Verdict::Pass) => proof.failing != **side,
                    Some(Verdict::Fail | Verdict::Akin) => proof.passing != **side,
                    _ => proof.passing != **side && proof.failing != **side,
                };
                flaky.extend((!holds).then(|| (*test).clone()));
            }
        }
        Ok(())
    }
}

/// The share of the suspicion that lies in a hunk, or beside one that only removes.
fn suspicion(edit: &Edit, suspects: &[Suspect]) -> f64 {
    let is_within = |suspect: &&Suspect| {
        suspect.file.as_ref() == Some(&edit.file)
            && suspect.line.is_some_and(|line| edit.lines_of_hunk().contains(&line))
    };
    suspects.iter().filter(is_within).filter_map(|suspect| suspect.score).map(|s| s.0).sum()
}

impl Searcher<'_> {
    /// Tries each base in turn on the failures that the ones before leave unexplained. `search` holds
    /// what was proved even if the work is cut short. `flaky` gets the tests that turn out to be so.
    pub(crate) fn search(
        &self,
        bases: &[Base],
        search: &mut Search,
        flaky: &mut BTreeSet<String>,
    ) -> Result<()> {
        let failing = self.control.failures.keys();
        let mut tests: BTreeSet<_> =
            failing.clone().step_by(failing.len().div_ceil(TESTS).max(1)).collect();
        for base in bases {
            if tests.is_empty() {
                break;
            }
            let done = self.search_from(base, &tests, search, flaky);
            self.withdraw(flaky, search);
            done?;
            tests.retain(|test| search.runs == 0 || search.never_passed.contains(test));
        }
        Ok(())
    }

    fn withdraw(&self, flaky: &BTreeSet<String>, search: &mut Search) {
        search.culprits.iter_mut().for_each(|it| it.tests.retain(|test| !flaky.contains(test)));
        search.culprits.retain(|culprit| !culprit.tests.is_empty());
        if let Some(test) = flaky.first() {
            self.reporter.warn(Problem::new(
                format!("\"{test}\" both passes and fails on the same code, so no edit is named as its cause"),
                "It is flaky. Disregard any edit that was printed for it during the experiments.",
            ));
        }
    }

    fn change(&self, base: &Base) -> Change {
        let tree = self.lab.tree();
        let files = base.files.iter().filter(|(path, _)| tree.may_change(path));
        let versions = |(path, old): (&String, &Option<Vec<u8>>)| Versions {
            path: path.clone(),
            sides: [old.clone(), tree.original(path)],
        };
        Change::new(files.map(versions).collect())
    }

    /// Adds to `search` what explains `tests`, and lists in it those that stay unexplained.
    fn search_from(
        &self,
        base: &Base,
        tests: &BTreeSet<&String>,
        search: &mut Search,
        flaky: &mut BTreeSet<String>,
    ) -> Result<()> {
        let change = self.change(base);
        if change.len() == 0 {
            return Ok(());
        }
        self.lab.start_clock();
        let (edits, clusters) = (change.edits(), change.clusters());
        let shares = Vec::from_iter(edits.iter().map(|edit| suspicion(edit, self.suspects)));
        let order = change.order(&shares);
        let has_favourite = 2.0 * shares[order[0]] > shares.iter().sum();
        let clusters = &Vec::from_iter(order.iter().map(|&hunk| clusters[hunk]));
        let in_tests =
            &(0..order.len()).filter(|&at| is_test_path(&edits[order[at]].file)).collect();
        let mut trials = Trials {
            searcher: self,
            change,
            order: order.clone(),
            tests,
            verdicts: BTreeMap::new(),
        };

        (search.base, search.hunks) = (base.name.clone(), edits.len() as u32);
        search.never_passed.clear();
        search.unfinished = tests.iter().copied().cloned().collect();
        let mut proofs = Vec::new();
        for &test in tests {
            let runs = trials.verdicts.len();
            let ask = &mut |set: &Set| trials.ask(set, test);
            let found = Delta { ask, clusters, in_tests, has_favourite }.explain();
            search.runs += (trials.verdicts.len() - runs) as u32;
            let found = found?;
            search.never_passed.extend(found.is_empty().then(|| test.clone()));
            search.unfinished.remove(0);
            for proof in found {
                let hunks = proof.hunks().into_iter().map(|at| edits[order[at]].clone());
                let hunks = Vec::from_iter(BTreeSet::from_iter(hunks));
                let undoing_cures = proof.failing.len() == order.len();
                self.add(Culprit { tests: vec![test.clone()], hunks, undoing_cures }, search);
                proofs.push((test, proof));
            }
        }
        trials.repeat(&proofs, flaky)
    }

    fn add(&self, mut culprit: Culprit, search: &mut Search) {
        let is_same = |known: &&mut Culprit| {
            (&known.hunks, known.undoing_cures) == (&culprit.hunks, culprit.undoing_cures)
        };
        match search.culprits.iter_mut().find(is_same) {
            Some(known) => known.tests.append(&mut culprit.tests),
            None => {
                self.reporter.announce(&culprit);
                search.culprits.push(culprit);
            }
        }
    }
}
