//! The options that say how inputs are read, which several commands share.

use std::path::{Path, PathBuf};

use crosstab_analysis::{Case, Code, Corrections, Dataset, Input, Keep, Problem, ReadOptions};

use crate::sources::Sources;
use crate::terminal;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Reading {
    /// In a table whose verdicts are not words, the value that means failure
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    fail_value: Option<String>,
    /// List every input file and the format that it was read as
    #[arg(long, short)]
    pub(crate) verbose: bool,
    /// Where reading may look for sources, if not in the current folder.
    #[arg(skip)]
    sources: Option<PathBuf>,
}

impl Reading {
    pub(crate) fn with_sources(&self, folder: Option<&Path>) -> Self {
        Self { sources: folder.map(Into::into), ..self.clone() }
    }

    pub(crate) fn options(&self, keep: Keep) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.keep = keep;
        options.fail_value.clone_from(&self.fail_value);
        options.threads = std::thread::available_parallelism().map_or(1, usize::from);
        if let Ok(sources) = Sources::new(self.sources.as_deref().unwrap_or(Path::new("."))) {
            options.look_in(sources);
        }
        options
    }

    /// Reads the inputs, or one case of them, and says what was read as what.
    pub(crate) fn read(
        &self,
        inputs: Vec<Input>,
        case: Option<&str>,
        keep: Keep,
    ) -> Result<Dataset, Problem> {
        let options = self.options(keep);
        let data = match case {
            None => Dataset::read(inputs, &options)?,
            Some(name) => {
                let cases = Case::find(inputs, &options)?;
                let cure = cases
                    .first()
                    .map(|case| format!("The cases are named like \"{}\".", case.name()));
                let missing = || {
                    Problem::new(format!("there is no case \"{name}\""), cure.unwrap_or_default())
                };
                cases.iter().find(|case| case.name() == name).ok_or_else(missing)?.read(&options)?
            }
        };
        terminal::list_inputs(data.inputs(), self.verbose);
        Ok(data)
    }
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Verdicts (in a PATTERN, * is any text and ? any character)")]
pub(crate) struct Verdicts {
    /// Count these tests as failed. With no test results, all others pass
    #[arg(long, value_name = "PATTERN")]
    fail: Vec<String>,
    /// Count these tests as passed
    #[arg(long, value_name = "PATTERN")]
    pass: Vec<String>,
    /// Leave these tests out
    #[arg(long, value_name = "PATTERN")]
    pub(crate) ignore: Vec<String>,
}

impl Verdicts {
    pub(crate) fn corrections(&self) -> Corrections {
        let mut corrections = Corrections::default();
        let Self { fail, pass, ignore } = self.clone();
        (corrections.fail, corrections.pass, corrections.ignore) = (fail, pass, ignore);
        corrections
    }
}

/// Attaches the sources in a folder that the user named, and warns if it has none of them.
pub(crate) fn attach_sources(data: &mut Dataset, folder: &Path) -> Result<(), Problem> {
    let warned = data.warnings().len();
    data.attach_sources(&Sources::new(folder)?);
    let says_why = |warning: &Problem| {
        matches!(
            warning.code,
            Some(Code::SourceTooLarge | Code::AmbiguousSource | Code::Unreadable)
        )
    };
    if !data.has_sources() && !data.warnings()[warned..].iter().any(says_why) {
        let warning = Problem::new(
            "it holds none of the files that the coverage names",
            "Give the root of the project that was tested.",
        );
        data.warn(warning.in_file(folder.to_string_lossy()));
    }
    Ok(())
}
