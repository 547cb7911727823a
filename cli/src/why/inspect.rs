//! `crosstab inspect`: every call of a function or a line in a test, with its values.

use std::path::Path;
use std::process::ExitCode;

use crosstab_analysis::why::Inspected;
use crosstab_analysis::{Dataset, Problem, write};
use crosstab_runner::{Inspection, Plan, Result};
use indicatif::HumanDuration;

use super::args::choose_command;
use super::kept::Kept;
use crate::pipeline::{self, Options, values};
use crate::settings::ProjectSettings;
use crate::suite::{SuiteArgs, exit_status};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  crosstab inspect delivery_fee                 its calls in the first failing test that makes any
  crosstab inspect fee.py:12                    the calls that run this line
  crosstab inspect Cart.total --test test_free  its calls in another test, failing or passing";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Markdown,
    Json,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A function's name, FILE:NAME or FILE:LINE
    place: String,
    /// The test, by its name or a part of it [default: the first failing test that runs the place]
    #[arg(long, short, value_name = "NAME")]
    test: Vec<String>,
    /// The output format
    #[arg(long, short, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// The command that runs your tests [default: as for `why`]
    #[arg(last = true)]
    command: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, Problem> {
    exit_status(inspect(args).map(|()| ExitCode::SUCCESS))
}

/// The last run, if it has coverage and its sources are still the same. It gives its command too.
fn last_run(
    project: &ProjectSettings,
    suite: &mut SuiteArgs,
    options: &mut Options,
) -> Option<(Kept, Dataset)> {
    let (kept, data) = Kept::newest_in([Path::new("."), &project.folder]).ok()?;
    kept.fill(project, suite, options);
    let is_current = data.has_sources() && data.edited_sources(&options.sources().ok()?).is_empty();
    is_current.then_some((kept, data))
}

fn inspect(args: Args) -> Result<()> {
    let project = ProjectSettings::load()?;
    let mut suite = SuiteArgs { command: args.command.clone(), ..SuiteArgs::default() };
    let mut options = Options::default();
    let last =
        args.command.is_empty().then(|| last_run(&project, &mut suite, &mut options)).flatten();
    if options.project.is_none() {
        choose_command(&project, &mut suite, &mut options);
    }
    if let Some((kept, data)) = &last {
        let inspected = Inspected::find(data, &args.place, &args.test)?;
        if inspected.is_recorded(data) {
            let age = HumanDuration(kept.ended.elapsed().unwrap_or_default());
            terminal::say(&format!("These values are from the last run, {age} ago."));
            return Ok(show(&inspected, data, &args)?);
        }
    }
    // The user has asked for a rerun, and a green run's coverage is needed too.
    suite.once = false;
    let mut started = suite.start(options.project_folder(), None)?;
    started.plan = Plan { only_on_failure: false, ..started.plan };
    let recorded = started.command.build(&started.driver).and_then(|built| {
        let mut data = match last.filter(|_| !built.must_run_first()) {
            Some((_, data)) => data,
            None => pipeline::measured(&built, &started, &options)?.0.data,
        };
        let inspected = Inspected::find(&data, &args.place, &args.test)?;
        let inspection = Inspection::full(vec![inspected.target.clone()]);
        let unlike = built.record(&mut data, &inspected.tests, inspection, suite.timeout)?;
        Ok((data, inspected, unlike))
    });
    terminal::warn(&Vec::from_iter(started.finish()?));
    let (mut data, inspected, unlike) = recorded?;
    if let Some(test) = unlike.first() {
        let cause = format!(
            "\"{test}\" did not end as it did in the whole run, so its values would mislead"
        );
        let cure = "It may depend on other tests or on chance, or something has changed since. Run `crosstab why` again.";
        return Err(Problem::new(cause, cure).into());
    }
    values::mask_secrets(&mut data);
    Ok(show(&inspected, &data, &args)?)
}

fn show(inspected: &Inspected, data: &Dataset, args: &Args) -> Result<(), Problem> {
    let listings = inspected.calls(data);
    if listings.iter().all(|listing| listing.calls.is_empty()) {
        let cause = format!("no call that runs \"{}\" was recorded", args.place);
        let cure = "It may run in another process, or before the test begins. Try the function that calls it.";
        return Err(Problem::new(cause, cure));
    }
    terminal::print(&match args.format {
        Format::Json => write::json(&serde_json::json!({"version": 1, "recordings": listings})),
        format => write::calls(&listings, format == Format::Markdown),
    })?;
    match inspected.other_failing {
        0 => {}
        1 => terminal::say("One more failing test runs it. Choose a test with --test."),
        more => {
            terminal::say(&format!("{more} more failing tests run it. Choose one with --test."))
        }
    }
    Ok(())
}
