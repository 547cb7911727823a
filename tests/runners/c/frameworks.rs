//! GoogleTest and Catch2 programs, on their own and under CTest.

use std::collections::BTreeSet;

use super::ctest;
use crate::support::project::{Project, Ran, setting};

/// The cases in GoogleTest's closing list.
fn failing_in_google(prefix: &str) -> impl Fn(&str) -> BTreeSet<String> + '_ {
    move |printed| {
        let list = printed.split_once("listed below:").map_or("", |(_, list)| list);
        let names = list.lines().filter_map(|line| line.strip_prefix("[  FAILED  ] "));
        let names = names.filter(|rest| !rest.contains("listed below"));
        names.map(|rest| format!("{prefix}{}", rest.split(',').next().unwrap())).collect()
    }
}

#[track_caller]
fn ends_where_each_case_fails(ran: &Ran, failures: u32) {
    for (mark, expected) in [("made", (failures, 0)), ("wording", (0, 0)), ("later", (0, 0))] {
        assert_eq!(ran.ran("points.cpp", mark), expected, "{mark}");
    }
}

#[test]
fn googletest_is_split_into_its_cases() {
    const MESSAGE: &str =
        "google.cpp:7: Expected equality of these values: make(1) Which is: point 2";
    let project = ctest::built("cpp");
    for command in ["build/google", "build/google --gtest_brief=1 --gtest_color=no"] {
        let bare = |_: &str| failing_in_google("")(&project.attempt("build/google").1);
        let ran = project.agrees_with_bare(command, bare);
        ends_where_each_case_fails(ran.says(MESSAGE), 2);
        assert_eq!(ran.totals(), (3, 3));
    }
    let whole = "ctest --test-dir build -R ^all --output-on-failure";
    let ran = project.agrees_with_bare(whole, failing_in_google("all "));
    ends_where_each_case_fails(ran.says(MESSAGE), 2);
    assert!(ran.totals() == (3, 5) && !project.path("build/ready").exists());
    let ran = project.agrees_with_bare("ctest --test-dir build -R one-", ctest::failing);
    ends_where_each_case_fails(ran.says(MESSAGE), 2);

    project.write("Makefile", "test:\n\tbuild/google --gtest_list_tests\n\tcd build && ./google\n");
    let ran = project.agrees_with_bare("make test", failing_in_google(""));
    ends_where_each_case_fails(ran.says(MESSAGE), 2);
    assert!(ran.stdout.contains("make(int)"));

    project.run("-- build/google --gtest_filter=*/0").exits(0);
    let ran = project.run("-- env CRASH=1 build/google");
    assert_eq!((ran.exits(1).totals(), ran.ran("points.cpp", "crash")), ((4, 2), (1, 0)));
    let project = project.with("LEAK", "1");
    project.run("-- build/google --gtest_filter=*/0").exits(1).says("none of its cases failed");
}

fn catch2_is_split_into_its_cases(project: &Project) {
    const MESSAGE: &str =
        "catch.cpp:9: CHECK( make(1) == Point{1} ) with expansion: point 2 == point 1";
    let failing = |prefix: &'static str| {
        move |printed: &str| {
            let failed = printed.contains("catch.cpp:9: FAILED:") || printed.contains(":9: failed");
            BTreeSet::from_iter(failed.then(|| format!("{prefix}points, [equal]")))
        }
    };
    project.write("CTestTestfile.cmake", "add_test(all ./catch)\n");
    project.write("test.sh", "./catch\n");
    for (command, prefix) in [
        ("./catch", ""),
        ("./catch -r compact", ""),
        ("ctest --output-on-failure", "all "),
        ("sh test.sh", ""),
    ] {
        let ran = project.agrees_with_bare(command, failing(prefix));
        ends_where_each_case_fails(&ran, 1);
        assert!(command.ends_with("compact") || ran.stderr.contains(MESSAGE));
        assert_eq!((ran.totals(), ran.ran("points.cpp", "fine")), ((1, 3), (0, 2)));
    }
    project.agrees_with_bare("./catch [fine]", failing("")).exits(0);
    let ran = project.run("-- env CRASH=1 ./catch");
    assert_eq!((ran.exits(1).totals(), ran.ran("points.cpp", "crash")), ((2, 2), (1, 0)));
}

#[test]
fn catch2_version_2_is_split_into_its_cases() {
    let project = Project::hazards("cpp");
    project.shell("g++ --coverage catch.cpp points.cpp -lCatch2WithMain -o catch");
    catch2_is_split_into_its_cases(&project);
}

#[test]
fn catch2_version_3_is_split_into_its_cases() {
    let project = Project::hazards("cpp").with("CATCH", setting("CATCH2_3"));
    project.shell(
        "g++ --coverage -DVERSION_3 -I\"$CATCH/include\" catch.cpp points.cpp -o catch \
         -L\"$CATCH/lib\" -Wl,-rpath,\"$CATCH/lib\" -lCatch2Main -lCatch2",
    );
    catch2_is_split_into_its_cases(&project);
}

/// `shared.cpp`, built as `./shared` with these flags.
fn shared(flags: &str) -> Project {
    let project = Project::hazards("cpp").with("CATCH", setting("CATCH2_3"));
    project.shell(&format!("g++ --coverage shared.cpp points.cpp -o shared {flags}"));
    project
}

/// `words` keep the cases in their order, and `report` has them write a report to `r.xml`.
fn verdicts_are_those_of_the_whole_run(project: &Project, words: &str, report: &str) {
    let failing = |prefix: &'static str| {
        move |_: &str| BTreeSet::from(["S.fails", "S.spoilt"].map(|it| format!("{prefix}{it}")))
    };
    let command = format!("./shared {words}");
    project.write("CTestTestfile.cmake", format!("add_test(all {command})\n"));
    for (command, prefix) in
        [(&*command, ""), (&format!("{command} {report}"), ""), ("ctest", "all ")]
    {
        let ran = project.agrees_with_bare(command, failing(prefix));
        assert_eq!(ran.stderr.matches("Running 6 tests again").count(), 1);
        ran.says("S.needs\" fails when it runs alone");
        assert_eq!(
            [ran.ran("points.cpp", "made"), ran.ran("points.cpp", "later")],
            [(1, 0), (0, 0)]
        );
        assert_eq!(project.take_marks(), ["up", "down"].repeat(3));
    }
    project.shell("grep -q spoilt r.xml && grep -q last r.xml");
    let gcov = "gcov -t -b shared-points.gcda";
    ctest::leaves_the_same(project, &command, gcov);
    project.shell("rm *.gcda");
    project.run(&format!("--retries 1 -- {command} {report}")).exits(1);
    assert!(project.attempt(gcov).1.contains("Runs:1\n"));
    project.shell("grep -q spoilt r.xml && grep -q last r.xml");

    project.take_marks();
    project.run(&format!("--once -- {command}")).says("secret").says("FAILED S.spoilt");
    project.run("--once -- ctest").exits(1).says("FAILED all");
    project.crosstab(&format!("why -- env GREEN=1 {command}")).exits(0);
    project.crosstab("why -- env GREEN=1 ctest").exits(0);
    assert_eq!(project.take_marks(), ["up", "down"].repeat(4));

    let ran = project.run(&format!("--timeout 1 -- env GREEN=1 HANG=1 {command}"));
    assert_eq!(ran.exits(1).says("timed out after 1 s").ran("shared.cpp", "hang"), (1, 0));
}

fn ctrl_c_ranks_the_case_that_hangs(project: &Project, words: &str) {
    for (command, name) in [(&*format!("./shared {words}"), "S.hangs"), ("ctest", "all")] {
        // It hangs in the file of the tests.
        let why = "why --keep-test-code --format json";
        let ran = project.interrupted(&format!("{why} -- env GREEN=1 HANG=1 {command}"));
        let failures = ran.exits(130).failures();
        assert!(failures.len() == 1 && failures[name].contains("was hanging"), "{command}");
        assert!(ran.stdout.contains("hang()") && !ran.stdout.contains("secret"));
    }
}

#[test]
fn googletest_s_one_whole_run_decides() {
    let project = shared("-DGOOGLE -lgtest -lgtest_main -pthread");
    verdicts_are_those_of_the_whole_run(&project, "", "--gtest_output=xml:r.xml --gtest_brief=1");
    let ran = project.crosstab("why --format json -- ./shared --gtest_brief=1");
    assert!(!ran.exits(1).stdout.contains("secret"));
    ctrl_c_ranks_the_case_that_hangs(&project, "");
}

#[test]
fn catch2_version_2_s_one_whole_run_decides() {
    let project = shared("-lCatch2WithMain");
    verdicts_are_those_of_the_whole_run(&project, "", "-r junit -o r.xml");
    let ran = project.run("-- ./shared -r compact");
    ran.exits(1).says("does not name every case that failed");
    assert_eq!((ran.totals().0, ran.ran("points.cpp", "made")), (1, (1, 0)));
    ctrl_c_ranks_the_case_that_hangs(&project, "");
}

#[test]
fn catch2_version_3_s_one_whole_run_decides() {
    let project = shared(
        "-DVERSION_3 -I\"$CATCH/include\" -L\"$CATCH/lib\" -Wl,-rpath,\"$CATCH/lib\" \
         -lCatch2Main -lCatch2",
    );
    verdicts_are_those_of_the_whole_run(&project, "--order decl", "-r junit -o r.xml");
    ctrl_c_ranks_the_case_that_hangs(&project, "--order decl");
}
