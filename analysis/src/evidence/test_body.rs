//! Finds a failing test's own code, by its name and its stack trace, in any language.

use std::ops::RangeInclusive;

use crate::lang::source::Source;
use crate::lang::{Token, is_word};

/// A test's code, as far as it ran.
pub(super) struct Body {
    /// From its declaration to the end of the statement that failed.
    pub lines: RangeInclusive<u32>,
    /// The line that failed, if the stack trace names one.
    pub failed_at: Option<u32>,
}

/// How much of the test's name the line declares, as a function's name or as a title in quotes.
fn declares(source: &Source<'_>, line: u32, name: &str) -> Option<usize> {
    // Parameters and subtests follow the function's name.
    let function = name.split(['[', '(']).next().unwrap_or(name);
    let is_part = |word: &str| {
        function.rsplit(|c| !is_word(c)).next() == Some(word)
            || word.starts_with("Test") && function.split(|c| !is_word(c)).any(|part| part == word)
    };
    let tokens = source.tokens(line);
    let lengths = tokens.windows(2).filter_map(|pair| match (pair[0].1, pair[1]) {
        ("def" | "fn" | "func" | "fun" | "void" | "function", (_, word)) if is_part(word) => {
            Some(word.len())
        }
        (",", (Token::Name, word)) if tokens[0].1.starts_with("TEST") && is_part(word) => {
            Some(word.len())
        }
        // A macro that makes a test takes its name first.
        (word, (_, "," | ":"))
            if pair[0] == tokens[0] && word.starts_with("test") && is_part(word) =>
        {
            Some(word.len())
        }
        ("(", (Token::Text, text)) => {
            let title = text.get(1..text.len() - 1).filter(|title| !title.is_empty())?;
            let opens_test =
                ["it", "test", "specify", "t", "TEST_CASE", "SCENARIO"].contains(&tokens[0].1);
            (opens_test && name.ends_with(title)).then_some(title.len())
        }
        _ => None,
    });
    lengths.max()
}

fn body(source: &Source<'_>, start: u32, failed_at: Option<u32>) -> Body {
    // The arguments of a macro that makes a test follow its name.
    let is_argument = source.tokens(start).last().is_some_and(|&(_, text)| text == ",");
    let end = || source.block_end(if is_argument { source.block_start(start) } else { start });
    let last = failed_at.map_or_else(end, |at| *source.statement(at).end());
    Body { lines: start..=last, failed_at }
}

/// The test of this name. `frames` are the lines of this file that its stack trace names.
pub(super) fn declared(source: &Source<'_>, name: &str, frames: &[u32]) -> Option<Body> {
    let declarations = (1..=source.last_line()).filter_map(|line| {
        let length = declares(source, line, name)?;
        let block = line..=source.block_end(line);
        Some((frames.iter().copied().filter(|frame| block.contains(frame)).max(), length, line))
    });
    let best = declarations.max_by_key(|&(failed_at, length, _)| (failed_at.is_some(), length));
    best.map(|(failed_at, _, line)| body(source, line, failed_at))
}

/// The block around the line that failed, for a test that is made in a loop and has no declaration.
pub(super) fn around(source: &Source<'_>, failed_at: u32) -> Body {
    body(source, source.block_start(failed_at), Some(failed_at))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(path: &str, text: &str, name: &str, frames: &[u32]) -> Option<RangeInclusive<u32>> {
        declared(&Source::new(path, text), name, frames).map(|body| body.lines)
    }

    #[test]
    fn a_body_ends_where_it_failed() {
        let text = "class A:\n  def test_x(s):\n    f()\nclass B:\n  def test_x(s):\n    g(\n 1)\n    h()\n";
        assert_eq!(lines("t.py", text, "t.py::B::test_x[a.b]", &[6]), Some(5..=7));
        assert_eq!(lines("t.py", text, "t.py::A::test_x", &[3]), Some(2..=3));
        assert_eq!(lines("t.py", text, "t.py::test_y", &[]), None);
    }

    #[test]
    fn a_macro_may_make_the_test() {
        let text = "sum! {\n    test_adds,\n    [1, 2],\n}\nfn other() {}\n";
        assert_eq!(lines("t.rs", text, "tests::test_adds", &[]), Some(2..=3));
    }

    #[test]
    fn declarations_of_each_language() {
        for (path, declaration, name) in [
            ("t.rs", "fn adds() {", "sums::tests::adds"),
            ("t.go", "func TestAdds(t *testing.T) {", "sums.TestAdds/two"),
            ("T.java", "@Test void adds() {", "sums.SumTest.adds()"),
            ("t.cc", "TEST_F(Sums, Adds) {", "Sums.Adds"),
            ("t.cc", "TEST_CASE(\"adds two\") {", "adds two"),
            ("t.js", "it('adds (two)', () => {", "t.js > sums adds (two)"),
        ] {
            let text = format!("x;\n{declaration}\n  f();\n}}\ny;\n");
            assert_eq!(lines(path, &text, name, &[]), Some(2..=3), "{declaration}");
        }
    }
}
