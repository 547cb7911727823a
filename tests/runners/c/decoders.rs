//! The built-in decoders of raw counters, against the compilers' own tools.

use crate::support::project::Project;

const TESTS: &str = "--list 'printf \"%s\\n\" a abc abcd fails abcdef abcdefghi crash child' --each './harness {test}'";

fn built(compiler: &str) -> Project {
    let project = Project::hazards("c");
    project.shell(&format!("{compiler} -fPIC -shared hazards.c -o libhazards.so"));
    project.shell(&format!(
        "{compiler} main.c shapes.cpp -L. -lhazards -lstdc++ -Wl,-rpath,'$ORIGIN' -o harness"
    ));
    project
}

/// `compare` tells whether any test's count of any line or branch differs.
fn agrees_with_the_tools(project: &Project, spectra: &[&str]) {
    let ours = project.run(&format!("-o ours.xtab {TESTS}"));
    assert!(!ours.stderr.contains("compiler's tools"));
    assert_eq!((ours.ran("hazards.c", "crash"), ours.ran("hazards.c", "child")), ((1, 0), (0, 1)));
    assert_eq!(
        project.run(&format!("--compiler-tools -o theirs.xtab {TESTS}")).counts(),
        ours.counts()
    );
    let compared = project.crosstab("compare ours.xtab theirs.xtab --format csv").stdout;
    for spectrum in spectra {
        assert_eq!(compared.matches(&format!(",{spectrum},false")).count(), 8, "{spectrum}");
    }
}

#[test]
fn gcc_agrees_with_gcov() {
    agrees_with_the_tools(&built("gcc --coverage"), &["line-count", "BCS"]);
}

#[test]
fn clang_agrees_with_llvm_cov() {
    agrees_with_the_tools(
        &built("clang -fprofile-instr-generate -fcoverage-mapping"),
        &["line-count"],
    );
}

#[test]
fn clang_s_gcov_files_are_read() {
    let project = built("clang --coverage");
    let ran = project.run(TESTS);
    assert_eq!((ran.ran("hazards.c", "crash"), ran.ran("hazards.c", "child")), ((1, 0), (0, 1)));
}

#[test]
fn a_version_from_the_future_goes_to_the_tool() {
    let project = built("gcc --coverage").with("GCOV", "./no-such-gcov");
    let mut notes = std::fs::read(project.path("harness-main.gcno")).unwrap();
    notes[7] = b'D';
    project.write("harness-main.gcno", notes);
    project.run(TESTS).exits(2).says("using the compiler's tools").says("Set GCOV to");
}

#[test]
fn notes_of_another_build_are_not_used() {
    let project = built("gcc --coverage");
    project.shell("gcc --coverage -frandom-seed=1 -fPIC -c hazards.c -o libhazards.so-hazards.o");
    let ran = project.run(TESTS);
    assert_eq!(ran.says("hazards.gcno is from another build").ran("hazards.c", "crash"), (0, 0));
}

/// Clang 20 and later write this version by default.
const NEWER_CLANG: &str = "clang -Xclang -coverage-version=B11*";
const NET_AND_DISK: &str = "--list 'echo net; echo disk' --each './prog {test}'";

#[test]
fn files_of_one_name_stay_apart_though_clang_gives_no_folder() {
    let project = Project::hazards("repro/clang21-gcov-relative");
    for compiler in ["clang", NEWER_CLANG] {
        project.shell(&format!("sh build.sh '{compiler}'"));
        let counts = project.run(NET_AND_DISK).counts();
        assert_eq!([counts["net/util.c:3"], counts["disk/util.c:3"]], [[1, 0, 0, 1], [0, 1, 1, 0]]);
    }
}

#[test]
fn clang_s_gcov_files_have_no_tool_and_are_read_all_the_same() {
    let project = Project::hazards("repro/clang-compiler-tools");
    for compiler in ["clang", NEWER_CLANG] {
        project.shell(&format!("{compiler} --coverage main.c util.c -o prog"));
        let ran = project.run(&format!("--compiler-tools {NET_AND_DISK}"));
        assert_eq!(ran.exits(1).says("so it is read directly").ran("util.c", "the fault"), (1, 0));
    }
}
