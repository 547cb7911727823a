//! The `.xtab` container, which `docs/reference/xtab.md` specifies: cases as sections in one
//! checksummed, compressed stream.

mod decode;
mod encode;
mod experiments;
mod looped;
mod wire;

use std::io::{Read as _, Write as _};

use lzma_rust2::{Lzma2Options, Lzma2Reader, Lzma2Writer};
use wire::{Cursor, Put};

use crate::base::input::Input;
use crate::base::limits;
use crate::base::problem::{Problem, Result};
use crate::model::Dataset;
use crate::read::format_tag::PACK;
use crate::read::known::several_cases;
use crate::read::{Format, Read, Reader};

const MAGIC: &[u8; 8] = b"\x89XTAB\r\n\x1a";
const VERSION: u8 = 1;
/// Fixed, so that no number in a file decides how much memory the decoder takes.
const DICTIONARY: u32 = 8 << 20;
const STORED: u8 = 0;
const LZMA2: u8 = 1;

pub(crate) const FORMATS: &[Format] = &[Format {
    name: PACK.name,
    role: PACK.role,
    recognise: |head| Pack::is_one(head.bytes),
    read: Read::Each(read),
}];

/// An `.xtab` file in the making.
#[derive(Debug, Default)]
pub struct Pack {
    sections: Vec<u8>,
}

impl Pack {
    /// The file for one dataset, with its sources if it has any attached.
    ///
    /// # Errors
    /// If it is too large for one file.
    pub fn of(data: &Dataset) -> Result<Vec<u8>> {
        let mut pack = Self::default();
        pack.add("", data);
        pack.finish()
    }

    /// As [`of`](Self::of), but in less time and more bytes.
    #[doc(hidden)]
    pub fn quickly(data: &Dataset) -> Result<Vec<u8>> {
        let mut pack = Self::default();
        pack.add("", data);
        match pack.sections.len() < 4 << 20 {
            true => Ok(framed(STORED, &pack.sections)),
            false => pack.compressed(0),
        }
    }

    /// Whether a file that starts with these bytes is a pack, sound or not.
    #[doc(hidden)]
    pub fn is_one(head: &[u8]) -> bool {
        // Not the whole mark, so that a file whose line ends were converted is reported.
        head.starts_with(&MAGIC[..5])
    }

    /// Adds a case. Only the sole case of a file may have an empty name.
    pub fn add(&mut self, name: &str, data: &Dataset) {
        encode::case(name, data, &mut self.sections);
    }

    /// The file's bytes. The same cases in the same order give the same bytes.
    ///
    /// # Errors
    /// If it is too large for one file.
    pub fn finish(self) -> Result<Vec<u8>> {
        // The thorough search takes a second for every few megabytes.
        self.compressed(if self.sections.len() < 32 << 20 { 6 } else { 0 })
    }

    fn compressed(&self, preset: u32) -> Result<Vec<u8>> {
        if self.sections.len() as u64 > limits::HELD_BYTES {
            return Err(Problem::new(
                "the pack would hold over 2 GiB",
                "Write several shards: they can be ranked together.",
            ));
        }
        let mut options = Lzma2Options::with_preset(preset);
        options.lzma_options.dict_size = (self.sections.len() as u32).clamp(4096, DICTIONARY);
        let mut writer = Lzma2Writer::new(Vec::new(), options);
        writer.write_all(&self.sections)?;
        Ok(framed(LZMA2, &writer.finish()?))
    }
}

fn framed(method: u8, body: &[u8]) -> Vec<u8> {
    let mut file = [MAGIC.as_slice(), &[VERSION, method], body].concat();
    file.extend(crc32fast::hash(&file).to_le_bytes());
    file
}

/// The stream of sections, checked and unpacked.
fn unframed(input: &Input) -> Result<Vec<u8>> {
    let file = input.bytes()?;
    let Some((covered @ [_, _, _, _, _, _, _, _, version, method, body @ ..], checksum)) =
        file.split_last_chunk()
    else {
        return Err(Problem::damaged("the pack ends inside its header"));
    };
    if covered.starts_with(MAGIC) && *version > VERSION {
        return Err(decode::newer(format!(
            "the pack has version {version}, and this Crosstab reads up to {VERSION}"
        )));
    }
    if crc32fast::hash(covered).to_le_bytes() != *checksum || !covered.starts_with(MAGIC) {
        return Err(Problem::new(
            "the pack's checksum is wrong",
            "It is damaged or cut short: copy it again, as a binary file.",
        ));
    }
    match *method {
        STORED => Ok(body.into()),
        LZMA2 => {
            let mut sections = Vec::new();
            Lzma2Reader::new(body, DICTIONARY, None)
                .take(limits::HELD_BYTES + 1)
                .read_to_end(&mut sections)?;
            let fits = sections.len() as u64 <= limits::HELD_BYTES;
            fits.then_some(sections).ok_or_else(|| Problem::too_large("the unpacked size", "2 GiB"))
        }
        _ => Err(decode::newer(format!("the pack is compressed by method {method}"))),
    }
}

/// Each case's name, and its sections after the one that names it.
fn cases(sections: &[u8]) -> Result<Vec<(&str, &[u8])>> {
    let mut starts = Vec::new();
    let mut cursor = Cursor(sections);
    while !cursor.0.is_empty() {
        let before = sections.len() - cursor.0.len();
        let (tag, mut body) = cursor.section()?;
        if tag == *b"CASE" {
            starts.push((body.text()?, before, sections.len() - cursor.0.len()));
        } else if starts.is_empty() {
            decode::pass_over(tag)?;
        }
    }
    let ends = starts.iter().skip(1).map(|&(_, before, _)| before).chain([sections.len()]);
    Ok(starts
        .iter()
        .zip(ends)
        .map(|(&(name, _, start), end)| (name, &sections[start..end]))
        .collect())
}

/// Each case as a pack of its own.
pub(crate) fn split(input: &Input) -> Result<Vec<(String, Input)>> {
    let alone = |(name, sections): (&str, &[u8])| {
        let mut body = Vec::new();
        body.section(b"CASE", |case| case.text(name));
        body.extend(sections);
        (name.into(), input.with_bytes(framed(STORED, &body)))
    };
    unframed(input)
        .and_then(|sections| Ok(cases(&sections)?.into_iter().map(alone).collect()))
        .map_err(|problem| input.blame(problem))
}

/// Whether it was made from a board's rows, without the firmware's ELF.
pub(super) fn awaits_elf(input: &Input) -> Result<bool> {
    let sections = unframed(input).map_err(|problem| input.blame(problem))?;
    let mut cursor = Cursor(&sections);
    let tags = Vec::from_iter(std::iter::from_fn(|| Some(cursor.section().ok()?.0)));
    Ok(tags.contains(b"bild") && !tags.contains(b"TALY"))
}

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    match cases(&unframed(input)?)?[..] {
        [(_, sections)] => decode::case(sections, reader),
        [] => Err(Problem::damaged("the pack holds no case")),
        ref several => Err(several_cases(several.len())),
    }
}
