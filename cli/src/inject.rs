//! `crosstab inject`: the arguments, the progress bar, and the files that a study leaves.

use std::num::NonZeroUsize;
use std::path::{Component, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use crosstab_analysis::Problem;
use crosstab_analysis::write::plain;
use crosstab_experiment::inject::{self, Design, Study, Summary, Tally};
use crosstab_experiment::mutate::Operator;
use crosstab_experiment::{Event, Subject, Worker};
use crosstab_runner::{Cancel, Result, Stop, TestCommand};
use indicatif::{ProgressBar, ProgressStyle};

use crate::files::{self, Output};
use crate::sources::Sources;
use crate::suite::{detected, seconds};
use crate::{interrupt, terminal};

#[derive(clap::Args)]
#[command(after_help = "It runs your tests on broken code, under a seal. \
    After an interruption, the same command resumes where it stopped.")]
pub(crate) struct Args {
    /// The command that runs your tests [default: detected from the project's files]
    #[arg(trailing_var_arg = true, conflicts_with_all = ["list", "each"])]
    command: Vec<String>,
    /// The study to write, as an .xtab file
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many faults each case has. Give several numbers for cases of each size
    #[arg(long, value_delimiter = ',', value_name = "N,...", default_value = "1")]
    faults: Vec<NonZeroUsize>,
    /// Make at most N single-fault cases with each injector
    #[arg(long, value_name = "N", default_value = "100")]
    cases: NonZeroUsize,
    /// Make at most N cases for each number of faults above one. Steimann et al. made 1000 [default: the value of --cases]
    #[arg(long, value_name = "N")]
    samples: Option<NonZeroUsize>,
    /// The seed for the random choice of faults
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Use only these injectors
    #[arg(long, value_delimiter = ',', value_name = "A,B,C", value_parser = injector())]
    injectors: Vec<Operator>,
    /// Plant faults only in this file or folder. It may be given more than once
    #[arg(long, value_name = "PATH")]
    within: Vec<PathBuf>,
    /// Write each case's faults to this folder, as a patch
    #[arg(long, value_name = "DIR")]
    patches: Option<PathBuf>,
    /// The shell command that builds each version, if the test command builds nothing
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// For an unsupported test runner: a shell command that prints one test's name on each line
    #[arg(long, value_name = "COMMAND", requires = "each")]
    list: Option<String>,
    /// For an unsupported test runner: the command that runs the test named {test}
    #[arg(long, value_name = "COMMAND", requires = "list")]
    each: Option<String>,
    /// How many tests to run at once [default: the test runner's own choice]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Fail a test that runs for longer than this [default: skip a mutant whose tests hang]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Work in a plain copy of the project, from which broken code can change your files
    #[arg(long)]
    unsealed: bool,
}

fn injector() -> impl TypedValueParser<Value = Operator> {
    let named = |name: String| Operator::INJECTORS.into_iter().find(|it| it.name() == name);
    PossibleValuesParser::new(Operator::INJECTORS.map(Operator::name))
        .try_map(move |name| named(name).ok_or("there is no injector of this name"))
}

pub(crate) fn run(args: &Args) -> Result<ExitCode, Problem> {
    match make(args) {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(Stop::Refused(problem)) => Err(problem),
        Err(Stop::Interrupted) => {
            terminal::say("Interrupted. Run the same command again to resume.");
            Ok(ExitCode::from(interrupt::STATUS))
        }
    }
}

fn make(args: &Args) -> Result<()> {
    // Refuse now what would otherwise be refused only after the last trial.
    drop(Output::create(&args.output)?);
    crate::pack::check_replaceable(&args.output)?;
    if let Some(folder) = &args.patches {
        std::fs::create_dir_all(folder).map_err(|error| files::unwritable(folder, error))?;
    }
    let Sources { folder, bound } = Sources::of_repository(".".as_ref())?;
    let [root, repository] = [folder, bound].map(|path| dunce::simplified(&path).to_owned());
    let command = match (args.list.clone(), args.each.clone()) {
        (Some(list), Some(each)) => TestCommand::ListAndEach { list, each },
        _ if args.command.is_empty() => detected(&root)?,
        _ => TestCommand::Words(args.command.clone()),
    };
    let subject = Subject {
        root,
        repository,
        command,
        build_command: args.build.clone(),
        timeout: args.timeout,
        jobs: args.jobs.map(usize::from),
        environment: Vec::new(),
        is_unsealed: args.unsealed,
    };
    let design = args.design(&subject);
    let had_journal = design.journal.exists();
    let (cancel, mut made) = (Cancel::default(), Err(Stop::Interrupted));
    interrupt::cancelling(&cancel, || made = study(&subject, &design, &cancel));
    let Study { pack, summary: Summary { versions, tallies, resumed, warnings } } = made?;

    if resumed > 0 {
        terminal::say(&format!(
            "Resumed: {resumed} of these versions were tried in an earlier run."
        ));
    } else if had_journal {
        terminal::say(
            "No earlier trial was used, as they were of other faults, code, data or dependencies.",
        );
    }
    terminal::print(&table(&tallies))?;
    terminal::warn(&warnings);
    if versions.is_empty() {
        let cure =
            "The table says what became of the mutants. Try other --injectors, files or --faults.";
        return Err(Problem::new("no fault became a case, so no study was written", cure).into());
    }
    files::write(&args.output, &pack)?;
    if let Some(folder) = &args.patches {
        for version in &versions {
            files::write(
                &folder.join(format!("{}.patch", version.name)),
                version.patch.as_bytes(),
            )?;
        }
    }
    inject::forget(&design);
    let (output, cases) = (args.output.to_string_lossy(), versions.len());
    let noun = if cases == 1 { "case" } else { "cases" };
    terminal::say(&format!("wrote {cases} {noun} to {}, for `crosstab evaluate`", plain(&output)));
    Ok(())
}

impl Args {
    fn design(&self, subject: &Subject) -> Design {
        let (root, journal) = (&subject.root, self.output.with_added_extension("trials"));
        let outputs = [&self.output, &journal].into_iter().chain(&self.patches);
        let outputs = Vec::from_iter(outputs.filter_map(|path| dunce::canonicalize(path).ok()));
        let is_chosen = |it: &Operator| self.injectors.is_empty() || self.injectors.contains(it);
        let from_root = |path: &PathBuf| {
            let parts = path.strip_prefix(root).unwrap_or(path).components();
            PathBuf::from_iter(parts.filter(|part| *part != Component::CurDir))
        };
        Design {
            program: root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            injectors: Operator::INJECTORS.into_iter().filter(is_chosen).collect(),
            faults: self.faults.iter().map(|faults| faults.get()).collect(),
            cases: self.cases.get(),
            samples: self.samples.unwrap_or(self.cases).get(),
            seed: self.seed,
            within: self.within.iter().map(from_root).collect(),
            fingerprint: inject::fingerprint(subject, &outputs),
            journal,
        }
    }
}

fn study(subject: &Subject, design: &Design, cancel: &Cancel) -> Result<Study> {
    // The bar draws itself only on a terminal.
    let style = ProgressStyle::with_template("{bar:40} {pos} of {len} cases, {eta} left");
    let bar =
        ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let observer = &|event: Event<'_>| match event {
        Event::Began(seal) => terminal::say(&format!("Planting faults in {}.", seal.place())),
        Event::Cases(done, most) => {
            bar.set_length(most as u64);
            bar.set_position(done as u64);
        }
        Event::Step(..) | Event::Proved(_) => {}
    };
    let study = Worker { subject, cancel, observer }.study(design);
    bar.finish_and_clear();
    study
}

fn table(tallies: &[Tally]) -> String {
    const HEADINGS: [&str; 8] =
        ["Mutants", "Not run", "Tried", "Not built", "No failure", "Hung", "Spurious", "Cases"];
    let line = |name: &str, cells: [String; 8]| {
        let cells = cells
            .iter()
            .zip(HEADINGS)
            .map(|(cell, heading)| format!("  {cell:>0$}", heading.len()));
        format!("{name:16}{}\n", String::from_iter(cells))
    };
    let row = |it: &Tally| {
        let (all, unrun) = it.sites.unzip();
        let [tried, unbuilt, undetected, endless, spurious, detected] =
            [it.tried(), it.unbuilt, it.undetected, it.endless, it.spurious, it.detected].map(Some);
        let cells = [all, unrun, tried, unbuilt, undetected, endless, spurious, detected];
        line(&it.name, cells.map(|cell| cell.map(|count| count.to_string()).unwrap_or_default()))
    };
    line("", HEADINGS.map(String::from)) + &String::from_iter(tallies.iter().map(row))
}
