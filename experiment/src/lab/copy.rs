//! Copies a project, so that its sources can be changed and its tests run without touching it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crosstab_analysis::lang::is_source;
use crosstab_runner::{At, Result, Sandbox, link};
use walkdir::WalkDir;

use super::guard::Guard;
use crate::sync::lock;

/// A project, and its copy.
pub(super) struct Copied {
    pub(super) from: PathBuf,
    pub(super) to: PathBuf,
    pub(super) guard: Mutex<Guard>,
}

impl Copied {
    /// Copies `root` into `scratch`, or the repository around it.
    pub(super) fn new(root: &Path, scratch: &Path) -> Result<Self> {
        let repository = root.ancestors().position(|folder| folder.join(".git").exists());
        let around = root.ancestors().take(repository.map_or(0, |depth| depth + 1));
        // A project that lies in another's build folder or cache is no member of it.
        let is_apart = |folder: &Path| folder != root && (is_left_out(folder) || is_shared(folder));
        let around = around.take_while(|folder| !is_apart(folder));
        let is_home = |folder: &&Path| std::env::home_dir().is_some_and(|home| home == **folder);
        let top = around.last().filter(|top| top.join(".git").exists() && !is_home(top));
        let from = top.unwrap_or(root).to_owned();
        let to = scratch.join("copy").join(from.file_name().unwrap_or_default());
        copy(&from, &to, scratch)?;
        Ok(Self { from, to, guard: Mutex::default() })
    }

    /// Where a path of the project is in the copy.
    pub(super) fn path_of(&self, path: &Path) -> PathBuf {
        moved(path, &self.from, &self.to)
    }

    /// The variables that keep commands in the copy from reading or writing the project.
    pub(super) fn variables(&self) -> Vec<(String, Option<OsString>)> {
        let relocated = |(name, value): (OsString, OsString)| {
            let (name, value) = (name.into_string().ok()?, value.into_string().ok()?);
            let moved = self.relocated(&value);
            let is_tool =
                matches!(&*name, "PATH" | "HOME" | "VIRTUAL_ENV" | "CONDA_PREFIX" | "TMPDIR");
            (moved != value && !is_tool).then(|| (name, Some(moved.into())))
        };
        // uv would install the copy into the environment that it shares with the project.
        let fixed = ("UV_NO_SYNC".to_owned(), Some("1".into()));
        std::env::vars_os().filter_map(relocated).chain([fixed]).collect()
    }
}

impl Sandbox for Copied {
    fn folders(&self) -> (&Path, &Path) {
        (&self.from, &self.to)
    }

    fn relocated(&self, text: &str) -> String {
        let (from, to) = (self.from.to_string_lossy(), self.to.to_string_lossy());
        let mut parts = text.split(&*from);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |done, rest| {
            let is_longer_name =
                rest.starts_with(|c: char| c.is_alphanumeric() || "-_.".contains(c));
            done + if is_longer_name { &from } else { &to } + rest
        })
    }

    /// What cannot be copied is only built again.
    fn seed(&self, build: &Path, own: &Path, left_out: &[&str]) {
        let built = moved(build, &self.to, &self.from);
        let entries = WalkDir::new(&built).into_iter();
        let is_new = !own.exists();
        let wanted =
            entries.filter_entry(|it| is_new && left_out.iter().all(|n| it.file_name() != *n));
        for entry in wanted.flatten() {
            let copied = moved(entry.path(), &built, own);
            let _ = match entry.file_type() {
                kind if kind.is_dir() => fs::create_dir_all(copied),
                kind if kind.is_file() => fs::copy(entry.path(), &copied)
                    .and_then(|_| File::open(&copied)?.set_modified(entry.metadata()?.modified()?)),
                _ => Ok(()),
            };
        }
    }

    fn ends_if_overgrown(&self, group: u32) -> bool {
        lock(&self.guard).ends_if_overgrown(group)
    }
}

fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    match path.strip_prefix(from) {
        Ok(inside) if inside.as_os_str().is_empty() => to.into(),
        Ok(inside) => to.join(inside),
        Err(_) => path.into(),
    }
}

/// Installed packages are large and are only read, so the copy links to them. In `node_modules`
/// it links to each, since a workspace's own packages and the tools' caches lie among them.
fn is_shared(folder: &Path) -> bool {
    let name = |path: Option<&Path>| Some(path?.file_name()?.to_string_lossy().into_owned());
    let [own, parent, above] =
        [0, 1, 2].map(|up| name(folder.ancestors().nth(up)).unwrap_or_default());
    parent == "node_modules" && !own.starts_with('@')
        || above == "node_modules" && parent.starts_with('@')
        || ["pyvenv.cfg", "conda-meta"].iter().any(|sign| folder.join(sign).exists())
}

/// History, caches, Cargo's builds, and the environments into which tox and nox install the project.
fn is_left_out(folder: &Path) -> bool {
    const NAMES: [&str; 6] = [".git", ".hg", ".crosstab", "__pycache__", ".tox", ".nox"];
    const CACHES: [&str; 4] = [".cache", ".vite", ".vite-temp", ".vitest"];
    let name = folder.file_name().unwrap_or_default();
    NAMES.iter().any(|unwanted| name == *unwanted)
        || CACHES.iter().any(|cache| folder.ends_with(Path::new("node_modules").join(cache)))
        || folder.join("CACHEDIR.TAG").exists() && !folder.join("pyvenv.cfg").exists()
        || (name == "target" && folder.with_file_name("Cargo.toml").exists())
}

/// `to` must not exist yet. `scratch` is left out, should it lie inside `from`.
fn copy(from: &Path, to: &Path, scratch: &Path) -> Result<()> {
    let mut entries = WalkDir::new(from).into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry.at(from)?;
        let (path, kind) = (entry.path(), entry.file_type());
        let copied = to.join(path.strip_prefix(from).unwrap_or(path));
        if kind.is_symlink() {
            let target = fs::read_link(path).at(path)?;
            let real = dunce::canonicalize(path).unwrap_or(target.clone());
            // A link into the project must point into the copy, and any other where it pointed before.
            link(&moved(&real, from, to), &copied).at(&copied)?;
        } else if kind.is_file() {
            fs::copy(path, &copied).at(path)?;
            // What was built names the project's paths. Being older than the sources, it is redone.
            if !is_source(&path.to_string_lossy()) {
                let date = path.metadata().and_then(|about| about.modified());
                let _ = date.and_then(|date| File::open(&copied)?.set_modified(date));
            }
        } else if kind.is_dir() && entry.depth() > 0 && (path == scratch || is_left_out(path)) {
            entries.skip_current_dir();
        } else if kind.is_dir() && entry.depth() > 0 && is_shared(path) {
            link(path, &copied).at(&copied)?;
            entries.skip_current_dir();
        } else if kind.is_dir() {
            fs::create_dir_all(&copied).at(&copied)?;
        }
    }
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn links_to_packages_leaves_out_history_and_keeps_inner_links_inside() {
        let folder = tempfile::tempdir().unwrap();
        let [from, to] = ["a", "b"].map(|name| folder.path().canonicalize().unwrap().join(name));
        let packages = ["node_modules/@a/b/i.js", "node_modules/c/i.js", "node_modules/.vite/r"];
        for file in ["src/a.py", ".git/HEAD", "env/pyvenv.cfg"].into_iter().chain(packages) {
            fs::create_dir_all(from.join(file).parent().unwrap()).unwrap();
            fs::write(from.join(file), "old").unwrap();
        }
        link(&from.join("src"), &from.join("node_modules/@a/own")).unwrap();
        copy(&from, &to, Path::new("")).unwrap();
        fs::write(to.join("node_modules/@a/own/a.py"), "new").unwrap();
        let read = |root: &Path| fs::read_to_string(root.join("src/a.py")).unwrap();
        assert_eq!([read(&from), read(&to)], ["old", "new"]);
        for shared in ["env", "node_modules/@a/b", "node_modules/c"] {
            assert!(to.join(shared).is_symlink(), "{shared}");
        }
        assert!(!to.join(".git").exists() && !to.join("node_modules/.vite").exists());
    }

    #[test]
    fn a_package_is_copied_with_its_repository() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        for file in ["repo/.git/HEAD", "repo/all/Cargo.toml", "repo/all/one/Cargo.toml"] {
            fs::create_dir_all(top.join(file).parent().unwrap()).unwrap();
            fs::write(top.join(file), "").unwrap();
        }
        let copied = Copied::new(&top.join("repo/all/one"), &top.join("scratch")).unwrap();
        assert_eq!(
            copied.path_of(&top.join("repo/all/one")),
            top.join("scratch/copy/repo/all/one")
        );
        assert!(top.join("scratch/copy/repo/all/Cargo.toml").exists());

        let apart = top.join("repo/all/target/other");
        fs::create_dir_all(&apart).unwrap();
        assert!(Copied::new(&apart, &top.join("second")).unwrap().path_of(&apart).exists());
    }
}
