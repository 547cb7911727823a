//! Recording tests on a device: probes in, a ranking and frames for the host out.
//!
//! A [`Recorder`] is a view over lent memory. All that it knows is kept there, so it can be a
//! `static`, a fault handler can use it, and a run goes on after a reset if the memory survives.
//! `docs/guides/firmware.md` is the manual and `docs/reference/frames.md` specifies the frames.
//!
//! ```
//! use core::sync::atomic::{AtomicU8, AtomicU32};
//! use crosstab_core::Verdict;
//! use crosstab_core::rig::{Recorder, memory_words};
//!
//! static MEMORY: [AtomicU32; memory_words(3)] = [const { AtomicU32::new(0) }; _];
//! static FLAGS: [AtomicU8; 3] = [const { AtomicU8::new(0) }; _];
//! static RIG: Recorder = Recorder::new(&MEMORY, &FLAGS, b"build 42");
//!
//! let mut log = String::new();
//! let mut serial = |byte| log.push(char::from(byte));
//! RIG.start(&mut serial)?;
//! for (name, probe, verdict) in [("short", 1, Verdict::Passed), ("long", 2, Verdict::Failed)] {
//!     RIG.begin(name)?;
//!     RIG.mark(0);
//!     RIG.mark(probe);
//!     RIG.end(verdict, &mut serial)?;
//! }
//! RIG.finish(&mut serial)?;
//! RIG.print_top(&mut [0; 1], &mut serial)?;
//! assert!(log.ends_with("crosstab: rank 1 probe 2 ef 1 ep 0 nf 0 np 1\r\n"));
//! # Ok::<(), crosstab_core::rig::Error>(())
//! ```

mod calls;
mod error;
mod frame;
mod memory;
mod print;
mod probe;
mod recorder;
mod sink;
#[cfg(test)]
mod tests;

pub use calls::{riscv_calls, riscv_jump, thumb_calls};
pub use error::Error;
pub use frame::{
    Body, Ending, Frame, FrameError, IDENTITY_SKIPS, Notes, Origin, Probes, code_identity,
};
pub use memory::{Counters, memory_words, note_address, note_stray};
#[doc(hidden)]
pub use probe::place;
pub use recorder::{Boot, Recorder, Totals};
pub use sink::Sink;
