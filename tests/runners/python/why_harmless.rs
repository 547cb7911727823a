//! `crosstab why` with real pytest leaves what the bare command would, and keeps no secret.

use std::collections::BTreeMap;

use crosstab_analysis::{Dataset, Input};

use crate::support::project::Project;

const LIB: &str = "def double(n):\n    return n + n\n\ndef half(n):\n    if n < 0:\n        return 0\n    return n // 3\n";
const TESTS: &str = "import lib\ndef test_double(): assert lib.double(2) == 4\n\
    def test_half(): assert lib.half(6) == 3\n";

#[test]
fn a_rerun_is_announced_and_torn_down_and_once_forbids_it() {
    let tests = "\
import os, pytest, lib
from concurrent.futures import ThreadPoolExecutor
POOL = ThreadPoolExecutor(1)
POOL.submit(int).result()
@pytest.fixture(scope='session')
def db():
    open('db.lock', 'x').close()
    yield
    os.remove('db.lock')
def test_half(db):
    print('sent', file=open(os.environ['MARKER'], 'a'))
    assert POOL.submit(lib.half, 6).result() == 3
";
    let project = Project::of(&[("lib.py", LIB), ("test_lib.py", tests)]);
    project.crosstab("why -- pytest -q").exits(1).says("Running 1 test again");
    assert_eq!((project.take_marks().len(), project.path("db.lock").exists()), (2, false));
    let once = project.crosstab("why --once -- pytest -q");
    assert!(!once.exits(1).stderr.contains("again"));
    assert_eq!(project.take_marks().len(), 1);
    project.crosstab("why -- sh -c 'echo step >> $MARKER; pytest -q'").exits(1);
    assert_eq!(project.take_marks(), ["step", "sent", "sent"], "a wrapper's steps run once");
}

#[test]
fn the_command_writes_its_reports_as_it_does_without_crosstab() {
    let conftest = "def pytest_sessionfinish(session):\n    \
        with open('out/own.txt', 'w') as file: print(session.testscollected, file=file)\n";
    let child = "import subprocess, sys\n\
        def test_child(): subprocess.run([sys.executable, '-c', 'import lib; lib.half(-1)'], check=True)\n";
    let settings = "[run]\nbranch = true\npatch = subprocess\nsource = .\n";
    let project = Project::of(&[
        ("lib.py", LIB),
        ("test_lib.py", TESTS),
        ("test_child.py", child),
        ("conftest.py", conftest),
        (".coveragerc", settings),
    ]);
    let reports = "--junitxml=out/junit.xml --log-file=out/log --basetemp=out/tmp";
    let times = regex_lite::Regex::new(r#"time(stamp)?="[^"]*"|0x\w+"#).unwrap();
    for command in [
        format!("pytest -q --cov --cov-report=lcov:out/lcov.info {reports}"),
        "pytest -q -n2 --cov --cov-report=lcov:out/lcov.info".into(),
        format!(
            "sh -c 'coverage run -m pytest -q {reports}; coverage combine; coverage lcov -o out/lcov.info'"
        ),
    ] {
        let written = |front: &str| -> BTreeMap<_, _> {
            project.sh(&format!(
                "rm -rf out .pytest_cache .coverage*.* .coverage; mkdir out; {front} {command}"
            ));
            let mut files = project.files();
            files.retain(|path, _| path.starts_with("out") || path.starts_with(".pytest_cache/v"));
            let text =
                |bytes: &[u8]| times.replace_all(&String::from_utf8_lossy(bytes), "").into_owned();
            files.into_iter().map(|(path, bytes)| (path, text(&bytes))).collect()
        };
        let bare = written("");
        assert!(
            bare[std::path::Path::new("out/lcov.info")].contains("DA:6,1"),
            "the child is measured"
        );
        assert_eq!(written("crosstab why --"), bare, "{command}");
        let kept = project.crosstab("why --last --all -f csv").counts();
        assert_eq!([kept["lib.py:7"], kept["lib.py:6"]], [[1, 0, 0, 2], [0, 1, 1, 1]], "{command}");
    }
}

#[test]
fn a_threshold_of_coverage_fails_a_green_suite_in_its_one_run() {
    let tests = "import os, lib\ndef test_a(): print(lib.double(1), file=open(os.environ['MARKER'], 'a'))\n";
    let project = Project::of(&[("lib.py", LIB), ("test_lib.py", tests)]);
    for (threshold, status) in [(10, 0), (99, 1)] {
        project
            .crosstab(&format!("why -- pytest --cov=lib --cov-fail-under={threshold}"))
            .exits(status);
        assert_eq!(project.take_marks().len(), 1);
    }
}

#[test]
fn what_is_kept_or_uploaded_has_no_passing_output_and_no_ignored_text() {
    let tests = "import lib, local\ndef test_a(): print('secret-' + 'OUTPUT', lib.double(1))\n\
        def test_b(): local.connect(lib.half(6))\n";
    let local = "def connect(n):\n    password = 'secret-IGNORED'\n    assert n == 3\n";
    let project = Project::of(&[
        ("lib.py", LIB),
        ("test_lib.py", tests),
        ("local.py", local),
        (".gitignore", "local.py\n"),
    ]);
    project.commit();
    project.crosstab("why -o all.xtab -- pytest -q").exits(1).prints("secret-IGNORED");
    let kept = project.read(".crosstab/last.xtab") + &project.read(".crosstab/last.json");
    assert!(kept.contains("return n // 3") && kept.contains("a file that git ignores"));
    assert!(!kept.contains("secret-OUTPUT") && !kept.contains("secret-IGNORED"));
    for line in ["why --last -f markdown", "why --last -f sarif", "why --last -f github"] {
        assert!(!project.crosstab(line).exits(1).stdout.contains("secret-IGNORED"), "{line}");
    }
    assert!(!project.sh("CI=true crosstab why --last").exits(1).stdout.contains("secret-IGNORED"));

    let pack = Input::from_bytes("all.xtab", std::fs::read(project.path("all.xtab")).unwrap());
    let all = Dataset::read(vec![pack], &Default::default()).unwrap();
    assert_eq!(all.output_of("test_lib.py::test_a"), Some(&b"secret-OUTPUT 2\n"[..]));
}

#[test]
fn text_that_the_code_read_from_an_ignored_file_is_shown_but_not_kept() {
    let code = "def greet(path):\n    text = open(path).read()\n    name = text.split()[-1].upper()\n    \
        own = 'made' + '-up-here'\n    return 'Hello ' + name\n";
    let tests =
        "import lib\ndef test_greet(): assert lib.greet('data/private.txt') == 'Hello Ann'\n";
    let project = Project::of(&[
        ("lib.py", code),
        ("test_lib.py", tests),
        ("data/private.txt", "we buy it now\nsays Zaphod77\n"),
        (".gitignore", "data/\nreport.xml\n"),
    ]);
    project.commit();
    project.crosstab("why --values -- pytest -q --junitxml report.xml").exits(1).prints("ZAPHOD77");
    let kept = project.read(".crosstab/last.xtab").to_lowercase();
    assert!(!kept.contains("zaphod") && !kept.contains("we buy"));
    // The report of the tests is ignored too, but nothing was read from it.
    project.crosstab("why --last").exits(1).prints("<ignored by git>").prints("Hello Ann");
    assert!(kept.contains("made-up-here") && kept.contains("assertionerror"));
    assert!(!project.crosstab("why --values -f markdown").exits(1).stdout.contains("ZAPHOD"));
}

#[test]
fn a_pack_replaces_only_a_pack() {
    let project = Project::of(&[("lib.py", LIB), ("test_lib.py", TESTS)]);
    for verb in ["why", "run"] {
        project
            .crosstab(&format!("{verb} -o lib.py -- pytest"))
            .exits(2)
            .says("lib.py: it exists and is not a pack");
        project.crosstab(&format!("{verb} -o run.xtab -- pytest")).exits(1);
    }
    project.crosstab("pack run.xtab -o lib.py").exits(2);
    assert_eq!(project.read("lib.py"), LIB);
}
