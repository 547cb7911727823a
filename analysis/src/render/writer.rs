//! The one writer of text for a terminal and of Markdown.
//!
//! Text for a terminal has colour codes, which the caller strips where they are unwanted.

use std::ops::Range;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::base::escape::{markdown_code, markdown_text, plain};
use crate::base::problem::Problem;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default().bold();
pub(super) const VALUE: Style = AnsiColor::Cyan.on_default();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();

/// A longer line of code or of a message is cut.
pub(super) const LONGEST: usize = 160;

/// Builds a report in either form.
pub(super) struct Writer {
    pub is_markdown: bool,
    out: String,
}

impl Writer {
    pub(super) fn new(is_markdown: bool) -> Self {
        Self { is_markdown, out: String::new() }
    }

    pub(super) fn finish(self) -> String {
        self.out
    }

    /// Escapes prose.
    pub(super) fn text(&self, text: &str) -> String {
        if self.is_markdown { markdown_text(text) } else { plain(text).into() }
    }

    /// Escapes a name or a place, which Markdown sets as code.
    pub(super) fn name(&self, name: &str) -> String {
        if self.is_markdown { markdown_code(name) } else { plain(name).into() }
    }

    /// Colours text that is escaped already. Markdown has no colours.
    pub(super) fn paint(&self, style: Style, text: &str) -> String {
        if self.is_markdown { text.into() } else { format!("{style}{text}{style:#}") }
    }

    /// Writes a line that is escaped already.
    pub(super) fn put(&mut self, line: &str) {
        self.out.extend([line, "\n"]);
    }

    /// As [`put`](Self::put), for a line whose two forms differ.
    pub(super) fn line(&mut self, markdown: &str, terminal: &str) {
        self.put(if self.is_markdown { markdown } else { terminal });
    }

    /// A blank line that only Markdown needs, as before a list or a table.
    pub(super) fn start_block(&mut self) {
        self.out.extend(self.is_markdown.then_some('\n'));
    }

    pub(super) fn title(&mut self, text: &str) {
        let text = self.text(text);
        self.line(&format!("### {text}"), &self.paint(BOLD, &text));
    }

    pub(super) fn heading(&mut self, text: &str) {
        self.put("");
        self.title(text);
    }

    pub(super) fn subheading(&mut self, text: &str) {
        let text = self.text(text);
        self.put("");
        self.line(&format!("#### {text}"), &self.paint(BOLD, &text));
    }

    pub(super) fn paragraph(&mut self, text: &str) {
        self.put(&format!("\n{}", self.text(text)));
    }

    /// A sentence that belongs to what stands above it.
    pub(super) fn aside(&mut self, text: &str) {
        let text = self.text(text);
        self.line(&format!("\n{text}"), &format!("   {text}"));
    }

    /// As [`aside`](Self::aside), but dimmed.
    pub(super) fn note(&mut self, text: &str) {
        let text = self.paint(DIM, &self.text(text));
        self.line(&format!("\n{text}"), &format!("  {text}"));
    }

    /// An item of a list, with lines of detail.
    pub(super) fn item(&mut self, text: &str, details: &[String]) {
        let text = self.text(text);
        self.line(&format!("- {text}"), &format!("  {text}"));
        for detail in details {
            let detail = self.paint(DIM, &self.text(detail));
            self.line(&format!("  - {detail}"), &format!("      {detail}"));
        }
    }

    /// Lines to be taken as they are. In Markdown the fence is longer than any run of backticks.
    pub(super) fn verbatim(&mut self, lines: &[String]) {
        let runs = lines.iter().flat_map(|line| line.split(|c| c != '`')).map(str::len);
        let fence = "`".repeat(runs.max().unwrap_or(0).max(2) + 1);
        let text = lines.join("\n");
        self.line(&format!("\n{fence}\n{text}\n{fence}\n"), &text);
    }

    /// Lists the warnings under a title, in Markdown only: a terminal gets them on standard error.
    pub(super) fn warnings(&mut self, title: &str, warnings: &[Problem]) {
        if self.is_markdown && !warnings.is_empty() {
            self.put(&format!("\n{title}\n"));
            warnings.iter().for_each(|it| self.item(&it.to_string().replace('\n', " "), &[]));
        }
    }

    /// The lines of a table of escaped cells, whose first row is its header. The columns in
    /// `numbers` are set to the right, which Markdown marks with `right_rule`.
    pub(super) fn table_lines(
        &self,
        rows: &[Vec<String>],
        numbers: Range<usize>,
        right_rule: &str,
    ) -> Vec<String> {
        if !self.is_markdown {
            let columns = Columns::fitting(rows, numbers);
            return rows.iter().map(|row| columns.align(row)).collect();
        }
        let mut lines = Vec::from_iter(rows.iter().map(|row| format!("| {} |", row.join(" | "))));
        let rule = |column| if numbers.contains(&column) { right_rule } else { "---" };
        lines.insert(1, format!("|{}|", Vec::from_iter((0..rows[0].len()).map(rule)).join("|")));
        lines
    }
}

/// The columns of a table in a terminal.
pub(super) struct Columns {
    widths: Vec<usize>,
    numbers: Range<usize>,
}

impl Columns {
    pub(super) fn fitting(rows: &[Vec<String>], numbers: Range<usize>) -> Self {
        let width =
            |at| rows.iter().filter_map(|row| row.get(at)).map(|cell: &String| cell.width()).max();
        Self { widths: (0..rows[0].len()).filter_map(width).collect(), numbers }
    }

    pub(super) fn align(&self, row: &[String]) -> String {
        let cells = row.iter().zip(&self.widths).enumerate().map(|(at, (cell, width))| {
            let gap = " ".repeat(width.saturating_sub(cell.width()));
            if self.numbers.contains(&at) { gap + cell } else { format!("{cell}{gap}") }
        });
        Vec::from_iter(cells).join("  ")
    }
}

pub(super) fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST) {
        Some((at, _)) => format!("{}...", &text[..at]),
        None => text.into(),
    }
}

/// Lines of code without the indentation that they share, and with spaces for tabs.
pub(super) fn dedented<'a>(lines: impl Iterator<Item = &'a String>) -> Vec<String> {
    let lines = Vec::from_iter(lines.map(|line| line.replace('\t', "    ")));
    let filled = lines.iter().filter(|line| !line.trim().is_empty());
    let margin = filled.map(|line| line.len() - line.trim_start_matches(' ').len()).min();
    lines.iter().map(|line| line.get(margin.unwrap_or(0)..).unwrap_or_default().into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_character_takes_two_columns() {
        let rows = [["name", "n"], ["合", "10"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(Writer::new(false).table_lines(&rows, 1..2, "--:"), ["name   n", "合    10"]);
        assert_eq!(
            Writer::new(true).table_lines(&rows, 1..2, "--:"),
            ["| name | n |", "|---|--:|", "| 合 | 10 |"]
        );
    }
}
