//! Through any sequence of edits, `crosstab why` has the status and the failing tests of bare pytest.
//!
//! The project has what no coverage can follow: a cached function, code that runs at import, a
//! docstring and a signature that tests read, data, the environment, an ignored file, a sibling
//! package, a submodule, and tests that depend on their order.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::project::Project;

const LIB: &str = r#"import functools
USERS = {}
def start():
    return 1  # import
FIRST = start()
@functools.cache
def table():
    return 1  # cached
def plain():
    return 1  # plain
def export(rows=1):  # signature
    """1  # docstring"""
def add(name):
    USERS[name] = 1  # state
"#;

const TESTS: &str = "\
import inspect, os, pathlib, lib, local, rates, vendored
def read(path): return int(pathlib.Path(path).read_text().split()[0])
def test_fills_cache(): lib.table()
def test_cached(): assert lib.table() == 1
def test_import(): assert lib.FIRST == 1
def test_plain(): assert lib.plain() == 1
def test_signature(): assert inspect.signature(lib.export).parameters['rows'].default == 1
def test_docstring(): assert lib.export.__doc__[0] == '1'
def test_adds(): lib.add('ann')
def test_needs_the_last(): assert lib.USERS['ann'] == 1
def test_is_spoilt_by_it(): assert not lib.USERS or lib.plain() == 1
def test_data(): assert read('data.txt') == 1
def test_environment(): assert os.environ['SCALE'] == '1'
def test_ignored(): assert local.K == 1
def test_sibling(): assert rates.rate() == 1
def test_submodule(): assert vendored.one() == 1
def test_submodule_data(): assert read('vendor/small.txt') == 1
";

/// Each file, and the mark on its line whose digit an edit switches between 1 and 2.
const PLACES: [(&str, &str); 12] = [
    ("app/lib.py", "import\n"),
    ("app/lib.py", "cached"),
    ("app/lib.py", "plain"),
    ("app/lib.py", "signature"),
    ("app/lib.py", "docstring"),
    ("app/lib.py", "state"),
    ("app/data.txt", "data"),
    ("../scale.sh", "environment"),
    ("app/local.py", "ignored"),
    ("shared/rates.py", "sibling"),
    ("app/vendor/vendored.py", "submodule"),
    ("app/vendor/small.txt", "data"),
];

fn repository() -> Project {
    let project = Project::of(&[
        ("../dependency/vendored.py", "def one():\n    return 1  # submodule\n"),
        ("../dependency/small.txt", "1 # data\n"),
        ("../scale.sh", "export SCALE=1 # environment\n"),
        (".gitignore", "local.py\n"),
        ("shared/rates.py", "def rate():\n    return 1  # sibling\n"),
        ("app/pytest.ini", "[pytest]\npythonpath = ../shared vendor\n"),
        ("app/data.txt", "1 # data\n"),
        ("app/local.py", "K = 1  # ignored\n"),
        ("app/lib.py", LIB),
        ("app/test_app.py", TESTS),
    ])
    .with("PYTHONDONTWRITEBYTECODE", "1")
    .with("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
    project.shell("cd ../dependency && git init -q && git add -A && git commit -qm base");
    project.shell("git init -qb main && git -c protocol.file.allow=always submodule add -q \"$PWD/../dependency\" app/vendor");
    project.commit();
    project
}

fn switch(project: &Project, place: usize) {
    let (file, mark) = PLACES[place];
    let switched = |line: &str| match line.contains(&format!("# {mark}")) {
        true if line.contains('1') => line.replace('1', "2"),
        true => line.replace('2', "1"),
        false => line.to_owned(),
    };
    project.write(file, String::from_iter(project.read(file).split_inclusive('\n').map(switched)));
}

/// Compares the two, and returns whether the suite is green.
fn agrees(project: &Project, arguments: &str) -> bool {
    let there = |line: &str| project.sh(&format!(". ../scale.sh; cd app; {line}"));
    let bare = there("pytest -q --tb=no -rf");
    let failed =
        bare.stdout.lines().filter_map(|line| line.strip_prefix("FAILED ")?.split(' ').next());
    let failed = BTreeSet::from_iter(failed.map(String::from));
    let why = there(&format!("crosstab why -f json {arguments}"));
    assert_eq!((why.status, why.failures().into_keys().collect()), (bare.status, failed.clone()));
    assert_eq!(why.json()["tests"]["passed"], 15 - failed.len());
    failed.is_empty()
}

#[test]
fn each_edit_is_seen_after_a_green_run_and_after_a_red_one() {
    let project = repository();
    assert!(agrees(&project, "-- pytest -q"));
    for place in (0..PLACES.len()).rev() {
        switch(&project, place);
        assert!(!agrees(&project, ""));
    }
    (0..PLACES.len()).for_each(|place| switch(&project, place));
    assert!(agrees(&project, ""));
}

#[test]
fn random_edits_never_part_why_from_pytest() {
    let config = Config {
        cases: 3,
        rng_seed: RngSeed::Fixed(9),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    };
    let step =
        (prop::collection::vec(0..PLACES.len(), 0..3), prop::bool::weighted(0.3), any::<bool>());
    let ran = TestRunner::new(config).run(&prop::collection::vec(step, 5), |steps| {
        let (project, mut edited) = (repository(), Vec::new());
        agrees(&project, "-- pytest -q");
        for (places, mends, names_command) in steps {
            let places = if mends { std::mem::take(&mut edited) } else { places };
            places.iter().for_each(|&place| switch(&project, place));
            edited.extend(places.into_iter().filter(|_| !mends));
            let is_green = agrees(&project, if names_command { "-- pytest -q" } else { "" });
            prop_assert!(is_green || !mends);
        }
        Ok(())
    });
    ran.unwrap();
}
