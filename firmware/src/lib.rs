//! The functions of `include/crosstab.h`, which documents them.
//!
//! # Safety
//! Every pointer is null, or valid as the header describes. Null is refused.
#![no_std]
#![allow(clippy::missing_safety_doc, reason = "the one contract is stated above")]

mod index;
mod rig;
mod status;

use core::ffi::c_void;
use core::slice;
use core::sync::atomic::{AtomicU8, AtomicU32};

use crosstab_core::Verdict;
use crosstab_core::rig::{
    Boot, Error, IDENTITY_SKIPS, Recorder, Sink, code_identity, memory_words, note_address,
};

use index::Index;
use rig::Rig;
use status::{ARGUMENT, OK, status};

// The header gives addresses and slots as `uint32_t`.
const _: () = assert!(usize::BITS == 32);

/// Does something with the recorder and its sink. One copy serves every function, to save flash.
#[inline(never)]
fn with(rig: Option<&Rig>, act: &mut dyn FnMut(&Recorder, Sink) -> Result<(), Error>) -> i32 {
    match rig.and_then(|rig| Some((rig.recorder()?.addresses(rig.addresses()), rig.sink()?))) {
        Some((recorder, mut sink)) => status(act(&recorder, &mut sink)),
        None => ARGUMENT,
    }
}

/// Likewise, for a call that may send a frame, and is not made by a fault handler.
#[inline(never)]
fn locked(rig: Option<&Rig>, act: &mut dyn FnMut(&Recorder, Sink) -> Result<(), Error>) -> i32 {
    let Some(own) = rig else { return ARGUMENT };
    own.lock(true);
    let status = with(rig, act);
    own.lock(false);
    status
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_start(rig: Option<&Rig>, mut boot: Option<&mut u32>) -> i32 {
    let found = rig.map_or(OK, Rig::find_probes);
    if found != OK {
        return found;
    }
    locked(rig, &mut |recorder, sink| {
        let found = match recorder.start(sink)? {
            Boot::Resumed => 1,
            Boot::Crashed => 2,
            Boot::Lost => 3,
            _ => 0,
        };
        if let Some(boot) = &mut boot {
            **boot = found;
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_index_calls(rig: Option<&Rig>) -> i32 {
    rig.and_then(|rig| Some(rig.refusal(rig.fill_index()?))).unwrap_or(ARGUMENT)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_identify(
    start: *const u8,
    end: *const u8,
    build: Option<&mut [u8; 8]>,
) -> i32 {
    let start = start.wrapping_add(IDENTITY_SKIPS);
    let Some((length, build)) = end.addr().checked_sub(start.addr()).zip(build) else {
        return ARGUMENT;
    };
    // SAFETY: the caller lends the code.
    *build = code_identity(unsafe { slice::from_raw_parts(start, length) });
    OK
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_tests(rig: Option<&Rig>, tests: Option<&mut u32>) -> i32 {
    let Some(tests) = tests else { return ARGUMENT };
    with(rig, &mut |recorder, _| recorder.tests().map(|begun| *tests = begun))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_read_totals(rig: Option<&Rig>, totals: Option<&mut [u32; 3]>) -> i32 {
    let Some(totals) = totals else { return ARGUMENT };
    with(rig, &mut |recorder, _| {
        recorder.totals().map(|all| *totals = [all.passed, all.failed, all.skipped])
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_exit_status(rig: Option<&Rig>) -> i32 {
    match rig.and_then(Rig::recorder).map(|recorder| recorder.totals()) {
        Some(Ok(totals)) => (totals.failed > 0).into(),
        _ => 2,
    }
}

/// The bytes of a C string, which may be null.
unsafe fn string<'a>(text: *const u8) -> &'a [u8] {
    if text.is_null() {
        return &[];
    }
    // SAFETY: the string ends with a zero. Volatile reads keep this from becoming `strlen`.
    let length = (0..usize::MAX).take_while(|&at| unsafe { text.add(at).read_volatile() } != 0);
    // SAFETY: those bytes were just read.
    unsafe { slice::from_raw_parts(text, length.count()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_begin(rig: Option<&Rig>, name: *const u8) -> i32 {
    // SAFETY: the caller lends a string.
    let name = unsafe { string(name) };
    with(rig, &mut |recorder, _| recorder.begin_bytes(name))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_clear_hits(rig: Option<&Rig>) -> i32 {
    let found = rig.map_or(OK, Rig::find_probes_once);
    if found != OK {
        return found;
    }
    with(rig, &mut |recorder, _| {
        recorder.clear_hits();
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_send_hits(rig: Option<&Rig>, name: *const u8) -> i32 {
    // SAFETY: the caller lends a string.
    let name = unsafe { string(name) };
    locked(rig, &mut |recorder, sink| recorder.send_hits(name, sink))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_mark(rig: Option<&Rig>, probe: usize) {
    if let Some(recorder) = rig.and_then(Rig::recorder) {
        recorder.mark(probe);
    }
}

/// It is given the recorder's parts, since the recorder itself is set up by start-up code.
#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_trace(
    address: *const c_void,
    index: *const Index,
    flags: *const AtomicU8,
    memory: &[AtomicU32; memory_words(0)],
) {
    // SAFETY: only the header's macro calls this, with the arrays that it defines.
    unsafe {
        if !index::hit(index, flags, address.addr()) {
            miss(address.addr(), index, memory);
        }
    }
}

/// It stands apart, so that a hit saves no registers for it.
#[cold]
#[inline(never)]
unsafe fn miss(address: usize, index: *const Index, memory: &[AtomicU32; memory_words(0)]) {
    // SAFETY: only a filled index refuses a hit.
    if !note_address(unsafe { index::addresses(index) }, address as u32) {
        crosstab_core::rig::note_stray(memory);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_crash(rig: Option<&Rig>) -> i32 {
    with(rig, &mut |recorder, sink| recorder.crash(sink))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_end(rig: Option<&Rig>, verdict: u32) -> i32 {
    let verdict = match verdict {
        1 => Some(Verdict::Passed),
        2 => Some(Verdict::Failed),
        3 => None,
        _ => return ARGUMENT,
    };
    locked(rig, &mut |recorder, sink| match verdict {
        Some(verdict) => recorder.end(verdict, sink),
        None => recorder.skip(),
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_freeze(rig: Option<&Rig>) {
    if let Some(recorder) = rig.and_then(Rig::recorder) {
        recorder.freeze();
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_finish(rig: Option<&Rig>) -> i32 {
    locked(rig, &mut |recorder, sink| recorder.finish(sink))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_forget(rig: Option<&Rig>) {
    if let Some(rig) = rig {
        rig.forget();
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn crosstab_print_top(rig: Option<&Rig>, slots: *mut usize, count: usize) -> i32 {
    if slots.is_null() {
        return ARGUMENT;
    }
    // SAFETY: the caller lends `count` slots.
    let slots = unsafe { slice::from_raw_parts_mut(slots, count) };
    with(rig, &mut |recorder, sink| recorder.print_top(slots, sink))
}

/// The language asks for a handler. No function here can reach it, and the optimiser drops it.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
