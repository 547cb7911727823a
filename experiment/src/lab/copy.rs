//! Copies a repository, for the seals that cannot leave it at its own path.
//!
//! What Git does not ignore is copied. So is what it ignores, up to an allowance; the rest is linked,
//! so that the cost does not grow with data and installed packages.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use crosstab_runner::{At, Result, link, written_files};
use ignore::WalkBuilder;

/// How much of what Git ignores is copied in all. One file or folder gets half of what is left.
const ALLOWANCE: Size = Size { entries: 4000, bytes: 128 << 20 };

#[derive(Clone, Copy, Default)]
struct Size {
    entries: u64,
    bytes: u64,
}

/// Copies the repository `from` to the new folder `to`. `scratch` is left out, should it lie inside.
pub(super) fn repository(from: &Path, to: &Path, scratch: &Path) -> Result<()> {
    let written = written_files(from).build().flatten().map(ignore::DirEntry::into_path).collect();
    Copier { from, to, scratch, written, left: ALLOWANCE }.folder(from, Copier::entry).at(from)
}

/// Copies a build, with its dates and without the folders of these names. What fails is built again.
pub(super) fn build(from: &Path, to: &Path, left_out: &[&str]) {
    let _ = fs::create_dir_all(to);
    for path in entries(from) {
        let Some(name) = path.file_name().filter(|name| left_out.iter().all(|it| name != it))
        else {
            continue;
        };
        match path.symlink_metadata() {
            Ok(about) if about.is_dir() => build(&path, &to.join(name), left_out),
            Ok(about) if about.is_file() => drop(copy_with_date(&path, &to.join(name))),
            _ => {}
        }
    }
}

fn copy_with_date(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    let date = from.metadata()?.modified()?;
    let _ = File::options()
        .read(true)
        .write(cfg!(windows))
        .open(to)
        .and_then(|it| it.set_modified(date));
    Ok(())
}

/// In order of name. A folder that cannot be read has none.
fn entries(folder: &Path) -> BTreeSet<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn is_named(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.ends_with(name))
}

fn holds(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).exists())
}

/// A Python environment names its own path all through, so a copy of it would not be used.
fn is_environment(folder: &Path) -> bool {
    holds(folder, &["pyvenv.cfg", "conda-meta"])
}

/// Whether a build writes to this ignored folder, and can fill it again.
fn is_output(folder: &Path) -> bool {
    is_named(folder, &["target", "build", ".gradle", ".cache", ".vite"])
        || holds(folder, &["CACHEDIR.TAG", "CMakeCache.txt"])
}

struct Copier<'a> {
    from: &'a Path,
    to: &'a Path,
    scratch: &'a Path,
    /// The files and folders that Git does not ignore.
    written: BTreeSet<PathBuf>,
    left: Size,
}

impl Copier<'_> {
    fn twin(&self, path: &Path) -> PathBuf {
        self.to.join(path.strip_prefix(self.from).unwrap_or(path))
    }

    /// Makes the folder's twin, and does `each` for its entries. What may not be read is passed over.
    fn folder(
        &mut self,
        path: &Path,
        each: fn(&mut Self, &Path) -> io::Result<()>,
    ) -> io::Result<()> {
        fs::create_dir_all(self.twin(path))?;
        let scratch = self.scratch;
        for path in entries(path).iter().filter(|path| *path != scratch) {
            let done = if path.is_symlink() { self.copy_link(path) } else { each(self, path) };
            let passed_over = [io::ErrorKind::PermissionDenied, io::ErrorKind::NotFound];
            done.or_else(
                |error| if passed_over.contains(&error.kind()) { Ok(()) } else { Err(error) },
            )?;
        }
        Ok(())
    }

    fn entry(&mut self, path: &Path) -> io::Result<()> {
        match self.written.contains(path) {
            true if path.is_dir() => self.folder(path, Self::entry),
            true => self.whole(path),
            false => self.ignored(path),
        }
    }

    fn whole(&mut self, path: &Path) -> io::Result<()> {
        match path.metadata()? {
            about if about.is_dir() => self.folder(path, Self::whole),
            // What was built names the project's paths. Being older than the sources, it is redone.
            about
                if about.is_file()
                    && crosstab_analysis::lang::is_source(&path.to_string_lossy()) =>
            {
                fs::copy(path, self.twin(path)).map(drop)
            }
            about if about.is_file() => copy_with_date(path, &self.twin(path)),
            _ => link(path, &self.twin(path)),
        }
    }

    fn ignored(&mut self, path: &Path) -> io::Result<()> {
        // Python's compiled files name their sources, and tox and nox install the project.
        if is_named(path, &[".crosstab", "__pycache__", ".tox", ".nox"]) {
            Ok(())
        } else if path.is_dir() && is_named(path, &[".git"]) {
            self.folder(path, Self::history)
        } else if !is_environment(path) && self.afford(path) {
            self.whole(path)
        } else if path.is_dir() && is_named(path, &["node_modules"]) {
            self.folder(path, Self::package)
        } else if path.is_dir() && !is_environment(path) && is_output(path) {
            self.folder(path, |own, path| if path.is_file() { own.ignored(path) } else { Ok(()) })
        } else {
            link(path, &self.twin(path))
        }
    }

    /// Git borrows the real repository's objects, and writes new ones to the copy.
    fn history(&mut self, path: &Path) -> io::Result<()> {
        if !is_named(path, &["objects"]) {
            return self.ignored(path);
        }
        let info = self.twin(path).join("info");
        fs::create_dir_all(&info)?;
        fs::write(info.join("alternates"), path.as_os_str().as_encoded_bytes())
    }

    /// A workspace's own packages, tools' caches and generated code lie among the installed packages.
    fn package(&mut self, path: &Path) -> io::Result<()> {
        match path.file_name().unwrap_or_default().as_encoded_bytes() {
            [b'@', ..] if path.is_dir() => self.folder(path, Self::package),
            [b'.', ..] => self.ignored(path),
            _ => link(path, &self.twin(path)),
        }
    }

    /// Takes this file or folder from the allowance, if it is small enough.
    fn afford(&mut self, path: &Path) -> bool {
        let mut size = Size::default();
        for entry in WalkBuilder::new(path).standard_filters(false).build() {
            size.entries += 1;
            size.bytes += entry.and_then(|entry| entry.metadata()).map_or(0, |about| about.len());
            if size.entries > self.left.entries / 2 || size.bytes > self.left.bytes / 2 {
                return false;
            }
        }
        self.left.entries -= size.entries;
        self.left.bytes -= size.bytes;
        true
    }

    /// A link keeps its text, unless that would lead somewhere else from the copy.
    fn copy_link(&self, path: &Path) -> io::Result<()> {
        let text = fs::read_link(path)?;
        let folder = path.parent().unwrap_or(path);
        let depth = folder.strip_prefix(self.from).map_or(0, |inside| inside.iter().count());
        let step = |depth: usize, part| match part {
            Component::Normal(_) => Some(depth + 1),
            Component::CurDir => Some(depth),
            Component::ParentDir => depth.checked_sub(1),
            Component::RootDir | Component::Prefix(_) => None,
        };
        let stays_inside = text.components().try_fold(depth, step).is_some();
        let target = match dunce::canonicalize(path) {
            _ if stays_inside => text,
            Ok(real) if real.starts_with(self.from) => self.twin(&real),
            _ => folder.join(text),
        };
        link(&target, &self.twin(path))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// A project with these files, and where its copy is to be.
    fn project(folder: &Path, files: &[&str]) -> [PathBuf; 2] {
        let [from, to] = ["a", "b"].map(|name| folder.canonicalize().unwrap().join(name));
        for file in files {
            fs::create_dir_all(from.join(file).parent().unwrap()).unwrap();
            fs::write(from.join(file), "old").unwrap();
        }
        [from, to]
    }

    #[test]
    fn a_link_keeps_its_text_unless_it_would_lead_elsewhere() {
        let folder = tempfile::tempdir().unwrap();
        let [from, to] = project(folder.path(), &["src/a.py", "../store/b"]);
        let links = [
            ("src/near", PathBuf::from("../src/a.py"), PathBuf::from("../src/a.py")),
            ("dangling", "nothing".into(), "nothing".into()),
            ("absolute", from.join("src"), to.join("src")),
            ("out", "../store".into(), from.join("../store")),
        ];
        links.iter().for_each(|(name, text, _)| link(text, &from.join(name)).unwrap());
        repository(&from, &to, Path::new("")).unwrap();
        for (name, _, text) in links {
            assert_eq!(fs::read_link(to.join(name)).unwrap(), text);
        }
    }

    #[test]
    fn what_is_ignored_is_copied_only_while_it_is_small() {
        let folder = tempfile::tempdir().unwrap();
        let large = ["data/big", "node_modules/c/big", "build/deep/big"];
        let small = ["made/a.py", "node_modules/.made/i.js", "build/CMakeCache.txt", ".git/HEAD"];
        let others = ["env/pyvenv.cfg", "node_modules/@a/b/i.js", ".git/objects/pack/p"];
        let [from, to] = project(folder.path(), &[&large[..], &small, &others].concat());
        fs::write(from.join(".gitignore"), "data\nmade\nbuild\nmany\n").unwrap();
        for file in large {
            File::create(from.join(file)).unwrap().set_len(2 << 30).unwrap();
        }
        fs::create_dir(from.join("many")).unwrap();
        (0..2001).for_each(|name| drop(File::create(from.join(format!("many/{name}")))));
        repository(&from, &to, Path::new("")).unwrap();
        for linked in ["data", "many", "env", "node_modules/@a/b", "node_modules/c"] {
            assert_eq!(fs::read_link(to.join(linked)).unwrap(), from.join(linked));
        }
        for file in small {
            assert_eq!(to.join(file).canonicalize().unwrap(), to.join(file));
        }
        assert!(!to.join("build/deep").exists() && !to.join(".git/objects/pack").exists());
    }
}
