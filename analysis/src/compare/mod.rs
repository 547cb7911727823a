//! Spectra differences between two versions of a program (Harrold, Rothermel, Sayre, Wu and Yi 2000).
//!
//! ```
//! use crosstab_analysis::compare::{Comparison, Status, Version};
//! use crosstab_analysis::{Dataset, Input, ReadOptions};
//!
//! let version = |name: &str, row: &str| {
//!     let table = Input::from_bytes("runs.csv", format!("test,a.c:1,a.c:2,result\n{row}\n"));
//!     Dataset::read(vec![table], &ReadOptions::default()).map(|data| Version::new(name, data))
//! };
//! let found = Comparison::new(&version("v1", "sum,1,0,pass")?, &version("v2", "sum,1,1,pass")?)?;
//! assert_eq!(found.tests[0].status, Status::BehavesDifferently);
//! assert_eq!(found.places[0].location.after, Some(2));
//! # Ok::<(), crosstab_analysis::Problem>(())
//! ```

mod coverage;
mod edits;
mod files;
mod finding;
mod keys;
mod measures;
mod naming;
mod open_trace;
mod outputs;
mod report;
mod sides;
pub(crate) mod study;
mod suite;
mod traced;
mod version;

#[doc(hidden)]
pub use naming::{Naming, Placed};
pub use report::*;
pub use study::{KindSpread, Quartiles, Study};
use version::SIDES;
pub use version::Version;

use crate::base::problem::{Problem, Result, listed};

/// The version of the reports' layout.
const VERSION: u32 = 1;

impl Comparison {
    /// Compares two versions.
    ///
    /// # Errors
    /// If one holds only a tally, if they share no test, or if a source or output cannot be read.
    pub fn new(before: &Version, after: &Version) -> Result<Self> {
        let versions = [before, after];
        if let Some(version) = versions.iter().find(|version| version.data.tally.is_some()) {
            let cause = "it holds only a tally, and a comparison needs each test's coverage";
            return Err(
                Problem::new(cause, "Collect or pack it with its rows.").in_file(&version.name)
            );
        }
        let data = versions.map(|version| &*version.data);
        let suite = suite::Suite::new(versions)?;
        let mut warnings: Vec<Problem> = (versions.iter())
            .flat_map(|version| {
                version.data.warnings.iter().map(|one| one.clone().in_file(&version.name))
            })
            .collect();
        warnings.extend(suite.warnings());
        let files = files::Files::new(versions, &mut warnings)?;
        let edits = edits::Edits::new(data, &files)?;
        let mut coverage = coverage::Coverage::new(versions, &files, &mut warnings);
        let outputs = [outputs::of(before, &mut warnings)?, outputs::of(after, &mut warnings)?];

        let mut found = Vec::new();
        for &tests in &suite.shared {
            let output = SIDES
                .map(|side| outputs[side].get(tests[side].name.as_str()).map(|bytes| &**bytes));
            let traced = traced::compare(data, tests, &files, &edits)?;
            found.push(finding::Finding::new(tests, output, traced, &coverage, &edits));
        }
        let ranked_by_output = !found.iter().any(|one| one.newly_fails())
            && found.iter().any(|one| one.reveals_fault() == Some(true));
        for one in &found {
            let fails = if ranked_by_output {
                one.reveals_fault() == Some(true)
            } else {
                one.newly_fails()
            };
            coverage.count(one.tests, fails);
        }
        let places = coverage.ranking(&files, &mut warnings)?;
        let selection = edits.selection(&suite, &mut warnings);
        let violations = measures::violations(&found);
        if !violations.is_empty() {
            let mut names: Vec<_> = violations.iter().map(|violation| &violation.test).collect();
            names.dedup();
            warnings.push(Problem::new(
                format!(
                    "the data is unsound: the subsumption hierarchy does not hold for {}",
                    listed(names)
                ),
                "Such a test changed without running changed code. It may depend on time, chance, \
                 threads or earlier tests, or the sources may not be those that ran.",
            ));
        }

        let mut tests: Vec<_> = found.iter().map(finding::Finding::report).collect();
        tests.sort_by_key(|test| test.status);
        let [only_before, only_after] =
            suite.alone.map(|tests| tests.iter().map(|test| test.name.clone()).collect());
        Ok(Self {
            version: VERSION,
            before: before.name.clone(),
            after: after.name.clone(),
            files: files.side_by_side(&places, &tests),
            tests,
            only_before,
            only_after,
            places,
            ranked_by_output,
            selection,
            kinds: measures::kinds(&found),
            judged_by_output: found.iter().filter(|one| one.has_output()).count(),
            pairs: measures::pairs(&found),
            violations,
            warnings,
        })
    }
}
