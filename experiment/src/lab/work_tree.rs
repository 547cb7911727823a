//! Writes one variant at a time into the overlay or the copy, and restores what the last one changed.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crosstab_analysis::Problem;
use crosstab_runner::Result;

use crate::sync::lock;

/// The files in which a variant differs from the project, by their paths from its root. A file
/// with no content is absent.
pub type Variant = BTreeMap<String, Option<Vec<u8>>>;

/// A file before it was first changed.
struct Original {
    /// It has no link in it, so that a link to the file stays one.
    path: PathBuf,
    bytes: Option<Vec<u8>>,
    about: Option<fs::Metadata>,
}

/// The files that the tests of a variant see.
pub struct WorkTree {
    /// The folder from which files are named.
    root: PathBuf,
    /// That folder or one above it. Nothing outside it is written.
    bound: PathBuf,
    originals: Mutex<BTreeMap<String, Original>>,
}

impl WorkTree {
    pub(super) fn new(root: PathBuf, bound: PathBuf) -> Self {
        Self { root, bound, originals: Mutex::default() }
    }

    /// The path at which a variant's tests see a project file.
    pub fn path(&self, file: &str) -> PathBuf {
        self.root.join(file)
    }

    /// A file as the project has it. `None` if there is none, or it lies outside the repository.
    pub fn original(&self, file: &str) -> Option<Vec<u8>> {
        match lock(&self.originals).get(file) {
            Some(original) => original.bytes.clone(),
            None => fs::read(self.own_path(file).ok()?).ok(),
        }
    }

    /// A link may lead out of the repository, or from its copy to the real files.
    fn own_path(&self, file: &str) -> io::Result<PathBuf> {
        let path = self.path(file);
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
        let real = existing.unwrap_or(&path).canonicalize()?;
        // A `..` below a folder that does not exist yet cannot be resolved.
        let new = existing.and_then(|existing| path.strip_prefix(existing).ok());
        match new.filter(|new| new.iter().all(|part| part != "..")) {
            Some(new) if real.starts_with(&self.bound) => Ok(real.iter().chain(new).collect()),
            _ => Err(io::Error::other("it lies outside the project")),
        }
    }

    /// Whether a variant may change this file.
    pub fn may_change(&self, file: &str) -> bool {
        self.own_path(file).is_ok_and(|path| !path.is_dir())
    }

    /// Makes the tree this variant. Files that stay as they are keep their dates, and so their builds.
    pub fn apply(&self, variant: &Variant) -> Result<()> {
        let refused = |file: &str, error: io::Error| {
            let cause = format!("a variant of it cannot be written: {error}");
            Problem::new(cause, "Check that the temporary folder has room.").in_file(file)
        };
        let mut originals = lock(&self.originals);
        for file in variant.keys() {
            let path = self.own_path(file).map_err(|error| refused(file, error))?;
            originals.entry(file.clone()).or_insert_with(|| Original {
                bytes: fs::read(&path).ok(),
                about: path.metadata().ok(),
                path,
            });
        }
        for (file, original) in &*originals {
            let wanted = variant.get(file).unwrap_or(&original.bytes).as_deref();
            put(original, wanted).map_err(|error| refused(file, error))?;
        }
        Ok(())
    }
}

fn put(Original { path, about, .. }: &Original, wanted: Option<&[u8]>) -> io::Result<()> {
    let present = fs::read(path).ok();
    if present.as_deref() == wanted {
        return Ok(());
    }
    // Removing it first serves a file that may only be read.
    if present.is_some() {
        fs::remove_file(path)?;
    }
    let Some(bytes) = wanted else { return Ok(()) };
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = fs::File::create(path)?;
    file.write_all(bytes)?;
    let Some(about) = about else { return Ok(()) };
    // Python takes a file of the same size and second for the one that it has compiled.
    let (later, now) = (about.modified()? + Duration::from_secs(1), SystemTime::now());
    if later > now && path.extension().is_some_and(|end| end == "py") {
        file.set_modified(later)?;
    }
    file.set_permissions(about.permissions())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_variant_replaces_the_last_and_never_follows_a_link_out() {
        let folder = tempfile::tempdir().unwrap();
        let project = folder.path().join("project");
        for file in ["project/a", "project/env/pyvenv.cfg", "outside"] {
            fs::create_dir_all(folder.path().join(file).parent().unwrap()).unwrap();
            fs::write(folder.path().join(file), "old").unwrap();
        }
        std::os::unix::fs::symlink("../outside", project.join("link")).unwrap();
        let real = folder.path().canonicalize().unwrap();
        let copy = real.join("scratch/copy");
        crate::lab::copy::repository(&real.join("project"), &copy, &real.join("scratch")).unwrap();
        let tree = WorkTree::new(copy.clone(), copy);
        let variant = |file: &str| Variant::from([(file.into(), Some("new".into()))]);
        let read = |file: &str| fs::read_to_string(tree.path(file)).ok();

        tree.apply(&Variant::from([("a".into(), None)])).unwrap();
        assert_eq!((read("a"), tree.original("a")), (None, Some("old".into())));
        tree.apply(&variant("deep/b")).unwrap();
        assert_eq!([read("a"), read("deep/b")], [Some("old".into()), Some("new".into())]);
        for file in
            ["link", "env/pyvenv.cfg", "env/new", "../a", project.join("a").to_str().unwrap()]
        {
            assert!(tree.apply(&variant(file)).is_err() && tree.original(file).is_none(), "{file}");
        }
        assert_eq!(fs::read_to_string(folder.path().join("outside")).unwrap(), "old");
    }
}
