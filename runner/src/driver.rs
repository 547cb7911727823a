//! What every runner shares: the project's root, a scratch folder, starting commands, and parallel
//! jobs.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crosstab_analysis::{Code, Problem};

use crate::guard::Guard;
use crate::observer::{Cancel, Observer};
use crate::plan::{Measure, Plan};
use crate::process::{Ending, Finished, Limit, Next, Running, Strays, free_middle};
use crate::stop::{At, Result, Stop, refuse};
use crate::suite::{Status, Test};
use crate::tree::Copied;
use crate::watchdog::Watchdog;
use crate::{runners, system};

/// A test that has run for this long is named.
pub(crate) const LONG: Duration = Duration::from_secs(10);
/// How much of a test's output is kept.
pub(crate) const KEPT_OUTPUT: u64 = 1 << 20;

/// A panic on another thread ends the run anyway, so a poisoned lock needs no care.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The command that `words` spell. There must be at least one.
pub(crate) fn command(words: &[String]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

/// Words as they would be typed in a shell.
pub(crate) fn typed<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quoted = words.into_iter().map(|word| shlex::try_quote(word).unwrap_or(word.into()));
    quoted.collect::<Vec<_>>().join(" ")
}

/// What holds for everything that a driver runs.
#[derive(Clone)]
pub struct Settings {
    /// How many tests run at once. If absent, as many as the runner itself would use.
    pub jobs: Option<usize>,
    /// Whether gcov or llvm-cov exports each test's coverage, in the place of our decoders.
    pub compiler_tools: bool,
    /// Whether to work in a copy of the root, which the caller may then edit.
    pub in_copy: bool,
    /// A program that calls [`stand_in`](crate::stand_in()) as it starts. If absent, this one.
    pub program: Option<PathBuf>,
    /// Variables to set, or with no value to remove, for every command.
    pub environment: Vec<(String, Option<OsString>)>,
    /// Hears of progress and output.
    pub observer: Arc<dyn Observer>,
    /// Ends the run early.
    pub cancel: Cancel,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            jobs: None,
            compiler_tools: false,
            in_copy: false,
            program: None,
            environment: Vec::new(),
            observer: Arc::new(()),
            cancel: Cancel::default(),
        }
    }
}

/// Starts the processes of one project's tests. Dropping it removes its scratch folder.
pub struct Driver {
    pub(crate) settings: Settings,
    /// Where commands start, and from where source files are named.
    pub(crate) root: PathBuf,
    /// What was copied, if `root` lies in a copy.
    pub(crate) original: Option<Copied>,
    guard: Mutex<Guard>,
    work: tempfile::TempDir,
    watchdog: Mutex<Watchdog>,
    names: AtomicUsize,
    /// The plan that is being followed, or the default between plans.
    plan: Mutex<Plan>,
    one_plan_at_a_time: Mutex<()>,
    /// What finished tests left running. A later test may need it, so only cancelling ends it.
    strays: Mutex<Vec<Strays>>,
    /// Whether commands may start again after Ctrl-C.
    has_resumed: AtomicBool,
    notes: Mutex<BTreeSet<String>>,
    long_tests: Mutex<BTreeSet<String>>,
    warnings: Mutex<BTreeSet<Problem>>,
}

impl Driver {
    /// A driver for the project in `root`, or for a new copy of it if the settings say so.
    pub fn new(root: &Path, mut settings: Settings) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let temporary = std::env::temp_dir();
        let work = system::real(&temporary)
            .and_then(|within| builder.prefix("crosstab-").tempdir_in(within));
        let work = work.at(&temporary)?;
        let (mut root, mut original) = (system::real(root).at(root)?, None);
        if settings.in_copy {
            let copied = Copied::new(&root, work.path())?;
            root = copied.twin(&root);
            settings.environment.extend(copied.variables());
            original = Some(copied);
        }
        Ok(Self {
            settings,
            root,
            original,
            guard: Mutex::default(),
            watchdog: Mutex::new(Watchdog::start(work.path())),
            work,
            names: AtomicUsize::new(0),
            plan: Mutex::default(),
            one_plan_at_a_time: Mutex::default(),
            strays: Mutex::default(),
            has_resumed: AtomicBool::new(false),
            notes: Mutex::default(),
            long_tests: Mutex::default(),
            warnings: Mutex::default(),
        })
    }

    /// Where the tests run: the project, or its copy.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The top of the copy that the root lies in, if it does.
    pub fn copy(&self) -> Option<&Path> {
        self.original.as_ref().map(|copied| &*copied.to)
    }

    /// What it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The folder of all its own files, for a caller that exits without dropping the driver.
    pub fn scratch(&self) -> &Path {
        self.work.path()
    }

    /// `text` with the paths that lead into the project leading into its copy.
    pub(crate) fn relocated(&self, text: &str) -> String {
        self.original.as_ref().map_or_else(|| text.to_owned(), |copied| copied.relocated(text))
    }

    /// From now on, a command is ended that takes far more memory or processes than any so far, and
    /// so is what a plan leaves running. Only a driver in a copy keeps such watch.
    pub fn confine(&self) {
        lock(&self.guard).arm();
    }

    /// Runs a shell command in the root, which has to succeed.
    pub fn shell(&self, line: &str) -> Result<()> {
        let words = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let finished =
            self.relay(Command::new(words[0]).arg(words[1]).arg(self.relocated(line)), || true)?;
        match finished.succeeded() {
            true => Ok(()),
            false => refuse(format!("`{line}` {}", finished.ending), "Its output is above."),
        }
    }

    /// Does `work` with the plan's variables, time limit and measure in force.
    pub(crate) fn following<T>(&self, plan: &Plan, work: impl FnOnce() -> T) -> T {
        let _turn = lock(&self.one_plan_at_a_time);
        *lock(&self.plan) = plan.clone();
        let done = work();
        *lock(&self.plan) = Plan::default();
        if self.original.is_some() {
            lock(&self.strays).drain(..).for_each(Strays::end);
        }
        done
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

    /// The limit on each test's time, if the user has set one.
    pub(crate) fn timeout(&self) -> Option<Duration> {
        lock(&self.plan).timeout
    }

    /// Whether Ctrl-C was pressed. Running commands then end as [`Ending::Interrupted`], and so do
    /// new ones without starting.
    pub(crate) fn is_interrupted(&self) -> bool {
        self.settings.cancel.is_interrupted() && !self.has_resumed.load(SeqCst)
    }

    /// Lets commands start again after Ctrl-C, for a runner that needs reruns to rank a hanging
    /// test. Each must have a limit. Another Ctrl-C cancels them.
    pub(crate) fn resume(&self) {
        self.has_resumed.store(self.settings.cancel.is_interrupted(), SeqCst);
    }

    pub(crate) fn is_rerunning(&self) -> bool {
        lock(&self.plan).is_rerun
    }

    pub(crate) fn measure(&self) -> Measure {
        lock(&self.plan).measure
    }

    pub(crate) fn planned_variables(&self) -> Vec<(String, OsString)> {
        lock(&self.plan).environment.clone()
    }

    /// The value that `command` will see: its own, else the plan's, else this process's.
    pub(crate) fn variable(&self, command: &Command, name: &str) -> Option<OsString> {
        if let Some((_, value)) = command.get_envs().find(|(key, _)| *key == name) {
            return value.map(Into::into);
        }
        let planned = lock(&self.plan).environment.iter().rfind(|(key, _)| key == name).cloned();
        let set = self.settings.environment.iter().find(|(key, _)| key == name);
        let inherited = || set.map_or_else(|| std::env::var_os(name), |(_, value)| value.clone());
        planned.map(|(_, value)| value).or_else(inherited)
    }

    /// Puts `folder` first in the search path that `command` has in the variable `name`.
    pub(crate) fn prepend(&self, command: &mut Command, name: &str, folder: &Path) -> Result<()> {
        let rest = self.variable(command, name).filter(|rest| !rest.is_empty());
        let folders =
            [folder.to_owned()].into_iter().chain(rest.iter().flat_map(std::env::split_paths));
        command.env(name, std::env::join_paths(folders).at(folder)?);
        Ok(())
    }

    /// Sends the command to the root, and gives it those of the plan's variables that it lacks.
    fn prepare(&self, command: &mut Command) {
        let folder = command.get_current_dir().map_or(self.root.clone(), |own| self.root.join(own));
        command.current_dir(folder);
        let planned = self.planned_variables().into_iter().rev().map(|(name, to)| (name, Some(to)));
        for (name, value) in planned.chain(self.settings.environment.iter().cloned()) {
            if command.get_envs().all(|(key, _)| key != name.as_str()) {
                match value {
                    Some(value) => command.env(name, value),
                    None => command.env_remove(name),
                };
            }
        }
    }

    /// A path in our folder that nothing has yet.
    pub(crate) fn path(&self) -> PathBuf {
        self.work.path().join(self.names.fetch_add(1, SeqCst).to_string())
    }

    pub(crate) fn folder(&self) -> Result<PathBuf> {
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

    fn supervise(
        &self,
        command: &mut Command,
        paths: [&Path; 2],
        (limit, kept): (Limit, u64),
        mut next: impl FnMut() -> Next,
    ) -> Result<Finished> {
        let program = PathBuf::from(command.get_program());
        if self.settings.cancel.is_cancelled() {
            return Err(Stop::Interrupted);
        } else if self.is_interrupted() {
            return Ok(Finished::UNSTARTED);
        }
        self.prepare(command);
        if cfg!(windows) {
            let (folder, path) = (command.get_current_dir(), self.variable(command, "PATH"));
            let file =
                system::resolve(&program, folder.unwrap_or(&self.root), &path.unwrap_or_default());
            file.inspect(|file| system::redirect(command, file));
        }
        let mut running = Running::start(command, paths).or_else(|error| match error.kind() {
            io::ErrorKind::NotFound => Err(not_found(&program).into()),
            _ => refuse(
                format!("{} cannot be started: {error}", program.display()),
                "Check the program and its arguments.",
            ),
        })?;
        lock(&self.watchdog).watch(running.group());
        let mut wait = || loop {
            running.pause();
            if self.settings.cancel.is_cancelled() {
                return Err(Stop::Interrupted);
            }
            if let Some(ending) = running.poll(limit).at(&program)? {
                return Ok(ending);
            }
            if self.original.is_some() && lock(&self.guard).ends_if_overgrown(running.group()) {
                return Ok(Ending::Overgrown);
            }
            // The watcher must have had its say since Ctrl-C was pressed.
            let was_interrupted = self.is_interrupted();
            let ending = match next() {
                Next::GoOn if was_interrupted => Ending::Interrupted(running.elapsed()),
                Next::GoOn | Next::Hold => continue,
                Next::Interrupt => Ending::Stopped,
                Next::Stop => return Ok(Ending::Stopped),
            };
            running.interrupt(|| self.settings.cancel.is_cancelled());
            return Ok(ending);
        };
        let ending = wait();
        running.stop();
        lock(&self.watchdog).forget(running.group());
        let ending = ending?;
        let strays = running.strays();
        let finished = running.finish(ending, kept, strays.is_some()).at(&program);
        lock(&self.strays).extend(strays);
        // The whole folder is removed in the end. This only keeps it small.
        paths.iter().for_each(|path| drop(fs::remove_file(path)));
        finished
    }

    /// Runs a test, keeping a bounded part of its output.
    pub(crate) fn run(&self, command: &mut Command, limit: Limit) -> Result<Finished> {
        self.supervise(command, [&self.path(), &self.path()], (limit, KEPT_OUTPUT), || Next::GoOn)
    }

    /// Runs a command whose output is needed whole.
    pub(crate) fn read(&self, command: &mut Command, limit: Limit) -> Result<Finished> {
        self.supervise(command, [&self.path(), &self.path()], (limit, u64::MAX), || Next::GoOn)
    }

    /// The standard output of a tool that has to succeed.
    pub(crate) fn ask(&self, command: &mut Command, cure: &str) -> Result<String> {
        let finished = self.read(command, Limit::None).map_err(|stop| match stop {
            Stop::Refused(problem)
                if problem.code == Some(Code::UnknownProgram) && !cure.is_empty() =>
            {
                Problem::new(problem.cause, cure).into()
            }
            other => other,
        })?;
        if finished.succeeded() {
            return Ok(finished.stdout);
        }
        self.echo(&finished.stderr);
        let cure = if cure.is_empty() { "Its errors are above." } else { cure };
        refuse(format!("{} {}", command.get_program().display(), finished.ending), cure)
    }

    /// Runs a command, passing on its output as it comes, for as long as `go_on` agrees.
    /// The result's `stdout` holds both streams.
    pub(crate) fn relay<N: Into<Next>>(
        &self,
        command: &mut Command,
        mut go_on: impl FnMut() -> N,
    ) -> Result<Finished> {
        self.follow(command, |_| Ok(go_on()))
    }

    /// Likewise, but `go_on` is given the whole lines that have come since it was last called.
    pub(crate) fn follow<N: Into<Next>>(
        &self,
        command: &mut Command,
        go_on: impl FnMut(&str) -> Result<N>,
    ) -> Result<Finished> {
        self.follow_showing(command, |text| text.into(), go_on)
    }

    /// Likewise, but only what `shown` makes of those lines is passed on.
    pub(crate) fn follow_showing<N: Into<Next>>(
        &self,
        command: &mut Command,
        shown: fn(&str) -> Cow<'_, str>,
        mut go_on: impl FnMut(&str) -> Result<N>,
    ) -> Result<Finished> {
        let path = self.path();
        let mut output = File::create_new(&path).at(&path)?;
        let mut pending = Vec::new();
        let mut pass_on = |all: bool| {
            let seen = pending.len();
            let _ = output.read_to_end(&mut pending);
            free_middle(&output);
            let lines = pending[seen..]
                .iter()
                .rposition(|&byte| byte == b'\n')
                .map_or(0, |at| seen + at + 1);
            let ready = if all { pending.len() } else { lines };
            let text = String::from_utf8_lossy(pending.drain(..ready).as_slice()).into_owned();
            self.echo(&shown(&text));
            go_on(&text).map(Into::into)
        };
        let mut heard = Ok(Next::GoOn);
        let finished = self.supervise(command, [&path, &path], (Limit::None, KEPT_OUTPUT), || {
            heard = pass_on(false);
            *heard.as_ref().unwrap_or(&Next::Stop)
        });
        heard.and(pass_on(true)).and(finished)
    }

    /// Does `work` for each item on up to `jobs` threads. The results are in the items' order.
    pub(crate) fn each<I: Sync, R: Send>(
        &self,
        jobs: usize,
        items: &[I],
        work: impl Fn(&I) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let worker = || {
            loop {
                let index = next.fetch_add(1, SeqCst);
                let Some(item) = items.get(index) else { return };
                let result = work(item).inspect_err(|_| next.store(items.len(), SeqCst));
                lock(&done).push((index, result));
            }
        };
        std::thread::scope(|scope| {
            (1..jobs.min(items.len())).for_each(|_| drop(scope.spawn(worker)));
            worker();
        });
        let mut done = std::mem::take(&mut *lock(&done));
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, result)| result).collect()
    }

    /// Announces `count` more tests.
    pub(crate) fn expect(&self, count: usize) {
        self.settings.observer.expect(count);
    }

    pub(crate) fn advance(&self, status: Status) {
        self.settings.observer.ended(status);
    }

    /// Counts a test that ran in a process of its own, and shows why it failed, if it did.
    pub(crate) fn report(&self, test: &Test) {
        self.advance(test.status);
        if test.status.is_failure() {
            let message: String =
                test.message.lines().map(|line| format!("    {line}\n")).collect();
            self.echo(&format!("FAILED {}\n{message}", test.name));
        }
    }

    pub(crate) fn echo(&self, text: &str) {
        if !text.is_empty() {
            self.settings.observer.output(text);
        }
    }

    pub(crate) fn note_once(&self, note: String) {
        if lock(&self.notes).insert(note.clone()) {
            self.settings.observer.note(&note);
        }
    }

    /// Names a test that is still running, once it has taken long.
    pub(crate) fn still_running(&self, test: &str, elapsed: Duration) {
        if elapsed >= LONG && lock(&self.long_tests).insert(test.into()) {
            let seconds = elapsed.as_secs();
            self.settings.observer.note(&format!(
                "\"{test}\" has been running for {seconds} s. If it hangs, Ctrl-C will rank it."
            ));
        }
    }

    /// Says that `count` tests are about to run a second time, and for what. Nothing that they do
    /// may change a verdict, and a runner starts them only if the plan is not for `once`.
    pub(crate) fn announce_rerun(&self, count: usize, purpose: &str) {
        let tests = if count == 1 { "1 test".into() } else { format!("{count} tests") };
        let line = format!("Running {tests} again, {purpose}. --once forbids that.");
        self.settings.observer.note(&line);
        self.settings.observer.rerunning();
    }

    /// Gives a test of the whole run what its rerun measured, if that ended in the same way.
    pub(crate) fn add_rerun(&self, test: &mut Test, again: Test) {
        if test.ends_like(&again) {
            (test.coverage, test.output) = (again.coverage, again.output);
        } else if again.status != Status::Skipped {
            let what = match (test.status.is_failure(), again.status.is_failure()) {
                (true, true) => "fails in another way",
                (true, false) => "passes",
                (false, _) => "fails",
            };
            self.warn(
                format!(
                    "the test \"{}\" {what} when it runs alone, so its coverage is not known",
                    test.name
                ),
                "Look for state that the tests share, or for timing and chance.",
            );
        }
    }

    /// Keeps a warning for the report.
    pub(crate) fn warn(&self, cause: impl Into<String>, cure: &str) {
        self.pass_on(Problem::new(cause, cure));
    }

    /// Keeps a warning that a reader gave.
    pub(crate) fn pass_on(&self, warning: Problem) {
        lock(&self.warnings).insert(warning);
    }

    /// Gives the warnings so far. After Ctrl-C, it ends what the tests left running.
    pub fn finish(&self) -> Result<BTreeSet<Problem>> {
        let cancel = &self.settings.cancel;
        if cancel.is_cancelled() || cancel.is_interrupted() {
            lock(&self.strays).drain(..).for_each(Strays::end);
        }
        if cancel.is_cancelled() {
            return Err(Stop::Interrupted);
        }
        Ok(std::mem::take(&mut lock(&self.warnings)))
    }
}

fn not_found(program: &Path) -> Problem {
    let cause = format!("there is no program {}", program.display());
    match program.to_str().and_then(runners::how_to_install) {
        Some(cure) => Problem::new(cause, cure),
        None => Problem::coded(Code::UnknownProgram, cause),
    }
}
