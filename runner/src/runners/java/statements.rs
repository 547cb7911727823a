//! Tells the agent which lines make one step, and which steps are conditions. A class file has only lines.

use std::ops::RangeInclusive;

use crosstab_analysis::lang::Source;

use crate::model::Statement;

/// What makes the compiler jump, so that a line's last jump may not be its condition's.
const BRANCHING: [&str; 11] =
    ["?", "<", ">", "!", "&", "|", "if", "while", "for", "switch", "assert"];

/// The statements on these lines of a file. A line with only braces is in none.
pub(super) fn of(path: &str, text: &str, lines: RangeInclusive<u32>) -> Vec<Statement> {
    let source = Source::new(path, text);
    let words = |line: u32| source.tokens(line).iter().map(move |&(_, word)| (line, word));
    let mut statements: Vec<Statement> = Vec::new();
    let mut header_end = 0;
    for line in lines {
        if line <= header_end || words(line).all(|(_, word)| matches!(word, "{" | "}" | "else")) {
            continue;
        }
        let own = source.statement(line);
        let follows = |it: &&mut Statement| it.first > header_end && it.first >= *own.start();
        if let Some(statement) = statements.last_mut().filter(follows) {
            statement.last = line;
            continue;
        }
        let all = Vec::from_iter((line..=*own.end()).flat_map(words));
        let (last, after_jumps) =
            header(&all).inspect(|it| header_end = it.0).unwrap_or((line, None));
        let after_jumps = after_jumps.filter(|_| path.ends_with(".java"));
        statements.push(Statement { first: line, last, after_jumps });
    }
    statements
}

/// If the words, each with its line, start with the header of an `if` or a loop: its last line, and
/// its [`Statement::after_jumps`].
fn header(words: &[(u32, &str)]) -> Option<(u32, Option<bool>)> {
    let start = words.iter().position(|(_, word)| !matches!(*word, "}" | "else"))?;
    let [(_, keyword @ ("if" | "while" | "for")), rest @ ..] = &words[start..] else { return None };
    let mut depth = 0;
    let close = rest.iter().position(|&(_, word)| {
        depth += i32::from(word == "(") - i32::from(word == ")");
        depth == 0
    })?;
    let last = rest[close].0;
    let body = rest[close + 1..].iter().take_while(|(line, _)| *line == last);
    let body = Vec::from_iter(body.map(|&(_, word)| word));
    let branches = body.iter().any(|word| BRANCHING.contains(word))
        || body.windows(2).any(|it| it == ["=", "="]);
    let after_jumps = match *keyword {
        // The end of a `do` loop jumps back if its condition holds.
        "while" if start > 0 && body == [";"] => Some(false),
        // A loop on one line is a single step, whose condition has come out both ways.
        "while" if body.contains(&";") => None,
        "if" | "while" if !branches => Some(true),
        _ => None,
    };
    Some((last, after_jumps))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_condition_is_a_step_of_its_own_and_a_long_statement_is_one() {
        let text = "class A { int f(int a) {
            int b = g(a,
                2);
            if (a > 1 &&
                b > 1)
                return 1;
            if (a > 2) return 2;
            if (a > 3) b = a > 4 ? 1 : 0;
            do {
                a--;
            } while (a > 0);
            for (int i = 0; i < 2; i++) {
                while (b > 0) b--;
            }
            return b;
        } }";
        let found = super::of("A.java", text, 2..=15);
        let found = Vec::from_iter(found.iter().map(|it| (it.first, it.last, it.after_jumps)));
        let plain = |line| (line, line, None);
        let expected = [
            (2, 3, None),
            (4, 5, Some(true)),
            plain(6),
            (7, 7, Some(true)),
            plain(8),
            plain(9),
            plain(10),
            (11, 11, Some(false)),
            plain(12),
            plain(13),
            plain(15),
        ];
        assert_eq!(found, expected);
    }
}
