//! Tests the command with the real runners and compilers.
//!
//! Each module but `support` has a step of `scripts/test`, called `50-run-MODULE`, that installs its
//! tools and runs it. `quick` runs by default, and the others with `--full`.

mod c;
mod go;
mod java;
mod javascript;
mod python;
mod quick;
mod rust;
mod support;
