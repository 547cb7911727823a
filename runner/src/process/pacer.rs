//! Paces a loop that watches a process.

use std::process::Child;
use std::time::{Duration, Instant};

/// The longest that new output, Ctrl-C or a time limit goes unnoticed.
const LONGEST: Duration = Duration::from_millis(20);
const SHORTEST: Duration = Duration::from_micros(200);

pub(crate) struct Pacer {
    started: Instant,
    /// Becomes readable as the process exits. Linux has it since 5.3.
    #[cfg(target_os = "linux")]
    exit: Option<rustix::fd::OwnedFd>,
}

impl Pacer {
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub(crate) fn of(child: &Child) -> Self {
        #[cfg(target_os = "linux")]
        use rustix::process::{Pid, PidfdFlags, pidfd_open};
        Self {
            started: Instant::now(),
            #[cfg(target_os = "linux")]
            exit: pidfd_open(Pid::from_child(child), PidfdFlags::empty()).ok(),
        }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Waits until the process exits, or for a small part of the time that it has run.
    pub(crate) fn pause(&self) {
        let time = (self.elapsed() / 16).clamp(SHORTEST, LONGEST);
        #[cfg(target_os = "linux")]
        if let Some(exit) = &self.exit {
            use rustix::event::{PollFd, PollFlags, poll};
            // The exit itself wakes us, so there is no need to look often.
            let time = time.max(LONGEST / 10).try_into().unwrap_or_default();
            // A signal only ends the pause early.
            let _ = poll(&mut [PollFd::new(exit, PollFlags::IN)], Some(&time));
            return;
        }
        std::thread::sleep(time);
    }
}
