//! The answer of `why` on one screen, for a terminal or as Markdown.

use super::writer::{BOLD, DIM, LONGEST, Writer, dedented, shortened};
use crate::base::escape::plain;
use crate::base::problem::count;
use crate::model::Culprit;
use crate::why::{Answer, Cause, ChangedFile, CodeLine, Failure, Lead};

/// The causes that get their functions. Further ones get a line each.
const CAUSES: usize = 3;
/// The failing tests that are named for one cause.
const TESTS: usize = 4;
/// More changed lines than this are given by their numbers alone.
const CHANGED_LINES: usize = 6;

impl Writer {
    /// Without the indentation that the lines share. A suspect line has its rank before it.
    fn code(&mut self, lines: &[CodeLine]) {
        let texts = dedented(lines.iter().map(|line| &line.text));
        let width = lines.last().map_or(0, |last| last.line.to_string().len());
        let mut shown = Vec::new();
        for (at, (line, text)) in lines.iter().zip(&texts).enumerate() {
            if at > 0 && line.line > lines[at - 1].line + 1 {
                shown.push(self.paint(DIM, &format!("{:>gap$}", ":", gap = width + 9)));
            }
            let text = shortened(text.trim_end());
            let (number, text) = (line.line, plain(&text));
            shown.push(match line.rank {
                Some(rank) => self
                    .paint(BOLD, &format!("{:>6} {number:>width$} | {text}", format!("#{rank}"))),
                None => self.paint(DIM, &format!("       {number:>width$} | {text}")),
            });
        }
        if !shown.is_empty() {
            self.verbatim(&shown);
        }
    }

    fn lead(&mut self, number: usize, lead: &Lead, reasons: usize) {
        let place = self.name(&place(lead));
        let mut rest = lead
            .function
            .as_deref()
            .map(|name| format!("  in {}", self.name(name)))
            .unwrap_or_default();
        rest.extend(lead.share.map(|share| format!("  ({:.0}% of the suspicion)", 100.0 * share)));
        self.line(
            &format!("\n**{number}.** {place}{rest}"),
            &format!("\n{BOLD}{number}. {place}{BOLD:#}{rest}"),
        );
        self.code(&lead.code);
        for reason in lead.reasons.iter().take(reasons) {
            let text = self.text(&reason.text);
            self.line(&format!("- {text}"), &format!("   - {text}"));
        }
    }

    /// The more causes there are, the less room each gets.
    fn cause(&mut self, cause: &Cause, causes: usize, culprits: &[&Culprit]) {
        self.failures(&cause.tests, if causes == 1 { TESTS } else { TESTS / 2 });
        culprits.iter().for_each(|culprit| self.culprit(culprit));
        let is_explained = |test: &Failure| culprits.iter().any(|c| c.tests.contains(&test.name));
        if cause.tests.iter().all(is_explained) {
            // Beside a fact, further guesses are only noise.
            return cause.functions.iter().take(1).for_each(|lead| self.lead(1, lead, 2));
        }
        let shown = CAUSES.div_ceil(causes);
        for (number, lead) in (1..).zip(cause.functions.iter().take(shown)) {
            self.lead(number, lead, if number == 1 { usize::MAX } else { 2 });
        }
        let others = Vec::from_iter(cause.functions.iter().skip(shown).map(place));
        let others = Some(format!("Then: {}. ", others.join(", "))).filter(|_| !others.is_empty());
        match &cause.confidence {
            _ if cause.functions.is_empty() => self.paragraph(
                "No ranked code is known to have run. The fault may be in the test, or in code that was not measured.",
            ),
            Some(confidence) => self.paragraph(&(others.unwrap_or_default() + &confidence.text)),
            None => others.iter().for_each(|others| self.paragraph(others.trim_end())),
        }
    }

    fn changed(&mut self, files: &[ChangedFile]) {
        self.subheading("Changed lines that the failing tests depend on");
        let are_few = files.iter().map(|file| file.lines.len()).sum::<usize>() <= CHANGED_LINES;
        for file in files {
            let runs = file.lines.chunk_by(|a, b| b.line <= a.line + 1);
            let runs = runs.map(|run| match (run[0].line, run[run.len() - 1].line) {
                (first, last) if first == last => first.to_string(),
                (first, last) => format!("{first}-{last}"),
            });
            let places = self.name(&format!("{}:{}", file.file, Vec::from_iter(runs).join(", ")));
            self.line(&format!("\n{places}"), &format!("   {places}"));
            if are_few && file.lines.iter().any(|line| !line.text.is_empty()) {
                self.code(&file.lines);
            }
        }
    }

    /// The command for all the failing tests if it fits on the screen, else for one of each cause.
    fn rerun(&mut self, answer: &Answer) {
        let firsts = answer.causes.iter().take(CAUSES).filter_map(|cause| cause.tests.first());
        let firsts: Vec<&String> = firsts.filter_map(|test| test.rerun.as_ref()).collect();
        let (title, commands) = match &answer.rerun {
            Some(all) if all.len() <= 3 * LONGEST || firsts.is_empty() => {
                ("Rerun what failed", vec![all])
            }
            Some(_) => ("Rerun the first test of each fault", firsts),
            None => return,
        };
        self.subheading(title);
        self.verbatim(&Vec::from_iter(
            commands.iter().map(|command| format!("   {}", plain(command))),
        ));
    }
}

fn place(lead: &Lead) -> String {
    let place = lead.file.as_ref().zip(lead.line).map(|(file, line)| format!("{file}:{line}"));
    place.unwrap_or_else(|| lead.element.clone())
}

impl Answer {
    /// For a terminal, with ANSI colours, or as Markdown with the warnings.
    pub fn text(&self, is_markdown: bool) -> String {
        let mut out = Writer::new(is_markdown);
        let tests = self.ranking.tests;
        let named: usize = self.causes.iter().map(|cause| cause.tests.len()).sum();
        let failed = count(named.max(tests.failed as usize), "test");
        let mut summary = format!("{failed} failed, {} passed", tests.passed);
        summary.extend((tests.skipped > 0).then(|| format!(", {} skipped", tests.skipped)));
        summary.extend(self.provisional.then_some(", before Ctrl-C"));
        let causes = self.causes.len();
        summary
            .extend((causes > 1).then(|| format!(". There seem to be {causes} separate faults")));
        out.line(&format!("### {summary}"), &format!("{BOLD}{summary}.{BOLD:#}"));

        let search = self.experiments.iter().flat_map(|findings| &findings.search);
        let mut culprits: Vec<&Culprit> = search.flat_map(|search| &search.culprits).collect();
        let is_open = culprits.is_empty();
        for (number, cause) in (1..).zip(&self.causes) {
            let tests = count(cause.tests.len(), "test");
            if number > CAUSES {
                let first = cause.tests.first().map_or("", |test| &test.name);
                let lead = cause.functions.first().map(|lead| format!("; read {}", place(lead)));
                out.paragraph(&format!(
                    "Fault {number}: {tests}, from {first}{}.",
                    lead.unwrap_or_default()
                ));
                continue;
            } else if causes > 1 {
                out.subheading(&format!("Fault {number}: {tests}"));
            }
            let is_own = |c: &mut &Culprit| cause.tests.iter().any(|t| c.tests.contains(&t.name));
            out.cause(cause, causes, &Vec::from_iter(culprits.extract_if(.., is_own)));
        }
        culprits.iter().for_each(|culprit| out.culprit(culprit));
        if is_open && !self.changed.is_empty() {
            out.changed(&self.changed);
        }
        self.experiments.iter().for_each(|findings| out.findings(findings));
        out.rerun(self);
        out.warnings("**Warnings**", &self.ranking.warnings);
        out.finish()
    }
}
