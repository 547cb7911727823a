//! `crosstab run` with Vitest, Jest, Mocha and `node --test`.

mod awkward;
mod cache;
mod commands;
mod experiments;
mod hangs;
mod jest;
mod loops;
mod messages;
mod mutants;
mod order;
mod plans;
mod ranking;
mod reports;
mod syntax;
pub(crate) mod tiny;
mod typescript;
mod values;
mod verdicts;
mod warm;

use crosstab_runner::{Driver, Plan, Round, Settings, TestCommand};

use crate::support::project::{Project, setting};

pub(crate) fn installed(project: Project) -> Project {
    std::os::unix::fs::symlink(setting("NODE_MODULES"), project.path("node_modules")).unwrap();
    project
}

fn driver(project: &Project) -> Driver {
    Driver::new(&project.path(""), Settings::default()).unwrap()
}

fn words(command: &str) -> TestCommand {
    TestCommand::Words(shlex::split(command).unwrap())
}

/// Runs all of a command's tests through the library.
fn round(project: &Project, command: &str) -> Round {
    words(command).build(&driver(project)).unwrap().run(&Plan::default()).unwrap()
}

/// The number of the line of `file` whose comment is `mark`.
fn line_of(project: &Project, file: &str, mark: &str) -> u32 {
    let source = std::fs::read_to_string(project.path(file)).unwrap();
    source.lines().position(|line| line.ends_with(&format!("// {mark}"))).unwrap() as u32 + 1
}
