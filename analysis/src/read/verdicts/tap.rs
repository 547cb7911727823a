//! The Test Anything Protocol, up to version 14.
//!
//! Subtests are indented. They come before their parent's line, or in Vitest and Test2, after it in
//! braces. A parent only sums them up, so leaves alone are tests. A `TODO` counts as skipped: it was
//! expected to fail, or in node and Vitest, has no body.

use super::log;
use super::totals::Totals;
use crate::base::codes::Code;
use crate::base::input::Input;
use crate::base::problem::{Problem, Result, count};
use crate::model::Verdict;
use crate::read::{Format, Head, Read, Reader, Role, TestResult};

pub(super) const FORMAT: Format =
    Format { name: "TAP", role: Role::Other, recognise, read: Read::Each(read) };

fn recognise(head: &Head<'_>) -> bool {
    let lines = || {
        let may_count = |line: &&[u8]| {
            ["ok", "not", "TAP", "1.."].iter().any(|it| line.starts_with(it.as_bytes()))
        };
        head.lines().filter(may_count).map(log::line)
    };
    let is_point = |line: String| line.starts_with("ok ") || line.starts_with("not ok");
    let is_frame = |line: String| {
        let is_first = line.strip_prefix("not ").unwrap_or(&line).starts_with("ok 1 ");
        line.starts_with("TAP version") || plan(&line).is_some() || is_first
    };
    head.first_line().starts_with(b"TAP version") || lines().any(is_point) && lines().any(is_frame)
}

pub(in crate::read) fn plan(line: &str) -> Option<usize> {
    line.strip_prefix("1..")?.split([' ', '#']).next()?.parse().ok()
}

/// A line that starts with `ok` or `not ok`.
pub(in crate::read) struct Point {
    pub name: String,
    pub verdict: Verdict,
    is_todo: bool,
}

#[derive(PartialEq)]
enum Directive {
    Skip,
    Todo,
    Timing,
}

/// What the text after a `#` is, if it is no part of the name.
fn directive(text: &str) -> Option<Directive> {
    let word = text.trim_start().split([' ', '\t', ':']).next()?.to_ascii_lowercase();
    match word.as_str() {
        "skip" | "skipped" | "skipping" => Some(Directive::Skip),
        "todo" => Some(Directive::Todo),
        "timeout" if text.starts_with(' ') => Some(Directive::Timing),
        _ => word.starts_with("time=").then_some(Directive::Timing),
    }
}

impl Point {
    pub(in crate::read) fn parse(line: &str, number: usize) -> Option<Self> {
        let failed = line.starts_with("not ");
        let rest = line.strip_prefix(if failed { "not ok" } else { "ok" })?;
        if !rest.is_empty() && !rest.starts_with([' ', '\t']) {
            return None;
        }
        let rest = rest.trim_start();
        let unnumbered = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_numbered = unnumbered.is_empty() || unnumbered.starts_with([' ', '\t']);
        let rest = if is_numbered { unnumbered.trim_start() } else { rest };
        let mut chars = rest.strip_prefix("- ").unwrap_or(rest).chars();
        let (mut name, mut directives) = (String::new(), Vec::new());
        while let Some(c) = chars.next() {
            let after = chars.as_str();
            // With no space on either side, as in `Array#skip`, it is part of a name.
            let stands_apart =
                || name.is_empty() || name.ends_with([' ', '\t']) || after.starts_with(' ');
            if c == '\\' && after.starts_with(['#', '\\']) {
                name.extend(chars.next());
            } else if c == '#' && stands_apart() && directive(after).is_some() {
                directives.extend(after.split('#').filter_map(directive));
                break;
            } else {
                name.push(c);
            }
        }
        let is_todo = directives.contains(&Directive::Todo);
        let verdict = match failed {
            _ if is_todo || directives.contains(&Directive::Skip) => Verdict::Skipped,
            true => Verdict::Failed,
            false => Verdict::Passed,
        };
        let name = if name.trim().is_empty() { number.to_string() } else { name.trim().into() };
        Some(Self { name, verdict, is_todo })
    }
}

/// A test, as long as no subtests of it turn up.
struct Leaf {
    /// The indentation of its outermost parent so far.
    indent: usize,
    is_todo: bool,
    result: TestResult,
}

/// The points at one indentation, and the plan for them.
struct Scope {
    indent: usize,
    /// The number of tests, and the plan's line.
    planned: Option<(usize, u64)>,
    points: usize,
}

#[derive(Default)]
struct State {
    leaves: Vec<Leaf>,
    /// The leaves whose line opened a brace that is not closed yet.
    braced: Vec<usize>,
    scopes: Vec<Scope>,
    /// The indentation of the YAML block that is open.
    yaml: Option<usize>,
    /// Whether diagnostics belong to the last leaf.
    last_is_leaf: bool,
    /// How many points failed, parents too, and how many of them have no subtests.
    failed_points: usize,
    failed_leaves: usize,
    /// The failures that the closing comments of node, tape and Mocha count.
    stated_failures: Option<usize>,
    warnings: Vec<Problem>,
}

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    let mut state = State::default();
    input.lines(|number, line| state.line(number, &log::line(line)))?;
    state.close_braces(0);
    state.close_scopes(0);
    let mut totals = Totals::default();
    let failed =
        state.leaves.iter().filter(|leaf| leaf.result.test.verdict == Verdict::Failed).count();
    let allowed = state.failed_leaves.min(failed)..=state.failed_points;
    totals.within("failed", state.stated_failures, failed, allowed);
    state.warnings.into_iter().chain(totals.warning()).for_each(|warning| reader.warn(warning));

    // A name may end like a timing by chance, but not every name will.
    let ran = || {
        state
            .leaves
            .iter()
            .map(|leaf| &leaf.result.test)
            .filter(|test| test.verdict != Verdict::Skipped)
    };
    let are_timed = ran().all(|test| without_timing(&test.name).is_some());
    for Leaf { mut result, .. } in state.leaves {
        if let Some(mut other) = without_timing(&result.test.name).map(String::from) {
            if are_timed {
                std::mem::swap(&mut result.test.name, &mut other);
            }
            result.aliases.push(other);
        }
        result.test.message = message(&result.test.stack).unwrap_or_default().into();
        reader.add_result(result)?;
    }
    Ok(())
}

impl State {
    fn line(&mut self, number: u64, line: &str) -> Result<()> {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        self.yaml = self.yaml.filter(|&opened| {
            (indent > 0 || text.is_empty()) && (text != "..." || indent > opened)
        });
        if self.yaml.is_some() || text.starts_with('#') && !text.starts_with("# Subtest") {
            self.diagnostic(text, indent);
        } else if text == "---" && indent > 0 {
            self.yaml = Some(indent);
        } else if text == "{" && self.last_is_leaf {
            self.open_brace();
        } else if text == "}" {
            self.close_braces(indent);
        } else if let Some(point) =
            Point::parse(text, self.scopes.first().map_or(0, |scope| scope.points) + 1)
        {
            let opens = text.ends_with('{') || point.name.ends_with(" {");
            self.point(point, indent)?;
            if opens && self.last_is_leaf {
                self.open_brace();
            }
        } else if let Some(tests) = plan(text) {
            // Several files' output may follow one another, each with its plan.
            let scope = self.scope(indent)?;
            scope.planned =
                Some((scope.planned.map_or(0, |(before, _)| before).saturating_add(tests), number));
            self.last_is_leaf = false;
        } else if text.starts_with("Bail out!") {
            let cause = "the run bailed out, so later tests are missing";
            self.warnings.push(Problem::new(cause, "Mend the cause and run it again.").at(number));
        }
        Ok(())
    }

    fn diagnostic(&mut self, text: &str, indent: usize) {
        let total = ["# fail ", "# cancelled "].iter().find_map(|word| text.strip_prefix(word));
        if let Some(total) =
            total.filter(|_| indent == 0).and_then(|total| total.trim().parse().ok())
        {
            self.stated_failures =
                Some(self.stated_failures.unwrap_or(0usize).saturating_add(total));
        } else if let Some(leaf) = self.leaves.last_mut().filter(|_| self.last_is_leaf)
            && leaf.result.test.verdict == Verdict::Failed
        {
            leaf.result
                .test
                .stack
                .extend([text.strip_prefix('#').unwrap_or(text).trim_start(), "\n"]);
        }
    }

    fn point(&mut self, point: Point, indent: usize) -> Result<()> {
        self.close_braces(indent);
        self.scope(indent)?.points += 1;
        let first_child =
            self.leaves.iter().rposition(|leaf| leaf.indent <= indent).map_or(0, |at| at + 1);
        let failed = usize::from(point.verdict == Verdict::Failed);
        self.failed_points += failed;
        self.failed_leaves += if first_child == self.leaves.len() { failed } else { 0 };
        let result = TestResult::new(point.name, point.verdict);
        self.last_is_leaf =
            self.adopt(Leaf { indent, is_todo: point.is_todo, result }, first_child);
        Ok(())
    }

    /// Makes the leaves from `first_child` on the subtests of `parent`, and says whether the parent
    /// is a test too: it is if it has no subtests, or failed while none of them did.
    fn adopt(&mut self, parent: Leaf, first_child: usize) -> bool {
        let children = &mut self.leaves[first_child..];
        let is_explained =
            children.iter().any(|child| child.result.test.verdict == Verdict::Failed);
        let is_test =
            children.is_empty() || parent.result.test.verdict == Verdict::Failed && !is_explained;
        for Leaf { indent, result, .. } in children {
            let qualified = format!("{} > {}", parent.result.test.name, result.test.name);
            result.aliases.push(std::mem::replace(&mut result.test.name, qualified));
            *indent = parent.indent;
            if parent.is_todo && result.test.verdict == Verdict::Failed {
                result.test.verdict = Verdict::Skipped;
            }
        }
        self.leaves.extend(is_test.then_some(parent));
        is_test
    }

    fn open_brace(&mut self) {
        let last = self.leaves.len() - 1;
        self.braced.extend((self.braced.last() != Some(&last)).then_some(last));
    }

    /// Ends the braces that were opened at this indentation or deeper.
    fn close_braces(&mut self, indent: usize) {
        while let Some(at) = self.braced.pop_if(|at| self.leaves[*at].indent >= indent) {
            // With no subtests after it, the brace was part of the name.
            if at + 1 < self.leaves.len() {
                let mut parent = self.leaves.remove(at);
                let test = &mut parent.result.test;
                test.name.truncate(test.name.strip_suffix(" {").unwrap_or(&test.name).len());
                self.failed_leaves =
                    self.failed_leaves.saturating_sub((test.verdict == Verdict::Failed).into());
                self.last_is_leaf = self.adopt(parent, at);
            }
        }
    }

    fn scope(&mut self, indent: usize) -> Result<&mut Scope> {
        /// Each level repeats the names below it, so memory grows with the square of this.
        const DEPTH: usize = 64;
        self.close_scopes(indent + 1);
        if self.scopes.last().is_none_or(|scope| scope.indent < indent) {
            self.scopes.push(Scope { indent, planned: None, points: 0 });
        }
        match self.scopes.len() {
            ..=DEPTH => Ok(self.scopes.last_mut().expect("one was just pushed if there was none")),
            _ => Err(Problem::too_large("the nesting of subtests", DEPTH)),
        }
    }

    /// Checks the plans at this indentation and deeper.
    fn close_scopes(&mut self, indent: usize) {
        while let Some(scope) = self.scopes.pop_if(|scope| scope.indent >= indent) {
            if let Some((planned, line)) =
                scope.planned.filter(|&(planned, _)| planned != scope.points)
            {
                let (planned, points) = (count(planned, "test"), count(scope.points, "result"));
                let cause = format!("the plan is for {planned}, but there are {points}");
                self.warnings.push(Problem::coded(Code::PlanNotMet, cause).at(line));
            }
        }
    }
}

/// The name without what `bats --timing` adds: `in 12ms`, `in 1sec` or `# in 12 ms`.
fn without_timing(name: &str) -> Option<&str> {
    let (name, time) = name.rsplit_once(" in ")?;
    let number = ["ms", "sec"].iter().find_map(|unit| time.strip_suffix(unit))?;
    number.trim_end().parse::<u64>().ok().map(|_| name.strip_suffix(" #").unwrap_or(name))
}

/// The `message` or `error` of a YAML block.
fn message(block: &str) -> Option<&str> {
    let mut lines = block.lines();
    let value = lines.find_map(|line| {
        let value = line.strip_prefix("message:").or_else(|| line.strip_prefix("error:"))?.trim();
        (!value.is_empty()).then_some(value)
    })?;
    if value.starts_with(['|', '>']) { lines.next() } else { Some(value.trim_matches(['\'', '"'])) }
}
