//! The words in names and in prose, in a form in which `parseHeaders` meets `header_parsing`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

/// Each word's stem, with the first spelling that was met.
#[derive(Clone, Debug, Default)]
pub(crate) struct Words(BTreeMap<String, String>);

/// Words that tests, messages, comments and most functions have, whatever they are about.
const STOP_WORDS: &str = "actually also an and are as assert at be been but by can class const def do does \
    else expect false fn for from func function has have here if import in into is it its just let may \
    must nil no none not null of on or our py return self should so still such test tests than that \
    the their them then there these they this those to true var void was we were what when where which \
    will with would you";

static STOP_WORD_SET: LazyLock<BTreeSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());

const ENDINGS: [&str; 12] =
    ["ations", "ation", "ings", "ing", "ies", "ers", "es", "ed", "er", "s", "e", "y"];

fn stem(word: &str) -> &str {
    let mut stems = ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending));
    stems.find(|stem| stem.len() >= 3).unwrap_or(word)
}

/// Runs of letters, cut where the case starts a new word, as in `HTML|Parser` and `to|Json`.
fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).flat_map(|mut run| {
        std::iter::from_fn(move || {
            let mut after_lower = false;
            let starts_word = |&(at, c): &(usize, char)| {
                let before_lower = run[at + c.len_utf8()..].starts_with(char::is_lowercase);
                let was_lower = std::mem::replace(&mut after_lower, c.is_lowercase());
                at > 0 && c.is_uppercase() && (was_lower || before_lower)
            };
            let word;
            (word, run) =
                run.split_at(run.char_indices().find(starts_word).map_or(run.len(), |c| c.0));
            Some(word).filter(|word| !word.is_empty())
        })
    })
}

impl Words {
    pub(crate) fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut words = BTreeMap::new();
        for word in texts.into_iter().flat_map(split).filter(|word| word.len() > 1) {
            let word = word.to_lowercase();
            if !words.contains_key(stem(&word)) && !STOP_WORD_SET.contains(&*word) {
                words.insert(stem(&word).to_owned(), word);
            }
        }
        Self(words)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn stems(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The stem and our spelling of each word that `other` has too, in order of stem.
    pub(crate) fn shared<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a str, &'a str)> {
        let shared = self.0.iter().filter(|(stem, _)| other.0.contains_key(*stem));
        shared.map(|(stem, word)| (stem.as_str(), word.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_in_every_style() {
        let words: Vec<_> = split("HTMLParser toJSON snake_case2x ÜberGröße").collect();
        assert_eq!(words, ["HTML", "Parser", "to", "JSON", "snake", "case", "x", "Über", "Größe"]);
    }

    #[test]
    fn forms_of_a_word_meet_and_empty_words_do_not() {
        let (code, test) =
            (Words::of(["self.parseHeaders"]), Words::of(["test_self_header_parsing"]));
        assert_eq!(Vec::from_iter(code.shared(&test).map(|(_, word)| word)), ["headers", "parse"]);
    }
}
