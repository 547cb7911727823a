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

/// Whether this is a folder of history, installed packages, a cache or a build, which nobody wrote
/// even if the project forgets to ignore it.
pub fn is_generated(folder: &Path) -> bool {
    let signs = ["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg", "conda-meta"];
    FOREIGN.iter().chain(&[".crosstab", "__pycache__"]).any(|name| folder.ends_with(name))
        || signs.iter().any(|sign| folder.join(sign).exists())
        || folder.ends_with("target") && folder.with_file_name("pom.xml").exists()
}

/// A walk over all that Git would track in a repository, or in a folder if it were one. It has the
/// hidden files, but no folder that [is generated](is_generated).
pub fn written_files(root: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false).ignore(false).parents(false).require_git(false);
    walk.filter_entry(|entry| {
        is_file(entry) && entry.file_name() != ".git" || !is_generated(entry.path())
    });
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
        assert_eq!(names(written_files(root.path())), [".gitignore", "a", "c.js"]);
    }
}
