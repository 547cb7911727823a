//! Renders comparisons for a terminal, as Markdown and as CSV.

mod plots;

use std::ops::Range;

use crosstab_core::spectra::Spectrum;

use crate::base::escape::csv_rows;
use crate::base::problem::count;
use crate::compare::{
    ChangedPlace, Comparison, Divergence, KindPair, Layout, Quartiles, Status, Study,
    TestDifference,
};
use crate::model::Kind;
use crate::render::writer::{DIM, Writer};

const JUDGED: &str = "Imprecision: differing tests that reveal no fault. Unsafety: fault-revealing tests that do not differ.";

fn percent(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.0}%"))
}

impl Writer {
    /// Says how many of `all` items the layout leaves out.
    fn rest(&mut self, layout: Layout, all: usize) {
        let rest = all.saturating_sub(layout.top.unwrap_or(all));
        if rest > 0 {
            self.note(&format!("... and {rest} more{}", layout.front_end.hints().rest_of_list));
        }
    }

    /// Items with their lines of detail, cut short as the layout says.
    fn list(
        &mut self,
        layout: Layout,
        items: impl ExactSizeIterator<Item = (String, Vec<String>)>,
    ) {
        let all = items.len();
        self.start_block();
        items
            .take(layout.top.unwrap_or(all))
            .for_each(|(item, details)| self.item(&item, &details));
        self.rest(layout, all);
    }

    /// As [`table`](Self::table), cut short as the layout says.
    fn short_table(
        &mut self,
        layout: Layout,
        header: &[&str],
        numbers: Range<usize>,
        rows: impl ExactSizeIterator<Item = Vec<String>>,
    ) {
        let all = rows.len();
        self.table(header, numbers, rows.take(layout.top.unwrap_or(all)));
        self.rest(layout, all);
    }

    fn table(
        &mut self,
        header: &[&str],
        numbers: Range<usize>,
        rows: impl Iterator<Item = Vec<String>>,
    ) {
        let rows = std::iter::once(header.iter().map(|&title| title.into()).collect()).chain(rows);
        let rows = Vec::from_iter(rows.map(|row| row.iter().map(|cell| self.text(cell)).collect()));
        self.start_block();
        for (at, line) in self.table_lines(&rows, numbers, "---:").iter().enumerate() {
            let style = if at == 0 { DIM } else { anstyle::Style::new() };
            self.line(line, &format!("  {}", self.paint(style, line.trim_end())));
        }
    }
}

impl Comparison {
    /// The report for a reader.
    pub fn text(&self, layout: Layout) -> String {
        let mut out = Writer::new(layout.markdown);
        out.paragraph(&format!(
            "{} against {}: {} on both.",
            self.before,
            self.after,
            count(self.tests.len(), "test")
        ));
        for tests in self.tests.chunk_by(|a, b| a.status == b.status) {
            let status = tests[0].status;
            out.heading(&format!("{}: {}", status.title(), tests.len()));
            if layout.top.is_none() || !matches!(status, Status::RanChange | Status::Same) {
                out.list(layout, tests.iter().map(|test| (test.name.clone(), details(test))));
            }
        }
        for (when, names) in [("before", &self.only_before), ("after", &self.only_after)] {
            if !names.is_empty() {
                out.heading(&format!("Ran only {when}: {}", names.len()));
                out.list(layout, names.iter().map(|name| (name.clone(), Vec::new())));
            }
        }
        self.write_places(layout, &mut out);
        if let Some(selection) = &self.selection {
            let all = self.tests.len() + self.only_after.len();
            out.heading(&format!("Selected by the change: {} of {all}", selection.tests.len()));
            let hint = layout.front_end.hints().selection;
            if !hint.is_empty() {
                out.note(hint);
            }
        }
        self.write_kinds(&mut out);
        write_pairs(&self.pairs, layout, &mut out);
        out.finish().trim_start().into()
    }

    fn write_places(&self, layout: Layout, out: &mut Writer) {
        if self.places.is_empty() {
            return;
        }
        let against = if self.ranked_by_output { "Result changed" } else { "Newly fail" };
        let row = |place: &ChangedPlace| {
            let what = if place.kind == Kind::Branch { " branch " } else { " " };
            let change = match (place.gained, place.lost) {
                (0, 0) => "count".into(),
                (gained, 0) => format!("new to {gained}"),
                (0, lost) => format!("lost by {lost}"),
                (gained, lost) => format!("new to {gained}, lost by {lost}"),
            };
            vec![
                place.rank.to_string(),
                format!("{:.2}", place.score),
                format!("{}/{}", place.ef, place.ef + place.nf),
                format!("{}/{}", place.ep, place.ep + place.np),
                format!("{}{what}{}", place.location, place.label).trim().into(),
                change,
                place.text.chars().take(60).collect(),
            ]
        };
        out.heading("Where hits and counts changed");
        let header = ["Rank", "Score", against, "Others", "Where", "Change", "Source"];
        out.short_table(layout, &header, 0..4, self.places.iter().map(row));
    }

    fn write_kinds(&self, out: &mut Writer) {
        out.heading("Spectra");
        let row = |kind: &crate::compare::KindSummary| {
            let differing = match kind.available {
                0 => "unavailable".into(),
                available => format!("{}/{available}", kind.differing),
            };
            let title =
                format!("{}{}", kind.title, if kind.estimated { " (estimated)" } else { "" });
            vec![
                kind.name.clone(),
                title,
                differing,
                percent(kind.imprecision),
                percent(kind.unsafety),
            ]
        };
        out.table(
            &["Kind", "Records", "Differs", "Imprecision", "Unsafety"],
            2..5,
            self.kinds.iter().map(row),
        );
        out.note(JUDGED);
        out.note(match self.judged_by_output {
            0 => "A test reveals a fault if its verdict changed. No output was kept.",
            all if all == self.tests.len() => {
                "A test reveals a fault if its output or its verdict changed."
            }
            _ => {
                "A test reveals a fault if its verdict changed, or its output where that was kept."
            }
        });
        if self.kinds.iter().any(|kind| kind.estimated) {
            out.note("ETS is estimated from the sources: it differs if the test ran a changed statement.");
        }
        let mut cures: Vec<&str> = Vec::new();
        for cure in self.kinds.iter().filter_map(|kind| kind.to_collect.as_deref()) {
            if !cures.contains(&cure) {
                cures.push(cure);
                let kinds =
                    self.kinds.iter().filter(|kind| kind.to_collect.as_deref() == Some(cure));
                let names: Vec<&str> = kinds.map(|kind| kind.name.as_str()).collect();
                out.note(&format!("For {}: {cure}", names.join(", ")));
            }
        }
        out.note(&hierarchy(std::slice::from_ref(self)));
    }

    /// A row for each test and kind.
    pub fn csv(&self) -> String {
        csv(std::slice::from_ref(self))
    }
}

/// What differs for a test, and where it starts to.
fn details(test: &TestDifference) -> Vec<String> {
    let kinds = match test.differs.join(" ") {
        none if none.is_empty() => "no kind differs".into(),
        kinds if test.estimated && test.differs_in(Spectrum::Execution.name()) == Some(true) => {
            kinds + " (estimated)"
        }
        kinds => kinds,
    };
    let parting = |Divergence { at, before, after, last_edit, .. }: &Divergence| {
        let place = at.as_ref().map_or("at the start".into(), |at| format!("at {at}"));
        let edit = last_edit.as_ref().filter(|&edit| Some(edit) != at.as_ref());
        let edit = edit.map(|edit| format!(", after the edit at {edit}")).unwrap_or_default();
        format!("first difference {place}{edit}: before it {before}, and now it {after}")
    };
    std::iter::once(kinds).chain(test.divergence.as_ref().map(parting)).collect()
}

fn hierarchy(comparisons: &[Comparison]) -> String {
    let broken = |one: &Comparison| one.violations.chunk_by(|a, b| a.test == b.test).count();
    let first = comparisons.iter().find_map(|one| one.violations.first());
    first.map_or("The subsumption hierarchy holds for every test.".into(), |first| {
        let all: usize = comparisons.iter().map(|one| one.tests.len()).sum();
        let broken: usize = comparisons.iter().map(broken).sum();
        format!(
            "The subsumption hierarchy fails for {broken} of {all} tests. In {}, {} differs and {} does not.",
            first.test, first.differs, first.same
        )
    })
}

fn write_pairs(pairs: &[KindPair], layout: Layout, out: &mut Writer) {
    let row = |pair: &KindPair| {
        let numbers = [pair.first_differs, pair.second_differs, pair.only_first, pair.only_second];
        [pair.first.clone(), pair.second.clone()]
            .into_iter()
            .chain(numbers.map(|n| n.to_string()))
            .collect()
    };
    if layout.pairs {
        out.heading("Kinds against each other, in tests");
        out.table(
            &["S1", "S2", "S1 differs", "S2 differs", "Only S1", "Only S2"],
            2..6,
            pairs.iter().map(row),
        );
    }
}

fn csv(comparisons: &[Comparison]) -> String {
    let mut rows = Vec::new();
    for comparison in comparisons {
        for test in &comparison.tests {
            for &kind in Spectrum::ALL {
                let differs = test.differs_in(kind.name()).map_or("unavailable", truth);
                let estimated = truth(test.estimated && kind == Spectrum::Execution);
                let Comparison { before, after, .. } = comparison;
                rows.push([
                    &test.name,
                    kind.name(),
                    differs,
                    estimated,
                    test.status.name(),
                    before,
                    after,
                ]);
            }
        }
    }
    csv_rows(&["test", "spectrum", "differs", "estimated", "status", "before", "after"], rows)
}

fn truth(holds: bool) -> &'static str {
    if holds { "true" } else { "false" }
}

impl Study {
    /// The summary for a reader.
    pub fn text(&self, layout: Layout) -> String {
        let mut out = Writer::new(layout.markdown);
        let tests = self.comparisons.iter().map(|one| one.tests.len()).sum();
        out.paragraph(&format!(
            "{} of versions, with {} in all.",
            count(self.comparisons.len(), "pair"),
            count(tests, "test")
        ));

        out.heading("Versions");
        let row = |one: &Comparison| {
            let with =
                |status| one.tests.iter().filter(|test| test.status == status).count().to_string();
            let selected = one
                .selection
                .as_ref()
                .map_or("-".into(), |selection| selection.tests.len().to_string());
            vec![
                one.before.clone(),
                one.after.clone(),
                with(Status::BehavesDifferently),
                with(Status::NewlyFails),
                selected,
            ]
        };
        out.short_table(
            layout,
            &["Before", "After", "Pass, but differ", "Newly fail", "Selected"],
            2..5,
            self.comparisons.iter().map(row),
        );

        out.heading("Spectra, in percent");
        let spread = |q: &Quartiles| {
            [
                format!("{:.0}", q.median),
                format!("{:.0}-{:.0}", q.lower, q.upper),
                format!("{:.0}", q.mean),
            ]
        };
        let row = |kind: &crate::compare::KindSpread| {
            let name = format!("{}{}", kind.name, if kind.estimated { " (estimated)" } else { "" });
            [name, kind.comparisons.to_string()]
                .into_iter()
                .chain(spread(&kind.imprecision))
                .chain(spread(&kind.unsafety))
                .collect()
        };
        let header = [
            "Kind",
            "Pairs",
            "Imprecision: median",
            "quartiles",
            "mean",
            "Unsafety: median",
            "quartiles",
            "mean",
        ];
        out.table(&header, 1..8, self.kinds.iter().map(row));
        out.note(JUDGED);
        let absent = Spectrum::ALL
            .iter()
            .map(|kind| kind.name())
            .filter(|name| self.kinds.iter().all(|kind| kind.name != *name));
        let absent: Vec<_> = absent.collect();
        if !absent.is_empty() {
            out.note(&format!(
                "Unavailable: {}. Compare one pair to see how to collect them.",
                absent.join(", ")
            ));
        }
        out.note(&hierarchy(&self.comparisons));
        write_pairs(&self.pairs, layout, &mut out);
        out.finish().trim_start().into()
    }

    /// A row for each pair of versions, test and kind.
    pub fn csv(&self) -> String {
        csv(&self.comparisons)
    }
}
