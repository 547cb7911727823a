//! `crosstab run -- ctest`, and the same programs through `--list` and `--each`.

use std::collections::BTreeSet;

use crate::support::project::Project;

#[test]
fn finds_the_fault_and_adds_only_counters_and_logs_to_the_build() {
    let project = Project::planted("c");
    project.shell("cmake -S . -B build");
    project.run("-- ctest --test-dir build").exits(2).says("cmake --build build");
    project.shell("cmake --build build");
    let before = project.files();
    for line in [
        "-- ctest --test-dir build",
        "--jobs 4 --list 'cat tests/names.txt' --each 'build/test_parking {test}'",
        "--list 'cat tests/names.txt' --each 'cd build && ./test_parking {test}'",
    ] {
        project.run(line).says("FAILED one_day_crash").finds_the_fault(
            "c",
            "flush-lcov-per-test",
            &[],
        );
    }
    assert_eq!(
        project.run("-- ctest --test-dir build -R 'days|crash' -E three").exits(1).totals(),
        (1, 1)
    );
    let mut after = project.files();
    after.retain(|path, _| {
        !path.starts_with("build/Testing") && path.extension().is_none_or(|it| it != "gcda")
    });
    assert!(after == before);
}

#[test]
fn says_how_to_build_with_coverage_and_then_crashes_keep_their_lines() {
    let project = Project::hazards("c");
    project.shell("cmake -S . -B build -DCMAKE_C_FLAGS=-Wall && cmake --build build");
    let refused = project.run("-- ctest --test-dir build -R crash");
    project.shell(
        refused.exits(2).stderr.lines().find(|line| line.trim().starts_with("cmake -S")).unwrap(),
    );

    let ran = project.run("-- ctest --test-dir build -E property");
    assert_eq!(
        ran.exits(1).says("crashed with SIGSEGV").says("timed out after 1 s").totals(),
        (3, 2)
    );
    for (mark, expected) in
        [("crash", (1, 0)), ("hang", (1, 0)), ("overflow", (1, 0)), ("child", (0, 1))]
    {
        assert_eq!(ran.ran("hazards.c", mark), expected, "{mark}");
    }
}

/// CTest's own list of failures, but for the tests that it did not run.
pub(crate) fn failing(printed: &str) -> BTreeSet<String> {
    let list = printed.split_once("The following tests FAILED:").map_or("", |(_, list)| list);
    let entries = list.lines().filter_map(|line| line.split_once(" - ")?.1.rsplit_once(" ("));
    entries.filter(|(_, why)| !why.starts_with("Not Run")).map(|(name, _)| name.into()).collect()
}

pub(crate) fn built(name: &str) -> Project {
    let project = Project::hazards(name);
    project.shell(
        "cmake -B build -DCMAKE_C_FLAGS=--coverage -DCMAKE_CXX_FLAGS=--coverage && cmake --build build",
    );
    project
}

#[test]
fn properties_and_options_mean_what_they_do_bare() {
    let project = built("c");
    let ctest = "ctest --test-dir build -j 8 -R 'property|crash'";
    assert_eq!(project.agrees_with_bare(ctest, failing).totals(), (1, 10));
    project.run(&format!("--retries 1 -- {ctest} -Q")).exits(1).says("FAILED property-no-match");
    let repeated = "ctest --test-dir build --repeat until-fail:2 -R 'crash|child'";
    assert_eq!(project.agrees_with_bare(repeated, failing).ran("hazards.c", "child"), (0, 1));

    project.write(
        "CMakePresets.json",
        r#"{"version": 3,
            "configurePresets": [{"name": "c", "binaryDir": "build"}],
            "testPresets": [{"name": "t", "configurePreset": "c",
                             "filter": {"include": {"name": "crash|child"}}}]}"#,
    );
    assert_eq!(project.agrees_with_bare("ctest --preset t", failing).totals(), (1, 1));
    project.run("-- ctest --test-dir build -R child --output-junit report.xml").exits(0);
    assert!(project.path("build/report.xml").exists());
}

#[test]
fn an_expression_matches_both_streams_in_the_order_written() {
    built("repro/ctest-stream-order").agrees_with_bare("ctest --test-dir build", failing).exits(0);
}

#[test]
fn a_broken_fixture_keeps_those_that_need_it_from_running() {
    let project = built("repro/ctest-fixture-chain");
    let ran = project.agrees_with_bare("ctest --test-dir build", failing);
    assert_eq!((ran.totals(), ran.ran("db.c", "the fault")), ((1, 1), (1, 0)));
}

#[test]
fn tests_that_share_a_name_keep_their_own_lines() {
    let project = Project::hazards("repro/ctest-fixture-chain");
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(t C)\nenable_testing()\n\
        add_executable(db db.c)\nadd_test(NAME same COMMAND db version \"a b\")\nadd_subdirectory(sub)\n";
    project.write("CMakeLists.txt", lists);
    project.write("sub/CMakeLists.txt", "add_test(NAME same COMMAND db create)\n");
    project.shell("cmake -B build -DCMAKE_C_FLAGS=--coverage && cmake --build build");
    let ran = project.run("-- ctest --test-dir build");
    assert_eq!(
        (ran.says("FAILED same #2").totals(), ran.ran("db.c", "the fault")),
        ((1, 1), (1, 0))
    );
}

#[test]
fn it_is_reached_inside_cmake_s_make_test_and_worked_out_with_no_command() {
    let project = built("repro/ctest-fixture-chain");
    let ran = project.agrees_with_bare("make -C build test", failing);
    assert_eq!((ran.totals(), ran.ran("db.c", "the fault")), ((1, 1), (1, 0)));
    assert_eq!(project.run("").says("ctest --test-dir build").totals(), (1, 1));
}

/// What `report` prints after each of two runs of `command` is the same with Crosstab as without.
#[track_caller]
pub(crate) fn leaves_the_same(project: &Project, command: &str, report: &str) {
    let reports = |run: &dyn Fn()| {
        project.shell("find . -name '*.gcda' -delete -o -name '*.profraw' -delete");
        [(); 2].map(|()| {
            run();
            let (succeeded, printed) = project.attempt(report);
            assert!(succeeded && !printed.is_empty(), "{report}");
            printed
        })
    };
    let bare = reports(&|| drop(project.attempt(command)));
    assert_eq!(reports(&|| drop(project.run(&format!("-- {command}")))), bare, "{command}");
}

#[test]
fn the_user_s_own_coverage_report_is_the_same() {
    let project = built("c");
    let (tests, report) =
        ("'crash|child|shapes'", "gcov -t -b $(find build -name '*.gcda' | sort)");
    leaves_the_same(&project, &format!("ctest --test-dir build -j 3 -R {tests}"), report);
    project.write("test.sh", format!("cd build && ctest -R {tests}"));
    leaves_the_same(&project, "sh test.sh", report);

    let clang = |flags: &str| {
        project.shell(&format!(
            "rm -r build && CC=clang CXX=clang++ CFLAGS='{flags}' CXXFLAGS='{flags}' cmake -B build \
             && cmake --build build"
        ));
    };
    let ctest = format!("ctest --test-dir build -R {tests}");
    clang("--coverage");
    leaves_the_same(&project, &ctest, &format!("llvm-cov {report} | grep -v :Runs:"));
    assert_eq!(project.run(&format!("-- {ctest}")).ran("hazards.c", "crash"), (1, 0));
    clang("-fprofile-instr-generate -fcoverage-mapping");
    let report = "llvm-profdata merge --text -o - $(find build -name '*.profraw' | sort)";
    leaves_the_same(&project, &ctest, report);
    leaves_the_same(&project, &format!("env LLVM_PROFILE_FILE=raw/%m.profraw {ctest}"), report);
    assert_eq!(project.run(&format!("-- {ctest}")).ran("hazards.c", "crash"), (1, 0));
}

#[test]
fn its_logs_and_reports_are_those_of_the_one_whole_run() {
    let project = built("c");
    let ctest = "ctest --test-dir build -R 'crash|child'";
    let read = |path: &str| std::fs::read_to_string(project.path(path)).unwrap();
    let words = "--output-junit r.xml -O said.log -Q --progress -W 3";
    let ran = project.run(&format!("--retries 1 -- {ctest} {words}"));
    assert!(!ran.exits(1).says("FAILED crash").stderr.contains("Test #4"));
    for path in ["build/r.xml", "said.log", "build/Testing/Temporary/LastTest.log"] {
        assert!(read(path).contains("child"), "{path}");
    }
    let again = project.attempt("ctest --test-dir build --rerun-failed").1;
    assert!(again.contains("1 tests failed out of 1"));
    assert_eq!(project.run("-- ctest --test-dir build --rerun-failed").totals(), (1, 0));
    project.run(&format!("-- {ctest}")).says("my project/build/Testing/Temporary/LastTest.log");

    project.write(
        "CMakePresets.json",
        r#"{"version": 3,
            "configurePresets": [{"name": "c", "binaryDir": "build"}],
            "testPresets": [{"name": "t", "configurePreset": "c", "output": {"quiet": true},
                             "filter": {"include": {"name": "crash|shapes"}}}]}"#,
    );
    assert_eq!(project.run("--retries 1 -- ctest --preset t").totals(), (1, 1));
    assert!(read("build/Testing/Temporary/LastTest.log").contains("shapes"));

    let ran = project.run(&format!("-- {ctest} -T Test"));
    assert_eq!(ran.says("Running 2 tests again").ran("hazards.c", "crash"), (1, 0));
    let tag = read("build/Testing/TAG");
    let report = read(&format!("build/Testing/{}/Test.xml", tag.lines().next().unwrap()));
    assert!(report.contains("<FullName>./child</FullName>") && !report.contains("GCOV_PREFIX"));

    project.write("build/CTestCustom.cmake", "set(CTEST_CUSTOM_POST_TEST \"touch done\")");
    assert_eq!(project.run(&format!("-- {ctest}")).totals(), (1, 1));
    assert!(project.path("build/done").exists());
}

#[test]
fn ctrl_c_ranks_the_test_that_hangs() {
    let project = built("c");
    let hang = r#"sh -c "touch \"$MARKER\"; exec ./harness hang""#;
    let tests =
        format!("add_test(child harness child)\nadd_test(hang {hang})\nadd_test(late false)");
    project.write(
        "build/CTestTestfile.cmake",
        tests.replace("test(child harness", "test(child ./harness"),
    );
    let each = r#"--each 'test {test} = child || touch "$MARKER"; build/harness {test}'"#;
    let generic = format!(r#"--list 'printf "child\nhang\ncrash\n"' {each}"#);
    for line in ["-- ctest --test-dir build", &generic] {
        let ran = project.interrupted(&format!("why --format json {line}"));
        let failures = ran.exits(130).failures();
        assert!(failures.len() == 1 && failures["hang"].contains("was hanging"), "{line}");
        assert!(ran.stdout.contains("hazards.c"));
    }
}

#[test]
fn the_check_with_a_made_up_name_is_announced_and_once_forbids_it() {
    let project = built("c");
    let each = r#"--each 'echo {test} >> "$MARKER"; test {test} = one && build/harness shapes'"#;
    let line = format!("--list 'echo one' {each}");
    project.run(&line).exits(0).says("with a made-up name");
    assert_eq!(project.take_marks(), ["one", "crosstab_no_such_test"]);
    project.run(&format!("--once {line}")).exits(0);
    assert_eq!(project.take_marks(), ["one"]);
}

#[test]
fn a_test_of_a_whole_specification_is_called_coarse_until_it_is_split() {
    let rules = (0..400).map(|rule| format!("case {rule}: return {};\n", rule % 399));
    let harness = "int apply(int), atoi(const char *);
        int main(int count, char **words) {
            if (count > 1) return apply(100 * atoi(words[1]) + 99) == 0;
            int wrong = 0;
            for (int rule = 0; rule < 400; rule++) wrong |= apply(rule) != rule;
            return wrong;
        }";
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(rules C)\nenable_testing()
        add_executable(check rules.c test_rules.c)
        add_test(NAME spec COMMAND check)
        add_test(NAME first COMMAND check 0)";
    let project = Project::of(&[
        (
            "rules.c",
            &format!(
                "int apply(int rule) {{ switch (rule) {{\n{}}} return 0; }}\n",
                String::from_iter(rules)
            ),
        ),
        ("test_rules.c", harness),
        ("CMakeLists.txt", lists),
    ]);
    project.shell("cmake -S . -B build -DCMAKE_C_FLAGS=--coverage && cmake --build build");
    let ran = project.crosstab("why --no-values -- ctest --test-dir build");
    ran.exits(1)
        .says("tests are too coarse")
        .says("apart: \"spec\"")
        .says("Call add_test in a foreach");
    let ran = project.run("--list 'seq 0 3' --each 'build/check {test}'");
    assert!(!ran.exits(1).stderr.contains("coarse"));
}
