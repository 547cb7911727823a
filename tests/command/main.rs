//! End-to-end tests of the command, which need nothing but Rust and a POSIX shell.
//! The few that need git or bash are marked `ignore`, and `scripts/suite/20-native` runs them.

mod settings;
mod support;

mod board;
mod compare;
mod dialects;
mod doctor;
mod evaluate;
mod experiments;
mod faults;
mod formats;
mod guards;
mod identity;
mod locate;
mod looped;
mod lsp;
mod manual;
mod onward;
mod outputs;
mod pack;
mod properties;
mod records;
mod rig;
mod run;
mod shards;
mod snapshots;
mod suspects;
mod verdicts;
mod watch;
mod why;
