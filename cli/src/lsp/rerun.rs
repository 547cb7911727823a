//! Runs `crosstab why` when the user asks for it. Its answer arrives as any kept run does.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// Dropping it ends the command, whose own watchdog then ends the tests.
pub(super) struct Rerun {
    child: Child,
    /// Its standard output and standard error.
    streams: [File; 2],
}

fn all_of(file: &mut File) -> String {
    let mut bytes = Vec::new();
    let _ = file.rewind().and_then(|()| file.read_to_end(&mut bytes));
    anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string()
}

impl Rerun {
    pub(super) fn start(root: &Path) -> io::Result<Self> {
        let streams = [tempfile::tempfile()?, tempfile::tempfile()?];
        let mut why = Command::new(std::env::current_exe()?);
        why.arg("why").current_dir(root).stdin(Stdio::null());
        tracing::debug!("starting {why:?}, as the editor asked");
        let child = why.stdout(streams[0].try_clone()?).stderr(streams[1].try_clone()?).spawn()?;
        Ok(Self { child, streams })
    }

    /// Once it has ended: the first line of its answer, or why it has none.
    pub(super) fn outcome(&mut self) -> Option<Result<String, String>> {
        let status = self.child.try_wait().ok()??;
        let [answer, errors] = self.streams.each_mut().map(all_of);
        Some(match (status.code(), answer.lines().next()) {
            (Some(0 | 1), Some(summary)) => Ok(summary.into()),
            _ => Err(match format!("\n{errors}").rsplit_once("\nerror: ") {
                Some((_, error)) => error.trim_end().into(),
                None => format!("it ended with {status}"),
            }),
        })
    }
}

impl Drop for Rerun {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
