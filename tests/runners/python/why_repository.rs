//! The project of `crosstab why` is the repository, with its sibling packages and submodules.

use crate::support::project::Project;

const RATES: &str = "def rate(n):\n    base = 5\n    return base + n\n";
const TESTS: &str = "import rates, vendored\ndef test_rate(): assert rates.rate(1) == 6\n\
    def test_one(): assert vendored.one() == 1\ndef test_idle(): pass\n";

/// `app` has the tests and the submodule `vendor`, and imports from `shared` beside it.
fn repository() -> Project {
    let project = Project::of(&[
        ("../dependency/vendored.py", "def one():\n    return 1\n"),
        ("shared/rates.py", RATES),
        ("other/rates.py", RATES),
        ("app/pytest.ini", "[pytest]\npythonpath = ../shared vendor\n"),
        ("app/test_app.py", TESTS),
    ])
    .with("PYTHONDONTWRITEBYTECODE", "1");
    project.shell("cd ../dependency && git init -q && git add -A && git commit -qm base");
    project.shell("git init -qb main && git -c protocol.file.allow=always submodule add -q \"$PWD/../dependency\" app/vendor");
    project.commit();
    project
}

#[test]
fn a_sibling_package_has_its_source_its_change_and_its_experiments() {
    let project = repository();
    project.write("shared/rates.py", RATES.replace("= 5", "= 6"));
    project.write("other/rates.py", RATES.replace("+ n", "- n"));
    let ran = project.sh("cd app && crosstab why --experiments=20 -f json -- pytest -q");
    let answer = ran.exits(1).json();
    let top = &answer["suspects"][0];
    assert_eq!(
        (&top["element"], &top["text"]),
        (&"../shared/rates.py:2".into(), &"    base = 6".into())
    );
    assert_eq!(answer["changed"][0]["lines"].as_array().unwrap().len(), 1, "not the namesake's");
    let hunks = &answer["experiments"]["search"]["culprits"][0]["hunks"];
    assert_eq!((&hunks[0]["file"], &hunks[1]), (&"../shared/rates.py".into(), &().into()));
    assert!(answer["experiments"]["mutants"].as_u64() > Some(0));
    project.sh("cd app && crosstab why --last -f github").prints("file=shared/rates.py,line=2");
    project.sh("cd app && crosstab why --last -f quickfix").prints("../shared/rates.py:2:");
}

#[test]
fn an_edit_in_a_submodule_is_part_of_the_change() {
    let project = repository();
    project.write("app/vendor/vendored.py", "def one():\n    return 2\n");
    for line in [
        "cd app && crosstab why --once -f json -- pytest -q",
        "(cd app/vendor && git commit -qam edit) && crosstab why --once --since HEAD -f json -- pytest -q app",
    ] {
        let answer = project.sh(line).exits(1).json();
        assert!(answer["changed"][0]["file"].as_str().unwrap().ends_with("vendor/vendored.py"));
        assert_eq!(answer["changed"][0]["lines"][0]["text"], "    return 2");
    }
}
