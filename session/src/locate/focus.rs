//! The selected element: its evidence, its neighbours in the list, and its file.

use std::collections::BTreeSet;
use std::ops::Range;

use crosstab_analysis::lang::message::Message;
use crosstab_analysis::locate::{Explanation, LineHeat, Suspect};
use crosstab_analysis::{Problem, Verdict};
use serde::{Deserialize, Serialize};

use super::listing::Listing;
use super::ranking::{Ranking, fold};
use super::{ListFilter, Row, TestRow};
use crate::Window;
use crate::syntax::{Pieces, Source};

/// How many tests of each verdict, and rows of its tie, are listed beside an element.
const MOST_LISTED: usize = 50;
const LONGEST_MESSAGE: usize = 2_000;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Focus {
    /// The element alone.
    pub own: Row,
    /// Its row of the list, unless it is hidden there.
    pub row: Option<usize>,
    /// The name of each element in that row, and the key that clears it.
    pub row_keys: Vec<(String, String)>,
    /// The keys by which it is cleared, if it is.
    pub cleared_as: Vec<String>,
    /// The first elements of the rows after and before.
    pub next: Option<String>,
    pub previous: Option<String>,
    /// Its lists of tests are moved to `tests`.
    pub explanation: Explanation,
    /// Tests that ran it, failures first, each with its message.
    pub tests: Vec<(TestRow, String)>,
    /// The first of the others in its tie.
    pub mates: Vec<Row>,
    pub file: Option<SourcePlace>,
}

/// The selected element's place in its file.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct SourcePlace {
    pub path: String,
    /// Its row among the file's [`Line`]s.
    pub row: usize,
    pub last_line: u32,
    pub has_text: bool,
    /// Whether the coverage has lines past the end of the text.
    pub too_short: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub number: u32,
    pub text: Option<Pieces>,
    pub ranked: Option<Ranked>,
}

/// The highest element that starts on a line.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ranked {
    pub name: String,
    pub function: String,
    pub heat: LineHeat,
    pub marks: Vec<String>,
    pub is_cleared: bool,
}

impl Ranking {
    /// The element of this name, or the highest at that place, or else the first in the list.
    pub(crate) fn focus(
        &mut self,
        filter: &ListFilter,
        name: &str,
    ) -> Result<Option<Focus>, Problem> {
        let named = Some(name).filter(|name| !name.is_empty());
        let named = named.and_then(|name| {
            self.position(name).or_else(|| self.located.find(name).first().copied())
        });
        let runs = self.runs(filter)?;
        let Some(position) = named.or(runs.first().map(|run| run.start)) else { return Ok(None) };
        let at = runs.partition_point(|run| run.end <= position);
        let own = runs.get(at).filter(|run| run.contains(&position)).cloned();
        let [next, previous] = [Some(at + usize::from(own.is_some())), at.checked_sub(1)]
            .map(|row| Some(runs.get(row?)?.start));
        let Some(mut explanation) = self.located.explain(position) else { return Ok(None) };

        let test = |name, verdict| TestRow { name, key: String::new(), verdict, original: verdict };
        let failing = std::mem::take(&mut explanation.failing).into_iter().map(|info| {
            let message = Message::of(&info.name, &info.message, &info.stack).text;
            (test(info.name, Verdict::Failed), message.chars().take(LONGEST_MESSAGE).collect())
        });
        let passing = std::mem::take(&mut explanation.passing).into_iter();
        let passing = passing.map(|name| (test(name, Verdict::Passed), String::new()));
        let suspect = &explanation.suspect;
        let tie = (suspect.rank as usize - 1..)
            .take(suspect.tie as usize)
            .filter(|&other| other != position);
        let mut runs: Vec<_> = fold(&self.located, tie).take(MOST_LISTED).collect();
        runs.insert(0, position..position + 1);
        let mut mates = self.describe(&runs);
        let row = own.clone().unwrap_or(position..position + 1);
        let keyed = |(at, one): (usize, Suspect)| (one.element.clone(), self.key(at, &one));
        let row_keys = row.clone().zip(self.located.suspects(row)).map(keyed).collect();
        Ok(Some(Focus {
            own: mates.remove(0),
            row: own.map(|_| at),
            row_keys,
            cleared_as: self.cleared(&filter.cleared).remove(&position).unwrap_or_default(),
            next: next.map(|position| self.suspect(position).element),
            previous: previous.map(|position| self.suspect(position).element),
            tests: failing.take(MOST_LISTED).chain(passing.take(MOST_LISTED)).collect(),
            mates,
            file: suspect
                .file
                .as_ref()
                .map(|path| self.place(path, suspect.line.unwrap_or(0)))
                .transpose()?,
            explanation,
        }))
    }

    fn place(&mut self, path: &String, line: u32) -> Result<SourcePlace, Problem> {
        let listing = self.listing(path)?;
        Ok(SourcePlace {
            path: path.clone(),
            row: listing.row(line),
            last_line: listing.len().checked_sub(1).map_or(0, |last| listing.number(last)),
            has_text: listing.text.is_some(),
            too_short: listing.text.is_some() && listing.len() > listing.written(),
        })
    }

    fn listing(&mut self, path: &String) -> Result<&Listing, Problem> {
        let listing = self.listing.get(path, || {
            let (text, mut ranked) =
                self.located.file(path).map(|file| (file.text, file.lines)).unwrap_or_default();
            ranked.retain(|ranked| ranked.line > 0);
            let text = text.map(|text| Source::new(path, text.lines()));
            let written = text.as_ref().map_or(0, Source::len);
            let within = ranked.partition_point(|ranked| ranked.line as usize <= written);
            Ok(Listing { text, ranked, within })
        })?;
        Ok(listing)
    }

    pub(crate) fn lines(
        &mut self,
        path: &String,
        cleared: &BTreeSet<String>,
        range: Range<usize>,
    ) -> Result<Window<Line>, Problem> {
        let cleared = self.cleared(cleared);
        let listing = self.listing(path)?;
        let Window { total, start, rows } = Window::of(listing.len(), range, |row| {
            let number = listing.number(row);
            let ranked = listing.ranked.binary_search_by_key(&number, |ranked| ranked.line).ok();
            (
                number,
                listing.text.as_ref().and_then(|text| text.line(number as usize)),
                ranked.map(|at| listing.ranked[at]),
            )
        });
        let ranked = |heat: LineHeat| {
            let suspect = self.suspect(heat.position);
            let marks = self.marks(heat.position, &suspect).collect();
            Ranked {
                name: suspect.element,
                function: suspect.function.unwrap_or_default(),
                heat,
                marks,
                is_cleared: cleared.contains_key(&heat.position),
            }
        };
        let rows = rows.into_iter().map(|(number, text, heat)| Line {
            number,
            text,
            ranked: heat.map(ranked),
        });
        Ok(Window { total, start, rows: rows.collect() })
    }
}
