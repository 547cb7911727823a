//! Joins coverage to verdicts by name, and says whatever did not join or joined by a guess.

mod candidates;
mod matcher;
mod results;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use candidates::FileNames;
use foldhash::HashMap;
pub(crate) use matcher::{Match, Target, Wanted, assign};

use crate::base::codes::Code;
use crate::base::problem::{Problem, ProblemKind, Result, count, listed, quoted};
use crate::model::{Test, Verdict};
use crate::read::{Record, RecordName, TestResult, coverage, verdicts};

/// The tests of a dataset. Coverage that finds no verdict becomes a test whose verdict is unknown.
pub(crate) fn tests(
    shards: Vec<(String, Vec<Test>)>,
    results: Vec<TestResult>,
    records: Vec<Record>,
    warnings: &mut Vec<Problem>,
) -> Result<Vec<Test>> {
    let tried = AlreadyTried::new(&shards, &records);
    let whole = results::of_shards(shards, warnings);
    if results.is_empty() && records.is_empty() {
        return Ok(whole);
    }
    let own = whole.len();
    let mut known: Vec<TestResult> =
        whole.into_iter().map(|test| TestResult { test, ..TestResult::default() }).collect();
    results::add(&mut known, results, warnings);
    if records.is_empty() && own > 0 && known.len() > own {
        // The coverage has verdicts of its own, so these are not tests that ran nothing.
        let strays = listed(known.drain(own..).map(|result| result.test.name));
        warnings.push(Problem::new(
            format!("these results match no test of the coverage, and are left out: {strays}"),
            "Give the files of one run only.",
        ));
    }
    attach(known, merged(records), &tried, warnings)
}

/// The tests of each pack that also holds coverage with no verdict. That coverage failed to match
/// them when the pack was made and more names were known, so a match with them now would be false.
struct AlreadyTried(HashMap<String, BTreeSet<String>>);

impl AlreadyTried {
    fn new(shards: &[(String, Vec<Test>)], records: &[Record]) -> Self {
        let origins: BTreeSet<&String> = records.iter().map(|record| &record.origin).collect();
        let names = |tests: &[Test]| tests.iter().map(|test| test.name.clone()).collect();
        let packs = shards.iter().filter(|(origin, _)| origins.contains(origin));
        Self(packs.map(|(origin, tests)| (origin.clone(), names(tests))).collect())
    }

    fn rules_out(&self, record: &Record, found: &Match, known: &[TestResult]) -> bool {
        self.0.get(&record.origin).is_some_and(|names| {
            found.targets().iter().all(|&at| names.contains(&known[at].test.name))
        })
    }
}

/// For each record, a number for the passing test that [`tests`] will give it to, if it will.
/// Each record must be the only one of its input.
pub(crate) fn passing_tests(results: Vec<TestResult>, records: &[Record]) -> Vec<Option<usize>> {
    let mut known = Vec::new();
    results::add(&mut known, results, &mut Vec::new());
    let files = FileNames::new(records.iter().map(|record| &*record.origin).collect());
    let wanted: Vec<_> = records.iter().map(|record| files.wanted(record, true).1).collect();
    let passing = |found| match found {
        Match::One { target, .. } => {
            Some(target).filter(|&at| known[at].test.verdict == Verdict::Passed)
        }
        _ => None,
    };
    assign(&results::targets(&known), &wanted).into_iter().map(passing).collect()
}

/// With one record for each name in each input, in order of input.
fn merged(mut records: Vec<Record>) -> Vec<Record> {
    records.sort_by(|a, b| (&a.origin, &a.name).cmp(&(&b.origin, &b.name)));
    records.dedup_by(|next, kept| {
        let same = (&next.origin, &next.name) == (&kept.origin, &kept.name);
        if same {
            kept.test.absorb(std::mem::take(&mut next.test));
        }
        same
    });
    records
}

fn attach(
    mut known: Vec<TestResult>,
    records: Vec<Record>,
    tried: &AlreadyTried,
    warnings: &mut Vec<Problem>,
) -> Result<Vec<Test>> {
    let files = FileNames::new(records.iter().map(|record| &*record.origin).collect());
    let targets = results::targets(&known);
    let join = |by_file: &BTreeSet<&str>| {
        let by_input = records.chunk_by(|a, b| a.origin == b.origin);
        let wanted = by_input.flat_map(|all| {
            let may_use_file = all.len() == 1 || by_file.contains(&*all[0].origin);
            all.iter().map(|record| files.wanted(record, may_use_file)).collect::<Vec<_>>()
        });
        let (names, wanted): (Vec<String>, Vec<_>) = wanted.unzip();
        (names, assign(&targets, &wanted))
    };
    let (mut names, mut matches) = join(&BTreeSet::new());
    // Where no `TN:` of a file fits a test, they may name parts of the program, and the file a test.
    let pairs = Vec::from_iter(records.iter().zip(&matches));
    let is_lost = |(record, found): &(&Record, &Match)| {
        matches!(record.name, RecordName::Mangled(_)) && **found == Match::None
    };
    let by_input = pairs.chunk_by(|a, b| a.0.origin == b.0.origin);
    let lost: BTreeSet<&str> = by_input
        .filter(|all| {
            all.len() > 1
                && all.iter().any(is_lost)
                && all.iter().all(|pair| is_lost(pair) || pair.0.name == RecordName::File)
        })
        .map(|all| &*all[0].0.origin)
        .collect();
    if !lost.is_empty() {
        (names, matches) = join(&lost);
    }
    for (record, found) in records.iter().zip(&mut matches) {
        if tried.rules_out(record, found, &known) {
            *found = Match::None;
        }
    }
    if !records.is_empty()
        && matches.iter().all(|found| *found == Match::None)
        && !known.iter().any(|o| o.test.recorded)
    {
        check_whole_suite(&records, &names, &known)?;
    }
    let has_contexts: BTreeSet<&str> = records
        .iter()
        .filter(|record| matches!(record.name, RecordName::Own(_)))
        .map(|record| record.format.name)
        .collect();

    let mut notes = JoinNotes::default();
    let mut unjoined: BTreeMap<String, Test> = BTreeMap::new();
    let mut merged_into: HashMap<usize, usize> = HashMap::default();
    for ((record, name), found) in records.into_iter().zip(names).zip(matches) {
        let target = match found {
            Match::One { target, name, guessed } => {
                notes.joined(&record, name, guessed, target, &known[target].test);
                Some(target)
            }
            Match::Cases(cases) => {
                let family =
                    matcher::family(&known[cases[0]].test.name).unwrap_or(&name).to_string();
                notes.families.extend((cases.len() > 1).then(|| family.clone()));
                Some(unite(&mut known, &cases, &mut merged_into, family))
            }
            Match::Several(tests) => {
                let verdict = |at: &usize| known[*at].test.verdict;
                // A record name that two tests share holds the coverage of both. A file name that
                // they share holds only one's, so it can be used only if their verdicts agree.
                let is_usable = record.name != RecordName::File
                    || tests.iter().all(|at| verdict(at) == verdict(&tests[0]));
                if !merged_into.contains_key(&tests[0]) {
                    warnings.push(
                        collision(&name, tests.iter().map(|&at| &known[at].test.name), is_usable)
                            .in_file(&record.origin),
                    );
                }
                is_usable.then(|| unite(&mut known, &tests, &mut merged_into, name.clone()))
            }
            // Of coverage.py's parallel files, that of the main process has no test.
            Match::None
                if record.name == RecordName::File && has_contexts.contains(record.format.name) =>
            {
                continue;
            }
            Match::None => None,
        };
        match target {
            Some(target) => {
                known[*merged_into.get(&target).unwrap_or(&target)].test.absorb(record.test)
            }
            None => unjoined
                .entry(name.clone())
                .or_insert_with(|| Test { name, ..Test::default() })
                .absorb(record.test),
        }
    }
    warnings.extend(notes.warnings());
    let strays = stray_tables(&known);
    warnings.extend(strays.iter().map(|origin| {
        let cause = "it looks like test results, but matches no coverage and is passed over";
        Problem::new(cause, "").in_file(origin).of_kind(ProblemKind::Note)
    }));
    let kept = known
        .into_iter()
        .enumerate()
        .filter(|(at, _)| merged_into.get(at).is_none_or(|into| into == at));
    Ok(kept
        .filter(|(_, result)| !strays.contains(&result.origin))
        .map(|(_, result)| result.test)
        .chain(unjoined.into_values())
        .collect())
}

/// Any list of steps that ended "ok" is a table of verdicts. Those that have nothing to do with the
/// coverage must not count as passing tests.
fn stray_tables(known: &[TestResult]) -> BTreeSet<String> {
    let joined: BTreeSet<&String> =
        known.iter().filter(|result| result.test.recorded).map(|result| &result.origin).collect();
    let is_stray = |result: &&TestResult| {
        result.format == verdicts::TABLE.name
            && !joined.is_empty()
            && !joined.contains(&result.origin)
    };
    known.iter().filter(is_stray).map(|result| result.origin.clone()).collect()
}

/// Makes several tests one, which has failed if any of them has.
fn unite(
    known: &mut [TestResult],
    tests: &[usize],
    merged_into: &mut HashMap<usize, usize>,
    name: String,
) -> usize {
    let first = tests.iter().find_map(|at| merged_into.get(at).copied()).unwrap_or(tests[0]);
    for &at in tests {
        if *merged_into.entry(at).or_insert(first) == first && at != first {
            let other = std::mem::take(&mut known[at].test);
            known[first].test.absorb(other);
        }
    }
    known[first].test.name = name;
    first
}

/// Refuses coverage that is not of single tests.
fn check_whole_suite(records: &[Record], names: &[String], known: &[TestResult]) -> Result<()> {
    let first = &records[0];
    let is_python = |record: &Record| {
        coverage::is_coverage_py(record.format) && record.name == RecordName::File
    };
    let is_one = names.iter().all(|name| *name == names[0])
        && (first.name == RecordName::File || !known.is_empty());
    let problem = if records.iter().all(is_python) && (is_one || !known.is_empty()) {
        Problem::coded(
            Code::NoContexts,
            "it has no contexts, so it does not say which lines each test ran",
        )
    } else if is_one {
        Problem::coded(
            Code::WholeSuite,
            "it is the coverage of the whole suite, and does not say which lines each test ran",
        )
    } else if let Some(result) = known.iter().find(|result| result.test.verdict != Verdict::Unknown)
    {
        Problem::new(
            format!(
                "no coverage matches any test result: the coverage is named like {}, the results like {}",
                quoted(&names[0]),
                quoted(&result.test.name)
            ),
            "Collect coverage per test, in a file or folder named after the test, and give the results of the same run.",
        )
    } else {
        return Ok(());
    };
    Err(problem.in_file(&first.origin))
}

fn collision<'a>(name: &str, tests: impl Iterator<Item = &'a String>, is_used: bool) -> Problem {
    let effect = if is_used {
        "which count as one test, failed if any of them failed"
    } else {
        "and is left out"
    };
    Problem::new(
        format!("the coverage of {} fits each of {}, {effect}", quoted(name), listed(tests)),
        "Keep a file for each test, named in full after it.",
    )
}

/// What the user must be told of the joins that were made.
#[derive(Default)]
struct JoinNotes {
    guesses: BTreeSet<(String, String)>,
    families: BTreeSet<String>,
    twice: BTreeSet<String>,
    /// For each test and format, the first name that matched and the file or folder that had it.
    firsts: HashMap<(usize, &'static str), (String, Option<String>)>,
}

impl JoinNotes {
    fn joined(&mut self, record: &Record, name: String, guessed: bool, target: usize, test: &Test) {
        self.guesses.extend(guessed.then(|| (name.clone(), test.name.clone())));
        // A name inside a file may recur in others, as when each source file has its own.
        let place = (record.name == RecordName::File).then(|| record.origin.rfind(&name)).flatten();
        let ours = (name, place.map(|at| record.origin[..at].to_string()));
        if *self.firsts.entry((target, record.format.name)).or_insert_with(|| ours.clone()) != ours
        {
            self.twice.insert(test.name.clone());
        }
    }

    fn warnings(self) -> impl Iterator<Item = Problem> {
        let guesses = self.guesses.first().map(|(name, test)| {
            let cause = format!(
                "{} joined to coverage by the end of a name, such as {} to {}",
                count(self.guesses.len(), "test"),
                quoted(test),
                quoted(name)
            );
            Problem::new(cause, "").of_kind(ProblemKind::Note)
        });
        let families = (!self.families.is_empty()).then(|| {
            Problem::new(
                format!("the cases of these tests share one record, so each counts as one test, failed if any case failed: {}", listed(self.families)),
                "To rank by each case, collect its coverage apart, as pytest-cov's --cov-context=test does.",
            )
        });
        [guesses, families, (!self.twice.is_empty()).then(|| results::given_twice(self.twice))]
            .into_iter()
            .flatten()
    }
}
