//! `crosstab run` with a command that starts the runner, and with no command.

use super::pytest::failing;
use crate::support::project::Project;

fn python_project() -> Project {
    let project = Project::empty();
    project.write("src/calc/__init__.py", "def add(a, b):\n    return a - b  # wrong\n");
    project.write(
        "tests/test_calc.py",
        "from calc import add\ndef test_add(): assert add(1, 1) == 2\ndef test_zero(): assert add(1, 0)\n",
    );
    project
}

#[test]
fn make_may_set_the_python_path() {
    let project = python_project();
    project.write("Makefile", "pytest:\n\tPYTHONPATH=src pytest\n");
    let ran = project.agrees_with_bare("make pytest", failing);
    assert_eq!(ran.ran("src/calc/__init__.py", "wrong"), (1, 1));
}

#[test]
fn tox_may_choose_the_variables() {
    let project = python_project();
    let pytest = project.attempt("command -v pytest").1;
    // Where `CI` is set, tox lists the packages, by default with a pip that is left out here.
    project.write(
        "tox.ini",
        format!(
            "[testenv]\nskip_install = true\nallowlist_externals = *\n\
             list_dependencies_command = true\nset_env = PYTHONPATH = src\ncommands = {pytest}"
        ),
    );
    let project = project.with("VIRTUALENV_NO_SEED", "1");
    assert_eq!(project.run("-- tox").exits(1).ran("src/calc/__init__.py", "wrong"), (1, 1));
}

#[test]
fn a_script_s_other_steps_count_and_a_later_pass_hides_no_failure() {
    let project = Project::empty();
    project.write("test_mode.py", "import os\ndef test_mode(): assert 'BAD' not in os.environ\n");
    project.write("lint.sh", "pytest\nexit 3\n");
    project.agrees_with_bare("sh lint.sh", failing).exits(1).says("status 3 though no test failed");
    project.write("twice.sh", "BAD=1 pytest\nstatus=$?\npytest\nexit $status\n");
    project.agrees_with_bare("sh twice.sh", failing).exits(1);
}

#[test]
fn one_script_may_test_two_languages() {
    let project = python_project();
    project.write("engine/Cargo.toml", "[package]\nname = \"engine\"\nedition = \"2021\"\n");
    project.write(
        "engine/src/lib.rs",
        "pub fn answer() -> u32 {\n    41 // wrong\n}\n#[test]\nfn answers() { assert_eq!(answer(), 42) }\n",
    );
    project.write("pytest.ini", "[pytest]\npythonpath = src\n");
    project.write("all.sh", "cargo locate-project\npytest\ncd engine && cargo test --lib\n");
    let ran = project.run("-- sh all.sh");
    assert_eq!(ran.exits(1).totals(), (2, 1));
    assert_eq!(ran.ran("engine/src/lib.rs", "wrong"), (1, 0));
    assert_eq!(ran.ran("src/calc/__init__.py", "wrong"), (1, 1));
}

#[test]
fn the_command_is_worked_out_and_a_refusal_speaks_of_the_project_s_language() {
    let project = Project::planted("python");
    project.run("").exits(1).says("Running `pytest`.");
    let ran = project.run("-- python -c pass");
    ran.exits(2).says("started no test runner").says("`python -m unittest`");
    assert!(!ran.stderr.contains("gcov"));
    Project::empty().run("").exits(2).says("nothing in this folder says").says("`cargo test`");
}
