//! Under its defaults, Crosstab agrees with `cargo test` and nextest, and harms nothing.

use crate::support::project::Project;

/// A crate whose tests can note in the file `$MARKER` that they ran.
fn project(code: &str) -> Project {
    let project = Project::empty().with("RUST_BACKTRACE", "0");
    project.write("Cargo.toml", "[package]\nname = 'p'\nedition = '2021'\n[workspace]\n");
    let mark = r#"pub fn mark(name: &str) {
        let path = std::env::var("MARKER").unwrap();
        let mut file = std::fs::File::options().create(true).append(true).open(path).unwrap();
        std::io::Write::write_all(&mut file, format!("{name}\n").as_bytes()).unwrap();
    }"#;
    project.write("src/lib.rs", format!("{code}\n{mark}\n"));
    project
}

const ONE_FAILS: &str = r#"
    pub fn double(x: u32) -> u32 {
        x * 3 // fault
    }
    #[test] fn a_passes() { mark("a"); println!("hunter2"); eprintln!("hunter2"); double(0); }
    #[test] fn b_fails() { mark("b"); assert_eq!(double(1), 2, "process {}", std::process::id()); }
    #[test] #[ignore] fn c_ignored() {}
"#;

const ONE_HANGS: &str = r#"
    pub fn spin() {
        loop {
            std::thread::sleep(std::time::Duration::from_millis(10)); // spin
        }
    }
    #[test] fn a_passes() {}
    #[test] fn b_hangs() { mark("b"); spin() }
    #[test] fn c_passes() {}
"#;

#[test]
fn a_green_suite_runs_once_in_the_user_s_own_build() {
    let project = project(ONE_FAILS);
    for front in ["run", "why"] {
        project.crosstab(&format!("{front} -- cargo test --target-dir out a_")).exits(0);
        assert_eq!(project.take_marks(), ["a"]);
    }
    assert!(project.path("out/debug").exists() && !project.path("out/crosstab").exists());
}

#[test]
fn a_rerun_is_announced_writes_no_log_and_is_forbidden_by_once() {
    let project = project(ONE_FAILS);
    let ran = project.run("-- cargo test -- --logfile log.txt");
    ran.exits(1).says("Running 2 tests again, to measure each alone");
    assert_eq!((ran.ran("src/lib.rs", "fault"), project.take_marks().len()), ((1, 1), 4));
    assert!(!ran.stderr.contains("--no-fail-fast"));
    project.shell("grep -q 'ok a_passes' log.txt && grep -q 'failed b_fails' log.txt");

    assert_ne!(project.run("--once -- cargo test").says("FAILED p b_fails").status, 0);
    assert_eq!(project.take_marks().len(), 2);
}

#[test]
fn every_way_of_printing_gives_the_same_verdicts_and_no_passing_test_s_output() {
    let project = project(ONE_FAILS).with("RUSTC_BOOTSTRAP", "1").with("TERM", "xterm");
    for command in [
        "test -q",
        "test --color always -- --color always --show-output",
        "test -- --nocapture",
        "test -- --nocapture --test-threads=1",
        "test -- -Zunstable-options --format json",
        "nextest run --no-fail-fast --color always --success-output immediate",
        "nextest run --no-fail-fast --status-level none --final-status-level none --failure-output final",
        "nextest run --no-fail-fast --final-status-level all --no-output-indent",
        "nextest run --no-fail-fast --no-capture",
    ] {
        let ran = project.crosstab(&format!("run --format json -- cargo {command}"));
        let ours = ran.exits(1).stderr.rsplit_once("FAILED p b_fails\n").unwrap().1;
        assert!(ours.contains("assertion `left == right` failed") && !ours.contains("hunter2"));
        assert_eq!(project.run(&format!("-- cargo {command}")).ran("src/lib.rs", "fault"), (1, 1));
    }
}

#[test]
fn the_message_is_that_of_cargo_s_own_run() {
    let ran = project(ONE_FAILS).run("-- cargo test").stderr;
    let processes =
        Vec::from_iter(ran.lines().filter_map(|line| Some(line.split_once("process ")?.1)));
    assert!(processes.len() > 1 && processes.iter().all(|it| *it == processes[0]));
}

#[test]
fn tests_that_cargo_does_not_reach_do_not_run() {
    let project = project(ONE_FAILS);
    project.write("tests/later.rs", "#[test] fn fails() { p::mark(\"later\"); panic!() }");
    assert_eq!(project.run("-- cargo test").exits(1).says("add --no-fail-fast").totals(), (1, 1));
    assert!(!project.take_marks().contains(&"later".into()));
    assert_eq!(project.run("-- cargo test --no-fail-fast").totals(), (2, 1));

    let ran = project.run("-- cargo nextest run -j1");
    assert_eq!(ran.exits(1).says("add --no-fail-fast.").totals(), (1, 1));
}

#[test]
fn doctests_count() {
    let project =
        project("/// ```\n/// assert_eq!(p::one(), 1);\n/// ```\npub fn one() -> u8 { 1 }");
    project.run("-- cargo test").exits(0).says("The 1 test passed");
    project.run("-- cargo test -q").exits(0).says("The 1 test passed");
    project.shell("sed -i 's/{ 1 }/{ 2 }/' src/lib.rs");
    for command in ["cargo test", "cargo test -q"] {
        let ran = project.run(&format!("-- {command}"));
        ran.exits(1).says("FAILED src/lib.rs - one (line 1)");
    }
}

#[test]
fn a_crash_is_blamed_on_its_test_and_an_exit_with_zero_on_none() {
    let project = project(
        "pub fn crash() {\n std::process::abort() // crash\n}\n\
         #[test] fn a() {} #[test] fn b() { crash() } #[test] fn c() {}\n\
         #[test] #[ignore] fn leaves() { std::process::exit(0) }",
    );
    for options in ["--test-threads=1", "--test-threads=3", "-q --test-threads=2"] {
        let ran = project.run(&format!("-- cargo test --lib -- {options}"));
        ran.exits(1).says("FAILED p b\n    crashed with SIGABRT");
        assert_eq!((ran.totals(), ran.ran("src/lib.rs", "crash")), ((1, 2), (1, 0)));
    }
    let ran = project.run("-- cargo test --lib -- --test-threads=1 --include-ignored --skip b");
    ran.exits(0).says("All 2 tests passed");
}

#[test]
fn ctrl_c_ranks_the_test_that_hangs() {
    let project = project(ONE_HANGS);
    for command in ["test -- --test-threads=2", "test -q -- --test-threads=2", "nextest run -j2"] {
        let ran = project.interrupted(&format!("why --format json -- cargo {command}"));
        let failures = ran.exits(130).failures();
        assert_eq!(Vec::from_iter(failures.keys()), ["p b_hangs"], "{command}");
        assert!(failures["p b_hangs"].contains("was hanging") && ran.stdout.contains("spin"));
    }
}

#[test]
fn a_long_test_is_named_and_passes() {
    let project =
        project("#[test] fn slow() { std::thread::sleep(std::time::Duration::from_secs(13)) }");
    for command in ["test --lib", "nextest run"] {
        project.run(&format!("-- cargo {command}")).exits(0).says("\"p slow\" has been running");
    }
}

#[test]
fn a_test_that_nextest_cancels_is_no_pass() {
    let project = Project::hazards("repro/nextest-cancelled-test-passes");
    for options in ["--fail-fast --retries 1", "--max-fail 1:immediate"] {
        let ran = project.run(&format!("-- cargo nextest run -j3 {options}"));
        assert_eq!((ran.exits(1).totals(), ran.ran("src/lib.rs", "the bug")), ((1, 1), (1, 0)));
    }
}

#[test]
fn the_round_that_fails_stands_in_a_stress_run() {
    let project = project(
        r#"pub fn square(x: i32) -> i32 {
            x * x + 1 // fault
        }
        pub fn same(x: i32) -> i32 {
            x // innocent
        }
        #[test] fn a_passes() { same(1); }
        #[test] fn b_fails_in_the_second_round() {
            match &*std::env::var("NEXTEST_STRESS_CURRENT").unwrap() {
                "1" => assert_eq!(square(3), 9, "no square"),
                _ => drop(same(1)),
            }
        }"#,
    );
    for options in ["", "--no-fail-fast", "--no-fail-fast --status-level fail --retries 1"] {
        let ran = project.run(&format!("-- cargo nextest run -j1 --stress-count 3 {options}"));
        let ours = ran.exits(1).stderr.rsplit_once("FAILED p b_fails").unwrap().1;
        assert!(ours.contains("no square"), "{ours}");
        assert_eq!(
            [ran.ran("src/lib.rs", "fault"), ran.ran("src/lib.rs", "innocent")],
            [(1, 0), (0, 1)]
        );
    }
}

#[test]
fn nextest_s_settings_hold_and_its_report_is_written() {
    let project = project(ONE_HANGS);
    project.write(
        ".config/nextest.toml",
        "[profile.default]\nslow-timeout = { period = '1s', terminate-after = 1 }\n\
         status-level = 'fail'\nfail-fast = false\njunit.path = 'junit.xml'\n",
    );
    let ran = project.run("--retries 1 -- cargo nextest run -j1");
    assert_eq!((ran.exits(1).totals(), ran.ran("src/lib.rs", "spin")), ((1, 2), (1, 0)));
    assert!(!ran.stderr.contains("PASS") && !ran.stderr.contains("--timeout"));
    project.shell("grep -q 'tests=\"3\"' target/nextest/default/junit.xml");
}

#[test]
fn under_nextest_a_program_in_target_debug_is_as_new_as_the_bare_command_makes_it() {
    let project = project("");
    let test = r#"#[test] fn starts() { assert!(std::process::Command::new("target/debug/p").status().unwrap().success()); }"#;
    project.write("tests/tool.rs", test);
    for status in [0, 1] {
        project.write("src/main.rs", format!("fn main() {{ std::process::exit({status}) }}"));
        project.crosstab("why -- cargo nextest run").exits(status);
    }
}
