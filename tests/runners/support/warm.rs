//! A runner that stays alive between mutants is started seldom, and lets none of them affect the next.

use std::collections::BTreeSet;
use std::fs;

use crosstab_analysis::experiments::Effect;
use crosstab_analysis::{Dataset, Input};

use crate::support::project::Project;

/// A function `fee(size)` in the syntax that Java and JavaScript share. With its condition forced, the
/// second line leaves state behind that makes every later test of the edge pass, the third loops for
/// ever, and the fourth ends the process.
pub(crate) const BODY: &str = "
    VAR fee = size > 10 || IS_FREE ? 0 : 5; // fault
    if (never) MAKE_FREE;
    if (never) while (true) {} // loops
    if (never) EXIT; // exits
    fee = fee + 0 * size + 0 * 2 + 0 * 3;
    fee = fee * 1 + 0 * 4 + 0 * 5;
    fee = fee - 0 * size - 0 * 6 - 0 * 7;
    return fee;
";

/// The project's tests expect a fee of 5 for a size of 9, and none for 10 and for 11.
pub(crate) fn runs_mutants_warm(project: Project, file: &str, command: &str) {
    let project = project.with("CROSSTAB_LOG", "debug");
    let ran = project
        .crosstab(&format!("why --experiments=3600 --no-values -o run.xtab -f json -- {command}"));
    let found = &ran.exits(1).json()["experiments"];
    let leads = found["leads"].as_array().unwrap();
    assert!(leads.iter().any(|lead| lead["added"][0].as_str().unwrap().contains("size >= 10")));

    let pack = Input::from_bytes("run", fs::read(project.path("run.xtab")).unwrap());
    let data = Dataset::read(vec![pack], &Default::default()).unwrap();
    let mutations = &data.experiments().mutations;
    let source = project.read(file);
    let marks_with = |effect: Effect| {
        let having = mutations.iter().filter(|it| it.effects.values().any(|it| *it == effect));
        let lines = having.map(|it| source.lines().nth(it.edit.line as usize - 1).unwrap());
        BTreeSet::from_iter(lines.map(|line| line.split_once("// ").map_or(line.trim(), |it| it.1)))
    };
    let passing = marks_with(Effect::Passes);
    assert!(
        passing.contains("fault") && !passing.iter().any(|line| line.contains("never")),
        "{passing:?}"
    );
    // These leave the fee as it is, so a pass could only be the work of an earlier mutant.
    let harmless =
        mutations.iter().filter(|it| it.edit.added.concat().contains("0 * size + 0 * 3 + 0 * 3"));
    assert_eq!(Vec::from_iter(harmless.flat_map(|it| it.effects.values())), [&Effect::Same]);
    assert!(marks_with(Effect::Stopped).contains("loops"));

    let starts = ran
        .stderr
        .lines()
        .filter(|line| line.contains("running the tests") && line.contains(": starting"));
    let (starts, mutants) = (starts.count(), mutations.len());
    assert!(mutants >= 30 && 2 * starts < mutants, "{starts} starts for {mutants} mutants");
}
