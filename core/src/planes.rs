//! Bit-sliced counting: plane `p` holds bit `p` of every element's count, so one operation on a
//! vector advances hundreds of counters. The loops are plain, and the compiler vectorises them.

use core::array::from_fn;

use crate::{Counter, Rows, words_for};

/// The words that are handled together: one AVX2 vector.
const LANES: usize = 8;
const PLANES: usize = 12;
/// The rows that go through one tree of adders. Their count fills the low four planes.
const GROUP: usize = 16;
/// The rows that the planes can count before they are emptied into the counters.
const BATCH: usize = (1 << PLANES) - GROUP;

type Lanes = [u32; LANES];

pub(crate) const fn scratch_words(width: usize) -> usize {
    width.div_ceil(LANES) * LANES * PLANES
}

/// Adds each column of `rows` to its counter, which has room for it.
#[inline(always)]
pub(crate) fn add<C: Counter>(rows: Rows<'_>, counters: &mut [C], scratch: &mut [u32]) {
    let tiles = scratch.as_chunks_mut::<LANES>().0.as_chunks_mut::<PLANES>().0;
    let whole = words_for(rows.elements()) / LANES;
    for start in (0..rows.tests()).step_by(BATCH) {
        let count = BATCH.min(rows.tests() - start);
        let used = (usize::BITS - count.leading_zeros()).max(4) as usize;
        tiles.fill([[0; LANES]; PLANES]);
        for first in (start..start + count).step_by(GROUP) {
            let group: [&[u32]; GROUP] = from_fn(|row| rows.words(first + row));
            let (fast, rest) =
                tiles.split_at_mut(if first + GROUP <= rows.tests() { whole } else { 0 });
            let vectors = group.map(|row| row.as_chunks::<LANES>().0);
            for (at, tile) in fast.iter_mut().enumerate() {
                add_group(tile, used, |row| vectors[row][at]);
            }
            for (at, tile) in (fast.len()..).zip(rest) {
                let word = |row: usize, lane| group[row].get(at * LANES + lane).copied();
                add_group(tile, used, |row| from_fn(|lane| word(row, lane).unwrap_or(0)));
            }
        }
        for (tile, counters) in tiles.iter().zip(counters.chunks_mut(32 * LANES)) {
            for (lane, counters) in counters.chunks_mut(32).enumerate() {
                empty(&tile[..used], lane, counters);
            }
        }
    }
}

/// Harley and Seal's tree of carry-save adders: 15 of them reduce 16 rows to one carry.
#[inline(always)]
fn add_group(tile: &mut [Lanes; PLANES], used: usize, row: impl Fn(usize) -> Lanes) {
    let [mut ones, mut twos, mut fours, mut eights, ..] = *tile;
    let mut halves = [[0; LANES]; 2];
    for (half, carry) in halves.iter_mut().enumerate() {
        let mut quarters = [[0; LANES]; 2];
        for (quarter, carry) in quarters.iter_mut().enumerate() {
            let at = 8 * half + 4 * quarter;
            let a = full_add(&mut ones, row(at), row(at + 1));
            let b = full_add(&mut ones, row(at + 2), row(at + 3));
            *carry = full_add(&mut twos, a, b);
        }
        *carry = full_add(&mut fours, quarters[0], quarters[1]);
    }
    let mut carry = full_add(&mut eights, halves[0], halves[1]);
    tile[..4].copy_from_slice(&[ones, twos, fours, eights]);
    for plane in &mut tile[4..used] {
        carry = full_add(plane, carry, [0; LANES]);
    }
}

/// Adds `a` and `b` to a plane and returns the carry.
#[inline(always)]
fn full_add(plane: &mut Lanes, a: Lanes, b: Lanes) -> Lanes {
    let mut carry = [0; LANES];
    for lane in 0..LANES {
        let half = a[lane] ^ b[lane];
        carry[lane] = a[lane] & b[lane] | half & plane[lane];
        plane[lane] ^= half;
    }
    carry
}

/// Moves one word's 32 counts from the planes to their counters.
#[inline(always)]
fn empty<C: Counter>(planes: &[Lanes], lane: usize, counters: &mut [C]) {
    let mut sums = [0u32; 32];
    for plane in planes.iter().rev() {
        for (bit, sum) in sums.iter_mut().enumerate() {
            *sum = *sum << 1 | u32::from(plane[lane] & 1 << bit != 0);
        }
    }
    for (counter, sum) in counters.iter_mut().zip(sums) {
        *counter = counter.plus(sum);
    }
}
