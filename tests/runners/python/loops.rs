//! A test that loops over cases. The plug-in's own tests try many more shapes of loops.

use crate::support::project::Project;

#[test]
fn the_failing_round_is_ranked_apart_from_the_others_and_named() {
    let project = Project::hazards("python-loops");
    let table = "pytest test_loops.py::test_helper_fails test_loops.py::test_table";
    for (command, case) in [
        (table, "round 4: case=('kg', 2000)"),
        (
            "python -m unittest test_units.Units.test_inherited_fails",
            "round 2: unit='kg', want=2000",
        ),
    ] {
        let ran = project.run(&format!("-- {command}"));
        assert_eq!((ran.ran("lib.py", "kg"), ran.ran("lib.py", "g").0), ((1, 0), 0));
        project.crosstab(&format!("why -- {command}")).exits(1).prints(case);
    }
}

#[test]
fn the_runner_s_verdicts_stand() {
    let project = Project::hazards("python-loops");
    project.agrees_with_bare("pytest -n 2 test_loops.py", super::pytest::failing);
}
