//! Ranks a dataset, and answers questions about the ranking.
//!
//! A *position* is an index into the ranking, from 0. Unlike a rank, no two elements share one.

mod explain;
pub(crate) mod faults;
mod lookup;
mod report;
mod suspect;
mod views;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use explain::{Cells, Class, Explanation};
pub use faults::{Explains, Faults, Group};
use foldhash::{HashMap, HashSet};
#[doc(hidden)]
pub use lookup::Identity;
pub use report::{Report, Totals};
pub use suspect::{Score, Suspect};
pub use views::{Area, FileView, LineHeat, Matrix, MatrixRow};

use crate::base::codes::Code;
use crate::base::front_end::FrontEnd;
use crate::base::problem::{Problem, Result};
pub use crate::evidence::Reason;
use crate::locate::faults::Explainer;
use crate::method::{self, Method, Ranking};
use crate::model::{Dataset, Id, Kind, NONE, Verdict};
use crate::select::{Query, Selection, tally_only};

/// A dataset, ranked.
pub struct Located {
    pub(crate) selection: Selection,
    pub(crate) ranking: Ranking,
    pub(crate) method: Method,
    pub(crate) partition: bool,
    explainer: Option<Explainer>,
    significance: f64,
    warnings: Vec<Problem>,
    /// The units that a stack trace names.
    in_stack_trace: HashSet<u32>,
    /// Each unit's position.
    positions: OnceLock<Vec<u32>>,
}

impl Located {
    /// Ranks the dataset, which must have been read with at least [`Query::keep`].
    ///
    /// # Errors
    /// If no test failed, the query is unsound, or the dataset lacks what it needs.
    pub fn new(data: Arc<Dataset>, query: &Query) -> Result<Self> {
        Self::by(Method::of(query)?, data, query)
    }

    /// What the query selects for its own method, ranked by this one.
    pub(crate) fn by(method: Method, data: Arc<Dataset>, query: &Query) -> Result<Self> {
        if !(query.significance > 0.0 && query.significance < 1.0) {
            let cause = format!("{} is no level of significance", query.significance);
            return Err(Problem::new(cause, "Give a number between 0 and 1, such as 0.05."));
        }
        let mut warnings = data.warnings.clone();
        let reads_source = Method::of(query)?.reads_source();
        let selection = Selection::new(data, query, reads_source, &mut warnings)?;
        if query.partition && !selection.has_failing_rows() {
            return Err(Problem::coded(Code::PartitionOfTally, tally_only("partitioning")));
        }
        let (ranking, explainer) = Self::rank(&selection, &method)?;
        let frames = selection.failing.iter().flat_map(|&test| selection.evidence.stack(test));
        let in_stack_trace = frames.map(|&id| selection.units.of[id as usize]).collect();
        Ok(Self {
            selection,
            ranking,
            method,
            partition: query.partition,
            explainer,
            significance: query.significance,
            warnings,
            in_stack_trace,
            positions: OnceLock::new(),
        })
    }

    /// A [part](Selection::of_failing) of this selection, ranked. `ef` has its units.
    pub(crate) fn of_selection(
        &self,
        selection: Selection,
        ef: &[(usize, u32)],
        method: Method,
    ) -> Result<Self> {
        let (ranking, explainer) = Self::rank(&selection, &method)?;
        let named =
            (0..).zip(ef).filter(|(_, (unit, _))| self.in_stack_trace.contains(&(*unit as u32)));
        Ok(Self {
            in_stack_trace: named.map(|(unit, _)| unit).collect(),
            selection,
            ranking,
            method,
            partition: false,
            explainer,
            significance: self.significance,
            warnings: Vec::new(),
            positions: OnceLock::new(),
        })
    }

    fn rank(selection: &Selection, method: &Method) -> Result<(Ranking, Option<Explainer>)> {
        let ranking = method.rank(selection)?;
        let explains = method.formula().is_none() && selection.has_failing_rows();
        let explainer = explains.then(|| Explainer::new(selection, &ranking)).transpose()?;
        Ok((ranking, explainer))
    }

    /// The report with the first `top` suspects, or with all. If the failures cannot be grouped,
    /// a warning says why.
    pub fn report(&self, top: Option<usize>) -> Report {
        let selection = &self.selection;
        let with = |verdict: Verdict| selection.tests_with(verdict).count() as u32;
        let counted = selection.tests_of(&selection.failing).len() as u32;
        let left_out = with(Verdict::Unknown) + with(Verdict::Failed) - counted;
        let [failed, passed] = selection.test_totals();
        let top = top.unwrap_or(usize::MAX);
        let mut warnings = self.warnings.clone();
        let faults = self.faults(top).unwrap_or_else(|problem| {
            let cause = format!(
                "the failures are not told apart, and the ranking is of them all: {}",
                problem.cause
            );
            warnings.push(problem.with_cause(cause));
            None
        });
        let suspects = match faults.as_ref().filter(|faults| faults.partitioned) {
            Some(faults) => faults.groups.iter().flat_map(|group| group.suspects.clone()).collect(),
            None => self.suspects(0..top),
        };
        Report {
            version: 1,
            method: self.method.name().into(),
            by: selection.units.by,
            tests: Totals { failed, passed, skipped: with(Verdict::Skipped), left_out },
            elements: selection.len(),
            test_code: selection.units.test_code,
            suspects,
            faults,
            explanations: Vec::new(),
            warnings,
            front_end: FrontEnd::default(),
            inputs: selection.data.inputs.clone(),
        }
    }

    /// The suspects at these positions, as far as there are any.
    pub fn suspects(&self, positions: Range<usize>) -> Vec<Suspect> {
        let data = &self.selection.data;
        let mut texts: HashMap<Id, Vec<&str>> = HashMap::default();
        let suspect = |position: usize| {
            let unit = self.unit(position);
            let (element, counts) = (self.selection.element(unit), self.selection.counts[unit]);
            let file = data.file_of(element);
            let lines = file
                .and_then(|file| file.text.as_deref())
                .map(|text| texts.entry(element.file).or_insert_with(|| text.lines().collect()));
            let line = Some(element.line).filter(|&line| line > 0);
            Suspect {
                rank: self.ranking.ranks[unit],
                tie: self.ranking.tie(position).len() as u32,
                element: self.selection.name(unit),
                file: file.map(|file| file.shown().into()),
                line,
                end_line: line.map(|_| element.last_line()),
                function: data.function_name(element).map(String::from),
                score: self.ranking.score(unit).map(Score),
                ef: counts.ef,
                ep: counts.ep,
                nf: counts.nf,
                np: counts.np,
                counts_cases: self.selection.has_cases(),
                text: lines
                    .zip(line)
                    .and_then(|(lines, line)| Some(lines.get(line as usize - 1)?.to_string())),
                in_stack_trace: self.in_stack_trace.contains(&(unit as u32)),
                changed: self.selection.evidence.changes.touch(element),
                follows: self.follows(position),
                explains: self.explainer.as_ref().and_then(|explainer| {
                    explainer.explains(&self.selection, unit, self.ranking.ranks[unit])
                }),
                partition: None,
                reasons: self.ranking.reasons(unit).to_vec(),
            }
        };
        (positions.start..positions.end.min(self.selection.len())).map(suspect).collect()
    }

    /// Whether the line at a position folds into one run with the one before it.
    pub fn follows(&self, position: usize) -> bool {
        /// Blank lines and comments lie between lines that are neighbours in the coverage.
        const GAP: u32 = 3;
        if !(1..self.selection.len()).contains(&position) {
            return false;
        }
        let (before, unit) = (self.unit(position - 1), self.unit(position));
        let (above, element) = (self.selection.element(before), self.selection.element(unit));
        unit == before + 1
            && element.kind == Kind::Line
            && element.file != NONE
            && (above.file, above.function) == (element.file, element.function)
            && above.line > 0
            && element.line - above.line <= GAP
            && (self.ranking.ranks[before], self.selection.counts[before])
                == (self.ranking.ranks[unit], self.selection.counts[unit])
    }

    /// The positions of the elements with this name, or at or around this `FILE:LINE`, in order.
    pub fn find(&self, name: &str) -> Vec<usize> {
        let selection = &self.selection;
        let at_place = selection
            .data
            .find(name)
            .into_iter()
            .map(|id| selection.units.of[id as usize])
            .filter(|&unit| unit != NONE);
        let mut positions: Vec<usize> = at_place.map(|unit| self.position(unit as usize)).collect();
        if positions.is_empty() {
            let is_named = |&unit: &usize| {
                selection.name(unit) == name
                    || selection.units.by == Kind::Function
                        && *selection.element(unit).label == *name
            };
            positions.extend((0..selection.len()).filter(is_named).map(|unit| self.position(unit)));
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// The positions whose name or function holds `text`, whatever the case of ASCII letters.
    pub fn search(&self, text: &str) -> Vec<usize> {
        let text = text.to_ascii_lowercase();
        let holds = |name: &str| name.to_ascii_lowercase().contains(&text);
        let fits = |&position: &usize| {
            let (data, unit) = (&self.selection.data, self.unit(position));
            let element = self.selection.element(unit);
            holds(&self.selection.name(unit))
                || data.function_name(element).is_some_and(holds)
                || data.file_of(element).is_some_and(|file| holds(file.shown()))
        };
        (0..self.selection.len()).filter(fits).collect()
    }

    /// What the weights of `evidence` are fitted to, with the suspects by name, and the number of
    /// different failures.
    ///
    /// # Errors
    /// If the inputs hold only a tally.
    #[doc(hidden)]
    pub fn clues(&self) -> Result<(Vec<method::Sampled<String>>, usize)> {
        let named = |(unit, clues)| (self.selection.name(unit), clues);
        let (sampled, failures) = method::clues(&self.selection)?;
        let sampled = sampled.into_iter();
        let sampled = sampled.map(|(part, all)| (part, all.into_iter().map(named).collect()));
        Ok((sampled.collect(), failures))
    }

    pub(crate) fn warns_of(&self, code: Code) -> bool {
        let mut warnings = self.warnings.iter().chain(&self.selection.data.warnings);
        warnings.any(|warning| warning.code == Some(code))
    }

    /// Whether a failing test ran the unit, or depends on it.
    pub(crate) fn is_suspect(&self, unit: usize) -> bool {
        self.selection.counts[unit].ef > 0 || self.ranking.share(unit) > Some(0.0)
    }

    fn unit(&self, position: usize) -> usize {
        self.ranking.order[position] as usize
    }

    fn position(&self, unit: usize) -> usize {
        let positions = self.positions.get_or_init(|| {
            let mut positions = vec![0; self.selection.len()];
            (0..)
                .zip(&self.ranking.order)
                .for_each(|(position, &unit)| positions[unit as usize] = position);
            positions
        });
        positions[unit] as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::input::Input;
    use crate::read::{Keep, ReadOptions};

    #[test]
    fn an_error_in_grouping_becomes_a_warning() {
        let table = "test,a.c:1,a.c:2,result\na,1,0,fail\nb,0,1,fail\nc,1,1,pass\n";
        let options = ReadOptions { keep: Keep::Rows, ..ReadOptions::default() };
        let data = Dataset::read(vec![Input::from_bytes("runs.csv", table)], &options).unwrap();
        let query = Query { partition: true, ..Query::default() };
        let mut located = Located::new(data.into(), &query).unwrap();
        assert!(located.report(None).warnings.is_empty());
        // The table has no branches, so this method cannot rank a partition.
        located.method = Method::parse("sober").unwrap();
        let report = located.report(None);
        assert_eq!((report.faults.is_none(), report.suspects.len()), (true, 2));
        assert!(report.warnings[0].cause.starts_with("the failures are not told apart"));
    }
}
