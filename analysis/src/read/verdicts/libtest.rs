//! What `cargo test` prints, with `-q` or without, and with `--format json`.
//!
//! A test is its binary and its name, and only cargo's `Running` lines, on standard error, name
//! the binary.

use super::totals::{Totals, with};
use crate::base::codes::Code;
use crate::base::input::{Input, decode};
use crate::base::paths;
use crate::base::problem::{Problem, Result};
use crate::lang::libtest::{self, Case, Ended, Run};
use crate::model::Verdict;
use crate::read::{Format, Head, Read, Reader, Role, TestResult};

pub(super) const FORMAT: Format =
    Format { name: "libtest output", role: Role::Other, recognise, read: Read::Each(read) };

fn recognise(head: &Head<'_>) -> bool {
    let is_json = |line: &[u8]| line.starts_with(b"{") && line.ends_with(b"}");
    head.has("running ")
        && head.lines().any(|line| line.starts_with(b"running ") && starts_run(&decode(line)))
        && (head.has("test result: ")
            || head.has(" ... ") && head.lines().any(|line| line.starts_with(b"test ")))
        || head.has("\"test_count\"") && head.has("\"suite\"") && head.lines().any(is_json)
}

fn starts_run(line: &str) -> bool {
    libtest::planned(line).is_some()
}

impl From<Ended> for Verdict {
    fn from(ended: Ended) -> Self {
        match ended {
            Ended::Passed => Self::Passed,
            Ended::Failed => Self::Failed,
            Ended::Ignored | Ended::Measured => Self::Skipped,
        }
    }
}

/// The name in `Running tests/fines.rs (target/debug/deps/fines-585cfb5e3c2ad596)`.
fn binary(running: &str) -> String {
    let path = paths::normalise(running.rsplit_once('(').map_or(running, |(_, path)| path));
    let name = paths::file_name(&path);
    name.rsplit_once('-').map_or(name, |(name, _hash)| name).into()
}

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    // The run's binary and first line, and the binary that Cargo has named since.
    let (mut run, mut program, mut started) = (Run::default(), String::new(), None);
    let mut next = String::new();
    input.lines(|number, line| {
        let line = super::log::line(line);
        let text = line.trim();
        if run.begins_anew(text) {
            add(std::mem::take(&mut run), &program, started.replace(number), reader)?;
            program.clone_from(&next);
        } else if let Some(running) = text.strip_prefix("Running ").filter(|_| !run.is_showing) {
            next = binary(running);
            return Ok(());
        } else if text.starts_with("Doc-tests ") && !run.is_showing {
            next.clear();
            return Ok(());
        }
        run.read(line.trim_end());
        if run.summary.is_some() || text.starts_with("test result: ") {
            let line = run.summary.map(|_| number);
            started = None;
            add(std::mem::take(&mut run), &program, line, reader)?;
        }
        Ok(())
    })?;
    add(run, &program, started, reader)
}

/// Adds the tests of a run, whose summary or else whose start is on `line`.
fn add(mut run: Run, program: &str, line: Option<u64>, reader: &mut Reader) -> Result<()> {
    run.finish();
    let result = |Case { name, ended, printed, shown }| {
        // A test that never ended has crashed.
        let verdict = ended.map_or(Verdict::Failed, Into::into);
        let mut result = TestResult::in_suite(program, "::", &name, verdict);
        // nextest puts the binary and a dollar sign before the name.
        result.aliases.extend(name.split_once('$').map(|(_, own)| own.into()));
        if verdict == Verdict::Failed {
            result.test.stack = (printed + &shown.unwrap_or_default()).trim().into();
        }
        result
    };
    let named = run.cases.into_iter().filter(|case| !case.name.is_empty());
    let results: Vec<TestResult> = named.map(result).collect();
    if let Some((line, summary)) = line.zip(run.summary) {
        let (mut totals, named) = (Totals::default(), with(Verdict::Passed, &results));
        totals.exactly("failed", Some(summary.failed), with(Verdict::Failed, &results));
        if run.is_verbose {
            totals.exactly("passed", Some(summary.passed), named);
        } else {
            reader.add_unnamed_passes(
                summary.passed.saturating_sub(named),
                "`cargo test -q` names no passing test: run it without -q.",
            );
        }
        reader.warn_if(totals.warning().map(|warning| warning.at(line)));
    } else if let Some(line) = line {
        let cause = "this run of tests has no summary, so some results are missing";
        reader.warn(Problem::coded(Code::NoSummary, cause).at(line));
    }
    results.into_iter().try_for_each(|result| reader.add_result(result))
}
