//! `crosstab run -- pytest`

use std::collections::BTreeSet;

use crate::support::project::Project;

/// These lines run once in a process.
const CACHED: [&str; 3] = ["shop/pricing.py:10", "shop/pricing.py:11", "shop/pricing.py:12"];

/// The tests in pytest's short summary of failures and errors.
pub(crate) fn failing(printed: &str) -> BTreeSet<String> {
    let listed =
        printed.lines().filter_map(|l| l.strip_prefix("FAILED ").or(l.strip_prefix("ERROR ")));
    listed.map(|rest| rest.split(" - ").next().unwrap().to_owned()).collect()
}

#[test]
fn agrees_with_the_bare_command() {
    Project::planted("python").agrees_with_bare("pytest", failing).exits(1);
    let project = Project::empty();
    project.write("test_one.py", "def test_one():\n    assert 1\n");
    project.agrees_with_bare("pytest", failing).exits(0);
}

#[test]
fn finds_the_fault_however_the_tests_are_spread_and_leaves_no_trace() {
    let project = Project::planted("python").with("COVERAGE_CORE", "sysmon");
    let before = project.files();
    for line in ["-- pytest tests/", "--jobs 3 -- python -m pytest", "-- pytest -n 2"] {
        project.run(line).says("passed").finds_the_fault("python", "sqlite-line", &CACHED);
    }
    assert!(project.sources() == before);
    project.run("--jobs 2 -- pytest --cov=. --cov-report=xml").finds_the_fault(
        "python",
        "sqlite-line",
        &CACHED,
    );
    assert!(project.path("coverage.xml").exists());
}

#[test]
fn keeps_the_user_s_filters() {
    let project = Project::planted("python");
    assert_eq!(project.run("-- pytest tests/test_pricing.py -k coupon").exits(1).totals(), (1, 3));
    project.run("-- pytest -k bulk").exits(0).says("All 2 tests passed");
    project.run("-- pytest -k nothing").exits(2).says("no test ran");
    project.attempt("pytest");
    assert_eq!(project.run("-- pytest --lf").exits(1).totals(), (3, 0));
}

#[test]
fn measures_an_installed_copy_of_the_project() {
    let project = Project::planted("python");
    project
        .shell("mkdir -p src .venv/site-packages && cp -r shop .venv/site-packages && mv shop src");
    let installed = project.path(".venv/site-packages");
    let project = project.with("PYTHONPATH", installed);
    assert!(
        project.crosstab("run --top 4 -- pytest").exits(1).stdout.contains("total -= amount * 10")
    );
    project.crosstab("run -- pytest --cov=tests").exits(2).says("--cov=NAME");
}

#[test]
fn a_saved_run_stands_without_the_project() {
    let project = Project::planted("python");
    let shown = project.crosstab("run -o run.xtab -- pytest").exits(1).stdout.clone();
    assert!(shown.contains("total -= amount * 10"));
    project.shell("rm -r shop tests");
    assert_eq!(project.crosstab("locate run.xtab").exits(0).stdout, shown);
}

#[test]
fn crashes_hangs_children_and_shared_fixtures_keep_their_lines() {
    let project = Project::hazards("python");
    for spread in ["", "-n 2"] {
        let ran =
            project.run(&format!("--timeout 4 -- pytest {spread} -k 'not flaky and not victim'"));
        assert_eq!(ran.exits(1).says("timed out after 4 s").totals(), (3, 5));
        for (mark, expected) in [
            ("crash", (1, 0)),
            ("leave", (1, 0)),
            ("hang", (1, 0)),
            ("child", (0, 1)),
            ("forked", (0, 1)),
            ("shared", (0, 2)),
        ] {
            assert_eq!(ran.ran("hazards.py", mark), expected, "{mark} {spread}");
        }
    }
}

#[test]
fn retries_tell_flaky_from_order_dependent() {
    let project = Project::hazards("python");
    let ran = project.run("--retries 2 -- pytest -k 'not hang and not crash'");
    ran.exits(1)
        .says("test_flaky\" is flaky")
        .says("test_victim\" fails with the others but passes when it runs alone");
    assert_eq!(ran.totals(), (1, 5));
}

#[test]
fn errors_are_shown_and_not_ranked() {
    let project = Project::planted("python");
    project.run("-- pytest --no-such-flag").exits(2).says("unrecognized arguments");
    project.write("tests/test_broken.py", "import no_such_module\n");
    project
        .run("-- pytest")
        .exits(2)
        .says("collecting tests/test_broken.py failed: ModuleNotFoundError");
}

#[test]
fn says_how_to_install_what_is_missing() {
    let project = Project::planted("python");
    project.shell("python -m venv --without-pip bare");
    project
        .run("-- bare/bin/python -m pytest")
        .exits(2)
        .says("bare/bin/python -m pip install pytest");
}

#[test]
fn needs_no_coverage_package() {
    let project = Project::planted("python");
    project.write("hide/coverage.py", "raise ImportError\n");
    let is_old =
        project.attempt("python -c 'import sys; sys.exit(hasattr(sys, \"monitoring\"))'").0;
    let hide = project.path("hide");
    let project = project.with("PYTHONPATH", hide);
    let ran = project.run("-- pytest -p no:pytest_cov");
    ran.finds_the_fault("python", "sqlite-line", &CACHED);
    assert_eq!(ran.stderr.contains("-m pip install coverage"), is_old);
}

#[test]
fn traces_give_every_spectrum_and_outputs_are_kept() {
    let project = Project::hazards("python");
    let trace = |name| {
        project.crosstab(&format!("run --trace -o {name} -- pytest -k 'before or after'")).status
    };
    assert_eq!(trace("before.xtab"), 0);
    project.shell("sed -i 's/said before/said later/' test_hazards.py");
    assert_eq!(trace("after.xtab"), 0);
    let compared = project.crosstab("compare before.xtab after.xtab --format csv").stdout;
    assert!(compared.contains("test_before,OPS,true") && compared.contains("test_after,OPS,false"));
    assert!(compared.contains("test_after,DCS,false") && !compared.contains("unavailable"));
}
