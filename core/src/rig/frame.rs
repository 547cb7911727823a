//! Frames: writing them as text with no buffer, and parsing their bytes. See
//! `docs/reference/frames.md`.

use core::fmt;

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

use super::sink::{Sink, text};
use crate::Verdict;

static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);
const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// The kinds of frame that are not an `Ending`.
pub(super) const TALLY: u8 = 4;
pub(super) const END: u8 = 5;
pub(super) const HITS: u8 = 6;

/// Who placed the probes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Probes {
    /// The programmer, by number.
    ByHand = 0,
    /// rustc or clang, as SanitizerCoverage's `inline-bool-flag` and `pc-table`.
    Flags = 1,
    /// GCC, as calls of the `trace-pc` callback. They are numbered in order of address.
    Calls = 2,
}

/// How a recorded test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It passed.
    Passed = 1,
    /// It failed.
    Failed = 2,
    /// The board was reset while it ran.
    Crashed = 3,
}

impl Ending {
    /// A crash is a failure.
    pub fn verdict(self) -> Verdict {
        if self == Self::Passed { Verdict::Passed } else { Verdict::Failed }
    }
}

/// What the board has met in this run that the rows and the tally do not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notes(pub(super) u8);

impl Notes {
    pub(super) const STRAY: u8 = 1;
    pub(super) const FULL: u8 = 2;
    pub(super) const EMPTY_FAILURE: u8 = 4;

    /// A hit named a probe that does not exist.
    pub fn stray_hit(self) -> bool {
        self.0 & Self::STRAY != 0
    }

    /// A test was not recorded because the tally was full.
    pub fn full(self) -> bool {
        self.0 & Self::FULL != 0
    }

    /// A failing test hit no probe and was left out of the tally.
    pub fn empty_failure(self) -> bool {
        self.0 & Self::EMPTY_FAILURE != 0
    }
}

/// The firmware that wrote a frame. Frames add up only if this is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Origin {
    /// The build's identity.
    pub build: [u8; 8],
    /// Who placed its probes.
    pub probes: Probes,
    /// How many it has.
    pub count: u32,
}

impl Origin {
    /// The origin with these fields of a frame, unless `probes` stands for none that is known.
    pub fn new(build: [u8; 8], probes: u8, count: u32) -> Option<Self> {
        let all = [Probes::ByHand, Probes::Flags, Probes::Calls];
        Some(Self { build, probes: all.into_iter().find(|&known| known as u8 == probes)?, count })
    }
}

/// The bytes at the start of the code that [`code_identity`] is not given. A vector table may be
/// there, at address 0 or with a checksum that the flashing tool fills in.
pub const IDENTITY_SKIPS: usize = 32;

/// A build's identity where the linker gives no build ID: the FNV-1a hash and the length of its
/// code, less the first [`IDENTITY_SKIPS`] bytes. The host finds the same in the ELF.
#[inline(never)]
pub fn code_identity(code: &[u8]) -> [u8; 8] {
    let mix = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    (u64::from(code.iter().fold(0x811c_9dc5, mix)) | (code.len() as u64) << 32).to_le_bytes()
}

/// What a frame holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Body<'a> {
    /// One test.
    Row {
        /// How it ended.
        ending: Ending,
        /// Probe `n` is bit `n % 8` of byte `n / 8`.
        hits: &'a [u8],
        /// Its name, which may be empty or cut inside a character.
        name: &'a [u8],
    },
    /// All the tests of a run.
    Tally {
        /// F.
        failed: u16,
        /// P.
        passed: u16,
        /// Each probe's ef and then its ep, little-endian. Neither exceeds its total.
        pairs: &'a [[u8; 4]],
    },
    /// The run is finished.
    End,
    /// One test, whose verdict is in the harness's own log. It is part of no run.
    Hits {
        /// As in a row.
        hits: &'a [u8],
        /// As in a row.
        name: &'a [u8],
    },
}

/// A frame whose checksum and sizes are right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The firmware that wrote it.
    pub origin: Origin,
    /// The board that wrote it.
    pub board: u32,
    /// Its place in the run, from 0.
    pub number: u32,
    /// What the board has met so far.
    pub notes: Notes,
    /// What it holds.
    pub body: Body<'a>,
    /// With a test's hits, the little-endian addresses of those on probes that have no number.
    pub addresses: &'a [[u8; 4]],
}

/// Why bytes are not a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameError {
    /// The checksum is wrong.
    Checksum,
    /// The checksum is right, but the frame or its probes are of an unknown kind.
    Kind,
    /// The checksum is right, but the sizes or counts contradict each other.
    Content,
}

impl fmt::Display for FrameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Checksum => "its checksum is wrong",
            Self::Kind => "it is of a kind that this version does not know",
            Self::Content => "its sizes or counts contradict each other",
        })
    }
}

impl core::error::Error for FrameError {}

impl<'a> Frame<'a> {
    /// Parses the bytes of a version 1 frame, once they are decoded from base64.
    ///
    /// # Errors
    /// If they are not a whole and sound frame.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FrameError> {
        let (bytes, sum) = bytes.split_last_chunk().ok_or(FrameError::Checksum)?;
        if CRC.checksum(bytes) != u32::from_le_bytes(*sum) {
            return Err(FrameError::Checksum);
        }
        let mut rest = bytes;
        let [kind, probes, notes] = next(&mut rest)?;
        let build = next(&mut rest)?;
        let mut word = || next(&mut rest).map(u32::from_le_bytes);
        let (count, board, number) = (word()?, word()?, word()?);
        let origin = Origin::new(build, probes, count).ok_or(FrameError::Kind)?;
        let ending = [Ending::Passed, Ending::Failed, Ending::Crashed]
            .into_iter()
            .find(|&known| known as u8 == kind);
        let row = parse_row(rest, count as usize).filter(|_| kind != TALLY);
        let addresses = row.map_or(&[][..], |(.., addresses)| addresses);
        let body = match (ending, kind) {
            (Some(ending), _) => row.map(|(hits, name, _)| Body::Row { ending, hits, name }),
            (_, HITS) => row.map(|(hits, name, _)| Body::Hits { hits, name }),
            (_, TALLY) => parse_tally(rest, count as usize),
            (_, END) => rest.is_empty().then_some(Body::End),
            _ => return Err(FrameError::Kind),
        };
        let body = body.filter(|_| count > 0).ok_or(FrameError::Content)?;
        Ok(Self { origin, board, number, notes: Notes(notes), body, addresses })
    }
}

fn next<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], FrameError> {
    let (first, rest) = bytes.split_first_chunk().ok_or(FrameError::Content)?;
    *bytes = rest;
    Ok(*first)
}

/// The hits, the name and the addresses.
type RowParts<'a> = (&'a [u8], &'a [u8], &'a [[u8; 4]]);

fn parse_row(bytes: &[u8], count: usize) -> Option<RowParts<'_>> {
    let (hits, rest) = bytes.split_at_checked(count.div_ceil(8))?;
    let mut parts = rest.splitn(2, |&byte| byte == 0);
    let (name, (addresses, _)) = (parts.next()?, parts.next().unwrap_or_default().as_chunks());
    let spare = hits.get(count / 8).map_or(0, |last| last >> (count % 8));
    (spare == 0).then_some((hits, name, addresses))
}

fn parse_tally(bytes: &[u8], count: usize) -> Option<Body<'_>> {
    let halves = |&[a, b, c, d]: &[u8; 4]| (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
    let ([totals, pairs @ ..], []) = bytes.as_chunks() else { return None };
    let (failed, passed) = halves(totals);
    let within = pairs.iter().map(halves).all(|(ef, ep)| ef <= failed && ep <= passed);
    (within && pairs.len() == count).then_some(Body::Tally { failed, passed, pairs })
}

/// Turns a frame's bytes into its line of text as they come.
pub(super) struct Writer<'s> {
    sink: Sink<'s>,
    /// The CRC's register. Shifting it here takes less flash than the crate's `Digest`.
    sum: u32,
    /// The low `held` bits are yet to be written.
    bits: u32,
    held: u32,
}

impl<'s> Writer<'s> {
    #[inline(always)]
    pub(super) fn open(sink: Sink<'s>) -> Self {
        text(sink, "[XT1:");
        Self { sink, sum: CRC_32_ISO_HDLC.init, bits: 0, held: 0 }
    }

    pub(super) fn byte(&mut self, byte: u8) {
        const POLYNOMIAL: u32 = CRC_32_ISO_HDLC.poly.reverse_bits();
        let shift = |sum: u32, _| sum >> 1 ^ POLYNOMIAL & (sum & 1).wrapping_neg();
        self.sum = (0..8).fold(self.sum ^ u32::from(byte), shift);
        (self.bits, self.held) = (self.bits << 8 | u32::from(byte), self.held + 8);
        while self.held >= 6 {
            self.held -= 6;
            self.digit(self.bits >> self.held);
        }
    }

    #[inline(never)]
    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.byte(byte));
    }

    #[inline(never)]
    pub(super) fn word(&mut self, word: u32) {
        self.bytes(&word.to_le_bytes());
    }

    #[inline(never)]
    fn digit(&mut self, bits: u32) {
        (self.sink)(DIGITS[bits as usize % 64]);
    }

    pub(super) fn close(&mut self) {
        self.word(self.sum ^ CRC_32_ISO_HDLC.xorout);
        if self.held > 0 {
            self.digit(self.bits << (6 - self.held));
        }
        text(self.sink, "]\r\n");
    }
}
