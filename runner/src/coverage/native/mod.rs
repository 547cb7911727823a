//! Runs one test of a program built with gcov or LLVM coverage, and collects what it ran.
//!
//! Each test's counters are sent to a folder of ours, whichever process writes them. The
//! compiler's description of the program is read once and shared by all tests.

mod contents;
mod export;
mod hand_over;
mod merge;
pub(crate) mod preload;
mod programs;
mod sources;

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};

pub(crate) use self::contents::first_text;
pub(crate) use self::export::Compiler;
use self::export::Tools;
pub(crate) use self::hand_over::hand_over;
use self::programs::Programs;
use self::sources::source;
use crate::coverage::decode::bytes::{Decoded, Unreadable, unreadable};
use crate::coverage::decode::flow::Unit;
use crate::coverage::decode::gcno;
use crate::coverage::decode::profraw::Profile;
use crate::driver::Driver;
use crate::model::{At, HANGING, Measure, Measured, Plan, Result, refuse};
use crate::parallel::lock;
use crate::process::{Ending, Finished, Limit};
use crosstab_analysis::Coverage;

/// The folders, within a test's own, in which the preloaded library puts the counters of a process
/// that a signal ends, and those that come after a first failure.
const DYING: &str = ".dying";
const LATE: &str = ".late";

/// How a test is run, besides its command and its limit.
#[derive(Clone, Copy, Default)]
pub(crate) struct Manner<'a> {
    /// What it is called if it runs for long.
    pub(crate) name: Option<&'a str>,
    /// Held while it runs, but not while its counters are read.
    pub(crate) turn: Option<&'a Mutex<()>>,
    /// The command as the user would start it, if its counters belong in their own report too.
    pub(crate) bare: Option<&'a Command>,
}

pub(crate) struct Collector<'a> {
    driver: &'a Driver,
    compiler: Compiler,
    tools: Tools<'a>,
    programs: Programs,
    /// By the path of the `.gcno` file.
    units: Mutex<HashMap<PathBuf, Decoded<Arc<Unit>>>>,
    /// Every line of the programs seen so far, so that no test need list those that it missed.
    outline: Mutex<Coverage>,
    /// Folders that no test is using. gcov makes a deep tree in each, so they are used again.
    idle: Mutex<Vec<PathBuf>>,
    preloaded: OnceLock<Option<PathBuf>>,
    /// Where counters that nobody reads are sent.
    unwanted: PathBuf,
}

/// Whether something below `folder` was compiled with gcov's or LLVM's coverage.
pub(crate) fn has_coverage(folder: &Path) -> bool {
    let mut entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries.any(|entry| entry.path().extension().is_some_and(|ending| ending == "gcno"))
        || !Programs::new(folder).nearby().is_empty()
}

/// The variables that send a Rust test's counters to `folder`.
pub(crate) fn rust_variables(folder: &str) -> [(&'static str, String); 2] {
    // In continuous mode (%c) the counters live in the file, and so outlast any death.
    [
        ("LLVM_PROFILE_FILE", format!("{folder}/%p-%m%c.profraw")),
        ("CROSSTAB_COUNTERS_AT_PANIC", folder.to_owned()),
    ]
}

/// Puts in the place of a profile's counters those that its process saved when it last panicked.
fn turn_back(profile: &Path) -> Option<()> {
    let (process, _) = profile.file_name()?.to_str()?.split_once('-')?;
    let saved = fs::read(profile.with_file_name(format!("{process}.panic"))).ok()?;
    let mut bytes = fs::read(profile).ok()?;
    let counters = Profile::new(&bytes).ok()?.counters_in(&bytes);
    bytes.get_mut(counters).filter(|all| all.len() == saved.len())?.copy_from_slice(&saved);
    fs::write(profile, bytes).ok()
}

impl<'a> Collector<'a> {
    /// `build` is the folder that holds the programs.
    pub(crate) fn new(driver: &'a Driver, compiler: Compiler, build: &Path) -> Self {
        Self {
            driver,
            compiler,
            tools: Tools::new(driver, compiler),
            programs: Programs::new(build),
            units: Mutex::default(),
            outline: Mutex::default(),
            idle: Mutex::default(),
            preloaded: OnceLock::new(),
            unwanted: driver.scratch.path(),
        }
    }

    /// Every line, branch and function with a count of zero.
    pub(crate) fn outline(&self) -> Option<Measured> {
        Measured::counts(lock(&self.outline).clone())
    }

    /// The variables with which `command` leaves its counters in `folder`.
    pub(crate) fn variables(&self, command: &Command, folder: &Path) -> Vec<(&str, OsString)> {
        let mut variables = vec![("GCOV_PREFIX", folder.into()), ("GCOV_PREFIX_STRIP", "0".into())];
        if self.compiler == Compiler::Rustc {
            let more = rust_variables(&folder.to_string_lossy());
            variables.extend(more.map(|(name, value)| (name, value.into())));
            return variables;
        }
        variables.push(("LLVM_PROFILE_FILE", folder.join("%p-%m.profraw").into()));
        let write = || preload::library(self.driver.scratch.path().with_extension("so"));
        if let Some(library) = self.preloaded.get_or_init(write) {
            variables.extend(preload::variables(self.driver, command, library));
        }
        variables
    }

    /// Keeps the counters of a command that is not measured out of the user's build.
    pub(crate) fn discard(&self, command: &mut Command) {
        command.envs(self.variables(command, &self.unwanted));
    }

    /// Runs a test. Its coverage comes back if the plan wants it and some process left any.
    pub(crate) fn run(
        &self,
        (command, plan): (&mut Command, &Plan),
        timeout: Option<Duration>,
        Manner { name, turn, bare }: Manner,
    ) -> Result<(Finished, Option<Measured>)> {
        plan.apply(command);
        let idle = lock(&self.idle).pop();
        let folder = idle.map_or_else(|| self.driver.scratch.folder(), Ok)?;
        command.envs(self.variables(command, &folder));
        let turn = turn.map(lock);
        let finished = std::thread::scope(|scope| {
            let (_running, ended) = mpsc::channel::<()>();
            if let Some(name) = name {
                let (driver, started) = (self.driver, Instant::now());
                scope.spawn(move || {
                    while ended.recv_timeout(HANGING) == Err(mpsc::RecvTimeoutError::Timeout) {
                        driver.progress.still_running(name, started.elapsed());
                    }
                });
            }
            self.driver.run(command, Limit::total(timeout))
        })?;
        drop(turn);
        bare.inspect(|bare| hand_over(self.driver, &folder, bare));

        let started =
            command.get_current_dir().unwrap_or(&self.driver.root).join(command.get_program());
        // A Rust test that should panic, and does not, may have caught a panic on its way.
        let panicked =
            finished.ending == Ending::Exited(101) && !finished.stdout.contains("did not panic");
        let coverage = self.collect(plan, &folder, &started, panicked)?;
        // A process that outlives its test would write into the next test's folder.
        if !finished.left_children {
            lock(&self.idle).push(folder);
        }
        Ok((finished, coverage))
    }

    /// Reads and removes the counters in `folder`, which the program `started` and its children
    /// left. If it is in Rust and failed by a panic, they count up to that panic.
    pub(crate) fn collect(
        &self,
        plan: &Plan,
        folder: &Path,
        started: &Path,
        panicked: bool,
    ) -> Result<Option<Measured>> {
        let files = walkdir::WalkDir::new(folder).into_iter().flatten();
        let files = files.filter(|entry| entry.file_type().is_file());
        let kind = |path: &Path| {
            ["gcda", "profraw", "panic", "dying"]
                .into_iter()
                .find(|it| path.extension() == Some(it.as_ref()))
        };
        let left: Vec<_> =
            files.filter_map(|it| Some((kind(it.path())?, it.into_path()))).collect();
        let mut hits = Coverage::default();
        for (kind, path) in left.iter().filter(|_| plan.measure != Measure::Nothing) {
            match *kind {
                "gcda" if path.starts_with(folder.join(LATE)) => {}
                "gcda" if path.starts_with(folder.join(DYING)) => {
                    self.add_gcov(path, &folder.join(DYING), &mut hits)?;
                }
                "gcda" => self.add_gcov(path, folder, &mut hits)?,
                "profraw" => {
                    panicked.then(|| turn_back(path));
                    self.add_llvm(path, started, &mut hits)?;
                }
                _ => {}
            }
        }
        left.iter().try_for_each(|(_, path)| fs::remove_file(path).at(path))?;
        Ok(Measured::counts(hits))
    }

    /// Whether to export `file` with the compiler's tool, given what the built-in decoder does.
    fn needs_tool(&self, file: &Path, decode: impl FnOnce() -> Decoded<()>) -> bool {
        self.driver.settings.compiler_tools
            || decode().is_err_and(|Unreadable(why)| {
                let kind = file.extension().unwrap_or_default().display();
                self.driver.progress.note_once(format!(
                    "using the compiler's tools, which is slower, for a .{kind} file: {why}"
                ));
                true
            })
    }

    fn add_gcov(&self, path: &Path, folder: &Path, hits: &mut Coverage) -> Result<()> {
        let notes =
            Path::new("/").join(path.strip_prefix(folder).unwrap_or(path)).with_extension("gcno");
        let bytes = fs::read(path).at(path)?;
        let mut decode = || {
            let (counters, unit) = (gcno::counters(&bytes)?, self.unit(&notes)?);
            if counters.stamp != unit.stamp {
                let cause = format!(
                    "{} is from another build than the program that ran, so its lines are left out",
                    notes.display()
                );
                self.driver.progress.warn(cause, "Build the tests again.");
                return Ok(());
            }
            unit.add(&counters, hits)
        };
        if bytes.is_empty() {
            return Ok(());
        }
        let is_clangs = || fs::read(&notes).is_ok_and(|notes| gcno::is_clangs(&notes));
        if self.driver.settings.compiler_tools && is_clangs() {
            self.driver.progress.note_once(
                "no tool exports the branches and functions of Clang's --coverage, so it is read \
                 directly. With -fprofile-instr-generate -fcoverage-mapping, llvm-cov does."
                    .to_owned(),
            );
            return decode().or_else(|Unreadable(why)| {
                refuse(
                    format!("{} cannot be read: {why}", notes.display()),
                    "Build the tests again.",
                )
            });
        }
        if self.needs_tool(path, decode) {
            let exported = self.tools.gcov(path, &notes, hits);
            let _ = fs::remove_file(path.with_extension("gcno"));
            exported?;
        }
        Ok(())
    }

    fn unit(&self, path: &Path) -> Decoded<Arc<Unit>> {
        let read = || {
            let bytes = fs::read(path)
                .or_else(|error| unreadable(format!("{}: {error}", path.display())))?;
            let notes = gcno::notes(&bytes)?;
            // Clang does not say where it ran, or since version 20 says `.`.
            let folder = notes.folder.as_ref().map(PathBuf::from).filter(|it| it.is_absolute());
            let root = &self.driver.root;
            let find = |name: &str| {
                let around = path.ancestors().skip(1).chain([root.as_path()]);
                let found = || around.map(|folder| folder.join(name)).find(|file| file.exists());
                folder
                    .as_ref()
                    .map(|folder| folder.join(name))
                    .or_else(found)
                    .unwrap_or_else(|| name.into())
            };
            let mut sources = HashMap::new();
            let named = |name: &str| {
                sources.entry(name.to_owned()).or_insert_with(|| source(&find(name), root)).clone()
            };
            Unit::new(notes, named, &mut lock(&self.outline)).map(Arc::new)
        };
        lock(&self.units).entry(path.to_owned()).or_insert_with(read).clone()
    }

    fn add_llvm(&self, path: &Path, started: &Path, hits: &mut Coverage) -> Result<()> {
        let bytes = fs::read(path).at(path)?;
        if bytes.is_empty() {
            return Ok(());
        }
        let profile = Profile::new(&bytes);
        let programs = match &profile {
            Ok(profile) => self.programs.writer_of(profile, started).into_iter().collect(),
            Err(_) => [self.programs.open(started).as_slice(), self.programs.nearby()].concat(),
        };
        let Some(program) = programs.first() else {
            self.driver.progress.warn(
                "a test started an instrumented program that is not in the build's folder, so its \
                 lines are left out",
                "Run crosstab from a folder that holds all the programs.",
            );
            return Ok(());
        };
        let decode = || {
            let profile = profile?;
            program.mapping(&self.driver.root, &self.outline)?.add(&profile, hits)
        };
        if self.needs_tool(path, decode) {
            let paths: Vec<&Path> = programs.iter().map(|program| program.path.as_path()).collect();
            let exported = self.tools.llvm(path, &paths, hits);
            let _ = fs::remove_file(path.with_extension("profdata"));
            exported?;
        }
        Ok(())
    }
}
