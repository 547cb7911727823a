//! `crosstab_rig` as Rust sees it, and the views of the memory that it lends.

use core::ffi::c_void;
use core::slice;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicU32};

#[cfg(target_arch = "riscv32")]
use crosstab_core::rig::riscv_calls as calls;
#[cfg(not(target_arch = "riscv32"))]
use crosstab_core::rig::thumb_calls as calls;
use crosstab_core::rig::{Counters, Error, Probes, Recorder, memory_words};

use crate::index::{self, Index};
use crate::status::{OK, status};

// `CROSSTAB_MEMORY_WORDS` and `CROSSTAB_MEMORY_WORDS_FOR` in the header must agree.
const _: () = assert!(memory_words(0) == 26 && memory_words(33) == 26 + 33 + 2);
const _: () = assert!(Counters::Narrow.memory_words(33) == 26 + 17 + 2);

/// Only C makes one, and it promises that each pointer is null or lends what the header says.
#[repr(C)]
pub(crate) struct Rig {
    board: u32,
    tally_only: u32,
    context: *mut c_void,
    lock: Option<unsafe extern "C" fn(*mut c_void, i32)>,
    put: Option<unsafe extern "C" fn(*mut c_void, u8)>,
    build: Option<&'static [u8; 8]>,
    memory: *const AtomicU32,
    memory_words: usize,
    probes: u32,
    flags: *const AtomicU8,
    flags_end: *const AtomicU8,
    find_probes: Option<extern "C" fn(&Rig) -> i32>,
    index: *const Index,
    code: *const u8,
    code_end: *const u8,
    callback: *const c_void,
    /// Zero until the probes have been looked for. Then, for GCC's probes, their number.
    found: AtomicU32,
}

impl Rig {
    fn lent<T>(&self, start: *const T, length: usize) -> Option<&[T]> {
        // SAFETY: the type's promise.
        (!start.is_null()).then(|| unsafe { slice::from_raw_parts(start, length) })
    }

    fn flags(&self) -> Option<&[AtomicU8]> {
        self.lent(self.flags, self.flags_end.addr().checked_sub(self.flags.addr())?)
    }

    #[inline(never)]
    pub(crate) fn recorder(&self) -> Option<Recorder<'_>> {
        let flags = self.flags()?;
        let (probes, flags) = match self.probes & 0xff {
            0 => (Probes::ByHand, flags),
            1 => (Probes::Flags, flags),
            2 => (Probes::Calls, flags.get(..self.found.load(Relaxed) as usize)?),
            _ => return None,
        };
        let counters = match self.probes >> 8 {
            0 => Counters::Wide,
            1 => Counters::Narrow,
            2 => Counters::None,
            _ => return None,
        };
        let memory = self.lent(self.memory, self.memory_words)?;
        let recorder = Recorder::new(memory, flags, self.build?);
        let recorder = recorder.probes(probes).counters(counters).board(self.board);
        Some(if self.tally_only == 0 { recorder } else { recorder.tally_only() })
    }

    /// The list of the hits on GCC's probes that the index lacks.
    pub(crate) fn addresses(&self) -> &[AtomicU32] {
        let is_filled = !self.index.is_null() && self.found.load(Relaxed) != 0;
        // SAFETY: the type's promise, and probes are found by filling the index.
        if is_filled { unsafe { index::addresses(self.index) } } else { &[] }
    }

    #[inline(never)]
    pub(crate) fn lock(&self, is_locked: bool) {
        // SAFETY: the type's promise.
        self.lock.into_iter().for_each(|lock| unsafe { lock(self.context, is_locked.into()) });
    }

    /// Works before GCC's probes are counted too, since any one flag will do for it.
    pub(crate) fn forget(&self) {
        if let Some(memory) = self.lent(self.memory, self.memory_words) {
            Recorder::new(memory, &[AtomicU8::new(0)], &[0; 8]).counters(Counters::None).forget();
        }
    }

    pub(crate) fn sink(&self) -> Option<impl FnMut(u8)> {
        let (put, context) = (self.put?, self.context);
        // SAFETY: the type's promise.
        Some(move |byte| unsafe { put(context, byte) })
    }

    /// The return addresses of GCC's probes, found in the board's own code.
    fn calls(&self) -> Option<impl Iterator<Item = u32>> {
        // Flash may start at address 0, where no slice can. The vector table is there, not code.
        let start = self.code.map_addr(|address| address.max(4));
        let code = self.lent(start, self.code_end.addr().checked_sub(start.addr())?)?;
        Some(calls(code, start as u32, self.callback as u32))
    }

    pub(crate) fn fill_index(&self) -> Option<Result<(), Error>> {
        let index = (!self.index.is_null()).then_some(self.index)?;
        let flags = self.flags()?;
        // SAFETY: the type's promise.
        let probes = unsafe { index::fill(index, flags, self.tally_only == 0, self.calls()?) };
        self.found.store(probes.unwrap_or(0) as u32, Relaxed);
        Some(probes.map(drop))
    }

    /// The status of a search for probes. If the capacity is too small, the log says by how much.
    pub(crate) fn refusal(&self, result: Result<(), Error>) -> i32 {
        if let (Err(error), Some(mut sink)) = (result, self.sink()) {
            error.print(&mut sink);
        }
        status(result)
    }

    pub(crate) fn find_probes(&self) -> i32 {
        self.find_probes.map_or(OK, |find| find(self))
    }

    /// The search reads all the code, which is too slow to do for each test.
    pub(crate) fn find_probes_once(&self) -> i32 {
        if self.found.load(Relaxed) != 0 {
            return OK;
        }
        let found = self.find_probes();
        if found == OK && self.probes & 0xff != Probes::Calls as u32 {
            self.found.store(1, Relaxed);
        }
        found
    }
}
