//! From the return address of one of GCC's probes to its flag, in a few instructions.
//!
//! The code that holds the probes is cut into equal buckets of at most 256 halfwords. A table gives
//! each bucket's first probe, and a byte for each probe tells it from the others in its bucket.

use core::slice;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicUsize, compiler_fence};

use crosstab_core::rig::Error;

/// The start of `CROSSTAB_INDEX_WORDS(capacity)` words, of any content.
#[repr(C)]
pub(crate) struct Index {
    /// Its own address once it is filled. Probes can fire before start-up code has cleared RAM.
    ready: AtomicUsize,
    /// The first probe's return address.
    first: AtomicUsize,
    /// A bucket has `1 << shift` halfwords.
    shift: AtomicUsize,
    buckets: AtomicUsize,
    /// The address of the low byte of each probe's distance from the first, in halfwords.
    lows: AtomicUsize,
    /// The address and the length of the list for the hits of probes that lie elsewhere.
    list: [AtomicUsize; 2],
    // Then the first probe of each bucket and the number of probes, and then the low bytes.
}

/// Fills the index with rising addresses, and gives their number.
///
/// If the board `sends_rows`, the flags that no probe has become the list of [`addresses`].
///
/// # Safety
/// `index` points to the words that the header lends for this capacity.
pub(crate) unsafe fn fill(
    index: *const Index,
    flags: &[AtomicU8],
    sends_rows: bool,
    addresses: impl Iterator<Item = u32>,
) -> Result<usize, Error> {
    let capacity = flags.len();
    let most_buckets = (capacity / 2).max(256);
    // SAFETY: `CROSSTAB_INDEX_WORDS` has room for all three.
    let (head, starts, lows) = unsafe {
        let starts = index.add(1).cast::<AtomicU16>();
        let lows = starts.add(most_buckets + 1).cast::<AtomicU8>();
        (&*index, starts, slice::from_raw_parts(lows, capacity))
    };
    // SAFETY: it is given no bucket past `most_buckets`.
    let start = |bucket: usize| unsafe { &*starts.add(bucket) };
    head.ready.store(0, Relaxed);
    compiler_fence(SeqCst);

    let (mut probes, mut first, mut shift, mut buckets) = (0, 0, 0, 0usize);
    for address in addresses.map(|address| address as usize) {
        if probes == 0 {
            first = address;
        }
        let offset = address.wrapping_sub(first) / 2;
        while offset >> shift >= most_buckets {
            (shift, buckets) = (shift + 1, buckets.div_ceil(2));
            (0..buckets).for_each(|at| start(at).store(start(2 * at).load(Relaxed), Relaxed));
        }
        while buckets <= offset >> shift {
            start(buckets).store(probes as u16, Relaxed);
            buckets += 1;
        }
        if let Some(low) = lows.get(probes) {
            low.store(offset as u8, Relaxed);
        }
        probes += 1;
    }
    if probes > capacity {
        return Err(Error::Capacity { probes });
    }
    if shift > 8 || probes >> 16 != 0 {
        return Err(Error::Spread);
    }
    start(buckets).store(probes as u16, Relaxed);
    head.first.store(first, Relaxed);
    head.shift.store(shift, Relaxed);
    head.buckets.store(buckets, Relaxed);
    head.lows.store(lows.as_ptr().expose_provenance(), Relaxed);
    let list = flags.as_ptr().expose_provenance().wrapping_add(probes + 3) & !3;
    let bytes = flags.as_ptr_range().end.addr().saturating_sub(list);
    head.list[0].store(list, Relaxed);
    head.list[1].store(if sends_rows { bytes / 4 } else { 0 }, Relaxed);
    compiler_fence(SeqCst);
    head.ready.store(index.addr(), Relaxed);
    Ok(probes)
}

/// Sets the flag of the probe that returns to the address. It is false if there is no such probe.
/// Until the index is filled the board is booting, and its hits do not count.
///
/// # Safety
/// As [`fill`], and there are as many flags as the capacity.
#[inline(always)]
pub(crate) unsafe fn hit(index: *const Index, flags: *const AtomicU8, address: usize) -> bool {
    // SAFETY: `fill` has written `buckets + 1` starts, and none exceeds the number of probes.
    unsafe {
        let head = &*index;
        if head.ready.load(Relaxed) != index.addr() {
            return true;
        }
        let offset = address.wrapping_sub(head.first.load(Relaxed)) / 2;
        let bucket = offset.unchecked_shr(head.shift.load(Relaxed) as u32);
        if bucket >= head.buckets.load(Relaxed) {
            return false;
        }
        let [start, end] = *index.add(1).cast::<u16>().add(bucket).cast::<[u16; 2]>();
        let lows = core::ptr::with_exposed_provenance::<u8>(head.lows.load(Relaxed));
        let mut probe = usize::from(start);
        while probe != usize::from(end) {
            if *lows.add(probe) == offset as u8 {
                (*flags.add(probe)).store(1, Relaxed);
                return true;
            }
            probe += 1;
        }
        false
    }
}

/// The list for the addresses that [`hit`] refuses, such as those in a function that runs from RAM.
///
/// # Safety
/// The index has been filled.
#[inline(always)]
pub(crate) unsafe fn addresses<'a>(index: *const Index) -> &'a [AtomicU32] {
    // SAFETY: `fill` has stored whole words among the flags, which nothing uses as bytes.
    unsafe {
        let [start, length] = &(*index).list;
        let start = core::ptr::with_exposed_provenance(start.load(Relaxed));
        slice::from_raw_parts(start, length.load(Relaxed))
    }
}
