//! Decides when a board has said all that it will. An emulator or a monitor may never exit, and a
//! board may go on logging when its tests are over or hang, so only a frame shows that they move.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use crosstab_analysis::BoardProgress;

/// Programs that show one board, and go on after its tests have ended.
const MONITORS: [&str; 10] = [
    "qemu-system-",
    "probe-rs",
    "espflash",
    "renode",
    "cat",
    "tail",
    "picocom",
    "minicom",
    "tio",
    "JLinkRTT",
];
/// Zephyr's build tools, which are monitors when they make the target `run`.
const RUNNING_TOOLS: [&str; 2] = ["west", "ninja"];
/// How a frame begins that holds a row.
const ROW: &str = "[XT1:A";
/// How long a monitor is left after the end of the tests, since another suite may follow.
const QUIET: Duration = Duration::from_secs(5);
/// With a time limit, it is left for this part of that.
const QUIET_PART: u32 = 24;
/// How long after the last frame the whole log is read, and how often it is read again.
const READING: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    /// The tests ended, and no others followed.
    Finished,
    Silent,
    /// The board loses its place at each reset.
    Looping,
}

/// Whether the program with these arguments shows one board, and builds nothing after that.
pub(super) fn is_monitor(program: &str, arguments: &[String]) -> bool {
    let is_it = |name: &&str| program == *name || name.len() > 7 && program.starts_with(name);
    MONITORS.iter().any(is_it)
        || RUNNING_TOOLS.contains(&program) && arguments.last().is_some_and(|word| word == "run")
}

pub(super) struct Watch {
    pub(super) log: String,
    pub(super) stopped: Option<Reason>,
    is_monitor: bool,
    limit: Option<Duration>,
    last_frame: Option<Instant>,
    /// When the last line came that was unlike all before it, whatever its numbers.
    last_news: Instant,
    seen: HashSet<String>,
    /// The lines since the last frame or news.
    repeats: usize,
    /// What the log said when it was last read, and when and how long it was then.
    progress: BoardProgress,
    read: (Instant, usize),
    /// How often each row of the current run has come. Its number makes it unlike the others.
    rows: HashMap<String, u32>,
}

impl Watch {
    pub(super) fn new(is_monitor: bool, limit: Option<Duration>, now: Instant) -> Self {
        Self {
            log: String::new(),
            stopped: None,
            is_monitor,
            limit,
            last_frame: None,
            last_news: now,
            seen: HashSet::new(),
            repeats: 0,
            progress: BoardProgress::default(),
            read: (now, 0),
            rows: HashMap::new(),
        }
    }

    /// Whether the tests had ended when the log was last read.
    pub(super) fn is_finished(&self) -> bool {
        self.progress.is_finished
    }

    /// For how long the tests have not moved. Before and between suites, a build may be moving.
    pub(super) fn silence(&self, now: Instant) -> Duration {
        let may_be_building = self.progress.is_finished && !self.is_monitor;
        now - match self.last_frame {
            Some(frame) if may_be_building => frame.max(self.last_news),
            Some(frame) => frame,
            None => self.last_news,
        }
    }

    /// Reads the whole log, if it has grown.
    pub(super) fn catch_up(&mut self, now: Instant) {
        if self.read.1 != self.log.len() {
            (self.progress, self.read) = (BoardProgress::of(&self.log), (now, self.log.len()));
        }
    }

    /// Takes whole lines, and says whether to wait for more.
    pub(super) fn take_in(&mut self, text: &str, now: Instant) -> bool {
        for line in text.split_inclusive('\n') {
            if self.stopped != Some(Reason::Looping) {
                self.take_line(line, now);
            }
        }
        let quiet = self.limit.map_or(QUIET, |limit| limit / QUIET_PART);
        let pause = READING.min(quiet);
        if self.last_frame.is_some_and(|frame| now - frame.max(self.read.0) >= pause) {
            self.catch_up(now);
        }
        // Another command may have more suites to run. If it only repeats itself, it is stopped
        // where they could not change the verdict.
        let is_idle = self.is_monitor || self.progress.has_failure && self.repeats >= 2;
        let (limit, reason) = match self.progress.is_finished {
            true if is_idle => (Some(quiet), Reason::Finished),
            true => (self.limit, Reason::Finished),
            false => (self.limit, Reason::Silent),
        };
        let is_over = limit.is_some_and(|limit| self.silence(now) > limit);
        self.stopped = self.stopped.or(is_over.then_some(reason));
        self.stopped.is_none()
    }

    fn take_line(&mut self, line: &str, now: Instant) {
        self.log += line;
        if !line.contains("XT1:") {
            self.repeats += 1;
            if self.seen.insert(line.replace(|c: char| c.is_ascii_digit(), "")) {
                (self.last_news, self.repeats) = (now, 0);
            }
            return;
        }
        (self.last_frame, self.repeats, self.progress.is_finished) = (Some(now), 0, false);
        // The start of a row that other output has cut is like that of any other.
        match line.split_once(ROW).map(|(_, row)| row.split_once(']')) {
            Some(Some((row, _))) if !row.contains(['[', ' ']) => {
                let times = self.rows.entry(row.into()).or_default();
                *times += 1;
                self.stopped = (*times > 2).then_some(Reason::Looping);
            }
            Some(_) => {}
            None => self.rows.clear(),
        }
    }
}

/// The log as a person wants to see it.
pub(super) fn without_frames(text: &str) -> Cow<'_, str> {
    let mut parts = text.split("[XT1:");
    let mut shown = Cow::from(parts.next().unwrap_or_default());
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+/".contains(c));
        let rest = rest.strip_prefix(']').unwrap_or(rest);
        let is_own_line = shown.is_empty() || shown.ends_with('\n');
        let after_line = rest.trim_start_matches('\r').strip_prefix('\n').filter(|_| is_own_line);
        shown.to_mut().push_str(after_line.unwrap_or(rest));
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: &str = "[XT1:AgAAYnVpbGQgNDIKAAAABwAAAAAAAAAFAmNyY6R1zAM]\n";
    const END: &str = "[XT1:BQAAYnVpbGQgNDIKAAAABwAAAAEAAAC0wJBb]\n";

    /// The second in which the command is stopped, if it prints `first` and then `each` every second.
    fn run(
        command: &str,
        limit: Option<u64>,
        first: &str,
        each: fn(u64) -> String,
    ) -> Option<(u64, Reason)> {
        let (start, words) = (Instant::now(), crate::process::words::words(command));
        let mut watch =
            Watch::new(is_monitor(&words[0], &words[1..]), limit.map(Duration::from_secs), start);
        watch.take_in(first, start);
        (0..300).find_map(|second| {
            watch.take_in(&each(second), start + Duration::from_secs(second));
            Some((second, watch.stopped?))
        })
    }

    fn silent(_: u64) -> String {
        String::new()
    }

    fn heartbeat(second: u64) -> String {
        format!("[{second}.000] heartbeat\n")
    }

    fn building(second: u64) -> String {
        format!("compiling {}.c\n", "x".repeat(second as usize))
    }

    fn stopped(program: &str, text: &str, seconds: u64) -> Option<Reason> {
        run(program, Some(120), text, silent).filter(|&(at, _)| at <= seconds).map(|(_, why)| why)
    }

    #[test]
    fn a_monitor_is_stopped_soon_after_the_totals_and_a_build_tool_is_not() {
        let log = &format!("{ROW}1 Tests 0 Failures 0 Ignored\nOK\n");
        for command in ["qemu-system-arm", "west build -t run"] {
            assert_eq!(run(command, None, log, silent), Some((6, Reason::Finished)));
        }
        for command in ["make", "catkin", "ninja test"] {
            assert_eq!(run(command, Some(120), log, silent), Some((121, Reason::Finished)));
            assert_eq!(run(command, None, log, silent), None);
        }
    }

    #[test]
    fn a_board_that_keeps_talking_is_stopped_all_the_same() {
        let whole = &format!("{ROW}{END}");
        for each in [heartbeat, building] {
            assert_eq!(run("cat", None, whole, each), Some((6, Reason::Finished)));
            assert_eq!(run("cat", Some(120), ROW, each), Some((121, Reason::Silent)));
            assert_eq!(run("cat", None, ROW, each), None);
        }
        assert_eq!(run("cat", Some(120), "", heartbeat), Some((121, Reason::Silent)));
    }

    #[test]
    fn a_script_is_stopped_early_only_if_it_has_failed_and_repeats_itself() {
        let failed = &format!("{ROW}{END}");
        assert_eq!(run("sh", None, failed, heartbeat), Some((6, Reason::Finished)));
        assert_eq!(run("sh", Some(120), failed, building), None);
        assert_eq!(run("sh", Some(120), "", building), None);
        assert_eq!(run("sh", None, END, heartbeat), None);
    }

    #[test]
    fn a_second_suite_gets_the_whole_limit() {
        for next in [ROW, "Running TESTSUITE b\nSTART - slow\n"] {
            let log = &format!("{END}{next}");
            assert_eq!(run("cat", Some(120), log, silent), Some((121, Reason::Silent)));
        }
    }

    #[test]
    fn only_rows_that_repeat_within_a_run_are_a_loop() {
        assert_eq!(stopped("cat", &"[XT1:AQAA]\nreset\n".repeat(3), 0), Some(Reason::Looping));
        assert_eq!(stopped("cat", &"[XT1:AQAA]\n[XT1:BQAA]\n".repeat(3), 0), None);
        assert_eq!(stopped("cat", &"[XT1:AQAA[log] tick\nAA]\n".repeat(3), 0), None);
        assert_eq!(stopped("cat", &"[XT1:BgAA]\n".repeat(3), 0), None);
    }

    #[test]
    fn frames_are_not_shown() {
        let log = "[XT1:AQ+/]\r\na:PASS\nb:FAIL: no[XT1:Bg]\r\n[XT1:Bg]\nend [XT1:cut.";
        assert_eq!(without_frames(log), "a:PASS\nb:FAIL: no\r\nend .");
    }
}
