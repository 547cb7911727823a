//! Lines of source, with the suspect ones marked and their values beside them.

use std::collections::BTreeSet;

use unicode_width::UnicodeWidthStr;

use super::writer::{BOLD, DIM, VALUE, Writer, dedented, shortened};
use crate::base::escape::plain;
use crate::why::CodeLine;

/// Notes start in this column of the code at the latest. That of a longer line goes below it.
const WIDEST: usize = 56;
/// A note goes below its line, too, if the two would be wider than this.
const WHOLE: usize = 108;
/// A call's callers and its signature share a line of up to this width.
const LINE: usize = 110;
/// Of more callers than these, the middle ones are left out.
const CALLERS: usize = 4;

/// Numbers the suspect lines of a report in the order in which they are to be read: function by
/// function, and by rank within each. Lines that tie get one number.
#[derive(Default)]
pub(super) struct Marks {
    given: usize,
}

impl Marks {
    fn of(&mut self, lines: &[CodeLine]) -> Vec<Option<usize>> {
        let marked = BTreeSet::from_iter(lines.iter().filter_map(|it| Some((it.rank?, it.line))));
        let number = |rank| self.given + 1 + marked.iter().filter(|it| it.0 < rank).count();
        let numbers = lines.iter().map(|line| line.rank.map(number)).collect();
        self.given += marked.len();
        numbers
    }
}

impl Writer {
    /// Without the indentation that the lines share.
    pub(super) fn code_lines(&self, lines: &[CodeLine], marks: &mut Marks) -> Vec<String> {
        let texts = dedented(lines.iter().map(|line| &line.text));
        let texts =
            Vec::from_iter(texts.iter().map(|it| plain(&shortened(it.trim_end())).into_owned()));
        let digits = lines.iter().map(|it| it.line.to_string().len()).max().unwrap_or(0);
        let noted = lines.iter().zip(&texts).filter(|(line, _)| line.note.is_some());
        let widths = Vec::from_iter(noted.map(|(_, text)| text.width()));
        let column = widths.iter().copied().filter(|&it| it <= WIDEST).max().unwrap_or(WIDEST / 2);
        let fits =
            |line: &CodeLine| line.note.as_ref().is_none_or(|it| column + it.width() <= WHOLE);
        let mut shown = Vec::new();
        for (at, ((line, text), mark)) in lines.iter().zip(&texts).zip(marks.of(lines)).enumerate()
        {
            // In a call, the numbers alone show what did not run.
            if widths.is_empty() && at > 0 && line.line > lines[at - 1].line + 1 {
                shown.push(self.paint(DIM, &format!("{:>gap$}", ":", gap = digits + 9)));
            }
            let (style, mark) = mark.map_or((DIM, String::new()), |it| (BOLD, format!("#{it}")));
            let code = self.paint(style, &format!("{mark:>6} {:>digits$} | {text}", line.line));
            match line.note.as_ref().map(|note| self.paint(VALUE, &plain(note))) {
                None => shown.push(code),
                Some(note) if text.width() <= column && fits(line) => {
                    shown.push(format!("{code}{}   {note}", " ".repeat(column - text.width())));
                }
                Some(note)
                    if text.width() + line.note.as_ref().map_or(0, |it| it.width()) <= WHOLE =>
                {
                    shown.push(format!("{code}   {note}"));
                }
                Some(note) => {
                    let width = line.note.as_ref().map_or(0, |note| note.width());
                    let gap = (column + 3).min(WHOLE.saturating_sub(width)).max(4);
                    shown.extend([code, " ".repeat(digits + 10 + gap) + &note]);
                }
            }
        }
        shown
    }

    pub(super) fn code(&mut self, lines: &[CodeLine], marks: &mut Marks) {
        if !lines.is_empty() {
            self.verbatim(&self.code_lines(lines, marks));
        }
    }

    /// As in `test_fee.py:31 > checkout > delivery_fee(total=40)`, with a `remark` in brackets.
    pub(super) fn heading_of_call(
        &self,
        callers: &[String],
        signature: &str,
        remark: &str,
    ) -> Vec<String> {
        let mut callers = Vec::from_iter(callers.iter().map(String::as_str));
        if callers.len() > CALLERS {
            callers.splice(1..callers.len() - 2, ["…"]);
        }
        let path = String::from_iter(callers.iter().map(|caller| format!("{} > ", plain(caller))));
        let remark = if remark.is_empty() { String::new() } else { format!("  ({remark})") };
        let signature = plain(signature);
        let call = self.paint(VALUE, &signature);
        match path.width() + signature.width() + remark.width() <= LINE || path.is_empty() {
            true => vec![format!("   {path}{call}{remark}")],
            false => vec![
                format!("   {}{remark}", path.trim_end_matches([' ', '>'])),
                format!("   > {call}"),
            ],
        }
    }
}
