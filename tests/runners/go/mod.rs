//! Go, with `go test`.

mod defaults;
mod mutants;
mod plans;
mod run;
mod tiny;
