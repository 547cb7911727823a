//! Rust, with `cargo test` and nextest.

mod cargo;
mod defaults;
mod mutants;
mod plans;
pub(crate) mod tiny;
mod values;
