//! `crosstab evaluate`.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, mpsc};
use std::time::Instant;

use crosstab_analysis::evaluate::{self, Clock, Denominator, Options, Report, Table, Ties};
use crosstab_analysis::{Case, Keep, Problem, write};
use indicatif::{ProgressBar, ProgressStyle};

use crate::inputs::Reading;
use crate::{advice, files, page, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Folders, archives or packs of cases. A case is a folder of inputs with a faults.txt
    #[arg(required = true, value_name = "DIR")]
    inputs: Vec<PathBuf>,
    /// The ranking methods. The first is compared with the others. tool:NAME reads each case's NAME.ranking.csv
    #[arg(long, short, value_delimiter = ',', value_name = "A,B,C", default_values_t = Options::default().methods)]
    method: Vec<String>,
    /// The output format
    #[arg(long, short, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Open the result in a browser, too
    #[arg(long)]
    open: bool,
    /// Add a row for each case to the tables. CSV and JSON always have them
    #[arg(long)]
    cases: bool,
    /// Write the charts to this folder, as SVG
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    /// Where a fault is counted among the elements that tie with it
    #[arg(long, value_enum, default_value_t = TieRule::Expected)]
    ties: TieRule,
    /// Which elements make the denominator of EXAM and of relative wasted effort
    #[arg(long, value_enum, default_value_t = Share::All)]
    denominator: Share,
    /// Break the results down by these tags only
    #[arg(long, value_delimiter = ',', value_name = "TAG")]
    by: Vec<String>,
    /// Leave out the failing tests that ran no known fault
    #[arg(long)]
    drop_spurious: bool,
    /// Leave out the computing times, so that two runs give the same output
    #[arg(long)]
    no_times: bool,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sampling")]
struct Sampling {
    /// Measure again on these percentages of each case's tests. Wong et al. used 10,5,1
    #[arg(long, value_delimiter = ',', value_name = "PERCENT", value_parser = percentage)]
    sample_tests: Vec<f64>,
    /// How many samples of tests to draw at each percentage
    #[arg(long, value_name = "N", default_value_t = Options::default().repeats)]
    repeats: u32,
    /// The sizes of the samples of cases
    #[arg(long, value_delimiter = ',', value_name = "N", default_values_t = Options::default().case_samples)]
    sample_cases: Vec<usize>,
    /// The seed for the random samples
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
}

fn percentage(text: &str) -> Result<f64, std::num::ParseFloatError> {
    text.trim_end_matches('%').parse()
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Format {
    Table,
    Json,
    Csv,
    Markdown,
    Html,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum TieRule {
    /// First
    Best,
    /// Last
    Worst,
    /// At its mean place in a random order
    Expected,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Share {
    /// Every element
    All,
    /// Those that some test ran
    Covered,
    /// Those that a failing test ran
    Failing,
}

impl Args {
    fn options(&self) -> Options {
        let mut options = Options::default();
        options.methods.clone_from(&self.method);
        options.ties = match self.ties {
            TieRule::Best => Ties::Best,
            TieRule::Worst => Ties::Worst,
            TieRule::Expected => Ties::Expected,
        };
        options.denominator = match self.denominator {
            Share::All => Denominator::All,
            Share::Covered => Denominator::Covered,
            Share::Failing => Denominator::Failing,
        };
        options.by.clone_from(&self.by);
        options.drop_spurious = self.drop_spurious;
        options.test_samples.clone_from(&self.sampling.sample_tests);
        options.repeats = self.sampling.repeats;
        options.case_samples.clone_from(&self.sampling.sample_cases);
        options.seed = self.sampling.seed;
        options
    }
}

pub(crate) fn run(args: &Args) -> Result<(), Problem> {
    let options = args.options();
    let wants_page = args.open || args.format == Format::Html;
    page::check(wants_page)?;
    let keep = options.keep()?;
    let reading = args.reading.options(if wants_page { Keep::Counts } else { keep });
    let cases = Case::find(files::inputs(&args.inputs)?, &reading)?;

    // The bar draws itself only on a terminal.
    let style = ProgressStyle::with_template("{bar:40} {pos} of {len} cases, {eta} left");
    let bar = ProgressBar::new(cases.len() as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let (read, notes) = mpsc::channel();
    let clock = (!args.no_times).then_some(seconds as Clock);
    let report = evaluate::run(&cases, &reading, &options, clock, |inputs| {
        bar.inc(1);
        // The receiver outlives every sender.
        let _ = read.send(inputs.to_vec());
    });
    bar.finish_and_clear();
    let mut report = report?;
    advice::reword(&mut report);
    let mut notes = Vec::from_iter(notes.try_iter().flatten());
    notes.sort_by(|a, b| a.name.cmp(&b.name));
    // Every case of a pack names the same file.
    notes.dedup();
    terminal::list_inputs(&notes, args.reading.verbose);

    if let Some(folder) = &args.plots {
        plot(&report, folder)?;
    }
    let page = wants_page.then(|| page::of_study(&cases, &reading, &options)).transpose()?;
    let each_case = args.cases.then(|| report.case_table());
    terminal::print(&match args.format {
        Format::Table => {
            Vec::from_iter(each_case.iter().chain(&report.tables()).map(Table::terminal)).join("\n")
        }
        Format::Html => String::new(),
        Format::Json => write::json(&report),
        Format::Csv => report.csv(),
        Format::Markdown => {
            each_case.map(|table| table.markdown() + "\n").unwrap_or_default() + &report.markdown()
        }
    })?;
    report.cases.iter().for_each(|case| terminal::warn(&case.warnings));
    terminal::warn(&report.warnings);
    page::offer(args.format == Format::Table && !args.open);
    page::show(page, args.format == Format::Html, args.open)
}

fn seconds() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

fn plot(report: &Report, folder: &Path) -> Result<(), Problem> {
    std::fs::create_dir_all(folder).map_err(|error| files::unwritable(folder, error))?;
    let charts = report.charts(&[]);
    charts.iter().try_for_each(|chart| {
        files::write(&folder.join(format!("{}.svg", chart.name)), chart.to_file().as_bytes())
    })
}
