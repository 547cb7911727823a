//! Makes the loops of a test file report their rounds to the hook, in a copy for the overlay.
//!
//! Every change stays within its line. A loop reports if its body may fail the test.

use std::collections::BTreeSet;
use std::ops::Range;

use super::tokens::Tokens;

/// The methods of a test that check nothing.
const NO_CHECKS: [&str; 10] =
    ["Cleanup", "Context", "Helper", "Log", "Logf", "Name", "Setenv", "Skip", "Skipf", "TempDir"];

struct Loop<'a> {
    label: Option<&'a str>,
    variables: Vec<&'a str>,
    /// The tokens between its braces.
    body: Range<usize>,
}

impl<'a> Loop<'a> {
    /// The loop whose `for` is at `index`, if a statement may be put after it.
    fn at(tokens: &Tokens<'a>, index: usize) -> Option<Self> {
        let close = |open: usize| tokens.0[open].closed_by;
        // The braces of a literal in the header are followed by more of the header.
        let is_last = |at: usize| tokens.ends_line(at) || [";", "}"].contains(&tokens.text(at + 1));
        let open = tokens.beside(index).find(|&at| tokens.text(at) == "{" && is_last(close(at)))?;
        let header = Vec::from_iter(tokens.beside(index + 1).take_while(|&at| at < open));
        let words = Vec::from_iter(header.iter().map(|&at| tokens.text(at)));
        let has_all_clauses =
            words.contains(&"range") || words.iter().filter(|&&word| word == ";").count() == 2;
        let next = tokens.text(close(open) + 1);
        if next == ";" && !has_all_clauses {
            return None;
        }
        // A function may end with an endless loop, and no `return`.
        let has_no_condition = words.is_empty() || words.windows(2).any(|pair| pair == [";", ";"]);
        if has_no_condition && ["}", ";", "case", "default"].contains(&next) {
            return None;
        }
        let declared = header.iter().position(|&at| tokens.spell(at, ": =")).unwrap_or(0);
        let variables = words[..declared].iter().copied().filter(|word| !["_", ","].contains(word));
        let is_labelled = index >= 2 && tokens.text(index - 1) == ":";
        Some(Self {
            label: is_labelled.then(|| tokens.text(index - 2)),
            variables: variables.collect(),
            body: open + 1..close(open),
        })
    }

    /// Whether each round is checked by itself, and is neither a subtest nor left running.
    fn has_cases(&self, tokens: &Tokens<'_>, checkers: &BTreeSet<&str>) -> bool {
        let is_checker =
            |&at: &usize| checkers.contains(tokens.text(at)) && tokens.text(at - 1) != ".";
        let uses = self.body.clone().filter(is_checker);
        let methods = Vec::from_iter(
            uses.map(|at| if tokens.text(at + 1) == "." { tokens.text(at + 2) } else { "" }),
        );
        methods.iter().any(|method| !NO_CHECKS.contains(method))
            && !methods.contains(&"Run")
            && self.body.clone().all(|at| tokens.text(at) != "go")
    }

    /// The statements of its body that jump past its end.
    fn exits(&self, tokens: &Tokens<'_>) -> Vec<usize> {
        let is_inner = |label: &str| {
            let declares = |at: usize| tokens.text(at) == label && tokens.text(at + 1) == ":";
            self.body.clone().any(declares)
        };
        let (mut exits, mut at) = (Vec::new(), self.body.start);
        while at < self.body.end {
            let label = tokens.text(at + 1);
            let has_label = !tokens.ends_line(at) && tokens.0[at + 1].is_name;
            match tokens.text(at) {
                "func" => at = tokens.body_of_function(at).map_or(at, |it| tokens.0[it].closed_by),
                "return" => exits.push(at),
                "break" | "continue" if self.label == Some(label) => {}
                "break" | "continue" | "goto" if has_label && !is_inner(label) => exits.push(at),
                _ => {}
            }
            at += 1;
        }
        exits
    }
}

/// The names through which the file's code can fail a test: the tests themselves, the suites whose
/// methods are tests, and the functions and assertion objects that are made from those.
fn checkers<'a>(tokens: &Tokens<'a>) -> BTreeSet<&'a str> {
    let mut names = BTreeSet::from(["panic"]);
    for (at, token) in tokens.0.iter().enumerate().filter(|(_, token)| token.is_name) {
        let is_test = ["* testing . T", "testing . TB"].iter().any(|it| tokens.spell(at + 1, it));
        let is_suite = at >= 2
            && tokens.spell(at - 2, "func (")
            && tokens.text(tokens.0[at - 1].closed_by + 1).starts_with("Test");
        let mentions = |open: usize| {
            (open..tokens.0[open].closed_by).any(|inner| names.contains(tokens.text(inner)))
        };
        let is_made = tokens.spell(at + 1, ": =")
            && match tokens.text(at + 3) {
                "func" => tokens.body_of_function(at + 3).is_some_and(mentions),
                _ => {
                    tokens.text(at + 5).starts_with("New")
                        && tokens.text(at + 6) == "("
                        && names.contains(tokens.text(at + 7))
                }
            };
        if (is_test || is_suite || is_made) && token.text != "_" {
            names.insert(token.text);
        }
    }
    names
}

/// The source with its loops reporting, if any does. `tag` is a word that no other file of the
/// package has.
pub(super) fn with_rounds(source: &str, tag: &str) -> Option<String> {
    let tokens = Tokens::of(source);
    let checkers = checkers(&tokens);
    let loops = (0..tokens.0.len()).filter(|&at| tokens.text(at) == "for");
    let loops = loops.filter_map(|at| Loop::at(&tokens, at));
    let loops = Vec::from_iter(loops.filter(|it| it.has_cases(&tokens, &checkers)));
    let package = tokens.0.iter().position(|token| token.text == "package")?;
    let name = tokens.0.get(package + 1).filter(|_| !loops.is_empty())?;

    let import = "; import crosstabTesting \"testing\"".to_owned();
    let mut insertions = vec![(name.at + name.text.len(), import)];
    let mut declarations = String::new();
    for (number, found) in loops.iter().enumerate() {
        let own = format!("crosstabLoop{tag}_{number}");
        declarations += &format!("\nvar {own} crosstabTesting.CrosstabLoop");
        let variables = Vec::from_iter(found.variables.iter().map(|it| format!("\"{it}\", {it}")));
        // The variables are copied only if they are wanted, so that a muted loop allocates nothing.
        let round = format!(" if {own}.IsWanted() {{ {own}.Round({}) }};", variables.join(", "));
        insertions.push((tokens.0[found.body.start - 1].at + 1, round));
        let exits = found.exits(&tokens).into_iter();
        insertions.extend(exits.map(|at| (tokens.0[at].at, format!(" {own}.Leave(); "))));
        insertions.push((tokens.0[found.body.end].at + 1, format!("; {own}.Leave()")));
    }
    insertions.sort_by_key(|(at, _)| *at);
    let (mut text, mut copied) = (String::new(), 0);
    for (at, insertion) in insertions {
        text += &source[copied..at];
        text += &insertion;
        copied = at;
    }
    Some(text + &source[copied..] + &declarations)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The body of a test after rewriting, with `<` for the start of a round and `>` for leaving.
    fn marked(body: &str) -> String {
        let source = format!("package p\nfunc TestA(t *testing.T) {{\n{body}\n}}");
        let text = with_rounds(&source, "").unwrap_or(source);
        let start =
            regex_lite::Regex::new(r" if \w+\.IsWanted\(\) \{ \w+\.Round\((.*?)\) \};").unwrap();
        let leave = regex_lite::Regex::new(r"; \w+\.Leave\(\)| \w+\.Leave\(\); ").unwrap();
        let text = leave.replace_all(&start.replace_all(&text, "<$1"), ">").into_owned();
        text.split_once("T) {\n").unwrap().1.rsplit_once("\n}").unwrap().0.to_owned()
    }

    #[test]
    fn a_checked_loop_reports_its_rounds_and_every_way_out() {
        for expected in [
            "for _, c := range []struct{ a int }{{1},\n{2}} {<\"c\", c t.Error(c) }>",
            "for i, j := 0, 1; i != j; i++ {<\"i\", i, \"j\", j same(t, `}\nfor\n`, '{') }>; f()",
            "for s.Scan() {<\nif f(func() int { return 1 }) { >return }\nt.Fail()\n}> // for",
            "out: for range a {< for range b {< t.Fail(); >continue out }>; break out }>",
            "is := is.New(t)\nfor range a {< is.True(f()) }>",
            "same := func() { t.Fail() }\nfor range a {< same() }>",
            "for {< t.Fail(); break }>\nf()",
        ] {
            let plain = regex_lite::Regex::new(r#"<("\w", \w(, )?)*|>"#).unwrap();
            assert_eq!(marked(&plain.replace_all(expected, "")), expected);
        }
    }

    #[test]
    fn other_loops_stay_as_they_are() {
        for body in [
            "for _, c := range a { sum += f(c); t.Log(c) }\nt.Error(sum)",
            "for _, c := range a { t.Run(c, func(t *testing.T) { t.Fail() }) }",
            "for range a { go func() { t.Fail() }() }",
            "for { t.Fail() }",
            "for x := []int{1}; f(x); x = nil { t.Fail() }",
            "for range a { t.Fail() ",
        ] {
            assert_eq!(marked(body), body);
        }
    }
}
