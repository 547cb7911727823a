//! Under its defaults, Crosstab agrees with `go test`, and harms nothing.

use crate::support::project::Project;

const CODE: &str = "package p

import \"time\"

func Double(x int) int {
	return x * 3 // fault
}

func Spin() {
	for {
		time.Sleep(time.Millisecond) // spin
	}
}
";

/// A module whose tests can note in the file `$MARKER` that they ran.
fn project(tests: &str) -> Project {
    let project = Project::empty();
    project.write("go.mod", "module p\ngo 1.22\n");
    project.write("p.go", CODE);
    let head = r#"package p
        import ("fmt"; "os"; "testing"; "time")
        var _ = time.Now
        func mark(t *testing.T) {
            file, _ := os.OpenFile(os.Getenv("MARKER"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
            fmt.Fprintln(file, t.Name())
        }"#;
    project.write("p_test.go", format!("{head}\n{tests}\n"));
    project
}

const ONE_FAILS: &str = r#"
    func TestA(t *testing.T) { t.Parallel(); mark(t); Double(0); time.Sleep(time.Second / 20) }
    func TestB(t *testing.T) { t.Parallel(); mark(t); if Double(1) != 2 { t.Error("not 2") } }
"#;

const ONE_HANGS: &str = r#"
    func TestA(t *testing.T) { Double(0) }
    func TestB(t *testing.T) { mark(t); Spin() }
    func TestC(t *testing.T) { t.Fail() }
"#;

#[test]
fn a_count_in_goflags_or_go_s_settings_holds() {
    let project = Project::hazards("repro/go-count-in-goflags");
    project.write("settings", "GOFLAGS=-count=2\n");
    let settings = project.path("settings");
    let project = project.with("GOENV", settings);
    assert_eq!(project.run("-- go test ./...").exits(1).totals(), (1, 1));
    project.run("-- go test -count=1 ./...").exits(0);
    let project = project.with("GOFLAGS", "-count=3");
    assert_eq!(project.run("-- go test ./...").exits(1).ran("calc.go", "the bug"), (1, 0));
}

#[test]
fn a_green_suite_runs_once_in_the_user_s_own_build() {
    let project = project(&ONE_FAILS.replace("Double(1) != 2", "testing.CoverMode() != \"\""));
    for front in ["run", "why"] {
        let ran = project.crosstab(&format!("{front} -- go test ./..."));
        assert!(!ran.exits(0).stderr.contains("coverage:"));
        assert_eq!(project.take_marks().len(), 2);
    }
}

#[test]
fn a_rerun_is_announced_and_is_forbidden_by_once() {
    let project = project(ONE_FAILS);
    let ran = project.run("-- go test -json");
    ran.exits(1).says("Running 2 tests again, to measure each alone").says("\"Action\":\"fail\"");
    assert_eq!((ran.ran("p.go", "fault"), project.take_marks().len()), ((1, 1), 4));
    let ran = project.run("--once -- go test");
    assert_eq!((ran.exits(1).ran("p.go", "fault"), project.take_marks().len()), ((1, 1), 2));
}

#[test]
fn the_user_s_coverage_is_as_it_is_bare() {
    for (flags, options) in
        [("", "-coverprofile=c.out"), ("-coverprofile=c.out", "-covermode=atomic")]
    {
        let project = project(ONE_FAILS).with("GOFLAGS", flags);
        project.write("other/other.go", "package other\nfunc F() { println() }\n");
        let (_, printed) = project.attempt(&format!("go test {options} .; mv c.out bare.out"));
        let ran = project.run(&format!("--retries 1 -- go test {options} ."));
        ran.exits(1).says(printed.lines().find(|line| line.starts_with("coverage:")).unwrap());
        assert_eq!(ran.ran("p.go", "fault"), (1, 1));
        project.shell("cmp c.out bare.out");
    }
}

#[test]
fn go_s_own_limit_gives_the_verdict() {
    let project = project(ONE_HANGS);
    let ran = project.run("-- go test -timeout 1s");
    ran.exits(1).says("FAILED p.TestB\n    panic: test timed out after 1s");
    assert_eq!((ran.totals(), ran.ran("p.go", "spin")), ((1, 1), (1, 0)));
}

#[test]
fn failfast_and_once_stop_at_a_crash() {
    let project = project(&ONE_HANGS.replace("Spin()", "panic(Double(1))"));
    assert_eq!(project.run("-- go test -failfast").exits(1).totals(), (1, 1));
    assert_eq!(project.run("--once -- go test").exits(1).totals(), (1, 1));
    project.run("-- go test").exits(1).says("ended early").says("FAILED p.TestC");
}

#[test]
fn ctrl_c_ranks_the_test_that_hangs() {
    let project = project(ONE_HANGS);
    let ran = project.interrupted("why --format json -- go test ./...");
    let failures = ran.exits(130).failures();
    assert_eq!(Vec::from_iter(failures.keys()), ["p.TestB"]);
    assert!(failures["p.TestB"].contains("was hanging") && ran.stdout.contains("Spin"));
}

#[test]
fn a_long_test_is_named_and_passes() {
    let project = project("func TestSlow(t *testing.T) { time.Sleep(13 * time.Second) }");
    project.run("-- go test").exits(0).says("\"p.TestSlow\" has been running");
}

#[test]
fn what_the_fuzzer_finds_is_ranked() {
    let project = project(
        "func FuzzDouble(f *testing.F) {\n f.Add(0)\n\
         f.Fuzz(func(t *testing.T, x int) { if Double(x) != x+x { t.Error(\"not twice\") } })\n}",
    );
    let ran = project.run("-- go test -fuzz Double -fuzztime 30s");
    assert_eq!(ran.exits(1).says("FAILED p.FuzzDouble").ran("p.go", "fault").0, 1);
}

#[test]
fn no_message_holds_a_passing_test_s_output() {
    let talks = r#"func TestA(t *testing.T) { fmt.Println("hunter2"); println("panic: hunter2"); Double(0) }"#;
    for failure in [
        r#"func TestMain(m *testing.M) { m.Run(); fmt.Println("last words"); os.Exit(1) }"#,
        r#"func TestB(t *testing.T) { Double(1); println("last words"); os.Exit(2) }"#,
        r#"func TestB(t *testing.T) { Double(1); panic("last words") }"#,
    ] {
        let project = project(&format!("{talks}\n{failure}"));
        let ran = project.run("-- go test -v");
        let ours = ran.exits(1).stderr.rsplit_once("FAIL\tp\t").unwrap().1;
        assert!(ours.contains("last words") && !ours.contains("hunter2"));
    }
}
