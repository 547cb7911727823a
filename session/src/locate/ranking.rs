//! A ranking as a list: searched, folded into rows, and without what was cleared.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crosstab_analysis::locate::{Report, Score, Suspect};
use crosstab_analysis::why::Answer;
use crosstab_analysis::{Dataset, Kind, Located, Problem, Verdict};
use serde::{Deserialize, Serialize};

use super::listing::Listing;
use crate::memo::Memo;
use crate::{MethodChoice, Window};

/// A row is cleared with one key, so it must not hold more than a reader takes in at once.
const LONGEST_RUN: usize = 20;
/// How many characters of a line's code a row carries. The list has room for fewer.
const CODE_CHARACTERS: usize = 120;

/// Which ranking. An empty text means the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// The case if the files are a study, or the later version if they are pairs.
    pub case: String,
    pub method: String,
    pub by: Option<Kind>,
    /// Words or globs that a path must match, or after `!` must not.
    pub paths: String,
    pub keep_test_code: bool,
    pub stack_frames: bool,
    pub only_changed: bool,
    /// The [id](FaultChoice::id) of the one separate fault whose failures count.
    pub fault: String,
    /// Whether to rank as a study measures, and to leave out the failures that ran no known fault.
    pub as_measured: bool,
    pub drop_spurious: bool,
    /// As in [`Edits`](crate::Edits).
    pub verdicts: BTreeMap<String, Verdict>,
}

/// What is hidden from the list. Unlike a [`View`], it changes no rank.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListFilter {
    pub search: String,
    pub cleared: BTreeSet<String>,
}

/// What holds for a whole ranking.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// Why there is no ranking, if there is none.
    pub refusal: Option<Problem>,
    pub failed: u32,
    pub passed: u32,
    pub uncounted: u32,
    pub elements: usize,
    pub test_code: usize,
    pub method: String,
    pub methods: Vec<MethodChoice>,
    pub by: Option<Kind>,
    pub kinds: Vec<Kind>,
    pub has_diff: bool,
    /// Whether some test has a stack trace.
    pub has_stacks: bool,
    /// Whether there is a firmware's log, and no ELF to give its probes their lines.
    pub wants_elf: bool,
    /// How many verdicts are edited, and how many more edits name no test that is here.
    pub edited: usize,
    pub lapsed: usize,
    /// If the failures have several causes: that in a sentence, and each of them.
    pub faults: Option<(String, Vec<FaultChoice>)>,
    /// Which of them the view has picked, and whether it has picked one whose tests fail no more.
    pub picked: Option<usize>,
    pub fault_is_gone: bool,
    /// The highest element of each fault that the input marks.
    pub known_faults: Vec<Row>,
}

/// One of several separate faults.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FaultChoice {
    pub id: String,
    pub tests: usize,
    /// Whether it is only likely to be separate, and not proved.
    pub likely: bool,
    /// The suspect that leads its list, unless there are too many faults to rank each.
    pub place: String,
}

/// One element, or consecutive lines that no test tells apart.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The name of its first element.
    pub name: String,
    pub positions: Range<usize>,
    pub rank: u32,
    pub tie: u32,
    /// Whether the row above has the same rank.
    pub continues_tie: bool,
    /// A short name, such as `pricing.py`, and what follows it, such as `:36–39`.
    pub title: String,
    pub lines: String,
    /// The function, file or folder that holds it.
    pub context: String,
    pub code: String,
    pub score: Option<Score>,
    pub heat: f64,
    pub marks: Vec<String>,
}

pub(crate) struct Ranking {
    pub located: Located,
    /// The report, with the top suspect alone.
    pub head: Report,
    /// What `why` says of it, once that has been asked.
    pub answer: OnceCell<Result<Answer, Problem>>,
    /// The tests that the view counts as no failures, whatever the files say.
    pub uncounted: BTreeSet<String>,
    /// The positions of each known fault's elements.
    known: Vec<Vec<usize>>,
    /// The positions of the names that were looked up. Each look-up passes over every element.
    named: BTreeMap<String, Option<usize>>,
    /// The same for the keys of cleared suspects.
    pub keyed: BTreeMap<String, Option<usize>>,
    runs: Memo<ListFilter, Vec<Range<usize>>>,
    pub listing: Memo<String, Listing>,
}

impl Ranking {
    pub(crate) fn new(located: Located, data: &Dataset, uncounted: BTreeSet<String>) -> Self {
        let head = located.report(Some(1));
        let positions =
            |fault: &Vec<String>| fault.iter().flat_map(|name| located.find(name)).collect();
        let known = data.known_faults().iter().map(positions).collect();
        let (answer, named, keyed, runs, listing) = Default::default();
        Self { located, head, answer, uncounted, known, named, keyed, runs, listing }
    }

    pub(crate) fn faults(&self) -> Option<(String, Vec<FaultChoice>)> {
        let faults = self.head.faults.as_ref()?;
        let choices = faults.groups.iter().map(|group| {
            let place =
                group.suspects.first().map(|top| place(self.head.by, top)).unwrap_or_default();
            FaultChoice {
                id: super::fault::id(&group.tests),
                tests: group.tests.len(),
                likely: group.likely,
                place,
            }
        });
        Some((faults.headline(), choices.collect()))
    }

    pub(crate) fn suspect(&self, position: usize) -> Suspect {
        self.located.suspects(position..position + 1).pop().expect("a position is in the ranking")
    }

    /// The position of the element with exactly this name.
    pub(crate) fn position(&mut self, name: &str) -> Option<usize> {
        if !self.named.contains_key(name) {
            let found =
                self.located.find(name).into_iter().find(|&at| self.suspect(at).element == name);
            self.named.insert(name.into(), found);
        }
        self.named[name]
    }

    /// The positions in each row of the list.
    pub(crate) fn runs(&mut self, filter: &ListFilter) -> Result<&[Range<usize>], Problem> {
        let cleared = self.cleared(&filter.cleared);
        let runs = self.runs.get(filter, || {
            let found = match filter.search.trim() {
                "" => (0..self.head.elements).collect(),
                text => search(&self.located, text),
            };
            Ok(fold(
                &self.located,
                found.into_iter().filter(|position| !cleared.contains_key(position)),
            )
            .collect())
        })?;
        Ok(runs)
    }

    pub(crate) fn rows(
        &mut self,
        filter: &ListFilter,
        range: Range<usize>,
    ) -> Result<Window<Row>, Problem> {
        let all = self.runs(filter)?;
        let above = range.start.checked_sub(1).and_then(|row| all.get(row)).map(|run| run.start);
        let Window { total, start, rows: runs } = Window::on(all, range);
        let mut rank = above.map(|position| self.suspect(position).rank);
        let mut rows = self.describe(&runs);
        rows.iter_mut()
            .for_each(|row| row.continues_tie = rank.replace(row.rank) == Some(row.rank));
        Ok(Window { total, start, rows })
    }

    pub(crate) fn known_faults(&self) -> Vec<Row> {
        let mut firsts: Vec<usize> =
            self.known.iter().filter_map(|fault| fault.iter().copied().min()).collect();
        firsts.sort_unstable();
        self.describe(
            &firsts.into_iter().map(|position| position..position + 1).collect::<Vec<_>>(),
        )
    }

    /// What else is known of the element at a position.
    pub(crate) fn marks(
        &self,
        position: usize,
        suspect: &Suspect,
    ) -> impl Iterator<Item = String> + use<> {
        let is_known = self.known.iter().any(|fault| fault.contains(&position));
        let marks = [
            (is_known, "known fault"),
            (suspect.changed, "changed"),
            (suspect.in_stack_trace, "in trace"),
        ];
        marks.into_iter().filter(|mark| mark.0).map(|mark| mark.1.into())
    }

    pub(crate) fn describe(&self, runs: &[Range<usize>]) -> Vec<Row> {
        let heats = self.located.heats(&runs.iter().map(|run| run.start).collect::<Vec<_>>());
        runs.iter().zip(heats).map(|(run, heat)| self.row(run.clone(), heat)).collect()
    }

    fn row(&self, positions: Range<usize>, heat: f64) -> Row {
        let run = self.located.suspects(positions.clone());
        let first = &run[0];
        let marks: BTreeSet<String> =
            positions.clone().zip(&run).flat_map(|(at, one)| self.marks(at, one)).collect();
        let (title, lines, context) = caption(self.head.by, first, run[run.len() - 1].line);
        let code =
            first.text.as_deref().filter(|_| !matches!(self.head.by, Kind::Function | Kind::File));
        Row {
            name: first.element.clone(),
            positions,
            rank: first.rank,
            tie: first.tie,
            continues_tie: false,
            title,
            lines,
            context,
            code: code.unwrap_or_default().trim().chars().take(CODE_CHARACTERS).collect(),
            score: first.score,
            heat,
            marks: marks.into_iter().collect(),
        }
    }
}

/// The positions whose name, function or code holds the text, or that lie in lines such as
/// `a.c:3-5`, by which a row is labelled.
fn search(located: &Located, text: &str) -> Vec<usize> {
    let mut found = [located.search(text), located.search_code(text)].concat();
    if let Some((file, lines)) = text.rsplit_once(':')
        && let Some((first, last)) = lines.split_once(['–', '-'])
        && let Ok(first) = first.parse::<u32>()
    {
        // While the last number is being typed, it is missing or too small.
        let last = last.parse().unwrap_or(first).clamp(first, first.saturating_add(100));
        for line in first..=last {
            let is_there = |at: &usize| located.suspects(*at..at + 1)[0].line == Some(line);
            found.extend(located.search(&format!("{file}:{line}")).into_iter().filter(is_there));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// Joins rising positions into runs of consecutive lines.
pub(crate) fn fold(
    located: &Located,
    positions: impl Iterator<Item = usize>,
) -> impl Iterator<Item = Range<usize>> {
    let mut positions = positions.peekable();
    std::iter::from_fn(move || {
        let mut run = positions.next().map(|first| first..first + 1)?;
        while run.len() < LONGEST_RUN
            && positions.next_if(|&at| at == run.end && located.follows(at)).is_some()
        {
            run.end += 1;
        }
        Some(run)
    })
}

/// An element's short name, such as `pricing.py:36`.
pub(super) fn place(by: Kind, suspect: &Suspect) -> String {
    let (title, lines, _) = caption(by, suspect, None);
    title + &lines
}

/// A row's title, lines and context.
fn caption(by: Kind, first: &Suspect, last_line: Option<u32>) -> (String, String, String) {
    let Some(path) = &first.file else {
        return (first.element.clone(), String::new(), String::new());
    };
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    let lines = match (first.line, last_line) {
        (Some(line), Some(last)) if last > line => format!(":{line}–{last}"),
        (Some(line), _) => format!(":{line}"),
        (None, _) => String::new(),
    };
    let function = first.function.as_deref();
    match by {
        Kind::File => (file.into(), String::new(), folder.into()),
        Kind::Function => {
            (function.unwrap_or(file).into(), String::new(), format!("{file}{lines}"))
        }
        Kind::Line => (file.into(), lines, function.unwrap_or(folder).into()),
        // What follows the place in its name tells it from the others of its line.
        _ => {
            let own = first.element.strip_prefix(&format!("{path}{lines} "));
            (file.into(), lines, own.unwrap_or(&first.element).into())
        }
    }
}
