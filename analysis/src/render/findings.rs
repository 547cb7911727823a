//! What experiments showed, as part of the answer of `why`.

use super::writer::{BOLD, DIM, GREEN, RED, Writer, dedented, shortened};
use crate::base::escape::plain;
use crate::base::problem::count;
use crate::model::{Culprit, Edit, Search};
use crate::why::{Findings, PassingMutant};

/// The lines shown of each side of a hunk.
const LINES: usize = 8;
/// The statements whose mutants are shown.
const MUTANTS: usize = 2;

fn tests(names: &[String]) -> String {
    match names {
        [only] => shortened(only),
        several => count(several.len(), "test"),
    }
}

impl Culprit {
    /// As the answer of `why` shows it in a terminal, with colour codes.
    #[doc(hidden)]
    pub fn to_terminal(&self) -> String {
        let mut out = Writer::new(false);
        out.culprit(self);
        out.finish()
    }
}

impl Writer {
    /// Without the indentation that the lines share.
    fn edit(&mut self, edit: &Edit, remark: &str) {
        let (place, remark) =
            (self.name(&format!("{}:{}", edit.file, edit.line)), self.text(remark));
        self.line(&format!("\n{place}{remark}"), &format!("   {BOLD}{place}{BOLD:#}{remark}"));
        let lines = dedented(edit.removed.iter().chain(&edit.added));
        let (removed, added) = lines.split_at(edit.removed.len());
        let mut shown = Vec::new();
        for (lines, sign, style) in [(removed, '-', RED), (added, '+', GREEN)] {
            for line in lines.iter().take(LINES) {
                let text = format!("{sign} {}", plain(&shortened(line.trim_end())));
                shown.push(format!("   {}", self.paint(style, &text)));
            }
            if lines.len() > LINES {
                let text = format!("{sign} ({} more)", lines.len() - LINES);
                shown.push(format!("   {}", self.paint(DIM, &text)));
            }
        }
        if !shown.is_empty() {
            self.verbatim(&shown);
        }
    }

    pub(super) fn culprit(&mut self, culprit: &Culprit) {
        let (tests, is_one) = (tests(&culprit.tests), culprit.hunks.len() == 1);
        self.subheading(&match is_one {
            true => format!("This edit makes {tests} fail"),
            false => format!("These {} edits together make {tests} fail", culprit.hunks.len()),
        });
        culprit.hunks.iter().for_each(|hunk| self.edit(hunk, ""));
        let it = if is_one { "it" } else { "them" };
        self.aside(&match culprit.undoing_cures {
            true => format!("Undoing {it} is enough for a pass."),
            false => format!("Undoing {it} alone was not shown to be enough for a pass."),
        });
    }

    fn search(&mut self, search: &Search) {
        let Search { base, hunks, runs, never_passed, unfinished, .. } = search;
        let (hunks, runs) = (count(*hunks as usize, "hunk"), count(*runs as usize, "run"));
        let mut text = format!("The change since {base} has {hunks}, searched in {runs}.");
        if !never_passed.is_empty() {
            text += &format!(" No set of hunks that was undone made {} pass.", tests(never_passed));
        }
        if !unfinished.is_empty() {
            text += &format!(" There was no time to finish for {}.", tests(unfinished));
        }
        self.aside(&text);
    }

    fn mutant(&mut self, mutant: &PassingMutant) {
        let others = match mutant.spared {
            _ if mutant.whole_suite => "every passing test still passes".into(),
            0 => "no passing test runs it".into(),
            1 => "the 1 passing test that runs it still passes".into(),
            spared => format!("the {spared} passing tests that run it still pass"),
        };
        self.edit(&mutant.edit, &format!("  makes {} pass; {others}", tests(&mutant.cured)));
    }

    /// All but the culprits, which are shown with their tests.
    pub(super) fn findings(&mut self, findings: &Findings) {
        let mut mutants: Vec<&PassingMutant> = findings.leads.iter().collect();
        mutants.dedup_by_key(|mutant| (&mutant.edit.file, mutant.edit.line));
        let is_whole = mutants.iter().all(|mutant| mutant.whole_suite);
        if !mutants.is_empty() {
            let rest = if is_whole { " and break no other" } else { "" };
            self.subheading(&format!(
                "Hints, not fixes: mutants that make a failing test pass{rest}"
            ));
            mutants.iter().take(MUTANTS).for_each(|mutant| self.mutant(mutant));
            if !is_whole {
                self.aside("Not every test could be run on them, so they may break others.");
            }
        }
        self.subheading("Experiments");
        findings.search.iter().for_each(|search| self.search(search));
        let mut text = format!("{} ran", count(findings.mutants, "mutant"));
        let (clean, harmful) = (findings.leads.len(), findings.helped - findings.leads.len());
        let parts = [
            (
                clean,
                if is_whole {
                    "made a failing test pass and broke nothing"
                } else {
                    "made a failing test pass"
                },
            ),
            (harmful, "made one pass but broke other tests or could not be checked"),
            (findings.unbuilt as usize, "more did not build"),
            (findings.untried as usize, "more were not run for lack of time"),
        ];
        for (number, what) in parts.into_iter().filter(|&(number, _)| number > 0) {
            text += &format!("; {number} {what}");
        }
        self.aside(&(text + "."));
    }
}
