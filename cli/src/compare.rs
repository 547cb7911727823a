//! `crosstab compare`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crosstab_analysis::compare::{Comparison, Layout, Study, Version};
use crosstab_analysis::{Code, Keep, Problem, write};

use crate::files;
use crate::inputs::Reading;
use crate::links::Links;
use crate::sources::Sources;
use crate::{advice, page, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The earlier version's coverage and test results: a folder, an archive or a file
    before: PathBuf,
    /// The same for the later version. Give several to compare each with BEFORE, and get a summary
    #[arg(required = true)]
    after: Vec<PathBuf>,
    /// The earlier version's source folder, unless BEFORE holds its sources
    #[arg(long, value_name = "DIR")]
    before_source: Option<PathBuf>,
    /// The later version's source folder, once for each AFTER
    #[arg(long, value_name = "DIR")]
    after_source: Vec<PathBuf>,
    /// A folder of what the earlier version's tests printed, in one file named after each test
    #[arg(long, value_name = "DIR")]
    before_output: Option<PathBuf>,
    /// The same for the later version, once for each AFTER
    #[arg(long, value_name = "DIR")]
    after_output: Vec<PathBuf>,
    /// Compare each AFTER with the version that precedes it, instead of with BEFORE
    #[arg(long)]
    consecutive: bool,
    /// Print only the names of the tests that the change can affect, one on each line
    #[arg(long, conflicts_with_all = ["format", "open", "pairs", "top", "all"])]
    select: bool,
    /// Add a table that compares each kind of spectrum with every other
    #[arg(long)]
    pairs: bool,
    /// Write box plots to unsafety.svg and imprecision.svg in this folder
    #[arg(long, value_name = "DIR")]
    charts: Option<PathBuf>,
    /// Rank places in test code too
    #[arg(long)]
    keep_test_code: bool,
    /// Show the first N of each list [default: 10]
    #[arg(long, value_name = "N", conflicts_with = "all")]
    top: Option<NonZeroUsize>,
    /// Show every test and every place
    #[arg(long)]
    all: bool,
    /// The output format. JSON and CSV always hold everything
    #[arg(long, short, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Open the result in a browser, too
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Format {
    Table,
    Json,
    Csv,
    Markdown,
    Html,
}

impl Args {
    fn check(&self) -> Result<(), Problem> {
        page::check(self.open || self.format == Format::Html)?;
        let versions = self.after.len();
        for (option, given) in [
            ("--after-source", self.after_source.len()),
            ("--after-output", self.after_output.len()),
        ] {
            if given != 0 && given != versions {
                let cause =
                    format!("{option} does not match AFTER: {given} given, but {versions} needed");
                return Err(Problem::new(cause, "Give it once for each AFTER, in the same order."));
            }
        }
        if self.select && versions > 1 {
            return Err(Problem::new("--select works on one pair of versions", "Give one AFTER."));
        }
        Ok(())
    }

    fn version(
        &self,
        path: &Path,
        source: Option<&PathBuf>,
        output: Option<&PathBuf>,
    ) -> Result<Version, Problem> {
        let name = path.to_string_lossy();
        let reading = self.reading.with_sources(source.map(PathBuf::as_path));
        let read = reading.read(files::inputs(&[path.into()])?, None, Keep::Counts);
        let mut data = read.map_err(|problem| problem.in_file(&*name))?;
        if source.is_none() {
            data.attach_sources_among_inputs();
        }
        let mut version = Version::new(name, data).with_test_code(self.keep_test_code);
        if let Some(folder) = source {
            version = version.with_sources(Sources::new(folder)?);
        }
        if let Some(folder) = output {
            let outputs = files::inputs(std::slice::from_ref(folder))?;
            if outputs.is_empty() {
                let empty = Problem::new(
                    "it holds no file",
                    "Save what each test printed in a file named after it.",
                );
                return Err(empty.in_file(folder.to_string_lossy()));
            }
            version = version.with_outputs(outputs);
        }
        Ok(version)
    }

    fn layout(&self) -> Layout {
        const DEFAULT_TOP: usize = 10;
        let mut layout = Layout::default();
        layout.top = (!self.all).then_some(self.top.map_or(DEFAULT_TOP, usize::from));
        layout.pairs = self.pairs;
        layout.front_end = crosstab_analysis::FrontEnd::Command;
        layout.markdown = self.format == Format::Markdown;
        layout
    }
}

pub(crate) fn run(args: Args) -> Result<(), Problem> {
    args.check()?;
    let mut before =
        args.version(&args.before, args.before_source.as_ref(), args.before_output.as_ref())?;
    let mut comparisons = Vec::new();
    for (at, path) in args.after.iter().enumerate() {
        let after = args.version(path, args.after_source.get(at), args.after_output.get(at))?;
        let mut comparison = Comparison::new(&before, &after)?;
        advice::reword(&mut comparison);
        let mut warnings = comparison.warnings.clone();
        if args.after.len() > 1 {
            warnings.retain(|warning| {
                comparisons
                    .first()
                    .is_none_or(|first: &Comparison| !first.warnings.contains(warning))
            });
            warnings =
                warnings.into_iter().map(|warning| warning.in_file(&comparison.after)).collect();
        }
        terminal::warn(&warnings);
        comparisons.push(comparison);
        if args.consecutive {
            before = after;
        }
    }

    let study = Study::new(comparisons);
    if let Some(folder) = &args.charts {
        std::fs::create_dir_all(folder).map_err(|error| files::unwritable(folder, error))?;
        for chart in study.charts() {
            files::write(&folder.join(format!("{}.svg", chart.name)), chart.to_file().as_bytes())?;
        }
    }
    let wants_page = args.open || args.format == Format::Html;
    let page = wants_page.then(|| page::of_comparisons(&study)).transpose()?;
    let text = match (&study.comparisons[..], args.format) {
        ([one], _) if args.select => return terminal::print(&selection(one)?),
        (_, Format::Html) => return page::show(page, true, args.open),
        ([one], Format::Json) => write::json(one),
        ([one], Format::Csv) => one.csv(),
        ([one], Format::Table | Format::Markdown) => one.text(args.layout()),
        (_, Format::Json) => write::json(&study),
        (_, Format::Csv) => study.csv(),
        (_, Format::Table | Format::Markdown) => study.text(args.layout()),
    };
    // The places that a comparison names are in the later version.
    let links = match (&args.after_source[..], args.format) {
        ([folder], Format::Table) => Links::below(folder),
        _ => Links::default(),
    };
    links.print(&text)?;
    page::offer(args.format == Format::Table && !args.open);
    page::show(page, false, args.open)
}

fn selection(comparison: &Comparison) -> Result<String, Problem> {
    let Some(selection) = &comparison.selection else {
        let cause = "tests cannot be selected without both versions' sources";
        return Err(Problem::coded(Code::NoSourcesToCompare, cause));
    };
    Ok(selection.tests.iter().map(|test| format!("{}\n", write::plain(test))).collect())
}
