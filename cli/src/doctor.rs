//! `crosstab doctor`: what is in this project, what `why` would run, and what is missing.

use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;

use crosstab_analysis::Problem;
use crosstab_analysis::write::plain;
use crosstab_runner::{Driver, Need, Settings, Standing, Stop};

use crate::settings::{self, ProjectSettings};
use crate::style::{BOLD, GREEN, RED, YELLOW};
use crate::why::kept::{self, Kept};
use crate::{git, page, terminal, tool_environment};

#[derive(clap::Args)]
#[command(after_help = "It runs no test. Exit status: 0 if nothing is missing, 1 if something is.")]
pub(crate) struct Args {
    /// Check this test command [default: the one that `crosstab why` would run]
    #[arg(trailing_var_arg = true)]
    command: Vec<String>,
}

/// The report so far.
#[derive(Default)]
struct Findings {
    text: String,
    missing: usize,
    is_runner_unknown: bool,
}

impl Findings {
    fn heading(&mut self, text: &str) {
        let gap = if self.text.is_empty() { "" } else { "\n" };
        let _ = writeln!(self.text, "{gap}{BOLD}{}{BOLD:#}", plain(text));
    }

    fn add(&mut self, need: &Need) {
        self.missing += usize::from(need.standing == Standing::Missing);
        self.is_runner_unknown |= need.standing == Standing::Unknown;
        let (colour, word) = match need.standing {
            Standing::Met => (GREEN, "ok"),
            Standing::Doubtful | Standing::Unknown => (YELLOW, "note"),
            Standing::Missing => (RED, "missing"),
        };
        let _ = writeln!(self.text, "  {colour}{word:<7}{colour:#}  {}", plain(&need.finding));
        for line in need.cure.lines() {
            let _ = writeln!(self.text, "           {}", plain(line));
        }
    }
}

fn typed(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

fn last_run(kept: Option<&Kept>) -> Need {
    match kept {
        Some(kept) => {
            let verdict = if kept.notes.failed { "failed" } else { "passed" };
            let age = indicatif::HumanDuration(kept.ended.elapsed().unwrap_or_default());
            Need::met(format!("the last run {verdict}, {age} ago"))
        }
        None if kept::written_last(Path::new(".")).exists() => {
            Need::doubtful("the last run is damaged", "`crosstab why` replaces it.")
        }
        None => Need::doubtful(
            "no run is kept yet",
            "An editor shows nothing until `crosstab why` has run.",
        ),
    }
}

fn git() -> Need {
    match git::unignored_files(Path::new(".")) {
        Some(_) => Need::met("git is available, to find what changed"),
        None => Need::doubtful(
            "git is missing, or this is not a repository",
            "To give changed lines more weight, name them with --diff FILE.",
        ),
    }
}

fn the_page() -> Need {
    match page::check(true) {
        Ok(()) => Need::met("the page for --open is available"),
        Err(problem) => Need::doubtful(problem.cause, problem.cure),
    }
}

pub(crate) fn run(args: &Args) -> Result<ExitCode, Problem> {
    crate::suite::exit_status(examine(args))
}

fn examine(args: &Args) -> Result<ExitCode, Stop> {
    let settings =
        Settings { environment: tool_environment::path_without_uvx(), ..Settings::default() };
    let project = ProjectSettings::load()?;
    let is_set = args.command.is_empty() && project.settings.names_a_command();
    let folder = if is_set { &project.folder } else { Path::new(".") };
    let driver = Driver::new(folder, settings)?;
    let (kept, mut findings) = (Kept::load(folder), Findings::default());

    findings.heading(&format!("In {}", driver.root().display()));
    let mut found = crosstab_runner::detect(driver.root());
    found.dedup_by_key(|(runner, _)| runner.language);
    for (runner, command) in &found {
        findings.add(&Need::met(format!("tests for {}: {command}", runner.name)));
    }
    [last_run(kept.as_ref()), git(), the_page()].iter().for_each(|need| findings.add(need));

    let last =
        if is_set { Some(&project.settings) } else { kept.as_ref().map(|kept| &kept.recipe) };
    let last = last.filter(|last| last.names_a_command());
    let words = match (last, found.first()) {
        _ if !args.command.is_empty() => {
            findings.heading(&format!("To run {}", typed(&args.command)));
            args.command.clone()
        }
        (Some(last), _) => {
            let command = last.typed_command().unwrap_or_default();
            let which = if is_set {
                &format!("the command in {}", settings::FILE)
            } else {
                "the last command"
            };
            findings.heading(&format!("`crosstab why` would run {which}: {command}"));
            last.command.clone()
        }
        (None, Some((_, command))) => {
            findings.heading(&format!("`crosstab why` would run: {command}"));
            shlex::split(command).unwrap_or_default()
        }
        (None, None) => {
            findings.heading("`crosstab why` has nothing to run");
            let problem = crosstab_runner::undetected(driver.root());
            findings.add(&Need::missing(problem.cause, problem.cure));
            Vec::new()
        }
    };
    if !words.is_empty() {
        crosstab_runner::needs(&driver, &words)?.iter().for_each(|need| findings.add(need));
    } else if last.is_some() {
        let need = Need::doubtful("only a run can tell what a harness of your own needs", "");
        findings.add(&Need { standing: Standing::Unknown, ..need });
    }

    let verdict = match findings.missing {
        0 if findings.is_runner_unknown => {
            "Only a run can tell whether anything is missing.".into()
        }
        0 => "Nothing is missing.".into(),
        1 => "1 thing is missing.".into(),
        count => format!("{count} things are missing."),
    };
    terminal::print(&format!("{}\n{verdict}\n", findings.text))?;
    Ok(if findings.missing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
