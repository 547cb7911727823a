//! An evaluation for the terminal, as Markdown and as CSV.

use crate::base::escape::csv_rows;
use crate::evaluate::{CaseResult, Efforts, MethodResult, Report, Table};
use crate::render::writer::{DIM, Writer};

/// Where a note is wrapped in the terminal.
const NOTE_WIDTH: usize = 100;

impl Table {
    /// In aligned columns, with the terminal's codes for bold and dim.
    pub fn terminal(&self) -> String {
        self.text(false)
    }

    /// As a Markdown section.
    pub fn markdown(&self) -> String {
        self.text(true)
    }

    fn text(&self, is_markdown: bool) -> String {
        let mut out = Writer::new(is_markdown);
        out.title(&self.title);
        let note = out.text(&self.note);
        match is_markdown {
            true => out.put(&format!("\n{note}\n")),
            false => wrap(&note).iter().for_each(|line| out.put(&out.paint(DIM, line))),
        }
        let rows = [&self.columns].into_iter().chain(&self.rows);
        let rows = Vec::from_iter(rows.map(|row| row.iter().map(|cell| out.text(cell)).collect()));
        for line in out.table_lines(&rows, self.name_columns..self.columns.len(), "--:") {
            out.line(&line, &format!("  {line}"));
        }
        out.finish()
    }
}

fn wrap(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines
            .last_mut()
            .filter(|line| line.chars().count() + word.chars().count() < NOTE_WIDTH)
        {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

impl Report {
    /// A row for each case and method. It holds no times, so two runs give the same bytes.
    pub fn csv(&self) -> String {
        let pairs =
            self.cases.iter().flat_map(|case| case.methods.iter().map(move |own| (case, own)));
        let rows: Vec<_> = pairs.map(|(case, own)| self.cells(case, own)).collect();
        let header: Vec<&str> =
            rows.first().into_iter().flatten().map(|(column, _)| column.as_str()).collect();
        csv_rows(&header, rows.iter().map(|row| row.iter().map(|(_, cell)| cell)))
    }

    /// Each column's name and cell.
    fn cells(&self, case: &CaseResult, own: &MethodResult) -> Vec<(String, String)> {
        let ties = self.options.ties;
        let or_blank = |efforts: Option<Efforts>, ties| {
            efforts.map(|own| own.under(ties).to_string()).unwrap_or_default()
        };
        let in_partitions =
            Efforts::mean(&Vec::from_iter(own.partitions.iter().flatten().copied()));
        let fixed = [
            ("case", case.case.clone()),
            ("method", own.method.clone()),
            ("elements", case.elements.to_string()),
            ("best", own.effort.best.to_string()),
            ("worst", own.effort.worst.to_string()),
            ("expected", own.effort.expected.to_string()),
            ("lower_bound", case.lower_bound.to_string()),
            ("partitions", case.partitions.len().to_string()),
            ("min_faults", case.packing.len().to_string()),
            ("ceiling", case.ceiling.to_string()),
            ("ties", ties.name().to_owned()),
            ("denominator", case.denominator(self.options.denominator).to_string()),
            ("exam", own.exam.to_string()),
            ("wasted", own.wasted.to_string()),
            ("relative_wasted", own.relative_wasted.to_string()),
            ("wasted_per_fault", or_blank(own.wasted_per_fault, ties)),
            ("wasted_per_proved_fault", own.wasted_per_proved_fault.under(ties).to_string()),
            ("packing_bound", case.packing_bound().to_string()),
            ("partition_effort", or_blank(in_partitions, ties)),
            ("program", case.tags.get("program").cloned().unwrap_or_default()),
            ("failed", case.failed.to_string()),
            ("passed", case.passed.to_string()),
            ("faults", case.faults.to_string()),
            ("masked_faults", case.masked_faults.to_string()),
            ("silent_faults", case.silent_faults.to_string()),
            ("spurious_failures", case.spurious_failures.to_string()),
        ];
        let sampled = self.options.test_samples.iter().enumerate().map(|(at, percent)| {
            (format!("effort_at_{percent}"), or_blank(own.test_samples.get(at).copied(), ties))
        });
        fixed.into_iter().map(|(column, cell)| (column.to_owned(), cell)).chain(sampled).collect()
    }

    /// The [tables](Self::tables) as Markdown, with the warnings.
    pub fn markdown(&self) -> String {
        let mut warnings = Writer::new(true);
        warnings.warnings("### Warnings", &self.warnings);
        Vec::from_iter(self.tables().iter().map(Table::markdown)).join("\n") + &warnings.finish()
    }
}
