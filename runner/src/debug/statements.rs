//! What the source says of each statement of a function: which variables it names and sets, and
//! which lines depend on its condition. A debugger knows only lines and memory.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::OnceLock;

use crosstab_analysis::lang::{Source, Token};
use crosstab_analysis::values::Target;

use super::debugger::Function;
use super::tool::Language;

/// How far beyond a function's last statement its last brace is looked for.
const LONGEST_END: u32 = 50;
/// With one of these, a brace at the end of a line opens a block of statements.
const BLOCKS: [&str; 14] = [
    "case", "catch", "default", "do", "else", "for", "if", "loop", "match", "select", "switch",
    "try", "unsafe", "while",
];

/// A token, its text and its line.
type Word<'a> = (Token, &'a str, u32);

#[derive(Default)]
pub(super) struct Statement {
    pub(super) lines: (u32, u32),
    /// The names in it that may be variables.
    pub(super) names: Vec<String>,
    /// Those that it is sure to give a value.
    pub(super) sets: Vec<String>,
    /// Those that it may declare and initialise without a plain `=`.
    pub(super) initialises: Vec<String>,
    /// Those that it may write to: under a condition, or through their address.
    pub(super) may_set: Vec<String>,
    /// Those that may be left pointing to memory that is freed, or not yet written.
    pub(super) spoils: Vec<String>,
    /// Those that a `let` gives no value.
    pub(super) defers: Vec<String>,
    /// Whether it is a `let`, whose variable may come into scope only some statements later.
    pub(super) is_let: bool,
    /// The lines that run if its condition holds, unless they share a line with it.
    pub(super) body: Option<RangeInclusive<u32>>,
    pub(super) is_loop: bool,
    /// Whether it is like `if (x) return y;`.
    pub(super) may_return: bool,
    /// Whether it is `return x;`.
    pub(super) returns: bool,
}

/// A function's statements.
pub(super) struct Statements {
    pub(super) function: Function,
    pub(super) language: Language,
    /// The outer variables that it names, once a call has shown which they are.
    pub(super) outer: OnceLock<Vec<String>>,
    /// By their first lines. A line of only brackets has none.
    all: BTreeMap<u32, Statement>,
}

fn is(word: Option<&Word>, texts: &[&str]) -> bool {
    word.is_some_and(|word| texts.contains(&word.1))
}

/// The index of the bracket that closes the one at `open`.
fn closing(words: &[Word], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..words.len()).find(|&at| {
        depth += i32::from(is(words.get(at), &["(", "[", "{"]));
        depth -= i32::from(is(words.get(at), &[")", "]", "}"]));
        depth == 0
    })
}

/// For words that start with a condition or a loop: the index of its last word, and its body's lines.
fn heading(words: &[Word], has_parentheses: bool) -> Option<(usize, RangeInclusive<u32>)> {
    let mut keyword = words.iter().position(|word| !["}", "else"].contains(&word.1))?;
    if words[0].1 == "let" {
        keyword = 1 + words.iter().position(|word| ["=", ";"].contains(&word.1))?;
        (words[keyword - 1].1 == "=").then_some(())?;
    }
    is(words.get(keyword), &["if", "while", "for"]).then_some(())?;
    (words[keyword].2 == words[0].2).then_some(())?;
    let ends_line = |at: usize| words.get(at + 1).is_none_or(|next| next.2 > words[at].2);
    let mut at = keyword + 1;
    if has_parentheses {
        at = closing(words, (at..words.len()).find(|&at| words[at].1 == "(")?)?;
        if !is(words.get(at + 1), &["{"]) {
            let end = words[at..].iter().find(|word| word.1 == ";")?;
            return Some((at, words.get(at + 1)?.2..=end.2));
        }
        at += 1;
    }
    while words.get(at)?.1 != "{" || !ends_line(at) && !has_parentheses {
        // This passes over a literal's braces, but not over a body on the same line.
        let end = closing(words, at)?;
        if words[at].1 == "{" && ends_line(end) {
            return Some((at, words[at].2..=words[end].2));
        }
        at = end + 1;
    }
    Some((at, words.get(at + 1)?.2..=words[closing(words, at)? - 1].2))
}

/// Where the statement that these words start with ends. A literal or a closure is a part of it.
fn last_line(source: &Source, words: &[Word]) -> u32 {
    let last = *source.statement(words[0].2).end().max(&words[0].2);
    let own = &words[..words.partition_point(|word| word.2 <= last)];
    let opens_value = match own {
        _ if own.iter().any(|word| BLOCKS.contains(&word.1)) => false,
        [.., (_, "=", _), (_, ">", _), (_, "{", _)] => false,
        // As after a macro such as `SECTION("a")`.
        [(Token::Name, ..), (_, "(", _), .., (_, "{", _)] => {
            closing(words, 1) != Some(own.len() - 2)
        }
        [_, .., (_, "{", _)] => true,
        _ => false,
    };
    let end = closing(words, own.len() - 1).filter(|_| opens_value);
    end.map_or(last, |end| last_line(source, &words[end..]))
}

impl Statement {
    fn of(words: &[Word], language: Language, later: &[Word]) -> Self {
        let is_rust = language == Language::Rust;
        let has = |texts: &[&str]| words.iter().any(|word| texts.contains(&word.1));
        let allocates = words.iter().any(|it| it.1.ends_with("alloc") && it.1 != "calloc");
        let is_unsafe = language == Language::C
            && (allocates || has(&["free", "delete"]) || has(&["new"]) && has(&["["]));
        let mut it = Self { is_let: is(words.first(), &["let"]), ..Self::default() };
        // In `a = match b {`, the value comes only after other statements.
        let is_open =
            is(words.last(), &["{"]) && !is(words.first(), &["if", "while", "for", "}", "else"]);
        let (mut is_sure, mut depth, mut braces) = (!is_open, 0, 0);
        for (at, &(token, name, _)) in words.iter().enumerate() {
            let (before, after) =
                (|back: usize| words.get(at.wrapping_sub(back)), &words[at + 1..]);
            depth += i32::from(name == "(") - i32::from(name == ")");
            braces += i32::from(name == "{") - i32::from(name == "}" && at > 0);
            let is_past_condition = name == ")" && depth == 0 && has(&["if", "while", "for"]);
            let is_lazy = ["&", "|"].contains(&name) && is(after.first(), &[name]);
            is_sure &= !(is_past_condition || is_lazy || name == "?" || name == ";" && depth > 0);
            let is_member = is(before(1), &["."]) && !is(before(2), &["."])
                || is(before(1), &[">"]) && is(before(2), &["-"]);
            let is_called = language != Language::C
                && is(after.first(), &["(", "!"])
                && !is(after.get(1), &["="]);
            let is_path = after.len() > 1 && after[0].1 == ":" && after[1].1 == ":";
            if token != Token::Name && !["self", "this"].contains(&name)
                || is_member
                || is_path
                || is_called
            {
                continue;
            }
            let is_assigned = is(after.first(), &["="]) && !is(after.get(1), &["="]);
            let is_through = is(before(1), &["*"])
                && before(2).is_none_or(|it| it.0 == Token::Mark && !",*>".contains(it.1));
            // After a type, these start an initialiser: `int a[] = {`, `Cart cart(`, `auto item :`.
            let is_filled = is(after.first(), &["["])
                && is(closing(after, 0).and_then(|end| after.get(end + 1)), &["="]);
            let is_initialised = match language {
                Language::Go => {
                    has(&["var"]) || after.windows(2).any(|it| (it[0].1, it[1].1) == (":", "="))
                }
                _ => is_filled || is(after.first(), &["(", "{", ":"]),
            };
            let is_lent = is(before(1), &["&"]) || is(before(1), &["mut"]) && is(before(2), &["&"]);
            // A value that has been moved is never named again.
            let is_moved = is(after.first(), &[",", ")", ";", "}", "{"]) && !is_lent
                || is(after.first(), &["."])
                    && (after.get(1).is_some_and(|it| it.1.starts_with("into"))
                        || name != "self" && !has(&["="]) && later.iter().all(|it| it.1 != name));
            let lists = [
                (true, &mut it.names),
                (is_sure && braces <= 0 && is_assigned && !is_through, &mut it.sets),
                (is_initialised, &mut it.initialises),
                (language != Language::Go && (is_lent || is_assigned), &mut it.may_set),
                (is_unsafe || is_rust && is_moved, &mut it.spoils),
                (it.is_let && !has(&["="]), &mut it.defers),
            ];
            for (_, list) in lists.into_iter().filter(|(holds, _)| *holds) {
                list.extend(Some(name.to_owned()).filter(|name| !list.contains(name)));
            }
        }
        it
    }
}

impl Statements {
    pub(super) fn new(root: &Path, language: Language, target: &Target, text: &str) -> Self {
        let source = Source::new(&target.file, text);
        let has_parentheses = language == Language::C;
        let on = |line: u32| source.tokens(line).iter().map(move |&(it, text)| (it, text, line));
        // The coverage may know only the lines of its statements, without its last brace.
        let mut words = Vec::from_iter((target.first..=target.last + LONGEST_END).flat_map(on));
        let braces =
            |open: usize| Some((open, closing(&words, open).filter(|_| words[open].1 == "{")?));
        let is_body = |&(open, end): &(usize, usize)| end > open + 1 && words[end].2 >= target.last;
        let starts = (0..words.len()).take_while(|&at| words[at].2 <= target.last);
        let braces = starts.filter_map(braces).find(is_body);
        let end = braces.map_or(target.last, |(_, end)| words[end].2);
        words.retain(|word| word.2 <= end);
        let (mut at, mut all) = (braces.map_or(0, |(open, _)| open + 1), BTreeMap::new());
        // What is only borrowed cannot be moved.
        let borrowed = words[..at].windows(3).filter_map(|it| match [it[0].1, it[1].1, it[2].1] {
            [name, ":", "&"] | ["&", "mut", name] => Some(name),
            _ => None,
        });
        let borrowed = Vec::from_iter(borrowed);
        let body = words.get(at).map_or(target.first, |word| word.2);
        while let Some(&(_, _, first)) = words.get(at) {
            let heading = heading(&words[at..], has_parentheses);
            let last = match &heading {
                Some((end, _)) => words[at + end].2,
                None => last_line(&source, &words[at..]),
            };
            let (own, later) = words[at..].split_at(words[at..].partition_point(|it| it.2 <= last));
            at += own.len();
            if own.iter().any(|word| word.0 != Token::Mark && word.1 != "else") {
                let has = |text: &str| own.iter().any(|word| word.1 == text);
                let mut statement = Statement {
                    lines: (first, last),
                    is_loop: has("for") || has("while"),
                    may_return: heading.is_some() && has("if") && has("return"),
                    returns: is(own.first(), &["return"]) && is(own.last(), &[";"]),
                    // A counter leaves its scope with its loop, so what ended that cannot be shown.
                    body: heading.map(|(_, body)| body).filter(|body| {
                        *body.start() > last && !body.is_empty() && !(has("for") && has(";"))
                    }),
                    ..Statement::of(own, language, later)
                };
                statement.spoils.retain(|name| !borrowed.contains(&&**name));
                all.insert(first, statement);
            }
        }
        let Target { first, ref lines, ref file, .. } = *target;
        let function =
            Function { file: root.join(file), first, body, last: end, lines: lines.clone() };
        Self { function, language, outer: OnceLock::new(), all }
    }

    pub(super) fn at(&self, line: u32) -> Option<&Statement> {
        self.all.range(..=line).next_back().map(|(_, it)| it).filter(|it| line <= it.lines.1)
    }

    /// Every name that may be an outer variable.
    pub(super) fn names(&self) -> Vec<&str> {
        if let Some(known) = self.outer.get() {
            return known.iter().map(String::as_str).collect();
        }
        let mut names = Vec::from_iter(self.all.values().flat_map(|it| &it.names).map(|it| &**it));
        names.sort_unstable();
        names.dedup();
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: &str, text: &str) -> Statements {
        let language = match file {
            "a.rs" => Language::Rust,
            "a.go" => Language::Go,
            _ => Language::C,
        };
        let (file, function, last) = (file.into(), "f".into(), text.lines().count() as u32);
        Statements::new(
            "".as_ref(),
            language,
            &Target { file, function, first: 1, last, lines: vec![] },
            text,
        )
    }

    #[test]
    fn only_an_assignment_that_is_sure_to_run_sets_a_variable() {
        for (statement, set) in [
            ("int a, b = 1, *c = &a;", "b c"),
            ("a[0] = 1;", ""),
            ("*a = b == 1;", ""),
            ("a.b = c->d = 1;", ""),
            ("if (a) b = 1;", ""),
            ("auto a = [&] {\nb = 1;\n};", "a"),
            ("while ((a = next) && (b = next)) ;", "a"),
            ("for (a = 0; a < 1; b = 1) c = 1;", "a"),
        ] {
            let function = read("a.cpp", &format!("void f()\n{{\n{statement}\n}}"));
            assert_eq!(function.at(3).unwrap().sets.join(" "), set, "{statement}");
        }
        let function = read("a.cpp", "void f() {\nint a[2] = {1, 2}, b[2], c(3), d;\n}");
        assert_eq!(function.at(2).unwrap().initialises, ["a", "c"]);
    }

    #[test]
    fn a_condition_has_the_lines_of_its_body() {
        let c = read(
            "a.c",
            "int f(int a,\n int b) {\nif (a &&\n b)\n a++;\nelse if (b) {\n b++;\n} else\n b--;\nif (a) return 1;\n}",
        );
        assert_eq!(c.function.body, 3);
        let bodies = [4, 5, 6, 10].map(|line| c.at(line).unwrap().body.clone());
        assert_eq!(bodies, [Some(5..=5), None, Some(7..=7), None]);
        assert!(c.at(8).is_none() && c.at(10).unwrap().may_return);
        let go = read("a.go", "func f() {\nfor range []int{1} {\n g()\n}\nif a {\n g()\n}\n}");
        assert_eq!(go.at(2).unwrap().body, Some(3..=3));
        assert_eq!(go.at(5).unwrap().lines, (5, 5));
    }

    #[test]
    fn a_value_that_may_have_been_moved_is_not_looked_at() {
        let rust =
            read("a.rs", "fn f(e: &mut E) {\na.push(b);\nc.finish();\nsort(&mut d, e);\n(a, d)\n}");
        let spoiled = [2, 3, 4].map(|line| rust.at(line).unwrap().spoils.join(" "));
        assert_eq!(spoiled, ["b", "c", ""]);
    }
}
