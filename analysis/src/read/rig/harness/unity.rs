//! Unity, as `src/unity.c` and `extras/fixture/src/unity_fixture.c` of ThrowTheSwitch/Unity print.
//!
//! A result is `FILE:LINE:NAME:PASS`. It follows `tearDown`, but `FAIL` and `IGNORE` are printed as
//! they happen, and `tearDown` writes on the same line. Fixtures name a test before it runs with
//! `-v`, and without it name only those that fail.

use super::transcript::{Harness, Transcript, is_unity_fixture, number_before};
use crate::model::Verdict;

const WORDS: [(&str, Verdict); 3] =
    [(":PASS", Verdict::Passed), (":FAIL", Verdict::Failed), (":IGNORE", Verdict::Skipped)];

pub(super) fn read(log: &mut Transcript, line: &str) -> bool {
    if log.harness.is_some_and(|harness| harness != Harness::Unity) {
        return false;
    }
    if let [Some(tests), Some(failed), Some(ignored)] =
        [" Tests ", " Failures ", " Ignored"].map(|word| number_before(line, word))
    {
        end(log, tests.saturating_sub(failed).saturating_sub(ignored), failed);
        return true;
    }
    let line = announced(log, line).unwrap_or(line);
    let is_announced = log.open_test().is_some_and(|test| test.verdict == Verdict::Unknown);
    let plain = in_plain_form(line);
    let result = result(plain.as_deref().unwrap_or(line));
    if is_announced && result.is_none() && (line == "PASS" || line.contains(" PASS")) {
        log.judge(Verdict::Passed);
        log.open = None;
        return true;
    }
    let Some((place, name, verdict, message)) = result else { return line.is_empty() };
    log.harness = Some(Harness::Unity);
    if !is_announced {
        let since = log.earlier;
        log.begin(name);
        // Before a fixture's failure come the frames of passes that it did not name.
        let own = log.sightings[since..].last_mut().filter(|_| !is_unity_fixture(name));
        own.into_iter().for_each(|seen| seen.owner = seen.owner.or(log.open));
    }
    log.judge(verdict);
    log.say(&format!("{place}: {message}"));
    log.open_test().into_iter().for_each(|test| test.message = message.into());
    log.closes_with_line = true;
    true
}

/// Begins the fixture's test that the line opens with, and gives the rest of the line.
fn announced<'a>(log: &mut Transcript, line: &'a str) -> Option<&'a str> {
    let start = line.find("TEST(")?;
    let (before, (name, rest)) = (&line[..start], line[start..].split_once(')')?);
    let is_ignored = before.ends_with("IGNORE_");
    let is_word = |word: &str| word.chars().all(|c| c.is_alphanumeric() || c == '_');
    let (group, case) = name["TEST(".len()..].split_once(", ")?;
    if !(is_ignored || before.is_empty() || before.ends_with(' '))
        || !is_word(group)
        || !is_word(case)
    {
        return None;
    }
    log.harness = Some(Harness::Unity);
    log.begin(&format!("{name})"));
    if is_ignored {
        log.judge(Verdict::Skipped);
        log.open = None;
    }
    Some(rest)
}

/// A result in the form for Eclipse, IAR Workbench or Qt Creator, as it would be without that.
fn in_plain_form(line: &str) -> Option<String> {
    if let Some((_, rest)) = line.split_once("<SRCREF line=") {
        let (number, rest) = rest.split_once(" file=\"")?;
        let (file, rest) = rest.split_once("\">")?;
        return Some(format!("{file}:{number}:{}", rest.replacen("</SRCREF> ", ":", 1)));
    }
    let (place, rest) = match line.split_once("file://") {
        Some((_, rest)) => rest.split_once(' ')?,
        None => line.split_once('(')?.1.split_once(") ")?,
    };
    let is_place = place.rsplit_once(':')?.1.parse::<u32>().is_ok();
    // A message may quote a place, after a result in the plain form.
    (is_place && result(line).is_none()).then(|| format!("{place}:{rest}"))
}

/// The place, the name, the verdict and the message of a result.
fn result(line: &str) -> Option<(&str, &str, Verdict, &str)> {
    let name_start = line.match_indices(':').find_map(|(at, _)| {
        let digits = line[at + 1..].split_once(':')?.0;
        // A time of day has numbers between colons too.
        let follows_file = line[..at].ends_with(char::is_alphabetic);
        digits.parse::<u32>().ok().filter(|_| follows_file).map(|_| at + digits.len() + 2)
    })?;
    let rest = &line[name_start..];
    let found = WORDS.iter().flat_map(|&(word, verdict)| {
        let after = move |(at, _): (usize, &str)| (at, verdict, &rest[at + word.len()..]);
        rest.match_indices(word).map(after)
    });
    let ends_word = |after: &str| !after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let (at, verdict, after) =
        found.filter(|&(_, _, after)| ends_word(after)).min_by_key(|&(at, ..)| at)?;
    let place = line[..name_start - 1].rsplit(' ').next()?;
    // A fixture prints a dot for each test.
    let undotted = place.trim_start_matches(['.', '!']);
    let place = if undotted.starts_with('/') { place } else { undotted };
    Some((place, &rest[..at], verdict, after.strip_prefix(':').unwrap_or_default().trim()))
}

/// The frames of no test are of the passes that have no name, if there are as many.
fn end(log: &mut Transcript, passed: usize, failed: usize) {
    log.harness = Some(Harness::Unity);
    let named = log.suite().iter().filter(|test| test.verdict == Verdict::Passed).count();
    let unowned = log.unowned();
    if named == 0 && unowned.len() == passed {
        // The tests are no longer in the order of their frames, so the places decide.
        for at in unowned {
            log.begin("");
            log.judge(Verdict::Passed);
            log.sightings[at].owner = log.open;
        }
        log.give_out_frames();
    }
    log.end_suite_with(passed, failed);
}
