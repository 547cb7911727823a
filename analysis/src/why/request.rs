//! Ranks a dataset for a front end. The command and the JavaScript API all rank through here.

use std::sync::Arc;

use super::rerun::{self, Allowance, Rerun};
use super::{Answer, Cause, Failure, failure_of, leads};
use crate::base::codes::Code;
use crate::base::front_end::FrontEnd;
use crate::base::problem::{Problem, ProblemKind, Result};
use crate::evidence::TestFiles;
use crate::locate::{Located, Report, Suspect, Totals};
use crate::method::Method;
use crate::model::{Dataset, Kind, Verdict};
use crate::select::Query;

/// A ranking, and how much of it is wanted.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// What to rank, and how.
    pub query: Query,
    /// How many suspects to list. If absent, all.
    pub top: Option<usize>,
    /// The elements whose crosstabs are wanted, by name or as `FILE:LINE`.
    pub explain: Vec<String>,
    /// Whether to group the failures by cause, and find the functions to read for each.
    pub wants_causes: bool,
    /// Whether to leave out what no failing test ran, where that only fills the list or ties.
    pub trim: Trim,
}

/// Which of the top suspects a reader is spared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trim {
    /// None.
    #[default]
    Nothing,
    /// Those that no failing test ran, if no test passed. Some methods then tie them with the rest.
    Ties,
    /// Those too, and all below the last that a failing test ran.
    TiesAndTail,
}

impl Request {
    /// # Errors
    /// If there is no ranking, or no such element to explain.
    pub fn answer(&self, data: &Arc<Dataset>) -> Result<Answer> {
        let located = Located::new(data.clone(), &self.query)?;
        let mut report = located.report(self.top);
        for place in &self.explain {
            let positions = located.find(place);
            if positions.is_empty() {
                let cause = format!("nothing that is ranked is at \"{place}\"");
                return Err(Problem::coded(Code::NotRanked, cause));
            }
            report.explanations.extend(positions.into_iter().filter_map(|at| located.explain(at)));
        }
        if self.trim != Trim::Nothing && located.selection.passed == 0 && !self.query.partition {
            report.suspects = run_by_failing_tests(located.suspects(0..usize::MAX));
            report.suspects.truncate(self.top.unwrap_or(usize::MAX));
        } else if self.trim == Trim::TiesAndTail {
            let last = report.suspects.iter().rfind(|suspect| suspect.ef > 0);
            let last_rank = last.map_or(1, |suspect| suspect.rank);
            report.suspects.retain(|suspect| suspect.rank <= last_rank);
        }
        match self.wants_causes {
            true => Answer::new(&located, report),
            false => Ok(Answer::of_ranking(report)),
        }
    }

    /// What to run again, so that the answer can show values and weigh the order of lines.
    ///
    /// # Errors
    /// If there is no ranking.
    pub fn rerun(&self, data: &Arc<Dataset>, allowance: &Allowance) -> Result<Rerun> {
        let mut failing =
            Vec::from_iter(data.tests.iter().filter(|it| it.verdict == Verdict::Failed));
        failing.sort_by_key(|test| &test.name);
        if !allowance.has_values {
            return Ok(rerun::choose(&[], &failing, allowance));
        }
        // Only the groups' rankings are read, and an algorithm is slow on many faults at once.
        let method = Method::of(&self.query)?;
        let quick =
            if method.formula().is_some() { method.clone() } else { Method::parse("ochiai")? };
        let located = Located::by(quick, data.clone(), &self.query)?;
        let groups = super::groups(&located, &method)?;
        let shown = groups.iter().take(leads::FUNCTIONS);
        let causes = Vec::from_iter(shown.map(|(own, _)| own.as_ref().unwrap_or(&located)));
        // Among so many faults, the order of a few more tests' lines would tell next to nothing.
        if groups.len() >= super::MOST_GROUPS {
            failing.clear();
        }
        Ok(rerun::choose(&causes, &failing, allowance))
    }

    /// The answer with no suspects, where [`answer`](Self::answer) was refused for `why_not`: no
    /// test failed, or none that did ran any code that is ranked.
    ///
    /// # Errors
    /// `why_not`, if it is of another kind.
    pub fn unranked(&self, data: &Dataset, why_not: Problem) -> Result<Answer> {
        let is_green = why_not.kind == ProblemKind::NoFailure;
        let codes = [
            Code::FailureWithoutCoverage,
            Code::OnlyTestCode,
            Code::FilteredOut,
            Code::IncompleteLog,
        ];
        if !is_green && why_not.code.is_none_or(|code| !codes.contains(&code)) {
            return Err(why_not);
        }
        let verdicts = self.query.corrections.apply(&data.tests)?;
        let with = |wanted: Verdict| {
            data.tests.iter().zip(&verdicts).filter(move |(_, verdict)| **verdict == wanted)
        };
        let count = |wanted| with(wanted).count() as u32;
        let tests = Totals {
            failed: count(Verdict::Failed),
            passed: count(Verdict::Passed),
            skipped: count(Verdict::Skipped),
            left_out: count(Verdict::Unknown),
        };
        let mut answer = Answer::of_ranking(Report {
            version: 1,
            method: self.query.method.clone(),
            by: self.query.by.unwrap_or(Kind::Line),
            tests,
            elements: 0,
            test_code: 0,
            suspects: Vec::new(),
            faults: None,
            explanations: Vec::new(),
            warnings: data.warnings.iter().cloned().chain((!is_green).then_some(why_not)).collect(),
            inputs: Vec::new(),
            front_end: FrontEnd::default(),
        });
        let mut files = TestFiles::of(data);
        let placed = |(at, (test, _))| {
            let mut failure = failure_of(test);
            failure.set_place((at < super::PLACED).then(|| files.failed_at(test)).flatten());
            failure
        };
        let mut tests: Vec<Failure> = with(Verdict::Failed).enumerate().map(placed).collect();
        tests.sort_by(|a, b| a.name.cmp(&b.name));
        answer.passed = is_green;
        answer.causes.extend((!tests.is_empty()).then_some(Cause {
            tests,
            functions: Vec::new(),
            confidence: None,
        }));
        Ok(answer)
    }
}

fn run_by_failing_tests(mut suspects: Vec<Suspect>) -> Vec<Suspect> {
    let mut was_kept = false;
    suspects.retain_mut(|suspect| {
        suspect.follows &= std::mem::replace(&mut was_kept, suspect.ef > 0);
        was_kept
    });
    for tie in suspects.chunk_by_mut(|a, b| a.rank == b.rank) {
        let size = tie.len() as u32;
        tie.iter_mut().for_each(|suspect| suspect.tie = size);
    }
    suspects
}
