//! Finds what a source file imports.

use std::collections::BTreeSet;

use super::{family, is_word};
use crate::base::paths;

/// The lines of a file's imports and includes.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    const STARTS: [&str; 7] =
        ["import", "from ", "use ", "pub use ", "#include", "# include", "export *"];
    let mut is_open = false;
    text.lines().map(str::trim).filter(move |line| {
        let starts = STARTS.iter().any(|start| line.starts_with(start));
        let belongs = starts || is_open;
        is_open = belongs && (line.contains(['(', '{']) || is_open) && !line.contains([')', '}']);
        belongs || ["require(", "} from ", "import("].iter().any(|mark| line.contains(mark))
    })
}

/// The names of the modules, packages and items that a file imports, and of their folders.
pub(crate) fn names(text: &str) -> BTreeSet<&str> {
    lines(text).flat_map(|line| line.split(|c| !is_word(c) && c != '-' && c != '*')).collect()
}

/// The name by which other files import this one.
pub(crate) fn name_of(path: &str) -> &str {
    match paths::stem(path) {
        stem if family(path) != "go" && !["index", "__init__", "mod"].contains(&stem) => stem,
        _ => paths::file_name(paths::folder(path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_of_each_language() {
        for text in [
            "import (\n\t\"fmt\"\n\t\"shop/check\"\n)\nvar other = 1",
            "from shop import (\n  check,\n)\nother = 1",
            "import {\n  a,\n} from './check.js'\nlet other",
            "const a = require('./check')\nlet other",
            "#include \"check.h\"\nint other;",
        ] {
            assert!(names(text).contains("check") && !names(text).contains("other"), "{text}");
        }
        assert_eq!(["a/check/x.go", "check/__init__.py", "a/check.c"].map(name_of), ["check"; 3]);
    }
}
