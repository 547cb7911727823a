//! Reduces a source file to its code: no comments, no idle white space, and lines grouped into
//! statements. In a language that it does not know, every line that is not blank is code.

use std::ops::Range;

use super::syntax::{Layout, Syntax};
use super::{Lexer, Token, is_word};

/// One line of a source file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Line {
    /// Empty for a blank line or a comment.
    pub(crate) code: String,
    /// The indexes of the lines of its statement.
    pub(crate) statement: Range<usize>,
    /// Whether it takes effect before any test runs: a preprocessor's directive, a variable
    /// outside all braces, or Python outside any function.
    pub(crate) global: bool,
}

pub(crate) fn lines(path: &str, text: &str) -> Vec<Line> {
    lines_and_tokens(path, text, |_, _| {})
}

/// As [`lines`]. If the language is known, `each` gets every line with its tokens.
pub(super) fn lines_and_tokens<'a>(
    path: &str,
    text: &'a str,
    mut each: impl FnMut(&'a str, Vec<(Token, &'a str)>),
) -> Vec<Line> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let Some(syntax) = Syntax::of(path) else {
        let line = |(at, text): (usize, &str)| Line {
            code: text.trim_end().to_owned(),
            statement: at..at + 1,
            global: false,
        };
        return text.lines().enumerate().map(line).collect();
    };
    let mut statements = Statements { syntax, lexer: Lexer::new(syntax), brackets: Vec::new() };
    let mut blocks = Blocks::default();
    let mut lines: Vec<Line> = Vec::new();
    // The last line with code, and whether it left its statement open.
    let (mut last, mut open) = (None::<usize>, false);
    for (at, text) in text.lines().enumerate() {
        let outermost = statements.brackets.is_empty();
        let tokens = statements.lexer.line(text);
        let mut line =
            Line { code: statements.code(&tokens), statement: at..at + 1, global: false };
        each(text, tokens);
        if !line.code.is_empty() {
            let previous = last.map(|last| &lines[last]);
            if let Some(previous) = previous.filter(|p| open || statements.continues(p, &line.code))
            {
                (line.statement.start, line.global) = (previous.statement.start, previous.global);
            } else {
                blocks.start_statement(syntax.layout, text, &mut line);
                let assigns = line.code.split('(').next().is_some_and(|head| head.contains('='));
                line.global |= outermost && assigns && syntax.layout != Layout::Indentation;
            }
            open = statements.is_open() || line.code.ends_with('\\');
            if line.code.ends_with('\\') {
                line.code.pop();
            }
            last = Some(at);
        }
        lines.push(line);
    }
    let mut statement = 0..0;
    for line in lines.iter_mut().rev().filter(|line| !line.code.is_empty()) {
        if !statement.contains(&line.statement.start) {
            statement = line.statement.clone();
        }
        line.statement = statement.clone();
    }
    lines
}

/// Whether the two would read as one token without a space between them.
pub(crate) fn needs_space(left: &str, right: char) -> bool {
    left.ends_with(|left: char| {
        is_word(left) && is_word(right) || left == right && "+-&|*/<>:".contains(left)
    })
}

/// Python's open blocks: the indentation of each statement, and whether it is a `def`.
#[derive(Default)]
struct Blocks(Vec<(usize, bool)>);

impl Blocks {
    /// Marks the line's code as the start of a statement, in languages where that has a meaning.
    fn start_statement(&mut self, layout: Layout, text: &str, line: &mut Line) {
        let mut depth = 0;
        if layout == Layout::Indentation {
            let indent = text.len() - text.trim_start().len();
            self.0.truncate(self.0.partition_point(|block| block.0 < indent));
            depth = self.0.len();
            self.0.push((indent, line.code.trim_start_matches("async ").starts_with("def ")));
            line.global = !self.0.iter().any(|block| block.1);
        } else if line.code.starts_with('#') && !line.code.starts_with("#[") {
            line.global = layout == Layout::Semicolons;
            // The space in `#define F (x)` decides what kind of macro it is.
            let head = text.split_once('(').map_or("", |(head, _)| head);
            if line.global && head.ends_with([' ', '\t']) {
                line.code = line.code.replacen('(', " (", 1);
            }
        }
        if layout != Layout::Semicolons || line.global {
            line.code.insert_str(0, &"\n".repeat(depth + 1));
        }
    }
}

/// Follows the strings and brackets that carry a statement over several lines.
struct Statements {
    syntax: &'static Syntax,
    lexer: Lexer,
    brackets: Vec<char>,
}

impl Statements {
    /// Whether a string or a bracket keeps the statement going. Only Python's braces do.
    fn is_open(&self) -> bool {
        let indented = self.syntax.layout == Layout::Indentation;
        self.lexer.is_in_text()
            || self.brackets.last().is_some_and(|&bracket| bracket != '{' || indented)
    }

    /// Whether an operator at the break joins two lines.
    fn continues(&self, previous: &Line, code: &str) -> bool {
        const OPERATORS: [char; 13] =
            ['=', '+', '-', '*', '/', '%', '&', '|', '^', '<', '>', '?', '.'];
        let (before, ended) = (&previous.code, [";", "{", "}", ":", "++", "--"]);
        self.syntax.layout != Layout::Indentation
            && !before.starts_with("\n#")
            && !ended.iter().any(|end| before.ends_with(end))
            && (before.ends_with(OPERATORS)
                || code.starts_with(':')
                || code.starts_with(OPERATORS) && !code.starts_with(['*', '+', '-'])
                || code.starts_with(OPERATORS) && !before.ends_with(')') && before != "else")
    }

    fn code(&mut self, tokens: &[(Token, &str)]) -> String {
        let (mut code, mut spaced) = (String::new(), false);
        for &(token, piece) in tokens {
            let Some(first) = piece.chars().next() else { continue };
            match token {
                Token::Space | Token::Comment => {
                    spaced = true;
                    continue;
                }
                Token::Mark if "([{".contains(first) => self.brackets.push(first),
                Token::Mark if ")]}".contains(first) => _ = self.brackets.pop(),
                _ => {}
            }
            code.extend((std::mem::take(&mut spaced) && needs_space(&code, first)).then_some(' '));
            code += piece;
        }
        code.extend(self.lexer.is_in_text().then_some('\r'));
        code
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(path: &str, text: &str) -> Vec<String> {
        lines(path, text).into_iter().map(|line| line.code.trim().to_owned()).collect()
    }

    #[test]
    fn comments_go_and_what_only_looks_like_one_stays() {
        assert_eq!(
            code("a.c", "int  a = 1; /* x\n y */ b = \"/* s */\"; // z\nc = '\"' - -d;"),
            ["int a=1;", "b=\"/* s */\";", "c='\"'- -d;"]
        );
        assert_eq!(code("a.py", "a = b // 2  # half\ns = '# no'"), ["a=b//2", "s='# no'"]);
        assert_eq!(code("a.js", "r = /[/*]\\// // x\nb = a / 2 /* y */"), ["r=/[/*]\\//", "b=a/2"]);
        assert_eq!(
            code("a.rs", "fn f<'a>() {} // it's\nr#\"a\" // b\"# // c"),
            ["fn f<'a>(){}", "r#\"a\" // b\"#"]
        );
        assert_eq!(code("a.cob", "  MOVE A  // B "), ["MOVE A  // B"]);
    }

    #[test]
    fn a_blank_line_in_a_string_is_code() {
        let found = lines("a.py", "s = '''\n\n# kept\n'''\n\n");
        let empty: Vec<_> = found.iter().map(|line| line.code.is_empty()).collect();
        assert_eq!(empty, [false, false, false, false, true]);
    }

    #[test]
    fn lines_group_into_statements() {
        let statements = |path, text| -> Vec<_> {
            lines(path, text).into_iter().map(|line| line.statement).collect()
        };
        assert_eq!(statements("a.py", "f(1,\n  # two\n  2)\ng()"), [0..3, 1..2, 0..3, 3..4]);
        assert_eq!(
            statements("a.c", "if (a &&\n b)\n *p = 1\n + 2;\ni++;"),
            [0..2, 0..2, 2..4, 2..4, 4..5]
        );
        assert_eq!(statements("a.js", "it('x', () => {\n a()\n})"), [0..1, 1..2, 2..3]);
    }

    #[test]
    fn macros_and_what_runs_at_import_are_global() {
        let global = |path, text| -> Vec<_> {
            lines(path, text).into_iter().map(|line| line.global).collect()
        };
        assert_eq!(global("a.h", "#define A \\\n 1\nint a;"), [true, true, false]);
        assert_eq!(
            global("a.py", "class A:\n  x = 1\n  def f(\n):\n    y = 2\n  z = 3"),
            [true, true, false, false, false, true]
        );
        assert_eq!(global("a.c", "int a = 1;\nint f() {\n a = 2;"), [true, false, false]);
        assert_ne!(code("a.h", "#define F(x)"), code("a.h", "#define F (x)"));
    }
}
