//! `crosstab why`: says where the fault is, from all the evidence.

mod answer;
mod args;
mod bases;
mod experiments;
pub(crate) mod inspect;
pub(crate) mod kept;
mod saves;
mod watch;

use std::path::Path;
use std::process::ExitCode;

use crosstab_analysis::{Dataset, Problem};
use crosstab_runner::Result;
use indicatif::HumanDuration;

use self::answer::{show, test};
pub(crate) use self::args::Args;
use self::kept::Kept;
use crate::pipeline::{self, Preset};
use crate::settings::ProjectSettings;
use crate::suite::exit_status;
use crate::terminal;

pub(crate) fn run(mut args: Args) -> Result<ExitCode, Problem> {
    args.options.preset = Preset::Why;
    args.suite.keeps_a_cache = true;
    args.options.values = (args.values || args.no_values).then_some(args.values);
    let project = ProjectSettings::load()?;
    args.experiments.default_to(project.settings.build.clone());
    if !args.inputs.is_empty() {
        project.fill(&mut args.suite, &mut args.options);
        args.options.project = None;
        return from_inputs(&args);
    }
    let explains = args.options.explains() && !args.experiments.are_wanted();
    if args.last || explains && !(args.fresh || args.watch || args.suite.names_a_command()) {
        match Kept::newest_in([Path::new("."), &project.folder]) {
            Ok((kept, data)) => return exit_status(from_kept(kept, data, args, &project)),
            Err(problem) if args.last => return Err(problem),
            Err(_) => {}
        }
    }
    let remembered = args::choose_command(&project, &mut args.suite, &mut args.options);
    args.options.check()?;
    match args.watch {
        true => watch::run(&args, &remembered),
        false => {
            exit_status(args.suite.start(args.options.project_folder(), None).and_then(|started| {
                test(&args, &started, &remembered).and_then(|loaded| show(loaded, &args))
            }))
        }
    }
}

fn from_inputs(args: &Args) -> Result<ExitCode, Problem> {
    args.options.check()?;
    let mut loaded =
        pipeline::from_inputs(&args.inputs, args.case.as_deref(), &args.reading, &args.options)?;
    loaded.save(args.suite.output.as_deref())?;
    pipeline::show(loaded, &args.options)
}

fn from_kept(
    kept: Kept,
    data: Dataset,
    mut args: Args,
    project: &ProjectSettings,
) -> Result<ExitCode> {
    kept.fill(project, &mut args.suite, &mut args.options);
    args.options.check()?;
    let age = HumanDuration(kept.ended.elapsed().unwrap_or_default());
    terminal::say(&format!(
        "This is the last run, from {age} ago. `crosstab why` runs the tests again."
    ));
    let mut loaded = pipeline::from_kept(data, kept.notes.clone(), &args.options)?;
    if args.experiments.are_wanted() {
        if let Some(path) = loaded.data.edited_sources(&args.options.sources()?).first() {
            let cause =
                "it has changed since the last run, and experiments need the code that was tested";
            return Err(Problem::new(cause, "Leave out --last.").in_file(path).into());
        }
        let started = args.suite.start(args.options.project_folder(), None)?;
        started.finish()?;
        args.experiments.add_to(&mut loaded.data, &started, &args.options);
        pipeline::values::mask_secrets(&mut loaded.data);
        kept.keep(&loaded.data, &args.options);
    }
    show((loaded.save(args.suite.output.as_deref()), loaded), &args)
}
