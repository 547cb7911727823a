//! Names the source files of compiled programs.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use crate::coverage::decode::Source;

/// The code of the toolchain, of dependencies and of test frameworks, which nobody wants ranked.
const FOREIGN: [&str; 3] = ["/rustc/", "/usr/include/", "/usr/lib/"];
const FOREIGN_WITHIN: [&str; 14] = [
    "/.cargo/registry/",
    "/.cargo/git/",
    "/lib/rustlib/",
    "/include/c++/",
    "/sysroot/usr/include/",
    ".sdk/usr/include/",
    "/include/gtest/",
    "/include/gmock/",
    "/googletest/src/",
    "/googlemock/src/",
    "/include/catch2/",
    "/src/catch2/",
    "/catch.hpp",
    "/catch_amalgamated.",
];

/// Names `path` from `root` if it lies there. Foreign code gets no name.
pub(super) fn source(path: &Path, root: &Path) -> Option<Source> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part != Component::ParentDir || !plain.pop() {
            plain.push(part);
        }
    }
    let inside = plain.strip_prefix(root).ok().filter(|_| root.parent().is_some());
    let name = inside.unwrap_or(&plain).to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let foreign = FOREIGN.iter().any(|start| name.starts_with(start))
        || FOREIGN_WITHIN.iter().any(|part| format!("/{name}").contains(part));
    (!foreign && !name.contains(['\n', '\r'])).then(|| name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_files_from_the_root_and_drops_foreign_code() {
        let name = |path: &str| source(Path::new(path), Path::new("/p"));
        assert_eq!(name("/p/build/../src/./a.c").as_deref(), Some("src/a.c"));
        assert_eq!(name("/q/a.c").as_deref(), Some("/q/a.c"));
        assert_eq!(name("/usr/include/stdio.h"), None);
        assert_eq!(name("/home/u/.cargo/registry/src/x/lib.rs"), None);
    }
}
