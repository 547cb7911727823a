//! The terminal's side of a run: the progress bar, the runner's output, and Ctrl-C.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crosstab_analysis::Problem;
use crosstab_runner::{Cancel, Observer, Status};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::{interrupt, terminal};

pub(crate) struct Console {
    pub(super) cancel: Cancel,
    bar: ProgressBar,
    /// Where the runner's output goes, if not to the terminal.
    log: Option<File>,
    failures: AtomicUsize,
    /// Whether the tests' output is held back, as it is when they only run again.
    quiet: AtomicBool,
    /// The driver's folder, set once no more commands will start. Ctrl-C then exits at once.
    finished: OnceLock<PathBuf>,
}

impl Console {
    /// Takes over Ctrl-C. The first ends the tests and lets the run be ranked, and a second gives up.
    pub(super) fn new(log: Option<File>) -> Result<Arc<Self>, Problem> {
        let style =
            ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len} {elapsed} {wide_msg}");
        let console = Arc::new(Self {
            cancel: Cancel::default(),
            bar: ProgressBar::hidden()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
            log,
            failures: AtomicUsize::new(0),
            quiet: AtomicBool::new(false),
            finished: OnceLock::new(),
        });
        let shared = console.clone();
        interrupt::ask_first(move || {
            if shared.cancel.is_interrupted() {
                shared.cancel.cancel();
            }
            shared.cancel.interrupt();
            shared.finished.get().map(std::fs::remove_dir_all).is_some()
        })?;
        Ok(console)
    }

    pub(crate) fn finish(&self, scratch: PathBuf) {
        self.bar.finish_and_clear();
        let _ = self.finished.set(scratch);
    }
}

impl Observer for Console {
    /// The bar appears only if standard error is a terminal.
    fn expect(&self, count: usize) {
        if self.bar.length().is_none() {
            self.bar.set_length(0);
            self.bar.set_prefix("Testing");
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(Duration::from_millis(250));
        }
        self.bar.inc_length(count as u64);
    }

    fn ended(&self, status: Status) {
        self.bar.inc(1);
        if status.is_failure() && !self.quiet.load(SeqCst) {
            self.bar.set_message(format!("{} failed", self.failures.fetch_add(1, SeqCst) + 1));
        }
    }

    fn output(&self, text: &str) {
        if self.quiet.load(SeqCst) {
            return;
        }
        // With standard error closed there is nobody to tell.
        let _ = match self.log.as_ref() {
            Some(mut log) => log.write_all(printable(text).as_bytes()),
            None => self
                .bar
                .suspend(|| io::stderr().write_all(terminal::inert(&printable(text)).as_bytes())),
        };
    }

    fn note(&self, line: &str) {
        self.bar.suspend(|| terminal::note(&printable(line)));
    }

    fn rerunning(&self) {
        self.quiet.store(true, SeqCst);
        self.bar.set_prefix("Rerunning");
    }
}

/// `text` without anything that would steer a terminal.
fn printable(text: &str) -> String {
    let plain = anstream::adapter::strip_str(text).to_string();
    plain.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}
