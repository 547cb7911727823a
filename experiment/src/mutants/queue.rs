//! Chooses the mutants of the top suspects, in order of expected gain.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::{Deref, RangeInclusive};
use std::sync::Arc;

use crosstab_analysis::Dataset;
use crosstab_analysis::experiments::Edit;
use crosstab_analysis::locate::Suspect;

use crate::lab::{Lab, Variant};
use crate::mutate::{self, Mutant};

const STATEMENTS: usize = 60;
const OF_A_STATEMENT: usize = 10;
/// What runs before the tests do needs a start or a build for each mutant.
const OF_A_DEFINITION: usize = 3;
const MUTANTS: usize = 300;
/// A statement with less of the suspicion than this would not rise to the top even if a mutant fixed it.
const LEAST_SHARE: f64 = 0.0005;

/// Is given a failing test, a file and the lines of a statement there, and says whether the
/// statement's mutants are to be tried on the test.
pub(crate) type Scope<'a> = &'a dyn Fn(&str, &str, &RangeInclusive<u32>) -> bool;

/// The text of a file. One that is not UTF-8 is read as Latin-1, which gives any bytes back as they were.
#[derive(Clone)]
pub(super) struct Source {
    text: Arc<str>,
    is_utf8: bool,
}

impl Source {
    fn new(bytes: Vec<u8>) -> Self {
        let text = String::from_utf8(bytes);
        let is_utf8 = text.is_ok();
        let text =
            text.unwrap_or_else(|error| error.as_bytes().iter().copied().map(char::from).collect());
        Self { text: text.into(), is_utf8 }
    }

    /// The bytes of a changed text of this file.
    pub(super) fn encode(&self, text: String) -> Vec<u8> {
        if self.is_utf8 { text.into() } else { text.chars().map(|c| c as u8).collect() }
    }
}

impl Deref for Source {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

/// A statement to be mutated.
pub(super) struct Site<'a> {
    pub file: &'a str,
    pub source: Source,
    /// The tests that run it, in an order of which any start is a fair sample.
    pub failing: Vec<&'a str>,
    pub passing: Vec<&'a str>,
}

pub(super) struct Candidate<'a> {
    pub site: Arc<Site<'a>>,
    pub mutant: Mutant,
}

impl Candidate<'_> {
    pub(super) fn variant(&self) -> Variant {
        let Site { file, source, .. } = &*self.site;
        [((*file).into(), Some(source.encode(self.mutant.apply(source))))].into()
    }

    /// The lines that the mutant changes.
    pub(super) fn edit(&self) -> Edit {
        let after = self.mutant.apply(&self.site.source);
        let pairs = Vec::from_iter(self.site.source.lines().zip(after.lines()));
        let first = pairs.iter().position(|(old, new)| old != new).unwrap_or(0);
        let end = pairs.iter().rposition(|(old, new)| old != new).map_or(first, |last| last + 1);
        let (removed, mut added): (_, Vec<String>) =
            pairs[first..end].iter().map(|&(old, new)| (old.to_owned(), new.to_owned())).unzip();
        // Blank lines only keep the numbers of those below.
        added.retain(|line| !matches!(line.trim(), "" | "\\"));
        Edit { file: self.site.file.into(), line: first as u32 + 1, removed, added }
    }
}

/// The number behind the switch of the mutant at a place in the queue.
pub(super) fn switch_id(at: usize) -> u32 {
    at as u32 + 1
}

fn shuffled(mut tests: Vec<&str>) -> Vec<&str> {
    tests.sort_by_cached_key(|&test| {
        let mut hasher = DefaultHasher::new();
        test.hash(&mut hasher);
        (hasher.finish(), test)
    });
    tests
}

/// `suspects` are ranked by their shares of the suspicion.
pub(super) fn of<'a>(
    lab: &Lab,
    data: &'a Dataset,
    suspects: &'a [Suspect],
    scope: Scope<'_>,
) -> Vec<Candidate<'a>> {
    let mut files: BTreeMap<&str, (Source, Vec<Mutant>)> = BTreeMap::new();
    let (mut statements, mut queue) = (Vec::new(), Vec::new());
    for suspect in suspects {
        let share = suspect.score.map_or(0.0, |score| score.0);
        if share < LEAST_SHARE || statements.len() >= STATEMENTS {
            break;
        }
        let Some((file, line)) = suspect.file.as_deref().zip(suspect.line) else { continue };
        let (source, mutants) = files.entry(file).or_insert_with(|| {
            let source = Source::new(lab.tree().original(file).unwrap_or_default());
            (source.clone(), mutate::mutants(file, &source))
        });
        // A statement may hold others, as a call does a function's. The innermost is the line's own.
        let around = mutants.iter().map(|it| &it.statement).filter(|lines| lines.contains(&line));
        let Some(statement) = around.min_by_key(|lines| lines.end() - lines.start()).cloned()
        else {
            continue;
        };
        if statements.contains(&(file, statement.clone())) {
            continue;
        }
        let [mut failing, passing] = data.tests_reaching(file, &statement).map(shuffled);
        failing.retain(|test| scope(test, file, &statement));
        if failing.is_empty() {
            continue;
        }
        let site = Arc::new(Site { file, source: source.clone(), failing, passing });
        let own = mutants.iter().filter(|it| it.statement == statement);
        let most = match suspect.ef {
            0 if share < 10.0 * LEAST_SHARE => 0,
            0 => OF_A_DEFINITION,
            _ => OF_A_STATEMENT,
        };
        // Each further mutant of a statement tells less, and a share is never as sure as it looks.
        for (place, mutant) in (1..).zip(own.take(most).cloned()) {
            queue.push((share.sqrt() / f64::from(place), Candidate { site: site.clone(), mutant }));
        }
        statements.push((file, statement));
    }
    queue.sort_by(|a, b| b.0.total_cmp(&a.0));
    queue.into_iter().take(MUTANTS).map(|(_, candidate)| candidate).collect()
}
