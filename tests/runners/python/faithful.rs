//! A variant behaves as the project does, and where it cannot, experiments claim nothing.

use serde_json::{Value, json};

use crate::support::project::Project;

const WHY: &str = "why --experiments=600 --format json";
const FEE: &str =
    "def fee(size):\n    base = 5\n    if size > 10:\n        return base + 3\n    return base\n";
const SMALL: &str = "import os, pathlib, subprocess, uuid, pytest\nfrom lib import fee\n\
                     def test_small(): assert fee(1) == 5\n";

fn project(files: &[(&str, &str)]) -> Project {
    Project::of(files).with("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
}

/// A committed project whose test `big` has this body, and whose `lib.py` has then been broken.
fn broken(folder: &str, body: &str, shell: &str) -> Project {
    let [lib, test] = ["lib.py", "test_lib.py"].map(|name| format!("{folder}{name}"));
    let project = project(&[(&lib, FEE), (&test, &format!("{SMALL}{body}\n"))]);
    project.shell(shell);
    project.commit();
    project.write(lib, FEE.replace("+ 3", "+ 4"));
    project
}

/// The places of the culprits' hunks.
fn culprits(answer: &Value) -> Vec<String> {
    let culprits = answer["experiments"]["search"]["culprits"].as_array().unwrap();
    let hunks = culprits.iter().flat_map(|culprit| culprit["hunks"].as_array().unwrap());
    hunks.map(|hunk| format!("{}:{}", hunk["file"].as_str().unwrap(), hunk["line"])).collect()
}

/// Under each seal, a shell line that ends in `crosstab` names the edit, and mutates nothing else.
fn names_the_edit(project: &Project, start: &str) {
    for seal in ["overlay", "landlock"] {
        let ran = project.sh(&format!("export CROSSTAB_SEAL={seal}; {start} {WHY} -- pytest -q"));
        let answer = ran.exits(1).says("This edit makes test_lib.py::test_big").json();
        assert_eq!(culprits(&answer), ["lib.py:4"]);
        let found = &answer["experiments"];
        assert_eq!(found["leads"][0]["added"], json!(["        return base + 3"]));
        assert!(found["mutants"].as_u64() <= Some(10) && found["leads"][0]["whole_suite"] == true);
    }
}

#[test]
fn a_test_may_ask_git() {
    let body = "def test_big():\n    subprocess.run(['git', 'describe', '--always'], check=True)\n    assert fee(11) == 8";
    names_the_edit(&broken("", body, "true"), "crosstab");
}

#[test]
fn a_test_may_read_a_sibling_folder() {
    let body = "def test_big(): assert fee(int(open('../samples/size').read())) == 8";
    let project = broken("service/", body, "mkdir samples; echo 11 >samples/size");
    names_the_edit(&project, "cd service; crosstab");
}

#[test]
fn a_link_keeps_its_text() {
    let body =
        "def test_big():\n    assert os.readlink('current') == 'v2'\n    assert fee(11) == 8";
    names_the_edit(&broken("", body, "touch v2; ln -s v2 current"), "crosstab");
}

#[test]
fn a_test_s_name_may_hold_the_project_s_path() {
    let body =
        "@pytest.mark.parametrize('path', [__file__])\ndef test_big(path): assert fee(11) == 8";
    names_the_edit(&broken("", body, "true"), "crosstab");
}

#[test]
fn a_variable_may_name_the_project_through_a_link() {
    let body =
        "def test_big():\n    open(os.environ['DATA'] + '/a.tmp', 'w')\n    assert fee(11) == 8";
    let project = broken("", body, "mkdir data; echo data >.gitignore; ln -s \"$PWD\" ../link");
    names_the_edit(&project, "cd ../link; export DATA=$PWD/data; crosstab");
}

#[test]
fn ignored_data_is_not_copied_and_may_be_unreadable() {
    let data = "mkdir -p data .locked/in; truncate -s 2G data/big; chmod 0 .locked; printf 'data\\n.locked' >.gitignore";
    let body = "def test_big():\n    assert os.path.getsize('data/big')\n    assert fee(11) == 8";
    let project = broken("", body, data);
    // With no privilege, even root cannot read the folder.
    names_the_edit(&project, "ulimit -f 100000; unshare --map-user=1000 --map-group=1000 \"$0\"");
    project.shell("chmod 700 .locked");
}

#[test]
fn a_source_that_is_imported_through_a_link_goes_by_its_own_path() {
    let body = "def test_big(): assert fee(11) == 8";
    let project = project(&[("src/lib.py", FEE), ("tests/test_lib.py", &format!("{SMALL}{body}"))]);
    project.shell("echo build >.gitignore; mkdir build; ln -s \"$PWD/src/lib.py\" build");
    project.commit();
    project.write("src/lib.py", FEE.replace("+ 3", "+ 4"));
    for seal in ["overlay", "landlock"] {
        let line = format!(
            "export CROSSTAB_SEAL={seal} PYTHONPATH=\"$PWD/build\"; crosstab {WHY} -- pytest -q"
        );
        let answer = project.sh(&line).json();
        assert_eq!(answer["causes"][0]["functions"][0]["element"], "src/lib.py:4");
        assert_eq!(answer["experiments"]["leads"][0]["file"], "src/lib.py");
    }
}

#[test]
fn a_source_in_latin_1_has_mutants_that_keep_its_bytes() {
    let test = "from lib import fee\ndef test_small(): assert fee(9, 'caf\\xe9') == 5\n\
                def test_edge(): assert fee(10, 'caf\\xe9') == 8\n";
    let project = project(&[("test_lib.py", test)]);
    let lib = b"# -*- coding: latin-1 -*-\ndef fee(size, shop):\n    if shop == 'caf\xe9' and size > 10:\n        return 8\n    return 5\n";
    project.write("lib.py", lib);
    let answer = project.crosstab(&format!("{WHY} -- pytest -q")).json();
    assert_eq!(
        answer["experiments"]["leads"][0]["added"][0],
        "    if shop == 'café' and size >= 10:"
    );
}

#[test]
fn nothing_is_claimed_of_a_test_that_fails_differently_or_does_not_run() {
    let in_lab = "'CROSSTAB_WORKER' in os.environ";
    for (body, told) in [
        (format!("def test_big():\n    assert not {in_lab}\n    assert fee(11) == 8"), "it fails with: "),
        (format!("def test_big(): assert fee(11) + ({in_lab}) == 8"), "it fails with: "),
        (
            "@pytest.mark.parametrize('id', [uuid.uuid4().hex])\ndef test_big(id): assert fee(11) == 8".into(),
            "do not run on an unchanged variant",
        ),
    ] {
        let project = broken("", &body, "true");
        let ran = project.crosstab(&format!("{WHY} -- pytest -q"));
        assert!(ran.exits(1).prints(told).json()["experiments"].is_null());
    }
}

#[test]
fn a_failure_may_hold_a_random_value() {
    let project = broken("", "def test_big(): assert fee(11) == 8, uuid.uuid4()", "true");
    assert_eq!(culprits(&project.crosstab(&format!("{WHY} -- pytest -q")).json()), ["lib.py:4"]);
}

#[test]
fn no_edit_is_blamed_for_a_flaky_test() {
    // Whatever the code, it passes in the second run of the experiments, and in no other.
    let body = "def test_big():\n    fee(11)\n    if 'CROSSTAB_WORKER' in os.environ:\n        \
                with open('runs', 'a') as runs: runs.write('x')\n    \
                is_lucky = os.path.exists('runs') and os.path.getsize('runs') == 2\n    assert is_lucky";
    let project = broken("", body, "true");
    let ran = project.crosstab(&format!("{WHY} -- pytest -q"));
    assert!(culprits(&ran.prints("both passes and fails on the same code").json()).is_empty());
}

#[test]
fn no_hint_breaks_a_test_that_reads_a_cached_value() {
    let room = "import functools\n@functools.cache\ndef limit():\n    most = 10\n    return most\n\
                def fits(n):\n    return n <= limit()\ndef spare(n):\n    return limit() - n\n";
    let tests = "from room import *\ndef test_fits(): assert not fits(10)\ndef test_spare(): assert spare(3) == 7\n";
    let project = project(&[("room.py", room), ("test_room.py", tests)]);
    let answer = project.crosstab(&format!("{WHY} -- pytest -q")).json();
    let leads = answer["experiments"]["leads"].as_array().unwrap();
    assert!(
        !leads.is_empty() && leads.iter().all(|it| it["line"] == 7 && it["whole_suite"] == true)
    );
    project.crosstab("why --last").prints("and break no other");
}

#[test]
fn a_hint_is_not_said_to_break_nothing_if_a_test_could_not_run_on_it() {
    let test = format!(
        "{SMALL}def test_big(): assert fee(10) == 8\ndef test_real(): assert 'CROSSTAB_WORKER' not in os.environ\n"
    );
    let project = project(&[("lib.py", FEE), ("test_lib.py", &test)]);
    let ran = project.crosstab("why --experiments=600 -- pytest -q");
    ran.prints("Hints, not fixes").prints("they may break others");
    assert!(!ran.stdout.contains("break no other") && !ran.stdout.contains("broke nothing"));
}

#[test]
fn new_code_that_the_culprit_switches_to_stays_in_the_report() {
    let project = broken("", "def test_big(): assert fee(11) == 8", "true");
    project.write("lib.py", format!("import rates\n{FEE}"));
    project.write("rates.py", "def surcharge():\n    return 4\n");
    project.shell("git switch -qc work && git add -A && git commit -qm rates");
    project.write("lib.py", format!("import rates\n{}", FEE.replace('3', "rates.surcharge()")));
    let ran = project.crosstab("why --experiments=600 -- pytest -q");
    ran.prints("fail\n   lib.py:5\n")
        .prints("rates.py:2")
        .prints("is new code that the edit switches to");
}

#[test]
fn memory_does_not_grow_with_the_square_of_the_hunks() {
    let lib = |value: fn(usize) -> &'static str| {
        String::from_iter((0..3000).map(|n| format!("def f{n}():\n    return {}\n", value(n))))
    };
    let test = "import lib\ndef test_all(): assert sum(getattr(lib, f'f{n}')() for n in range(3000)) == 6000\n";
    let project = project(&[("lib.py", &lib(|_| "2")), ("test_lib.py", test)]);
    project.commit();
    project.write("lib.py", lib(|n| if n == 2000 { "1" } else { "1 + 1" }));
    let peak = "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); \
                sys.exit(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10 > 150)";
    let ran = project.sh(&format!("python -c '{peak}' \"$0\" {WHY} -- pytest -q"));
    assert_eq!(culprits(&ran.exits(0).json()), ["lib.py:4002"]);
}
