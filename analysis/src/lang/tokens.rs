//! The one lexer. It works a line at a time, and the pieces always spell the line again.

use super::syntax::{Quote, Syntax};

/// What a piece of a line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// White space.
    Space,
    /// A comment, or the part of one that is on this line.
    Comment,
    /// A string, a character or a regular expression, with its quotes.
    Text,
    /// A word that starts with a digit.
    Number,
    /// A word that the language reserves.
    Keyword,
    /// Any other word.
    Name,
    /// One character of an operator, or a bracket.
    Mark,
}

/// What is still open at the end of a line.
#[derive(Clone, Copy, Debug)]
enum Within {
    Code,
    Comment,
    Text(Quote),
}

/// Splits a file's lines, in order. A copy of it can split the next line again later.
#[derive(Clone, Copy, Debug)]
pub struct Lexer {
    syntax: &'static Syntax,
    within: Within,
}

impl Lexer {
    /// For the start of the file at `path`, if its extension is of a known language.
    pub fn of(path: &str) -> Option<Self> {
        Syntax::of(path).map(Self::new)
    }

    pub(super) fn new(syntax: &'static Syntax) -> Self {
        Self { syntax, within: Within::Code }
    }

    /// Whether the last line ended inside a string.
    pub(crate) fn is_in_text(&self) -> bool {
        matches!(self.within, Within::Text(_))
    }

    /// The pieces of the next line.
    pub fn line<'a>(&mut self, line: &'a str) -> Vec<(Token, &'a str)> {
        let (mut pieces, mut rest, mut last_code) = (Vec::new(), line, "");
        while let Some(first) = rest.chars().next() {
            let (token, length) = self.piece(rest, first, last_code);
            let piece;
            (piece, rest) = rest.split_at(length);
            if !matches!(token, Token::Space | Token::Comment) {
                last_code = piece;
            }
            pieces.push((token, piece));
        }
        if matches!(self.within, Within::Text(quote) if !quote.spans_lines && !line.ends_with('\\'))
        {
            self.within = Within::Code;
        }
        pieces
    }

    /// What the piece at the start of `rest` is, and its length.
    fn piece(&mut self, rest: &str, first: char, last_code: &str) -> (Token, usize) {
        let run = |is: fn(char) -> bool| rest.find(|c| !is(c)).unwrap_or(rest.len());
        let line_comment = if self.syntax.hash_comments { "#" } else { "//" };
        match self.within {
            Within::Comment => return (Token::Comment, self.comment(rest, 0)),
            Within::Text(quote) => return (Token::Text, self.text(quote, rest, 0)),
            Within::Code => {}
        }
        if first.is_whitespace() {
            (Token::Space, run(char::is_whitespace))
        } else if rest.starts_with(line_comment) {
            (Token::Comment, rest.len())
        } else if !self.syntax.hash_comments && rest.starts_with("/*") {
            (Token::Comment, self.comment(rest, 2))
        } else if let Some((quote, opening)) = self.quote(rest) {
            (Token::Text, self.text(quote, rest, opening))
        } else if let Some(length) = self.regex(rest, last_code) {
            (Token::Text, length)
        } else {
            match run(is_word) {
                0 => (Token::Mark, first.len_utf8()),
                end if first.is_ascii_digit() => (Token::Number, end),
                end if self.syntax.is_keyword(&rest[..end]) => (Token::Keyword, end),
                end => (Token::Name, end),
            }
        }
    }

    /// How much of `rest` a block comment takes, whose inside starts at `from`.
    fn comment(&mut self, rest: &str, from: usize) -> usize {
        let end = rest[from..].find("*/");
        self.within = if end.is_some() { Within::Code } else { Within::Comment };
        end.map_or(rest.len(), |end| from + end + 2)
    }

    /// How much of `rest` a string takes, whose inside starts at `from`.
    fn text(&mut self, quote: Quote, rest: &str, from: usize) -> usize {
        let mut chars = rest[from..].chars();
        while !chars.as_str().starts_with(quote.close) {
            match chars.next() {
                Some('\\') if quote.escapes => _ = chars.next(),
                Some(_) => {}
                None => {
                    self.within = Within::Text(quote);
                    return rest.len();
                }
            }
        }
        self.within = Within::Code;
        rest.len() - chars.as_str().len() + quote.close.len()
    }

    /// The string that starts here, and the length of its opening.
    fn quote(&self, rest: &str) -> Option<(Quote, usize)> {
        let bytes_prefix = usize::from(rest.starts_with("br"));
        let rest = &rest[bytes_prefix..];
        let first = rest.bytes().next();
        let quote = *self
            .syntax
            .quotes
            .iter()
            .find(|quote| first == quote.open.bytes().next() && rest.starts_with(quote.open))?;
        let is_lifetime = self.syntax.lifetimes
            && quote.open == "'"
            && !rest.starts_with("'\\")
            && rest.chars().nth(2) != Some('\'');
        (!is_lifetime).then_some((quote, bytes_prefix + quote.open.len()))
    }

    /// The length of a regular expression that starts here, where no value comes before it.
    fn regex(&self, rest: &str, last_code: &str) -> Option<usize> {
        if !self.syntax.regexes || !rest.starts_with('/') {
            return None;
        }
        if last_code.ends_with(|c| is_word(c) || ")]}\"'`<".contains(c)) && last_code != "return" {
            return None;
        }
        let (mut in_class, mut bytes) = (false, rest.bytes().enumerate().skip(1));
        while let Some((at, byte)) = bytes.next() {
            match byte {
                b'\\' => _ = bytes.next(),
                b'[' | b']' => in_class = byte == b'[',
                b'/' if !in_class => return Some(at + 1),
                _ => {}
            }
        }
        None
    }
}

pub(crate) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces<'a>(path: &str, text: &'a str, wanted: Token) -> Vec<&'a str> {
        let mut lexer = Lexer::of(path).unwrap();
        let all = text.lines().flat_map(|line| lexer.line(line));
        all.filter(|&(token, _)| token == wanted).map(|(_, text)| text).collect()
    }

    #[test]
    fn comments_and_strings_span_lines() {
        assert_eq!(pieces("a.c", "x /* a\nif */ if", Token::Comment), ["/* a", "if */"]);
        assert_eq!(pieces("a.c", "x /* a\nif */ if", Token::Keyword), ["if"]);
        assert_eq!(pieces("a.py", "'''a\n# b''' # c", Token::Comment), ["# c"]);
        assert_eq!(pieces("a.mts", "'a\nb", Token::Name), ["b"]);
    }

    #[test]
    fn a_lifetime_opens_no_string() {
        let line = r##"fn f<'a>(x: &'a str) { g('x', '\'', "a\"b", br#"\"#) }"##;
        assert_eq!(
            pieces("a.rs", line, Token::Text),
            ["'x'", r"'\''", r#""a\"b""#, r##"br#"\"#"##]
        );
    }

    #[test]
    fn the_pieces_spell_the_line() {
        for path in ["a.py", "a.rs", "a.js", "a.go", "a.c"] {
            for line in ["", "'", "\"é\\", "é'ü' 1x /* `", "<b>\t&amp;</b> '''", "/é\\é/ br"] {
                let pieces = Lexer::of(path).unwrap().line(line);
                assert_eq!(pieces.into_iter().map(|(_, text)| text).collect::<String>(), line);
            }
        }
    }
}
