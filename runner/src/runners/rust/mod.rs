//! Rust's runners. Both build the workspace with LLVM's coverage in `target/crosstab`.

pub(super) mod cargo;
mod doctests;
pub(crate) mod instrument;
mod libtest;
pub(super) mod nextest;
mod nextest_output;
mod program;
mod reruns;
mod targets;
mod watch;
mod workspace;

use std::process::Command;

use crate::debug::Language;
use crate::driver::Driver;
use crate::runners::needs::Need;

/// What both of Rust's runners need.
fn needs(driver: &Driver) -> Vec<Need> {
    let cure = "Install Rust with `rustup default stable`.";
    let mut needs =
        vec![driver.tool("rustc", Command::new("rustc").arg("--version"), [1, 60], cure)];
    if !driver.root.ancestors().any(|folder| folder.join("Cargo.toml").is_file()) {
        needs.push(Need::doubtful("there is no Cargo.toml", "Go to the project's folder."));
    }
    if cfg!(windows) {
        needs.push(Need::missing(
            "the coverage of a Windows program cannot be read",
            "Run it under WSL.",
        ));
    }
    needs.push(driver.debugger(Language::Rust));
    needs
}
