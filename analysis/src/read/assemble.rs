//! Merges what the threads have read into one dataset.

use std::collections::{BTreeMap, BTreeSet};

use super::identity::Identities;
use super::{InputFile, Keep, Reader, RecordName, TestRun, builds, copies, coverage, marks_a_case};
use crate::base::codes::Code;
use crate::base::paths;
use crate::base::problem::{Problem, Result, count, listed};
use crate::model::{Dataset, Id, InputNote, NONE, OwnedTally, Test, Verdict};
use crate::read::join;
use crate::read::known::several_cases;
use crate::read::pack;

pub(super) fn dataset(
    readers: Vec<Reader>,
    runs: Vec<TestRun>,
    found: Vec<InputFile>,
) -> Result<Dataset> {
    let mut all = merge(readers, !runs.is_empty())?;
    all.warnings.extend(std::mem::take(&mut all.concerns).warnings());
    check_one_case(&found, &mut all.faults)?;
    all.warnings.extend(builds::check_go_packages(&all.listings, &all.catalogue));
    let mixed = builds::check(std::mem::take(&mut all.listings), &mut all.catalogue)?;
    all.warnings.extend(mixed);
    if all.catalogue.elements.is_empty()
        && let Some(lack) =
            all.warnings.iter().find(|warning| warning.code == Some(Code::NoScriptSources))
    {
        return Err(lack.clone());
    }
    // A pack holds a run as it was, and a run that passes is not measured.
    let has_pack =
        found.iter().any(|file| file.format.is_some_and(|it| it.name == pack::FORMATS[0].name));
    coverage::check_unusable(
        &found,
        !all.catalogue.elements.is_empty() || !runs.is_empty() || has_pack,
        !all.results.is_empty(),
    )?;

    let mut ran: Vec<Test> = runs.into_iter().map(test_of).collect();
    let mut records = Vec::new();
    for record in all.records {
        match record.name {
            RecordName::Run(index) => ran[index].absorb(record.test),
            _ => records.push(record),
        }
    }
    let mut warnings = all.warnings;
    warnings.extend(copies::take_out_rows(&mut all.tests));
    all.tests.push((String::new(), ran));
    let mut tests = join::tests(all.tests, all.results, records, &mut warnings)?;
    tests.retain(|test| !test.tallied);
    warnings.extend(pass_the_unnamed(&mut tests, all.unnamed_passes));

    all.rankings.sort_by(|a, b| a.name.cmp(&b.name));
    let note = |file: &InputFile| InputNote {
        name: file.input.name().into(),
        format: file.format.map(|f| f.name.into()),
    };
    let compressed = found.iter().map(|file| (file.input.name(), file.input.given_name()));
    let compressed = BTreeMap::from_iter(compressed.filter(|(name, given)| name != given));
    for file in warnings.iter_mut().filter_map(|warning| warning.file.as_mut()) {
        compressed.get(&**file).inspect(|given| file.clone_from(given));
    }
    let mut data = Dataset {
        tally: sum(all.tallies, all.catalogue.elements.len())?,
        files: all.catalogue.files,
        elements: all.catalogue.elements,
        tests,
        counted: !all.uncounted && all.options.keep == Keep::Counts,
        faults: all.faults,
        test_sources: all.test_sources,
        changed: all.changed,
        deletions: all.deletions,
        experiments: all.experiments,
        tags: all.tags,
        rankings: all.rankings,
        unplaced: all.unplaced,
        inputs: found.iter().filter(|file| file.run.is_none()).map(note).collect(),
        passed_over: found
            .into_iter()
            .filter(|file| file.format.is_none())
            .map(|file| file.input)
            .collect(),
        warnings,
    };
    let outside = coverage::check_outside_tests(&all.outside_tests, &data, &all.options.nearby);
    data.warnings.extend(outside);
    if let Some(origin) = all.corrupt.values().min() {
        let places: BTreeSet<String> = all.corrupt.keys().map(|&id| data.name(id)).collect();
        let cause = format!(
            "a count is negative, no number or at least 2^63 - 1, and is taken as no hit, at {}",
            listed(places)
        );
        data.warn(Problem::coded(Code::CorruptCount, cause).in_file(origin));
    }
    data.warnings.sort();
    data.warnings.dedup();
    data.derive_groups();
    Ok(data)
}

/// Refuses folders with different known faults, which are different programs. Shards list the same.
fn check_one_case(found: &[InputFile], faults: &mut Vec<Vec<String>>) -> Result<()> {
    let marks = found.iter().filter(|file| marks_a_case(file));
    let folders: BTreeSet<&str> = marks.map(|file| paths::folder(file.input.name())).collect();
    let listings = faults.len();
    faults.sort();
    faults.dedup();
    if folders.len() > 1 && listings < folders.len() * faults.len() {
        return Err(several_cases(folders.len()));
    }
    Ok(())
}

/// Where results name only the failures, the other coverage is of the passes, if the numbers agree.
fn pass_the_unnamed(tests: &mut [Test], (passes, cure): (usize, &str)) -> Option<Problem> {
    let unknown = Vec::from_iter(tests.iter_mut().filter(|test| test.verdict == Verdict::Unknown));
    if passes == unknown.len() {
        unknown.into_iter().for_each(|test| test.verdict = Verdict::Passed);
        return None;
    }
    let cause = format!(
        "the results count {} but do not name them, and there is coverage of {}",
        count(passes, "passing test"),
        count(unknown.len(), "other test")
    );
    (passes > 0 && !unknown.is_empty()).then(|| Problem::new(cause, cure))
}

fn test_of(run: TestRun) -> Test {
    let TestRun { name, verdict, message, stack, output, .. } = run;
    Test { name, verdict, message, stack, output: output.map(Into::into), ..Test::default() }
}

fn merge(readers: Vec<Reader>, is_one_checkout: bool) -> Result<Reader> {
    let mut identities = Identities::decide(&readers, is_one_checkout);
    let options = readers.first().map(|reader| reader.options.clone()).unwrap_or_default();
    // The reader with the most elements keeps its ids, unless some files must be renamed or united.
    let keeps_ids =
        !identities.renames_any() && !readers.iter().any(|reader| reader.sightings.has_homes());
    let mut readers = Vec::from_iter(readers.into_iter().enumerate());
    readers.sort_by_key(|(_, reader)| reader.catalogue.elements.len());
    let mut all =
        readers.pop_if(|_| keeps_ids).map_or_else(|| Reader::new(&options), |(_, reader)| reader);
    all.warnings.append(&mut identities.warnings);
    for (at, mut other) in readers {
        let mut files = Vec::new();
        for (index, theirs) in other.catalogue.files.into_iter().enumerate() {
            let id = all.catalogue.file(identities.path(at, index).unwrap_or(&theirs.path));
            all.catalogue.files[id as usize].absorb(theirs)?;
            files.push(id);
        }
        let ids = (other.catalogue.elements.iter())
            .map(|element| {
                all.catalogue
                    .adopt(element, files.get(element.file as usize).copied().unwrap_or(NONE))
            })
            .collect::<Result<Vec<Id>>>()?;
        if !ids.iter().copied().eq(0..ids.len() as Id) {
            let tests = other.tests.iter_mut().flat_map(|(_, tests)| tests);
            for test in tests.chain(other.records.iter_mut().map(|record| &mut record.test)) {
                test.map_hits(&ids);
            }
            let outside = other.outside_tests.iter_mut().flat_map(coverage::Outside::ids);
            for line in
                other.listings.iter_mut().flat_map(|listing| &mut listing.lines).chain(outside)
            {
                *line = ids[*line as usize];
            }
            for tally in &mut other.tallies {
                for counters in [&mut tally.ef, &mut tally.ep] {
                    let mut moved = vec![0; all.catalogue.elements.len()];
                    for (&id, &count) in ids.iter().zip(&*counters) {
                        moved[id as usize] += count;
                    }
                    *counters = moved;
                }
            }
        }
        for (id, origin) in other.corrupt {
            let first = all.corrupt.entry(ids[id as usize]).or_insert_with(|| origin.clone());
            *first = origin.min(first.clone());
        }
        all.uncounted |= other.uncounted;
        all.concerns.absorb(other.concerns);
        all.add_unnamed_passes(other.unnamed_passes.0, other.unnamed_passes.1);
        all.outside_tests.append(&mut other.outside_tests);
        all.tests.append(&mut other.tests);
        all.records.append(&mut other.records);
        all.results.append(&mut other.results);
        all.tallies.append(&mut other.tallies);
        all.listings.append(&mut other.listings);
        all.faults.append(&mut other.faults);
        all.test_sources.append(&mut other.test_sources);
        for (path, lines) in other.changed {
            all.changed.entry(path).or_default().extend(lines);
        }
        all.deletions.append(&mut other.deletions);
        all.experiments.absorb(other.experiments);
        all.unplaced.append(&mut other.unplaced);
        all.tags.append(&mut other.tags);
        all.rankings.append(&mut other.rankings);
        all.warnings.append(&mut other.warnings);
    }
    Ok(all)
}

fn sum(tallies: Vec<OwnedTally>, elements: usize) -> Result<Option<OwnedTally>> {
    let mut tallies = tallies.into_iter();
    let Some(first) = tallies.next() else { return Ok(None) };
    tallies.try_fold(first, |sum, more| sum.plus(&more, elements)).map(Some)
}
