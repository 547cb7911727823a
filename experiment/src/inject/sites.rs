//! The injections that a program offers, and the text that some of them give.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crosstab_analysis::lang::is_test_path;
use crosstab_analysis::{Dataset, Problem};

use super::design::Design;
use crate::lab::{Lab, Variant};
use crate::mutate::{self, Mutant};

pub(super) struct File {
    /// From the project's root.
    pub(super) path: String,
    text: String,
}

pub(super) struct Injection {
    pub(super) file: Rc<File>,
    pub(super) mutant: Mutant,
    /// The lines of the innermost function that holds it.
    pub(super) function: RangeInclusive<u32>,
    /// Whether a test may run it.
    pub(super) is_run: bool,
}

impl Injection {
    /// Whether the two can be faults of one version. A statement may hold a whole function.
    pub(super) fn is_apart_from(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.mutant.statement, &other.mutant.statement);
        let share_lines = ours.start() <= theirs.end() && theirs.start() <= ours.end();
        self.file.path != other.file.path || self.function != other.function && !share_lines
    }
}

pub(super) struct Fault<'i> {
    pub(super) injection: &'i Injection,
    /// The lines that stand for it. They are found when it is tried alone, and are none until then.
    pub(super) lines: Vec<u32>,
}

/// For each file, the lines that some of these tests ran.
pub(super) fn lines_run(
    data: &Dataset,
    tests: impl Iterator<Item = String>,
) -> BTreeMap<&str, BTreeSet<u32>> {
    let mut run: BTreeMap<&str, BTreeSet<u32>> = BTreeMap::new();
    for (path, line, _) in tests.filter_map(|test| data.lines_run_by(&test)).flatten() {
        run.entry(path).or_default().insert(line);
    }
    run
}

/// Every injection into a function of a file that the tests run, in order of path and place.
pub(super) fn of(
    lab: &Lab,
    coverage: &Dataset,
    design: &Design,
) -> Result<Vec<Injection>, Problem> {
    let mut run = lines_run(coverage, coverage.tests().map(|test| test.name));
    run.retain(|path, _| {
        mutate::supports(path) && !is_test_path(path) && lab.tree().may_change(path)
    });
    let is_below = |path: &str, place: &PathBuf| Path::new(path).starts_with(place);
    if let Some(place) =
        design.within.iter().find(|place| !run.keys().any(|path| is_below(path, place)))
    {
        let example = run.keys().next().map(|path| format!(", such as {path}")).unwrap_or_default();
        let cure =
            format!("Give a file or a folder of the program, from the project's root{example}.");
        return Err(Problem::new(
            "the tests run no code there in which a fault can be planted",
            cure,
        )
        .in_file(place.to_string_lossy()));
    }
    run.retain(|path, _| {
        design.within.is_empty() || design.within.iter().any(|place| is_below(path, place))
    });

    let mut injections = Vec::new();
    for (path, lines) in run {
        let Some(text) = lab.tree().original(path).and_then(|bytes| String::from_utf8(bytes).ok())
        else {
            continue;
        };
        let file = Rc::new(File { path: path.to_owned(), text });
        for (mutant, function) in mutate::in_functions(path, &file.text) {
            let is_run = lines.range(mutant.statement.clone()).next().is_some();
            if design.injectors.contains(&mutant.operator) {
                injections.push(Injection { file: file.clone(), mutant, function, is_run });
            }
        }
    }
    if !injections.iter().any(|injection| injection.is_run) {
        return Err(Problem::new(
            "the tests run no function of this folder in which a fault can be planted",
            "Start in the project's root, with tests that use its sources and not an installed copy. \
             The languages are Python, JavaScript, TypeScript, Rust, Go, C, C++ and Java, in UTF-8.",
        ));
    }
    Ok(injections)
}

/// The path, old text and new text of each file that these injections change.
fn changed<'i>(
    injections: impl Iterator<Item = &'i Injection>,
) -> BTreeMap<&'i str, (&'i str, String)> {
    let mut last_first: Vec<&Injection> = injections.collect();
    last_first.sort_by_key(|it| std::cmp::Reverse(it.mutant.range.start));
    let mut files = BTreeMap::new();
    for Injection { file, mutant, .. } in last_first {
        let (_, text) =
            files.entry(&*file.path).or_insert_with(|| (&*file.text, file.text.clone()));
        *text = mutant.apply(text);
    }
    files
}

/// The program with these injections.
pub(super) fn variant<'i>(injections: impl Iterator<Item = &'i Injection>) -> Variant {
    let files = changed(injections).into_iter();
    files.map(|(path, (_, text))| (path.into(), Some(text.into_bytes()))).collect()
}

/// The injections as a unified diff.
pub(super) fn patch<'i>(injections: impl Iterator<Item = &'i Injection>) -> String {
    let diff = |(path, (old, new)): (&str, (&str, String))| {
        format!("--- a/{path}\n+++ b/{path}\n{}", hunks(old, &new))
    };
    changed(injections).into_iter().map(diff).collect()
}

/// The two texts have as many lines, so each line is compared with the one of its number.
fn hunks(old: &str, new: &str) -> String {
    const CONTEXT: usize = 3;
    let pairs: Vec<(&str, &str)> =
        old.split_inclusive('\n').zip(new.split_inclusive('\n')).collect();
    let changed: Vec<usize> = (0..pairs.len()).filter(|&at| pairs[at].0 != pairs[at].1).collect();
    let mut text = String::new();
    for near in changed.chunk_by(|a, b| b - a <= 2 * CONTEXT + 1) {
        let start = near[0].saturating_sub(CONTEXT);
        let shown = &pairs[start..pairs.len().min(near[near.len() - 1] + CONTEXT + 1)];
        text += &format!("@@ -{0},{1} +{0},{1} @@\n", start + 1, shown.len());
        for &(old, new) in shown {
            let lines = if old == new { &[(" ", old)][..] } else { &[("-", old), ("+", new)] };
            for &(mark, line) in lines {
                let end =
                    if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
                text.extend([mark, line, end]);
            }
        }
    }
    text
}
