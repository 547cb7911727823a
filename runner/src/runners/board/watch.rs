//! Decides when a board has said all that it will. An emulator or a monitor may never exit.

use std::borrow::Cow;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// Programs that show one board, and go on after its tests have ended.
const MONITORS: [&str; 8] =
    ["qemu-system-", "probe-rs", "espflash", "renode", "cat", "picocom", "tio", "JLinkRTT"];
/// How the frames begin that hold a row, and that end a run.
const ROW: &str = "[XT1:A";
const END: &str = "[XT1:BQ";
/// What a harness prints after its last test. With the first, Unity's totals end.
const TOTALS: [&str; 4] = [" Ignored", "PROJECT EXECUTION ", "all tests passed!", "test result: "];
/// How long a monitor is left after the end of the tests, since another suite may follow.
const QUIET: Duration = Duration::from_secs(5);
/// With a time limit, it is left for this part of that.
const QUIET_PART: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    /// The tests ended, and nothing followed.
    Finished,
    Silent,
    /// The board loses its place at each reset.
    Looping,
}

pub(super) struct Watch {
    pub(super) log: String,
    pub(super) stopped: Option<Reason>,
    is_monitor: bool,
    limit: Option<Duration>,
    last_output: Instant,
    is_finished: bool,
    /// How often each row of the current run has come. Its number makes it unlike the others.
    rows: HashMap<String, u32>,
}

impl Watch {
    pub(super) fn new(program: &str, limit: Option<Duration>, now: Instant) -> Self {
        let is_it = |name: &&str| program == *name || name.len() > 7 && program.starts_with(name);
        Self {
            log: String::new(),
            stopped: None,
            is_monitor: MONITORS.iter().any(is_it),
            limit,
            last_output: now,
            is_finished: false,
            rows: HashMap::new(),
        }
    }

    /// Whether its last output is the end of the tests.
    pub(super) fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// For how long nothing has come.
    pub(super) fn silence(&self) -> Duration {
        self.last_output.elapsed()
    }

    /// Takes whole lines, and says whether to wait for more.
    pub(super) fn take_in(&mut self, text: &str, now: Instant) -> bool {
        if !text.is_empty() {
            self.last_output = now;
        }
        for line in text.split_inclusive('\n') {
            if self.stopped == Some(Reason::Looping) {
                break;
            }
            self.log += line;
            if line.contains(END) || TOTALS.iter().any(|words| line.contains(words)) {
                self.is_finished = true;
                self.rows.clear();
            } else if let Some(at) = line.find("[XT") {
                self.is_finished = false;
                if line[at..].starts_with(ROW) {
                    let times = self.rows.entry(line[at..].into()).or_default();
                    *times += 1;
                    self.stopped = (*times > 2).then_some(Reason::Looping);
                }
            }
        }
        let (limit, reason) = match self.is_finished {
            true if self.is_monitor => {
                (Some(self.limit.map_or(QUIET, |it| it / QUIET_PART)), Reason::Finished)
            }
            true => (self.limit, Reason::Finished),
            false => (self.limit, Reason::Silent),
        };
        self.stopped =
            self.stopped.or(limit.filter(|&it| now - self.last_output > it).map(|_| reason));
        self.stopped.is_none()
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

    /// Why the program is stopped this many seconds after the text, if it is.
    fn stopped(program: &str, text: &str, seconds: u64) -> Option<Reason> {
        let start = Instant::now();
        let mut watch = Watch::new(program, Some(Duration::from_secs(120)), start);
        watch.take_in(text, start);
        watch.take_in("", start + Duration::from_secs(seconds));
        watch.stopped
    }

    #[test]
    fn a_monitor_is_stopped_soon_after_the_totals_and_a_build_tool_is_not() {
        let log = "[XT1:AQAA]\n1 Tests 0 Failures 0 Ignored\nOK\n";
        assert_eq!(stopped("qemu-system-arm", log, 4), None);
        assert_eq!(stopped("qemu-system-arm", log, 6), Some(Reason::Finished));
        assert_eq!([stopped("make", log, 119), stopped("catkin", log, 119)], [None; 2]);
        assert_eq!(stopped("make", log, 121), Some(Reason::Finished));
    }

    #[test]
    fn with_no_limit_only_a_monitor_that_has_finished_is_stopped() {
        let stopped = |program, text| {
            let start = Instant::now();
            let mut watch = Watch::new(program, None, start);
            watch.take_in(text, start);
            watch.take_in("", start + Duration::from_secs(86_400));
            watch.stopped
        };
        assert_eq!([stopped("cat", "[XT1:AQAA]\n"), stopped("make", "[XT1:BQAA]\n")], [None; 2]);
        assert_eq!(stopped("cat", "[XT1:BQAA]\n"), Some(Reason::Finished));
    }

    #[test]
    fn a_second_suite_gets_the_whole_limit() {
        let log = "[XT1:BQAA]\n[XT1:AQAA]\n";
        assert_eq!(stopped("cat", log, 119), None);
        assert_eq!(stopped("cat", log, 121), Some(Reason::Silent));
    }

    #[test]
    fn only_rows_that_repeat_within_a_run_are_a_loop() {
        assert_eq!(stopped("cat", &"[XT1:AQAA]\nreset\n".repeat(3), 0), Some(Reason::Looping));
        assert_eq!(stopped("cat", &"[XT1:AQAA]\n[XT1:BQAA]\n".repeat(3), 0), None);
        assert_eq!(stopped("cat", &"[XT1:BgAA]\n".repeat(3), 0), None);
    }

    #[test]
    fn frames_are_not_shown() {
        let log = "[XT1:AQ+/]\r\na:PASS\nb:FAIL: no[XT1:Bg]\r\n[XT1:Bg]\nend [XT1:cut.";
        assert_eq!(without_frames(log), "a:PASS\nb:FAIL: no\r\nend .");
    }
}
