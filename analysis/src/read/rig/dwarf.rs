//! From addresses to lines and functions, inlined ones included, by the ELF's debug information.
//!
//! A linker leaves the records of the functions that it dropped at address 0, where they overlap
//! real code on a board whose flash starts there. They are left out here, which `addr2line` does
//! not do. So are the lines of Rust's own library, and those of a dependency that were compiled
//! into another crate: the line that called them stands for them.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use gimli::{AttributeValue, DwarfSections, EndianSlice, RunTimeEndian, UnitOffset, UnitRef};
use object::{File, Object};

use super::section::section;
use crate::base::paths;
use crate::base::problem::{Problem, Result};

/// The source that has run when a probe is hit. Its first line is where the probe is said to be.
#[derive(Clone, Default)]
pub(super) struct Probe {
    pub lines: Vec<Place>,
    pub functions: Vec<(Place, Rc<str>)>,
    pub is_optimised: bool,
    pub background: Option<Background>,
}

/// Why a probe is hit whichever test is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Background {
    Kernel,
    /// Time or the scheduler starts its code.
    Tick,
    /// A device starts its code, perhaps because of what a test did.
    Interrupt,
}

type Bytes<'a> = EndianSlice<'a, RunTimeEndian>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub file: usize,
    pub line: u32,
}

/// A stretch of a function's code, or of a copy that was inlined.
struct Scope {
    range: Range<u64>,
    name: Rc<str>,
    declared: Option<Place>,
    called_from: Option<Place>,
    is_optimised: bool,
}

#[derive(Default)]
pub(super) struct Debug {
    pub paths: Vec<String>,
    path_ids: HashMap<String, usize>,
    /// In order of address.
    rows: Vec<(Range<u64>, Place)>,
    /// In order of address, each with the highest end so far.
    scopes: Vec<(Scope, u64)>,
}

/// A unit of compilation, with what each of its file numbers means.
struct Unit<'a> {
    unit: UnitRef<'a, Bytes<'a>>,
    files: Vec<Option<usize>>,
}

impl Unit<'_> {
    fn place(&self, file: u64, line: u64) -> Option<Place> {
        let file = (*self.files.get(usize::try_from(file).ok()?)?)?;
        u32::try_from(line).ok().filter(|&line| line > 0).map(|line| Place { file, line })
    }

    fn place_by(
        &self,
        file: Option<AttributeValue<Bytes<'_>>>,
        line: Option<AttributeValue<Bytes<'_>>>,
    ) -> Option<Place> {
        let AttributeValue::FileIndex(file) = file? else { return None };
        self.place(file, line?.udata_value()?)
    }
}

impl Debug {
    /// `zero_is_code` says that a function really is at address 0.
    pub(super) fn read(elf: &File<'_>, zero_is_code: bool) -> Result<Self> {
        let sections =
            DwarfSections::load(|id| section(elf, id.name()).map(Option::unwrap_or_default))?;
        let order = if elf.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, order));
        Self::from_dwarf(&dwarf, u64::from(!zero_is_code)).map_err(|error| {
            Problem::damaged(format!("its debug information is not sound: {error}"))
        })
    }

    /// Adds what lies in the range to the probe, and says how many records that took.
    pub(super) fn describe(&self, range: &Range<u64>, probe: &mut Probe) -> u64 {
        let rows = &self.rows[self.rows.partition_point(|(row, _)| row.end <= range.start)..];
        let rows = &rows[..rows.partition_point(|(row, _)| row.start < range.end)];
        probe.lines.extend(rows.iter().map(|&(_, place)| place));

        let scopes = &self.scopes[self.scopes.partition_point(|&(_, end)| end <= range.start)..];
        let scopes = &scopes[..scopes.partition_point(|(scope, _)| scope.range.start < range.end)];
        for (scope, _) in scopes.iter().filter(|(scope, _)| scope.range.end > range.start) {
            probe.lines.extend(scope.called_from);
            probe.is_optimised |= scope.is_optimised;
            probe.functions.extend(scope.declared.map(|place| (place, scope.name.clone())));
        }
        (rows.len() + scopes.len()) as u64
    }

    /// Whether the call is only the tail of a line that began before it. GCC gives no line to the
    /// probe where a function's returns meet, so it seems to belong to the last of them.
    pub(super) fn trails_a_line(&self, call: &Range<u64>) -> bool {
        let at = self.rows.partition_point(|(row, _)| row.end <= call.start);
        self.rows.get(at).is_some_and(|(row, _)| row.start < call.start && row.end == call.end)
    }

    fn from_dwarf<'a>(dwarf: &'a gimli::Dwarf<Bytes<'a>>, lowest: u64) -> gimli::Result<Self> {
        let mut debug = Self::default();
        let (mut headers, mut parsed) = (dwarf.units(), Vec::new());
        while let Some(header) = headers.next()? {
            parsed.push(dwarf.unit(header)?);
        }
        let mut units = Vec::new();
        for unit in parsed.iter().map(|unit| unit.unit_ref(dwarf)) {
            units.push(Unit { unit, files: debug.files(unit)? });
        }
        for unit in &units {
            debug.add_rows(unit, lowest)?;
            debug.add_scopes(unit, &units, lowest)?;
        }
        debug.rows.sort_by_key(|(range, _)| range.start);
        debug.scopes.sort_by_key(|(scope, _)| scope.range.start);
        let mut highest = 0;
        for (scope, end) in &mut debug.scopes {
            highest = scope.range.end.max(highest);
            *end = highest;
        }
        Ok(debug)
    }

    fn files(&mut self, unit: UnitRef<'_, Bytes<'_>>) -> gimli::Result<Vec<Option<usize>>> {
        let Some(program) = &unit.line_program else { return Ok(Vec::new()) };
        let header = program.header();
        let text = |value| unit.attr_string(value).map(|text| text.to_string_lossy().into_owned());
        let home = unit.comp_dir.map(|folder| folder.to_string_lossy()).unwrap_or_default();
        let mut files = Vec::new();
        for number in 0..=header.file_names().len() as u64 {
            let Some(file) = header.file(number) else {
                files.push(None);
                continue;
            };
            let mut path = text(file.path_name())?;
            if let Some(folder) = file.directory(header).filter(|_| file.directory_index() != 0) {
                path = paths::join(&text(folder)?, &path);
            }
            let path = paths::normalise(&paths::join(&home, &path));
            let is_library = path.starts_with("/rustc/")
                || path.contains("/rustlib/src/rust/library/")
                || is_fetched(&path) && !is_fetched(&paths::normalise(&home));
            files.push((!is_library).then(|| {
                *self.path_ids.entry(path).or_insert_with_key(|path| {
                    self.paths.push(path.clone());
                    self.paths.len() - 1
                })
            }));
        }
        Ok(files)
    }

    fn add_rows(&mut self, unit: &Unit<'_>, lowest: u64) -> gimli::Result<()> {
        let Some(program) = unit.unit.line_program.clone() else { return Ok(()) };
        let mut rows = program.rows();
        let (mut sequence_start, mut last) = (None, None);
        while let Some((_, row)) = rows.next_row()? {
            let is_linked = *sequence_start.get_or_insert(row.address()) >= lowest;
            if let Some((start, place)) =
                last.filter(|&(start, _)| is_linked && start < row.address())
            {
                self.rows.push((start..row.address(), place));
            }
            let place = row.line().and_then(|line| unit.place(row.file_index(), line.get()));
            last = place.map(|place| (row.address(), place));
            if row.end_sequence() {
                (sequence_start, last) = (None, None);
            }
        }
        Ok(())
    }

    fn add_scopes<'a>(
        &mut self,
        unit: &Unit<'a>,
        units: &[Unit<'a>],
        lowest: u64,
    ) -> gimli::Result<()> {
        let mut entries = unit.unit.entries();
        let (mut is_linked, mut by_gcc_flags) = (false, None);
        while let Some(entry) = entries.next_dfs()? {
            if let Some(producer) = entry.attr_value(gimli::DW_AT_producer) {
                by_gcc_flags = gcc_optimised(&unit.unit.attr_string(producer)?.to_string_lossy());
            }
            let is_inlined = entry.tag() == gimli::DW_TAG_inlined_subroutine;
            if !is_inlined && entry.tag() != gimli::DW_TAG_subprogram {
                continue;
            }
            let (mut found, mut ranges) = (unit.unit.die_ranges(entry)?, Vec::new());
            while let Some(range) = found.next()? {
                ranges.push(range.begin..range.end);
            }
            if !is_inlined && !ranges.is_empty() {
                is_linked = ranges.iter().all(|range| range.start >= lowest);
            }
            if !is_linked || ranges.is_empty() {
                continue;
            }
            let (name, declared) = declaration(unit, entry.offset(), units)?;
            let called_from = unit.place_by(
                entry.attr_value(gimli::DW_AT_call_file),
                entry.attr_value(gimli::DW_AT_call_line),
            );
            // clang describes a function's calls only when it optimises.
            let all_calls = [gimli::DW_AT_call_all_calls, gimli::DW_AT_GNU_all_call_sites];
            let is_optimised = by_gcc_flags
                .unwrap_or_else(|| all_calls.iter().any(|&flag| entry.attr_value(flag).is_some()));
            let scope = |range| {
                (Scope { range, name: name.clone(), declared, called_from, is_optimised }, 0)
            };
            self.scopes.extend(ranges.into_iter().filter(|range| !range.is_empty()).map(scope));
        }
        Ok(())
    }
}

/// Whether the path is where Cargo keeps the sources of dependencies.
fn is_fetched(path: &str) -> bool {
    path.contains("/registry/src/") || path.contains("/git/checkouts/")
}

/// Whether GCC optimised a unit, by the flags that it records. `None` for another compiler.
fn gcc_optimised(producer: &str) -> Option<bool> {
    let level = producer.strip_prefix("GNU ")?.rsplit(' ').find_map(|flag| flag.strip_prefix("-O"));
    Some(level.is_some_and(|level| level != "0"))
}

/// A function's name and first line, which may be in the entries that this one refers to.
fn declaration<'u, 'a>(
    mut unit: &'u Unit<'a>,
    mut offset: UnitOffset,
    units: &'u [Unit<'a>],
) -> gimli::Result<(Rc<str>, Option<Place>)> {
    const LONGEST_CHAIN: usize = 8;
    let (mut symbol, mut name, mut file, mut line) = (None, None, None, None);
    for _ in 0..LONGEST_CHAIN {
        let entry = unit.unit.entry(offset)?;
        let text = |attribute| {
            entry.attr_value(attribute).and_then(|value| unit.unit.attr_string(value).ok())
        };
        symbol = symbol.or_else(|| text(gimli::DW_AT_linkage_name));
        name = name.or_else(|| text(gimli::DW_AT_name));
        file = file.or_else(|| entry.attr_value(gimli::DW_AT_decl_file).map(|file| (unit, file)));
        line = line.or_else(|| entry.attr_value(gimli::DW_AT_decl_line));
        let next = [gimli::DW_AT_abstract_origin, gimli::DW_AT_specification]
            .map(|link| entry.attr_value(link));
        (unit, offset) = match next.into_iter().flatten().next() {
            Some(AttributeValue::UnitRef(offset)) => (unit, offset),
            Some(AttributeValue::DebugInfoRef(offset)) => {
                let holder =
                    |unit: &'u Unit<'a>| Some((unit, offset.to_unit_offset(&unit.unit.header)?));
                let Some(found) = units.iter().find_map(holder) else { break };
                found
            }
            _ => break,
        };
    }
    let name = symbol.or(name).map(|name| name.to_string_lossy()).unwrap_or_default();
    Ok((name.into(), file.and_then(|(unit, file)| unit.place_by(Some(file), line))))
}
