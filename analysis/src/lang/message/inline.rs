//! Values within a sentence, as in `got 5, want 0`.

use super::Comparison;
use super::found::Found;

/// A longer sentence is replaced by the windows on its values.
const LONGEST: usize = 140;

type Make = fn(&str, &str) -> Comparison;
const EXPECTED_FIRST: Make = Comparison::roles;
const ACTUAL_FIRST: Make = |actual, expected| Comparison::roles(expected, actual);

/// The words before the first value, and those between the two. No words means the line's start.
const SENTENCES: [(&[&str], &[&str], Make); 5] = [
    (
        &["got", "have", "actual", "="],
        &["want", "wanted", "expected", "but want", "but expected"],
        ACTUAL_FIRST,
    ),
    (&["want", "wanted", "expected"], &["got", "have", "actual", "but got", "was"], EXPECTED_FIRST),
    (&["assert", "expansion"], &["=="], Comparison::sides),
    (&["", "differ"], &["!="], Comparison::sides),
    // node:assert always writes the actual value first.
    (&[""], &["!=="], ACTUAL_FIRST),
];

/// The one value that `text` starts with, and the rest. It ends at a space outside any bracket.
fn split_value(text: &str) -> Option<(&str, &str)> {
    let (mut depth, mut quote, mut is_escaped, mut end) = (0usize, None, false, text.len());
    for (at, c) in text.char_indices() {
        match (quote, c) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = (c != open).then_some(open),
            (None, '"' | '\'' | '`') => quote = Some(c),
            (None, '(' | '[' | '{' | '<') => depth += 1,
            (None, ')' | ']' | '}' | '>') => depth = depth.saturating_sub(1),
            (None, ' ') if depth == 0 => {
                end = at;
                break;
            }
            _ => {}
        }
    }
    let value = text[..end].trim_end_matches([',', ';', '.']);
    (depth == 0 && quote.is_none() && !value.is_empty()).then(|| text.split_at(value.len()))
}

/// What follows one of these words at the start of `text`.
fn after<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    words.iter().filter(|word| !word.is_empty()).find_map(|word| {
        let (start, rest) = text.split_at_checked(word.len())?;
        let rest = rest.strip_prefix(':').unwrap_or(rest).strip_prefix(' ')?;
        start.eq_ignore_ascii_case(word).then(|| rest.trim_start())
    })
}

/// The comparison in a line, what comes before it, and the test's own words after it.
fn sentence(line: &str) -> Option<(Comparison, [&str; 2])> {
    /// The values come early. This bounds the time that a huge line takes.
    const MOST_WORDS: usize = 60;
    let starts = [0].into_iter().chain(line.match_indices(' ').map(|(at, _)| at + 1));
    let at_word = |at: usize| {
        SENTENCES.iter().find_map(|(before, between, make)| {
            let opens = (at == 0 && before.contains(&"")).then_some(line);
            let (one, rest) = split_value(after(&line[at..], before).or(opens)?)?;
            let (other, rest) =
                split_value(after(rest.trim_start_matches([',', ';', ' ']), between)?)?;
            // Other words may be part of the value, as in `want 3 or more`.
            let own = [" : ", ". "].iter().find_map(|mark| rest.strip_prefix(mark));
            let own = own.or(["", "."].contains(&rest).then_some(""))?;
            Some((make(one, other), [&line[..at], own]))
        })
    };
    starts.take(MOST_WORDS).find_map(at_word)
}

/// Chai and Vitest say "expected" before the actual value.
fn chai(line: &str) -> Option<(Comparison, [&str; 2])> {
    let plain = line.strip_suffix(" // Object.is equality");
    let (before, rest) = plain.unwrap_or(line).split_once("expected ")?;
    let (actual, rest) = split_value(rest)?;
    let words = ["to equal", "to deeply equal", "to strictly equal", plain.map_or("", |_| "to be")];
    let (expected, rest) = split_value(after(rest.trim_start(), &words)?)?;
    // People write such sentences too, with a name in the place of the value.
    let is_name = actual.starts_with(char::is_alphabetic)
        && !["true", "false", "null", "undefined", "NaN"].contains(&actual);
    let [expected, actual] = [expected, actual].map(|it| if it == "+0" { "0" } else { it });
    (rest.is_empty() && !is_name).then(|| (Comparison::roles(expected, actual), [before, ""]))
}

/// unittest cuts long values with no regard for their brackets.
fn shortened_by_unittest(line: &str) -> Option<(Comparison, [&str; 2])> {
    let values = line.split_once(" differ: ").map_or(line, |(_, values)| values);
    let (left, right) = values.split_once(" != ").filter(|it| it.0.contains(" chars]"))?;
    let (right, own) = right.rsplit_once(" : ").unwrap_or((right, ""));
    Some((Comparison::sides(left, right), [&line[..line.len() - values.len()], own]))
}

pub(super) fn read<'a>(lines: &[&'a str]) -> Option<Found<'a>> {
    let found = |at: usize| {
        let line = lines[at].trim();
        Some((at, chai(line).or_else(|| shortened_by_unittest(line)).or_else(|| sentence(line))?))
    };
    let (at, (comparison, [before, own])) = (0..lines.len().min(3)).find_map(found)?;
    let mut found = Found::new(comparison, &lines[..at], &lines[at + 1..]);
    let line = lines[at].trim();
    if line.len() > LONGEST || line.contains(" !== ") || chai(line).is_some() {
        let words = [before, own].into_iter().filter(|words| !words.is_empty());
        found.context.extend(words.map(String::from));
    } else {
        found.verbatim = Some(line);
    }
    Some(found)
}

/// JUnit's `expected: <0> but was: <5>`, whose values may have several lines.
pub(super) fn junit<'a>(lines: &[&'a str]) -> Option<Found<'a>> {
    let text = lines.join("\n");
    let (before, rest) = text.split_once("expected:")?;
    let (expected, actual) = rest.trim_start().strip_prefix('<')?.split_once("> but was:")?;
    let actual = actual.trim().strip_prefix('<')?.strip_suffix('>')?;
    let before = before.trim_end().trim_end_matches("==>");
    Some(Found::new(Comparison::roles(expected, actual), &[before], &[]))
}
