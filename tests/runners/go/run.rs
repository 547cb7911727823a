//! `crosstab run -- go test`

use std::collections::BTreeSet;

use crate::support::project::Project;

#[test]
fn finds_the_fault_across_packages_and_keeps_filters() {
    let project = Project::planted("go");
    let before = project.files();
    project
        .run("-- go test ./...")
        .says("payroll/hours.TestSplit/two_long_days,_(Mon+Tue)")
        .finds_the_fault("go", "coverprofile", &[]);
    assert_eq!(project.run("-- go test ./hours -v -run Split/long").exits(1).totals(), (1, 1));
    project.run("-- go test -run Empty ./...").exits(0).says("All 2 tests passed");
    assert!(project.files() == before);
}

#[test]
fn a_panic_or_a_hang_keeps_its_lines_and_stops_no_other_test() {
    let project = Project::hazards("go");
    let ran = project.run("--timeout 3 --retries 1 -- go test");
    ran.exits(1).says("TestVictim\" fails with the others but passes when it runs alone");
    assert_eq!(ran.totals(), (2, 3));
    for (mark, expected) in [("crash", (1, 0)), ("hang", (1, 0)), ("fine", (0, 2))] {
        assert_eq!(ran.ran("hazards.go", mark), expected, "{mark}");
    }
}

#[test]
fn a_build_error_is_shown_and_not_ranked() {
    let project = Project::planted("go");
    project.write("pay/broken.go", "package pay\n\nvar x = missing\n");
    project
        .run("-- go test ./...")
        .exits(2)
        .says("undefined: missing")
        .says("the tests do not build");
}

/// The tests on `--- FAIL` lines, but for these parents, which fail only through their subtests.
fn failing<'a>(package: &'a str, parents: &'a [&str]) -> impl Fn(&str) -> BTreeSet<String> + 'a {
    move |printed| {
        let names = printed.lines().filter_map(|line| line.trim().strip_prefix("--- FAIL: "));
        let names = names.map(|rest| rest.split(' ').next().unwrap());
        names.filter(|name| !parents.contains(name)).map(|it| format!("{package}.{it}")).collect()
    }
}

#[test]
fn a_parent_that_fails_after_its_subtests_pass_is_a_failing_test() {
    let project = Project::hazards("repro/go-parent-fails");
    let ran = project.agrees_with_bare("go test ./...", failing("example.test/reg", &[]));
    assert_eq!((ran.says("ids repeat").totals(), ran.ran("reg.go", "the fault")), ((1, 2), (1, 2)));
}

#[test]
fn a_failure_in_test_main_fails_the_run() {
    let project = Project::hazards("repro/go-testmain-fails");
    let ran = project.agrees_with_bare("go test ./...", failing("example.test/pool", &[]));
    ran.exits(1).says("though none of its tests failed").says("leaked: 1");
}

#[test]
fn a_slash_in_a_subtest_s_name_makes_no_parent() {
    let project = Project::hazards("repro/go-slash-subtests");
    let ran = project.agrees_with_bare("go test", failing("example.test/route", &["TestRoute"]));
    assert_eq!((ran.totals(), ran.ran("route.go", "the fault")), ((1, 3), (1, 0)));
    assert_eq!(ran.counts()["route.go:8"], [0, 1, 1, 2]);
}

#[test]
fn awkward_tests_fail_as_they_do_bare_and_each_has_its_own_lines() {
    let project = Project::hazards("go-awkward");
    let parents = ["TestNested", "FuzzSeeds"];
    for command in ["go test -parallel 4 ./...", "go test -v -count=2 -shuffle=3 -covermode=set"] {
        let ran = project.agrees_with_bare(command, failing("awkward", &parents));
        assert_eq!(ran.says("awkward_test.go:13: got a point").totals(), (4, 6));
        for (mark, expected) in [
            ("made", (3, 1)),
            ("wording", (0, 0)),
            ("tidied", (0, 0)),
            ("left", (0, 2)),
            ("right", (1, 0)),
            ("child", (0, 1)),
        ] {
            assert_eq!(ran.ran("awkward.go", mark), expected, "{mark}");
        }
        assert_eq!(ran.counts()["awkward.go:39"], [0, 0, 4, 6]);
    }
    let project = project.with("QUIT", "1");
    let ran = project.run("-- go test -run Quit|Left");
    assert_eq!((ran.exits(1).totals(), ran.ran("awkward.go", "quit")), ((1, 1), (1, 0)));
}

#[test]
fn the_user_s_exec_overlay_and_profile_still_work() {
    let project = Project::hazards("repro/go-slash-subtests");
    project.write("overlay.json", r#"{"Replace": {"extra_test.go": "extra.txt"}}"#);
    project.write(
        "extra.txt",
        "package route\nimport (\"os\"; \"testing\")\n\
         func TestSet(t *testing.T) { if Route(os.Getenv(\"SET\")) != \"about\" { t.Fail() } }\n",
    );
    let options = "-vet=off -overlay overlay.json -exec 'env SET=/about' -coverprofile=c.out";
    project.run(&format!("-- go test {options} -run Set")).exits(0);
    assert!(project.attempt("grep -c ' 1$' c.out").0);
}

#[test]
fn a_toolchain_in_the_module_cache_is_hooked_too() {
    let project = Project::hazards("repro/go-slash-subtests");
    let (_, cache) = project.attempt("dirname \"$(go env GOROOT)\"");
    let project = project.with("GOMODCACHE", cache.trim());
    assert_eq!(project.run("-- go test").exits(1).totals(), (1, 3));
}

#[test]
fn coverage_hides_no_race() {
    let project = Project::empty().with("CGO_ENABLED", "1").with("CC", "gcc");
    project.write("go.mod", "module race\ngo 1.20\n");
    project.write(
        "race.go",
        "package race\nvar N int\nfunc Add() {\n\tN++ // racy\n\tdone()\n}\nfunc done() { _ = 1 }\n",
    );
    project.write(
        "race_test.go",
        "package race\nimport (\"testing\"; \"time\")\n\
         func TestRace(t *testing.T) { go Add(); time.Sleep(time.Second / 5); done(); Add() }\n",
    );
    let ran = project.agrees_with_bare("go test -race", failing("race", &[]));
    assert_eq!(ran.exits(1).ran("race.go", "racy"), (1, 0));
}

#[test]
fn it_is_reached_inside_make() {
    let project = Project::hazards("repro/go-parent-fails");
    project.write("Makefile", "test:\n\tgo build ./...\n\tgo test -coverprofile=c.out ./...\n");
    let ran = project.agrees_with_bare("make test", failing("example.test/reg", &[]));
    assert_eq!(ran.ran("reg.go", "the fault"), (1, 2));
}
