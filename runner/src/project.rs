//! Walks a project's tree. No walk enters the folders of version control or of installed packages.

use std::path::Path;

use ignore::overrides::OverrideBuilder;
use ignore::{DirEntry, WalkBuilder};

/// For [`walk`]: the files and folders whose names start with a dot.
pub(crate) const HIDDEN: &str = ".*";

/// The folders that hold nothing of the project's own, whether or not it ignores them.
const FOREIGN: [&str; 3] = [".git", ".hg", "node_modules"];

/// A walk that leaves out the names in `skipped`, which are patterns as in `.gitignore`. It does
/// enter what the project ignores, because that is where builds and reports lie.
pub fn walk(root: &Path, skipped: &[&str]) -> WalkBuilder {
    let mut patterns = OverrideBuilder::new(root);
    for pattern in FOREIGN.iter().chain(skipped) {
        patterns.add(&format!("!{pattern}")).expect("the patterns are constants");
    }
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(false).overrides(patterns.build().expect("the patterns are constants"));
    walk
}

/// A walk over what the project's authors wrote: nothing hidden, and nothing that Git ignores.
pub fn project_files(root: &Path) -> WalkBuilder {
    let mut walk = walk(root, &[HIDDEN]);
    walk.git_ignore(true).git_exclude(true).parents(true);
    walk
}

pub(crate) fn is_file(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn builds_are_walked_but_are_not_the_projects_files() {
        let root = tempfile::Builder::new().prefix(".hidden").tempdir().unwrap();
        for name in [".git/HEAD", ".libs/a", "a/node_modules/b.js", "a/c.js", "out/d.o"] {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        fs::write(root.path().join(".gitignore"), "out/\n").unwrap();
        let names = |mut walk: WalkBuilder| -> Vec<String> {
            let files = walk.sort_by_file_path(Path::cmp).build().flatten().filter(is_file);
            files.map(|file| file.file_name().to_string_lossy().into_owned()).collect()
        };
        assert_eq!(names(walk(root.path(), &[])), [".gitignore", "a", "c.js", "d.o"]);
        assert_eq!(names(walk(root.path(), &[HIDDEN])), ["c.js", "d.o"]);
        assert_eq!(names(project_files(root.path())), ["c.js"]);
    }
}
