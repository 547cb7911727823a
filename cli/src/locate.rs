//! `crosstab locate`.

use std::path::PathBuf;
use std::process::ExitCode;

use crosstab_analysis::Problem;

use crate::inputs::Reading;
use crate::page;
use crate::pipeline::{self, Options};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Coverage and test results: files, folders, archives, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// If the inputs are a study, rank only this case
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    reading: Reading,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode, Problem> {
    let Args { inputs, case, options, reading } = args;
    page::check(options.wants_page())?;
    pipeline::show(pipeline::from_inputs(inputs, case.as_deref(), reading, options)?, options)
}
