//! Ends the tests and removes their folder if this process is killed, and so cannot do that itself.
//!
//! A shell in a process group of its own reads a pipe from us. Each line lists the groups that are
//! running. The pipe closes however we end, and the shell then acts on the last line.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

const SCRIPT: &str = r#"while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
rm -rf -- "$0" || { sleep 1; chmod -R u+rwX "$0"; rm -rf -- "$0"; }"#;

pub(crate) struct Watchdog {
    /// Absent where there is no shell.
    shell: Option<Child>,
    groups: BTreeSet<u32>,
}

impl Watchdog {
    pub(crate) fn start(scratch: &Path) -> Self {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).arg(scratch);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        Self { shell: shell.spawn().ok(), groups: BTreeSet::new() }
    }

    pub(crate) fn watch(&mut self, group: u32) {
        self.groups.insert(group);
        self.tell();
    }

    pub(crate) fn forget(&mut self, group: u32) {
        self.groups.remove(&group);
        self.tell();
    }

    fn tell(&mut self) {
        let line: String = self.groups.iter().map(|group| format!("{group} ")).collect();
        if let Some(pipe) = self.shell.as_mut().and_then(|shell| shell.stdin.as_mut()) {
            // If the shell has gone, the run is none the worse.
            let _ = pipe.write_all(format!("{line}\n").as_bytes());
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.shell {
            let _ = shell.kill();
            let _ = shell.wait();
        }
    }
}
