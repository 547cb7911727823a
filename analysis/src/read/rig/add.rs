//! Adds the probes, their lines and functions, and the logs' tests to the dataset.

use std::collections::{BTreeMap, VecDeque};

use crosstab_core::rig::{Ending, Origin};
use foldhash::{HashMap, HashSet};

use super::dwarf::Probe;
use super::elf::Firmware;
use super::harness::ReportedTest;
use super::log::{Content, Entry, Log};
use super::unranked::{self, Unranked};
use crate::base::codes::Code;
use crate::base::problem::{Problem, Result, count, quoted};
use crate::model::{Hits, Id, Kind, NONE, OwnedTally, Test, Verdict};
use crate::read::{InputFile, Reader, RecordName};

/// The bytes of a name that a frame holds.
const NAME_BYTES: usize = 64;

/// For each probe of each build, the elements that a hit on it shows to have run.
type Elements = BTreeMap<Origin, Vec<Vec<Id>>>;
/// The same for the probes that have no number, by their build and their return address.
type ByAddress = BTreeMap<(Origin, u32), Vec<Id>>;

/// With no firmware, `origin` is the one build. Without `lines`, the firmware only says where each
/// probe is.
pub(super) fn all(
    logs: Vec<(&InputFile, Log)>,
    origin: Origin,
    firmwares: Vec<Firmware<'_>>,
    lines: bool,
    reader: &mut Reader,
) -> Result<()> {
    reader.uncounted = true;
    let (mut elements, mut by_address) = (Elements::new(), ByAddress::new());
    // The probes of different builds have nothing to do with each other. Their lines do.
    let probes = firmwares.len() < 2;
    if firmwares.is_empty() {
        reader.unplaced.extend(lines.then_some(origin));
        let declared = (0..origin.count as usize)
            .map(|number| Ok(vec![declare_probe(number, &Probe::default(), &[], reader)?]));
        elements.insert(origin, declared.collect::<Result<_>>()?);
    }
    for &Firmware { file, origin, ref paths, probes: ref all, ref unnumbered, .. } in &firmwares {
        reader.within(file, |reader| {
            for (number, probe) in all.iter().enumerate() {
                let mut ids = Vec::new();
                if probes {
                    ids.push(declare_probe(number, probe, paths, reader)?);
                }
                if lines {
                    ids.extend(declare_lines(probe, paths, reader)?);
                }
                elements.entry(origin).or_default().push(ids);
            }
            for (address, probe) in unnumbered.iter().filter(|_| lines) {
                by_address.insert((origin, *address), declare_lines(probe, paths, reader)?);
            }
            Ok(())
        })?;
    }

    let (mut names, mut unranked) = (Names::default(), Unranked::new(&firmwares));
    for (file, log) in logs {
        let known = (&elements, &by_address);
        reader.within(file, |reader| add_log(log, known, &mut names, &mut unranked, reader))?;
    }
    reader.warnings.extend(unranked.problem());
    Ok(())
}

fn add_log(
    log: Log,
    (elements, by_address): (&Elements, &ByAddress),
    names: &mut Names,
    unranked: &mut Unranked<'_>,
    reader: &mut Reader,
) -> Result<()> {
    let Log { entries, mut reported, mut warnings, harness_warnings, stated_failures, .. } = log;
    let is_lossy = warnings.iter().any(|warning| warning.code == Some(Code::IncompleteLog));
    warnings.iter_mut().for_each(|warning| unranked.place_dropped_hits(warning));
    // Thumb's return addresses are odd.
    let at_address = |entry: &Entry, address: u32| by_address.get(&(entry.origin, address & !1));
    warnings.extend(entries.iter().find_map(|entry| {
        let unknown = entry.addresses.iter().find(|&&it| at_address(entry, it).is_none())?;
        Some(unranked::unknown_address(entry, *unknown))
    }));
    let ran = |entry: &Entry, probes: &Hits| {
        let of_build = elements.get(&entry.origin)?;
        let numbered = probes.ids().flat_map(|probe| &of_build[probe as usize]);
        let others = entry.addresses.iter().filter_map(|&it| at_address(entry, it)).flatten();
        Some(numbered.chain(others).copied().collect::<Vec<_>>())
    };
    let (mut tests, mut failures) = (Vec::new(), 0);
    let mut told = Told::of(&reported);
    let mut unclaimed: BTreeMap<usize, (&str, Vec<Id>)> = BTreeMap::new();
    let mut other_builds = HashSet::default();
    for (at, entry) in entries.iter().enumerate() {
        match &entry.content {
            _ if !elements.contains_key(&entry.origin) => _ = other_builds.insert(at),
            Content::Row { name, ending, probes } => {
                // Where a row is lost, the next of its name may be of another test.
                let fits = |at: usize| {
                    !is_lossy
                        || (reported[at].verdict == Verdict::Passed) == (*ending == Ending::Passed)
                };
                let report = told.take(name, fits).map(|at| std::mem::take(&mut reported[at]));
                let name = report.as_ref().map_or(name, |report| &report.name).clone();
                let hits = Hits::from_ids(ran(entry, probes).unwrap_or_default());
                let test = of_row(names.unique(name), *ending, hits, report);
                unranked.count(entry, test.verdict);
                tests.push(test);
            }
            Content::Hits { name, probes } => {
                unclaimed.insert(at, (name, ran(entry, probes).unwrap_or_default()));
            }
            Content::Tally { failed, passed, pairs } => {
                let none = vec![0; reader.catalogue.elements.len()];
                let (mut ef, mut ep) = (none.clone(), none);
                for (ids, &[a, b, c, d]) in elements[&entry.origin].iter().zip(pairs) {
                    ef[ids[0] as usize] = u16::from_le_bytes([a, b]).into();
                    ep[ids[0] as usize] = u16::from_le_bytes([c, d]).into();
                }
                failures += usize::from(*failed);
                let (failed, passed) = ((*failed).into(), (*passed).into());
                reader.tallies.push(OwnedTally { failed, passed, ef, ep });
            }
        }
    }

    // Rows under names of their own are the same tests as the harness's, which must not count again.
    let (has_hits, has_harness) = (!unclaimed.is_empty(), !reported.is_empty());
    let is_lack_told = (has_hits || told.is_matched)
        && harness_warnings.iter().any(|warning| warning.code == Some(Code::IncompleteLog));
    if has_hits || told.is_matched {
        harness_warnings.into_iter().for_each(|warning| reader.warn(warning));
        for report in reported.into_iter().filter(|report| report.verdict != Verdict::Unknown) {
            let is_lost_row = !has_hits && report.verdict == Verdict::Passed;
            if !is_lost_row && !report.entries.iter().any(|at| other_builds.contains(at)) {
                if !has_hits && report.verdict == Verdict::Failed {
                    let cause = format!("the failing test {} has no frame", quoted(&report.name));
                    warnings.push(Problem::coded(Code::IncompleteLog, cause));
                }
                let own =
                    report.entries.iter().filter_map(|&at| Some((at, unclaimed.remove(&at)?)));
                let own = own.filter(|&(at, _)| !report.never_ran || !repeats(&entries, at));
                let own = own.inspect(|&(at, _)| unranked.count(&entries[at], report.verdict));
                let frames = own.map(|(_, frame)| frame).collect();
                tests.push(of_outcome(report, frames, tests.len(), names));
            }
        }
    }
    // Results in another file can claim a frame by its name.
    for (_, (name, ids)) in
        unclaimed.extract_if(.., |_, (name, _)| !has_harness && !name.is_empty())
    {
        let test = Test::new("", Verdict::Unknown, Hits::from_ids(ids));
        reader.add_record(RecordName::Own(name.into()), test);
    }
    if let Some(&first) = unclaimed.keys().next() {
        let line = entries[first].line;
        if !has_harness {
            return Err(Problem::new(
                "this frame holds hits alone, and no harness's results are in the log",
                "Keep the output of Unity, ztest, embedded-test or defmt-test, or TAP, in the same \
                 log; ztest needs CONFIG_ZTEST_VERBOSE_OUTPUT=y. With any other harness, call \
                 crosstab_begin and crosstab_end around each test.",
            )
            .at(line));
        }
        let frames = count(unclaimed.len(), "frame");
        let cause = format!("{frames} of hits, from here on, fit no test of the harness's");
        reader.warn(Problem::coded(Code::IncompleteLog, cause).at(line));
    }
    failures += tests.iter().filter(|test| test.verdict == Verdict::Failed).count();
    if stated_failures > failures && other_builds.is_empty() && !is_lack_told {
        let stated = count(stated_failures, "failure");
        let cause = format!("the harness tells of {stated}, but the frames show {failures}");
        warnings.push(Problem::coded(Code::IncompleteLog, cause));
    }
    reader.add_tests(tests);
    warnings.into_iter().for_each(|warning| reader.warn(warning));
    Ok(())
}

pub(super) fn declare_probe(
    number: usize,
    probe: &Probe,
    paths: &[String],
    reader: &mut Reader,
) -> Result<Id> {
    let catalogue = &mut reader.catalogue;
    match probe.lines.first() {
        Some(first) => {
            let file = catalogue.file(&paths[first.file]);
            catalogue.element(Kind::Probe, file, first.line, &number.to_string())
        }
        None => catalogue.element(Kind::Probe, NONE, 0, &format!("probe {number}")),
    }
}

/// The lines and functions that the probe stands for. Background code has none.
pub(super) fn declare_lines(
    probe: &Probe,
    paths: &[String],
    reader: &mut Reader,
) -> Result<Vec<Id>> {
    let (catalogue, mut ids) = (&mut reader.catalogue, Vec::new());
    if probe.background.is_some() {
        return Ok(ids);
    }
    for place in &probe.lines {
        let file = catalogue.file(&paths[place.file]);
        ids.push(catalogue.element(Kind::Line, file, place.line, "")?);
    }
    for (place, name) in &probe.functions {
        let file = catalogue.file(&paths[place.file]);
        ids.push(catalogue.function(file, name, place.line, 0)?);
    }
    Ok(ids)
}

/// Whether the frame has the hits of the one before it, as it does if nothing has cleared them.
fn repeats(entries: &[Entry], at: usize) -> bool {
    match entries[..=at].last_chunk().map(|pair| pair.each_ref().map(|entry| &entry.content)) {
        Some([Content::Hits { probes: before, .. }, Content::Hits { probes, .. }]) => {
            before.ids().eq(probes.ids())
        }
        _ => false,
    }
}

/// A row has its own verdict. The harness adds why it failed, and may fail what the board passed.
fn of_row(name: String, ending: Ending, hits: Hits, report: Option<ReportedTest>) -> Test {
    let verdict = if ending == Ending::Passed { Verdict::Passed } else { Verdict::Failed };
    let mut test = Test::new(name, verdict, hits);
    if let Some(report) = report.filter(|report| report.verdict == Verdict::Failed) {
        (test.verdict, test.message, test.stack) = (report.verdict, report.message, report.text);
    }
    if ending == Ending::Crashed {
        test.message = "It crashed or hung: a fault handler or a reset ended it.".into();
    }
    test
}

fn of_outcome(
    report: ReportedTest,
    frames: Vec<(&str, Vec<Id>)>,
    earlier: usize,
    names: &mut Names,
) -> Test {
    let mut known = std::iter::once(&*report.name).chain(frames.iter().map(|frame| frame.0));
    let name = known.find(|name| !name.is_empty());
    let name = names.unique(name.map_or_else(|| format!("test {}", earlier + 1), Into::into));
    let recorded = !frames.is_empty();
    let hits = Hits::from_ids(frames.into_iter().flat_map(|frame| frame.1).collect());
    let (message, stack) = (report.message, report.text);
    Test { recorded, message, stack, ..Test::new(name, report.verdict, hits) }
}

/// The harness's tests that have run, by as much of their names as a row holds.
struct Told {
    waiting: HashMap<String, VecDeque<usize>>,
    is_matched: bool,
}

impl Told {
    fn of(reported: &[ReportedTest]) -> Self {
        let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::default();
        for (at, ReportedTest { name, verdict, .. }) in reported.iter().enumerate() {
            if *verdict != Verdict::Skipped {
                let kept = &name[..name.floor_char_boundary(NAME_BYTES)];
                waiting.entry(kept.into()).or_default().push_back(at);
            }
        }
        Self { waiting, is_matched: false }
    }

    /// The first test of this name that `fits`, among the next few.
    fn take(&mut self, name: &str, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let waiting = self.waiting.get_mut(name)?;
        let first = waiting.iter().take(64).position(|&at| fits(at)).unwrap_or(0);
        waiting.remove(first).inspect(|_| self.is_matched = true)
    }
}

/// Every row counts, as it does on the board, so rows that share a name are told apart.
#[derive(Default)]
struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, u32>,
}

impl Names {
    fn unique(&mut self, name: String) -> String {
        let mut unique = name.clone();
        while !self.taken.insert(unique.clone()) {
            let repeats = self.repeats.entry(name.clone()).or_insert(1);
            *repeats += 1;
            unique = format!("{name} ({repeats})");
        }
        unique
    }
}
