//! Records which code each of a firmware's tests runs, for `crosstab why --elf`.
//!
//! With a harness that prints its own verdicts, call [`begin`] and [`end`] around each test, or
//! hold a [`Guard`] while it runs. With a loop of your own, use [`recorder!`].
//! `docs/guides/firmware.md` is the manual.
//!
//! In a build that has no probes, [`begin`] and [`end`] do nothing.
#![no_std]
#![warn(missing_docs)]

#[cfg(any(feature = "defmt", feature = "rtt", feature = "semihosting"))]
mod hits;
mod linked;
mod macros;
#[cfg(any(feature = "defmt", feature = "rtt", feature = "semihosting"))]
mod out;

pub use crosstab_core::{Verdict, probe, rig};
#[doc(hidden)]
pub use linked::{identity, recorder_over};
#[cfg(any(feature = "defmt", feature = "rtt", feature = "semihosting"))]
pub use {hits::*, out::send};

#[cfg(all(
    feature = "panic-handler",
    not(any(feature = "defmt", feature = "rtt", feature = "semihosting"))
))]
compile_error!("the feature panic-handler needs one of defmt, rtt and semihosting");
