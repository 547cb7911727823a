//! Finds the modules and the source files of a Java project.

use std::path::Path;

use ignore::DirEntry;

use crate::project::{self, HIDDEN};

pub(super) const GRADLE_FILES: [&str; 4] =
    ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

pub(super) fn has_any(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).is_file())
}

/// Whether Maven or Gradle builds what is in this folder.
fn is_module(folder: &Path) -> bool {
    folder.join("pom.xml").is_file() || has_any(folder, &GRADLE_FILES)
}

/// The source files below `root`, without those that a build generated.
pub(super) fn sources(root: &Path) -> Vec<String> {
    // A package may be called `build` too, so such a folder must lie beside a build's file.
    let is_built = |entry: &DirEntry| {
        ["target", "build"].iter().any(|name| entry.file_name() == *name)
            && !is_module(entry.path())
            && entry.path().parent().is_some_and(is_module)
    };
    let mut walk = project::walk(root, &[HIDDEN]);
    walk.sort_by_file_name(Ord::cmp).filter_entry(move |entry| !is_built(entry));
    let is_source = |path: &String| {
        [".java", ".kt", ".groovy", ".scala"].iter().any(|end| path.ends_with(end))
            && !path.contains(['\n', '\r'])
    };
    let below = |entry: DirEntry| {
        let path = entry.path().strip_prefix(root).ok()?.to_str()?;
        Some(path.replace(std::path::MAIN_SEPARATOR, "/"))
    };
    walk.build().flatten().filter_map(below).filter(is_source).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn generated_sources_are_left_out_but_a_package_called_build_is_not() {
        let root = tempfile::tempdir().unwrap();
        for file in ["pom.xml", "target/gen/A.java", ".git/B.java", "src/build/C.java", "src/d.txt"]
        {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, "")).unwrap();
        }
        assert_eq!(sources(root.path()), ["src/build/C.java"]);
    }
}
