//! Zephyr's ztest, as `subsys/testsuite/include/zephyr/tc_util.h` prints.
//!
//! A test's rules run between its `START - NAME` and its `PASS - NAME in 0.001 seconds`.
//! The summary names each test again, in brackets.

use super::transcript::{Harness, Transcript};
use crate::model::Verdict;

const WORDS: [(&str, Verdict); 3] =
    [("PASS - ", Verdict::Passed), ("FAIL - ", Verdict::Failed), ("SKIP - ", Verdict::Skipped)];

pub(super) fn read(log: &mut Transcript, line: &str) -> bool {
    if let Some((_, suite)) = line.split_once("Running TESTSUITE ") {
        if log.harness != Some(Harness::Ztest) {
            log.begin_suite(Harness::Ztest);
        }
        (log.prefix, log.open) = (format!("{suite}."), None);
        return true;
    }
    if log.harness != Some(Harness::Ztest) {
        return false;
    }
    if let Some((_, name)) = line.split_once("START - ").filter(|(_, name)| !name.contains(' ')) {
        log.begin(&format!("{}{name}", log.prefix));
        return true;
    }
    if let Some((_, result)) = line.split_once("PROJECT EXECUTION ") {
        let has_failure = log
            .suite()
            .iter()
            .any(|test| matches!(test.verdict, Verdict::Failed | Verdict::Unknown));
        if result == "FAILED" && !has_failure {
            log.warn("ztest says that the run failed, but its lines show no failing test".into());
        }
        log.end_suite();
        return true;
    }
    let result = WORDS.iter().find_map(|&(word, verdict)| {
        let name = line.split_once(word)?.1.split_once(" in ")?.0;
        Some((format!("{}{name}", log.prefix), verdict))
    });
    // TC_ERROR opens with "FAIL - " too.
    let Some((_, verdict)) =
        result.filter(|(name, _)| log.open_test().is_some_and(|test| test.name == *name))
    else {
        return false;
    };
    log.judge(verdict);
    log.open = None;
    true
}
