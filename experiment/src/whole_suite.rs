//! Runs the whole suite on the mutants that make a failing test pass.
//!
//! Coverage does not show every test that a mutant can break: one may read a value that another
//! has cached.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crosstab_analysis::experiments::{Edit, Effect, Mutation};
use crosstab_analysis::{Dataset, Verdict};
use crosstab_runner::{Plan, Result, Status};

use crate::lab::{Lab, Trial, Variant};
use crate::reporter::Reporter;

/// The work ends when so many mutants have broken nothing.
const ENOUGH: usize = 4;
/// The lab's own limit comes from the failing tests, and other tests may be far slower.
const LEAST_LIMIT: Duration = Duration::from_secs(30);

type Statuses = BTreeMap<String, Status>;

fn run(lab: &Lab, variant: &Variant) -> Result<Statuses> {
    let plan = lab.plan([""; 0]);
    let timeout = lab.timeout().or(plan.timeout.max(Some(LEAST_LIMIT)));
    Ok(match lab.try_variant(variant, &Plan { only: None, timeout, ..plan })? {
        Trial::Ran(round) => round.tests.into_iter().map(|it| (it.name, it.status)).collect(),
        Trial::Unbuilt | Trial::Hung => Statuses::new(),
    })
}

/// Adds to the `mutations` what they do to every passing test. `hints` are those to try, the best first.
pub(crate) fn check(
    lab: &Lab,
    reporter: &Reporter,
    data: &Dataset,
    mut hints: Vec<(&Edit, &Variant)>,
    mutations: &mut [Mutation],
) -> Result<()> {
    let named = |verdict| {
        BTreeSet::from_iter(data.tests().filter(|it| it.verdict == verdict).map(|it| it.name))
    };
    let (passing, failing) = (named(Verdict::Passed), named(Verdict::Failed));
    let passes = |ran: &Statuses, test: &str| ran.get(test) == Some(&Status::Passed);
    // If time runs out, it is better to have one mutant of each line than all of one.
    let mut earlier = BTreeMap::<_, usize>::new();
    hints.sort_by_cached_key(|&(edit, _)| {
        *earlier.entry((&edit.file, edit.line)).and_modify(|count| *count += 1).or_default()
    });

    let (mut control, mut harmless) = (None, 0);
    for (edit, variant) in hints {
        reporter.set_step(&format!("the whole suite on a mutant of {}:{}", edit.file, edit.line));
        let mut ran = run(lab, variant)?;
        if control.is_none() && !passing.iter().all(|test| passes(&ran, test)) {
            // The whole suite may take more memory than the failing tests did.
            control = Some(lab.unconfined(|| run(lab, &Variant::new()))?);
            if passing.iter().any(|test| ran.get(test).is_none_or(|&it| it == Status::Died)) {
                ran = run(lab, variant)?;
            }
        }
        let effect = |test: &String| match &control {
            _ if passes(&ran, test) => Effect::Same,
            Some(control) if passes(control, test) => Effect::Fails,
            _ => Effect::Unusable,
        };
        let mut effects =
            BTreeMap::from_iter(passing.iter().map(|test| (test.clone(), effect(test))));
        // A runner that stops at the first failure now gets to tests that the real run did not.
        let is_new = |test: &String| !passing.contains(test) && !failing.contains(test);
        let unknown = ran.iter().filter(|(test, status)| status.is_failure() && is_new(test));
        effects.extend(unknown.map(|(test, _)| (test.clone(), Effect::Unusable)));

        harmless += usize::from(effects.values().all(|&effect| effect != Effect::Fails));
        for mutation in mutations.iter_mut().filter(|mutation| mutation.edit == *edit) {
            mutation.effects.extend(effects.clone());
        }
        if harmless == ENOUGH {
            break;
        }
    }
    Ok(())
}
