//! Tells test files by their names, and the files that may serve only tests.

use super::{family, imports, is_word};
use crate::base::paths;

/// Whether the path is that of a test, by the conventions of any language.
pub fn is_test_path(path: &str) -> bool {
    const FOLDERS: [&str; 7] =
        ["test", "tests", "__tests__", "__mocks__", "testdata", "unittests", "unit_tests"];
    /// A build that sets its flags for a whole program measures these too.
    const C_HARNESSES: [&str; 5] =
        ["unity.c", "unity_fixture.c", "unity_memory.c", "cmock.c", "crosstab_unity.c"];
    let name = paths::file_name(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let has_class_name = matches!(extension, "java" | "kt" | "scala" | "cs");
    paths::folder(path)
        .split('/')
        .any(|folder| FOLDERS.iter().any(|test| test.eq_ignore_ascii_case(folder)))
        || matches!(stem, "test" | "tests" | "conftest")
        || stem.starts_with("test_")
        || ["_test", "_tests", "_unittest", ".test", ".spec"].iter().any(|end| stem.ends_with(end))
            && !stem.ends_with("under_test")
        || C_HARNESSES.contains(&name)
        || name.ends_with("_spec.rb")
        || has_class_name && ["Test", "Tests", "TestCase"].iter().any(|end| stem.ends_with(end))
}

/// Whether the file is a copy of an assertion library, or is named as tests' helpers are.
pub(crate) fn is_named_as_helper(path: &str) -> bool {
    const COPIES: &str =
        "internal vendor vendored third_party thirdparty 3rdparty external extern deps";
    const LIBRARIES: &str = "testify spew difflib go-cmp gomega quicktest chai sinon should unity cmock \
        catch catch2 doctest gtest gmock googletest cpputest cmocka hamcrest assertj";
    const HEADERS: &str = "catch.hpp catch_amalgamated.cpp catch_amalgamated.hpp doctest.h acutest.h \
        greatest.h munit.c munit.h utest.h minunit.h";
    const HELPERS: &str = "testutil testutils testhelper testhelpers testsupport testlib testkit";
    let is_one_of =
        |name: &str, names: &str| names.split(' ').any(|it| it.eq_ignore_ascii_case(name));
    let folders = || paths::folder(path).split('/');
    let mut copied = folders().skip_while(|folder| !is_one_of(folder, COPIES));
    copied.any(|folder| is_one_of(folder, LIBRARIES))
        || is_one_of(paths::file_name(path), HEADERS)
        || folders()
            .chain([paths::stem(path)])
            .any(|name| is_one_of(&name.replace(['_', '-'], ""), HELPERS))
}

/// Whether the file imports a test framework or an assertion library.
pub(crate) fn uses_test_framework(path: &str, text: &str) -> bool {
    let marks: &[&str] = match family(path) {
        "go" => &["\"testing\""],
        // A plug-in of pytest is the code under test.
        "py" if text.contains("def pytest_") => &[],
        "py" => &["import pytest", "from pytest", "import unittest", "from unittest"],
        "js" => &["chai", "vitest", "@jest/globals", "node:test"],
        "c" => &["gtest/gtest.h", "gmock/gmock.h", "catch2", "doctest.h", "unity.h"],
        _ => &[],
    };
    let has = |line: &str, mark: &str| {
        line.match_indices(mark).any(|(at, _)| !line[at + mark.len()..].starts_with(is_word))
    };
    let mut marks = marks.iter().filter(|mark| text.contains(**mark));
    // Programs borrow `unittest.mock` for their own ends.
    marks.any(|mark| {
        imports::lines(text)
            .any(|line| has(line, mark) && !line.contains(" mock") && !line.contains(".mock"))
    })
}

/// The source files that a test's name gives, as in `tests/a.py::test_b` and `a.test.js > adds`.
pub(crate) fn files_in_name(name: &str) -> impl Iterator<Item = String> {
    let before_parameters = name.split('[').next().unwrap_or(name);
    before_parameters.split([':', ' ']).filter(|part| super::is_source(part)).map(paths::normalise)
}

#[cfg(test)]
mod tests {
    use super::is_test_path;

    #[test]
    fn conventions_of_each_language() {
        for path in [
            "tests/a.rs",
            "a/test_b.py",
            "conftest.py",
            "a/b_test.go",
            "a.spec.ts",
            "shop/CalcTest.java",
            "build/vendor/unity/src/unity.c",
        ] {
            assert!(is_test_path(path), "{path}");
        }
        for path in [
            "src/latest.c",
            "contest/a.py",
            "attests/a.go",
            "shop/Contest.java",
            "testing.py",
            "src/under_test.c",
        ] {
            assert!(!is_test_path(path), "{path}");
        }
    }
}
