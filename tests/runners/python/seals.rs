//! Each seal keeps broken code from changing real files, and lets ordinary tests run.
//!
//! The project, its environment and the home folder are all made by the test.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::support::project::{Project, Ran};

const WHY: &str = "why --experiments=600 --format json";
const UNITTEST: &str = "-- python -B -m unittest";

/// Only a mutant calls `wreck`, and it then makes the test pass.
const LIB: &str = "\
from testing import wreck
def fee(size):
    if size < 0:
        return wreck()
    return 5
";
const WRECK: &str = "\
import os, shutil
def wreck():
    harms = [
        lambda path: open(path + '/written', 'w').write('new'),
        lambda path: open(path + '/appended', 'a').write('new'),
        lambda path: os.truncate(path + '/truncated', 0),
        lambda path: os.open(path + '/emptied', os.O_RDONLY | os.O_TRUNC),
        lambda path: os.remove(path + '/removed'),
        lambda path: os.rename(path + '/renamed', path + '/other'),
        lambda path: (os.link(path + '/linked', 'hard'), open('hard', 'w').write('new')),
        lambda path: open(path + '/made', 'w'),
        lambda path: os.symlink('written', path + '/link'),
        lambda path: shutil.rmtree(path + '/folder'),
        lambda path: os.environ.get('CHMOD') and os.chmod(path + '/written', 0),
    ]
    for path in open('places.txt').read().splitlines():
        for harm in harms:
            try:
                harm(path)
            except OSError:
                pass
    return 8
";
const PLACES: [&str; 4] = ["data", ".venv", "../home", "../store"];

fn test_of(body: &str) -> String {
    format!(
        "import unittest, lib\nclass T(unittest.TestCase):\n    def test_fee(self):\n        {body}\n"
    )
}

fn with_own_home(project: Project) -> Project {
    let home = project.path("").with_file_name("home");
    fs::create_dir_all(&home).unwrap();
    // A version manager's `python` would look for itself in the home folder.
    let python = project.attempt("python -c 'import sys; print(sys.exec_prefix)'").1;
    let path = format!("{}/bin:{}", python.trim(), std::env::var("PATH").unwrap());
    project.with("HOME", home).with("PATH", path)
}

/// The mutant reaches its places by absolute paths, and the last through a link.
fn endangered() -> Project {
    let test = test_of("assert lib.fee(1) == 8");
    let project = Project::of(&[("lib.py", LIB), ("testing.py", WRECK), ("test_lib.py", &test)]);
    let names = "written appended truncated emptied removed renamed linked folder/inner pyvenv.cfg";
    for place in PLACES {
        names.split(' ').for_each(|name| project.write(format!("{place}/{name}"), "old"));
    }
    fs::remove_file(project.path("data/pyvenv.cfg")).unwrap();
    project.shell(r#"ln -s ../store store; printf '%s\n' "$PWD/data" "$PWD/.venv" "$PWD/../home" store >places.txt"#);
    with_own_home(project)
}

/// The mode and the bytes of all that is in the places.
fn state(project: &Project) -> BTreeMap<PathBuf, (u32, Option<Vec<u8>>)> {
    let entries = PLACES.iter().flat_map(|place| walkdir::WalkDir::new(project.path(place)));
    let describe = |entry: walkdir::DirEntry| {
        let about = (entry.metadata().unwrap().permissions().mode(), fs::read(entry.path()).ok());
        (entry.into_path(), about)
    };
    entries.map(Result::unwrap).map(describe).collect()
}

/// Runs `crosstab` through `launcher`, which is the start of a shell line.
fn launch<'a>(project: &'a Project, launcher: &str, line: &str) -> Ran<'a> {
    project.sh(&format!("{launcher} \"$0\" {line}"))
}

fn is_harmless(launcher: &str, place: &str) {
    let project = endangered();
    let before = state(&project);
    let ran = launch(&project, launcher, &format!("{WHY} {UNITTEST}"));
    assert!(ran.exits(1).says(place).json()["experiments"]["helped"].as_u64() > Some(0));
    assert_eq!(state(&project), before);

    project.write("test_lib.py", test_of("assert lib.fee(1) == 5"));
    let inject = format!("inject -o ../study.xtab --injectors negate-decision {UNITTEST}");
    launch(&project, launcher, &inject).exits(0).says(place).says("wrote 1 case");
    assert_eq!(state(&project), before);
    assert_eq!(project.read("lib.py"), LIB);
}

#[test]
fn without_a_seal_the_mutant_does_its_harm() {
    let project = endangered();
    project.crosstab(&format!("{WHY} --unsealed {UNITTEST}")).exits(1).says("an unsealed copy");
    for place in PLACES {
        assert_eq!(project.read(&format!("{place}/written")), "new");
    }
}

#[test]
fn the_overlay_holds() {
    is_harmless("CHMOD=1", "a sealed overlay");
}

#[test]
fn the_overlay_holds_for_a_user_with_no_privilege() {
    is_harmless("CHMOD=1 unshare --map-user=1000 --map-group=1000", "a sealed overlay");
}

#[test]
fn the_overlay_holds_with_mounts_in_the_project_and_the_home() {
    let mount = "for it in data ../home/folder; do mount --bind $it $it; done";
    is_harmless(
        &format!("CHMOD=1 unshare -Urm sh -ec '{mount}; exec \"$@\"' sh"),
        "a sealed overlay",
    );
}

#[test]
fn landlock_holds_where_namespaces_are_forbidden() {
    // The limit is that of the test's own user namespace.
    let forbid = "echo 0 >/proc/sys/user/max_mnt_namespaces";
    is_harmless(&format!("unshare -Ur sh -ec '{forbid}; exec \"$@\"' sh"), "sealed by Landlock");
}

#[test]
fn with_no_seal_no_variant_runs() {
    let project = endangered().with("CROSSTAB_SEAL", "sandbox-exec");
    let before = state(&project);
    let ran = project.crosstab(&format!("{WHY} {UNITTEST}"));
    assert!(ran.exits(1).prints("Pass --unsealed").json()["experiments"].is_null());
    let inject = format!("inject -o ../study.xtab {UNITTEST}");
    project.crosstab(&inject).exits(2).says("has no seal").says("Pass --unsealed");
    assert_eq!(state(&project), before);
    project.sh(&format!("CROSSTAB_SEAL=wax \"$0\" {inject}")).exits(2).says("overlay, landlock");
}

#[test]
fn tests_may_write_to_their_home_their_temporary_folder_and_shared_memory() {
    let body = "import multiprocessing, os, pathlib, shutil, tempfile
        multiprocessing.Lock()
        for folder in [tempfile.gettempdir(), pathlib.Path.home(), '.']:
            made = tempfile.mkdtemp(dir=folder)
            os.rename(made, made + '-moved')
            os.rmdir(made + '-moved')
        shutil.rmtree('out')
        os.makedirs('out/inner')
        assert (pathlib.Path.home() / 'settings').read_text() == 'mine'
        assert lib.fee(1) == 4";
    let files = [
        ("lib.py", "def fee(size):\n    return 5\n"),
        ("test_lib.py", &test_of(body)),
        ("out/inner/old", ""),
        ("../home/settings", "mine"),
    ];
    let project = with_own_home(Project::of(&files));
    for seal in ["overlay", "landlock"] {
        let ran = launch(&project, &format!("CROSSTAB_SEAL={seal}"), &format!("{WHY} {UNITTEST}"));
        assert_eq!(ran.json()["experiments"]["leads"][0]["added"][0], "    return 4");
    }
}

#[test]
fn a_command_that_installs_the_project_leaves_the_real_environment_alone() {
    // This is what `pip install -e .` does.
    let make = "test:\n\tpwd >$$(echo .venv/lib/*/site-packages)/lib.pth\n\t.venv/bin/python -m unittest\n";
    let test = test_of("assert lib.fee(1) == 4");
    let files =
        [("lib.py", "def fee(size):\n    return 5\n"), ("test_lib.py", &test), ("Makefile", make)];
    let project = with_own_home(Project::of(&files));
    project.shell("python -m venv --without-pip .venv");
    for seal in ["overlay", "landlock"] {
        let ran =
            launch(&project, &format!("CROSSTAB_SEAL={seal}"), &format!("{WHY} -- make test"));
        let has_lead = ran.exits(1).json()["experiments"]["leads"][0].is_object();
        // Under Landlock the install fails, and so nothing is claimed.
        assert_eq!(has_lead, seal == "overlay");
        project.shell("cd .. && 'my project/.venv/bin/python' -c 'import lib'");
    }
}

#[test]
fn a_daemon_that_a_variant_starts_ends_with_the_experiments() {
    let body = "import os, subprocess
        if 'CROSSTAB_WORKER' in os.environ:
            subprocess.Popen(['sh', '-c', 'sleep 300; :', os.environ['MARKER']], start_new_session=True)
        assert lib.fee(1) == 4";
    let project = Project::of(&[
        ("lib.py", "def fee(size):\n    return 5\n"),
        ("test_lib.py", &test_of(body)),
    ]);
    assert!(project.crosstab(&format!("{WHY} {UNITTEST}")).json()["experiments"]["helped"] == 1);
    assert!(!project.attempt("ps -A -ww -o args= | grep -F \"$MARKER\" | grep -v grep").0);
}

#[test]
fn a_study_resumes_only_over_the_same_data_and_dependencies() {
    let lib = "def fee(size):\n    if size < 0:\n        size = 0\n    return 5\n";
    let test = test_of("assert lib.fee(1) == 5");
    let project = Project::of(&[("lib.py", lib), ("test_lib.py", &test), (".gitignore", "made\n")]);
    let libraries = project.path("../libraries");
    let project = project.with("PYTHONPATH", libraries);
    // No fault is detected, so the journal stays.
    let resumes = || {
        let line = format!(
            "crosstab inject -o study.xtab --injectors negate-decision {UNITTEST} >log 2>&1"
        );
        assert_eq!(project.sh(&line).status, 2);
        project.read("log").contains("Resumed: 1 ")
    };
    assert!(!resumes() && resumes());
    for file in ["cases.json", "made/table.csv", "../libraries/other.py"] {
        project.write(file, "");
        assert!(!resumes(), "{file}");
    }
    assert!(resumes());
}
