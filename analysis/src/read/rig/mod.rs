//! Serial logs of the firmware rig, and the ELF files that explain them.
//!
//! `mend` and `text` find the frames in a log, `log` checks their sequence, and `harness` reads the lines
//! between them. `choose` matches ELFs to builds. `elf` finds the probes in a firmware, `blocks` the
//! code that each stands for, `dwarf` that code's lines, and `background` those that no test calls.
//! `docs/reference/frames.md` specifies the formats.

mod add;
mod background;
mod blocks;
mod choose;
mod copies;
mod dwarf;
mod elf;
mod flaws;
mod flow;
mod functions;
mod harness;
mod log;
mod mend;
mod packed;
mod probe_calls;
pub(crate) mod progress;
#[cfg(test)]
mod property_tests;
mod section;
#[cfg(test)]
mod tests;
mod text;
mod unranked;

use std::collections::BTreeSet;

use crosstab_core::rig::Origin;

use super::{Format, Head, InputFile, Read, Reader, Role};
use crate::base::codes::Code;
use crate::base::problem::{Problem, ProblemKind, Result, count};
use crate::base::{limits, paths};
use elf::describe;
pub use flaws::check_firmware;
use log::Log;
pub(super) use packed::place_probes;

const LOG: &Format = &FORMATS[0];
const ELF: &Format = &FORMATS[1];

pub(super) const FORMATS: &[Format] = &[
    Format { name: "rig log", role: Role::Run, recognise: is_log, read: Read::Together(read) },
    Format {
        name: "firmware ELF",
        role: Role::Other,
        // A 64-bit ELF is more often the host's own, and is looked at only when there is a log.
        recognise: |head| elf::is_executable(head.bytes) && head.bytes.get(4) == Some(&1),
        read: Read::Together(read_if_no_log),
    },
];

fn is_log(head: &Head<'_>) -> bool {
    let may_quote_frames = ["c", "h", "md", "rs"].contains(&paths::extension(head.name));
    !may_quote_frames && !elf::is_executable(head.bytes) && text::has_frame(head.bytes)
}

fn read_if_no_log(found: &mut [InputFile], reader: &mut Reader) -> Result<()> {
    if !found.iter().any(InputFile::has_coverage) {
        return read(found, reader);
    }
    // Beside other coverage, a program is just another file of the build.
    if !found.iter().any(|file| file.is(LOG)) {
        found.iter_mut().filter(|file| file.is(ELF)).for_each(|file| file.format = None);
    }
    Ok(())
}

fn read(found: &mut [InputFile], reader: &mut Reader) -> Result<()> {
    claim(found)?;
    let elves: Vec<&InputFile> = found.iter().filter(|file| file.is(ELF)).collect();
    let mut logs = Vec::new();
    for file in found.iter().filter(|file| file.is(LOG)) {
        logs.push((file, Log::read(&file.input)?));
    }
    reader.warnings.extend(copies::take_out(&mut logs));
    if let (None, Some(elf)) = (logs.first(), elves.first()) {
        if let [only] = elves[..] {
            check_firmware(&only.input)?;
        }
        return Err(elf.input.blame(Problem::new(
            "this is firmware, but no input is a log with its frames",
            "Give the board's serial log too. Frames are the lines that hold \"[XT1:\".",
        )));
    }

    let builds: BTreeSet<Origin> = logs.iter().flat_map(|(_, log)| log.origins()).collect();
    let Some(&any) = builds.first() else { return no_test(logs) };
    let firmwares = choose::firmwares(&elves, &builds, reader)?;
    let mut kept: Vec<Origin> = firmwares.iter().map(|firmware| firmware.origin).collect();
    kept.extend(kept.is_empty().then_some(any));
    for (file, log) in &mut logs {
        check_builds(log, &kept, !firmwares.is_empty())
            .map_err(|problem| file.input.blame(problem))?;
    }
    // A row or a tally of this many probes was read, so the number is no mere claim.
    if kept.iter().any(|origin| origin.count as usize > limits::ELEMENTS) {
        return Err(Problem::too_large("the number of probes", limits::ELEMENTS));
    }

    let has_tally = logs.iter().find(|(_, log)| log.has_tally(&kept)).map(|(file, _)| *file);
    if let (Some(file), 2..) = (has_tally, kept.len()) {
        return Err(file.input.blame(Problem::new(
            "several builds add up by line, and this tally does not say which lines each test ran",
            "Have the board send rows, or give one build at a time.",
        )));
    }
    let note = match (has_tally, logs.first().filter(|_| firmwares.is_empty())) {
        (Some(file), _) => Some(file.input.blame(Problem::new(
            "a tally does not say which lines each test ran, so only probes are ranked",
            "For lines, have the board send rows.",
        ))),
        (None, Some((file, _))) => {
            let cause = "no ELF was given, so only probes are ranked";
            Some(file.input.blame(Problem::coded(Code::NoElf, cause)))
        }
        (None, None) => None,
    };
    reader.warnings.extend(note.map(|note| note.of_kind(ProblemKind::Note)));
    add::all(logs, any, firmwares, has_tally.is_none(), reader)
}

/// Takes the files that were passed over but are ours: a 64-bit ELF, or a log with noise in it
/// whose first frame comes late.
fn claim(found: &mut [InputFile]) -> Result<()> {
    for file in found.iter_mut().filter(|file| file.format.is_none()) {
        let name = paths::file_name(file.input.name());
        if name.starts_with("._") {
            continue;
        }
        let bytes = file.input.head(8 << 20)?;
        if elf::is_executable(&bytes) {
            file.format = Some(ELF);
        } else if is_log(&Head { name, bytes: &bytes }) {
            file.format = Some(LOG);
        }
    }
    Ok(())
}

fn no_test(logs: Vec<(&InputFile, Log)>) -> Result<()> {
    let Some((file, log)) = logs.into_iter().next() else { return Ok(()) };
    let first = log.warnings.into_iter().next().unwrap_or_else(|| {
        Problem::new("the run finished with no test", "Call begin and end around each test.")
    });
    let why = match log.damaged {
        2.. => format!("{} frames are damaged, and this is the first: ", log.damaged),
        _ => String::new(),
    };
    let cause = format!("no test can be read from this log: {why}{}", first.cause);
    Err(file.input.blame(first.with_cause(cause)))
}

/// Frames mean nothing beside those of another build, unless each build has its ELF. A log that
/// went on while the board was flashed again is still of use, if an ELF says which build is meant.
fn check_builds(log: &mut Log, kept: &[Origin], has_elf: bool) -> Result<()> {
    let others: Vec<_> = log.entries.iter().filter(|entry| !kept.contains(&entry.origin)).collect();
    let Some(first) = others.first() else { return Ok(()) };
    let (theirs, ours) = (describe(first.origin), describe(kept[0]));
    if !has_elf || others.len() == log.entries.len() {
        let cure = "Give the ELF of each build, and they are added up by line.";
        let cause = format!("this frame is from {theirs}, and others are from {ours}");
        return Err(Problem::new(cause, cure).at(first.line));
    }
    let frames = count(others.len(), "frame");
    let cause = format!("{frames} left out, from here on, because no ELF is of {theirs}");
    let cure = "Give that ELF too, or start a new log when you flash the board.";
    let mut warning = Problem::new(cause, cure).at(first.line);
    warning.code = Some(Code::IncompleteLog);
    log.warnings.push(warning);
    Ok(())
}
