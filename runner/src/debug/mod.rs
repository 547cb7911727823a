//! Records the values in compiled programs, with GDB or Delve.
//!
//! Each test runs as in any other rerun, so its verdict, output and time limit are the usual ones.
//! Its processes only wait at their start, and say so in a journal. A debugger attaches to those
//! that may have the functions, and lets go of them when the time is used up.

mod call;
mod debugger;
mod delve;
mod gdb;
mod go_values;
mod recorder;
mod statements;
mod tool;

use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::ScopedJoinHandle;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use crosstab_analysis::values::{Recording, Target};

use self::debugger::{Debugger, Processes};
use self::delve::Delve;
use self::gdb::Gdb;
use self::recorder::{Budget, Recorder, trim};
use self::statements::Statements;
pub(crate) use self::tool::Language;
use crate::coverage::native::{first_text, preload};
use crate::driver::Driver;
use crate::model::{At, Inspection, Measure, Plan, Result, Round, Test, refuse};
use crate::parallel::lock;
use crate::protocol::{Event, Reader};

/// The debuggers' processor time, besides the inspection's `seconds`.
const MORE_TIME: Duration = Duration::from_millis(1500);
/// A test that runs has at least this long. Passing tests are left out once the time is used up.
const LEAST_TIME: Duration = Duration::from_millis(100);
/// No more of a test's processes than these are recorded at once.
const AT_ONCE: usize = 3;
/// How long a debugger has to report that a test's process has ended.
const GRACE: Duration = Duration::from_secs(2);

/// The debuggers of one rerun.
struct Debuggers<'a> {
    driver: &'a Driver,
    language: Language,
    inspection: &'a Inspection,
    functions: Vec<Statements>,
    program: PathBuf,
    /// It holds GDB's script, or Delve's settings.
    folder: PathBuf,
    printers: Option<PathBuf>,
    processes: Processes,
    /// Their processor time in the latest test.
    spent: Mutex<Duration>,
    /// GDB keeps a program's symbols, which take longer to read than a test takes to record.
    idle: Mutex<Vec<Box<dyn Debugger>>>,
}

impl Drop for Debuggers<'_> {
    fn drop(&mut self) {
        self.processes.end();
    }
}

/// Runs each test of a plan for values by itself, with `run`, and records it.
pub(crate) fn record(
    driver: &Driver,
    language: Language,
    plan: &Plan,
    run: impl Fn(&Plan) -> Result<Round>,
) -> Result<Round> {
    let debuggers = Debuggers::new(driver, language, &plan.inspection)?;
    let mut variables = vec![("CROSSTAB_TRACER".to_owned(), std::process::id().to_string().into())];
    if language == Language::Rust {
        let library = preload::library(driver.scratch.path().with_extension("so"));
        let preloading = library.map(|it| preload::variables(driver, &Command::new(""), &it));
        variables.extend(preloading.into_iter().flatten().map(|(name, to)| (name.into(), to)));
    }
    driver.progress.announce_recording(plan);

    // A failing test comes first, and has three times as long.
    let weight = |name: &&String| if plan.inspection.failing.contains(name) { 3 } else { 1 };
    let mut names = Vec::from_iter(plan.only.iter().flatten());
    names.sort_by_key(|name| Reverse(weight(name)));
    let mut time = Duration::from_secs_f64(plan.inspection.seconds) + MORE_TIME;
    let (mut all, mut failure) = (Round::default(), None);
    for (at, name) in names.iter().enumerate().take_while(|_| !driver.is_interrupted()) {
        if time.is_zero() && !plan.inspection.failing.contains(name) {
            break;
        }
        let journal = driver.scratch.path();
        let mut one =
            Plan { measure: Measure::Nothing, only: Plan::only([*name]).only, ..plan.clone() };
        one.environment.extend(variables.iter().cloned());
        one.environment.push(("CROSSTAB_HOLD".into(), OsString::from(&journal)));
        let share = time * weight(name) / names[at..].iter().map(weight).sum::<u32>();
        let budget = Budget {
            time: share.max(LEAST_TIME),
            clock: plan.timeout.map(|limit| limit / 2),
            counts: calls_in(&plan.inspection, name),
        };
        let (round, parts) = debuggers.beside(&journal, &budget, || run(&one))?;
        time = time.saturating_sub(std::mem::take(&mut lock(&debuggers.spent)));
        let was_stopped = driver.is_interrupted() || round.tests.iter().any(Test::timed_out);
        all.tests.extend(round.tests);
        let (parts, errors): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        failure = failure.or(errors.into_iter().flatten().next());
        let mut recordings = joined(parts.into_iter().flatten(), &plan.inspection);
        recordings.iter_mut().flatten().for_each(|it| it.cut_short |= was_stopped);
        all.values.extend(recordings.map(|recordings| ((*name).clone(), recordings)));
    }
    let debugger = language.debugger();
    match failure {
        _ if all.values.values().flatten().any(|it| it.count > 0) || driver.is_interrupted() => {
            Ok(all)
        }
        Some(error) => {
            language.check(driver)?;
            let cure =
                "Check that it is new enough for the compiler, and may trace processes here.";
            refuse(format!("{debugger} could not record values: {error}"), cure)
        }
        None if all.values.is_empty() => refuse(
            format!("{debugger} found none of the functions in the tests' programs"),
            match language {
                Language::C => {
                    "Compile with `-g -O0`, as -DCMAKE_BUILD_TYPE=Debug does, and link dynamically."
                }
                Language::Rust => {
                    "Test with `debug = true` and `opt-level = 0` in Cargo's profile."
                }
                Language::Go => "Check that they are in this module.",
            },
        ),
        None => Ok(all),
    }
}

/// How many calls the test made of each function in the whole run, going by its first line.
fn calls_in(inspection: &Inspection, test: &str) -> Vec<u64> {
    let first = |target: usize| Some(inspection.counts.get(test)?.get(target)?.first()?.1);
    (0..inspection.targets.len()).map(|target| first(target).unwrap_or(0)).collect()
}

/// One recording of each function, from those of a test's processes, if there are any.
fn joined(
    parts: impl Iterator<Item = Vec<Recording>>,
    limits: &Inspection,
) -> Option<Vec<Recording>> {
    let mut all = parts.reduce(|mut all, part| {
        for (whole, mut more) in all.iter_mut().zip(part) {
            more.calls.iter_mut().for_each(|call| call.number += whole.count);
            whole.calls.append(&mut more.calls);
            whole.count += more.count;
            whole.cut_short |= more.cut_short;
        }
        all
    })?;
    for (recording, Target { file, function, first, .. }) in all.iter_mut().zip(&limits.targets) {
        (recording.file, recording.function) = (file.clone(), function.clone());
        recording.first = *first;
        trim(&mut recording.calls, limits);
    }
    all.retain(|recording| recording.count > 0);
    Some(all)
}

/// What was recorded of a process, if it has any of the functions, and what went wrong.
type Part = (Option<Vec<Recording>>, Option<io::Error>);

impl<'a> Debuggers<'a> {
    fn new(driver: &'a Driver, language: Language, inspection: &'a Inspection) -> Result<Self> {
        if inspection.targets.is_empty() {
            return refuse("there is no function to record", "Name one.");
        }
        let (program, folder) = (language.find(driver)?, driver.scratch.folder()?);
        gdb::SCRIPT.extract(&folder).at(&folder)?;
        let printers = (language == Language::Rust).then(|| tool::rust_printers(driver)).flatten();
        let read = |target: &Target| {
            let bytes = fs::read(driver.root.join(&target.file)).unwrap_or_default();
            Statements::new(&driver.root, language, target, &String::from_utf8_lossy(&bytes))
        };
        let functions = inspection.targets.iter().map(read).collect();
        let (processes, spent, idle) = Default::default();
        Ok(Self {
            driver,
            language,
            inspection,
            functions,
            program,
            folder,
            printers,
            processes,
            spent,
            idle,
        })
    }

    /// Calls `run`, and meanwhile records the processes that wait in `journal`.
    fn beside(
        &self,
        journal: &Path,
        budget: &Budget,
        run: impl FnOnce() -> Result<Round>,
    ) -> Result<(Round, Vec<Part>)> {
        let (mut reader, is_over) = (Reader::open(journal).at(journal)?, AtomicBool::new(false));
        thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                let mut recorders = Vec::new();
                while !is_over.load(SeqCst) {
                    for event in reader.by_ref().flatten() {
                        let Event::Held { process } = event else { continue };
                        let release =
                            move || fs::write(journal.with_extension(process.to_string()), "");
                        // A test may start its program very many times.
                        let busy =
                            recorders.iter().filter(|it: &&ScopedJoinHandle<_>| !it.is_finished());
                        let is_due = busy.count() < AT_ONCE
                            && self.is_tested(process)
                            && *lock(&self.spent) < budget.time;
                        if is_due {
                            recorders
                                .push(scope.spawn(move || self.record(process, budget, release)));
                        } else {
                            let _ = release();
                        }
                    }
                    thread::sleep(Duration::from_millis(1));
                }
                let ended = Instant::now();
                while recorders.iter().any(|it| !it.is_finished()) {
                    if ended.elapsed() > GRACE {
                        lock(&self.idle).clear();
                        self.processes.end();
                    }
                    thread::sleep(Duration::from_millis(1));
                }
                Vec::from_iter(recorders.into_iter().flat_map(|it| it.join()))
            });
            let round = run();
            is_over.store(true, SeqCst);
            // This releases whatever the test has left behind.
            let _ = fs::remove_file(journal);
            Ok((round?, watcher.join().unwrap_or_default()))
        })
    }

    /// Whether the process runs a program of the project's, and not just to list its tests.
    fn is_tested(&self, process: u32) -> bool {
        let folder = PathBuf::from(format!("/proc/{process}"));
        let Ok(program) = fs::read_link(folder.join("exe")) else { return false };
        let words = fs::read(folder.join("cmdline")).unwrap_or_default();
        let lists = ["--list", "--gtest_list_tests", "--list-tests", "--list-test-names-only"];
        let root = self.driver.root.to_string_lossy();
        // Its debugging information names the folder of its sources.
        let is_ours = || {
            self.language == Language::Go
                || program.starts_with(&self.driver.root)
                || first_text(&program, &[&root]).flatten().is_some()
        };
        !words.split(|&byte| byte == 0).any(|word| lists.iter().any(|it| it.as_bytes() == word))
            && is_ours()
    }

    fn start(&self) -> io::Result<Box<dyn Debugger>> {
        let Self { processes, program, folder, .. } = self;
        if let Some(idle) = lock(&self.idle).pop() {
            return Ok(idle);
        }
        Ok(if self.language == Language::Go {
            let limits = self.inspection.clone();
            Box::new(Delve::new(processes.clone(), program.clone(), folder.clone(), limits))
        } else {
            let (folders, printers) = ((&**folder, &*self.driver.root), self.printers.as_deref());
            Box::new(Gdb::start((processes, program), folders, printers, self.inspection)?)
        })
    }

    /// Attaches to a process that waits, has `release` let it go on, and records it.
    fn record(&self, process: u32, budget: &Budget, release: impl Fn() -> io::Result<()>) -> Part {
        let functions = Vec::from_iter(self.functions.iter().map(|it| it.function.clone()));
        let mut debugger = match self.start() {
            Ok(debugger) => debugger,
            Err(error) => return (None, release().err().or(Some(error))),
        };
        let before = debugger.time_used();
        let (attached, mut recordings) = (debugger.attach(process, &functions), None);
        let recorded = release().and(attached).and_then(|has_any| {
            let mut recorder = Recorder::new(&self.driver.root, &self.functions, budget);
            let ran = if has_any { recorder.run(&mut *debugger) } else { Ok(()) };
            recordings = has_any.then_some(recorder.recordings);
            ran
        });
        *lock(&self.spent) += debugger.time_used().saturating_sub(before);
        if debugger.detach().is_ok() {
            lock(&self.idle).push(debugger);
        }
        if let Err(error) = &recorded {
            tracing::debug!("the debugger failed: {error}");
        }
        (recordings, recorded.err())
    }
}
