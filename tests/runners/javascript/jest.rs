//! `crosstab run -- npx jest`

use super::installed;
use crate::support::project::Project;

#[test]
fn finds_the_fault_and_keeps_filters() {
    let project = installed(Project::planted("javascript"));
    let before = project.files();
    let at_load = ["src/recipe.js:1", "src/recipe.js:29", "src/units.js:1", "src/units.js:17"];
    project
        .run("--jobs 2 -- npx jest --coverage --coverageReporters text")
        .says("Tests:")
        .finds_the_fault("javascript", "istanbul-jest", &at_load);
    assert_eq!(project.run("-- npx jest units -t exact").exits(1).totals(), (1, 3));
    assert!(project.files() == before);
}

#[test]
fn an_endless_loop_or_an_exit_keeps_its_lines_and_stops_no_other_test() {
    let project = installed(Project::hazards("javascript"));
    let ran = project.run("--timeout 2 --retries 1 -- npm test");
    ran.exits(1).says("victim\" fails with the others but passes when it runs alone");
    assert_eq!(ran.totals(), (2, 3));
    for (mark, expected) in
        [("hang", (1, 0)), ("leave", (1, 0)), ("fine", (0, 2)), ("shared", (0, 2))]
    {
        assert_eq!(ran.ran("hazards.js", mark), expected, "{mark}");
    }
}

#[test]
fn a_file_that_does_not_load_is_shown_and_the_rest_is_ranked() {
    let project = installed(Project::planted("javascript"));
    project.write("test/broken.test.js", "require('./missing');\n");
    let ran = project.run("-- npx jest");
    ran.exits(1).says("test/broken.test.js failed outside any test: Cannot find module");
    assert!(ran.totals().0 > 0);
}

#[test]
fn projects_without_names_that_share_a_file_keep_their_verdicts() {
    let project = installed(Project::hazards("jest-projects-same-file"));
    let ran = project.run("-- npx jest");
    assert_eq!(ran.exits(1).totals(), (2, 2));
    assert_eq!([ran.ran("calc.js", "the fault"), ran.ran("calc.js", "another")], [(1, 0); 2]);
}

#[test]
fn concurrent_tests_keep_their_own_lines() {
    let project = installed(Project::hazards("jest29-concurrent"));
    let ran = project.run("-- npx jest");
    assert_eq!((ran.totals(), ran.ran("calc.js", "the fault")), ((1, 2), (1, 0)));
    assert_eq!(ran.counts()["calc.js:2"], [0, 1, 1, 1]);
}

#[test]
fn what_jest_leaves_out_of_coverage_is_not_measured() {
    let project = installed(Project::planted("javascript"));
    let counts = project.run("-- npx jest --coveragePathIgnorePatterns recipe").counts();
    assert!(counts.keys().all(|place| place.starts_with("src/units.js:")) && !counts.is_empty());
}
