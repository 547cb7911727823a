//! Keeps the result of each version as soon as it is known, so that no kill loses more than one.
//!
//! A version has a `.json` file, and a `.xtab` file if it is a case. They are named by a digest of
//! the faults, the command and every source file, so a result is never used for other code. The
//! seed is no part of it, since it only chooses among versions.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crosstab_analysis::lang::is_source;
use crosstab_analysis::{Dataset, Input, Pack, Problem, ReadOptions, SourceTree};

use super::design::Design;
use super::detection::Detection;
use super::sites::Fault;

const PREFIX: &str = "trial-";

pub(super) struct Journal {
    folder: PathBuf,
    /// All that the versions have in common.
    program: md5::Context,
}

impl Journal {
    pub(super) fn new(design: &Design, timeout: Option<Duration>, tree: &dyn SourceTree) -> Self {
        let mut program = md5::Context::new();
        program.consume(format!(
            "{:?}",
            (env!("CARGO_PKG_VERSION"), &design.program, &design.command, timeout)
        ));
        for path in tree.paths().into_iter().filter(|path| is_source(path)) {
            let bytes =
                tree.get(&path).and_then(|input| input.head(u64::MAX).ok()).unwrap_or_default();
            program.consume(format!("{path:?}{:x}", md5::compute(bytes)));
        }
        Self { folder: design.journal.clone(), program }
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
        let bytes = fs::read(&path).map_err(|error| self.unusable(&error))?;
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
        let write = |extension, bytes: &[u8]| -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            fs::File::create(self.path(faults, extension))?.write_all(bytes)
        };
        case.map_or(Ok(()), |case| {
            write("xtab", &Pack::quickly(case).map_err(std::io::Error::other)?)
        })
        .and_then(|()| write("json", &serde_json::to_vec(detection)?))
        .map_err(|error| self.unusable(&error))
    }

    fn unusable(&self, error: &io::Error) -> Problem {
        let cure = "Check that the folder of --output can be written to, and has room.";
        Problem::new(format!("the study's progress cannot be kept here: {error}"), cure)
            .in_file(self.folder.to_string_lossy())
    }

    /// Whatever else someone has put in the folder stays.
    pub(super) fn remove(folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX) {
                let _ = fs::remove_file(entry.path());
            }
        }
        let _ = fs::remove_dir(folder);
    }
}
