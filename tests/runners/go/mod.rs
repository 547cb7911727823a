//! Go, with `go test`.

mod defaults;
mod looped;
mod messages;
mod mutants;
mod plans;
mod run;
mod shared_work;
mod tiny;
mod values;
