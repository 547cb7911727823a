//! A ranking and its separate faults, for a terminal or as Markdown.

use super::writer::{BOLD, Columns, DIM, LONGEST, RED, Writer, dedented};
use super::{cut_from_tie, explain, marks, place, ranks, runs, short_score, summary};
use crate::base::problem::count;
use crate::locate::faults::Faults;
use crate::locate::{Explanation, Report, Suspect};
use crate::model::Kind;

/// The most likely groups that are shown. Partitions are asked for, so all of those are.
const GROUPS: usize = 8;

/// The ranking as a table, or the explanations if the report has any. It has ANSI colours.
pub fn table(report: &Report) -> String {
    if !report.explanations.is_empty() {
        return report.explanations.iter().map(explain::text).collect::<Vec<_>>().join("\n");
    }
    let mut out = Writer::new(false);
    out.ranking(report);
    out.finish()
}

/// The ranking as a Markdown table, with its warnings.
pub fn markdown(report: &Report) -> String {
    let mut out = Writer::new(true);
    out.put("### Where to look first\n");
    out.ranking(report);
    report.explanations.iter().for_each(|explanation| out.explanation(explanation));
    out.warnings("**Warnings**", &report.warnings);
    out.finish()
}

impl Writer {
    fn ranking(&mut self, report: &Report) {
        self.put(&self.text(&summary(report)));
        if report.faults.as_ref().is_some_and(|faults| faults.partitioned) {
            self.start_block();
        } else {
            self.put("");
            self.suspects(&report.suspects, report.by, report.front_end.hints().rest_of_list);
            report.faults.iter().for_each(|_| self.put(""));
        }
        report.faults.iter().for_each(|faults| self.faults(faults, report));
    }

    fn faults(&mut self, faults: &Faults, report: &Report) {
        let headline = self.text(&faults.headline());
        self.line(&format!("**{headline}**"), &self.paint(BOLD, &headline));
        let shown = if faults.partitioned { usize::MAX } else { GROUPS };
        for (group, number) in faults.groups.iter().zip(1..).take(shown) {
            let title = match (faults.partitioned, group.likely) {
                (true, _) => format!("Partition {number}"),
                (false, false) => format!("Fault {number}"),
                (false, true) => format!("Fault {number} (likely)"),
            };
            let all = group.tests.len();
            let tests =
                format!("{}, {}", count(all, "failing test"), self.first_names(&group.tests, all));
            self.line(
                &format!("\n#### {title}\n\n{tests}\n"),
                &format!("\n{}: {tests}", self.paint(BOLD, &title)),
            );
            self.suspects(&group.suspects, report.by, "");
        }
        let rest = faults.groups.len().saturating_sub(shown);
        if rest > 0 {
            let hint = report.front_end.hints().rest_of_groups;
            let note = format!("... and {}{hint}", count(rest, "more group"));
            self.put(&format!("\n{}", self.paint(DIM, &note)));
        }
    }

    /// `hint` says how to see the rest of a tie that was cut short.
    fn suspects(&mut self, suspects: &[Suspect], by: Kind, hint: &str) {
        match self.is_markdown {
            true => self.suspects_as_table(suspects, by),
            false => self.suspects_with_source(suspects, by),
        }
        if let Some(rest) = cut_from_tie(suspects) {
            self.line(
                &format!("\nThe last tie has {rest} more."),
                &self.paint(DIM, &format!("... and {rest} more in this tie{hint}")),
            );
        }
    }

    fn suspects_as_table(&mut self, suspects: &[Suspect], by: Kind) {
        let has_source = suspects.iter().any(|suspect| suspect.text.is_some());
        let header = ["Rank", "Where", "Score", "Failing tests", "Passing tests", "Source"];
        let mut rows = vec![header.map(String::from).to_vec()];
        for run in runs(suspects) {
            let first = &run[0];
            let mut place = self.name(&place(run, by));
            place.extend(first.function.as_deref().map(|name| format!(" in {}", self.name(name))));
            place.extend(marks(run).into_iter().map(|mark| format!(" ({mark})")));
            place.extend(self.explained(first).map(|tests| format!("; {tests}")));
            let text = first.text.as_deref().unwrap_or_default().trim();
            let source = self.name(&String::from_iter(text.chars().take(120)))
                + if run.len() > 1 { " ..." } else { "" };
            let [failed, passed] = shares(first, " of ");
            rows.push(vec![ranks(first), place, short_score(first), failed, passed, source]);
        }
        rows.iter_mut().for_each(|row| row.truncate(5 + usize::from(has_source)));
        self.put(&self.table_lines(&rows, 2..5, "--:").join("\n"));
    }

    /// A tie is one block, and consecutive lines are one row.
    fn suspects_with_source(&mut self, suspects: &[Suspect], by: Kind) {
        let figures =
            |first: &Suspect| [[ranks(first), short_score(first)], shares(first, "/")].concat();
        let mut rows = vec![["Rank", "Score", "Failed", "Passed"].map(String::from).to_vec()];
        rows.extend(runs(suspects).map(|run| figures(&run[0])));
        let columns = Columns::fitting(&rows, 1..4);
        let header = columns.align(&rows[0]);
        let indent = header.len() + 2;
        self.put(&self.paint(DIM, &format!("{header}  Where")));

        let (mut previous_rank, mut previous_tests) = (0, None);
        for (run, row) in runs(suspects).zip(&mut rows[1..]) {
            let first = &run[0];
            if std::mem::replace(&mut previous_rank, first.rank) == first.rank {
                row[..2].fill(String::new());
            }
            let style = if first.rank == 1 && first.ef > 0 { RED } else { BOLD };
            let mut cells =
                vec![columns.align(row), self.paint(style, &self.name(&place(run, by)))];
            cells.extend(first.function.as_deref().map(|function| self.name(function)));
            cells.extend(marks(run).into_iter().map(|mark| self.paint(DIM, &format!("({mark})"))));
            self.put(&cells.join("  "));
            let tests = self.explained(first);
            if let Some(tests) = tests.as_ref().filter(|_| tests != previous_tests) {
                self.put(&format!("{:indent$}{}", "", self.paint(DIM, tests)));
            }
            previous_tests = tests;
            self.source(run, indent);
        }
    }

    fn source(&mut self, run: &[Suspect], indent: usize) {
        let mut lines = Vec::from_iter(run.iter().filter_map(|it| it.line.zip(it.text.as_ref())));
        lines.dedup_by_key(|&mut (line, _)| line);
        let width = indent + 2 + lines.last().map_or(0, |(line, _)| line.to_string().len());
        for ((line, _), text) in lines.iter().zip(dedented(lines.iter().map(|&(_, text)| text))) {
            let code = String::from_iter(text.chars().take(LONGEST));
            let more = if code.len() < text.len() { "..." } else { "" };
            let number = self.paint(DIM, &format!("{line:>width$} |"));
            self.put(&format!("{number} {}{more}", self.text(code.trim_end())));
        }
    }

    /// An element's crosstab in brief, for Markdown.
    fn explanation(&mut self, explanation: &Explanation) {
        let Explanation { suspect, meaning, chi_square, fisher, failing, .. } = explanation;
        self.put(&format!(
            "\n{}: **{meaning}** (chi-square {chi_square:.2}, Fisher's p {fisher:.3}). Failing tests that ran it:\n",
            self.name(&suspect.element),
        ));
        failing.iter().for_each(|test| self.put(&format!("- {}", self.name(&test.name))));
    }

    /// Which failing tests a suspect explains, unless that is all of them, which its counts show.
    fn explained(&self, suspect: &Suspect) -> Option<String> {
        let explains = suspect.explains.as_ref().filter(|_| suspect.nf > 0)?;
        let news = match explains.first {
            first if first == 0 || suspect.rank == 1 => String::new(),
            first if first == suspect.ef => ", which nothing above does".into(),
            first => format!(" ({first} that nothing above does)"),
        };
        Some(format!("explains {}{news}", self.first_names(&explains.tests, suspect.ef as usize)))
    }

    /// The first few of `total` names, and how many more there are.
    fn first_names(&self, names: &[String], total: usize) -> String {
        const NAMED: usize = 3;
        let named = Vec::from_iter(names.iter().take(NAMED).map(|name| self.name(name)));
        match total.saturating_sub(named.len()) {
            0 => named.join(", "),
            rest => format!("{} and {rest} more", named.join(", ")),
        }
    }
}

/// How many of the failing tests ran the suspect, and how many of the passing ones.
fn shares(suspect: &Suspect, of: &str) -> [String; 2] {
    [(suspect.ef, suspect.nf), (suspect.ep, suspect.np)]
        .map(|(ran, not)| format!("{ran}{of}{}", u64::from(ran) + u64::from(not)))
}
