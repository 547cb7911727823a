//! Tests `crosstab run` with the real runners and compilers.
//! Each of `scripts/suite-full/50-run-*` installs those of one language, and runs its modules.

mod agreement;
mod cargo;
mod cargo_defaults;
mod ctest;
mod decoders;
mod experiments;
mod frameworks;
mod go;
mod go_defaults;
mod inject;
mod java;
mod javascript;
mod mutants;
mod plans;
mod project;
mod pytest;
mod pytest_awkward;
mod switch;
mod tiny;
mod unittest;
mod why;
mod why_harmless;
mod why_repository;
mod wrappers;
