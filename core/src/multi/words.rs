//! Set operations on packed words, and the carving of lent scratch.

/// In a list of indices, the mark for "none".
pub const NONE: u32 = u32::MAX;

/// Whether the two sets share a member.
pub(super) fn overlap(a: &[u32], b: &[u32]) -> bool {
    any_word(a, b, |a, b| a & b)
}

/// Whether every member of `part` is in `whole`.
pub(super) fn within(part: &[u32], whole: &[u32]) -> bool {
    !any_word(part, whole, |part, whole| part & !whole)
}

/// Tests a stretch at a time, so that the inner loop has no branch and is vectorised.
fn any_word(a: &[u32], b: &[u32], join: impl Fn(u32, u32) -> u32) -> bool {
    let stretch = |(a, b): (&[u32], &[u32])| a.iter().zip(b).fold(0, |s, (&a, &b)| s | join(a, b));
    a.chunks(64).zip(b.chunks(64)).any(|pair| stretch(pair) != 0)
}

pub(super) fn count(set: &[u32]) -> u32 {
    set.iter().map(|word| word.count_ones()).sum()
}

pub(super) fn unite(into: &mut [u32], other: &[u32]) {
    into.iter_mut().zip(other).for_each(|(into, other)| *into |= other);
}

pub(super) fn intersect(into: &mut [u32], other: &[u32]) {
    into.iter_mut().zip(other).for_each(|(into, other)| *into &= other);
}

/// Takes `length` items off the front of a buffer whose size has been checked.
pub(super) fn carve<'a, T>(buffer: &mut &'a mut [T], length: usize) -> &'a mut [T] {
    let (front, rest) = core::mem::take(buffer).split_at_mut(length);
    *buffer = rest;
    front
}
