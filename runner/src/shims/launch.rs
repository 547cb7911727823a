//! A shim that Cargo, nextest and Go start in the place of each test program.
//!
//! It records how the program was to be started, so that single tests can be run again with the
//! very arguments, folder and variables that the build tool gives. It then runs the program, and
//! the build tool sees the program's own output and status. A shell script would not do: shells
//! drop variables with names like `CARGO_BIN_EXE_my-tool`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};

use serde::{Deserialize, Serialize};

use crate::driver::Driver;
use crate::model::{At, Plan, Result};
use crate::process::{EDGE, Ending, Finished, abridged, ending, free_middle};
use crate::shims::{self, pass_on};

/// `crosstab-record FOLDER PROGRAM ARGUMENT...`
pub(crate) const SHIM: &str = "crosstab-record";
/// In the value of a variable, the launch's own folder.
pub(crate) const RECORD: &str = "{record}";
/// In the value of a variable, the test program.
pub(crate) const PROGRAM: &str = "{program}";

/// What the shim does once it has made its record.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) enum ShimAction {
    /// Reports success without running the program.
    #[default]
    Skip,
    /// Becomes the program.
    Exec,
    /// Runs the program and keeps its output.
    Watch,
}

/// What every shim of one run is to do.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Orders {
    pub(crate) action: ShimAction,
    /// The user's own runner, whose place the shim has taken, and which it calls in turn.
    pub(crate) launcher: Vec<OsString>,
    /// The program's variables to set, or with no value to remove.
    pub(crate) variables: Vec<(String, Option<String>)>,
    /// Whether the build tool removes each program when it has run.
    pub(crate) keep_program: bool,
    /// Whether a watched program's standard error joins its standard output, and so keeps its order.
    pub(crate) join_streams: bool,
}

impl Orders {
    /// Gives the shim's path, and the folder that is its first argument and holds its records.
    pub(crate) fn give(&self, driver: &Driver) -> Result<(PathBuf, PathBuf)> {
        let (records, program) = (driver.scratch.folder()?, driver.scratch.folder()?);
        let path = records.with_extension("orders");
        fs::write(&path, serde_json::to_vec(self).at(&path)?).at(&path)?;
        Ok((shims::link(driver, &program, SHIM)?, records))
    }
}

/// How a build tool wanted a test program started.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<String>,
    pub(crate) folder: PathBuf,
    /// The launch's own folder.
    pub(crate) record: PathBuf,
    launcher: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    time: SystemTime,
    /// The shim's process.
    process: u32,
}

/// How a watched program ended.
#[derive(Serialize, Deserialize)]
enum Watched {
    Exited(i32),
    Signalled(i32),
    Stopped,
}

impl Launch {
    fn bare(&self, program: &Path) -> Command {
        let mut words = self.launcher.iter().map(Path::new).chain([program]);
        let mut command = Command::new(words.next().unwrap_or(program));
        command.args(words).current_dir(&self.folder);
        command.env_clear().envs(self.environment.iter().cloned());
        command
    }

    /// The program with its folder and environment, and the plan's variables, but no arguments.
    pub(crate) fn command(&self, plan: &Plan) -> Command {
        let mut command = self.bare(&self.program);
        plan.apply(&mut command);
        command
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.environment.iter().find(|(key, _)| key == name)?.1.to_str()
    }

    /// All that were recorded in `folder`, in the order in which they started.
    pub(crate) fn recorded(folder: &Path) -> Result<Vec<Self>> {
        Self::recorded_besides(folder, &HashSet::new())
    }

    /// Likewise, but for those whose own folders are `known`.
    pub(crate) fn recorded_besides(folder: &Path, known: &HashSet<PathBuf>) -> Result<Vec<Self>> {
        let mut launches: Vec<Self> = Vec::new();
        for entry in fs::read_dir(folder).at(folder)? {
            let record = entry.at(folder)?.path();
            let path = record.join("launch.json");
            // A shim that has only just started has no record yet.
            if !known.contains(&record) && path.exists() {
                launches.push(serde_json::from_slice(&fs::read(&path).at(&path)?).at(&path)?);
            }
        }
        launches.sort_by_key(|launch| launch.time);
        Ok(launches)
    }

    /// How long it had been running at `moment`.
    pub(crate) fn age_at(&self, moment: SystemTime) -> Duration {
        moment.duration_since(self.time).unwrap_or_default()
    }

    /// Whether the shim, or the program that it became, is known to be running.
    pub(crate) fn is_running(&self) -> bool {
        #[cfg(unix)]
        return rustix::process::Pid::from_raw(self.process.cast_signed())
            .is_some_and(|process| rustix::process::test_kill_process(process).is_ok());
        #[cfg(not(unix))]
        return false;
    }

    /// The files that hold a watched program's standard output and standard error.
    pub(crate) fn streams(&self) -> [PathBuf; 2] {
        ["stdout", "stderr"].map(|name| self.record.join(name))
    }

    /// Has the shim end a watched program.
    pub(crate) fn stop(&self) -> Result<()> {
        fs::write(self.record.join("stop"), "").at(&self.record)
    }

    /// How a watched program ended. Nothing while it runs, or if the shim was ended with it.
    pub(crate) fn ending(&self) -> Option<Ending> {
        let noted = fs::read(self.record.join("ending.json")).ok()?;
        Some(match serde_json::from_slice(&noted).ok()? {
            Watched::Exited(status) => Ending::Exited(status),
            Watched::Signalled(signal) => Ending::Signalled(signal),
            Watched::Stopped => Ending::Stopped,
        })
    }

    /// Likewise, for a build tool that has ended, perhaps by a Ctrl-C at the moment `interrupted`.
    pub(crate) fn last_ending(&self, interrupted: Option<SystemTime>) -> Ending {
        match (self.ending(), interrupted) {
            (None | Some(Ending::Signalled(2)), Some(at)) => Ending::Interrupted(self.age_at(at)),
            (ending, _) => ending.unwrap_or(Ending::Stopped),
        }
    }

    /// A watched program with this ending, and what it has printed.
    pub(crate) fn finished(&self, ending: Ending) -> Finished {
        let read = |path| File::open(path).and_then(|mut file| abridged(&mut file, 2 * EDGE));
        let [stdout, stderr] = self.streams().map(|path| read(path).unwrap_or_default());
        Finished { ending, stdout, stderr, left_children: false }
    }

    fn watch(&self, command: &mut Command, joined: bool) -> io::Result<Watched> {
        let paths = self.streams();
        let create = |path| File::options().create(true).append(true).open(path);
        let errors = &paths[usize::from(!joined)];
        let mut child = command.stdout(create(&paths[0])?).stderr(create(errors)?).spawn()?;
        let open = |path| File::options().read(true).write(true).open(path);
        let (mut stdout, mut stderr) = (open(&paths[0])?, open(&paths[1]).ok());
        let started = Instant::now();
        loop {
            let status = child.try_wait()?;
            forward(&mut stdout, &mut io::stdout())?;
            stderr.iter_mut().try_for_each(|file| forward(file, &mut io::stderr()))?;
            match status.map(ending) {
                Some(Ending::Exited(status)) => return Ok(Watched::Exited(status)),
                Some(Ending::Signalled(signal)) => return Ok(Watched::Signalled(signal)),
                _ if self.record.join("stop").exists() => break,
                _ => {}
            }
            let (least, most) = (Duration::from_micros(200), Duration::from_millis(10));
            thread::sleep((started.elapsed() / 16).clamp(least, most));
        }
        child.kill()?;
        child.wait()?;
        Ok(Watched::Stopped)
    }
}

/// Passes on what is new in `file`.
fn forward(file: &mut File, to: &mut impl Write) -> io::Result<()> {
    let (start, end) = (file.stream_position()?, file.metadata()?.len());
    for from in (start..end).step_by(EDGE as usize) {
        // Unlike `io::copy`, this never has the system lend a pipe the pages that are then freed.
        let mut bytes = vec![0; EDGE.min(end - from) as usize];
        file.read_exact(&mut bytes)?;
        to.write_all(&bytes)?;
        free_middle(file);
    }
    to.flush()
}

/// rustdoc does not say which doctest a program is, so those run unrecorded.
fn is_doctest(program: &Path) -> bool {
    let mut folders = program.ancestors().skip(1).take(2).filter_map(Path::file_name);
    folders.any(|name| name.to_string_lossy().starts_with("rustdoctest"))
}

/// The shim's whole job.
pub(crate) fn shim(records: &Path, program: &Path, arguments: &[OsString]) -> io::Result<ExitCode> {
    let orders: Orders = serde_json::from_slice(&fs::read(records.with_extension("orders"))?)?;
    let (record, folder) = (tempfile::tempdir_in(records)?.keep(), env::current_dir()?);
    let program = folder.join(program);
    let mut environment: Vec<_> = env::vars_os().collect();
    for (name, value) in orders.variables {
        environment.retain(|(key, _)| *key != *name);
        let value = value.map(|value| {
            let value = value.replace(RECORD, &record.to_string_lossy());
            value.replace(PROGRAM, &program.to_string_lossy())
        });
        environment.extend(value.map(|value| (name.into(), value.into())));
    }
    let mut launch = Launch {
        program: program.clone(),
        arguments: arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect(),
        folder,
        record,
        launcher: orders.launcher,
        environment,
        time: SystemTime::now(),
        process: std::process::id(),
    };
    let mut command = launch.bare(&program);
    command.args(arguments);
    if orders.keep_program {
        launch.program = launch.record.join(program.file_name().unwrap_or_default());
        fs::hard_link(&program, &launch.program)
            .or_else(|_| fs::copy(&program, &launch.program).map(drop))?;
    }
    let is_doctest = is_doctest(&program);
    if !is_doctest {
        let draft = launch.record.join("draft");
        fs::write(&draft, serde_json::to_vec(&launch)?)?;
        fs::rename(draft, launch.record.join("launch.json"))?;
    }
    let watched = match orders.action {
        ShimAction::Skip => return Ok(ExitCode::SUCCESS),
        ShimAction::Watch if !is_doctest => launch.watch(&mut command, orders.join_streams)?,
        ShimAction::Watch | ShimAction::Exec => return pass_on(&mut command),
    };
    fs::write(launch.record.join("ending.json"), serde_json::to_vec(&watched)?)?;
    let ending = match watched {
        Watched::Exited(status) => return Ok(u8::try_from(status).unwrap_or(1).into()),
        Watched::Signalled(signal) => Ending::Signalled(signal),
        Watched::Stopped => Ending::Stopped,
    };
    eprintln!("\nThe test program {ending}.");
    Ok(ExitCode::FAILURE)
}

/// Which build of the tests a command makes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Build {
    /// The user's own.
    Plain,
    /// Ours, with coverage.
    Covered,
}

/// The limit on a test's second run, if the first run of all the tests took `whole`.
pub(crate) fn patience(whole: Duration) -> Duration {
    whole * 4 + Duration::from_secs(5)
}

/// After Ctrl-C, the time for running a hanging test again, and that for all the passing ones.
pub(crate) const AFTER_CTRL_C: Duration = Duration::from_secs(10);

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::fs::FileExt;

    use super::*;

    #[test]
    fn a_long_output_is_passed_on_whole_and_keeps_its_start_and_end() {
        let (mut file, mut passed) = (tempfile::tempfile().unwrap(), Vec::new());
        let places = [EDGE - 1, EDGE + 9, 2 * EDGE, 3 * EDGE - 1];
        places.iter().for_each(|&at| file.write_all_at(b"x", at).unwrap());
        forward(&mut file, &mut passed).unwrap();
        assert_eq!(places.map(|at| passed[at as usize]), *b"xxxx");
        let kept = places.map(|at| {
            let mut byte = [1];
            file.read_exact_at(&mut byte, at).unwrap();
            byte[0]
        });
        assert_eq!(kept, *b"x\0xx");
    }
}
