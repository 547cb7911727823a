//! `crosstab why --experiments` with real pytest and unittest: edits, mutants, limits and safety.

use std::cell::OnceCell;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::net::UnixListener;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::project::Project;

/// A budget that no machine uses up.
const AMPLE: &str = "--experiments=600";
/// The runner that starts soonest, and the opening of a file of its tests.
const QUICK: &str = "-- python -m unittest";
const CASE: &str = "import unittest, lib\nclass T(unittest.TestCase):\n";
/// For the tests that write to `$MARKER`, which a seal would prevent.
const UNSEALED: &str = "--unsealed";
const COMMIT: &str = "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a";

fn project(files: &[(&str, &str)]) -> Project {
    // The plug-ins that other tests need would make each start of pytest take twice as long.
    let project = Project::empty().with("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
    files.iter().for_each(|(name, text)| project.write(name, text));
    project
}

fn committed(files: &[(&str, &str)]) -> Project {
    let project = project(files);
    project.shell(&format!("git init -q -b main && {COMMIT}"));
    project
}

fn findings(project: &Project, line: &str) -> Value {
    let done = project.crosstab(&format!("why {AMPLE} --format json {line}"));
    serde_json::from_str::<Value>(&done.exits(1).stdout).unwrap()["experiments"].take()
}

/// Each culprit as its tests' last words and its hunks' places.
fn culprits(findings: &Value) -> Vec<String> {
    let list = |value: &Value, show: fn(&Value) -> String| {
        Vec::from_iter(value.as_array().unwrap().iter().map(show)).join(" ")
    };
    let culprit = |culprit: &Value| {
        let tests =
            list(&culprit["tests"], |t| t.as_str().unwrap().rsplit('_').next().unwrap().into());
        let hunks =
            list(&culprit["hunks"], |h| format!("{}:{}", h["file"].as_str().unwrap(), h["line"]));
        format!("{tests}: {hunks}")
    };
    findings["search"]["culprits"].as_array().unwrap().iter().map(culprit).collect()
}

/// Thirty functions, each with its result on line `3 n + 2`, and one that adds them up.
fn thirty(result: impl Fn(usize) -> &'static str) -> String {
    let functions: String =
        (0..30).map(|n| format!("def f{n}():\n    return {}\n\n", result(n))).collect();
    functions + "def total():\n    return sum(globals()[f'f{n}']() for n in range(30))\n"
}

#[test]
fn one_culprit_among_thirty_hunks_takes_few_runs() {
    let test = format!("{CASE}    def test_total(self): assert lib.total() == 60\n");
    let project = committed(&[("lib.py", &thirty(|_| "2")), ("test_lib.py", &test)]);
    project.write("lib.py", thirty(|n| if n == 11 { "1 * 1" } else { "1 + 1" }));
    let found = findings(&project, QUICK);
    assert_eq!(culprits(&found), ["total: lib.py:35"]);
    let search = &found["search"];
    assert_eq!((&search["base"], &search["hunks"]), (&json!("HEAD"), &json!(30)));
    assert!(search["runs"].as_u64().unwrap() <= 9, "{search}");

    let told = project.crosstab("why --last").stdout;
    let fact = "This edit makes test_lib.T.test_total fail\n   lib.py:35\n   - return 2\n   + return 1 * 1\n";
    assert!(told.contains(fact) && told.contains("1. lib.py:35"));
}

#[test]
fn hunks_that_belong_together_new_files_and_new_tests() {
    let lib = "def low():\n    return 1\n\ndef high():\n    return 9\n\ndef name():\n    return 'a'\n\n\
               def size():\n    return 3\n";
    let tests = &format!("{CASE}    def test_order(self): assert lib.low() < lib.high()\n");
    let project = committed(&[("lib.py", lib), ("test_lib.py", tests)]);
    project.shell("git switch -qc work");
    project
        .write("lib.py", lib.replace("return 1", "return 6").replace("return 3", "return 1 + 2"));
    project.shell(COMMIT);
    let edited = fs::read_to_string(project.path("lib.py")).unwrap();
    let edited = edited.replace("return 9", "return 5").replace("'a'", "tidy('a')");
    project.write(
        "lib.py",
        format!("from helper import tidy\n{edited}\ndef fresh():\n    return 0\n"),
    );
    project.write("helper.py", "def tidy(text):\n    return text.upper()\n");
    let more = "    def test_name(self): assert lib.name() == 'a'\n    def test_fresh(self): assert lib.fresh() == 1\n";
    project.write("test_lib.py", format!("{tests}{more}"));

    let found = findings(&project, &format!("--since main {QUICK}"));
    assert_eq!(
        culprits(&found),
        ["name: helper.py:1 lib.py:1 lib.py:9", "order: lib.py:3 lib.py:6"]
    );
    assert_eq!(found["search"]["never_passed"], json!(["test_lib.T.test_fresh"]));
    // With no revision named, the last commit is tried first.
    assert_eq!(culprits(&findings(&project, QUICK))[1], "order: lib.py:6");
}

const SHOP: &str = "\
LIMIT = 10

class Base:
    def fee(self, total):
        return 5

class Shop(Base):
    __free = 0

    def fee(self, total):
        size = abs(total)
        if size > LIMIT:
            return self.__free
        return super().fee(total)
";
const SHOP_TESTS: &str = "\
import os, unittest
from shop import Shop
with open(os.environ['MARKER'], 'a') as file:
    print('started', file=file)
class T(unittest.TestCase):
    def test_edge(self): self.assertEqual(Shop().fee(10), 0)
    def test_below(self): self.assertEqual(Shop().fee(9), 5)
    def test_refund(self): self.assertEqual(Shop().fee(-11), 0)
";

fn cures_the_edge_in_forks(command: &str) {
    let project = project(&[("shop.py", SHOP), ("test_shop.py", SHOP_TESTS)]);
    let before = project.files();
    let found = findings(&project, &format!("{UNSEALED} -- {command}"));
    let lead = &found["leads"][0];
    assert_eq!((&lead["line"], &lead["spared"]), (&json!(12), &json!(2)));
    assert_eq!(lead["added"], json!(["        if size >= LIMIT:"]));
    // Forcing the condition cures the failure too, but breaks a passing test.
    assert!(found["helped"].as_u64() > Some(found["leads"].as_array().unwrap().len() as u64));
    // Only the constant's mutants need a start of their own.
    let starts = fs::read_to_string(project.path("../marker")).unwrap().lines().count() as u64;
    assert!(found["mutants"].as_u64().unwrap() >= starts + 10, "{starts} starts");
    assert!(project.sources() == before);

    let told = project.crosstab("why --last").stdout;
    assert!(told.contains("Hints, not fixes") && told.contains("+ if size >= LIMIT:"));
    assert!(told.contains("1. shop.py:12"));
    let ranked = project.crosstab("locate .crosstab/last.xtab -m metallaxis --top 2");
    assert!(ranked.exits(0).stdout.contains("shop.py:12"));
}

#[test]
fn pytest_mutants_run_in_forks() {
    cures_the_edge_in_forks("pytest -q");
}

#[test]
fn unittest_mutants_run_in_forks() {
    cures_the_edge_in_forks("python -m unittest");
}

#[test]
fn a_process_with_threads_is_not_forked() {
    let lib = "from concurrent.futures import ThreadPoolExecutor\n\
               POOL = ThreadPoolExecutor(1)\nPOOL.submit(int).result()\n\
               def fee(size):\n    return 8 if size > 10 else 5\n\
               def quote(size):\n    return POOL.submit(fee, size).result()\n";
    let tests = [("small", 1, 5), ("big", 11, 8), ("edge", 10, 8)].map(|(name, size, fee)| {
        format!("    def test_{name}(self): assert lib.quote({size}) == {fee}\n")
    });
    let tests = format!("{CASE}{}", tests.concat());
    let found = findings(&project(&[("lib.py", lib), ("test_lib.py", &tests)]), QUICK);
    assert_eq!(found["leads"][0]["added"], json!(["    return 8 if size >= 10 else 5"]));
}

#[test]
fn an_install_that_leads_to_the_project_leads_to_the_copy() {
    let project = project(&[("code/shop.py", SHOP), ("tests/test_shop.py", SHOP_TESTS)]);
    project.shell(
        "python -m venv --without-pip .venv && site=$(echo .venv/lib/*/site-packages) && \
         echo \"$PWD/code\" > $site/shop.pth",
    );
    let found =
        findings(&project, &format!("{UNSEALED} -- .venv/bin/python -m unittest discover tests"));
    assert_eq!(found["leads"][0]["file"], "code/shop.py");
}

/// With its first condition forced true, each function runs away. None does so without bound.
const HAZARDS: &str = "\
import os, time
def loops(n):
    if n < 0:
        while True: pass
    return n
def sleeps(n):
    if n < 0:
        time.sleep(300)
    return n
def eats(n):
    if n < 0:
        kept = [b'x' * (1 << 27) for _ in range(24)]
        time.sleep(300)
    return n
def forks(n):
    if n < 0:
        for _ in range(130):
            if os.fork() == 0:
                with open(os.environ['MARKER'], 'a') as file:
                    print(os.getpid(), file=file)
                time.sleep(300)
                os._exit(0)
        time.sleep(300)
    return n
";

fn is_running(process: &str) -> bool {
    let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", process]).output();
    !matches!(state.unwrap().stdout.trim_ascii(), [] | [b'Z', ..])
}

fn wait_until(is_so: impl Fn() -> bool) {
    assert!((0..6000).any(|_| is_so() || (sleep(Duration::from_millis(20)), false).1));
}

#[test]
fn mutants_that_loop_sleep_eat_memory_or_fork_are_stopped() {
    let test = "from lib import *\ndef test_all(): assert loops(1) + sleeps(1) + eats(1) + forks(1) == 9\n";
    let project = project(&[("lib.py", HAZARDS), ("test_lib.py", test)]);
    let found = findings(&project, &format!("{UNSEALED} -- pytest -q"));
    assert!(found["mutants"].as_u64() > Some(20) && found["untried"] == 0);
    let forked = fs::read_to_string(project.path("../marker")).unwrap();
    assert!(forked.lines().count() > 0);
    wait_until(|| !forked.lines().any(is_running));
}

/// Starts experiments whose first variant of any effect tells its process and the worker's folder,
/// and waits. It uses a socket, which a seal leaves within reach.
fn stuck(line: &str) -> (Project, Child, String) {
    let test = "\
import os, socket, time, lib
def test_answer():
    if lib.answer() != 41:
        told = socket.socket(socket.AF_UNIX)
        told.connect(os.environ['MARKER'])
        told.sendall(f\"{os.getpid()} {os.environ['CROSSTAB_WORKER']}\\n\".encode())
        time.sleep(300)
    assert False
";
    let project = committed(&[("lib.py", "def answer():\n    return 42\n"), ("test_lib.py", test)]);
    project.write("lib.py", "def answer():\n    return 41\n");
    let mut command = project.command(env!("CARGO_BIN_EXE_crosstab"));
    let listener = UnixListener::bind(project.path("../marker")).unwrap();
    listener.set_nonblocking(true).unwrap();
    let child = command.args(line.split(' ')).stdout(Stdio::piped()).spawn().unwrap();
    let (told, mut noted) = (OnceCell::new(), String::new());
    wait_until(|| listener.accept().is_ok_and(|(stream, _)| told.set(stream).is_ok()));
    BufReader::new(told.get().unwrap()).read_line(&mut noted).unwrap();
    (project, child, noted)
}

#[test]
fn a_kill_in_mid_experiment_leaves_the_tree_as_it_was_and_nothing_behind() {
    let (project, mut child, noted) =
        stuck(&format!("why {AMPLE} -- pytest -q -p no:cacheprovider"));
    child.kill().unwrap();
    child.wait().unwrap();
    let (process, copy) = noted.trim_end().split_once(' ').unwrap();
    wait_until(|| !is_running(process) && !fs::exists(copy).unwrap());
    assert_eq!(project.attempt("git status --porcelain --ignored").1, " M lib.py\n");
    assert_eq!(
        fs::read_to_string(project.path("lib.py")).unwrap(),
        "def answer():\n    return 41\n"
    );
}

#[test]
fn ctrl_c_gives_the_answer_so_far() {
    let (project, child, _) = stuck(&format!("why {AMPLE} -- pytest -q"));
    project.shell(&format!("kill -INT {}", child.id()));
    let done = child.wait_with_output().unwrap();
    let told = String::from_utf8(done.stdout).unwrap();
    assert_eq!(done.status.code(), Some(1));
    assert!(told.contains("1. lib.py:2") && told.contains("no time to finish"), "{told}");
}

#[test]
fn the_budget_ends_the_work_and_nothing_runs_unasked() {
    let project = project(&[("shop.py", SHOP), ("test_shop.py", SHOP_TESTS)]);
    let answer =
        |line: &str| -> Value { serde_json::from_str(&project.crosstab(line).stdout).unwrap() };
    assert_eq!(answer("why --format json -- pytest -q")["experiments"], Value::Null);
    assert_eq!(fs::read_to_string(project.path("../marker")).unwrap(), "started\n");
    assert!(
        answer("why --last --experiments=0.001 --format json")["experiments"]["untried"].as_u64()
            > Some(0)
    );
    project.write("shop.py", format!("{SHOP}\n"));
    project.crosstab("why --last --experiments").exits(2).says("shop.py: it has changed");
}

#[test]
fn a_failure_that_needs_another_test_gets_no_experiment() {
    let lib = "seen = []\ndef count():\n    seen.append(1)\n    return len(seen)\n";
    let tests = "import lib\ndef test_a(): lib.count()\ndef test_b(): assert lib.count() == 1\n";
    let project = committed(&[("lib.py", &lib.replace("len(seen)", "1")), ("test_lib.py", tests)]);
    project.write("lib.py", lib);
    let done = project.crosstab(&format!("why {AMPLE} -- pytest -q"));
    done.exits(1).says("does not fail in the same way when run alone");
    assert!(!done.stdout.contains("makes test_lib") && !done.stdout.contains("Leads"));
}
