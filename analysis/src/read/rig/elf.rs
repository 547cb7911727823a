//! Finds a firmware's build, its probes, and the lines that each stands for.

use std::collections::BTreeSet;
use std::ops::Range;

use crosstab_core::rig::{IDENTITY_SKIPS, Origin, Probes, code_identity};
use object::{Architecture, File, Object, ObjectSection, ObjectSymbol};

use super::background;
use super::blocks::Code;
use super::dwarf::{Debug, Place, Probe};
use super::probe_calls;
use super::section::{CODE, LINK, LOADED, section, unsound};
use crate::base::limits;
use crate::base::problem::{Problem, Result, count};
use crate::read::InputFile;

const NO_ID: &str = "this ELF has no build ID";
const OTHER_BUILD: &str = "this ELF is of another build";

pub(super) struct Firmware<'a> {
    pub file: &'a InputFile,
    pub origin: Origin,
    /// What a [`Place`] has an index of.
    pub paths: Vec<String>,
    pub probes: Vec<Probe>,
    /// GCC's probes outside the code that the board searched, each with its return address.
    pub unnumbered: Vec<(u32, Probe)>,
    pub has_probes_in_recorder: bool,
}

/// Whether the bytes begin a linked ELF, and not an object file.
pub(super) fn is_executable(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF") && matches!(bytes.get(16..18), Some([2 | 3, 0] | [0, 2 | 3]))
}

/// Reads the ELF, if it is of one of the `builds`.
pub(super) fn read<'a>(file: &'a InputFile, builds: &BTreeSet<Origin>) -> Result<Firmware<'a>> {
    let bytes = file.input.bytes()?;
    let elf = File::parse(&*bytes).map_err(unsound)?;
    let id = elf.build_id().map_err(unsound)?.and_then(|id| id.first_chunk::<8>());
    let identities: Vec<[u8; 8]> = id.copied().into_iter().chain(identity(&elf)).collect();
    let Some(&build) = identities.first() else {
        let cause = format!("{NO_ID}, so nothing shows that the log came from it");
        return Err(Problem::new(cause, "Link with --build-id=sha1 and run the tests again."));
    };
    let Some(&origin) = builds.iter().find(|origin| identities.contains(&origin.build)) else {
        let logged = builds.first().copied().map(describe).unwrap_or_default();
        return Err(Problem::new(
            format!("{OTHER_BUILD}, {}, than the log, which is from {logged}", hex(build)),
            "Give the ELF that was flashed, or flash this one and run the tests again.",
        ));
    };
    let mut addresses = Vec::new();
    let (paths, mut probes) = match origin.probes {
        Probes::ByHand => placed_by_hand(&elf, origin)?,
        Probes::Calls => {
            let numbered = probe_calls::numbered(&elf)?;
            let mut others = probe_calls::all(&elf)?;
            others
                .retain(|call| numbered.binary_search_by_key(&call.start, |it| it.start).is_err());
            addresses.extend(others.iter().map(|call| call.end as u32));
            placed_by_compiler(&elf, origin, &numbered, &others)?
        }
        _ => {
            let sites: Vec<_> = table(&elf)?.into_iter().map(|start| start..start).collect();
            placed_by_compiler(&elf, origin, &sites, &[])?
        }
    };
    let has_probes_in_recorder = has_probes_in_recorder(&elf)?;
    let others = probes.split_off(probes.len() - addresses.len());
    let unnumbered = addresses.into_iter().zip(others).collect();
    Ok(Firmware { file, origin, paths, probes, unnumbered, has_probes_in_recorder })
}

/// Whether [`read`] refused an ELF only because nothing ties it to the logs.
pub(super) fn is_of_another_build(refusal: &Problem) -> bool {
    [NO_ID, OTHER_BUILD].iter().any(|words| refusal.cause.starts_with(words))
}

/// What a board that has no build ID makes of its own code. Gaps between sections are zeros.
fn identity(elf: &File<'_>) -> Option<[u8; 8]> {
    const MOST_CODE: u64 = 64 << 20;
    let [start, end] = CODE.map(|name| elf.symbol_by_name(name).map(|symbol| symbol.address()));
    let (start, end) = (start?.checked_add(IDENTITY_SKIPS as u64)?, end?);
    let mut code = vec![0; end.checked_sub(start).filter(|&size| size <= MOST_CODE)? as usize];
    for section in elf.sections().filter(|section| LOADED.contains(&section.kind())) {
        let (base, data) = (section.address(), section.data().ok()?);
        let from = data.get(usize::try_from(start.saturating_sub(base)).ok()?..);
        let to = code.get_mut(usize::try_from(base.saturating_sub(start)).unwrap_or(usize::MAX)..);
        to.into_iter().flatten().zip(from.unwrap_or_default()).for_each(|(to, from)| *to = *from);
    }
    Some(code_identity(&code))
}

/// A function's first probe has the function's address.
fn has_probes_in_recorder(elf: &File<'_>) -> Result<bool> {
    let table: BTreeSet<u64> = table(elf)?.into_iter().collect();
    let is_recorder = |name: &str| name.contains("13crosstab_core3rig8recorder");
    let mut recorder = elf.symbols().filter(|symbol| symbol.name().is_ok_and(is_recorder));
    Ok(recorder.any(|symbol| table.contains(&(symbol.address() & !1))))
}

/// A site is the call that a probe makes, or is empty if it makes none. The `others`, which the
/// board does not number, come last.
fn placed_by_compiler(
    elf: &File<'_>,
    origin: Origin,
    numbered: &[Range<u64>],
    others: &[Range<u64>],
) -> Result<(Vec<String>, Vec<Probe>)> {
    let is_calls = origin.probes == Probes::Calls;
    let sites = [numbered, others].concat();
    let starts: Vec<u64> = sites.iter().map(|site| site.start).collect();
    if numbered.len() != origin.count as usize {
        let cause = format!(
            "this ELF has {}, but the log has {}",
            count(numbered.len(), "probe"),
            origin.count
        );
        return Err(Problem::new(cause, LINK));
    }
    let code =
        Code::new(elf, &starts).ok_or_else(|| Problem::new("this ELF has no symbols", LINK))?;
    let debug = Debug::read(elf, code.starts_at_zero())?;
    let mut work = 0;
    let mut probes = Vec::new();
    for site in &sites {
        let (mut probe, mut ranges) = (Probe::default(), code.block(site.start, is_calls));
        if let Some(own) = ranges.first_mut().filter(|_| is_calls && debug.trails_a_line(site)) {
            own.start = site.end.min(own.end);
        }
        for range in &ranges {
            work += debug.describe(range, &mut probe) + (range.end - range.start);
        }
        if work > 1 << 28 {
            return Err(Problem::too_large("the code that the probes stand for", "256 MiB"));
        }
        let mut seen = BTreeSet::new();
        probe.lines.retain(|&place| seen.insert(place));
        probe.functions.sort();
        probe.functions.dedup();
        probes.push(probe);
    }
    if probes.iter().all(|probe| probe.lines.is_empty()) {
        return Err(Problem::new(
            "this ELF has no debug information for its probes",
            "Build with -g (in Cargo, debug = true) and do not strip it. Without the ELF, probes can be ranked.",
        ));
    }
    background::set_apart(elf, &starts, &mut probes);
    Ok((debug.paths, probes))
}

/// SanitizerCoverage's table: an address and a word of flags for each probe.
pub(super) fn table(elf: &File<'_>) -> Result<Vec<u64>> {
    let table =
        section(elf, ".crosstab_pcs")?.or(section(elf, "__sancov_pcs")?).unwrap_or_default();
    let width = if elf.is_64() { 8 } else { 4 };
    let thumb_bit = u64::from(elf.architecture() == Architecture::Arm);
    Ok(table
        .chunks_exact(2 * width)
        .map(|entry| number(elf, &entry[..width]) & !thumb_bit)
        .collect())
}

/// Records of a path, a zero, a line and a probe's number, with any number of zeros between them.
fn placed_by_hand(elf: &File<'_>, origin: Origin) -> Result<(Vec<String>, Vec<Probe>)> {
    let records = section(elf, ".crosstab_places")?.unwrap_or_default();
    if records.is_empty() {
        return Err(Problem::new(
            "this ELF does not say where its hand-placed probes are",
            "Place them with CROSSTAB_PROBE or probe!, and link with firmware/crosstab.ld. \
             Without the ELF, probes can be ranked.",
        ));
    }
    let mut probes = vec![Probe::default(); (origin.count as usize).min(limits::ELEMENTS)];
    let (mut paths, mut rest) = (Vec::new(), &records[..]);
    while let Some(start) = rest.iter().position(|&byte| byte != 0) {
        let cut = || Problem::damaged("a record of .crosstab_places is cut short");
        let (path, after) =
            rest[start..].split_at(memchr::memchr(0, &rest[start..]).ok_or_else(cut)?);
        let (numbers, after) = after[1..].split_first_chunk::<8>().ok_or_else(cut)?;
        let (line, probe) =
            (number(elf, &numbers[..4]) as u32, number(elf, &numbers[4..]) as usize);
        // The board reports a hit on a probe past the last.
        if let Some(probe) = probes.get_mut(probe) {
            probe.lines.push(Place { file: paths.len(), line });
            paths.push(String::from_utf8_lossy(path).into_owned());
        }
        rest = after;
    }
    Ok((paths, probes))
}

fn number(elf: &File<'_>, bytes: &[u8]) -> u64 {
    let next = |number, &byte| number << 8 | u64::from(byte);
    if elf.is_little_endian() { bytes.iter().rfold(0, next) } else { bytes.iter().fold(0, next) }
}

pub(super) fn describe(origin: Origin) -> String {
    format!("build {} with {}", hex(origin.build), count(origin.count as usize, "probe"))
}

fn hex(build: [u8; 8]) -> String {
    format!("{:016x}", u64::from_be_bytes(build))
}
