//! Opens gzip, xz, zip and tar by content. Nothing is written to disk.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Input, Open};
use crate::base::problem::{Problem, Result};
use crate::base::{limits, paths};

/// The bytes by which a file's format is told.
const HEAD: u64 = 16 << 10;
/// A larger member of a compressed tar is decompressed again when read, rather than held.
const LARGEST_HELD: u64 = 32 << 20;

/// What the archives of one run have expanded to so far.
#[derive(Default)]
pub(crate) struct Budget {
    files: AtomicU64,
    expanded: AtomicU64,
    held: AtomicU64,
}

impl Budget {
    fn spend(&self, size: u64, held: bool) -> Result<()> {
        let over = |used: &AtomicU64, more: u64, limit: u64| {
            more > limit || used.fetch_add(more, Ordering::Relaxed) + more > limit
        };
        if over(&self.files, 1, limits::ARCHIVE_FILES) {
            Err(Problem::too_large("the number of files in archives", limits::ARCHIVE_FILES))
        } else if over(&self.expanded, size, limits::EXPANDED_BYTES) {
            Err(Problem::too_large("the unpacked size", "16 GiB"))
        } else if held && over(&self.held, size, limits::HELD_BYTES) {
            Err(Problem::new("it unpacks to over 2 GiB", "Unpack it, or use zip, which streams."))
        } else {
            Ok(())
        }
    }
}

/// Calls `each` with every plain file in the input and its first bytes, text being UTF-8 by then.
pub(crate) fn expand(
    input: &Input,
    budget: &Budget,
    each: &mut dyn FnMut(Input, &[u8]) -> Result<()>,
) -> Result<()> {
    visit(input.clone(), 0, false, budget, each, &mut |_, problem| Err(problem))
}

/// As [`expand`], but hands `damaged` each file that fails, and goes on.
pub(crate) fn expand_past_damage(
    input: &Input,
    budget: &Budget,
    each: &mut dyn FnMut(Input, &[u8]) -> Result<()>,
    damaged: &mut dyn FnMut(Input, Problem),
) {
    let whole = visit(input.clone(), 0, false, budget, each, &mut |member, problem| {
        damaged(member, problem);
        Ok(())
    });
    whole.unwrap_or_else(|problem| damaged(input.clone(), problem));
}

fn visit(
    input: Input,
    depth: usize,
    is_decompressed: bool,
    budget: &Budget,
    each: &mut dyn FnMut(Input, &[u8]) -> Result<()>,
    failed: &mut dyn FnMut(Input, Problem) -> Result<()>,
) -> Result<()> {
    let head = input.head(HEAD)?;
    // Java's archives and office documents are zips, but hold no results.
    let is_other_zip =
        matches!(paths::extension(&input.name), "jar" | "war" | "whl" | "xlsx" | "docx");
    let is_tar = head.get(257..262) == Some(b"ustar") && head[..257].contains(&0);
    let is_compressed =
        matches!(head[..], [0x1f, 0x8b, 8, ..] | [0xfd, b'7', b'z', b'X', b'Z', 0, ..]);
    let inner = match head.as_slice() {
        [0x1f, 0x8b, 8, ..] => Ok(vec![decompressed(&input, Codec::Gzip, ".gz")]),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Ok(vec![decompressed(&input, Codec::Xz, ".xz")]),
        [b'P', b'K', 3, 4, ..] if !is_other_zip => zip_members(&input, budget),
        _ if is_tar => tar_members(&input, budget),
        _ => {
            return match input.recoded(&head)? {
                Some(text) => {
                    let head = text.head(HEAD)?;
                    each(text, &head)
                }
                None => each(input, &head),
            };
        }
    };
    // A compressed tar is one archive.
    let depth = depth + usize::from(!(is_tar && is_decompressed));
    if depth > limits::ARCHIVE_DEPTH {
        return Err(
            input.blame(Problem::too_large("the nesting of archives", limits::ARCHIVE_DEPTH))
        );
    }
    let members = inner.map_err(|problem| input.blame(problem))?;
    members.into_iter().try_for_each(|member| {
        match visit(member.clone(), depth, is_compressed, budget, each, failed) {
            // What is wrong with the content of a compressed file is wrong with that file.
            Err(problem) if !is_compressed => failed(member, problem),
            done => done,
        }
    })
}

fn decompressed(input: &Input, codec: Codec, suffix: &str) -> Input {
    let name = input.name.strip_suffix(suffix).unwrap_or(&input.name).to_owned();
    let ending = input.given_name().split_off(name.len());
    let source =
        Decompressed { packed: input.source.clone(), codec, limit: limits::EXPANDED_BYTES };
    Input { name, ending, seekable: false, source: Arc::new(source), ..input.clone() }
}

/// Names a member as if its archive were a folder.
fn member(archive: &Input, path: &str, content: Input) -> Input {
    let folder = archive.given_name();
    let name = format!("{folder}/{}", paths::normalise(path).trim_start_matches('/'));
    let root = if archive.root > 0 { archive.root } else { folder.len() + 1 };
    Input { name, ending: String::new(), root, ..content }
}

/// An error of a library that unpacks, in words that need no knowledge of the format.
fn in_plain_words(error: io::Error, cause: &str) -> Problem {
    match error.downcast::<Problem>() {
        Ok(problem) => problem,
        Err(error) if error.raw_os_error().is_some() => error.into(),
        Err(_) => Problem::damaged(cause),
    }
}

fn tar_members(input: &Input, budget: &Budget) -> Result<Vec<Input>> {
    const BLOCK: u64 = 512;
    let damaged = |error| in_plain_words(error, "the tar archive is cut short or damaged");
    let (mut members, mut end) = (Vec::new(), 0);
    let mut archive = tar::Archive::new(BufReader::new(input.open(0)?).take(u64::MAX));
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let (size, path) = (entry.size(), super::decode(&entry.path_bytes()).into_owned());
        let held = !input.seekable && size <= LARGEST_HELD;
        budget.spend(size, held)?;
        end = entry.raw_file_position().saturating_add(size).div_ceil(BLOCK);
        if !entry.header().entry_type().is_file() {
            continue;
        }
        let content = if held {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).map_err(damaged)?;
            Input::from_bytes("", bytes)
        } else {
            input.slice(entry.raw_file_position(), size)
        };
        if content.size < size {
            return Err(Problem::damaged(format!("the archive ends inside {path}")));
        }
        members.push(member(input, &path, content));
    }
    // A cut between two files shows only in that no empty block follows the last.
    let read = u64::MAX - archive.into_inner().limit();
    if read / BLOCK <= end {
        return Err(Problem::damaged("the tar archive lacks its end, so files may be missing"));
    }
    Ok(members)
}

fn zip_members(input: &Input, budget: &Budget) -> Result<Vec<Input>> {
    const DAMAGED: &str = "the zip archive is cut short or damaged";
    let damaged = |error| match error {
        zip::result::ZipError::Io(error) => in_plain_words(error, DAMAGED),
        _ => Problem::damaged(DAMAGED),
    };
    let whole = if input.seekable {
        input.clone()
    } else {
        let held = input.with_bytes(input.bytes()?);
        budget.spend(held.size, true)?;
        held
    };
    let seeker = BufReader::new(Seeker { input: &whole, position: 0 });
    let mut archive = zip::ZipArchive::new(seeker).map_err(damaged)?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        budget.spend(entry.size(), false)?;
        let path = entry.name().map_err(damaged)?;
        let Some(start) = entry.data_start().filter(|_| entry.is_file()) else { continue };
        let deflated = entry.compression() == zip::CompressionMethod::DEFLATE;
        if entry.encrypted() || !deflated && entry.compression() != zip::CompressionMethod::STORE {
            let cause = format!("{path} is encrypted, or compressed otherwise than with deflate");
            return Err(Problem::new(cause, "Unpack the archive and give the folder."));
        }
        let source = Decompressed {
            packed: whole.slice(start, entry.compressed_size()).source,
            codec: Codec::Zip { deflated, crc: entry.crc32() },
            limit: entry.size(),
        };
        let content = Input { seekable: false, ..Input::new("", entry.size(), source) };
        members.push(member(input, &path, content));
    }
    Ok(members)
}

#[derive(Clone, Copy)]
enum Codec {
    Gzip,
    Xz,
    Zip { deflated: bool, crc: u32 },
}

struct Decompressed {
    packed: Arc<dyn Open>,
    codec: Codec,
    limit: u64,
}

impl Open for Decompressed {
    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        /// Twice what `xz -9` asks for.
        const XZ_MEMORY_KIB: u32 = 128 << 10;
        let packed = self.packed.open(0)?;
        let (inner, crc): (Box<dyn Read>, _) = match self.codec {
            Codec::Gzip => (Box::new(flate2::read::MultiGzDecoder::new(packed)), None),
            Codec::Xz => {
                let packed = BufReader::new(packed);
                (Box::new(lzma_rust2::XzReader::new_mem_limit(packed, true, XZ_MEMORY_KIB)), None)
            }
            Codec::Zip { deflated: false, crc } => (packed, Some(crc)),
            Codec::Zip { crc, .. } => {
                (Box::new(flate2::read::DeflateDecoder::new(packed)), Some(crc))
            }
        };
        let mut reader = Checked { inner, left: self.limit, crc, seen: crc32fast::Hasher::new() };
        io::copy(&mut reader.by_ref().take(offset), &mut io::sink())?;
        Ok(Box::new(reader))
    }
}

/// Fails past a size, and at the end if the checksum is wrong.
struct Checked {
    inner: Box<dyn Read>,
    left: u64,
    crc: Option<u32>,
    seen: crc32fast::Hasher,
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer).map_err(|error| {
            io::Error::other(in_plain_words(error, "its compressed data is cut short or damaged"))
        })?;
        self.left = self.left.checked_sub(read as u64).ok_or_else(|| {
            io::Error::other(Problem::too_large("the unpacked size", "its header, or of 16 GiB"))
        })?;
        if let Some(crc) = self.crc {
            self.seen.update(&buffer[..read]);
            if read == 0 && !buffer.is_empty() && self.seen.clone().finalize() != crc {
                return Err(io::Error::other(Problem::damaged("its checksum is wrong")));
            }
        }
        Ok(read)
    }
}

/// Gives the `zip` crate the seeking that it needs.
struct Seeker<'a> {
    input: &'a Input,
    position: u64,
}

impl Read for Seeker<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.input.source.open(self.position.min(self.input.size))?.read(buffer)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Seeker<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(by) => self.input.size.checked_add_signed(by),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
