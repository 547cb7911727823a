//! Build tools hand their work to daemons. One that was started outside the seal would build the real
//! project, and one that was started inside would outlast the experiments.

use std::env;
use std::ffi::OsString;
use std::path::Path;

/// Every process of a worker inherits this variable, which holds the worker's scratch folder.
pub(crate) const MARK: &str = "CROSSTAB_WORKER";

/// The user's value of a variable that lists options, with more of them.
pub(super) fn with_options(name: &str, options: &str) -> (String, OsString) {
    let mut value = env::var_os(name).unwrap_or_default();
    value.push(if value.is_empty() { "" } else { " " });
    value.push(options);
    (name.into(), value)
}

/// The variables that keep build tools from finding the user's daemons.
pub(super) fn variables(scratch: &Path) -> Vec<(String, OsString)> {
    let gradle = format!(
        "\"-Dorg.gradle.daemon.registry.base={}\" \
         -Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process",
        scratch.join("gradle-daemons").display()
    );
    vec![
        with_options("GRADLE_OPTS", &gradle),
        ("MVND_DAEMON_STORAGE".into(), scratch.join("maven-daemons").into()),
        ("SCCACHE_SERVER_UDS".into(), scratch.join("sccache").into()),
        ("NX_DAEMON".into(), "false".into()),
    ]
}

/// Ends what the worker with this scratch folder has left running outside its process groups.
#[cfg(target_os = "linux")]
pub(crate) fn end_all(scratch: &Path) {
    use rustix::process::{Pid, Signal, kill_process};
    let mark = [MARK.as_bytes(), b"=", scratch.as_os_str().as_encoded_bytes()].concat();
    let marked = |entry: std::fs::DirEntry| {
        let process = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let variables = std::fs::read(entry.path().join("environ")).ok()?;
        variables.split(|&byte| byte == 0).any(|variable| variable == mark).then_some(process)
    };
    for process in std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(marked) {
        let _ = kill_process(process, Signal::KILL);
    }
}

/// Other systems do not show a process's variables, so there a daemon ends when it has been idle.
#[cfg(not(target_os = "linux"))]
pub(crate) fn end_all(_scratch: &Path) {}
