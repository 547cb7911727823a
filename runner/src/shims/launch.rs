//! A shim that Cargo, nextest and Go start in the place of each test program.
//!
//! It records how the program was to be started, so that single tests can be run again with the
//! very arguments, folder and variables that the build tool gives. It then runs the program, and
//! the build tool sees the program's own output and status. A shell script would not do: shells
//! drop variables with names like `CARGO_BIN_EXE_my-tool`.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, SystemTime};

use crate::driver::Driver;
use crate::model::{At, Result};
use crate::process::{EDGE, Ending, Pacer, ending, free_middle};
use crate::protocol::{Event, Launch, Orders, PLAN, Reader, ShimAction, append};
use crate::shims::{self, pass_on};

/// `crosstab-record ORDERS PROGRAM ARGUMENT...`
pub(crate) const SHIM: &str = "crosstab-record";
/// In the value of a variable, the launch's own folder.
pub(crate) const RECORD: &str = "{record}";

/// What the shims of one run have reported.
pub(crate) struct Launches {
    /// The shim and its orders, which a build tool is to put before each test program.
    pub(crate) shim: [PathBuf; 2],
    journal: PathBuf,
    reader: Reader,
    /// By the launch's own folder.
    endings: HashMap<PathBuf, Ending>,
}

impl Launches {
    pub(crate) fn new(driver: &Driver, orders: &Orders) -> Result<Self> {
        let shim = [shims::link(driver, &driver.scratch.folder()?, SHIM)?, orders.write(driver)?];
        let (journal, endings) = (orders.journal.clone(), HashMap::new());
        Ok(Self { shim, reader: Reader::open(&journal).at(&journal)?, journal, endings })
    }

    /// Those that have started since it was last asked, in order.
    pub(crate) fn catch_up(&mut self) -> Result<Vec<Launch>> {
        let mut new = Vec::new();
        for event in &mut self.reader {
            match event.at(&self.journal)? {
                Event::Launch(launch) => new.push(launch),
                Event::Finish { record, ending } => drop(self.endings.insert(record, ending)),
                _ => {}
            }
        }
        Ok(new)
    }

    /// How a watched program ended. Nothing while it runs, or if the shim was ended with it.
    pub(crate) fn ending(&self, launch: &Launch) -> Option<Ending> {
        self.endings.get(&launch.record).copied()
    }

    /// Likewise, for a build tool that has ended, perhaps by a Ctrl-C at the moment `interrupted`.
    pub(crate) fn last_ending(&self, launch: &Launch, interrupted: Option<SystemTime>) -> Ending {
        match (self.ending(launch), interrupted) {
            (None | Some(Ending::Signalled(2)), Some(at)) => Ending::Interrupted(launch.age_at(at)),
            (ending, _) => ending.unwrap_or(Ending::Stopped),
        }
    }
}

fn watch(launch: &Launch, command: &mut Command, joined: bool) -> io::Result<Ending> {
    let paths = launch.streams();
    let create = |path| File::options().create(true).append(true).open(path);
    let errors = &paths[usize::from(!joined)];
    let mut child = command.stdout(create(&paths[0])?).stderr(create(errors)?).spawn()?;
    let open = |path| File::options().read(true).write(true).open(path);
    let (mut stdout, mut stderr) = (open(&paths[0])?, open(&paths[1]).ok());
    let pacer = Pacer::of(&child);
    loop {
        let status = child.try_wait()?;
        forward(&mut stdout, &mut io::stdout())?;
        stderr.iter_mut().try_for_each(|file| forward(file, &mut io::stderr()))?;
        match status.map(ending) {
            Some(ending) => return Ok(ending),
            _ if launch.record.join("stop").exists() => break,
            _ => {}
        }
        pacer.pause();
    }
    child.kill()?;
    child.wait()?;
    Ok(Ending::Stopped)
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
pub(crate) fn shim(orders: &Path, program: &Path, arguments: &[OsString]) -> io::Result<ExitCode> {
    let mut given = Orders::read(orders)?;
    let (journal, scratch) = (given.journal.clone(), orders.parent().unwrap_or(orders));
    let (record, folder) = (tempfile::tempdir_in(scratch)?.keep(), env::current_dir()?);
    let orders = given.shim.take().unwrap_or_default();
    let program = folder.join(program);
    let mut environment: Vec<_> = env::vars_os().collect();
    for (name, value) in orders.variables {
        environment.retain(|(key, _)| *key != *name);
        let value = value.map(|value| value.replace(RECORD, &record.to_string_lossy()));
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
    if orders.has_plugin {
        let path = launch.record.join("orders");
        given.journal = launch.journal();
        fs::write(&path, serde_json::to_vec(&given)?)?;
        command.env(PLAN, path);
    }
    if orders.keep_program {
        launch.program = launch.record.join(program.file_name().unwrap_or_default());
        fs::hard_link(&program, &launch.program)
            .or_else(|_| fs::copy(&program, &launch.program).map(drop))?;
    }
    let is_doctest = is_doctest(&program);
    if !is_doctest {
        append(&journal, &[Event::Launch(launch.clone())])?;
    }
    let ending = match orders.action {
        ShimAction::Skip => return Ok(ExitCode::SUCCESS),
        ShimAction::Watch if !is_doctest => watch(&launch, &mut command, orders.join_streams)?,
        ShimAction::Watch | ShimAction::Exec => return pass_on(&mut command),
    };
    append(&journal, &[Event::Finish { record: launch.record, ending }])?;
    if let Ending::Exited(status) = ending {
        return Ok(u8::try_from(status).unwrap_or(1).into());
    }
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
    /// Ours, for Go's debugger.
    Debug,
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
