//! Zephyr's ztest, as `subsys/testsuite/include/zephyr/tc_util.h` prints.
//!
//! A test's rules run between its `START - NAME` and its `PASS - NAME in 0.001 seconds`, of which
//! Zephyr 2.5 leaves out the time. The summary names each test again, in brackets. When a suite's
//! set-up fails, each of its tests fails unrun, and only the rules that follow a test are called.

use super::transcript::{Harness, Transcript, number_before};
use crate::base::problem::{Problem, count, quoted};
use crate::model::Verdict;

const WORDS: [(&str, Verdict); 3] =
    [("PASS - ", Verdict::Passed), ("FAIL - ", Verdict::Failed), ("SKIP - ", Verdict::Skipped)];
const SUITE: [&str; 2] = ["Running TESTSUITE ", "Running test suite "];

pub(super) fn read(log: &mut Transcript, line: &str) -> bool {
    if let Some((_, suite)) = SUITE.iter().find_map(|words| line.split_once(words)) {
        if log.harness != Some(Harness::Ztest) {
            log.begin_suite(Harness::Ztest);
        }
        leave_test(log);
        (log.prefix, log.held) = (format!("{suite}."), None);
        return true;
    }
    if log.harness != Some(Harness::Ztest) {
        return false;
    }
    if let Some((_, name)) = line.split_once("START - ").filter(|(_, name)| !name.contains(' ')) {
        leave_test(log);
        log.begin(&format!("{}{name}", log.prefix));
        return true;
    }
    let is_suite_s = line.contains("TESTSUITE ") || line.contains("Test suite ");
    if is_suite_s && (line.ends_with(" succeeded") || line.ends_with(" failed.")) {
        leave_test(log);
        return true;
    }
    if let (Some(passed), Some(failed)) =
        (number_before(line, ", fail = "), number_before(line, ", skip = "))
    {
        log.stated.passed = log.stated.passed.saturating_add(passed);
        log.stated.failed = log.stated.failed.saturating_add(failed);
        return true;
    }
    if let Some((_, result)) = line.split_once("PROJECT EXECUTION ") {
        end(log, result.starts_with("SUCCESSFUL"));
        return true;
    }
    let has_begun = log.reported.last().is_some_and(|test| test.name.starts_with(&log.prefix));
    if log.open.is_none()
        && !has_begun
        && log.held.is_none()
        && line.contains("Assertion failed at ")
    {
        let suite = quoted(log.prefix.trim_end_matches('.'));
        let cause =
            format!("the set-up of the suite {suite} failed, so its tests did not run: {line}");
        log.warnings.push(Problem::new(cause, "").at(log.line + 1));
        log.held = Some(line.into());
        return true;
    }
    let result = WORDS.iter().find_map(|&(word, verdict)| {
        let name = line.split_once(word)?.1.split(" in ").next()?;
        Some((format!("{}{name}", log.prefix), verdict))
    });
    // TC_ERROR opens with "FAIL - " too.
    let Some((_, verdict)) =
        result.filter(|(name, _)| log.open_test().is_some_and(|test| test.name == *name))
    else {
        return false;
    };
    log.judge(verdict);
    if let Some(assertion) = log.held.clone().filter(|_| verdict == Verdict::Failed) {
        log.say(&assertion);
        log.open_test().into_iter().for_each(|test| test.never_ran = true);
    }
    log.open = None;
    true
}

/// ztest gives every test a result before it goes on, so one that has none has lost a line.
fn leave_test(log: &mut Transcript) {
    if let Some(name) = log.open_test().map(|test| quoted(&test.name)) {
        log.warn(format!("the test {name} has no result, though ztest went on"));
    }
    log.open = None;
}

fn end(log: &mut Transcript, has_succeeded: bool) {
    let all = log.suite().iter().filter(|test| test.verdict != Verdict::Skipped).count();
    let passed = log.suite().iter().filter(|test| test.verdict == Verdict::Passed).count();
    // A suite that is repeated has more results than its summary counts.
    let stated = log.stated.passed.saturating_add(log.stated.failed);
    if !has_succeeded && passed == all {
        log.warn("ztest says that the run failed, but its lines show no failing test".into());
    } else if stated > all {
        log.warn(format!("ztest counts {}, but its lines show {all}", count(stated, "test")));
    }
    log.end_suite();
}
