//! Adds one run's counters to those that a file already has, as the coverage run-times do.

use crate::coverage::decode::bytes::Cursor;
use crate::coverage::decode::profraw::Profile;

const FUNCTION: u32 = 0x0100_0000;
const COUNTERS: u32 = 0x01a1_0000;
const OBJECT_SUMMARY: u32 = 0xa100_0000;
const PROGRAM_SUMMARY: u32 = 0xa300_0000;

/// A `.gcda` file, in the format of GCC's `gcc/gcov-io.h`.
struct Data<'a> {
    /// With the stamp of the compilation.
    header: &'a [u8],
    /// The number of bytes in which lengths are counted.
    unit: u32,
    /// Each with its tag. Counters that were left out for being zero are filled in.
    records: Vec<(u32, Vec<u8>)>,
    rest: &'a [u8],
}

impl<'a> Data<'a> {
    fn read(bytes: &'a [u8]) -> Option<Self> {
        const MOST_ZEROS: u32 = 1 << 26;
        let is_since_12 = (*bytes.get(7)?, *bytes.get(6)?) >= (b'B', b'2');
        let (header, rest) = bytes.split_at_checked(if is_since_12 { 16 } else { 12 })?;
        let (unit, mut from, mut records) =
            (if is_since_12 { 1 } else { 4 }, Cursor(rest), Vec::new());
        while from.0.get(..4).is_some_and(|tag| tag != [0; 4]) {
            let (tag, length) = (from.u32().ok()?, from.u32().ok()?.cast_signed());
            let size = length.unsigned_abs().checked_mul(unit)?;
            let body = match length {
                0.. => from.take(size.into()).ok()?.to_vec(),
                _ => vec![0; Some(size).filter(|&size| size < MOST_ZEROS)? as usize],
            };
            records.push((tag, body));
        }
        Some(Self { header, unit, records, rest: from.0 })
    }

    /// A function that another object file defines has an empty record, and no counters.
    fn functions(&self) -> impl Iterator<Item = &[(u32, Vec<u8>)]> {
        let is_counters = |tag: u32| tag != FUNCTION && tag >> 24 == 1;
        self.records.chunk_by(move |_, (tag, _)| is_counters(*tag))
    }
}

fn combine<const N: usize>(into: &mut [u8], from: &[u8], with: fn(u64, u64) -> u64) {
    let number = |bytes: &[u8; N]| bytes.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte));
    for (into, from) in into.as_chunks_mut::<N>().0.iter_mut().zip(from.as_chunks().0) {
        let both = with(number(into), number(from)).to_le_bytes();
        into.copy_from_slice(&both[..N]);
    }
}

fn add_record(tag: u32, into: &mut [u8], from: &[u8]) {
    match (tag, tag.wrapping_sub(COUNTERS) >> 17) {
        // The number of runs, and the sum of their greatest counts.
        (OBJECT_SUMMARY, _) => combine::<4>(into, from, u64::wrapping_add),
        (PROGRAM_SUMMARY, _) if into.len() == 12 && from.len() == 12 => {
            combine::<4>(&mut into[8..], &from[8..], u64::wrapping_add);
        }
        // Arcs, and the value profiles that are sums.
        (_, 0..=2 | 5) => combine::<8>(into, from, u64::wrapping_add),
        // Sets of bits: alignments, conditions and paths.
        (_, 6 | 8 | 9) => combine::<8>(into, from, |a, b| a | b),
        _ => {}
    }
}

/// The sum of two `.gcda` files. Nothing, if they are not of the same compilation.
pub(super) fn gcov(old: &[u8], new: &[u8]) -> Option<Vec<u8>> {
    let (old, new) = (Data::read(old)?, Data::read(new)?);
    if old.header != new.header || old.functions().count() != new.functions().count() {
        return None;
    }
    let mut sum = new.header.to_vec();
    for (before, now) in old.functions().zip(new.functions()) {
        let (kept, added) = if before.len() > now.len() { (before, now) } else { (now, before) };
        for (at, (tag, body)) in kept.iter().enumerate() {
            let mut body = body.clone();
            if let Some((_, more)) = added.get(at).filter(|(other, _)| other == tag) {
                add_record(*tag, &mut body, more);
            }
            sum.extend(tag.to_le_bytes());
            sum.extend((body.len() as u32 / new.unit).to_le_bytes());
            sum.extend(body);
        }
    }
    sum.extend(new.rest);
    Some(sum)
}

/// The sum of two raw LLVM profiles. Nothing, if they are not of the same program.
pub(super) fn llvm(old: &[u8], new: &[u8]) -> Option<Vec<u8>> {
    let counters = |bytes| Some(Profile::new(bytes).ok()?.counters_in(bytes));
    let place = counters(new).filter(|place| counters(old).as_ref() == Some(place))?;
    let mut sum = new.to_vec();
    combine::<8>(&mut sum[place.clone()], &old[place], u64::wrapping_add);
    Some(sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(stamp: u32, records: &[u32]) -> Vec<u8> {
        let header = [u32::from_be_bytes(*b"gcda"), u32::from_be_bytes(*b"B22*"), stamp, 0];
        header.iter().chain(records).chain(&[0]).flat_map(|word| word.to_le_bytes()).collect()
    }

    #[test]
    fn adds_counters_that_one_side_left_out() {
        let zeros = (-8_i32).cast_unsigned();
        let old = [OBJECT_SUMMARY, 8, 1, 5, FUNCTION, 4, 7, COUNTERS, 8, 5, 0, FUNCTION, 0];
        let new = [OBJECT_SUMMARY, 8, 1, 2, FUNCTION, 4, 7, COUNTERS, zeros];
        let sum = [OBJECT_SUMMARY, 8, 2, 7, FUNCTION, 4, 7, COUNTERS, 8, 5, 0];
        let second = [FUNCTION, 4, 8, COUNTERS, 8, 2, 0];
        let (old, new) = (file(1, &old), file(1, &[&new[..], &second].concat()));
        assert_eq!(gcov(&old, &new), Some(file(1, &[&sum[..], &second].concat())));
        assert_eq!(gcov(&file(2, &[]), &file(1, &[])), None);
        (0..old.len() - 4).for_each(|end| assert_eq!(gcov(&old[..end], &new), None));
    }
}
