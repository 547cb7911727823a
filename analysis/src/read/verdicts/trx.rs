//! Visual Studio's TRX, as `dotnet test --logger trx` writes it, after vstest's `TrxLogger.cs`.
//!
//! A result has only a display name, and its class is in a definition elsewhere in the file. A
//! data-driven test holds a result for each row, and those alone count.

use foldhash::HashMap;

use super::totals::{Totals, outside_tests, with};
use crate::base::codes::Code;
use crate::base::input::Input;
use crate::base::problem::{Problem, Result, quoted};
use crate::model::Verdict;
use crate::read::xml::{self, Node, Tag};
use crate::read::{Format, Read, Reader, Role, TestResult};

pub(super) const FORMAT: Format = Format {
    name: "TRX",
    role: Role::Other,
    recognise: |head| head.is_xml("TestRun"),
    read: Read::Each(read),
};

/// A result whose element is still open.
struct Open {
    definition: String,
    result: TestResult,
    /// How many results were complete when it opened. Those after them are its rows.
    first_row: usize,
}

#[derive(Default)]
struct State {
    open: Vec<Open>,
    results: Vec<TestResult>,
    /// The id of each result's definition.
    definitions: Vec<String>,
    /// The class and the method of each definition, and the id of the one that is open.
    methods: HashMap<String, (String, String)>,
    definition: String,
    /// How many results only sum up their rows: those that passed, and those that failed.
    parents: (usize, usize),
    /// The element whose text is being read.
    within: String,
    has_failed: bool,
    was_aborted: bool,
    /// What the run says of itself: each text, and whether it is an error.
    infos: Vec<(String, bool)>,
    passed: Option<usize>,
    failed: Option<usize>,
}

fn is_result(name: &str) -> bool {
    name.ends_with("TestResult") || name == "TestResultAggregation"
}

fn verdict(tag: &Tag<'_>) -> Result<Verdict> {
    // The writer leaves out an attribute that has its default value, which here is Error.
    match tag.get("outcome").as_deref().unwrap_or("Error") {
        "Passed" | "PassedButRunAborted" | "Completed" | "Warning" => Ok(Verdict::Passed),
        "Failed" | "Error" | "Timeout" | "Aborted" => Ok(Verdict::Failed),
        "NotExecuted" | "Inconclusive" | "NotRunnable" | "Pending" | "InProgress"
        | "Disconnected" => Ok(Verdict::Skipped),
        other => Err(Problem::new(
            format!("{} is not an outcome of TRX", quoted(other)),
            "Give the results as JUnit XML.",
        )),
    }
}

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    let mut state = State::default();
    xml::walk(input, |node| state.node(node))?;
    let [passed, failed] =
        [Verdict::Passed, Verdict::Failed].map(|verdict| with(verdict, &state.results));
    let mut totals = Totals::default();
    totals.within("passed", state.passed, passed, passed..=passed + state.parents.0);
    totals.within("failed", state.failed, failed, failed..=failed + state.parents.1);
    reader.warn_if(totals.warning());
    reader.warn_if(state.trouble(failed));

    for (mut result, definition) in state.results.into_iter().zip(state.definitions) {
        if let Some((class, method)) = state.methods.get(&definition) {
            // xUnit shows a test by its full name, and NUnit and MSTest by its own.
            let shown = std::mem::take(&mut result.test.name);
            let own =
                shown.strip_prefix(class).and_then(|own| own.strip_prefix('.')).unwrap_or(&shown);
            result.test.name = format!("{class}.{own}");
            result.aliases.push(own.into());
            if !own.starts_with(method.as_str()) && !method.starts_with(class) {
                result.aliases.extend([format!("{class}.{method}"), method.clone()]);
            }
        }
        for text in [&mut result.test.message, &mut result.test.stack] {
            *text = text.trim().into();
        }
        reader.add_result(result)?;
    }
    Ok(())
}

impl State {
    /// What went wrong besides the tests' failures. After a crash, the totals agree with the results.
    fn trouble(&self, failed: usize) -> Option<Problem> {
        fn first_line((text, _): &(String, bool)) -> Option<&str> {
            text.lines().map(str::trim).find(|line| !line.is_empty())
        }
        let errors = self.infos.iter().filter(|(_, is_error)| *is_error).filter_map(first_line);
        // xUnit repeats each failure here. The other texts are in the user's language.
        let errors = Vec::from_iter(errors.filter(|line| !line.ends_with("[FAIL]")));
        let abortion = errors.iter().find(|line| line.contains("run was aborted"));
        if self.was_aborted || abortion.is_some() {
            let said = abortion.map(|line| format!(": {}", quoted(line))).unwrap_or_default();
            let cause = format!(
                "the run was aborted, so the test that was running and all after it are missing{said}"
            );
            return Some(Problem::coded(Code::PlanNotMet, cause));
        }
        let is_unexplained = self.has_failed && failed == 0;
        let other = || self.infos.iter().find_map(first_line).unwrap_or("the run");
        outside_tests(errors.first().copied().or(is_unexplained.then(other)))
    }

    fn node(&mut self, node: Node<'_>) -> Result<()> {
        match node {
            Node::Open(tag) => return self.open(&tag),
            Node::Text(text) => match (self.within.as_str(), self.open.last_mut()) {
                ("Message", Some(open)) => open.result.test.message.push_str(text),
                ("StackTrace", Some(open)) => open.result.test.stack.push_str(text),
                ("Text", None) => {
                    self.infos.last_mut().into_iter().for_each(|it| it.0.push_str(text))
                }
                _ => {}
            },
            Node::Close(name) => {
                self.within.clear();
                if let Some(open) = self.open.pop_if(|_| is_result(name)) {
                    self.close(open);
                }
            }
        }
        Ok(())
    }

    fn open(&mut self, tag: &Tag<'_>) -> Result<()> {
        self.within = tag.name.into();
        let text = |key| tag.get(key).unwrap_or_default().into_owned();
        match tag.name {
            name if is_result(name) => {
                let result = TestResult::new(tag.need("testName")?, verdict(tag)?);
                self.open.push(Open {
                    definition: text("testId"),
                    result,
                    first_row: self.results.len(),
                });
            }
            "UnitTest" => self.definition = text("id"),
            "TestMethod" => {
                // Older versions add the assembly after a comma.
                let class = text("className").split(", ").next().unwrap_or_default().into();
                self.methods.insert(self.definition.clone(), (class, text("name")));
            }
            "ResultSummary" => {
                self.has_failed = verdict(tag).is_ok_and(|run| run == Verdict::Failed);
                self.was_aborted = matches!(&*text("outcome"), "Aborted" | "Timeout");
            }
            "RunInfo" => {
                let is_error = verdict(tag).is_ok_and(|info| info == Verdict::Failed);
                self.infos.push((String::new(), is_error));
            }
            "Counters" => {
                self.passed = tag.sum(&["passed", "passedButRunAborted", "completed", "warning"]);
                self.failed = tag.sum(&["failed", "error", "timeout", "aborted"]);
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, Open { definition, mut result, first_row }: Open) {
        let (rows, verdict) = (&self.results[first_row..], result.test.verdict);
        if rows.is_empty() || verdict == Verdict::Failed && with(Verdict::Failed, rows) == 0 {
            if verdict != Verdict::Failed {
                result.test.message.clear();
            }
            self.results.push(result);
            self.definitions.push(definition);
        } else {
            self.parents.0 += usize::from(verdict == Verdict::Passed);
            self.parents.1 += usize::from(verdict == Verdict::Failed);
        }
    }
}
