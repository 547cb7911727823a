//! The lines that the tests of one process ran, by its journal.

use std::collections::HashMap;
use std::path::Path;

use crosstab_analysis::{CaseCoverage, Coverage};

use super::blocks::{Blocks, Package};
use super::journal::{Counts, Journal};
use super::once::SharedWork;
use crate::model::{Measured, Result};

pub(super) struct Measurer<'a> {
    journal: &'a Journal,
    packages: Vec<Package>,
    shared: Vec<SharedWork>,
}

impl<'a> Measurer<'a> {
    /// `folder` is that of the package whose tests ran.
    pub(super) fn new(journal: &'a Journal, blocks: &Blocks, folder: &Path) -> Result<Self> {
        let packages = journal.packages.iter().map(|path| blocks.package(path));
        let packages: Vec<_> = packages.collect::<Result<_>>()?;
        let shared = SharedWork::find(journal, &packages, &blocks.root, folder);
        Ok(Self { journal, packages, shared })
    }

    pub(super) fn of(&self, test: usize, failed: bool) -> Option<Measured> {
        let (outside, rounds) = self.journal.blocks(test, failed);
        let (mut cases, mut places) = (Vec::<CaseCoverage>::new(), HashMap::new());
        for round in rounds {
            let counts = self.journal.sum(&round.stretches);
            let mut blocks = Vec::from_iter(counts.keys().copied());
            blocks.sort_unstable();
            let place = *places.entry((round.failed, blocks)).or_insert(cases.len());
            match cases.get_mut(place) {
                Some(first) => first.rounds += 1,
                None => cases.push(CaseCoverage {
                    name: round.name,
                    failed: round.failed,
                    rounds: 1,
                    coverage: self.lines(counts),
                }),
            }
        }
        let mut coverage = self.lines(outside);
        cases.into_iter().for_each(|case| coverage.add_case(case));
        Measured::counts(coverage)
    }

    /// A block stands for every line from its start to its end.
    fn lines(&self, mut counts: Counts) -> Coverage {
        SharedWork::credit(&self.shared, &mut counts);
        let mut coverage = Coverage::default();
        for (place, count) in counts {
            let [package, function, block] = place.map(|number| number as usize);
            let function = self.packages.get(package).and_then(|functions| functions.get(function));
            let Some(function) = function else { continue };
            let Some(&(first, last)) = function.blocks.get(block) else { continue };
            let file = coverage.file(&function.source);
            (first..=last).for_each(|line| file.line(line, count));
        }
        coverage
    }
}
