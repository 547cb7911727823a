//! The recorder's lent memory: a header, one test's row, and the tally.
//!
//! It is read after a reset and shares RAM with faulty code, so any content is valid and both the
//! header and the tally carry a checksum. Only atomic loads and stores are used, which every core
//! has. The tally packs a probe's ef and ep in one word, or with narrow counters in half of one.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicU32};

use super::Error;
use crate::{Counts, Verdict};

/// The bytes of a test's name that are kept.
pub(super) const NAME_BYTES: usize = 64;
const FIELDS: usize = Field::Stray as usize + 1;
const HEADER: usize = FIELDS + NAME_BYTES / 4;

/// The words of memory that a recorder needs for this many probes.
pub const fn memory_words(probes: usize) -> usize {
    Counters::Wide.memory_words(probes)
}

/// The size of the counters in a recorder's tally.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Counters {
    /// 4 bytes a probe, for up to 65,535 tests of each verdict.
    Wide = 0,
    /// 2 bytes a probe, for up to 255 tests of each verdict.
    Narrow = 1,
    /// No tally, and so no limit. The board sends rows, and only the host ranks them.
    None = 2,
}

impl Counters {
    /// The smallest that count this many tests of each verdict.
    pub const fn for_tests(most: usize) -> Self {
        match most {
            0 => Self::None,
            1..=255 => Self::Narrow,
            _ => Self::Wide,
        }
    }

    /// The words of memory that a recorder with these counters needs for this many probes.
    pub const fn memory_words(self, probes: usize) -> usize {
        self.tally_words(probes).saturating_add(probes.div_ceil(32) + HEADER)
    }

    const fn tally_words(self, probes: usize) -> usize {
        match self {
            Self::Wide => probes,
            Self::Narrow => probes.div_ceil(2),
            Self::None => 0,
        }
    }
}

/// The words of the header. Those before `Seal` are sealed, and so is the name.
#[derive(Clone, Copy)]
pub(super) enum Field {
    /// A digest of the build and the settings that the memory belongs to.
    Owner,
    /// The phase in the low byte, and the [`Notes`](super::Notes) in the next.
    State,
    /// The number of the next frame.
    Frame,
    /// Tests that were begun.
    Tests,
    /// Tests that failed, whether or not the tally counts them.
    Failed,
    /// Tests that passed, likewise.
    Passed,
    /// The tally's F in the low half, and its P in the high half.
    Counted,
    /// What [`Memory::weigh`] must give.
    Weight,
    Seal,
    /// Not zero once a hit named no probe. Interrupts write it, so it is not sealed.
    Stray,
}

pub(super) struct Memory<'a> {
    header: &'a [AtomicU32; HEADER],
    row: &'a [AtomicU32],
    tally: &'a [AtomicU32],
    /// 1 if two probes share a word of the tally, and else 0.
    narrow: usize,
}

impl<'a> Memory<'a> {
    pub(super) fn new(
        words: &'a [AtomicU32],
        probes: usize,
        counters: Counters,
    ) -> Result<Self, Error> {
        let divided = || {
            let (header, rest) = words.split_first_chunk()?;
            let (row, rest) = rest.split_at_checked(probes.div_ceil(32))?;
            let tally = rest.get(..counters.tally_words(probes))?;
            Some(Self { header, row, tally, narrow: counters as usize & 1 })
        };
        if probes == 0 { Err(Error::NoProbes) } else { divided().ok_or(Error::Capacity { probes }) }
    }

    #[inline(always)]
    pub(super) fn get(&self, field: Field) -> u32 {
        self.header[field as usize].load(Relaxed)
    }

    #[inline(always)]
    pub(super) fn set(&self, field: Field, value: u32) {
        self.header[field as usize].store(value, Relaxed);
    }

    #[inline(always)]
    pub(super) fn step(&self, field: Field) {
        self.set(field, self.get(field).wrapping_add(1));
    }

    #[inline(always)]
    pub(super) fn phase(&self) -> u32 {
        self.get(Field::State) & 0xff
    }

    #[inline(always)]
    pub(super) fn notes(&self) -> u8 {
        (self.get(Field::State) >> 8) as u8
    }

    #[inline(always)]
    pub(super) fn note(&self, note: u8) {
        self.set(Field::State, self.get(Field::State) | u32::from(note) << 8);
    }

    fn name_words(&self) -> &'a [AtomicU32] {
        &self.header[FIELDS..]
    }

    #[inline(never)]
    fn digest(&self) -> u32 {
        Self::weigh(&self.header[..Field::Seal as usize]) ^ Self::weigh(self.name_words())
    }

    /// Makes the header valid, in this phase.
    #[inline(never)]
    pub(super) fn seal(&self, phase: u32) {
        self.set(Field::State, self.get(Field::State) & !0xff | phase);
        self.set(Field::Seal, self.digest());
    }

    #[inline(never)]
    pub(super) fn is_sealed(&self) -> bool {
        self.get(Field::Seal) == self.digest()
    }

    /// A checksum that a change to any one word alters, and that can be kept up without a pass
    /// over the words: their sum, each times an odd number of its own.
    #[inline(never)]
    fn weigh(words: &[AtomicU32]) -> u32 {
        let weighed = words.iter().enumerate().map(|(at, word)| weight(at, word.load(Relaxed)));
        weighed.fold(0, u32::wrapping_add)
    }

    pub(super) fn check_tally(&self) -> Result<(), Error> {
        if self.tally.is_empty() {
            Err(Error::NoTally)
        } else if Self::weigh(self.tally) == self.get(Field::Weight) {
            Ok(())
        } else {
            Err(Error::Damaged)
        }
    }

    pub(super) fn clear(&self) {
        for words in [self.header, self.tally] {
            words.iter().for_each(|word| word.store(0, Relaxed));
        }
    }

    pub(super) fn set_name(&self, name: &[u8]) {
        // A word is stored four times, and has its own four bytes after the last.
        let mut packed = 0u32;
        for at in 0..NAME_BYTES {
            packed = packed >> 8 | u32::from(name.get(at).copied().unwrap_or(0)) << 24;
            self.header[FIELDS + at / 4].store(packed, Relaxed);
        }
    }

    pub(super) fn name(&self) -> impl Iterator<Item = u8> {
        let words = self.name_words();
        (0..NAME_BYTES).map(|at| byte(words, at)).take_while(|&byte| byte != 0)
    }

    /// Copies the flags into the row, which later hits then leave alone.
    #[inline(never)]
    pub(super) fn capture(&self, flags: &[AtomicU8]) {
        let mut bits = 0u32;
        for (probe, flag) in flags.iter().enumerate().rev() {
            bits = bits << 1 | u32::from(flag.load(Relaxed) != 0);
            if let (0, Some(word)) = (probe % 32, self.row.get(probe / 32)) {
                word.store(core::mem::take(&mut bits), Relaxed);
            }
        }
    }

    pub(super) fn row(&self, probes: usize) -> impl Iterator<Item = u8> {
        (0..probes.div_ceil(8)).map(|at| byte(self.row, at))
    }

    pub(super) fn row_is_empty(&self) -> bool {
        self.row.iter().all(|word| word.load(Relaxed) == 0)
    }

    /// The bits of one counter.
    fn width(&self) -> usize {
        16 >> (self.narrow & 1)
    }

    /// The word of the tally that holds a probe's counters, and the bit at which they begin.
    fn place(&self, probe: usize) -> (usize, usize) {
        (probe >> (self.narrow & 1), (probe & self.narrow & 1) * 16)
    }

    /// Adds the row to the tally, if there is one.
    pub(super) fn count(&self, verdict: Verdict) -> Result<(), Error> {
        if self.tally.is_empty() {
            return Ok(());
        }
        let (half, one) = match verdict {
            Verdict::Failed => (0, 1u32),
            Verdict::Passed => (16, 1 << self.width()),
        };
        let counted = self.get(Field::Counted);
        if ((counted >> half & 0xffff) + 1) >> self.width() != 0 {
            return Err(Error::Full);
        }
        let mut sum = self.get(Field::Weight);
        for (word, first) in self.row.iter().zip((0..).step_by(32)) {
            let (mut bits, mut probe) = (word.load(Relaxed), first);
            while bits != 0 {
                let (at, shift) = self.place(probe);
                if let (1, Some(pair)) = (bits & 1, self.tally.get(at)) {
                    pair.store(pair.load(Relaxed).wrapping_add(one << shift), Relaxed);
                    sum = sum.wrapping_add(weight(at, one << shift));
                }
                (bits, probe) = (bits >> 1, probe + 1);
            }
        }
        // The header changes last: a reset during the loop spoils the tally, but not the run.
        self.set(Field::Weight, sum);
        self.set(Field::Counted, counted.wrapping_add(1 << half));
        Ok(())
    }

    /// A probe's ef in the low half of a word, and its ep in the high half.
    pub(super) fn pair(&self, probe: usize) -> u32 {
        let (at, shift) = self.place(probe);
        let bits = self.tally.get(at).map_or(0, |word| word.load(Relaxed)) >> shift;
        if self.narrow == 0 { bits } else { bits & 0xff | (bits & 0xff00) << 8 }
    }

    pub(super) fn counts(&self, probe: usize) -> Counts {
        let [(ef, ep), (failed, passed)] =
            [self.pair(probe), self.get(Field::Counted)].map(|pair| (pair & 0xffff, pair >> 16));
        Counts { ef, ep, nf: failed.wrapping_sub(ef), np: passed.wrapping_sub(ep) }
    }
}

/// The word that is not zero once a hit has named no probe.
pub(super) fn stray(words: &[AtomicU32]) -> Option<&AtomicU32> {
    words.get(Field::Stray as usize)
}

/// Records that a hit named no probe.
#[inline(always)]
pub fn note_stray(words: &[AtomicU32]) {
    if let Some(word) = stray(words) {
        word.store(1, Relaxed);
    }
}

/// Adds a hit's address to a list that ends at its first zero. It is false if there is no room.
#[inline(always)]
pub fn note_address(list: &[AtomicU32], address: u32) -> bool {
    for [slot, next] in list.array_windows() {
        match slot.load(Relaxed) {
            0 => {
                next.store(0, Relaxed);
                slot.store(address, Relaxed);
                return true;
            }
            known if known == address => return true,
            _ => {}
        }
    }
    false
}

fn weight(at: usize, word: u32) -> u32 {
    word.wrapping_mul((at as u32).wrapping_mul(0x9e37_79b2) | 1)
}

fn byte(words: &[AtomicU32], at: usize) -> u8 {
    words.get(at / 4).map_or(0, |word| (word.load(Relaxed) >> (at % 4 * 8)) as u8)
}
