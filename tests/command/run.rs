//! `crosstab run`, as far as a shell and rustc can show. `tests/runners` has the real runners.
#![cfg(unix)]

use std::fs;
use std::process::{Command, Stdio};

use crate::support::{Done, Scratch, eventually, files_below, with_program};

fn run(folder: &Scratch, arguments: &[&str]) -> Done {
    folder.crosstab(&[&["run"], arguments].concat())
}

/// A process that has ended but was not reaped counts as gone.
fn is_alive(pid: &str) -> bool {
    let is_zombie =
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    !is_zombie
        && Command::new("sh")
            .args(["-c", "kill -0 $0 2>/dev/null", pid])
            .status()
            .unwrap()
            .success()
}

#[test]
fn ranks_a_program_built_with_llvm_coverage() {
    let folder = with_program();
    run(&folder, &["--list", "echo good; echo bad", "--each", "./program {test}", "--top", "1"])
        .exits(1)
        .prints("program.rs:3")
        .prints("std::process::exit(1)");
}

#[test]
fn a_name_arrives_as_one_argument_and_is_never_interpreted() {
    let folder = Scratch::new();
    let names = "two words\n$(touch run)\n'a' \"b\" `c`\n*\n{test}\n; exit 1\n-n\\ü\n";
    folder.write("names", names);
    folder.write("test.sh", "[ $# = 1 ] && printf '%s\\n' \"$1\" >> seen");
    for each in [
        "sh test.sh {test}",
        "true && sh test.sh {test}",
        "A=1 sh test.sh \"{test}\"",
        "(sh test.sh '{test}')",
    ] {
        run(&folder, &["--list", "cat names", "--each", each])
            .exits(2)
            .says("nothing shows that any of them ran");
        assert_eq!(fs::read_to_string(folder.path("seen")).unwrap(), names, "{each}");
        fs::remove_file(folder.path("seen")).unwrap();
    }
    assert!(!folder.path("run").exists());
}

#[test]
fn jobs_run_side_by_side() {
    let folder = Scratch::new();
    let meet = "touch {test}; until [ -f a ] && [ -f b ]; do sleep 0.05; done";
    run(&folder, &["--jobs", "2", "--list", "echo a; echo b", "--each", meet])
        .says("nothing shows that any of them ran");
}

#[test]
fn a_time_out_ends_the_test_s_children_even_if_they_ignore_the_request() {
    let folder = Scratch::new();
    let each = "(trap '' TERM; exec sleep 600) & echo $! > {test}; printf '\\033[31mred'; wait";
    run(&folder, &["--timeout", "1", "--list", "echo a", "--each", each])
        .exits(2)
        .says("FAILED a\n    timed out after 1 s")
        .says("    red\n")
        .says("no test left any coverage")
        .says("--coverage");
    let child = fs::read_to_string(folder.path("a")).unwrap();
    eventually("the child ends", || !is_alive(child.trim()));
}

#[test]
fn an_interrupt_ends_its_own_children_and_no_others() {
    let (folder, temporary) = (Scratch::new(), Scratch::new());
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    let each =
        "sleep 600 & echo $! > {test}.new; mv {test}.new {test}; [ {test} = finished ] || wait";
    let mut crosstab = folder.command(&[
        "run",
        "--list",
        "echo finished; echo running; echo never",
        "--each",
        each,
    ]);
    let mut crosstab =
        crosstab.env("TMPDIR", temporary.path("")).stderr(Stdio::null()).spawn().unwrap();
    eventually("the second test starts", || folder.path("running").exists());
    Command::new("sh").args(["-c", "kill -INT $0", &crosstab.id().to_string()]).status().unwrap();
    assert_eq!(crosstab.wait().unwrap().code(), Some(130));

    let survived = bystander.try_wait().unwrap().is_none();
    bystander.kill().unwrap();
    bystander.wait().unwrap();
    assert!(survived && !folder.path("never").exists());
    for test in ["finished", "running"] {
        let child = fs::read_to_string(folder.path(test)).unwrap();
        eventually(test, || !is_alive(child.trim()));
    }
    assert_eq!(fs::read_dir(temporary.path("")).unwrap().count(), 0);
}

#[test]
fn a_test_does_not_outlive_a_crosstab_that_is_killed() {
    let (folder, temporary) = (Scratch::new(), Scratch::new());
    let each = "sleep 600 & echo $! > new; mv new {test}; wait";
    let mut crosstab = folder.command(&["run", "--list", "echo child", "--each", each]);
    let mut crosstab = crosstab.env("TMPDIR", temporary.path("")).spawn().unwrap();
    eventually("the test starts", || folder.path("child").exists());
    crosstab.kill().unwrap();
    crosstab.wait().unwrap();
    let child = fs::read_to_string(folder.path("child")).unwrap();
    eventually("the child ends", || !is_alive(child.trim()));
    eventually("the folder goes", || fs::read_dir(temporary.path("")).unwrap().count() == 0);
}

#[test]
fn a_harness_that_runs_nothing_for_its_names_has_not_passed() {
    let folder = with_program();
    let names = "echo Suite.; echo '  case'";
    run(&folder, &["--list", names, "--each", "./program {test}"])
        .exits(2)
        .says("no test seems to have run");
    let strict = "./program && [ {test} = known ]";
    run(&folder, &["--list", "echo known", "--each", strict]).exits(0).says("The 1 test passed.");
}

#[test]
fn a_flaky_test_is_named_and_does_not_fail_the_run() {
    let folder = Scratch::new();
    let each = "[ -f {test} ] || { touch {test}; exit 1; }";
    run(&folder, &["--retries", "2", "--list", "echo once", "--each", each])
        .exits(0)
        .says("the test \"once\" is flaky");
}

#[test]
fn mistakes_are_refused_before_any_test_runs() {
    let folder = Scratch::new();
    let touch =
        |more: &[&'static str]| [&["--list", "echo ran", "--each", "touch {test}"], more].concat();
    for (arguments, says) in [
        (vec!["--", "true"], "--list 'CMD' --each 'CMD {test}'"),
        (vec!["--", "./missing/pytest"], "there is no program ./missing/pytest"),
        (vec!["--", "ctest", "--test-dir", "nowhere"], "has no CTestTestfile.cmake"),
        (vec!["--trace", "--", "cargo", "test"], "only with pytest"),
        (vec!["--list", "echo a", "--each", "true"], "--each 'true {test}'"),
        (vec!["--list", "echo a", "--each", "true && ./missing {test}"], "cannot be started"),
        (vec!["--list", "exit 4", "--each", "true {test}"], "exited with status 4"),
        (vec!["--list", "true", "--each", "true {test}"], "no test ran"),
        (touch(&["--timeout", "0"]), "above 0"),
        (touch(&["--method", "nonesuch"]), "nonesuch"),
        (touch(&["--diff", "nonesuch.diff"]), "nonesuch.diff"),
        (touch(&["--source", "nonesuch"]), "nonesuch"),
        (touch(&["-o", "nowhere/run.xtab"]), "nowhere"),
    ] {
        assert_eq!(run(&folder, &arguments).exits(2).says(says).stdout, "");
    }
    assert!(files_below(folder.path("")).is_empty());
}

#[test]
#[ignore = "needs git, so scripts/test runs it"]
fn an_unknown_revision_is_refused_before_any_test_runs() {
    let folder = Scratch::new();
    let arguments = ["--list", "echo ran", "--each", "touch {test}", "--since", "nonesuch"];
    assert_eq!(run(&folder, &arguments).exits(2).says("git cannot say what changed").stdout, "");
    assert!(files_below(folder.path("")).is_empty());
}
