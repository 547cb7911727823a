//! The pieces of text in recorded values and in failures' messages, which the tested code may have
//! read from a file that must stay private.

use std::collections::BTreeSet;

use super::private::{SHORTEST, without_gutter};
use super::secrets::{content, values_of};
use super::values::Value;
use super::{Dataset, Verdict};
use crate::lang::{innermost_first, is_word};

/// What stands in the place of a private file's text.
const WITHHELD: &str = "<ignored by git>";

/// The texts to look for in private files.
#[doc(hidden)]
#[derive(Default)]
pub struct Snippets {
    /// Each line and each word of the strings among the values, and the long numbers.
    pub of_values: BTreeSet<String>,
    /// The lines of the failures' messages, and what those quote.
    pub of_messages: BTreeSet<String>,
    /// The failing tests' own names, without their files and parameters. A file that has one is a
    /// report of the tests, so the messages were not read from it.
    pub of_names: BTreeSet<String>,
}

/// The parts of a text that a file would have letter for letter: those between quotes, escapes
/// and the marks of a cut.
fn verbatim(text: &str) -> impl Iterator<Item = &str> {
    let unescaped = text.split('\\').enumerate().map(|(at, part)| match at {
        0 => part,
        _ => part.strip_prefix(['n', 'r', 't']).unwrap_or(part),
    });
    let parts = unescaped.flat_map(|it| it.split(['\'', '"', '`', '…', '\n']));
    parts.flat_map(|it| it.split("...")).map(str::trim)
}

fn is_telling(snippet: &&str) -> bool {
    snippet.len() >= SHORTEST && snippet.contains(char::is_alphanumeric)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word(c))
}

fn of_value(text: &str) -> impl Iterator<Item = &str> {
    let data = content(text).or(text.parse::<f64>().is_ok().then_some(text));
    let parts = data.into_iter().flat_map(verbatim);
    parts.flat_map(|part| words(part).chain([part])).filter(is_telling)
}

fn of_message_line(line: &str) -> impl Iterator<Item = &str> {
    // pytest marks the lines of a message, and a diff those that differ.
    let text = line.strip_prefix("E ").unwrap_or(line);
    let text = without_gutter(text.trim_start().trim_start_matches(['+', '-']));
    let quoted = content(text).into_iter().flat_map(verbatim);
    let is_code =
        |word: &&str| word.contains(char::is_alphabetic) && word.contains(char::is_numeric);
    quoted.chain(words(text).filter(is_code)).chain([text]).filter(is_telling)
}

/// Visits each number, string and key in a value.
fn visit(value: &mut Value, each: &mut impl FnMut(&mut String)) {
    match value {
        Value::Text(text) => each(text),
        Value::Parts(parts) => parts.items.iter_mut().for_each(|item| {
            each(&mut item.name);
            visit(&mut item.value, each);
        }),
    }
}

impl Dataset {
    /// What the tested code may have read from a file.
    #[doc(hidden)]
    pub fn snippets(&self) -> Snippets {
        let mut snippets = Snippets::default();
        for test in &self.tests {
            for mut call in test.recordings.iter().flat_map(|it| &it.calls).cloned() {
                let mut add =
                    |text: &mut String| snippets.of_values.extend(of_value(text).map(String::from));
                values_of(&mut call, "").for_each(|(_, value)| visit(value, &mut add));
            }
            let variables = test.cases.iter().map(|case| case.round_and_variables().1);
            snippets.of_values.extend(variables.flat_map(of_value).map(String::from));
            if test.verdict != Verdict::Failed {
                continue;
            }
            let lines = test.message.lines().chain(test.stack.lines());
            let said = lines.filter(|line| innermost_first([line, ""]).is_empty());
            snippets.of_messages.extend(said.flat_map(of_message_line).map(String::from));
            let name = test.name.split(['[', '(']).next().unwrap_or_default();
            let own = name.rsplit([':', '>', '/', '.']).map(str::trim).find(|it| it.len() > 3);
            snippets.of_names.extend(own.map(String::from));
        }
        snippets
    }

    /// Masks each value that has one of these [snippets](Self::snippets), and takes them out of
    /// the messages.
    #[doc(hidden)]
    pub fn withhold(&mut self, private: &BTreeSet<String>) {
        let mut mask = |text: &mut String| {
            if of_value(text).any(|snippet| private.contains(snippet)) {
                *text = WITHHELD.into();
            }
        };
        // The longest go first, since one may hold another.
        let mut by_length = Vec::from_iter(private);
        by_length.sort_by_key(|snippet| std::cmp::Reverse(snippet.len()));
        for test in &mut self.tests {
            for call in test.recordings.iter_mut().flat_map(|it| &mut it.calls) {
                values_of(call, "").for_each(|(_, value)| visit(value, &mut mask));
            }
            for case in &mut test.cases {
                let (round, variables) = case.round_and_variables();
                if of_value(variables).any(|snippet| private.contains(snippet)) {
                    case.name = round.into();
                }
            }
            for text in [&mut test.message, &mut test.stack] {
                for snippet in &by_length {
                    if text.contains(*snippet) {
                        *text = text.replace(*snippet, "\0");
                    }
                }
                *text = text.replace('\0', WITHHELD);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_gives_its_lines_and_words_as_a_file_has_them() {
        let snippets = |text| Vec::from_iter(BTreeSet::from_iter(of_value(text)));
        assert_eq!(
            snippets(r"'buy it now\nuser: hunter22…'"),
            ["buy it now", "hunter22", "user: hunter22"]
        );
        assert_eq!(snippets("4111111111"), ["4111111111"]);
        assert!(snippets("<function delivery>").is_empty() && snippets("'short'").is_empty());
    }
}
