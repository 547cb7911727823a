//! Hooks into Go's testing package, for one build, with `go test -overlay`.
//!
//! Go has no public hook for the start and end of a test, so this edits private code. It refuses a
//! Go in which an edit has no place, and tries the hook out on one that is newer than those tested.
//! Every change stays within its line, so that stack traces show the real file's line numbers.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::rewrite::with_rounds;
use crate::driver::Driver;
use crate::model::{At, Result, refuse};

/// The minor version of the newest Go that the hook is tested with.
const NEWEST_TESTED: u32 = 26;
const USE_ANOTHER: &str =
    "Use Go 1.20 to 1.26, or give `crosstab locate` a cover profile of each test.";

/// A text of the testing package, and what takes its place, in which `@` stands for that text.
type Change = (&'static str, &'static str);

const TESTING: &[Change] = &[
    (
        "\tdefer func() {\n\t\tif len(t.sub) == 0 {",
        r#"if !crosstabStart(&t.common) { fn = (*T).SkipNow }; defer crosstabReturn(&t.common); @"#,
    ),
    ("\tt.report() //", "crosstabEnd(&t.common); @"),
    ("doPanic := func(err any) {", r#"@ crosstabNote(&t.common, "panic", "");"#),
    (
        "\tt.isParallel = true",
        r#"@; crosstabStep(&t.common, "parallel"); defer crosstabStep(&t.common, "resume")"#,
    ),
    (
        "runCleanup(ph panicHandling) (panicVal any) {",
        r#"@ if len(c.sub) > 0 { crosstabStep(c, "resume"); defer crosstabStep(c, "pause") };"#,
    ),
    // Only the test that fails of itself is noted, and not the parents that fail with it.
    ("c.parent.Fail()", "c.parent.crosstabFail()"),
    (
        "func (c *common) Fail() {",
        r#"@ crosstabNote(c, "error", ""); c.crosstabFail() }; func (c *common) crosstabFail() {"#,
    ),
    // These format their arguments before they call Fail.
    (r#"c.checkFuzzFn("Error")"#, r#"@; crosstabNote(c, "error", "")"#),
    (r#"c.checkFuzzFn("Errorf")"#, r#"@; crosstabNote(c, "error", "")"#),
    (r#"c.checkFuzzFn("Fatal")"#, r#"@; crosstabNote(c, "error", "")"#),
    (r#"c.checkFuzzFn("Fatalf")"#, r#"@; crosstabNote(c, "error", "")"#),
    ("func (c *common) log(s string) {", "@ crosstabLog(c, s);"),
    ("func (m *M) after() {", "@ crosstabFlush();"),
];
const FUZZ: &[Change] = &[
    (
        "\tdefer func() {\n\t\tif len(f.sub) == 0 {",
        r#"if !crosstabStart(&f.common) { fn = (*F).SkipNow }; defer crosstabReturn(&f.common); @"#,
    ),
    ("\tf.report()\n", "crosstabEnd(&f.common); @"),
    ("doPanic := func(err any) {", r#"@ crosstabNote(&f.common, "panic", "");"#),
];
const EXAMPLE: &[Change] = &[(
    "func runExample(eg InternalExample) (ok bool) {",
    "@ if end := crosstabExample(eg.Name, &ok); end == nil { return true } else { defer end() };",
)];

const ALLOCATIONS: &[Change] = &[(
    "func AllocsPerRun(runs int, f func()) (avg float64) {",
    "@ crosstabMute(); defer crosstabUnmute();",
)];

/// The format of `-overlay`.
#[derive(Default, Serialize, Deserialize)]
struct Overlay {
    #[serde(rename = "Replace", default)]
    replace: BTreeMap<PathBuf, PathBuf>,
}

/// Nothing, unless each text to change is there exactly once.
fn changed(mut source: String, changes: &[Change]) -> Option<String> {
    for (old, new) in changes {
        (source.matches(old).count() == 1).then_some(())?;
        source = source.replace(old, &new.replace('@', old));
    }
    Some(source)
}

/// A file's imports, and the code after them.
fn parts(source: &str) -> Option<(Vec<&str>, &str)> {
    let (imports, code) = source.split_once("\nimport (\n")?.1.split_once("\n)\n")?;
    Some((imports.lines().map(str::trim).collect(), code))
}

/// `host` with the code of `guests` at its end. They cannot be files of their own, which the
/// `go vet` of older versions would look for on disk.
fn grafted(host: &str, guests: &[&str]) -> Option<String> {
    if guests.is_empty() {
        return Some(host.to_owned());
    }
    let (mut imported, _) = parts(host)?;
    let (mut clause, mut tail) = ("\npackage testing".to_owned(), String::new());
    for guest in guests {
        let (imports, code) = parts(guest)?;
        for import in imports {
            if !imported.contains(&import) && !import.starts_with("_ ") {
                clause += &format!("; import {import}");
                imported.push(import);
            }
        }
        tail += code;
    }
    Some(host.replacen("\npackage testing\n", &format!("{clause}\n"), 1) + &tail)
}

/// Writes the overlay, which includes the user's own, and returns its path.
pub(super) fn write(driver: &Driver, goroot: &Path, users: Option<PathBuf>) -> Result<PathBuf> {
    let mut overlay = match users {
        Some(path) => serde_json::from_slice(&fs::read(&path).at(&path)?).at(&path)?,
        None => Overlay::default(),
    };
    let runtime = match goroot.join("src/internal/coverage/cfile").exists() {
        true => include_str!("../../../plugins/go/src/since_1_23.go"),
        false => include_str!("../../../plugins/go/src/before_1_23.go"),
    };
    let hook = [
        include_str!("../../../plugins/go/src/journal.go"),
        include_str!("../../../plugins/go/src/counters.go"),
        include_str!("../../../plugins/go/src/loops.go"),
        include_str!("../../../plugins/go/src/variables.go"),
        runtime,
    ];
    for (name, changes, guests) in [
        ("testing.go", TESTING, &hook[..]),
        ("fuzz.go", FUZZ, &[]),
        ("run_example.go", EXAMPLE, &[]),
        ("allocs.go", ALLOCATIONS, &[]),
    ] {
        let path = goroot.join("src/testing").join(name);
        let source = fs::read_to_string(&path).ok().and_then(|source| changed(source, changes));
        let Some(source) = source.and_then(|source| grafted(&source, guests)) else {
            return refuse(
                format!("{} is not that of a Go that crosstab knows", path.display()),
                USE_ANOTHER,
            );
        };
        overlay.replace.insert(path, driver.scratch.write(name, &source)?);
    }
    let path =
        driver.scratch.write("overlay.json", &serde_json::to_string(&overlay).at(goroot)?)?;
    if !is_tested(&fs::read_to_string(goroot.join("VERSION")).unwrap_or_default()) {
        try_out(driver, goroot, &path)?;
    }
    Ok(path)
}

/// Writes an overlay in which the loops of the test files below `modules` also report their rounds.
pub(super) fn with_loops<'a>(
    driver: &Driver,
    overlay: &Path,
    modules: impl Iterator<Item = &'a Path>,
) -> Result<PathBuf> {
    let mut all: Overlay = serde_json::from_slice(&fs::read(overlay).at(overlay)?).at(overlay)?;
    let folder = driver.scratch.folder()?;
    let is_built = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !name.starts_with(['.', '_'])
                && !["node_modules", "testdata", "vendor"].contains(&&*name)
    };
    let entries =
        modules.flat_map(|module| WalkDir::new(module).into_iter().filter_entry(is_built));
    let is_test = |entry: &DirEntry| entry.file_name().to_string_lossy().ends_with("_test.go");
    // The user's overlay may name a file by another path, so one with its name is left alone.
    let replaced =
        BTreeSet::from_iter(all.replace.keys().filter_map(|it| it.file_name().map(OsString::from)));
    for (number, entry) in entries.flatten().filter(is_test).enumerate() {
        let tag = format!("{:x}", md5::compute(entry.file_name().as_encoded_bytes()));
        let source =
            fs::read_to_string(entry.path()).ok().filter(|_| !replaced.contains(entry.file_name()));
        if let Some(text) = source.and_then(|source| with_rounds(&source, &tag)) {
            let copy = folder.join(format!("{number}.go"));
            fs::write(&copy, text).at(&copy)?;
            all.replace.insert(entry.into_path(), copy);
        }
    }
    driver.scratch.write("overlay.json", &serde_json::to_string(&all).at(overlay)?)
}

/// Writes an overlay that also makes each test program wait for the debugger.
pub(super) fn with_hold(driver: &Driver, overlay: &Path) -> Result<PathBuf> {
    let mut all: Overlay = serde_json::from_slice(&fs::read(overlay).at(overlay)?).at(overlay)?;
    let hooked = all.replace.keys().find(|path| path.ends_with("src/testing/testing.go"));
    let path = hooked.map(|path| path.with_file_name("crosstab_hold.go"));
    let hold = driver.scratch.write("hold.go", include_str!("../../../plugins/go/src/hold.go"))?;
    all.replace.extend(path.map(|path| (path, hold)));
    driver.scratch.write("overlay.json", &serde_json::to_string(&all).at(overlay)?)
}

/// `version` is the text of a toolchain's `VERSION` file.
fn is_tested(version: &str) -> bool {
    let minor = version.strip_prefix("go1.").and_then(|rest| rest.split(['.', '\n']).next());
    minor.and_then(|minor| minor.parse::<u32>().ok()).is_some_and(|minor| minor <= NEWEST_TESTED)
}

/// Builds a test program with the hook, so that a private name which this Go lacks is not
/// reported as an error in the user's packages.
fn try_out(driver: &Driver, goroot: &Path, overlay: &Path) -> Result<()> {
    let module = driver.scratch.folder()?;
    for (name, text) in [
        ("go.mod", "module probe\ngo 1.20\n"),
        ("probe.go", "package probe\nfunc Run() {}\n"),
        (
            "probe_test.go",
            "package probe\nimport \"testing\"\nfunc TestRun(*testing.T) { Run() }\n",
        ),
    ] {
        fs::write(module.join(name), text).at(&module)?;
    }
    let mut go = Command::new(goroot.join("bin/go"));
    go.args(["test", "-c", "-cover", "-vet=off", "-overlay"]).arg(overlay).current_dir(&module);
    go.env("GOROOT", goroot).envs([
        ("GOFLAGS", "-mod=mod"),
        ("GOWORK", "off"),
        ("GOTOOLCHAIN", "local"),
    ]);
    let cure = format!("Crosstab's hook does not build with this version of Go. {USE_ANOTHER}");
    driver.ask(&mut go, &cure).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_graft_adds_only_missing_imports_and_moves_no_line() {
        let host = "//\npackage testing\n\nimport (\n\t\"os\"\n)\n\nvar a int\n";
        let guest = "package testing\n\nimport (\n\t\"fmt\"\n\t\"os\"\n)\nvar b int\n";
        assert_eq!(
            grafted(host, &[guest]).unwrap(),
            "//\npackage testing; import \"fmt\"\n\nimport (\n\t\"os\"\n)\n\nvar a int\nvar b int\n"
        );
    }

    #[test]
    fn only_releases_up_to_the_newest_tested_one_are_trusted() {
        assert!(["go1.20", "go1.21\ntime 2023", "go1.26.3\ntime 2026"].into_iter().all(is_tested));
        assert!(!["go1.27.0", "go1.27rc1", "devel go1.27-abc", ""].into_iter().any(is_tested));
    }

    #[test]
    fn a_change_needs_exactly_one_place() {
        let change = |source: &str| changed(source.into(), &[("f()", "g(); @")]);
        assert_eq!(change("{ f() }").unwrap(), "{ g(); f() }");
        assert_eq!([change("{}"), change("f(); f()")], [None, None]);
    }
}
