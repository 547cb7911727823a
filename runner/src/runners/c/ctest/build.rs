//! CMake's build folder: where it is, and how to make it again.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::words;
use crate::coverage::native;
use crate::debug::Language;
use crate::driver::Driver;
use crate::model::{At, Result, refuse};
use crate::process::system;
use crate::process::words::{command, option, typed};
use crate::project::{self, HIDDEN};
use crate::runners::Call;
use crate::runners::needs::Need;

const TESTS: &str = "CTestTestfile.cmake";
const PROJECT: &str = "Test project ";

/// The command that runs the tests of the build that was configured last, among those in the
/// root and up to three folders below it, as in `out/build/debug`.
pub(super) fn detect(root: &Path) -> Option<String> {
    let signs = ["CMakeLists.txt", TESTS, "build/CTestTestfile.cmake"];
    signs.iter().find(|sign| root.join(sign).exists())?;
    let mut walk = project::walk(root, &[HIDDEN]);
    // The folders within a build have lists of tests too.
    walk.max_depth(Some(3)).filter_entry(|it| !it.path().with_file_name(TESTS).exists());
    let builds = walk.build().flatten().filter_map(|entry| {
        let tests = fs::metadata(entry.path().join(TESTS)).ok()?;
        let cache = fs::read_to_string(entry.path().join("CMakeCache.txt")).unwrap_or_default();
        let is_measured = ["--coverage", "-fprofile-"].iter().any(|flag| cache.contains(flag));
        Some((is_measured, tests.modified().ok(), entry.into_path()))
    });
    let (.., build) = builds.max()?;
    Some(typed(["ctest", "--test-dir", &from_root(&build, root).to_string_lossy()]))
}

fn from_root(folder: &Path, root: &Path) -> PathBuf {
    let inside = folder.strip_prefix(root).unwrap_or(folder);
    if inside.as_os_str().is_empty() { ".".into() } else { inside.into() }
}

/// The folder whose tests the command runs, from the root if it lies there, and whether the
/// command is quiet.
pub(super) fn find(
    driver: &Driver,
    head: &[String],
    arguments: &[String],
) -> Result<(PathBuf, bool)> {
    let mut named = option(arguments, &["--test-dir"]).map(String::from);
    let mut is_quiet = arguments.iter().any(|word| words::QUIET.contains(&&**word));
    if option(arguments, &["--preset"]).is_some() {
        let (mut ctest, log) = (command(head), driver.scratch.path());
        ctest.args(words::for_rerun(arguments)).args(["-N", "-O"]).arg(&log);
        is_quiet |= !driver.ask(&mut ctest, "")?.contains(PROJECT);
        let said = fs::read_to_string(&log).unwrap_or_default();
        let found = said.lines().find_map(|line| line.strip_prefix(PROJECT));
        named = named.or(found.map(String::from));
    }
    let build = driver.root.join(named.unwrap_or_default());
    if !build.join(TESTS).exists() {
        return refuse(
            format!("{} has no {TESTS}", build.display()),
            "Name the build's folder with --test-dir, and call enable_testing() in CMakeLists.txt.",
        );
    }
    Ok((from_root(&build, &driver.root), is_quiet))
}

/// Builds a variant. A build that was copied still names the original's sources and programs, so
/// it is first configured afresh with the same settings.
pub(super) fn make_variant(driver: &Driver, arguments: &[String]) -> Result<()> {
    let build = driver.root.join(option(arguments, &["--test-dir"]).unwrap_or_default());
    let build = system::real(&build).at(&build)?;
    let cache = build.join("CMakeCache.txt");
    let is_copy = driver.sandbox().is_some_and(|sandbox| sandbox.copy().is_some());
    if is_copy && (build == driver.root || !build.starts_with(&driver.root)) || !cache.exists() {
        return refuse(
            "CTest's build cannot be made again for a variant of the program",
            "Build in a folder inside the project, and name it with --test-dir.",
        );
    }
    let settings = fs::read_to_string(&cache).at(&cache)?;
    let moved = driver.relocated(&settings);
    if moved != settings {
        fs::remove_dir_all(&build).and_then(|()| fs::create_dir(&build)).at(&build)?;
        fs::write(&cache, moved).at(&cache)?;
        driver.ask(Command::new("cmake").arg(&build), "")?;
    }
    driver.ask(Command::new("cmake").arg("--build").arg(&build), "").map(drop)
}

/// A CTest that is new enough, and a build with coverage.
pub(super) fn needs(driver: &Driver, call: &Call) -> Vec<Need> {
    let cure = "Install CMake 3.20 or later.";
    let ctest = driver.tool("CTest", command(&call.head).arg("--version"), [3, 20], cure);
    let build = find(driver, &call.head, &call.arguments).map(|(build, _)| {
        match native::has_coverage(&driver.root.join(&build)) {
            true => Need::met(format!("{} is built with coverage", build.display())),
            false => Need::missing(
                format!("nothing in {} is built with coverage", build.display()),
                coverage_cure(&driver.root, &build),
            ),
        }
    });
    vec![ctest, build.unwrap_or_else(Need::refused), driver.debugger(Language::C)]
}

/// The commands that make this build one with coverage.
pub(super) fn coverage_cure(root: &Path, build: &Path) -> String {
    let cache = fs::read_to_string(root.join(build).join("CMakeCache.txt")).unwrap_or_default();
    let cached = |key: &str| {
        let entry = cache.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        Some(entry?.split_once('=')?.1)
    };
    let flags = ["C", "CXX"].map(|language| {
        let own = cached(&format!("CMAKE_{language}_FLAGS"))?;
        Some(format!("-DCMAKE_{language}_FLAGS={}", typed([format!("{own} --coverage").trim()])))
    });
    let flags = flags.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let source = typed([cached("CMAKE_HOME_DIRECTORY").unwrap_or(".")]);
    let build = typed([&*build.to_string_lossy()]);
    format!(
        "Build with coverage:\ncmake -S {source} -B {build} -DCMAKE_BUILD_TYPE=Debug {flags} && cmake --build {build}"
    )
}
