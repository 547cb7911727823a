//! `crosstab run -- cargo test`

use std::collections::BTreeSet;

use crate::support::project::{Project, Ran, setting};

#[test]
fn finds_the_fault_as_llvm_cov_does_and_changes_no_source() {
    let tools = setting("RUST_LLVM_TOOLS");
    let project = Project::planted("rust")
        .with("LLVM_COV", tools.join("llvm-cov"))
        .with("LLVM_PROFDATA", tools.join("llvm-profdata"));
    project.shell("cargo generate-lockfile");
    let before = project.files();
    let ran = project.run("-- cargo test");
    ran.says("FAILED library::fines gebühr_für_kinder").finds_the_fault(
        "rust",
        "lcov-per-test",
        &[],
    );
    assert!(!ran.stderr.contains("compiler's tools"));
    assert_eq!(project.run("--compiler-tools -- cargo test").counts(), ran.counts());

    assert_eq!(
        project.run("-- cargo test --test fines late -- --skip dvd -q").exits(1).totals(),
        (1, 1)
    );
    project.run("-- cargo test --lib").exits(0).says("All 2 tests passed");
    project.run("-- cargo test -- --ignored").exits(1).says("FAILED library::fines holidays");
    let mut after = project.files();
    after.retain(|path, _| !path.starts_with("target"));
    assert!(after == before);
}

#[test]
fn crashes_hangs_and_children_keep_their_lines() {
    let project = Project::hazards("rust");
    let ran = project.run("--timeout 3 -- cargo test --no-fail-fast -- --test-threads=1");
    ran.exits(1).says("the doctest \"src/lib.rs - fine");
    assert_eq!(ran.totals(), (2, 5));
    for (mark, expected) in
        [("crash", (1, 0)), ("hang", (1, 0)), ("child", (0, 1)), ("own", (0, 1))]
    {
        assert_eq!(ran.ran("src/lib.rs", mark), expected, "{mark}");
    }
    // Nothing is left to rank, but `cargo test` fails, and so must we.
    project
        .run("-- cargo test --test all -- --test-threads=1 polluter victim")
        .exits(1)
        .says("passes when it runs alone");
    project
        .with("LLVM_PROFDATA", "false")
        .run("--compiler-tools -- cargo test --test all crash")
        .exits(2)
        .says("rustup component add llvm-tools");
}

#[test]
fn a_build_error_is_shown_and_not_ranked() {
    let project = Project::hazards("rust");
    project.write("src/lib.rs", "pub fn fine() -> u32 { missing }");
    project
        .run("-- cargo test")
        .exits(2)
        .says("cannot find value `missing`")
        .says("the tests do not build");
}

/// The tests that libtest says have failed.
fn failing(package: &str) -> impl Fn(&str) -> BTreeSet<String> + '_ {
    move |printed| {
        let lines = printed.lines().filter(|line| line.ends_with(" ... FAILED"));
        lines.map(|line| format!("{package} {}", line.split(' ').nth(1).unwrap())).collect()
    }
}

/// What holds of the project `rust-awkward` under either runner.
fn ends_where_each_test_fails(ran: &Ran) {
    ran.says("assertion `left == right` failed");
    for (mark, expected) in
        [("made", (2, 0)), ("wording", (0, 0)), ("dropped", (0, 1)), ("recovered", (2, 0))]
    {
        assert_eq!(ran.ran("src/lib.rs", mark), expected, "{mark}");
    }
}

#[test]
fn awkward_tests_fail_as_they_do_bare_and_end_where_they_fail() {
    let project = Project::hazards("rust-awkward");
    let ran = project.agrees_with_bare("cargo test --no-fail-fast --tests", failing("awkward"));
    ends_where_each_test_fails(&ran);
    assert_eq!(ran.says("did not panic as expected").totals(), (4, 3));

    let functions = project.run("--by function -- cargo test --lib").stdout;
    assert!(functions.contains("awkward::make,") && !functions.contains("u8"));
    project.agrees_with_bare("cargo test --lib -- --include-ignored", failing("awkward"));
    project.agrees_with_bare("cargo test --lib -- -q panics", failing("awkward")).exits(0);
}

#[test]
fn nextest_fails_the_same_tests_and_its_retries_count() {
    let project = Project::hazards("rust-awkward");
    let failing = |printed: &str| {
        let summary = printed.split_once(" Summary ").unwrap().1.lines();
        let failures = summary.filter(|line| line.contains("FAIL ["));
        failures.map(|line| format!("awkward {}", line.rsplit(' ').next().unwrap())).collect()
    };
    let ran = project.agrees_with_bare("cargo nextest run --lib --no-fail-fast", failing);
    ends_where_each_test_fails(&ran);
    assert_eq!(ran.totals(), (4, 2));
    project.agrees_with_bare("cargo nextest run --lib -E 'test(second)'", failing).exits(0);
    project.write("test.sh", "cargo nextest run --lib --no-fail-fast\n");
    ends_where_each_test_fails(&project.agrees_with_bare("sh test.sh", failing));
    project.write("src/lib.rs", "fn broken() { missing }");
    project.run("-- cargo nextest run --lib").exits(2).says("cannot find value `missing`");
}

#[test]
fn nextest_keeps_the_lines_of_crashes_hangs_and_children() {
    let project = Project::hazards("rust");
    let ran = project.run("--timeout 3 -- cargo nextest run --no-fail-fast --test all");
    assert_eq!(ran.exits(1).says("crashed with SIGABRT").totals(), (2, 4));
    for (mark, expected) in [("crash", (1, 0)), ("hang", (1, 0)), ("child", (0, 1))] {
        assert_eq!(ran.ran("src/lib.rs", mark), expected, "{mark}");
    }
}

#[test]
fn a_criterion_benchmark_passes() {
    let project = Project::hazards("repro/cargo-criterion");
    project.run("-o run.xtab -- cargo test --all-targets").exits(0).says("All 2 tests passed");
}

#[test]
fn a_runner_in_cargo_s_settings_is_used() {
    let project = Project::hazards("repro/cargo-runner-config");
    let ran = project.agrees_with_bare("cargo test", failing("calc"));
    assert_eq!(ran.counts()["src/lib.rs:5"], [1, 0, 0, 1]);

    project.write(".cargo/config.toml", "[target.'cfg(unix)']\nrunner = ['env', 'SET=1']\n");
    project.write("src/lib.rs", "#[test]\nfn set() { std::env::var(\"SET\").unwrap(); }");
    project.run("-o run.xtab -- cargo test").exits(0).says("The 1 test passed");
}
