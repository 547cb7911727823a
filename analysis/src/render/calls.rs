//! The answer of `inspect`: every recorded call, step by step.

use super::code::Marks;
use super::writer::Writer;
use crate::base::problem::count;
use crate::calls::{ListedCall, Listing};
use crate::model::Verdict;
use crate::why::CodeLine;

impl Writer {
    fn listed_call(&mut self, listed: &ListedCall) {
        let remark = format!("call {}", listed.call.number);
        let mut lines = self.heading_of_call(&listed.callers, &listed.signature, &remark);
        let code = Vec::from_iter(listed.lines.iter().map(|step| CodeLine {
            line: step.line,
            text: step.text.clone(),
            rank: None,
            note: Some(step.note.clone()).filter(|note| !note.is_empty()),
        }));
        let gap = listed.lines.iter().position(|step| step.skipped > 0).unwrap_or(code.len());
        lines.extend(self.code_lines(&code[..gap], &mut Marks::default()));
        if gap < code.len() || code.is_empty() {
            lines.push("       Steps are left out here, to save time and room.".into());
            lines.extend(self.code_lines(&code[gap..], &mut Marks::default()));
        }
        self.put("");
        self.verbatim(&lines);
    }
}

/// For a terminal, with ANSI colours, or as Markdown.
pub fn calls(listings: &[Listing], is_markdown: bool) -> String {
    let mut out = Writer::new(is_markdown);
    for (at, listing) in listings.iter().enumerate() {
        let Listing { test, function, file, line, .. } = listing;
        let ending = if listing.verdict == Verdict::Failed { "fails" } else { "passes" };
        let least = if listing.cut_short { "at least " } else { "" };
        let all = count(listing.count as usize, "call");
        let mut title =
            format!("{function} at {file}:{line} has {least}{all} in {test}, which {ending}.");
        if (listing.calls.len() as u64) < listing.count {
            title += &format!(" Of them, {} follow.", listing.calls.len());
        }
        if at == 0 {
            out.title(&title)
        } else {
            out.heading(&title)
        }
        listing.calls.iter().for_each(|call| out.listed_call(call));
    }
    out.finish()
}
