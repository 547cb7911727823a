//! What a line does, by its tokens alone.

use std::ops::RangeInclusive;

use super::source::{Piece, Source};
use super::{Token, names};

/// Whether the line only opens or closes a block or a bracket, as `} else {` and `try:` do.
pub(crate) fn is_structure(tokens: &[Piece<'_>]) -> bool {
    let is_bracket = |text: &str| "{}()[];,:".contains(text);
    let words = tokens.iter().map(|&(_, text)| text).filter(|text| !is_bracket(text));
    match Vec::from_iter(words)[..] {
        [] => !tokens.is_empty(),
        ["else"] => true,
        ["do" | "try" | "finally" | "loop" | "unsafe" | "default" | "switch" | "for"] => {
            matches!(tokens.last(), Some((_, "{" | ":")))
        }
        _ => false,
    }
}

/// Whether the line is only a `case` of constants, or the target of a `goto`.
pub(crate) fn is_label(tokens: &[Piece<'_>]) -> bool {
    match tokens.strip_suffix(&[(Token::Mark, "{")]).unwrap_or(tokens) {
        [(_, "case"), values @ .., (_, ":")] => {
            values.iter().all(|&(token, text)| token != Token::Mark || ",.:-*[]".contains(text))
        }
        [(Token::Name, _), (_, ":")] => true,
        _ => false,
    }
}

/// The word that says what kind of statement this is.
fn first_word<'a>(tokens: &[Piece<'a>]) -> &'a str {
    let mut texts = tokens.iter().map(|&(_, text)| text);
    texts.find(|text| !["}", "else"].contains(text)).unwrap_or_default()
}

/// Whether the statement decides if a block is entered.
pub(crate) fn is_condition(tokens: &[Piece<'_>]) -> bool {
    ["if", "elif", "while", "switch", "match", "case"].contains(&first_word(tokens))
}

/// Whether the statement raises or returns an error.
pub(crate) fn gives_up(tokens: &[Piece<'_>]) -> bool {
    let is_error = |&(token, text): &Piece<'_>| {
        let ends = ["error", "Error", "errorf", "Errorf", "errors"];
        token != Token::Text
            && (["err", "Err"].contains(&text) || ends.iter().any(|end| text.ends_with(end)))
    };
    match first_word(tokens) {
        "return" => tokens.iter().any(is_error),
        word => names::raises(word) || word.starts_with("throw"),
    }
}

/// Whether the statement is `pass`, or returns null.
pub(crate) fn is_placeholder(tokens: &[Piece<'_>]) -> bool {
    matches!(
        tokens.strip_suffix(&[(Token::Mark, ";")]).unwrap_or(tokens),
        [(_, "pass")] | [(_, "return"), (_, "None" | "null" | "nil" | "undefined")]
    )
}

/// How many arithmetic, logical and comparing operators the statement has.
pub(crate) fn operators(tokens: &[Piece<'_>]) -> usize {
    let texts = Vec::from_iter(tokens.iter().map(|&(_, text)| text));
    let is_operator = |pair: &&[&str]| {
        matches!(pair, ["&", "&"] | ["|", "|"] | ["=" | "!", "="])
            || matches!(pair[1], "and" | "or" | "+" | "-" | "*" | "/" | "%" | "<" | ">")
    };
    texts.windows(2).filter(is_operator).count()
}

/// Whether the statement has a regular expression, or matches, replaces, splits or trims text.
pub(crate) fn matches_text(tokens: &[Piece<'_>]) -> bool {
    let starts = |text: &str, starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    tokens.iter().zip(1..).any(|(&(token, text), next)| {
        match (token, text, tokens.get(next).map_or("", |piece| piece.1)) {
            (Token::Text, ..) => starts(text, &["/", "r\"", "r'"]),
            (_, "re", ".") | (_, "match" | "split", "(") => true,
            _ => starts(text, &["regexp", "Pattern", "replace", "trim", "strip"]),
        }
    })
}

/// The lines of the header of the function of this [own name](super::names::own_name), if that
/// starts on the line and no statement shares its lines.
pub(crate) fn header(source: &Source<'_>, line: u32, name: &str) -> Option<RangeInclusive<u32>> {
    let (tokens, name) = (source.tokens(line), name.rsplit(' ').next()?);
    // Some formats start a function at its first statement, which may call the function itself.
    let is_statement =
        ["if", "for", "while", "switch", "return", "try"].contains(&tokens.first()?.1);
    if is_statement || tokens.iter().all(|&(_, text)| text != name && text != "constructor") {
        return None;
    }
    let (mut depth, mut has_parameters) = (0, false);
    for last in line..=source.last_line().min(line + 20) {
        for &(_, text) in source.tokens(last) {
            depth += i32::from(text == "(") - i32::from(text == ")");
            has_parameters |= text == "(";
        }
        let opens_next = source.tokens(last + 1).first().is_some_and(|&(_, text)| text == "{");
        match source.tokens(last).last().map(|&(_, text)| text) {
            _ if depth > 0 => {}
            Some(";" | "}") => return None,
            _ if !has_parameters => {}
            Some("{" | ":") => return Some(line..=last),
            _ if opens_next => return Some(line..=last),
            _ => return None,
        }
    }
    None
}

/// Whether a header works out default values, or sets members as a C++ constructor's does.
pub(crate) fn header_computes(source: &Source<'_>, header: RangeInclusive<u32>) -> bool {
    let (mut depth, texts) = (0, Vec::from_iter(source.tokens_in(header).map(|(_, text)| text)));
    (0..texts.len()).any(|at| {
        depth += i32::from(texts[at] == "(") - i32::from(texts[at] == ")");
        match texts[at..] {
            ["=", next, ..] => depth > 0 && next != ">",
            [")", ":", _, "(", ..] => depth == 0,
            _ => false,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_and_labels_do_nothing() {
        let idle = |code: &str| {
            let source = Source::new("a.go", code);
            is_structure(source.tokens(1)) || is_label(source.tokens(1))
        };
        for code in
            ["}", "} else {", "});", "try {", "default:", "case 'a', -1:", "case a.B: {", "out:"]
        {
            assert!(idle(code), "{code}");
        }
        for code in ["", "break", "} else if a {", "case a > 1:", "case 1: f()", "loop", "f()"] {
            assert!(!idle(code), "{code}");
        }
    }

    #[test]
    fn what_a_statement_does() {
        for (path, code, wanted) in [
            ("a.go", "} else if a == 1 && b+2 > c {", (true, false, 4, false)),
            ("a.go", "return nil, fmt.Errorf(\"no %s\", a)", (false, true, 0, false)),
            ("a.rs", "return Err(Token);", (false, true, 0, false)),
            ("a.py", "return re.sub(a, 'error', b) or c", (false, false, 1, true)),
            ("a.js", "throwError(state, /a+/.source)", (false, true, 0, true)),
        ] {
            let source = Source::new(path, code);
            let it = source.tokens(1);
            let found = (is_condition(it), gives_up(it), operators(it), matches_text(it));
            assert_eq!(found, wanted, "{code}");
        }
    }

    #[test]
    fn a_placeholder_does_and_returns_nothing() {
        let is = |path, code| is_placeholder(Source::new(path, code).tokens(1));
        assert!(is("a.py", "pass  # later") && is("a.py", "return None"));
        assert!(is("a.java", "return null;") && is("a.go", "return nil"));
        assert!(!is("a.go", "return nil, err") && !is("a.py", "return 'None'"));
        assert!(!is("a.js", "pass();") && !is("a.js", "return;"));
    }

    #[test]
    fn headers_of_each_language() {
        for (path, code, wanted) in [
            ("a.go", "func (c *Cart) total(n int) (int, error) {", Some((1, false))),
            ("a.rs", "pub(crate) fn total(\n  n: u8,\n) -> u8 {", Some((3, false))),
            ("a.c", "static int total(int n)\n{", Some((1, false))),
            ("a.cpp", "total::total(int n) : n_(n + 1) {", Some((1, true))),
            ("a.js", "const total = (n) => {", Some((1, false))),
            ("a.js", "function total({ n = 1 }) {", Some((1, true))),
            ("a.py", "def total(n):", Some((1, false))),
            ("a.rs", "fn total() -> u8 { 1 }", None),
            ("a.js", "const total = (n) =>\n  n + 1", None),
            ("a.java", "if (total(n - 1) > 0) {", None),
            ("a.java", "this.total = total;\n}\nint next() {", None),
        ] {
            let source = Source::new(path, code);
            let found = header(&source, 1, "Cart total");
            let found = found.map(|lines| (*lines.end(), header_computes(&source, lines)));
            assert_eq!(found, wanted, "{code}");
        }
    }
}
