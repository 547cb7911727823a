//! One run of a test suite, and the last rankings that were made of it.

use std::collections::BTreeSet;
use std::ops::Range;

use crosstab_analysis::locate::Faults;
use crosstab_analysis::{Dataset, Problem, ProblemKind, Verdict, evaluate};

use super::facts::Facts;
use super::ranking::{FaultChoice, Ranking, Summary, View, place};
use super::{CallChoice, Focus, ListFilter, TestRow, Values, fault, values};
use crate::memo::Memo;
use crate::window::{Window, contains};
use crate::{MethodChoice, methods};

/// Each fault costs a ranking to find the suspect that leads its list.
const MOST_RANKED_FAULTS: usize = 12;

pub(crate) struct Run {
    pub facts: Facts,
    /// The rankings for all failures, with the separate faults that they show: as the view asks, with
    /// no filter, and also at the finest level. A filter or a level can hide what tells faults apart.
    wholes: [Memo<View, Ranking>; 3],
    one_fault: Memo<View, Ranking>,
    /// The suspect that leads each fault's list, by the view and the faults' ids.
    leaders: Memo<(View, Vec<String>), Vec<String>>,
}

impl Run {
    /// `origin` is the name of the file with the coverage, if there is just one.
    pub(crate) fn new(data: Dataset, origin: Option<&str>) -> Self {
        let (wholes, one_fault, leaders) = Default::default();
        Self { facts: Facts::new(data, origin), wholes, one_fault, leaders }
    }

    /// Fails if the data gives no ranking, unless the view or the verdicts could mend that.
    pub(crate) fn check(&mut self, view: &View) -> Result<(), Problem> {
        let Err(problem) = self.ranking(view) else { return Ok(()) };
        let with_test_code = View { keep_test_code: true, ..view.clone() };
        let is_final = problem.kind == ProblemKind::Input && self.ranking(&with_test_code).is_err();
        if is_final { Err(problem) } else { Ok(()) }
    }

    /// One of the [`wholes`](Self::wholes), by its index.
    fn whole(&mut self, view: &View, at: usize) -> Result<&mut Ranking, Problem> {
        let asked = View { fault: String::new(), ..view.clone() };
        let unfiltered = View { paths: String::new(), only_changed: false, ..asked.clone() };
        let views = [asked, unfiltered.clone(), View { by: None, ..unfiltered }];
        let at = views.iter().position(|other| *other == views[at]).unwrap_or(at);
        self.wholes[at].get(&views[at], || self.facts.rank(&views[at], &[]))
    }

    /// The ranking whose separate faults are on offer, and which of them the view has picked.
    fn faults(&mut self, view: &View) -> Result<(&Ranking, Option<usize>), Problem> {
        let picked = |ranking: &Ranking| fault::find(ranking.head.faults.as_ref()?, &view.fault);
        let shows_it = |&at: &usize| self.whole(view, at).is_ok_and(|it| picked(it).is_some());
        let at = (0..3).filter(|_| !view.fault.is_empty()).find(shows_it).unwrap_or(0);
        let ranking = &*self.whole(view, at)?;
        Ok((ranking, picked(ranking)))
    }

    /// The failing tests that are not those of the view's fault, if it has picked one.
    pub(crate) fn other_failures(&mut self, view: &View) -> Result<Vec<String>, Problem> {
        if view.fault.is_empty() {
            return Ok(Vec::new());
        }
        match self.faults(view)?.1 {
            Some(picked) => self.failures_beside(view, picked),
            None => Ok(Vec::new()),
        }
    }

    /// The failing tests that are not those of this one of the faults on offer.
    fn failures_beside(&mut self, view: &View, fault: usize) -> Result<Vec<String>, Problem> {
        let groups = self.faults(view)?.0.head.faults.iter().flat_map(|all| all.groups.get(fault));
        let own = BTreeSet::from_iter(groups.flat_map(|group| group.tests.clone()));
        let (edits, spurious) =
            (self.facts.roster.resolve(&view.verdicts), self.facts.spurious(view)?);
        let fails = |(name, verdict): &&(String, Verdict)| match edits.get(name) {
            Some(edit) => edit.1 == Verdict::Failed,
            None => *verdict == Verdict::Failed && !spurious.contains(name),
        };
        let failing = self.facts.roster.tests.iter().filter(fails).map(|test| &test.0);
        Ok(failing.filter(|name| !own.contains(*name)).cloned().collect())
    }

    /// Has each fault name the suspect that leads its list. A report names the first by a formula,
    /// which is that one only if the list is by the same formula, level and filters.
    fn name_leaders(&mut self, view: &View, choices: &mut [FaultChoice]) {
        let is_listed_so = self.whole(view, 0).is_ok_and(|Ranking { head, .. }| {
            let ids = |faults: &Faults| {
                Vec::from_iter(faults.groups.iter().map(|it| fault::id(&it.tests)))
            };
            let own = head.faults.as_ref().filter(|faults| faults.method == head.method);
            own.is_some_and(|faults| ids(faults).iter().eq(choices.iter().map(|it| &it.id)))
        });
        if is_listed_so {
            return;
        }
        let ids = Vec::from_iter(choices.iter().map(|choice| choice.id.clone()));
        let key = (View { fault: String::new(), ..view.clone() }, ids);
        let mut memo = std::mem::take(&mut self.leaders);
        let leader = |at: usize| {
            let others = self.failures_beside(view, at).ok()?;
            let head = self.facts.rank(view, &others).ok()?.head;
            Some(place(head.by, head.suspects.first()?))
        };
        let ranked = (0..choices.len().min(MOST_RANKED_FAULTS)).map(leader);
        let leaders = memo.get(&key, || Ok(ranked.map(Option::unwrap_or_default).collect()));
        let mut leaders = leaders.map(|all| all.clone()).unwrap_or_default().into_iter();
        choices.iter_mut().for_each(|choice| choice.place = leaders.next().unwrap_or_default());
        self.leaders = memo;
    }

    pub(crate) fn ranking(&mut self, view: &View) -> Result<&mut Ranking, Problem> {
        let mut others = Vec::new();
        if !self.one_fault.holds(view) {
            // One fault's evidence is its own failures against all that passed.
            others = self.other_failures(view)?;
            if others.is_empty() {
                return self.whole(view, 0);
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
        let mut summary = Summary {
            methods: methods::menu()
                .into_iter()
                .chain(evaluate::tools(&self.facts.data).into_iter().map(tool))
                .collect(),
            method: self.facts.method(view),
            wants_elf: self.facts.data.awaits_elf() && !self.facts.data.is_tally(),
            kinds: self.facts.data.kinds(),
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
        if let Some((_, choices)) = &mut summary.faults {
            self.name_leaders(view, choices);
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
