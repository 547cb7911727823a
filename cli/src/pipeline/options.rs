//! The options that say what to rank and how to show it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crosstab_analysis::why::{Request, Trim};
use crosstab_analysis::{Dataset, Kind, Problem, Query};

use super::format::Format;
use super::preset::Preset;
use crate::inputs::{self, Verdicts};
use crate::sources::Sources;
use crate::{page, since};

const DEFAULT_TOP: usize = 20;

/// What to rank and how to show it, which the presets share.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Ranking")]
pub(crate) struct Options {
    /// How to rank; `crosstab methods` lists them [default: crosstab]
    #[arg(long, short)]
    pub(crate) method: Option<String>,
    /// What to rank: line, branch, function, file, probe, path or def-use [default: line]
    #[arg(long, value_name = "KIND")]
    pub(crate) by: Option<Kind>,
    /// Show the first N suspects [default: 20]
    #[arg(long, value_name = "N", conflicts_with = "all")]
    pub(crate) top: Option<NonZeroUsize>,
    /// Show every element
    #[arg(long)]
    pub(crate) all: bool,
    /// Rank separately each group of failing tests that shares no code with the others
    #[arg(long, conflicts_with = "explain")]
    partition: bool,
    /// Show this line's crosstab, its statistics, and the failing tests that ran it
    #[arg(long, value_name = "FILE:LINE")]
    explain: Vec<String>,
    /// The level of significance for --explain
    #[arg(long, value_name = "LEVEL", default_value_t = 0.05)]
    significance: f64,
    /// The output format
    #[arg(long, short, value_enum, default_value_t = Format::Table)]
    pub(crate) format: Format,
    /// Open the result in a browser, too
    #[arg(long)]
    pub(crate) open: bool,
    /// The folder of the sources; nothing outside it is read [default: the current folder]
    #[arg(long, value_name = "DIR")]
    pub(crate) source: Option<PathBuf>,
    /// Rank only files that match this glob
    #[arg(long, value_name = "GLOB")]
    pub(crate) include: Vec<String>,
    /// Leave out files that match this glob
    #[arg(long, value_name = "GLOB")]
    pub(crate) exclude: Vec<String>,
    /// Rank test code too
    #[arg(long)]
    pub(crate) keep_test_code: bool,
    /// Count the lines of a failing test's stack trace as run by it
    #[arg(long)]
    pub(crate) stack_frames: bool,
    #[command(flatten)]
    pub(crate) verdicts: Verdicts,
    #[command(flatten)]
    pub(crate) change: since::Options,
    /// Whether to record values under CI and in slow tests too, or never.
    #[arg(skip)]
    pub(crate) values: Option<bool>,
    #[arg(skip)]
    pub(crate) preset: Preset,
    /// Where the tests run, or ran. Absent for inputs.
    #[arg(skip)]
    pub(crate) project: Option<PathBuf>,
}

impl Default for Options {
    /// As with no arguments.
    fn default() -> Self {
        #[derive(clap::Parser)]
        struct Alone {
            #[command(flatten)]
            options: Options,
        }
        <Alone as clap::Parser>::parse_from([""]).options
    }
}

impl Options {
    /// All but the change, which the dataset holds.
    pub(crate) fn query(&self) -> Query {
        let mut query = Query::default();
        let usual = if self.preset == Preset::Why { "evidence" } else { "crosstab" };
        query.method = self.method.as_deref().unwrap_or(usual).into();
        query.by = self.by;
        query.include.clone_from(&self.include);
        query.exclude.clone_from(&self.exclude);
        query.keep_test_code = self.keep_test_code;
        query.stack_frames = self.stack_frames;
        query.corrections = self.verdicts.corrections();
        query.only_changed = self.change.only_changed;
        query.partition = self.partition;
        query.significance = self.significance;
        query
    }

    pub(super) fn request(&self) -> Request {
        let is_for_reading = matches!(self.format, Format::Table | Format::Markdown) && !self.all;
        Request {
            query: self.query(),
            top: (!self.all).then_some(self.top.map_or(DEFAULT_TOP, usize::from)),
            explain: self.explain.clone(),
            wants_causes: self.preset == Preset::Why,
            trim: match self.top {
                _ if !is_for_reading => Trim::Nothing,
                Some(_) => Trim::Ties,
                None => Trim::TiesAndTail,
            },
        }
    }

    /// Refuses what is wrong whatever the coverage will be.
    pub(crate) fn check(&self) -> Result<(), Problem> {
        self.query().keep()?;
        page::check(self.wants_page())?;
        self.source.as_deref().map(Sources::new).transpose()?;
        self.change.check(self.source_folder())
    }

    pub(crate) fn wants_page(&self) -> bool {
        self.open || self.format == Format::Html
    }

    pub(super) fn is_by_branch(&self) -> bool {
        self.by == Some(Kind::Branch)
    }

    pub(crate) fn explains(&self) -> bool {
        !self.explain.is_empty()
    }

    pub(super) fn explained(&self) -> Option<&str> {
        self.explain.first().map(String::as_str)
    }

    /// Whether the ranking itself is asked for.
    pub(super) fn wants_list(&self) -> bool {
        self.all || self.top.is_some() || self.partition || self.explains()
    }

    /// The folder from which the sources are named.
    pub(crate) fn source_folder(&self) -> &Path {
        self.source.as_deref().unwrap_or(self.project_folder())
    }

    pub(crate) fn project_folder(&self) -> &Path {
        self.project.as_deref().unwrap_or(Path::new("."))
    }

    /// The files that may be read: for a run those of its repository, else only of that folder.
    pub(crate) fn sources(&self) -> Result<Sources, Problem> {
        match &self.project {
            Some(folder) if self.source.is_none() => Sources::of_repository(folder),
            _ => Sources::new(self.source_folder()),
        }
    }

    /// Gives the dataset its sources and the change that the arguments name. If they name none,
    /// `why` takes this branch's diff, provided that the dataset `is_of_today`.
    pub(super) fn add_sources(&self, data: &mut Dataset, is_of_today: bool) -> Result<(), Problem> {
        let Ok(sources) = self.sources() else { return Ok(()) };
        warn_if_edited(data, &sources);
        match &self.source {
            Some(folder) => inputs::attach_sources(data, folder)?,
            None => drop(data.attach_sources(&sources)),
        }
        let wants_branch = self.preset == Preset::Why && is_of_today && !data.has_change();
        if let Some(changed) = self.change.read(data, &sources, wants_branch)? {
            data.set_change(changed);
        }
        Ok(())
    }
}

/// Warns where a pack has its own copies of the sources, and the folder's differ.
fn warn_if_edited(data: &mut Dataset, sources: &Sources) {
    let edited = data.edited_sources(sources);
    let which = match &edited[..] {
        [] => return,
        [only] => format!("\"{only}\" has"),
        [first, others @ ..] => format!("\"{first}\" and {} more have", others.len()),
    };
    data.warn(Problem::new(
        format!("since this run, {which} changed, so the lines shown are the old ones"),
        "Run the tests again for an answer about the current code.",
    ));
}
