//! The answer of `why` on one screen, for a terminal or as Markdown.

use std::collections::BTreeSet;

use super::code::Marks;
use super::writer::{BOLD, LONGEST, Writer};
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

/// What a cause's report has shown and has room for.
struct Shown<'a> {
    /// The failing test that is named first.
    test: &'a str,
    /// How many reasons the first function gets.
    reasons: usize,
}

impl Writer {
    fn lead(&mut self, number: usize, lead: &Lead, shown: &Shown, marks: &mut Marks) {
        let place = self.name(&place(lead));
        let function = lead.function.as_deref().map(|name| format!("  in {}", self.name(name)));
        let function = function.unwrap_or_default();
        self.line(
            &format!("\n**{number}.** {place}{function}"),
            &format!("\n{BOLD}{number}. {place}{BOLD:#}{function}"),
        );
        let mut reasons = Vec::from_iter(lead.reasons.iter().filter(|it| it.kind != "words"));
        let ran = lead.call.iter().map(|call| &call.code).find(|code| !code.is_empty());
        let mut code = ran.unwrap_or(&lead.code).clone();
        // Of a further function, only the best line is marked.
        let best = code.iter().filter_map(|line| line.rank).min();
        code.iter_mut().filter(|it| number > 1 && it.rank != best).for_each(|it| it.rank = None);
        match &lead.call {
            Some(call) => {
                if call.test != shown.test {
                    self.aside(&format!("In {}:", call.test));
                }
                let mut lines = self.heading_of_call(&call.callers, &call.signature, &call.which);
                lines.extend(self.code_lines(&code, marks));
                self.verbatim(&lines);
                let contrast = call.contrast.iter().filter(|it| number == 1 || it.line.is_some());
                contrast.for_each(|contrast| self.aside(&contrast.text));
                // The call shows what the others say.
                let is_more = |kind: &str| matches!(kind, "change" | "experiment" | "definition");
                let counts = reasons.first().copied().filter(|_| number == 1);
                reasons.retain(|reason| is_more(&reason.kind));
                reasons.splice(0..0, counts);
            }
            None => self.code(&code, marks),
        }
        self.start_block();
        for reason in reasons.iter().take(if number == 1 { shown.reasons } else { 2 }) {
            let text = self.text(&reason.text);
            self.line(&format!("- {text}"), &format!("   - {text}"));
        }
    }

    /// The more causes there are, the less room each gets.
    fn cause(&mut self, cause: &Cause, causes: usize, culprits: &[&Culprit]) {
        // The test whose values are shown comes first.
        let called = cause.functions.iter().find_map(|lead| lead.call.as_ref());
        let mut tests = cause.tests.clone();
        tests.sort_by_key(|test| called.is_none_or(|call| call.test != test.name));
        self.failures(&tests, if causes == 1 { TESTS } else { TESTS / 2 });
        culprits.iter().for_each(|culprit| self.culprit(culprit));
        let (test, mut marks) = (tests.first().map_or("", |test| &test.name), Marks::default());
        let is_explained = |test: &Failure| culprits.iter().any(|c| c.tests.contains(&test.name));
        if cause.tests.iter().all(is_explained) {
            // Beside a fact, further guesses are only noise.
            let is_shown = |(number, lead): &(usize, &Lead)| {
                *number == 1 || lead.reasons.iter().any(|reason| reason.kind == "experiment")
            };
            for (number, lead) in (1..).zip(&cause.functions).take(2).filter(is_shown) {
                self.lead(number, lead, &Shown { test, reasons: 2 }, &mut marks);
            }
            return;
        }
        let weak = cause.confidence.as_ref().filter(|it| it.level == "weak");
        weak.filter(|_| !cause.functions.is_empty()).inspect(|weak| self.paragraph(&weak.text));
        let shown = Shown { test, reasons: if weak.is_some() { 2 } else { 3 } };
        let count = CAUSES.div_ceil(causes);
        for (number, lead) in (1..).zip(cause.functions.iter().take(count)) {
            self.lead(number, lead, &shown, &mut marks);
        }
        let others = Vec::from_iter(cause.functions.iter().skip(count).map(place));
        let others = Some(format!("Then: {}. ", others.join(", "))).filter(|_| !others.is_empty());
        match &cause.confidence {
            _ if cause.functions.is_empty() => self.paragraph(
                "No ranked code is known to have run. The fault may be in the test, or in code that was not measured.",
            ),
            Some(confidence) if weak.is_none() => {
                self.paragraph(&(others.unwrap_or_default() + &confidence.text))
            }
            _ => others.iter().for_each(|others| self.paragraph(others.trim_end())),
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
            let places = format!("{}:{}", file.file, Vec::from_iter(runs).join(", "));
            let places = self.name(places.trim_end_matches(':'));
            self.line(&format!("\n{places}"), &format!("   {places}"));
            if are_few && file.lines.iter().any(|line| !line.text.is_empty()) {
                let unmarked =
                    file.lines.iter().map(|line| CodeLine { rank: None, ..line.clone() });
                self.code(&Vec::from_iter(unmarked), &mut Marks::default());
            }
            for deletion in file.deleted.iter().take(CHANGED_LINES) {
                let text = self.text(deletion);
                self.line(&format!("\n{text}"), &format!("     {text}"));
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
        // A test whose cases fail for several causes is under each of them.
        let mut seen = BTreeSet::new();
        let named = self.causes.iter().flat_map(|cause| &cause.tests);
        let named = named.filter(|test| test.cases.is_empty() || seen.insert(&test.name)).count();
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
