//! Runs the failing tests on the unchanged variant. Only those that fail there as they did in the
//! real run take part in experiments, since nothing could be learnt from the others.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use crosstab_analysis::write::plain;
use crosstab_analysis::{Dataset, Problem, Verdict};
use crosstab_runner::{Result, Status, Test};

use crate::failure::{Failure, Likeness, OwnFiles};
use crate::lab::{Lab, Trial, Variant};
use crate::reporter::Reporter;

pub(crate) struct Control {
    /// The tests that take part, and how each fails.
    pub failures: BTreeMap<String, Failure>,
    /// The failing tests that passed.
    pub passed: BTreeSet<String>,
    pub own_files: OwnFiles,
}

/// The tests that ran, by name.
fn unchanged<'a>(
    lab: &Lab,
    tests: impl Iterator<Item = &'a String>,
) -> Result<BTreeMap<String, Test>> {
    let Trial::Ran(round) = lab.try_variant(&Variant::new(), &lab.plan(tests))? else {
        return Ok(BTreeMap::new());
    };
    Ok(round.tests.into_iter().map(|test| (test.name.clone(), test)).collect())
}

impl Control {
    /// It also calibrates the lab.
    pub(crate) fn run(lab: &Lab, reporter: &Reporter, data: &Dataset) -> Result<Self> {
        reporter.set_step("running the failing tests unchanged");
        let own_files = OwnFiles::of(data);
        let failure =
            |test: &Test| test.status.is_failure().then(|| Failure::new(&test.message, &own_files));
        let failing = data.tests().filter(|test| test.verdict == Verdict::Failed);
        let real =
            BTreeMap::from_iter(failing.map(|it| (it.name, Failure::new(&it.stack, &own_files))));

        let began = Instant::now();
        let ran = unchanged(lab, real.keys())?;
        lab.calibrate(began.elapsed());
        if real.keys().all(|test| !ran.contains_key(test)) {
            reporter.warn(none_runs(&lab.take_output()));
            return Ok(Self { failures: BTreeMap::new(), passed: BTreeSet::new(), own_files });
        }
        let (mut failures, mut akin) = (BTreeMap::new(), BTreeMap::new());
        for (test, real) in &real {
            let Some(own) = ran.get(test).and_then(failure) else { continue };
            match real.compare_again(&own) {
                Likeness::Same => failures.insert(test.clone(), own),
                Likeness::Akin => akin.insert(test.clone(), own),
                Likeness::Other => None,
            };
        }
        // Other words are no sign of another failure if they are new on every run.
        let again = if akin.is_empty() { BTreeMap::new() } else { unchanged(lab, akin.keys())? };
        for (test, mut own) in akin {
            let again = again.get(&test).and_then(failure);
            if again.is_some_and(|again| own.compare_again(&again) == Likeness::Akin) {
                own.forget_words();
                failures.insert(test, own);
            }
        }

        let left_out = Vec::from_iter(real.keys().filter(|test| !failures.contains_key(*test)));
        if let [first, others @ ..] = &left_out[..] {
            reporter.warn_of_control(first, &format!(" ({})", how(ran.get(*first))), others.len());
        }
        let has_passed =
            |test: &&String| ran.get(*test).is_some_and(|it| it.status == Status::Passed);
        let passed = left_out.into_iter().filter(has_passed).cloned().collect();
        Ok(Self { failures, passed, own_files })
    }
}

fn how(test: Option<&Test>) -> String {
    const LONGEST: usize = 160;
    match test {
        Some(Test { status: Status::Passed, .. }) => "it passes".into(),
        Some(Test { status: Status::Failed | Status::Died, message, .. }) => {
            let headline = message.trim_start().lines().next().unwrap_or_default();
            format!("it fails with: {}", plain(&String::from_iter(headline.chars().take(LONGEST))))
        }
        _ => "it does not run".into(),
    }
}

fn none_runs(output: &str) -> Problem {
    const LINES: usize = 8;
    let lines = Vec::from_iter(output.lines().filter(|line| !line.trim().is_empty()));
    Problem::new(
        "the failing tests do not run on an unchanged variant, so no experiment was made",
        format!(
            "Their names may differ from run to run, or the command may need to write a file that \
             the seal protects. It printed:\n{}",
            lines[lines.len().saturating_sub(LINES)..].join("\n")
        ),
    )
}
