//! Which of the edits broke it? Undoes parts of a change, and runs the failing tests on each.

mod delta;
mod hunks;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use crosstab_analysis::experiments::{Culprit, Edit, Search};
use crosstab_analysis::lang::is_test_path;
use crosstab_analysis::locate::Suspect;
use crosstab_analysis::{Dataset, Verdict as Ended};
use crosstab_runner::{Result, Status};
use serde::{Deserialize, Serialize};

use self::delta::{Delta, Set, Verdict};
use self::hunks::{Change, Versions};
use crate::lab::{Lab, Trial, Variant};
use crate::observation::kind;
use crate::reporter::Reporter;

/// The failing tests that are explained. More would mostly repeat them.
const TESTS: usize = 50;

/// A revision at which the tests may have passed.
#[derive(Serialize, Deserialize)]
pub struct Base {
    /// As the user knows it.
    pub name: String,
    /// How it differs from the project as it is now.
    pub files: Variant,
}

/// A change with its hunks in falling order of suspicion, and what the tests said of its parts.
struct Trials<'a> {
    lab: &'a Lab,
    reporter: &'a Reporter,
    change: Change,
    order: Vec<usize>,
    /// The failing tests, each with the kind of its error.
    tests: &'a BTreeMap<String, String>,
    verdicts: BTreeMap<Set, BTreeMap<String, Verdict>>,
}

impl Trials<'_> {
    /// All the failing tests run together, so that those with one culprit share their search.
    fn ask(&mut self, set: &Set, test: &str) -> Result<Verdict> {
        if !self.verdicts.contains_key(set) {
            let (all, runs) = (self.order.len(), self.verdicts.len());
            self.reporter.set_step(&format!(
                "undoing {} of {all} edits, run {}",
                all - set.len(),
                runs + 1
            ));
            let variant = self.change.with(&set.iter().map(|&hunk| self.order[hunk]).collect());
            let began = Instant::now();
            let trial = self.lab.try_variant(&variant, &self.lab.plan(self.tests.keys()))?;
            let mut verdicts = BTreeMap::new();
            if let Trial::Ran(round) = trial {
                for test in round.tests {
                    let is_alike =
                        self.tests.get(&test.name).is_some_and(|k| k == kind(&test.message));
                    match test.status {
                        Status::Passed => verdicts.insert(test.name, Verdict::Pass),
                        Status::Skipped => None,
                        _ => is_alike.then(|| verdicts.insert(test.name, Verdict::Fail)).flatten(),
                    };
                }
            }
            if !verdicts.is_empty() {
                self.lab.calibrate(began.elapsed());
            }
            self.verdicts.insert(set.clone(), verdicts);
        }
        Ok(self.verdicts[set].get(test).copied().unwrap_or(Verdict::Unresolved))
    }
}

/// The share of the suspicion that lies in a hunk, or beside one that only removes.
fn suspicion(edit: &Edit, suspects: &[Suspect]) -> f64 {
    let lines = match edit.added.len() as u32 {
        0 => edit.line - 1..edit.line + 1,
        added => edit.line..edit.line + added,
    };
    let is_within = |suspect: &&Suspect| {
        suspect.file.as_ref() == Some(&edit.file)
            && suspect.line.is_some_and(|l| lines.contains(&l))
    };
    suspects.iter().filter(is_within).filter_map(|suspect| suspect.score).map(|s| s.0).sum()
}

/// Adds to `search` what explains `tests`, and lists in it those that stay unexplained.
fn search_from(
    lab: &Lab,
    reporter: &Reporter,
    base: &Base,
    (tests, suspects): (&BTreeMap<String, String>, &[Suspect]),
    search: &mut Search,
) -> Result<()> {
    let files = base.files.iter().filter(|(path, _)| lab.tree().may_change(path));
    let versions = |(path, old): (&String, &Option<Vec<u8>>)| Versions {
        path: path.clone(),
        sides: [old.clone(), lab.tree().original(path)],
    };
    let change = Change::new(files.map(versions).collect());
    if change.len() == 0 {
        return Ok(());
    }
    let (edits, clusters) = (change.edits(), change.clusters());
    let shares = Vec::from_iter(edits.iter().map(|edit| suspicion(edit, suspects)));
    let order = change.order(&shares);
    let has_favourite = 2.0 * shares[order[0]] > shares.iter().sum();
    let clusters = &Vec::from_iter(order.iter().map(|&hunk| clusters[hunk]));
    let in_tests = &(0..order.len()).filter(|&at| is_test_path(&edits[order[at]].file)).collect();
    let mut trials =
        Trials { lab, reporter, change, order: order.clone(), tests, verdicts: BTreeMap::new() };

    (search.base, search.hunks) = (base.name.clone(), edits.len() as u32);
    search.never_passed.clear();
    search.unfinished = tests.keys().cloned().collect();
    for test in tests.keys() {
        let (runs, mut found) = (trials.verdicts.len(), Vec::new());
        let ask = &mut |set: &Set| trials.ask(set, test);
        let passes = Delta { ask, clusters, in_tests, has_favourite }.explain(&mut found);
        search.runs += (trials.verdicts.len() - runs) as u32;
        if passes.as_ref().is_ok_and(|&passes| passes && found.is_empty()) {
            reporter.warn_of_control(test);
        }
        for (hunks, undoing_cures) in found {
            let hunks = BTreeSet::from_iter(hunks.iter().map(|&at| edits[order[at]].clone()));
            let culprit =
                Culprit { tests: Vec::new(), hunks: Vec::from_iter(hunks), undoing_cures };
            let is_same = |known: &Culprit| {
                (&known.hunks, known.undoing_cures) == (&culprit.hunks, undoing_cures)
            };
            let at = search.culprits.iter().position(is_same).unwrap_or_else(|| {
                reporter.announce(&Culprit { tests: vec![test.clone()], ..culprit.clone() });
                search.culprits.push(culprit.clone());
                search.culprits.len() - 1
            });
            search.culprits[at].tests.push(test.clone());
        }
        search.never_passed.extend((!passes?).then(|| test.clone()));
        search.unfinished.remove(0);
    }
    Ok(())
}

/// Tries each base in turn on the failures that the ones before leave unexplained. `search` holds
/// what was found even if the work is cut short.
pub(crate) fn search(
    lab: &Lab,
    reporter: &Reporter,
    bases: &[Base],
    (data, suspects): (&Dataset, &[Suspect]),
    search: &mut Search,
) -> Result<()> {
    let failing = data.tests().filter(|test| test.verdict == Ended::Failed);
    let failing: BTreeMap<_, _> = failing.map(|t| (t.name, kind(&t.stack).to_owned())).collect();
    let step = failing.len().div_ceil(TESTS).max(1);
    let mut tests: BTreeMap<_, _> = failing.into_iter().step_by(step).collect();
    for base in bases {
        search_from(lab, reporter, base, (&tests, suspects), search)?;
        tests.retain(|test, _| search.runs == 0 || search.never_passed.contains(test));
        if tests.is_empty() {
            break;
        }
    }
    Ok(())
}
