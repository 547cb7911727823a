//! What the linker made: the probes' flags, and the code that identifies the build.

use core::hint::black_box;
use core::slice;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU32};

use crosstab_core::rig::{IDENTITY_SKIPS, Probes, Recorder, code_identity};

unsafe extern "C" {
    #[cfg_attr(feature = "no-script", link_name = "__start___sancov_bools")]
    static __crosstab_flags_start: AtomicU8;
    #[cfg_attr(feature = "no-script", link_name = "__stop___sancov_bools")]
    static __crosstab_flags_end: AtomicU8;
    static __crosstab_code_start: u8;
    static __crosstab_code_end: u8;
}

/// A linker defines a section's start and stop only if there is such a section.
#[cfg(feature = "no-script")]
#[used]
#[unsafe(link_section = "__sancov_bools")]
static NO_FLAGS: [AtomicU8; 0] = [];

// The probes' constructors call these, and have nothing to tell.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_bool_flag_init(_: *const u8, _: *const u8) {}
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_pcs_init(_: *const usize, _: *const usize) {}

/// The bytes from one symbol to another.
///
/// # Safety
/// The linker has put items of this type, which are bytes, all the way between them.
unsafe fn between<T>(start: *const T, end: *const T) -> &'static [T] {
    // Hides where the pointer came from: the compiler takes the symbol for a single byte.
    let length = black_box(end).addr().saturating_sub(black_box(start).addr());
    // SAFETY: the caller's contract.
    unsafe { slice::from_raw_parts(black_box(start), length) }
}

/// The build's identity. It reads all the code, so it is worked out once a boot.
pub fn identity() -> &'static [u8; 8] {
    static IS_KNOWN: AtomicBool = AtomicBool::new(false);
    static BYTES: [AtomicU8; 8] = [const { AtomicU8::new(0) }; 8];
    if !IS_KNOWN.load(Acquire) {
        let start = (&raw const __crosstab_code_start).wrapping_add(IDENTITY_SKIPS);
        // SAFETY: the script puts the symbols around the code.
        let found = code_identity(unsafe { between(start, &raw const __crosstab_code_end) });
        BYTES.iter().zip(found).for_each(|(byte, found)| byte.store(found, Relaxed));
        IS_KNOWN.store(true, Release);
    }
    // SAFETY: the layouts are the same, and the bytes never change again.
    unsafe { &*BYTES.as_ptr().cast() }
}

/// A recorder of the firmware's probes, with this memory.
#[inline(never)]
pub fn recorder_over(memory: &'static [AtomicU32]) -> Recorder<'static> {
    // SAFETY: the flags, and nothing else, lie between the symbols.
    let flags =
        unsafe { between(&raw const __crosstab_flags_start, &raw const __crosstab_flags_end) };
    Recorder::new(memory, flags, identity()).probes(Probes::Flags)
}
