//! embedded-test, whose runner in probe-rs prints as the crate `libtest-mimic` does.
//!
//! The board's output comes between `test NAME ... ` and the verdict. After the last test, each
//! failure is named again as `---- NAME ----`, with its reason.

use super::transcript::{Harness, Transcript};
use crate::lang::libtest;
use crate::model::Verdict;

pub(super) fn read(log: &mut Transcript, line: &str) -> bool {
    if libtest::planned(line).is_some() {
        log.begin_suite(Harness::Libtest);
        return true;
    }
    if log.harness != Some(Harness::Libtest) {
        return false;
    }
    if let Some(summary) = line.strip_prefix("test result: ").and_then(libtest::summary) {
        // Every failure was named, so a verdict that other text hid is a pass.
        let hidden = log.suite().iter_mut().filter(|test| test.verdict == Verdict::Unknown);
        hidden.for_each(|test| test.verdict = Verdict::Passed);
        log.end_suite_with(summary.passed, summary.failed);
    } else if let Some((name, rest)) = libtest::test_line(line) {
        log.begin(name);
        if !rest.is_empty() && !verdict(log, rest) {
            log.say(rest);
        }
    } else if let Some(name) = libtest::heading(line) {
        let found = log.suite().iter().position(|test| test.name == name);
        log.open = found.map(|at| log.first + at);
        log.judge(Verdict::Failed);
    } else if line == "failures:" {
        log.open = None;
    } else {
        return verdict(log, line);
    }
    true
}

fn verdict(log: &mut Transcript, text: &str) -> bool {
    libtest::ended(text).map(|ended| log.judge(ended.into())).is_some()
}
