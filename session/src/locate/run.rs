//! One run of a test suite, and the last rankings that were made of it.

use std::collections::BTreeSet;
use std::ops::Range;

use crosstab_analysis::{Dataset, Kind, Problem, ProblemKind, Verdict, evaluate};

use super::facts::Facts;
use super::ranking::{Ranking, Summary, View};
use super::{CallChoice, Focus, ListFilter, TestRow, Values, fault, values};
use crate::memo::Memo;
use crate::window::{Window, contains};
use crate::{MethodChoice, methods};

pub(crate) struct Run {
    pub facts: Facts,
    /// The ranking for all failures, with the separate faults that it shows.
    whole: Memo<View, Ranking>,
    /// The same with no filter, where a filter hides what tells the faults apart.
    unfiltered: Memo<View, Ranking>,
    one_fault: Memo<View, Ranking>,
}

impl Run {
    /// `origin` is the name of the file with the coverage, if there is just one.
    pub(crate) fn new(data: Dataset, origin: Option<&str>) -> Self {
        let (whole, unfiltered, one_fault) = Default::default();
        Self { facts: Facts::new(data, origin), whole, unfiltered, one_fault }
    }

    /// Fails if the data gives no ranking, unless the view or the verdicts could mend that.
    pub(crate) fn check(&mut self, view: &View) -> Result<(), Problem> {
        let Err(problem) = self.ranking(view) else { return Ok(()) };
        let with_test_code = View { keep_test_code: true, ..view.clone() };
        let is_final = problem.kind == ProblemKind::Input && self.ranking(&with_test_code).is_err();
        if is_final { Err(problem) } else { Ok(()) }
    }

    /// The ranking for all failures, under the view's filters or under none.
    fn whole(&mut self, view: &View, is_filtered: bool) -> Result<&mut Ranking, Problem> {
        let mut view = View { fault: String::new(), ..view.clone() };
        if !is_filtered {
            (view.paths, view.only_changed) = Default::default();
        }
        let memo = if is_filtered { &mut self.whole } else { &mut self.unfiltered };
        memo.get(&view, || self.facts.rank(&view, &[]))
    }

    /// The ranking whose separate faults are on offer, and which of them the view has picked.
    fn faults(&mut self, view: &View) -> Result<(&Ranking, Option<usize>), Problem> {
        let picked = |ranking: &Ranking| fault::find(ranking.head.faults.as_ref()?, &view.fault);
        let has_filter = !view.paths.is_empty() || view.only_changed;
        let is_hidden = !view.fault.is_empty()
            && has_filter
            && picked(self.whole(view, true)?).is_none()
            && picked(self.whole(view, false)?).is_some();
        let ranking = &*self.whole(view, !is_hidden)?;
        Ok((ranking, picked(ranking)))
    }

    /// The failing tests that are not those of the view's fault, if it has picked one.
    pub(crate) fn other_failures(&mut self, view: &View) -> Result<Vec<String>, Problem> {
        if view.fault.is_empty() {
            return Ok(Vec::new());
        }
        let (ranking, picked) = self.faults(view)?;
        let group = ranking.head.faults.as_ref().zip(picked).map(|(all, at)| &all.groups[at]);
        let Some(own) = group.map(|group| group.tests.iter().cloned().collect::<BTreeSet<_>>())
        else {
            return Ok(Vec::new());
        };
        let (edits, spurious) =
            (self.facts.roster.resolve(&view.verdicts), self.facts.spurious(view)?);
        let fails = |(name, verdict): &&(String, Verdict)| match edits.get(name) {
            Some(edit) => edit.1 == Verdict::Failed,
            None => *verdict == Verdict::Failed && !spurious.contains(name),
        };
        let failing = self.facts.roster.tests.iter().filter(fails).map(|test| &test.0);
        Ok(failing.filter(|name| !own.contains(*name)).cloned().collect())
    }

    pub(crate) fn ranking(&mut self, view: &View) -> Result<&mut Ranking, Problem> {
        let mut others = Vec::new();
        if !self.one_fault.holds(view) {
            // One fault's evidence is its own failures against all that passed.
            others = self.other_failures(view)?;
            if others.is_empty() {
                return self.whole(view, true);
            }
        }
        self.one_fault.get(view, || self.facts.rank(view, &others))
    }

    pub(crate) fn summary(&mut self, view: &View) -> Summary {
        let tool = |name| MethodChoice {
            group: "Rankings that came with it".into(),
            name,
            definition: "another tool's ranking".into(),
        };
        let edits = self.facts.roster.resolve(&view.verdicts);
        let kinds = self.facts.data.kinds();
        let has_elf = self
            .facts
            .data
            .inputs()
            .iter()
            .any(|input| input.format.as_deref() == Some("firmware ELF"));
        let mut summary = Summary {
            methods: methods::menu()
                .into_iter()
                .chain(evaluate::tools(&self.facts.data).into_iter().map(tool))
                .collect(),
            method: self.facts.method(view),
            wants_elf: kinds == [Kind::Probe] && !has_elf && !self.facts.data.is_tally(),
            kinds,
            has_stacks: self.facts.has_stacks,
            has_diff: self.facts.data.has_change(),
            edited: edits
                .iter()
                .filter(|(name, edit)| self.facts.roster.original(name) != edit.1)
                .count(),
            lapsed: view.verdicts.len() - edits.len(),
            ..Summary::default()
        };
        if let Ok((ranking, picked)) = self.faults(view) {
            (summary.faults, summary.picked) = (ranking.faults(), picked);
        }
        let still_fails = |(name, verdict): &(String, Verdict)| {
            edits.get(name).map_or(*verdict, |edit| edit.1) == Verdict::Failed
                && fault::names(&view.fault, name)
        };
        summary.fault_is_gone =
            !view.fault.is_empty() && !self.facts.roster.tests.iter().any(still_fails);
        match self.ranking(view) {
            Ok(ranking) => {
                let report = &ranking.head;
                (summary.failed, summary.passed) = (report.tests.failed, report.tests.passed);
                summary.uncounted = report.tests.skipped + report.tests.left_out;
                (summary.by, summary.elements, summary.test_code) =
                    (Some(report.by), report.elements, report.test_code);
                summary.known_faults = ranking.known_faults();
            }
            Err(problem) => summary.refusal = Some(problem),
        }
        summary
    }

    pub(crate) fn warnings(&mut self, view: &View) -> Vec<Problem> {
        let of_ranking = self.ranking(view).map(|ranking| ranking.head.warnings.clone());
        of_ranking.unwrap_or_else(|_| self.facts.data.warnings().into())
    }

    pub(crate) fn focus(
        &mut self,
        view: &View,
        filter: &ListFilter,
        name: &str,
    ) -> Result<Option<Focus>, Problem> {
        let mut focus = self.ranking(view)?.focus(filter, name)?;
        let edits = self.facts.roster.resolve(&view.verdicts);
        for (test, _) in focus.iter_mut().flat_map(|focus| &mut focus.tests) {
            *test = self.facts.roster.row(&test.name, test.verdict, &edits);
        }
        Ok(focus)
    }

    pub(crate) fn values(
        &mut self,
        view: &View,
        choice: &CallChoice,
    ) -> Result<Option<Values>, Problem> {
        let data = self.facts.data.clone();
        let ranking = self.ranking(view)?;
        let causes = || ranking.why().map(|answer| answer.causes).unwrap_or_default();
        Ok(values::of(&data, choice, causes))
    }

    pub(crate) fn tests(&self, view: &View, search: &str, range: Range<usize>) -> Window<TestRow> {
        let (tests, edits) = (&self.facts.roster.tests, self.facts.roster.resolve(&view.verdicts));
        // Where the files have no verdicts, naming one failure makes the other tests pass.
        let others_pass = tests.iter().all(|test| test.1 == Verdict::Unknown)
            && edits.values().any(|edit| edit.1 == Verdict::Failed);
        let found: Vec<_> = tests.iter().filter(|test| contains(&test.0, search)).collect();
        Window::of(found.len(), range, |index| {
            let (name, original) = found[index];
            self.facts.roster.row(
                name,
                if others_pass { Verdict::Passed } else { *original },
                &edits,
            )
        })
    }
}
