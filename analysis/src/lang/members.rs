//! The members of classes and objects: where a line defines one, and where a statement names one.

use std::collections::BTreeSet;

use super::Token;
use super::source::{Piece, Source, assigned};

/// The class or object of which the line defines the member `name`.
pub(crate) fn owner<'a>(source: &Source<'a>, line: u32, name: &str) -> Option<&'a str> {
    let after = |tokens: &[Piece<'a>], word: &str| {
        tokens.windows(2).find(|pair| pair[0].1 == word).map(|pair| pair[1].1)
    };
    match source.tokens(line) {
        [(_, owner), (_, "."), rest @ ..] if rest.iter().any(|it| it.1 == name) => Some(owner),
        _ if source.indentation(line) == 0 => None,
        _ => after(source.tokens(source.block_start(line)), "class"),
    }
}

/// The entry of a JavaScript object that starts on the line: its name, its object's, and its last line.
pub(crate) fn entry<'a>(source: &Source<'a>, line: u32) -> Option<(&'a str, &'a str, u32)> {
    let ([(Token::Name, name), (_, ":"), _, ..] | [(Token::Name, name), (_, ",")]) =
        source.tokens(line)
    else {
        return None;
    };
    let depth = |other: u32| (!source.tokens(other).is_empty()).then(|| source.indentation(other));
    let opening =
        (1..line).rfind(|&other| depth(other).is_some_and(|it| Some(it) < depth(line)))?;
    let owner = assigned(source.tokens(opening))
        .filter(|_| source.text(opening).trim_end().ends_with('{'))?;
    let last =
        (line + 1..=source.last_line()).take_while(|&other| depth(other) > depth(line)).last();
    let is_code = source
        .tokens(line)
        .windows(2)
        .any(|it| it[0].1 == "function" || (it[0].1, it[1].1) == ("=", ">"));
    (!is_code).then_some((name, owner, last.unwrap_or(line)))
}

/// A name in a statement, with those before it, as `rules` and `inline` are in `rules.inline.link`.
pub(crate) fn uses<'a>(tokens: &[Piece<'a>]) -> BTreeSet<(&'a str, Vec<&'a str>)> {
    let text = |at: usize| tokens.get(at).map_or("", |piece| piece.1);
    let holder = |at: usize| match (text(at.wrapping_sub(2)), text(at.wrapping_sub(1))) {
        // Three dots spread a list, and two make a range.
        (".", ".") => None,
        ("?", ".") | ("-", ">") => at.checked_sub(3),
        (_, ".") => at.checked_sub(2),
        _ => None,
    };
    let is_keyword_argument = |at: usize| {
        text(at + 1) == "=" && text(at + 2) != "=" && "(,".contains(text(at.wrapping_sub(1)))
    };
    let names =
        (0..tokens.len()).filter(|&at| tokens[at].0 == Token::Name && !is_keyword_argument(at));
    names
        .map(|at| {
            (text(at), std::iter::successors(holder(at), |&it| holder(it)).map(text).collect())
        })
        .collect()
}
