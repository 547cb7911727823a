//! The one way from arguments to an answer: get a dataset, rank it, render it.
//!
//! `locate`, `run` and `why` are its [presets](Preset). A dataset comes from [inputs](from_inputs),
//! from [the test suite](from_suite) or from [the kept run](from_kept), and then goes to [`show`].

mod format;
mod notes;
mod options;
mod preset;
mod private;
mod render;
pub(crate) mod values;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use crosstab_analysis::{Dataset, Keep, Problem, ProblemKind};
use crosstab_runner::{Built, Plan, Result};

pub(crate) use self::format::Format;
pub(crate) use self::notes::Notes;
pub(crate) use self::options::Options;
pub(crate) use self::preset::Preset;
pub(crate) use self::private::publishable;
use self::values::Costs;
use crate::inputs::Reading;
use crate::suite::Started;
use crate::{advice, files, interrupt, pack, page, terminal};

/// A dataset that has its sources and its change.
pub(crate) struct Loaded {
    pub(crate) data: Dataset,
    /// Absent if it was read from inputs.
    pub(crate) notes: Option<Notes>,
}

pub(crate) fn from_inputs(
    paths: &[PathBuf],
    case: Option<&str>,
    reading: &Reading,
    options: &Options,
) -> Result<Loaded, Problem> {
    let least = match options {
        _ if options.preset == Preset::Why || options.wants_page() => Keep::Counts,
        // An explanation names the passing tests, too.
        _ if options.explains() => Keep::Rows,
        _ => Keep::Tally,
    };
    let inputs = files::inputs(paths).map_err(|mut problem| {
        if options.preset == Preset::Why {
            problem.cure += " A test command goes after --, as in `crosstab why -- pytest`.";
        }
        problem
    })?;
    let reading = reading.with_sources(options.source.as_deref());
    let mut data = reading.read(inputs, case, options.query().keep()?.max(least))?;
    // The lines of today's diff mean nothing for sources that a pack has had since another day.
    let is_of_today = !data.has_sources();
    options.add_sources(&mut data, is_of_today)?;
    Ok(Loaded { data, notes: None })
}

/// Runs the user's whole command once.
pub(crate) fn from_suite(started: &Started, options: &Options) -> Result<Loaded> {
    let loaded = started.command.build(&started.driver).and_then(|suite| {
        let (mut loaded, costs) = measured(&suite, started, options)?;
        if options.preset == Preset::Why && !started.plan.once && !started.is_interrupted() {
            loaded.data = values::add(loaded.data, &suite, &costs, options);
        }
        Ok(loaded)
    });
    let warnings = started.finish()?;
    let mut loaded = loaded?;
    warnings.into_iter().for_each(|warning| loaded.data.warn(warning));
    Ok(loaded)
}

/// The whole run, with its sources and its change.
pub(crate) fn measured(
    suite: &Built,
    started: &Started,
    options: &Options,
) -> Result<(Loaded, Costs)> {
    let plan =
        Plan { branches: started.plan.branches || options.is_by_branch(), ..started.plan.clone() };
    let began = Instant::now();
    let mut judged = suite.judge(&plan, started.retries)?;
    let costs = Costs::of(&judged.round, began.elapsed(), suite.crash_loses_records());
    let notes = Notes::of(suite, &judged, started.is_interrupted());
    let has_failures = judged.round.failing().next().is_some();
    let is_cut_short = plan.once || notes.is_provisional;
    let is_explained = is_cut_short || !judged.round.suite_failures.is_empty();
    if plan.needs_coverage(has_failures) && !judged.round.is_measured() && !is_explained {
        let unmeasured = Problem::new("no test left any coverage", &notes.coverage_cure);
        // `why` stands in for the test command, so it still gives that command's verdicts.
        if options.preset != Preset::Why {
            judged.warnings.append(&mut started.finish()?);
            terminal::warn(&Vec::from_iter(judged.warnings));
            return Err(unmeasured.into());
        }
        judged.warnings.insert(unmeasured);
    }
    let mut data = judged.into_dataset()?;
    if !values::are_wanted(options) {
        data.drop_variables_of_cases();
    }
    if plan.needs_coverage(has_failures) {
        options.add_sources(&mut data, true)?;
    }
    Ok((Loaded { data, notes: Some(notes) }, costs))
}

pub(crate) fn from_kept(
    mut data: Dataset,
    notes: Notes,
    options: &Options,
) -> Result<Loaded, Problem> {
    options.add_sources(&mut data, false)?;
    Ok(Loaded { data, notes: Some(notes) })
}

impl Loaded {
    /// Masks secrets, and writes the pack that `--output` asks for, which alone keeps the tests'
    /// outputs. Whatever keeps or shows a run does so after this.
    pub(crate) fn save(&mut self, output: Option<&Path>) -> Result<(), Problem> {
        values::mask_secrets(&mut self.data);
        let saved = output.iter().try_for_each(|path| {
            pack::check_replaceable(path).and_then(|()| pack::save(&self.data, path))
        });
        self.data.drop_outputs();
        saved
    }
}

/// Ranks the dataset, prints the warnings and the result, and gives the exit status.
pub(crate) fn show(loaded: Loaded, options: &Options) -> Result<ExitCode, Problem> {
    let Loaded { mut data, notes } = loaded;
    data.drop_outputs();
    if options.format.is_for_upload()
        && let Cow::Owned(public) = publishable(&data, options)
    {
        data = public;
    }
    let page = options
        .wants_page()
        .then(|| page::of_run(&publishable(&data, options), &options.query(), options.explained()));
    let (page, data, request) = (page.transpose()?, Arc::new(data), options.request());
    let mut answer = request.answer(&data).or_else(|mut problem| {
        notes.iter().for_each(|notes| notes.advise(&mut problem));
        let unranked = request.unranked(&data, problem.clone());
        if let Ok(answer) = &unranked
            && options.preset.accepts(&problem, notes.is_some())
        {
            return Ok(answer.clone());
        }
        terminal::warn(data.warnings());
        // Uploading a log with no results closes the old alerts.
        if problem.kind == ProblemKind::NoFailure && options.format == Format::Sarif {
            render::sarif_without_results(unranked?)?;
        }
        Err(problem)
    })?;
    notes.iter().for_each(|notes| notes.add_to(&mut answer));
    terminal::warn(&answer.ranking.warnings);
    advice::reword(&mut answer);
    let printed = render::show(&mut answer, notes.as_ref(), &data, page, options);
    let status = match options.preset {
        Preset::Locate => ExitCode::SUCCESS,
        _ if answer.provisional => ExitCode::from(interrupt::STATUS),
        _ => ExitCode::from(u8::from(!answer.passed)),
    };
    if options.preset == Preset::Locate {
        // The process is about to end, which frees a million names faster than dropping them would.
        std::mem::forget((data, answer));
    }
    printed.map(|()| status)
}
