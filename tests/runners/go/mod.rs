//! Go, with `go test`.

mod defaults;
mod messages;
mod mutants;
mod plans;
mod run;
mod tiny;
mod values;
