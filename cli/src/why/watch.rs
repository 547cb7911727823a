//! `why --watch`: answers, waits for a file to be saved, and answers again.

use std::fs::File;
use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

use crosstab_analysis::write::plain;
use crosstab_analysis::{Problem, Verdict};
use crosstab_runner::{Measure, Plan, Result, Status, Stop, TestCommand};

use super::answer::{show, test};
use super::args::Args;
use super::saves::Saves;
use crate::pipeline::Format;
use crate::settings::Settings;
use crate::style::DIM;
use crate::suite::{Started, exit_status};
use crate::{files, interrupt, terminal};

const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";
const LOG: &str = "watch.log";
/// The lines of the log that are shown with an error.
const LAST_LINES: usize = 30;

/// What the last answer leaves for the next.
#[derive(Default)]
struct Last {
    failing: Vec<String>,
    measured: Vec<String>,
}

pub(super) fn run(args: &Args, remembered: &Settings) -> Result<ExitCode, Problem> {
    if args.options.format == Format::Html {
        let cure = "Use --open, which writes the page anew for each answer.";
        return Err(Problem::new("--watch would print one page after another", cure));
    }
    let log = files::kept_folder(args.options.project_folder())?.join(LOG);
    let (mut saves, mut last) = (Saves::watch(args.options.sources()?)?, Last::default());
    loop {
        match answer(args, remembered, &log, &mut last) {
            Ok(()) => {}
            // The next save may mend it, as it does a syntax error.
            Err(Stop::Refused(problem)) => {
                show_end_of(&log);
                terminal::error(&problem);
            }
            Err(stop) => return exit_status(Err(stop)),
        }
        interrupt::ask_first(|| true)?;
        let mut saved = saves.during_the_run()?;
        terminal::say(&format!(
            "{DIM}Waiting for a file to be saved. Press Ctrl-C to stop. The runner's output is in {}.{DIM:#}",
            plain(&files::slashed(&log))
        ));
        if saved.is_empty() {
            saved = saves.wait(&last.measured)?;
        }
        announce(&saved);
    }
}

fn answer(args: &Args, remembered: &Settings, log: &Path, last: &mut Last) -> Result<()> {
    let start = || {
        let file = File::create(log).map_err(|error| files::unwritable(log, error))?;
        args.suite.start(args.options.project_folder(), Some(file))
    };
    if !(last.failing.is_empty() || args.fresh || args.suite.once) {
        try_failing_first(&start()?, &last.failing)?;
    }
    let started = start()?;
    let (saved, loaded) = test(args, &started, remembered)?;
    let failing = loaded.data.tests().filter(|test| test.verdict == Verdict::Failed);
    last.failing = failing.map(|test| test.name).collect();
    last.measured.extend(loaded.data.texts().map(|(path, _)| path.to_owned()));
    last.measured.sort();
    last.measured.dedup();
    show((saved, loaded), args)?;
    if started.is_interrupted() { Err(Stop::Interrupted) } else { Ok(()) }
}

/// Gives a quick word on the tests that failed last. It decides nothing, since a test may do
/// otherwise alone.
fn try_failing_first(started: &Started, failing: &[String]) -> Result<()> {
    // A board runs all its tests or none.
    if matches!(started.command, TestCommand::Board { .. }) {
        return Ok(());
    }
    let only = Some(failing.iter().cloned().collect());
    let plan = Plan { only, measure: Measure::Nothing, once: true, ..started.plan.clone() };
    let round = started.command.build(&started.driver).and_then(|suite| suite.run(&plan));
    started.finish()?;
    let round = match round {
        _ if started.is_interrupted() => return Err(Stop::Interrupted),
        // The whole run will say what is wrong.
        Err(_) => return Ok(()),
        Ok(round) => round,
    };
    let passed = round.tests.iter().filter(|test| test.status == Status::Passed).count();
    let failed = round.failing().count();
    terminal::say(&format!(
        "Provisional: of the tests that failed, {passed} passed and {failed} failed when run first. \
         Running the whole suite."
    ));
    Ok(())
}

fn show_end_of(log: &Path) {
    let text = String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned();
    let lines = Vec::from_iter(text.lines());
    lines[lines.len().saturating_sub(LAST_LINES)..].iter().for_each(|line| terminal::say(line));
}

fn announce(saved: &[String]) {
    let is_screen = std::io::stdout().is_terminal()
        && std::io::stderr().is_terminal()
        && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    let start = if is_screen { CLEAR_SCREEN } else { "\n" };
    let first = plain(saved.first().map_or("", String::as_str));
    terminal::say(&match saved.len() {
        ..=1 => format!("{start}{first} changed."),
        all => format!("{start}{first} and {} more changed.", all - 1),
    });
}
