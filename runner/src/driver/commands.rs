//! Starts commands and watches them until they end, go over a limit, or Ctrl-C is pressed.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use crosstab_analysis::{Code, Problem};
use tracing::debug;

use super::Driver;
use crate::model::{At, Result, Stop, refuse};
use crate::parallel::lock;
use crate::process::words::typed;
use crate::process::{Ending, Finished, Limit, Next, Running, free_middle, system};

/// How much of a test's output is kept.
pub(crate) const KEPT_OUTPUT: u64 = 1 << 20;

/// How the cause starts of a program that is not found. Its name follows.
pub(crate) const NO_PROGRAM: &str = "there is no program ";

impl Driver {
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

    /// Runs a command, and often gives `hear` the whole lines that it has printed since, if any.
    /// Returns whether it succeeded.
    pub fn listen(
        &self,
        command: &mut Command,
        mut hear: impl FnMut(&str) -> Result<()>,
    ) -> Result<bool> {
        Ok(self.follow(command, |lines| hear(lines).map(|()| true))?.succeeded())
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
        // Variables may hold secrets, so none is logged.
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
        let folder = command.get_current_dir().unwrap_or(&self.root);
        debug!(?folder, "starting {}", typed(words.iter().map(AsRef::as_ref)));
        let mut running = Running::start(command, paths).or_else(|error| match error.kind() {
            io::ErrorKind::NotFound => Err(Problem::coded(
                Code::UnknownProgram,
                format!("{NO_PROGRAM}{}", program.display()),
            )
            .into()),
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
            if self.sandbox().is_some_and(|sandbox| sandbox.ends_if_overgrown(running.group())) {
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
        debug!(after = ?running.elapsed(), "{} {ending}", program.display());
        let orphans = running.orphans();
        let finished = running.finish(ending, kept, orphans.is_some()).at(&program);
        lock(&self.orphans).extend(orphans);
        // The whole folder is removed in the end. This only keeps it small.
        paths.iter().for_each(|path| drop(fs::remove_file(path)));
        finished
    }

    /// Runs a test, keeping a bounded part of its output.
    pub(crate) fn run(&self, command: &mut Command, limit: Limit) -> Result<Finished> {
        self.supervise(
            command,
            [&self.scratch.path(), &self.scratch.path()],
            (limit, KEPT_OUTPUT),
            || Next::GoOn,
        )
    }

    /// Runs a command whose output is needed whole.
    pub(crate) fn read(&self, command: &mut Command, limit: Limit) -> Result<Finished> {
        self.supervise(
            command,
            [&self.scratch.path(), &self.scratch.path()],
            (limit, u64::MAX),
            || Next::GoOn,
        )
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
        self.progress.echo(&finished.stderr);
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
        let path = self.scratch.path();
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
            self.progress.echo(&shown(&text));
            go_on(&text).map(Into::into)
        };
        let mut answer = Ok(Next::GoOn);
        let finished = self.supervise(command, [&path, &path], (Limit::None, KEPT_OUTPUT), || {
            answer = pass_on(false);
            *answer.as_ref().unwrap_or(&Next::Stop)
        });
        answer.and(pass_on(true)).and(finished)
    }
}
