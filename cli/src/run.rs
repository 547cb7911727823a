//! `crosstab run`: runs a test suite with coverage for each test, and then locates.

use std::process::ExitCode;

use crosstab_analysis::Problem;

use crate::pipeline::{self, Options, Preset};
use crate::settings::ProjectSettings;
use crate::suite::{SuiteArgs, exit_status};

const EXAMPLES: &str = "\
Examples:
  crosstab run
  crosstab run -- pytest tests/
  crosstab run -- cargo test
  crosstab run -- ctest --test-dir build
  crosstab run -- go test ./...
  crosstab run -- npx jest
  crosstab run -- make test
  crosstab run --elf tests.elf -- probe-rs run --chip nRF52840_xxAA tests.elf
  crosstab run --list './tests --list' --each './tests {test}'

Exit status: 0 if the tests passed, 1 if some failed, 2 if they could not be run.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    suite: SuiteArgs,

    #[command(flatten)]
    options: Options,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, Problem> {
    let Args { mut suite, mut options } = args;
    (options.preset, options.project) = (Preset::Run, Some(".".into()));
    let project = ProjectSettings::load()?;
    if !suite.names_a_command() {
        project.announce();
    }
    project.fill(&mut suite, &mut options);
    options.check()?;
    exit_status(suite.start(options.project_folder(), None).and_then(|started| {
        let mut loaded = pipeline::from_suite(&started, &options)?;
        // The run may have been long, so its result is shown even if it cannot be kept.
        let saved = loaded.save(suite.output.as_deref());
        let status = pipeline::show(loaded, &options)?;
        Ok(saved.map(|()| status)?)
    }))
}
