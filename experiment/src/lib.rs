//! Changes a program, and asks its tests.
//!
//! A [`Lab`] makes variants of a project, and a [`Worker`] runs one in a process under a [`Seal`].
//! An [`Inquiry`] finds there the edits that cause a failure, and the statements whose
//! [mutants](mutate) affect it. [`inject`] plants faults for a study.
//!
//! **This crate is not promised**: it serves the `crosstab` command, and may change in any release.

mod control;
mod edits;
mod failure;
pub mod inject;
mod inquiry;
mod lab;
mod mutants;
pub mod mutate;
mod observation;
mod reporter;
mod seal;
mod subject;
mod sync;
mod whole_suite;
mod worker;

pub use edits::Base;
pub use inquiry::Inquiry;
pub use lab::{Lab, Variant, WorkTree};
pub use seal::Seal;
pub use subject::Subject;
pub use worker::{Event, OpenSources, Worker, act_as_worker};

/// The same random cases on every run, and no files left behind.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2000);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
