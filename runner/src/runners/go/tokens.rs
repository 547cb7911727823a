//! A Go file as its tokens, with the brackets paired.

use crosstab_analysis::lang::{Lexer, Token as Kind};

pub(super) struct Token<'a> {
    /// A word or one character. Any string or rune is `"`.
    pub(super) text: &'a str,
    pub(super) is_name: bool,
    /// Its offset in the file, in bytes.
    pub(super) at: usize,
    pub(super) line: u32,
    /// The index of the bracket that closes it, or else its own.
    pub(super) closed_by: usize,
}

pub(super) struct Tokens<'a>(pub(super) Vec<Token<'a>>);

impl<'a> Tokens<'a> {
    /// Leaves out spaces and comments. There are no tokens if the brackets do not pair.
    pub(super) fn of(source: &'a str) -> Self {
        Self(Self::paired(source).unwrap_or_default())
    }

    fn paired(source: &'a str) -> Option<Vec<Token<'a>>> {
        let (mut lexer, mut end) = (Lexer::of("a.go")?, 0);
        let (mut tokens, mut open) = (Vec::<Token<'a>>::new(), Vec::new());
        for (line, text) in (1..).zip(source.split('\n')) {
            for (kind, piece) in lexer.line(text) {
                let (at, index) = (end, tokens.len());
                end += piece.len();
                let text = match kind {
                    Kind::Space | Kind::Comment => continue,
                    Kind::Text => "\"",
                    _ => piece,
                };
                match text {
                    "(" | "[" | "{" => open.push(index),
                    ")" | "]" | "}" => tokens[open.pop()?].closed_by = index,
                    _ => {}
                }
                let is_name = kind == Kind::Name;
                tokens.push(Token { text, is_name, at, line, closed_by: index });
            }
            end += 1;
        }
        open.is_empty().then_some(tokens)
    }

    /// The text of a token, or nothing past either end.
    pub(super) fn text(&self, index: usize) -> &'a str {
        self.0.get(index).map_or("", |token| token.text)
    }

    /// Whether these words, which spaces part, come from `index` on.
    pub(super) fn spell(&self, index: usize, words: &str) -> bool {
        (index..).zip(words.split(' ')).all(|(at, word)| self.text(at) == word)
    }

    pub(super) fn ends_line(&self, index: usize) -> bool {
        self.0.get(index + 1).is_none_or(|next| next.line > self.0[index].line)
    }

    /// The tokens from `index` to the bracket that closes around it, without what other brackets
    /// hold. Such brackets are given by the one that opens.
    pub(super) fn beside(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&at| Some(self.0.get(at)?.closed_by + 1))
            .take_while(|&at| !["", ")", "]", "}"].contains(&self.text(at)))
    }

    /// The `{` of the body that follows the `func` at `index`, unless that starts only a type.
    pub(super) fn body_of_function(&self, index: usize) -> Option<usize> {
        let is_in_signature =
            |&at: &usize| !self.ends_line(at - 1) && ![",", ";", ":", "="].contains(&self.text(at));
        let mut signature = self.beside(index + 1).take_while(is_in_signature);
        signature.find(|&at| {
            self.text(at) == "{" && !["struct", "interface"].contains(&self.text(at - 1))
        })
    }
}
