//! A source file as tokens and statements, by line. Lines count from 1.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::{Lexer, Token, code};

/// A token and its text.
pub type Piece<'a> = (Token, &'a str);

/// A file's tokens and statements. Lines count from 1.
#[derive(Debug)]
pub struct Source<'a> {
    texts: Vec<&'a str>,
    /// Without white space and comments.
    tokens: Vec<Piece<'a>>,
    /// Where each line's tokens are among them.
    lines: Vec<Range<usize>>,
    statements: Vec<code::Line>,
}

self_cell::self_cell! {
    /// A [`Source`] that owns its text, so that it can be kept.
    pub(crate) struct OwnedSource {
        owner: Arc<str>,
        #[covariant]
        dependent: Source,
    }
    impl {Debug}
}

/// Minified code has no lines worth reading.
const LONGEST_LINE: usize = 2_000;
/// A longer statement is a table, of which each line stands for itself.
const LONGEST_STATEMENT: usize = 40;

impl<'a> Source<'a> {
    /// A language that is not known is read as C, which finds most of its names and literals.
    pub fn new(path: &str, text: &'a str) -> Self {
        let (mut tokens, mut lines) = (Vec::new(), Vec::new());
        let mut keep_code = |line: &str, pieces: Vec<Piece<'a>>| {
            let is_code = |&(token, _): &Piece<'_>| !matches!(token, Token::Space | Token::Comment);
            let start = tokens.len();
            if line.len() <= LONGEST_LINE {
                tokens.extend(pieces.into_iter().filter(is_code));
            }
            lines.push(start..tokens.len());
        };
        let statements = code::lines_and_tokens(path, text, &mut keep_code);
        if let Some(mut lexer) = Lexer::of(".c").filter(|_| !super::is_source(path)) {
            text.lines().for_each(|line| keep_code(line, lexer.line(line)));
        }
        Self { texts: text.lines().collect(), tokens, lines, statements }
    }

    pub(crate) fn last_line(&self) -> u32 {
        self.texts.len() as u32
    }

    /// The line as it is written, or nothing if the file has no such line.
    pub(crate) fn text(&self, line: u32) -> &'a str {
        self.texts.get((line as usize).wrapping_sub(1)).copied().unwrap_or_default()
    }

    /// The tokens of a line, without white space and comments.
    pub fn tokens(&self, line: u32) -> &[Piece<'a>] {
        let span = self.lines.get((line as usize).wrapping_sub(1));
        span.map_or(&[], |span| &self.tokens[span.clone()])
    }

    pub(crate) fn tokens_in(&self, lines: RangeInclusive<u32>) -> impl Iterator<Item = Piece<'a>> {
        let lines = *lines.start()..=self.last_line().min(*lines.end());
        lines.flat_map(|line| self.tokens(line)).copied()
    }

    /// The lines of the statement that this one belongs to.
    pub fn statement(&self, line: u32) -> RangeInclusive<u32> {
        let lines =
            self.statements.get((line as usize).wrapping_sub(1)).map(|line| &line.statement);
        let lines = lines.filter(|lines| lines.len() <= LONGEST_STATEMENT);
        lines.map_or(line..=line, |lines| lines.start as u32 + 1..=lines.end as u32)
    }

    /// Whether a statement starts on the line.
    pub(crate) fn starts_statement(&self, line: u32) -> bool {
        let at = (line as usize).wrapping_sub(1);
        !self.tokens(line).is_empty()
            && self.statements.get(at).is_some_and(|l| l.statement.start == at)
    }

    /// Whether the line starts a statement, or an entry in a list of constants as Go has them.
    pub(crate) fn may_define(&self, line: u32) -> bool {
        let first = *self.statement(line).start();
        self.starts_statement(line)
            || matches!(self.tokens(first), [(_, "const" | "var"), (_, "(")])
    }

    /// The text of a function, with the comment above it.
    pub(crate) fn with_comment(&self, lines: RangeInclusive<u32>) -> impl Iterator<Item = &'a str> {
        let (first, last) =
            (self.last_line().min(*lines.start()), self.last_line().min(*lines.end()));
        let is_comment =
            |&line: &u32| self.tokens(line).is_empty() && !self.text(line).trim().is_empty();
        let first = (1..first).rev().take_while(is_comment).last().unwrap_or(first);
        self.texts_in(first..=last)
    }

    /// The lines as they are written, but for minified ones.
    pub(crate) fn texts_in(&self, lines: RangeInclusive<u32>) -> impl Iterator<Item = &'a str> {
        lines.map(|line| self.text(line)).filter(|text| text.len() <= LONGEST_LINE)
    }

    pub(crate) fn indentation(&self, line: u32) -> usize {
        self.text(line).len() - self.text(line).trim_start().len()
    }

    /// The last line of the block that the line opens, going by indentation.
    pub(crate) fn block_end(&self, line: u32) -> u32 {
        let is_outside = |&other: &u32| {
            self.starts_statement(other)
                && self.indentation(other) <= self.indentation(line)
                && self.tokens(other)[0].1 != "{"
        };
        (line + 1..=self.last_line()).find(is_outside).map_or(self.last_line(), |next| next - 1)
    }

    /// The line that opens the block around this one, going by indentation.
    pub(crate) fn block_start(&self, line: u32) -> u32 {
        let line = *self.statement(line).start();
        let opens = |&other: &u32| {
            self.starts_statement(other) && self.indentation(other) < self.indentation(line)
        };
        (1..line.min(self.last_line())).rfind(opens).unwrap_or(line)
    }

    /// The lines from `line` to `last` that depend on it: they use a name that it or such a line
    /// sets, or lie in the block of one.
    pub(crate) fn dependents(&self, line: u32, last: u32) -> Vec<u32> {
        let (mut lines, mut names, mut block_end) = (Vec::new(), Vec::new(), 0);
        let first = *self.statement(line).start();
        for other in
            (first..=last.min(self.last_line())).filter(|&other| self.starts_statement(other))
        {
            let uses_name =
                || self.tokens_in(self.statement(other)).any(|(_, text)| names.contains(&text));
            if other == first || other <= block_end || uses_name() {
                lines.extend(self.statement(other));
                names.extend(assigned(self.tokens(other)));
                block_end = block_end.max(self.block_end(other));
            }
        }
        lines
    }

    /// The name to which the line gives a value made of literals, and the last line of that value:
    /// a constant, a table, a pattern or a macro, but no function and no import.
    pub(crate) fn definition(&self, line: u32) -> Option<(&'a str, u32)> {
        let tokens = self.tokens(line);
        let name = match tokens {
            [(_, "#"), (_, "define"), (_, name), _, ..] => {
                return Some((name, self.statements.get(line as usize - 1)?.statement.end as u32));
            }
            _ => assigned(tokens)?,
        };
        let mut depth = 0;
        let is_last = |&other: &u32| {
            for (_, mark) in self.tokens(other).iter().filter(|(token, _)| *token == Token::Mark) {
                depth += i32::from("([{".contains(mark)) - i32::from(")]}".contains(mark));
            }
            depth <= 0
        };
        let mut last = (line..=self.last_line()).find(is_last)?;
        if self.starts_statement(line) {
            last = last.max(self.statements.get(line as usize - 1)?.statement.end as u32);
        }
        let is_code =
            |(_, text): &Piece<'_>| ["require", "import", "function", "class"].contains(text);
        let is_arrow = tokens.windows(2).any(|pair| (pair[0].1, pair[1].1) == ("=", ">"));
        let is_literal = |(token, text): Piece<'_>| {
            matches!(token, Token::Text | Token::Number)
                || ["true", "false", "True", "False"].contains(&text)
        };
        (!is_arrow && !tokens.iter().any(is_code) && self.tokens_in(line..=last).any(is_literal))
            .then_some((name, last))
    }
}

/// The names that the tokens of a statement bind: by assignment, as a loop's variables, as a
/// closure's parameters, or after `as`.
pub(crate) fn bound<'a>(tokens: &[Piece<'a>]) -> Vec<&'a str> {
    let text = |at: usize| tokens.get(at).map_or("", |piece| piece.1);
    let until = |from: usize, ends: &[&str]| {
        from..(from..tokens.len()).find(|&at| ends.contains(&text(at))).unwrap_or(from)
    };
    let list_before = |end: usize| {
        let is_item = |&at: &usize| tokens[at].0 == Token::Name || "(),".contains(text(at));
        let before = (0..end).rev().take_while(is_item);
        let opening = before.clone().find(|&at| text(at) == "(").filter(|_| text(end - 1) == ")");
        opening.map_or(end.saturating_sub(1)..end, |at| at..end)
    };
    let spans = (0..tokens.len()).map(|at| match (text(at), text(at + 1)) {
        ("for", _) => until(at + 1, &["in", "of", "=", ":"]),
        ("lambda", _) => until(at + 1, &[":"]),
        ("let" | "const" | "var", _) => until(at + 1, &["=", ":", ";"]),
        ("as", _) => at + 1..tokens.len().min(at + 2),
        ("=", ">") if at > 0 => list_before(at),
        (":", "=") if ["if", "while"].contains(&text(0)) => at.saturating_sub(1)..at,
        // The left side of `a, b = c` or `a, b := c`.
        ("=", next)
            if next != "="
                && (0..at).all(|it| tokens[it].0 == Token::Name || ",:".contains(text(it))) =>
        {
            0..at
        }
        _ => 0..0,
    });
    let names = spans.flat_map(|span| &tokens[span]).filter(|piece| piece.0 == Token::Name);
    names.map(|piece| piece.1).collect()
}

/// The name that a line assigns to, after any modifiers or type, and before any type or size.
pub(crate) fn assigned<'a>(tokens: &[Piece<'a>]) -> Option<&'a str> {
    let equals = tokens.iter().position(|&(_, text)| text == "=")?;
    let (mut left, right) = tokens.split_at(equals);
    if let [(_, "pub"), (_, "("), _, (_, ")"), rest @ ..] = left {
        left = rest;
    }
    let is_comparison = right.get(1).is_some_and(|&(_, text)| text == "=")
        || left.last().is_some_and(|(_, text)| "!<".contains(text));
    if is_comparison || left.iter().any(|&(_, text)| text == "(") {
        return None;
    }
    let text = |at: usize| left.get(at).map_or("", |piece| piece.1);
    let is_type = |&at: &usize| {
        text(at) == ":" && text(at + 1) != ":" && text(at.wrapping_sub(1)) != ":"
            || text(at) == "["
                && !left[at..].iter().any(|&(token, _)| token == Token::Text)
                && left.last().is_some_and(|last| last.1 == "]")
    };
    let head = &left[..(0..left.len()).find(is_type).unwrap_or(left.len())];
    // Go writes the type after the name, with no colon.
    let name = match head {
        [(_, "var"), name, ..] => name,
        _ => head.iter().rfind(|&&(token, _)| token == Token::Name)?,
    };
    Some(name.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_in_each_language() {
        for (path, text, wanted) in [
            ("a.py", "NUMBER = re.compile(r'x')", Some(("NUMBER", 1))),
            ("a.py", "RATES: dict[str, int] = {\n  'a': 1,\n}\nx = 1", Some(("RATES", 3))),
            ("a.py", "DOC = '''\n(\n'''\nx = 1", Some(("DOC", 3))),
            ("a.rs", "pub(crate) const DAYS: [u8; 2] = [\n  31, 28,\n];", Some(("DAYS", 3))),
            ("a.c", "static const int days[12] = {\n 31,\n};\nint x;", Some(("days", 3))),
            ("a.h", "#define MOST \\\n  10\nint x;", Some(("MOST", 2))),
            ("a.java", "  private static final int[] DAYS = {31};", Some(("DAYS", 1))),
            ("a.go", "var limit int = 3", Some(("limit", 1))),
            ("a.ts", "export const WORD: RegExp = /a+/", Some(("WORD", 1))),
            ("a.js", "const fs = require('fs')", None),
            ("a.js", "const twice = x => 2 * x", None),
            ("a.py", "def f(a=1):", None),
            ("a.py", "if a == 1: pass", None),
            ("a.py", "alias = other", None),
        ] {
            assert_eq!(Source::new(path, text).definition(1), wanted, "{text}");
        }
    }

    #[test]
    fn bindings_in_each_language() {
        for (path, text, wanted) in [
            ("a.py", "return {a[0]: f(b) for a, (b, c) in rows}", "a b c"),
            ("a.py", "with open(path) as a: g(lambda b: b + x)", "a b"),
            ("a.py", "a, b = x.y = z", "a b"),
            ("a.py", "x.y[z] = 1", ""),
            ("a.go", "a, b := x.Next(y)", "a b"),
            ("a.js", "const { a } = xs.map((b, c) => f(y)).find(d => z)", "a b c d"),
            ("a.rs", "if let Some(a) = x {", "Some a"),
        ] {
            assert_eq!(bound(Source::new(path, text).tokens(1)).join(" "), wanted, "{text}");
        }
    }

    #[test]
    fn dependence_follows_names_and_blocks() {
        let source = Source::new("a.py", "m = P.match(s)\nn = 1\nif not m:\n    k = n\nf(n)\ng(k)");
        assert_eq!(source.dependents(1, 6), [1, 3, 4, 6]);
    }

    #[test]
    fn blocks_go_by_indentation() {
        let source = Source::new("a.c", "void f()\n{\n  g(1,\n2);\n\n  h();\n}\nint x;");
        assert_eq!((source.block_end(1), source.block_start(4), source.block_start(6)), (6, 2, 2));
    }
}
