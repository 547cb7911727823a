//! Suspects and failures as one line each, which an editor or a code host puts beside the source.

use std::collections::BTreeSet;

use super::{marks, plain, ranks, runs};
use crate::locate::{Report, Suspect};
use crate::why::{Answer, Failure, Lead};

/// A longer message of a test is cut.
const LONGEST: usize = 300;

/// Something to say at a place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    /// The path that the report shows. The caller may put another in its place.
    pub file: String,
    /// Its first line, from 1.
    pub line: u32,
    end_line: u32,
    /// The first byte after the indentation, from 1.
    column: usize,
    weight: Weight,
    title: String,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Weight {
    Failure,
    FirstSuspect,
    Suspect,
}

impl Weight {
    fn of_suspect(is_first: bool) -> Self {
        if is_first { Self::FirstSuspect } else { Self::Suspect }
    }
}

fn column(text: Option<&str>) -> usize {
    1 + text.and_then(|text| text.find(|c: char| !c.is_whitespace())).unwrap_or(0)
}

fn within(function: Option<&str>) -> String {
    function.map(|name| format!(" in {name}")).unwrap_or_default()
}

impl Annotation {
    /// One for each run of suspects that a failing test ran and that is in a file, and how many
    /// such runs are in none.
    pub fn of_ranking(report: &Report) -> (Vec<Self>, usize) {
        let suspect = |run: &&[Suspect]| run[0].ef > 0 || !run[0].reasons.is_empty();
        let all = Vec::from_iter(runs(&report.suspects).filter(suspect).map(Self::of_run));
        let unplaced = all.iter().filter(|one| one.is_none()).count();
        (all.into_iter().flatten().collect(), unplaced)
    }

    fn of_run(run: &[Suspect]) -> Option<Self> {
        let s = &run[0];
        let (line, end_line) = s.line.zip(run[run.len() - 1].end_line).unwrap_or((1, 1));
        let mut title = format!("Suspect #{}{}", ranks(s), within(s.function.as_deref()));
        title.extend(s.partition.map(|number| format!(", partition {number}")));
        let mut text = match end_line > line {
            true => format!("Lines {line}-{end_line} were run"),
            false => "Run".into(),
        };
        let (failed, passed) = (s.ef + s.nf, s.ep + s.np);
        text += &format!(
            " by {} of {failed} failing and {} of {passed} passing {}s",
            s.ef,
            s.ep,
            s.counted()
        );
        text.extend(marks(run).into_iter().map(|mark| format!("; {mark}")));
        text.push('.');
        text.extend(s.reasons.iter().map(|reason| format!(" {}", reason.text)));
        let (column, weight) = (column(s.text.as_deref()), Weight::of_suspect(s.rank == 1));
        Some(Self { file: s.file.clone()?, line, end_line, column, weight, title, text })
    }

    /// The lines that the answer marks, in the order to read them, and then its failing tests.
    /// The number is that of its leads that are in no file.
    pub fn of_answer(answer: &Answer) -> (Vec<Self>, usize) {
        let (mut all, mut unplaced) = (Vec::new(), 0);
        for (number, cause) in (1..).zip(&answer.causes) {
            let fault = (answer.causes.len() > 1).then(|| format!(" of fault {number}"));
            for (at, lead) in cause.functions.iter().enumerate() {
                unplaced += usize::from(lead.file.is_none());
                all.extend(Self::of_lead(lead, at, fault.as_deref().unwrap_or_default()));
            }
        }
        let mut seen = BTreeSet::new();
        let failures = answer.causes.iter().flat_map(|cause| &cause.tests);
        let failures = failures.filter(|test| seen.insert(&test.place));
        all.extend(failures.filter_map(Self::of_failure));
        (all, unplaced)
    }

    fn of_lead(lead: &Lead, at: usize, fault: &str) -> Vec<Self> {
        let Some(file) = &lead.file else { return Vec::new() };
        let top = lead.line.unwrap_or(1);
        let name = format!("{fault}{}", within(lead.function.as_deref()));
        let mut marked = Vec::from_iter(lead.code.iter().filter(|code| code.rank.is_some()));
        marked.sort_by_key(|code| (code.line != top, code.rank));
        let mut lines = Vec::from_iter(
            marked.iter().map(|code| (code.line, code.rank, column(Some(&code.text)))),
        );
        if lines.is_empty() {
            lines.push((top, None, 1));
        }
        let annotation = |(line, rank, column): (u32, Option<u32>, usize)| {
            let rank = rank.map(|rank| format!(" #{rank}")).unwrap_or_default();
            let mut title = format!("Suspect{rank}{name}");
            let share = lead.share.filter(|_| line == top);
            title.extend(share.map(|share| format!(" ({:.0}% of the suspicion)", 100.0 * share)));
            let text = match line == top {
                true => Vec::from_iter(lead.reasons.iter().map(|reason| &*reason.text)).join(" "),
                false => format!("Read it with line {top}."),
            };
            let weight = Weight::of_suspect(at == 0 && line == top);
            Self { file: file.clone(), line, end_line: line, column, weight, title, text }
        };
        lines.into_iter().map(annotation).collect()
    }

    fn of_failure(test: &Failure) -> Option<Self> {
        let (file, line) = test.place.as_ref()?.rsplit_once(':')?;
        let line = line.parse().ok()?;
        let message = test.message.lines().next().unwrap_or("It gave no message.");
        Some(Self {
            file: file.into(),
            line,
            end_line: line,
            column: 1,
            weight: Weight::Failure,
            title: format!("{} failed", test.name),
            text: message.chars().take(LONGEST).collect(),
        })
    }

    /// A line in the form of a compiler's message.
    pub fn quickfix(&self) -> String {
        let Self { line, column, .. } = self;
        let level = if self.weight == Weight::Failure { "error" } else { "warning" };
        // Vim's first patterns take a word in double quotes for the file, wherever it stands.
        let message = plain(&format!("{}: {}", self.title, self.text)).replace('"', "'");
        format!("{}:{line}:{column}: {level}: {message}\n", plain(&self.file))
    }

    /// A workflow command of GitHub Actions.
    pub fn github(&self) -> String {
        // A runner also obeys `##[` in the middle of a line.
        let data = |text: &str| plain(text).replace('%', "%25").replace("##", "# #");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let level = match self.weight {
            Weight::Failure => "error",
            Weight::FirstSuspect => "warning",
            Weight::Suspect => "notice",
        };
        let Self { line, end_line, .. } = self;
        let (file, title, text) = (property(&self.file), property(&self.title), data(&self.text));
        format!("::{level} file={file},line={line},endLine={end_line},title={title}::{text}\n")
    }
}
