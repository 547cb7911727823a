//! Tells test code from the code under test.

use std::collections::BTreeSet;

use crate::base::paths;
use crate::lang::test_files::{is_named_as_helper, is_test_path, uses_test_framework};
use crate::lang::{family, imports, outline};
use crate::model::{Dataset, Element, File, Verdict};

pub(crate) struct TestCode<'a> {
    data: &'a Dataset,
    /// For each file, whether all of it is test code, and else the spans of lines that are.
    files: Vec<(bool, Vec<(u32, u32)>)>,
}

impl<'a> TestCode<'a> {
    pub(crate) fn of(data: &'a Dataset) -> Self {
        // The folders above a project say nothing of it, though they be called "test".
        let is_own = |path: &&str| paths::is_absolute(path) && !path.starts_with("/usr/");
        let above = paths::common_folder(data.files.iter().map(|file| &*file.path).filter(is_own));
        let above_found =
            paths::common_folder(data.files.iter().filter_map(|file| file.found_at.as_deref()));
        let path_of = |file: &'a File| match file.found_at.as_deref() {
            // The source folder may be above the project too, unless the coverage agrees.
            Some(found)
                if paths::same_file(found, &file.path) && found.len() <= file.path.len() =>
            {
                found
            }
            Some(found) => found.strip_prefix(above_found).unwrap_or(found),
            None => file.path.strip_prefix(above).unwrap_or(&file.path),
        };
        let files = Vec::from_iter(data.files.iter().map(|it| (path_of(it), it.text.as_deref())));
        let helpers = helpers(data, &files);
        let files = files.into_iter().enumerate().map(|(at, (path, text))| {
            let rust = text.filter(|text| paths::extension(path) == "rs" && text.contains("test"));
            (
                is_test_path(path) || helpers.contains(&at),
                rust.map(outline::rust_tests).unwrap_or_default(),
            )
        });
        Self { data, files: files.collect() }
    }

    pub(crate) fn holds(&self, element: &Element) -> bool {
        let Some((whole, spans)) = self.files.get(element.file as usize) else { return false };
        // Without its source, a Rust test module still shows in its functions' names.
        let in_tests_module = || {
            let file = &self.data.files[element.file as usize];
            file.text.is_none()
                && file.path.ends_with(".rs")
                && self.data.function_name(element).is_some_and(|name| name.contains("::tests::"))
        };
        *whole
            || spans.iter().any(|&(first, last)| (first..=last).contains(&element.line))
            || in_tests_module()
    }
}

/// The indexes of the files that serve only tests, of these paths and texts.
///
/// That only tests import a file is not enough, since the same holds for a library's public module.
/// It must also look like a helper, and no failing test may be a test of it.
fn helpers(data: &Dataset, files: &[(&str, Option<&str>)]) -> BTreeSet<usize> {
    // Go imports a whole folder.
    let unit = |at: usize| match files[at].0 {
        path if family(path) == "go" => paths::folder(path),
        path => path,
    };
    let code = Vec::from_iter((0..files.len()).filter(|&at| !is_test_path(files[at].0)));
    let looks_like_one = |&&at: &&usize| {
        let (path, text) = files[at];
        is_named_as_helper(path) || text.is_some_and(|text| uses_test_framework(path, text))
    };
    let mut units = BTreeSet::from_iter(code.iter().filter(looks_like_one).map(|&at| unit(at)));
    if units.is_empty() {
        return BTreeSet::new();
    }
    let failing = data.tests.iter().filter(|test| test.verdict == Verdict::Failed);
    // A test's name starts with its package or its file.
    let places =
        failing.filter_map(|test| test.name.split([':', ' ']).next()?.split(".Test").next());
    let tested = BTreeSet::from_iter(places.map(|place| {
        let name = paths::file_name(place).split('.').next().unwrap_or_default();
        name.trim_start_matches("test_").trim_end_matches("_test")
    }));
    let is_kept = |at: usize, imported: &BTreeSet<&str>| {
        let name = imports::name_of(files[at].0);
        // The folder at the top is the project itself.
        name.is_empty() || imported.contains(name)
    };
    let (mut imported, mut read) = (tested, BTreeSet::new());
    loop {
        for &at in code.iter().filter(|&&at| !units.contains(unit(at))) {
            if read.insert(at) {
                imported.extend(files[at].1.into_iter().flat_map(imports::names));
            }
        }
        let before = units.len();
        for &at in code.iter().filter(|&&at| is_kept(at, &imported)) {
            units.remove(unit(at));
        }
        if units.len() == before {
            break;
        }
    }
    // Where all the code looks like that, the project is a tool for tests.
    code.iter().copied().filter(|&at| units.contains(unit(at)) && !read.is_empty()).collect()
}
