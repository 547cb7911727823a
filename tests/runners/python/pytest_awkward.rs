//! Python projects on which measuring could change a verdict, lose a line or credit a wrong one.

use super::pytest::failing;
use crate::support::project::Project;

const CALC: &str =
    "def work(a):\n    return a + 2  # work\n\ndef unused():\n    return 1  # unused\n";

fn with_tests(tests: &str) -> Project {
    let project = Project::empty();
    project.write("calc.py", CALC);
    project.write("test_a.py", format!("import calc, pytest\n{tests}"));
    project
}

#[test]
fn tests_that_disturb_the_interpreter_get_the_bare_command_s_verdicts() {
    let project = with_tests(
        r#"import os, subprocess, sys, threading
from unittest import mock
def test_mocks_the_disk():
    with mock.patch("os.lstat") as lstat, mock.patch("builtins.open") as opened, mock.patch("os.open") as raw:
        assert calc.work(1) and not (lstat.called or opened.called or raw.called)
def test_clears_the_environment():
    with mock.patch.dict(os.environ, clear=True): calc.work(1)
def test_moves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path); calc.work(1)
def test_thread():
    thread = threading.Thread(target=calc.work, args=[1]); thread.start(); thread.join()
def test_runs_pytest(tmp_path):
    (tmp_path / "test_inner.py").write_text("def test_inner(): assert 0")
    assert pytest.main(["-qq", "-rN", str(tmp_path)]) == 1
    assert subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, env={}).returncode == 1
@pytest.fixture
def spoils():
    yield
    raise OSError
def test_teardown(spoils): pass
@pytest.mark.xfail(strict=True)
def test_strict(): pass
@pytest.mark.xfail
def test_expected(): assert 0
@pytest.mark.parametrize("text", ["a|b", "ü\n", "::"])
def test_names(text): assert text != "::"
def test_exits(): sys.exit(0)
"#,
    );
    let ran = project.agrees_with_bare("pytest -W error", failing);
    assert_eq!((ran.totals(), ran.ran("calc.py", "work")), ((4, 7), (0, 4)));
    assert_eq!(ran.counts()["calc.py:5"], [0, 0, 4, 7], "a line that never ran is listed");
}

#[test]
fn a_run_that_fails_outside_its_tests_fails() {
    let project = with_tests("def test_fine(): calc.work(1)\n");
    project.agrees_with_bare("pytest --cov=calc --cov-fail-under=99", failing).exits(1);
    project.agrees_with_bare("pytest --cov=calc --cov-fail-under=50", failing).exits(0);
    project.write("conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 1\n");
    project.agrees_with_bare("pytest", failing).exits(1).says("though no test failed");
}

#[test]
fn what_only_words_a_failure_is_not_credited() {
    let project = Project::hazards("python-wording");
    let ran = project.run("-- pytest --showlocals -vv");
    for (mark, expected) in [("worded", (1, 1)), ("explained", (0, 0)), ("closed", (12, 1))] {
        assert_eq!(ran.ran("money.py", mark), expected, "{mark}");
    }
    assert!(ran.ran("money.py", "compared").0 >= 4);
    ran.says("there is Money(1)");
}

#[test]
fn a_pool_s_workers_neither_hang_nor_lose_their_lines() {
    let project = with_tests(
        r#"import multiprocessing as mp
@pytest.mark.parametrize("n", range(30))
def test_fork(n):
    with mp.get_context("fork").Pool(2) as pool: assert pool.map(calc.work, [1, 2]) == [3, 4]
@pytest.mark.parametrize("n", range(2))
def test_spawn(n):
    with mp.get_context("spawn").Pool(2) as pool: assert pool.map(calc.work, [1]) == [2]
"#,
    );
    assert_eq!(project.run("-- pytest").exits(1).ran("calc.py", "work"), (2, 30));
}

#[test]
fn the_settings_of_coverage_py_are_followed() {
    let project = with_tests("import other\ndef test_a(): assert calc.work(other.one()) == 0\n");
    project.write("other.py", "def one():\n    return 1  # one\n");
    let seen = || {
        let ran = project.run("-- pytest");
        [ran.ran("calc.py", "work").0, ran.ran("other.py", "one").0]
    };
    project.write("pyproject.toml", "[tool.coverage.run]\nomit = [\"*/oth*.py\"]\n");
    assert_eq!(seen(), [1, 0]);
    project.write("setup.cfg", "[coverage:run]\nbranch = True\nsource =\n    ${UNSET-other}\n");
    assert_eq!(seen(), [0, 1]);
    assert!(project.run("--by branch -- pytest").exits(1).stdout.contains("to exit"));
}

#[test]
fn a_file_that_does_not_import_need_not_stop_the_ranking() {
    let project = with_tests("def test_a(): assert calc.work(1) == 0\n");
    project.write("test_extra.py", "import not_installed\n");
    let ran = project.run("-- pytest --continue-on-collection-errors");
    ran.exits(1).says("warning: collecting test_extra.py failed");
    assert_eq!(ran.ran("calc.py", "work"), (1, 0));
}

#[test]
fn a_time_out_is_said_to_be_ours() {
    let project = with_tests("import time\ndef test_slow(): time.sleep(calc.work(60))\n");
    let said = "the only failure is a time-out that Crosstab set";
    project.crosstab("run --timeout 3 -- pytest").exits(1).says(said);
    for format in ["json", "markdown"] {
        let ran = project.crosstab(&format!("run --timeout 3 --format {format} -- pytest"));
        assert!(ran.stdout.contains(said), "{format}");
    }
}

#[test]
fn tests_that_share_no_line_get_no_warning_and_no_pass_lists_only_what_ran() {
    let tests: String = (0..5).map(|n| format!("def test_{n}():\n    assert {n} < 5\n")).collect();
    let project = with_tests(&format!("{tests}def test_work(): assert calc.work(1) == 0\n"));
    assert!(!project.run("-- pytest").exits(1).stderr.contains("warning"));
    let table = project.crosstab("run --top 3 -- pytest -k work").stdout;
    assert!(table.contains("a + 2") && !table.contains("unused") && !table.contains("tie"));
}

#[test]
fn a_retry_imports_only_its_own_file() {
    let project = with_tests("def test_a(): assert calc.work(1) == 0\n");
    project.write("more/test_b.py", "open('imports', 'a').write('b')\ndef test_b(): pass\n");
    project.run("--retries 2 -- pytest").exits(1);
    assert_eq!(std::fs::read_to_string(project.path("imports")).unwrap(), "b");
}

#[test]
fn json_is_printed_when_all_pass_and_the_ranking_when_it_cannot_be_kept() {
    let project = with_tests(
        "import os\ndef test_a(): assert calc.work(1)\n\
         def test_b():\n    os.mkdir('run.xtab')\n    assert not calc.work(1)\n",
    );
    let ran = project.crosstab("run --format json -- pytest -k 'not test_b'");
    let report: serde_json::Value = serde_json::from_str(&ran.exits(0).stdout).unwrap();
    assert!(report["tests"]["passed"] == 1 && report["suspects"] == serde_json::json!([]));

    let ran = project.crosstab("run -o run.xtab -- pytest");
    assert!(
        ran.says("run.xtab: it is not a plain file").status == 2 && ran.stdout.contains("a + 2")
    );
    assert!(!project.crosstab("run -o run.xtab -- pytest").exits(2).stderr.contains("collected"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_temporary_folder_is_named() {
    let project = with_tests(
        "@pytest.mark.parametrize('n', range(300))\ndef test_a(n): print(calc.work(n) * 'x')\n",
    );
    let crosstab = env!("CARGO_BIN_EXE_crosstab");
    for size in ["64k", "160k"] {
        let (succeeded, said) = project.attempt(&format!(
            "mkdir -p small && unshare -rm sh -c \
             'mount -t tmpfs -o size={size} tmpfs small && TMPDIR=$PWD/small \"$0\" run -- pytest' \
             '{crosstab}' 2>&1"
        ));
        assert!(!succeeded && said.contains("small is full"), "{size}: {said}");
    }
}
