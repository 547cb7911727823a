//! The temporary folder of one driver. It is removed when dropped.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::{fs, io};

use crosstab_analysis::Problem;

use crate::model::{At, Result};
use crate::process::system;

/// A folder that only this user can read.
pub struct Scratch {
    work: tempfile::TempDir,
    names: AtomicUsize,
}

impl Scratch {
    /// Makes a new one in the system's temporary folder.
    pub fn new() -> Result<Self> {
        Self::within(&std::env::temp_dir())
    }

    /// Makes a new one in this folder.
    pub fn within(temporary: &Path) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let work = system::real(temporary)
            .and_then(|within| builder.prefix("crosstab-").tempdir_in(within));
        let work = work.at(temporary)?;
        Ok(Self { work, names: AtomicUsize::new(0) })
    }

    /// The folder itself.
    pub fn root(&self) -> &Path {
        self.work.path()
    }

    /// A path in it that nothing has yet.
    pub fn path(&self) -> PathBuf {
        self.work.path().join(self.names.fetch_add(1, SeqCst).to_string())
    }

    /// A new folder in it.
    pub fn folder(&self) -> Result<PathBuf> {
        let path = self.path();
        fs::create_dir(&path).at(&path)?;
        Ok(path)
    }

    /// Writes a file in a new folder.
    pub(crate) fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.folder()?.join(name);
        fs::write(&path, text).at(&path)?;
        Ok(path)
    }

    /// Says so if the scratch folder has no room left, which makes anything fail in odd ways.
    pub(crate) fn lack_of_room(&self) -> Option<Problem> {
        let probe = self.path();
        let written = fs::write(&probe, vec![1; 1 << 19]);
        let _ = fs::remove_file(probe);
        let kinds = [io::ErrorKind::StorageFull, io::ErrorKind::QuotaExceeded];
        written.err().filter(|error| kinds.contains(&error.kind()))?;
        let folder = self.work.path().parent()?.display();
        let cause =
            format!("the temporary folder {folder} is full, so the results cannot be trusted");
        Some(Problem::new(cause, "Make room there, or name another folder with TMPDIR."))
    }
}

/// An overlay and Go's cache of modules both leave folders that their owner may not change.
#[cfg(unix)]
impl Drop for Scratch {
    fn drop(&mut self) {
        fn open_up(folder: &Path) {
            let _ =
                fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            folders.for_each(|entry| open_up(&entry.path()));
        }
        // What is left then goes with the `TempDir`.
        if fs::remove_dir_all(self.root()).is_err() {
            open_up(self.root());
        }
    }
}
