//! defmt-test, as the crate `defmt-test-macros` prints, once the host has decoded it.
//!
//! It names each test as ``(1/4) running `NAME`...`` and prints no verdict. A test has passed when
//! the next begins, since the first failure ends the run.

use super::transcript::{Harness, Transcript, number_before};
use crate::model::Verdict;

pub(super) fn read(log: &mut Transcript, line: &str) -> bool {
    let is_ours = log.harness == Some(Harness::DefmtTest);
    if is_ours && line.ends_with("all tests passed!") {
        pass(log);
        log.end_suite();
        return true;
    }
    let begun = [(") running `", Verdict::Unknown), (") ignoring `", Verdict::Skipped)];
    let Some((number, name, verdict)) = begun.iter().find_map(|&(words, verdict)| {
        let (before, after) = line.split_once(words)?;
        Some((
            number_before(before.rsplit_once('(')?.1, "/")?,
            after.split_once("`...")?.0,
            verdict,
        ))
    }) else {
        return false;
    };
    if is_ours && number > 1 {
        pass(log);
    } else {
        log.begin_suite(Harness::DefmtTest);
    }
    if number != log.suite().len() + 1 && log.warnings.is_empty() {
        log.warn(format!("this is test {number} of its suite, and the log lacks one before it"));
    }
    log.begin(name);
    log.judge(verdict);
    true
}

fn pass(log: &mut Transcript) {
    if log.open_test().is_some_and(|test| test.verdict == Verdict::Unknown) {
        log.judge(Verdict::Passed);
    }
}
