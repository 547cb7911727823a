//! Plants faults in a program whose tests pass, and makes a study of them, by the injectors and the
//! sampling of Steimann, Frenkel and Abreu (2013, section 3).
//!
//! `sites.rs` lists the injections, `baseline.rs` runs the unchanged program, `case.rs` judges a
//! faulty version, `journal.rs` keeps each result so that a study can be resumed, and this file
//! decides which versions to try.

mod baseline;
mod case;
mod design;
mod detection;
mod fingerprint;
mod journal;
mod sites;

use std::collections::BTreeSet;

use crosstab_analysis::{Pack, Problem, SourceTree};
use crosstab_core::study::Sampler;
use crosstab_runner::Result;
use serde::{Deserialize, Serialize};

use self::baseline::Baseline;
pub use self::design::Design;
use self::detection::Detection;
pub use self::detection::Tally;
pub use self::fingerprint::fingerprint;
pub(crate) use self::journal::copy_trials;
use self::journal::{Journal, Keep};
use self::sites::{Fault, Injection};
use crate::lab::Lab;

/// A sample of several faults is drawn at most this many times for each that is wanted.
const DRAWS: usize = 10;

/// One faulty version.
#[derive(Debug, Serialize, Deserialize)]
pub struct Version {
    /// Its case's name.
    pub name: String,
    /// Its faults, as a unified diff from the project's root.
    pub patch: String,
}

/// A finished study.
#[derive(Debug)]
pub struct Study {
    /// The cases, as an `.xtab` file.
    pub pack: Vec<u8>,
    /// How they came about.
    pub summary: Summary,
}

/// What was tried for a study.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    /// The faults of the cases, in their order.
    pub versions: Vec<Version>,
    /// For each injector, and then for each number of faults above one.
    pub tallies: Vec<Tally>,
    /// How many outcomes were taken from the journal.
    pub resumed: usize,
    /// Where the study is smaller than its design.
    pub warnings: Vec<Problem>,
}

/// Makes the study. `tree` has the lab's files. After each trial, `progress` is told how
/// many cases there are, and how many there can be.
pub(crate) fn study(
    lab: &Lab,
    tree: &dyn SourceTree,
    design: &Design,
    (keep, progress): (Keep<'_>, &dyn Fn(usize, usize)),
) -> Result<(Pack, Summary)> {
    let journal = Journal::new(design, keep);
    let (baseline, coverage) = Baseline::measure(lab, tree)?;
    let injections = sites::of(lab, &coverage, design)?;
    let (pack, study) = Default::default();
    let mut maker = Maker { lab, tree, baseline, journal, design, pack, study, progress };
    let singles = maker.plant_singles(&injections)?;
    for &size in design.faults.range(2..) {
        maker.plant_several(&singles, size)?;
    }
    Ok((maker.pack, maker.study))
}

/// Removes the journal of a study that is safely written.
pub fn forget(design: &Design) {
    journal::remove(&design.journal);
}

struct Maker<'a> {
    lab: &'a Lab,
    tree: &'a dyn SourceTree,
    baseline: Baseline,
    journal: Journal<'a>,
    design: &'a Design,
    pack: Pack,
    study: Summary,
    progress: &'a dyn Fn(usize, usize),
}

impl Maker<'_> {
    /// Tries each injector's injections in a random order, until enough have failed a test.
    fn plant_singles<'i>(&mut self, injections: &'i [Injection]) -> Result<Vec<Fault<'i>>> {
        let design = self.design;
        let mut queues = Vec::new();
        for &injector in &design.injectors {
            let all = injections.iter().filter(|it| it.mutant.operator == injector);
            let (mut run, unrun): (Vec<_>, Vec<_>) = all.partition(|it| it.is_run);
            let sites = Some((run.len() + unrun.len(), unrun.len()));
            self.study.tallies.push(Tally {
                name: injector.name().into(),
                sites,
                ..Tally::default()
            });
            Sampler::new(design.seed, injector.name()).draw(&mut run, usize::MAX);
            queues.push(run);
        }
        let (mut singles, mut is_first) = (Vec::new(), true);
        for (row, queue) in queues.into_iter().enumerate() {
            for injection in queue {
                if self.study.tallies[row].detected == design.cases {
                    break;
                }
                let mut fault = Fault { injection, lines: Vec::new() };
                let detection = self.plant(row, &[&fault])?;
                // Any other result shows that the tests see the variant.
                if std::mem::take(&mut is_first) && matches!(detection, Detection::Undetected) {
                    self.baseline.check_reach(self.lab, &injection.file.path)?;
                }
                if let Detection::Detected(lines) = detection {
                    fault.lines = lines;
                    singles.push(fault);
                }
            }
        }
        Ok(singles)
    }

    /// Draws samples of the single faults, each fault in a function of its own.
    fn plant_several(&mut self, singles: &[Fault<'_>], size: usize) -> Result<()> {
        let (row, name) = (self.study.tallies.len(), format!("{size}-faults"));
        let mut sampler = Sampler::new(self.design.seed, &name);
        self.study.tallies.push(Tally { name, ..Tally::default() });
        let mut seen = BTreeSet::new();
        for _ in 0..self.design.samples.saturating_mul(DRAWS) {
            if self.study.tallies[row].detected == self.design.samples {
                return Ok(());
            }
            let mut order: Vec<usize> = (0..singles.len()).collect();
            let mut sample: Vec<usize> = Vec::new();
            for &next in sampler.draw(&mut order, usize::MAX) {
                let is_apart = |&chosen: &usize| {
                    singles[chosen].injection.is_apart_from(singles[next].injection)
                };
                if sample.len() < size && sample.iter().all(is_apart) {
                    sample.push(next);
                }
            }
            sample.sort_unstable();
            if sample.len() == size && seen.insert(sample.clone()) {
                self.plant(row, &Vec::from_iter(sample.into_iter().map(|index| &singles[index])))?;
            }
        }
        if seen.is_empty() {
            self.study.warnings.push(Problem::new(
                format!("there is no case of {size} faults, since each needs a function of its own, and too few functions have a detected fault"),
                "Ask for more --cases, or fewer --faults.",
            ));
        }
        Ok(())
    }

    /// What the tests do on one version, from the journal if it is there.
    fn detect(&mut self, faults: &[&Fault<'_>]) -> Result<Detection> {
        if let Some(detection) = self.journal.detection(faults) {
            self.study.resumed += 1;
            return Ok(detection);
        }
        let variant = sites::variant(faults.iter().map(|fault| fault.injection));
        let trial = self.lab.try_variant(&variant, &self.baseline.plan)?;
        let (detection, case) =
            case::judge(trial, faults, &self.baseline.passing, &self.design.program, self.tree)?;
        // Ctrl-C may have reached the tests too, and failed them.
        self.lab.check_cancelled()?;
        self.journal.record(faults, &detection, case.as_ref())?;
        Ok(detection)
    }

    /// Tries one version, counts it in a row of the tallies, and keeps it if it is a case.
    fn plant(&mut self, row: usize, faults: &[&Fault<'_>]) -> Result<Detection> {
        let detection = self.detect(faults)?;
        let tally = &mut self.study.tallies[row];
        tally.count(&detection);
        if matches!(detection, Detection::Detected(_)) && self.design.faults.contains(&faults.len())
        {
            let most = if faults.len() == 1 { self.design.cases } else { self.design.samples };
            let name = format!(
                "{}-{:0width$}",
                tally.name,
                tally.detected,
                width = most.to_string().len()
            );
            // A case always comes from the journal, so a resumed study equals one that was not.
            self.pack.add(&name, &self.journal.case(faults)?);
            self.study
                .versions
                .push(Version { name, patch: sites::patch(faults.iter().map(|it| it.injection)) });
        }
        let tallies = &self.study.tallies;
        let possible = |tally: &Tally| {
            let left = tally.sites.map(|(all, unrun)| all - unrun - tally.tried());
            left.map_or(0, |left| self.design.cases.min(tally.detected + left))
        };
        let several = self.design.faults.range(2..).count().saturating_mul(self.design.samples);
        (self.progress)(
            tallies.iter().map(|it| it.detected).sum(),
            several.saturating_add(tallies.iter().map(possible).sum()),
        );
        Ok(detection)
    }
}
