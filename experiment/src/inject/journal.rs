//! Keeps the result of each version as soon as it is known, so that no kill loses more than one.
//!
//! A version has a `.json` file, and a `.xtab` file if it is a case. They are named by a digest of
//! the faults and the project's fingerprint, so a result is never used for another program. The
//! seed is no part of it, since it only chooses among versions.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crosstab_analysis::{Dataset, Input, Pack, Problem, ReadOptions};

use super::design::Design;
use super::detection::Detection;
use super::sites::Fault;

const PREFIX: &str = "trial-";

/// Is given the names of new files of the journal, and puts them where they outlast the worker.
pub(crate) type Keep<'a> = &'a dyn Fn(Vec<String>);

pub(super) struct Journal<'a> {
    keep: Keep<'a>,
    folder: PathBuf,
    /// All that the versions have in common.
    program: md5::Context,
}

impl<'a> Journal<'a> {
    pub(super) fn new(design: &Design, keep: Keep<'a>) -> Self {
        let mut program = md5::Context::new();
        program.consume(format!("{:?}", (&design.program, &design.fingerprint)));
        Self { keep, folder: design.journal.clone(), program }
    }

    fn path(&self, faults: &[&Fault<'_>], extension: &str) -> PathBuf {
        let mut digest = self.program.clone();
        for Fault { injection, .. } in faults {
            digest.consume(format!("{:?}", (&injection.file.path, &injection.mutant)));
        }
        self.folder.join(format!("{PREFIX}{:x}.{extension}", digest.finalize()))
    }

    /// An entry that is damaged counts as missing, so its version is tried again.
    pub(super) fn detection(&self, faults: &[&Fault<'_>]) -> Option<Detection> {
        let detection = serde_json::from_slice(&fs::read(self.path(faults, "json")).ok()?).ok()?;
        (!matches!(detection, Detection::Detected(_)) || self.case(faults).is_ok())
            .then_some(detection)
    }

    pub(super) fn case(&self, faults: &[&Fault<'_>]) -> Result<Dataset, Problem> {
        let path = self.path(faults, "xtab");
        let bytes = fs::read(&path).map_err(|error| unusable(&self.folder, &error))?;
        Dataset::read(
            vec![Input::from_bytes(path.to_string_lossy(), bytes)],
            &ReadOptions::default(),
        )
    }

    pub(super) fn record(
        &self,
        faults: &[&Fault<'_>],
        detection: &Detection,
        case: Option<&Dataset>,
    ) -> Result<(), Problem> {
        let write = |extension, bytes: &[u8]| -> io::Result<String> {
            let path = self.path(faults, extension);
            fs::create_dir_all(&self.folder)?;
            fs::write(&path, bytes)?;
            Ok(path.file_name().unwrap_or_default().to_string_lossy().into_owned())
        };
        let write_all = || -> io::Result<Vec<String>> {
            let pack = case.map(Pack::quickly).transpose().map_err(io::Error::other)?;
            let mut names = Vec::from_iter(pack.map(|pack| write("xtab", &pack)).transpose()?);
            names.push(write("json", &serde_json::to_vec(detection)?)?);
            Ok(names)
        };
        write_all().map(self.keep).map_err(|error| unusable(&self.folder, &error))
    }
}

fn unusable(folder: &Path, error: &io::Error) -> Problem {
    let cure = "Check that the folder can be written to, and has room.";
    Problem::new(format!("the study's progress cannot be kept here: {error}"), cure)
        .in_file(folder.to_string_lossy())
}

/// Whatever else someone has put in the folder is no part of the journal.
fn trials(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| name.starts_with(PREFIX)).collect()
}

/// Copies the named files of one journal to another, or else all of them.
pub(crate) fn copy_trials(
    from: &Path,
    to: &Path,
    names: Option<Vec<String>>,
) -> Result<(), Problem> {
    let copy = |name: String| {
        fs::create_dir_all(to)?;
        fs::copy(from.join(&name), to.join(&name)).map(drop)
    };
    let names = names.unwrap_or_else(|| trials(from));
    names.into_iter().try_for_each(copy).map_err(|error| unusable(to, &error))
}

pub(super) fn remove(folder: &Path) {
    for name in trials(folder) {
        let _ = fs::remove_file(folder.join(name));
    }
    let _ = fs::remove_dir(folder);
}
