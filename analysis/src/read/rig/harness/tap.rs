//! TAP, which many small harnesses print, on the same line as the frames.
//!
//! A result follows its test's frame. It has no totals but the plan, and a result that has lost its
//! `not` is a pass, so anything odd before an `ok` is a warning.

use super::transcript::{Harness, Transcript};
use crate::read::verdicts::tap::{Point, plan};

pub(super) fn read(log: &mut Transcript, line: &str) -> bool {
    let is_ours = log.harness == Some(Harness::Tap);
    if log.harness.is_some() && !is_ours {
        return false;
    }
    let is_complete = Some(log.suite().len()) == log.stated.planned;
    let last_word = line.rsplit(' ').next().unwrap_or(line);
    let planned = plan(line).or_else(|| plan(last_word.trim_start_matches(is_noise)));
    let is_nested = is_ours && log.indent > 1;
    if line.contains("TAP version ") && !is_nested || planned.is_some() && is_complete && !is_nested
    {
        begin_suite(log);
    }
    if let Some(tests) = planned {
        // A bare range in other text is no plan.
        if log.harness == Some(Harness::Tap) || is_stamp(line.trim_end_matches(last_word)) {
            begin_suite_unless_begun(log);
            log.stated.planned = Some(log.stated.planned.unwrap_or(0).saturating_add(tests));
        }
        return true;
    }
    let Some((before, point, number)) = result(line, log.suite().len() + 1) else {
        return is_ours && other(log, line);
    };
    let is_first = number == Some(1) && is_stamp(before);
    if !is_ours && !is_first {
        return false;
    }
    if is_complete && number == Some(1) && !is_nested {
        begin_suite(log);
    }
    begin_suite_unless_begun(log);
    let shape: String =
        before.chars().filter(|&c| !c.is_ascii_digit() && c != ' ' && !is_noise(c)).collect();
    let has_gap = before.ends_with("  ") || log.indent == 1;
    let is_split = log.held.take().is_some_and(|half| half.starts_with("not ") || has_gap);
    let is_odd = !log.suite().is_empty() && shape != log.prefix;
    if is_odd || is_split && !line.contains("not ok") {
        log.warn("other text runs into this result of TAP's, which may be damaged".into());
    }
    log.prefix = shape;
    let since = log.earlier;
    log.begin(&point.name);
    log.judge(point.verdict);
    log.sightings[since..].iter_mut().for_each(|seen| seen.owner = log.open);
    true
}

fn begin_suite(log: &mut Transcript) {
    if log.harness == Some(Harness::Tap) && !log.suite().is_empty() {
        log.abandon_suite();
    }
    begin_suite_unless_begun(log);
}

/// The frames so far are kept, since the first test's comes before its result.
fn begin_suite_unless_begun(log: &mut Transcript) {
    (log.harness, log.is_finished) = (Some(Harness::Tap), log.is_finished && log.harness.is_some());
}

/// What a line gives as a board powers up.
fn is_noise(c: char) -> bool {
    !c.is_ascii() || c.is_ascii_control()
}

/// Whether the text is nothing, or ends as what a terminal or a logger puts before a line does.
fn is_stamp(text: &str) -> bool {
    !text.trim_end().ends_with(char::is_alphabetic)
}

/// What comes before the line's result, the result, and its number if it has one.
fn result(line: &str, next: usize) -> Option<(&str, Point, Option<usize>)> {
    line.match_indices("ok").find_map(|(at, _)| {
        let before = line[..at].strip_suffix("not ").unwrap_or(&line[..at]);
        let number = line[at + 2..].split_whitespace().next().and_then(|word| word.parse().ok());
        let stands_apart = before.ends_with(|c| c == ' ' || is_noise(c)) && number.is_some();
        let point = Point::parse(&line[before.len()..], next)?;
        (before.is_empty() || stands_apart && !before.contains('#'))
            .then_some((before, point, number))
    })
}

/// Takes a line that is no result, and says whether it is a comment.
fn other(log: &mut Transcript, line: &str) -> bool {
    let unstamped = line.trim_start_matches(|c: char| !c.is_alphabetic());
    if unstamped.starts_with("not") && !line.contains('#') {
        log.held = Some(unstamped.into());
    } else if line.contains("Bail out!") {
        log.warn("the run bailed out, so later tests are missing".into());
    }
    let Some((_, comment)) = line.split_once("# ").filter(|(before, _)| is_stamp(before)) else {
        return false;
    };
    match comment.strip_prefix("fail ").and_then(|total| total.trim().parse().ok()) {
        Some(failed) => log.stated.failed = failed,
        None => log.say(comment.trim()),
    }
    true
}
