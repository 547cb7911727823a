//! Reads gcov's two files: the flow graphs that the compiler notes (`.gcno`) and the counters
//! that a process leaves (`.gcda`).
//!
//! The format is described in GCC's `gcc/gcov-io.h`. Clang writes the layout of GCC 4.8, or
//! since version 20 that of GCC 11.

use super::bytes::{Cursor, Decoded, unreadable};

const NOTES: u32 = u32::from_be_bytes(*b"gcno");
const DATA: u32 = u32::from_be_bytes(*b"gcda");
const FUNCTION: u32 = 0x0100_0000;
const BLOCKS: u32 = 0x0141_0000;
const ARCS: u32 = 0x0143_0000;
const LINES: u32 = 0x0145_0000;
const COUNTERS: u32 = 0x01a1_0000;
/// The newest GCC whose files this reader has been compared with `gcov` on.
const NEWEST: u32 = 16;

pub(crate) struct Arc {
    pub(crate) from: usize,
    pub(crate) to: usize,
    /// Arcs on the spanning tree have no counter: theirs follows from the others.
    pub(crate) counted: bool,
    /// Stands for a call that may not return.
    pub(crate) fake: bool,
}

/// The lines of one file that a block covers.
pub(crate) struct Place {
    pub(crate) block: usize,
    pub(crate) file: String,
    pub(crate) lines: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Function {
    pub(crate) id: u32,
    pub(crate) name: String,
    pub(crate) file: String,
    pub(crate) first_line: u32,
    pub(crate) last_line: Option<u32>,
    /// Made up by the compiler, like a static initialiser.
    pub(crate) artificial: bool,
    pub(crate) blocks: usize,
    pub(crate) arcs: Vec<Arc>,
    pub(crate) places: Vec<Place>,
}

pub(crate) struct Notes {
    /// Ties the notes to the counters of the same compilation.
    pub(crate) stamp: u32,
    /// Where the compiler ran, if it says.
    pub(crate) folder: Option<String>,
    pub(crate) functions: Vec<Function>,
}

/// The major version of GCC whose layout a file has.
#[derive(Clone, Copy)]
struct Version(u32);

impl Version {
    fn bytes(self, length: u32) -> u64 {
        u64::from(length) * if self.0 >= 12 { 1 } else { 4 }
    }

    fn string(self, from: &mut Cursor) -> Decoded<String> {
        let length = from.u32()?;
        let text = String::from_utf8_lossy(from.take(self.bytes(length))?);
        Ok(text.trim_end_matches('\0').to_owned())
    }
}

fn header(from: &mut Cursor, magic: u32) -> Decoded<(Version, u32)> {
    if from.u32()? != magic {
        return unreadable("it is not a little-endian gcov file");
    }
    let major = match from.u32()?.to_be_bytes() {
        [b'4', b'0', b'8', _] => 4,
        [tens @ b'A'..=b'Z', units @ b'0'..=b'9', ..] => {
            u32::from(tens - b'A') * 10 + u32::from(units - b'0')
        }
        _ => 0,
    };
    if major != 4 && !(9..=NEWEST).contains(&major) {
        return unreadable(format!("its format is that of GCC {major}"));
    }
    let stamp = from.u32()?;
    if major >= 12 {
        from.u32()?;
    }
    Ok((Version(major), stamp))
}

/// Whether Clang wrote these notes, which GCC's gcov does not read.
pub(crate) fn is_clangs(bytes: &[u8]) -> bool {
    let mut from = Cursor(bytes);
    match header(&mut from, NOTES) {
        Ok((Version(4), _)) => true,
        Ok((version @ Version(11), _)) => {
            version.string(&mut from).is_ok_and(|folder| ["", "."].contains(&&*folder))
        }
        _ => false,
    }
}

pub(crate) fn notes(bytes: &[u8]) -> Decoded<Notes> {
    let mut from = Cursor(bytes);
    let (version, stamp) = header(&mut from, NOTES)?;
    let mut folder = None;
    if version.0 >= 9 {
        folder = Some(version.string(&mut from)?);
        from.u32()?;
    }
    let mut functions: Vec<Function> = Vec::new();
    while !from.is_empty() {
        let tag = from.u32()?;
        if tag == 0 {
            break;
        }
        let length = from.u32()?;
        let mut record = Cursor(from.take(version.bytes(length))?);
        match (tag, functions.last_mut()) {
            (FUNCTION, _) => functions.push(function(record, version)?),
            (BLOCKS, Some(function)) => {
                function.blocks = if version.0 >= 9 { record.u32()? } else { length } as usize;
                if function.blocks > bytes.len() {
                    return unreadable("it counts more blocks than it can hold");
                }
            }
            (ARCS, Some(function)) => {
                let from = block(&mut record, function)?;
                while !record.is_empty() {
                    let (to, flags) = (block(&mut record, function)?, record.u32()?);
                    function.arcs.push(Arc {
                        from,
                        to,
                        counted: flags & 1 == 0,
                        fake: flags & 2 != 0,
                    });
                }
            }
            (LINES, Some(function)) => places(record, version, function)?,
            _ => {}
        }
    }
    Ok(Notes { stamp, folder, functions })
}

fn function(mut record: Cursor, version: Version) -> Decoded<Function> {
    let id = record.u32()?;
    record.take(8)?;
    let name = version.string(&mut record)?;
    let artificial = version.0 >= 9 && record.u32()? != 0;
    let file = version.string(&mut record)?;
    let first_line = record.u32()?;
    let last_line = record.u32().and_then(|_column| record.u32()).ok();
    Ok(Function { id, name, file, first_line, last_line, artificial, ..Function::default() })
}

fn block(record: &mut Cursor, function: &Function) -> Decoded<usize> {
    match record.u32()? as usize {
        block if block < function.blocks => Ok(block),
        block => unreadable(format!("{} has no block {block}", function.name)),
    }
}

/// A zero announces a file's name, and an empty name ends the list.
fn places(mut record: Cursor, version: Version, function: &mut Function) -> Decoded<()> {
    let block = block(&mut record, function)?;
    loop {
        match (record.u32()?, function.places.last_mut()) {
            (0, _) => match version.string(&mut record)? {
                file if file.is_empty() => return Ok(()),
                file => function.places.push(Place { block, file, lines: Vec::new() }),
            },
            (line, Some(place)) if place.block == block => place.lines.push(line),
            _ => return unreadable("a line belongs to no file"),
        }
    }
}

pub(crate) struct Counters {
    pub(crate) stamp: u32,
    /// The functions that ran, by id, with a count for each counted arc.
    pub(crate) functions: Vec<(u32, Vec<i64>)>,
}

pub(crate) fn counters(bytes: &[u8]) -> Decoded<Counters> {
    let mut from = Cursor(bytes);
    let (version, stamp) = header(&mut from, DATA)?;
    let (mut functions, mut id) = (Vec::new(), None);
    while !from.is_empty() {
        let tag = from.u32()?;
        if tag == 0 {
            break;
        }
        // A negative length stands for counters that are all zero and were left out.
        let length = from.u32()?.cast_signed().max(0).cast_unsigned();
        let mut record = Cursor(from.take(version.bytes(length))?);
        match (tag, id) {
            (FUNCTION, _) => id = record.u32().ok(),
            (COUNTERS, Some(id)) if record.0.iter().any(|&byte| byte != 0) => {
                let words = record.0.as_chunks().0.iter();
                functions.push((id, words.map(|&word| i64::from_le_bytes(word)).collect()));
            }
            _ => {}
        }
    }
    Ok(Counters { stamp, functions })
}
