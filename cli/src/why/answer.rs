//! One run of the suite, and its answer. `--watch` repeats both.

use std::process::ExitCode;

use crosstab_analysis::Problem;
use crosstab_runner::Result;

use super::args::Args;
use super::kept::Kept;
use crate::pipeline::{self, Loaded};
use crate::settings::Settings;
use crate::suite::Started;

/// A run, and whether the pack that `--output` asks for was written.
type Tested = (Result<(), Problem>, Loaded);

/// Runs the whole suite and any experiments, and keeps the run.
pub(super) fn test(args: &Args, started: &Started, remembered: &Settings) -> Result<Tested> {
    let mut loaded = pipeline::from_suite(started, &args.options)?;
    if !started.is_interrupted() {
        args.experiments.add_to(&mut loaded.data, started, &args.options);
    }
    let saved = loaded.save(args.suite.output.as_deref());
    let notes = loaded.notes.clone().unwrap_or_default();
    Kept::new(args.options.project_folder(), remembered.clone(), notes)
        .keep(&loaded.data, &args.options);
    Ok((saved, loaded))
}

/// The answer comes first, so that it is not lost with an output that cannot be written.
pub(super) fn show((saved, loaded): Tested, args: &Args) -> Result<ExitCode> {
    let status = pipeline::show(loaded, &args.options)?;
    Ok(saved.map(|()| status)?)
}
