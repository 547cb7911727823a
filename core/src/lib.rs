//! The arithmetic of Crosstab: from packed coverage bits to a ranking of suspects.
//!
//! The crate needs neither `std` nor a heap. The caller lends every buffer, and a `const fn`
//! beside each type says how much to lend.
//!
//! ```
//! use crosstab_core::bitvec::prelude::*;
//! use crosstab_core::{Formula, Tally, Verdict, top_k};
//!
//! let mut counters = [0u16; 2 * 3];
//! let mut tally = Tally::new(&mut counters, 3)?;
//! tally.add(bits![u32, Lsb0; 1, 1, 0], Verdict::Passed)?;
//! tally.add(bits![u32, Lsb0; 1, 0, 1], Verdict::Failed)?;
//!
//! let mut slots = [0; 1];
//! let top = top_k(3, &mut slots, |element| Formula::Crosstab.key(tally.counts(element)));
//! assert_eq!(top.elements(), [2]);
//! # Ok::<(), crosstab_core::Error>(())
//! ```
#![cfg_attr(not(test), no_std)]

mod cells;
mod counter;
mod crosstab;
#[cfg(feature = "bitvec")]
mod effort;
mod error;
mod fisher;
mod formula;
mod key;
mod planes;
mod rank;
mod rows;
mod tally;
#[cfg(all(target_arch = "x86_64", feature = "dispatch"))]
mod x86;

pub mod evidence;
pub mod multi;
pub mod mutation;
pub mod rig;
pub mod spectra;
#[cfg(feature = "bitvec")]
pub mod study;

#[cfg(feature = "bitvec")]
pub use bitvec;
pub use cells::pack_cells;
pub use counter::Counter;
pub use crosstab::{Class, Counts, Expected};
#[cfg(feature = "bitvec")]
pub use effort::{Effort, exam};
pub use error::Error;
pub use formula::*;
pub use key::Key;
pub use rank::{TopK, rank, top_k};
#[cfg(feature = "bitvec")]
pub use rows::Row;
pub use rows::{Rows, words_for};
pub use tally::{Tally, Verdict, scratch_words};

/// Makes `cargo test` run the guide's examples.
#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/core.md")]
struct Guide;

/// The same random cases on every run, and no files left behind.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(2012),
        failure_persistence: None,
        ..Default::default()
    }
}
