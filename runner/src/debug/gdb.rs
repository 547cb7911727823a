//! GDB, through the script in `plugins/gdb`. Showing a `Vec` or a `std::string` needs GDB's Python
//! anyway, and only that tells where a variable is declared.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use crosstab_analysis::values::Frame;
use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::debugger::{Debugger, Function, Processes, Stop, Variable, time_used_by};
use crate::model::Inspection;

pub(super) static SCRIPT: Dir = include_dir!("$CARGO_MANIFEST_DIR/plugins/gdb/src");
/// Starts a line that is an answer.
const MARK: &[u8] = b"crosstab: ";

pub(super) struct Gdb {
    id: u32,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

/// GDB, without the user's settings for it or for their own Python.
pub(super) fn command(program: &Path) -> Command {
    let mut gdb = Command::new(program);
    gdb.args(["-nx", "-batch"]).env_remove("PYTHONHOME").env_remove("PYTHONPATH");
    gdb
}

impl Gdb {
    /// `script` is the folder that holds it, and `printers` the file that loads Rust's.
    pub(super) fn start(
        (processes, program): (&Processes, &Path),
        (script, root): (&Path, &Path),
        printers: Option<&Path>,
        limits: &Inspection,
    ) -> io::Result<Self> {
        let mut gdb = command(program);
        gdb.args(["-ex", "python import crosstab_gdb; crosstab_gdb.serve()"]);
        gdb.env("PYTHONPATH", script).env("PYTHONDONTWRITEBYTECODE", "1").stderr(Stdio::null());
        let (id, (mut requests, answers)) =
            processes.start(&mut gdb, |it| it.stdin.take().zip(it.stdout.take()))?;
        let limits = [limits.depth, limits.items, limits.text];
        let (root, printers) = (root.to_string_lossy(), printers.map(Path::to_string_lossy));
        writeln!(requests, "{}", json!({"root": root, "limits": limits, "printers": printers}))?;
        Ok(Self { id, requests, answers: BufReader::new(answers) })
    }

    fn ask<T: DeserializeOwned>(&mut self, method: &str, arguments: Value) -> io::Result<T> {
        self.requests.write_all(format!("{}\n", json!([method, arguments])).as_bytes())?;
        for line in (&mut self.answers).split(b'\n') {
            if let Some(answer) = line?.strip_prefix(MARK) {
                let answer: Result<T, String> = serde_json::from_slice(answer)?;
                return answer.map_err(io::Error::other);
            }
        }
        Err(io::Error::other("it has ended"))
    }
}

impl Debugger for Gdb {
    fn attach(&mut self, process: u32, functions: &[Function]) -> io::Result<bool> {
        let targets = serde_json::to_value(functions)?;
        self.ask("attach", json!({"process": process, "targets": targets}))
    }

    fn resume(&mut self) -> io::Result<Vec<Stop>> {
        self.ask("resume", json!({}))
    }

    fn stop_following(&mut self) -> io::Result<()> {
        self.ask("stop_following", json!({}))
    }

    fn pass_over(&mut self, target: usize, calls: u64) -> io::Result<()> {
        self.ask("pass_over", json!({"target": target, "calls": calls}))
    }

    fn time_used(&self) -> Duration {
        time_used_by(self.id)
    }

    fn cost_of_passing(&self) -> Duration {
        Duration::from_micros(250)
    }

    // GDB reports one thread at a time, and has selected that one.
    fn variables(&mut self, _thread: i64, names: Option<&[&str]>) -> io::Result<Vec<Variable>> {
        self.ask("variables", json!({"names": names}))
    }

    fn callers(&mut self, _thread: i64) -> io::Result<Vec<Frame>> {
        self.ask("callers", json!({}))
    }

    fn detach(&mut self) -> io::Result<()> {
        self.ask("detach", json!({}))
    }
}
