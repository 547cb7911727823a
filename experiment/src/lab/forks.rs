//! Runs tests many times over without starting the runner each time. Its plug-in collects the tests
//! once, and then runs each trial in a fork. Only Python's can.
//!
//! The two talk in lines of JSON over a socket, which `docs/internals/journal.md` describes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::time::Duration;

use crosstab_runner::{At, Built, Cancel, Measure, Plan, Result, Status};
use serde::{Deserialize, Serialize};

const PAUSE: Duration = Duration::from_millis(10);

/// A file that was changed on disk at one statement, for a fork to take up.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Swap<'a> {
    /// Its whole path.
    pub(crate) path: &'a Path,
    /// Its text when the tests were collected. It has as many lines now.
    pub(crate) before: &'a str,
    /// The line at which it differs.
    pub(crate) line: u32,
}

/// One test, as a fork ran it.
#[derive(Debug, Deserialize)]
pub(crate) struct ForkResult {
    /// Its name.
    pub(crate) name: String,
    /// How it ended.
    pub(crate) status: Status,
    /// The kind of its error and the place, and on the next lines what that said.
    pub(crate) message: String,
    /// How much processor time it took.
    pub(crate) seconds: f64,
}

#[derive(Serialize)]
struct Request<'a> {
    swap: Option<Swap<'a>>,
    tests: &'a [(&'a str, f64)],
    until_failure: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply {
    Tests(Vec<String>),
    Ran(ForkResult),
    /// The swap needs a fresh start, since it changes what ran at import.
    #[serde(rename = "unfit")]
    NeedsRestart,
    Done,
}

trait Channel: Read + Write + Send {}
impl<T: Read + Write + Send> Channel for T {}

/// A runner that has collected its tests, and waits.
pub(crate) struct ForkServer {
    channel: BufReader<Box<dyn Channel>>,
    tests: Vec<String>,
    is_alive: bool,
    /// Whether the runner has ended. A process that it left behind may hold the socket open.
    is_over: Cancel,
}

impl ForkServer {
    fn greet(channel: Box<dyn Channel>, is_over: Cancel) -> Option<Self> {
        let mut forks =
            Self { channel: BufReader::new(channel), tests: Vec::new(), is_alive: true, is_over };
        let Reply::Tests(tests) = forks.reply()? else { return None };
        Some(Self { tests, ..forks })
    }

    /// A fork may be killed in mid-line, so what cannot be read is passed over.
    fn reply(&mut self) -> Option<Reply> {
        let mut line = Vec::new();
        while self.is_alive {
            match self.channel.read_until(b'\n', &mut line) {
                Ok(1..) => match serde_json::from_slice(&std::mem::take(&mut line)) {
                    Ok(reply) => return Some(reply),
                    Err(_) => continue,
                },
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    self.is_alive = !self.is_over.is_cancelled();
                }
                _ => self.is_alive = false,
            }
        }
        None
    }

    /// Whether it has collected this test.
    pub(crate) fn has(&self, test: &str) -> bool {
        self.tests.iter().any(|name| name == test)
    }

    /// Whether it can take more trials. The guard may have ended it along with a fork.
    pub(crate) fn is_alive(&self) -> bool {
        self.is_alive
    }

    /// Runs the tests in a new fork, in order, each within its seconds of processor time. If it dies
    /// or overruns in one, the results end before that. `None` if the swap cannot be made in a fork.
    pub(crate) fn run(
        &mut self,
        swap: Option<Swap<'_>>,
        tests: &[(&str, f64)],
        until_failure: bool,
    ) -> Option<Vec<ForkResult>> {
        let mut request = serde_json::to_vec(&Request { swap, tests, until_failure }).ok()?;
        request.push(b'\n');
        self.is_alive &= self.channel.get_mut().write_all(&request).is_ok();
        let mut ran = Some(Vec::new());
        loop {
            match self.reply() {
                Some(Reply::Ran(test)) => ran.get_or_insert_default().push(test),
                Some(Reply::NeedsRestart) => ran = None,
                Some(Reply::Tests(_) | Reply::Done) | None => return ran,
            }
        }
    }
}

/// Starts the runner once for the plan's tests, and gives it to `work`. If the command starts
/// several runners, `work` gets each in turn. One that cannot fork just runs the tests.
pub(crate) fn with_fork_server(
    suite: &Built,
    plan: &Plan,
    mut work: impl FnMut(&mut ForkServer) + Send,
) -> Result<()> {
    let (path, is_over) = (suite.driver.scratch.path(), Cancel::default());
    let mut accept = listen(&path).at(&path)?;
    let mut plan = Plan { measure: Measure::Nothing, ..plan.clone() };
    plan.environment.push(("CROSSTAB_FORKS".into(), path.into()));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.is_cancelled() {
                match accept().and_then(|channel| ForkServer::greet(channel, is_over.clone())) {
                    Some(mut forks) => work(&mut forks),
                    None => std::thread::sleep(PAUSE),
                }
            }
        });
        let round = suite.run(&plan);
        is_over.cancel();
        round.map(drop)
    })
}

/// Gives a runner that is waiting, if there is one.
type Accept = Box<dyn FnMut() -> Option<Box<dyn Channel>> + Send>;

#[cfg(unix)]
fn listen(path: &Path) -> io::Result<Accept> {
    let listener = std::os::unix::net::UnixListener::bind(path)?;
    listener.set_nonblocking(true)?;
    Ok(Box::new(move || {
        let (stream, _) = listener.accept().ok()?;
        stream.set_nonblocking(false).and(stream.set_read_timeout(Some(20 * PAUSE))).ok()?;
        Some(Box::new(stream))
    }))
}

#[cfg(not(unix))]
fn listen(_path: &Path) -> io::Result<Accept> {
    Err(io::ErrorKind::Unsupported.into())
}
