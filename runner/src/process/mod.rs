//! Runs one command in a process group of its own, so that it can be ended with all that it
//! started and with nothing else.
//!
//! Output goes to files, not pipes: a child that outlives the command cannot hold us up.

mod pacer;
pub(crate) mod system;
mod watchdog;
pub(crate) mod words;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub(crate) use self::pacer::Pacer;
pub(crate) use self::watchdog::Watchdog;

/// How long a process has to write its coverage once it is asked to end.
const GRACE: Duration = Duration::from_secs(3);
/// How long tests have for their teardown once they are interrupted.
const TEARDOWN: Duration = Duration::from_secs(10);
/// Stored output beyond this means an endless loop that prints.
pub(crate) const FLOOD: u64 = 1 << 30;
/// How much of the start of a long output stays in its file, and how much of its end.
pub(crate) const EDGE: u64 = 32 << 20;

/// Ends the first line of the message of a test that we stopped for taking too long.
pub(crate) const OUR_LIMIT: &str = "(see --timeout)";

/// When a command counts as hung.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    None,
    Total(Duration),
}

impl Limit {
    /// A limit on the whole time, if there is one.
    pub(crate) fn total(limit: Option<Duration>) -> Self {
        limit.map_or(Self::None, Self::Total)
    }
}

/// What the watcher of a running command wants done with it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Next {
    GoOn,
    /// Go on even after Ctrl-C, since the command is still saving what its tests ran.
    Hold,
    /// End it as Ctrl-C would, so that its tests are torn down.
    Interrupt,
    Stop,
}

impl From<bool> for Next {
    fn from(go_on: bool) -> Self {
        if go_on { Self::GoOn } else { Self::Stop }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut(Duration),
    /// By Ctrl-C, after so long. With no time at all, it was never started.
    Interrupted(Duration),
    Flooded,
    /// It took far more memory or processes than the unchanged program.
    Overgrown,
    /// Because whoever watched it said so.
    Stopped,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Exited(status) => write!(f, "exited with status {status}"),
            Self::Signalled(4) => write!(f, "crashed with SIGILL"),
            Self::Signalled(6) => write!(f, "crashed with SIGABRT"),
            Self::Signalled(8) => write!(f, "crashed with SIGFPE"),
            Self::Signalled(11) => write!(f, "crashed with SIGSEGV"),
            Self::Signalled(signal) => write!(f, "was ended by signal {signal}"),
            Self::TimedOut(limit) => {
                write!(f, "timed out after {} s {OUR_LIMIT}", limit.as_secs_f64())
            }
            Self::Interrupted(after) => {
                write!(f, "was hanging: it had run for {} s at Ctrl-C", after.as_secs())
            }
            Self::Flooded => write!(f, "was stopped after printing 1 GiB"),
            Self::Overgrown => {
                write!(f, "was stopped for taking too much memory or too many processes")
            }
            Self::Stopped => write!(f, "was stopped"),
        }
    }
}

pub(crate) struct Finished {
    pub(crate) ending: Ending,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    /// Whether processes of its group are still running.
    pub(crate) left_children: bool,
    pub(crate) took: Duration,
}

impl Finished {
    /// A command that Ctrl-C kept from starting.
    pub(crate) const UNSTARTED: Self = Self {
        ending: Ending::Interrupted(Duration::ZERO),
        stdout: String::new(),
        stderr: String::new(),
        left_children: false,
        took: Duration::ZERO,
    };

    pub(crate) fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

/// Dropping it unfinished ends the group.
pub(crate) struct Running {
    child: Child,
    /// Standard output and standard error.
    streams: [File; 2],
    pacer: Pacer,
    ended: bool,
}

impl Running {
    /// Sends the command's output to two new files at `paths`, which may be the same.
    pub(crate) fn start(command: &mut Command, paths: [&Path; 2]) -> io::Result<Self> {
        let [out, err] = paths.map(|path| File::options().create(true).append(true).open(path));
        command.stdin(Stdio::null()).stdout(out?).stderr(err?);
        let [out, err] = paths.map(File::open);
        let streams = [out?, err?];
        let child = group::spawn(command)?;
        Ok(Self { pacer: Pacer::of(&child), child, streams, ended: false })
    }

    /// The id of its process group.
    pub(crate) fn group(&self) -> u32 {
        self.child.id()
    }

    /// How it ended, if it has, or has now been ended for going over `limit`.
    pub(crate) fn poll(&mut self, limit: Limit) -> io::Result<Option<Ending>> {
        if let Some(status) = self.child.try_wait()? {
            self.ended = true;
            return Ok(Some(ending(status)));
        }
        let stored = stored(&self.streams[0])?.max(stored(&self.streams[1])?);
        let over = match limit {
            _ if stored > FLOOD => Some(Ending::Flooded),
            Limit::Total(limit) if self.elapsed() > limit => Some(Ending::TimedOut(limit)),
            _ => None,
        };
        Ok(over.inspect(|_| self.stop()))
    }

    pub(crate) fn pause(&self) {
        self.pacer.pause();
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.pacer.elapsed()
    }

    /// Sends the group what Ctrl-C in a terminal would, and waits a while for the command to end,
    /// unless `is_cancelled`.
    pub(crate) fn interrupt(&mut self, is_cancelled: impl Fn() -> bool) {
        group::interrupt(&mut self.child);
        let asked = Instant::now();
        while self.is_running() && asked.elapsed() < TEARDOWN && !is_cancelled() {
            sleep(Duration::from_millis(5));
            // A shell's background jobs ignore the signal, so they are not waited for.
            if asked.elapsed() > GRACE && !matches!(self.child.try_wait(), Ok(None)) {
                break;
            }
        }
        self.ended = !self.is_running();
    }

    /// The leader may be a shell, which ends sooner than the test under it.
    fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None)) || group::has_members(&self.child)
    }

    /// Asks the group to end, then makes it. It is signalled only while it has members, since
    /// after that another process may be given its id.
    pub(crate) fn stop(&mut self) {
        if std::mem::replace(&mut self.ended, true) {
            return;
        }
        group::terminate(&mut self.child);
        let asked = Instant::now();
        while self.is_running() {
            if asked.elapsed() > GRACE {
                group::kill(self.child.id(), &mut self.child);
                break;
            }
            sleep(Duration::from_millis(5));
        }
        let _ = self.child.wait();
    }

    /// The processes of its group that are still running, such as a fixture's server.
    pub(crate) fn orphans(&self) -> Option<Orphans> {
        group::hold(&self.child).map(|holder| Orphans { leader: self.child.id(), holder })
    }

    /// Of more than `most` bytes on a stream, the start and the end are kept.
    pub(crate) fn finish(
        mut self,
        ending: Ending,
        most: u64,
        left_children: bool,
    ) -> io::Result<Finished> {
        let [stdout, stderr] = self.streams.each_mut().map(|file| abridged(file, most));
        Ok(Finished {
            ending,
            stdout: stdout?,
            stderr: stderr?,
            left_children,
            took: self.elapsed(),
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A group whose leader has exited.
pub(crate) struct Orphans {
    leader: u32,
    /// A member that we have not reaped, so that the group's id cannot go to anyone else.
    holder: Child,
}

impl Orphans {
    pub(crate) fn end(mut self) {
        group::kill(self.leader, &mut self.holder);
        let _ = self.holder.wait();
    }
}

/// The room that a file takes.
fn stored(file: &File) -> io::Result<u64> {
    let metadata = file.metadata()?;
    #[cfg(unix)]
    return Ok(metadata.len().min(std::os::unix::fs::MetadataExt::blocks(&metadata) * 512));
    #[cfg(not(unix))]
    return Ok(metadata.len());
}

/// Frees the middle of what has been read of `file`, where the system can. Its other bytes keep
/// their places.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables, unused_mut))]
pub(crate) fn free_middle(mut file: &File) {
    #[cfg(target_os = "linux")]
    if let Some(middle) = file.stream_position().ok().and_then(|it| it.checked_sub(2 * EDGE)) {
        use rustix::fs::{FallocateFlags as Flags, fallocate};
        let _ = fallocate(file, Flags::PUNCH_HOLE | Flags::KEEP_SIZE, EDGE, middle);
    }
}

pub(crate) fn abridged(file: &mut File, most: u64) -> io::Result<String> {
    let (length, mut bytes) = (file.metadata()?.len(), Vec::new());
    if length > most {
        file.take(most / 2).read_to_end(&mut bytes)?;
        bytes.extend(format!("\n[{} bytes left out]\n", length - most).bytes());
        file.seek(SeekFrom::Start(length - most / 2))?;
    }
    file.take(length.min(most)).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(crate) fn ending(status: ExitStatus) -> Ending {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Ending::Signalled(signal);
    }
    Ending::Exited(status.code().unwrap_or(-1))
}

/// A signal fails only when the group is gone already, so those errors are ignored.
#[cfg(unix)]
mod group {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    pub(crate) fn spawn(command: &mut Command) -> io::Result<Child> {
        command.process_group(0).spawn()
    }

    pub(crate) fn has_members(leader: &Child) -> bool {
        test_kill_process_group(Pid::from_child(leader)).is_ok()
    }

    /// A new member of the group that `leader` led, if it still has any.
    pub(crate) fn hold(leader: &Child) -> Option<Child> {
        let join = || Command::new("true").process_group(leader.id().cast_signed()).spawn().ok();
        has_members(leader).then(join).flatten()
    }

    pub(crate) fn interrupt(child: &mut Child) {
        let _ = kill_process_group(Pid::from_child(child), Signal::INT);
    }

    pub(crate) fn terminate(child: &mut Child) {
        let _ = kill_process_group(Pid::from_child(child), Signal::TERM);
    }

    pub(crate) fn kill(leader: u32, _member: &mut Child) {
        let _ = Pid::from_raw(leader.cast_signed())
            .map(|group| kill_process_group(group, Signal::KILL));
    }
}

/// Without process groups, a command is ended with the descendants whose parents still run.
#[cfg(not(unix))]
mod group {
    use std::io;
    use std::process::{Child, Command};

    pub(crate) fn spawn(command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }

    pub(crate) fn has_members(_leader: &Child) -> bool {
        false
    }

    pub(crate) fn hold(_leader: &Child) -> Option<Child> {
        None
    }

    /// The console has sent its Ctrl-C to the command too.
    pub(crate) fn interrupt(_child: &mut Child) {}

    pub(crate) fn terminate(child: &mut Child) {
        // `npx` and `mvn` are batch files, so the tests are never the command's own process. Its
        // id cannot go to another while we hold its handle.
        let _ =
            Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
        let _ = child.kill();
    }

    pub(crate) fn kill(_leader: u32, member: &mut Child) {
        let _ = member.kill();
    }
}
