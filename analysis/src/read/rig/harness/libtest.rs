//! embedded-test, whose runner in probe-rs prints as the crate `libtest-mimic` does.
//!
//! The board's output comes between `test NAME ... ` and the verdict. After the last test, each
//! failure is named again as `---- NAME ----`, with its reason.

use super::transcript::{Harness, Transcript};
use crate::lang::libtest::{Line, Run};
use crate::model::Verdict;

pub(super) fn read(log: &mut Transcript, line: &str) -> bool {
    if Run::default().begins_anew(line) {
        log.begin_suite(Harness::Libtest);
        log.libtest = Run::default();
    } else if log.harness != Some(Harness::Libtest) {
        return false;
    }
    match log.libtest.read(line) {
        Line::Test(printed) => {
            let name = log.libtest.cases.last().map(|case| case.name.clone());
            log.begin(&name.unwrap_or_default());
            if !printed.is_empty() {
                log.say(printed);
            }
        }
        Line::Heading(at) => {
            log.open = at.map(|at| log.first + at);
            log.judge(Verdict::Failed);
            return true;
        }
        Line::Own => {}
        Line::Output => return false,
    }
    if let Some(summary) = log.libtest.summary {
        // Every failure was named, so a verdict that other text hid is a pass.
        let hidden = log.suite().iter_mut().filter(|test| test.verdict == Verdict::Unknown);
        hidden.for_each(|test| test.verdict = Verdict::Passed);
        log.end_suite_with(summary.passed, summary.failed);
    } else if let Some(ended) = log.libtest.cases.last().and_then(|case| case.ended) {
        log.judge(ended.into());
    }
    true
}
