//! Reads the raw profile that a process built with LLVM's source-based coverage leaves.
//!
//! The layout is that of LLVM's `InstrProfData.inc`, in versions 8 to 10 and for 64-bit targets.

use super::bytes::{Cursor, Decoded, unreadable};

const MAGIC: u64 = u64::from_be_bytes(*b"\xfflprofr\x81");

/// A hash of a function's name and one of its structure.
pub(crate) type FunctionId = (u64, u64);

pub(crate) struct Profile<'a> {
    /// The linker's id of the program, if it gave one.
    pub(crate) build_id: Option<&'a [u8]>,
    /// A copy of the program's own table of functions.
    table: &'a [u8],
    entry_size: usize,
    counters: &'a [u8],
    /// The distance in memory from the table to the counters.
    distance: u64,
}

impl<'a> Profile<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Decoded<Self> {
        let mut from = Cursor(bytes);
        if from.u64()? != MAGIC {
            return unreadable("it is not a raw profile of a 64-bit little-endian program");
        }
        let version = from.u64()?;
        // Words to pass over before and after the distance.
        let (entry_size, before, after) = match version {
            8 => (48, 2, 2),
            9 => (64, 4, 3),
            10 => (64, 4, 5),
            _ => return unreadable(format!("its format has version {version:#x}")),
        };
        let (id_bytes, entries, padding, counters) =
            (from.u64()?, from.u64()?, from.u64()?, from.u64()?);
        from.take(before * 8)?;
        let distance = from.u64()?;
        from.take(after * 8)?;
        let mut ids = Cursor(from.take(id_bytes)?);
        let build_id = ids.u64().and_then(|length| ids.take(length)).ok();
        let table = from.take(entries.saturating_mul(entry_size as u64))?;
        from.take(padding)?;
        let counters = from.take(counters.saturating_mul(8))?;
        Ok(Self { build_id, table, entry_size, counters, distance })
    }

    /// Where the counters lie in the bytes that the profile was read from.
    pub(crate) fn counters_in(&self, bytes: &[u8]) -> std::ops::Range<usize> {
        let start = self.counters.as_ptr().addr() - bytes.as_ptr().addr();
        start..start + self.counters.len()
    }

    /// Whether a program with this table of functions wrote the profile.
    pub(crate) fn has_table(&self, table: &[u8]) -> bool {
        let pairs = self.table.chunks(self.entry_size).zip(table.chunks(self.entry_size));
        table.len() == self.table.len() && pairs.into_iter().all(|(a, b)| a[..16] == b[..16])
    }

    /// The functions that ran, with their counters.
    pub(crate) fn functions(&self) -> Decoded<Vec<(FunctionId, Vec<i64>)>> {
        let mut functions = Vec::new();
        for (index, entry) in self.table.chunks(self.entry_size).enumerate() {
            let mut entry = Cursor(entry);
            let id = (entry.u64()?, entry.u64()?);
            // An entry locates its counters from its own address.
            let offset = entry.u64()?.wrapping_add((index * self.entry_size) as u64);
            entry.take(if self.entry_size == 48 { 16 } else { 24 })?;
            let mut counters = Cursor(self.counters);
            counters.take(offset.wrapping_sub(self.distance))?;
            let words = counters.take(u64::from(entry.u32()?) * 8)?.as_chunks().0;
            if words.iter().any(|&word| word != [0; 8]) {
                functions.push((id, words.iter().map(|&word| i64::from_le_bytes(word)).collect()));
            }
        }
        Ok(functions)
    }
}
