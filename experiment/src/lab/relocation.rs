//! Turns paths into the repository into paths into its copy, and back.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A repository, and its copy.
pub(super) struct Relocation {
    pub(super) from: PathBuf,
    pub(super) to: PathBuf,
    /// The path by which the shell came to the project, if that has a link in it, and the real one.
    alias: Option<[PathBuf; 2]>,
}

impl Relocation {
    pub(super) fn new(from: PathBuf, to: PathBuf) -> Self {
        let shells = PathBuf::from(std::env::var_os("PWD").unwrap_or_default());
        let aliases = shells.ancestors().filter_map(|path| {
            let real = dunce::canonicalize(path).ok()?;
            (real != path && real.starts_with(&from)).then(|| [path.to_owned(), real])
        });
        Self { alias: aliases.last(), from, to }
    }

    /// Where a path of the repository is in the copy.
    pub(super) fn in_copy(&self, path: &Path) -> PathBuf {
        moved(path, &self.from, &self.to)
    }

    /// Where a path of the copy is in the repository.
    pub(super) fn in_repository(&self, path: &Path) -> PathBuf {
        moved(path, &self.to, &self.from)
    }

    /// `text` with its paths leading into the copy.
    pub(super) fn forth(&self, text: &str) -> String {
        let real = self.alias.as_ref().map(|[alias, real]| replaced(text, alias, real));
        // The copy may lie in the repository, and is not moved a second time.
        replaced(&self.back(real.as_deref().unwrap_or(text)), &self.from, &self.to)
    }

    /// `text` with its paths leading into the repository.
    pub(super) fn back(&self, text: &str) -> String {
        replaced(text, &self.to, &self.from)
    }

    /// The variables that lead commands into the copy.
    pub(super) fn variables(&self) -> Vec<(String, Option<OsString>)> {
        let relocated = |(name, value): (OsString, OsString)| {
            let (name, value) = (name.into_string().ok()?, value.into_string().ok()?);
            let moved = self.forth(&value);
            let is_tool =
                matches!(&*name, "PATH" | "HOME" | "VIRTUAL_ENV" | "CONDA_PREFIX" | "TMPDIR");
            (moved != value && !is_tool).then(|| (name, Some(moved.into())))
        };
        // uv would install the copy into the environment that it shares with the project.
        let fixed = ("UV_NO_SYNC".to_owned(), Some("1".into()));
        std::env::vars_os().filter_map(relocated).chain([fixed]).collect()
    }
}

fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    match path.strip_prefix(from) {
        Ok(inside) if inside.as_os_str().is_empty() => to.into(),
        Ok(inside) => to.join(inside),
        Err(_) => path.into(),
    }
}

fn replaced(text: &str, from: &Path, to: &Path) -> String {
    let (from, to) = (from.to_string_lossy(), to.to_string_lossy());
    let is_in_name = |c: char| c.is_alphanumeric() || "_.".contains(c);
    let mut parts = text.split(&*from);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, rest| {
        let word = done.rsplit(|c: char| !is_in_name(c) && c != '/').next().unwrap_or_default();
        let is_inside_a_path =
            word.trim_matches('/').contains('/') || word.starts_with('/') && word.len() > 2;
        let is_longer_name = rest.starts_with(|c| is_in_name(c) || c == '-');
        done + if is_inside_a_path || is_longer_name { &from } else { &to } + rest
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_are_moved() {
        let paths = Relocation { from: "/app".into(), to: "/tmp/x/app".into(), alias: None };
        let text = "-I/app/src:/app /apple /app-old /usr/app/lib file:///app t[/app/a.txt]";
        let moved = "-I/tmp/x/app/src:/tmp/x/app /apple /app-old /usr/app/lib file:///tmp/x/app \
                     t[/tmp/x/app/a.txt]";
        assert_eq!(
            [paths.forth(text), paths.forth(moved), paths.back(moved)],
            [moved, moved, text]
        );
    }
}
