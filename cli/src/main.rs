//! The `crosstab` command.

mod advice;
mod compare;
mod doctor;
mod evaluate;
mod files;
mod git;
mod inject;
mod inputs;
mod interrupt;
mod links;
mod locate;
mod lsp;
mod methods;
mod pack;
mod page;
mod pipeline;
mod run;
mod settings;
mod since;
mod sources;
mod style;
mod suite;
mod terminal;
mod tool_environment;
mod why;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use crosstab_analysis::{Problem, ProblemKind};
use tracing_subscriber::filter::LevelFilter;

/// Tells you which lines to read first when tests fail.
///
/// Results go to standard output, and warnings to standard error. The exit status is 0 when done,
/// 2 for bad input or usage, and 3 when no test failed. `why` and `run` exit as the tests did.
#[derive(Parser)]
#[command(name = "crosstab", version, max_term_width = 100)]
enum Command {
    /// Run the tests, and say where the fault is and why, from all the evidence
    Why(why::Args),
    /// Show every call of a function or line in a test, with its values
    Inspect(why::inspect::Args),
    /// Rank lines from each test's coverage and verdict
    Locate(locate::Args),
    /// Run a test suite, collect each test's coverage, and rank the lines
    Run(run::Args),
    /// Measure how well ranking methods find known faults
    Evaluate(evaluate::Args),
    /// Plant faults in a program whose tests pass, and write a study for `evaluate`
    Inject(inject::Args),
    /// Show how two versions of a program differ under the same tests
    Compare(compare::Args),
    /// Merge inputs, or gather cases, into one small .xtab file
    Pack(pack::Args),
    /// Say what `why` would run in this project, and what is missing
    Doctor(doctor::Args),
    /// Show the last run of `why` in an editor, as a language server
    Lsp(lsp::Args),
    /// List the ranking methods with their formulas and papers
    Methods(methods::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    if let Some(status) = crosstab_runner::act_as_shim() {
        return status;
    }
    if let Ok(Ok(level)) = std::env::var("CROSSTAB_LOG").map(|name| name.parse::<LevelFilter>()) {
        let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false);
        log.with_max_level(level).init();
    }
    let sources = |folder: &_| Ok(Box::new(sources::Sources::new(folder)?) as _);
    if let Some(status) = crosstab_experiment::act_as_worker(sources) {
        return status;
    }
    let done = |result: Result<(), Problem>| result.map(|()| ExitCode::SUCCESS);
    let result = match Command::parse() {
        Command::Why(args) => why::run(args),
        Command::Inspect(args) => why::inspect::run(args),
        Command::Locate(args) => locate::run(&args),
        Command::Run(args) => run::run(args),
        Command::Evaluate(args) => done(evaluate::run(&args)),
        Command::Inject(args) => inject::run(&args),
        Command::Compare(args) => done(compare::run(args)),
        Command::Pack(args) => done(pack::run(args)),
        Command::Doctor(args) => doctor::run(&args),
        Command::Lsp(args) => lsp::run(&args),
        Command::Methods(args) => done(methods::run(&args)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "crosstab", &mut script);
            done(terminal::print(&String::from_utf8_lossy(&script)))
        }
    };
    result.unwrap_or_else(|problem| {
        terminal::error(&problem);
        ExitCode::from(if problem.kind == ProblemKind::NoFailure { 3 } else { 2 })
    })
}
