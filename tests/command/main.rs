//! End-to-end tests of the command, which need nothing but the command.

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
mod lsp;
mod manual;
mod onward;
mod outputs;
mod pack;
mod properties;
mod records;
mod released;
mod rig;
mod run;
mod verdicts;
mod watch;
mod why;
