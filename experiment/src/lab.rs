//! The engine: makes a variant of the program in a copy of the tree, and runs tests on it.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crosstab_analysis::Problem;
use crosstab_runner::{
    At, Built, Driver, Observer, Plan, Result, Round, Scratch, Settings, Stop, TestCommand,
};

use crate::copy::Copied;

/// The files in which a variant differs from the project, by their paths from its root. A file
/// with no content is absent.
pub type Variant = BTreeMap<String, Option<Vec<u8>>>;

/// How the tests did on a variant.
#[derive(Debug)]
pub enum Trial {
    /// They ran. A runner that builds as it goes leaves out those that did not build.
    Ran(Round),
    /// The variant did not build, or the tests could not be loaded.
    Unbuilt(Problem),
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The start of what the commands printed, which is where a compiler says most.
#[derive(Default)]
struct Transcript(Mutex<String>);

impl Observer for Transcript {
    fn output(&self, text: &str) {
        const MOST: usize = 1 << 20;
        let mut kept = lock(&self.0);
        if kept.len() < MOST {
            kept.push_str(text);
        }
    }
}

/// A file of the copy before it was first changed.
struct Original {
    bytes: Option<Vec<u8>>,
    permissions: Option<fs::Permissions>,
}

/// A copy of a project, in which one variant stands at a time. Dropping it removes the copy.
pub struct Lab {
    driver: Driver,
    copy: Arc<Copied>,
    command: TestCommand,
    build_command: Option<String>,
    transcript: Arc<Transcript>,
    originals: Mutex<BTreeMap<String, Original>>,
}

impl Lab {
    /// Copies the project. Of the settings, `sandbox` and `observer` are not heeded.
    pub fn new(root: &Path, command: TestCommand, mut settings: Settings) -> Result<Self> {
        let transcript = Arc::new(Transcript::default());
        let (root, scratch) = (dunce::canonicalize(root).at(root)?, Scratch::new()?);
        let copy = Arc::new(Copied::new(&root, scratch.root())?);
        settings.environment.extend(copy.variables());
        settings.sandbox = Some(copy.clone());
        settings.observer = transcript.clone();
        let driver = Driver::with_scratch(&copy.twin(&root), settings, scratch)?;
        Ok(Self {
            driver,
            copy,
            command,
            build_command: None,
            transcript,
            originals: Mutex::default(),
        })
    }

    /// Has this shell command run before each build, for a test command that builds nothing.
    #[must_use]
    pub fn built_by(mut self, build_command: Option<String>) -> Self {
        self.build_command = build_command;
        self
    }

    /// From now on, stops a variant that takes far more memory or processes than any so far.
    pub fn confine(&self) {
        lock(&self.copy.guard).arm();
    }

    /// Where a file of the project lies in the copy.
    pub fn path(&self, file: &str) -> PathBuf {
        self.driver.root().join(file)
    }

    /// A file as the project has it. `None` if there is none, or it is not the copy's own, as an
    /// installed package's is not.
    pub fn original(&self, file: &str) -> Option<Vec<u8>> {
        match lock(&self.originals).get(file) {
            Some(original) => original.bytes.clone(),
            None => fs::read(self.own_path(file).ok()?).ok(),
        }
    }

    /// The copy links to folders of the project, so where a path leads must be looked at.
    fn own_path(&self, file: &str) -> io::Result<PathBuf> {
        let path = self.path(file);
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
        let real = existing.unwrap_or(&path).canonicalize()?;
        // Where a folder that is not there yet leads up again cannot be looked at.
        let new = existing.and_then(|existing| path.strip_prefix(existing).ok());
        let climbs = new.is_none_or(|new| new.components().any(|part| part.as_os_str() == ".."));
        match !climbs && real.starts_with(&self.copy.to) {
            true => Ok(path),
            false => Err(io::Error::other("it leads out of the project")),
        }
    }

    /// Whether a variant may change this file.
    pub fn may_change(&self, file: &str) -> bool {
        self.own_path(file).is_ok_and(|path| !path.is_dir())
    }

    /// Makes the copy this variant. Files that stay as they are keep their dates, and so their builds.
    pub fn apply(&self, variant: &Variant) -> Result<()> {
        let refused = |file: &str, error: io::Error| {
            let cause = format!("it cannot be changed in the copy of the project: {error}");
            Problem::new(cause, "Check that the temporary folder has room.").in_file(file)
        };
        let mut originals = lock(&self.originals);
        for file in variant.keys() {
            let path = self.own_path(file).map_err(|error| refused(file, error))?;
            originals.entry(file.clone()).or_insert_with(|| Original {
                bytes: fs::read(&path).ok(),
                permissions: path.metadata().ok().map(|about| about.permissions()),
            });
        }
        for (file, original) in &*originals {
            let wanted = variant.get(file).unwrap_or(&original.bytes).as_deref();
            put(&self.path(file), wanted, original).map_err(|error| refused(file, error))?;
        }
        Ok(())
    }

    /// Builds a variant, for any number of plans. The inner error says why it does not build.
    pub fn build(&self, variant: &Variant) -> Result<Result<Built<'_>, Problem>> {
        self.apply(variant)?;
        self.take_output();
        let prepared = self.build_command.iter().try_for_each(|line| self.driver.shell(line));
        unless_interrupted(prepared.and_then(|()| self.command.build(&self.driver)))
    }

    /// Builds a variant and runs a plan on it.
    pub fn try_variant(&self, variant: &Variant, plan: &Plan) -> Result<Trial> {
        Ok(match self.build(variant)? {
            Ok(suite) => trial(&suite, plan)?,
            Err(problem) => Trial::Unbuilt(problem),
        })
    }

    /// What was printed since the last build began, or since this was last called.
    pub fn take_output(&self) -> String {
        std::mem::take(&mut lock(&self.transcript.0))
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        // If the work was cancelled, this ends what the tests left running.
        let _ = self.driver.finish();
    }
}

/// Runs a plan on a variant that was built.
pub(crate) fn trial(suite: &Built<'_>, plan: &Plan) -> Result<Trial> {
    Ok(unless_interrupted(suite.run(plan))?.map_or_else(Trial::Unbuilt, Trial::Ran))
}

fn unless_interrupted<T>(done: Result<T>) -> Result<Result<T, Problem>> {
    match done {
        Ok(done) => Ok(Ok(done)),
        Err(Stop::Refused(problem)) => Ok(Err(problem)),
        Err(Stop::Interrupted) => Err(Stop::Interrupted),
    }
}

fn put(path: &Path, wanted: Option<&[u8]>, original: &Original) -> io::Result<()> {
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
    fs::write(path, bytes)?;
    original.permissions.clone().map_or(Ok(()), |kept| fs::set_permissions(path, kept))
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
        let lab = Lab::new(&project, TestCommand::Words(Vec::new()), Settings::default()).unwrap();
        let variant = |file: &str| Variant::from([(file.into(), Some("new".into()))]);
        let read = |file: &str| fs::read_to_string(lab.path(file)).ok();

        lab.apply(&Variant::from([("a".into(), None)])).unwrap();
        assert_eq!((read("a"), lab.original("a")), (None, Some("old".into())));
        lab.apply(&variant("deep/b")).unwrap();
        assert_eq!([read("a"), read("deep/b")], [Some("old".into()), Some("new".into())]);
        for file in
            ["link", "env/pyvenv.cfg", "env/new", "../a", project.join("a").to_str().unwrap()]
        {
            assert!(lab.apply(&variant(file)).is_err() && lab.original(file).is_none(), "{file}");
        }
        assert_eq!(fs::read_to_string(folder.path().join("outside")).unwrap(), "old");
    }
}
