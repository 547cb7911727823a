//! Exports. The writers are the command's own, and each export says what the user changed.

use std::collections::BTreeSet;

use crosstab_analysis::compare::Layout;
use crosstab_analysis::{
    Corrections, FrontEnd, Pack, Problem, ProblemKind, Reword, Verdict, write,
};
use serde::{Deserialize, Serialize};

use crate::page::{self, Saved};
use crate::study::Study;
use crate::{Edits, Job, Pairs, Run, Session, StudyView, View};

/// Markdown is for a comment or a report, where the top of a ranking is all that gets read.
const MARKDOWN_SUSPECTS: usize = 20;
/// How many tests a note names.
const MOST_NAMED: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Format {
    Csv,
    Json,
    Markdown,
    Sarif,
    /// The data, with the diff and the edited verdicts.
    Xtab,
    /// The tests that a change selects, one a line.
    Selection,
}

impl Session {
    /// The ranking, the study or the comparison as a file. `cleared` are as in [`Edits`].
    pub fn export(
        &mut self,
        job: Job,
        format: Format,
        view: &View,
        cleared: &BTreeSet<String>,
        study: &StudyView,
    ) -> Result<Vec<u8>, Problem> {
        let mut extras = Extras { front_end: self.host.front_end(), omissions: self.omissions() };
        extras.omissions.extend(note("files were left out", &self.left_out()));
        match job {
            Job::Locate => of_run(self.run(&view.case)?, view, cleared, format, extras),
            Job::Evaluate => of_study(self.study()?, study, format, extras),
            Job::Compare => of_pairs(self.pairs()?, &view.case, format, extras),
        }
    }

    /// A copy of the page `bare` with the data as it was read, and the edits apart from it.
    /// `case` is the case or pair on show.
    pub fn export_page(
        &mut self,
        job: Job,
        case: &str,
        bare: &str,
        mut saved: Saved,
    ) -> Result<String, Problem> {
        // A key may hold the name of a file, and the copy has other files.
        let mut by_name = |case: &String, edits: &mut Edits| {
            let resolved = self.run(case)?.facts.roster.resolve(&edits.verdicts);
            edits.verdicts = resolved.into_iter().map(|(name, edit)| (name, edit.1)).collect();
            Ok::<_, Problem>(())
        };
        match job {
            Job::Locate => by_name(&case.into(), &mut saved.edits)?,
            _ => saved.cases.retain(|case, edits| by_name(case, edits).is_ok()),
        }
        let format = if job == Job::Compare { Format::Json } else { Format::Xtab };
        let view = View { case: case.into(), ..View::default() };
        let data = self.export(job, format, &view, &BTreeSet::new(), &StudyView::default())?;
        page::with_data(bare, &data, &saved)
    }
}

/// What every export of a session carries.
struct Extras {
    front_end: FrontEnd,
    omissions: Vec<Problem>,
}

fn unoffered(format: Format) -> Problem {
    crate::bug(&format_args!("this view has no {format:?} form"))
}

fn note(what: &str, items: &[String]) -> Option<Problem> {
    let mut listed = items[..items.len().min(MOST_NAMED)].join(", ");
    listed.extend(
        (items.len() > MOST_NAMED).then(|| format!(" and {} more", items.len() - MOST_NAMED)),
    );
    (!items.is_empty())
        .then(|| Problem::new(format!("{what}: {listed}"), "").of_kind(ProblemKind::Note))
}

/// The verdicts that are the user's and not the test runner's.
fn edited_verdicts(run: &Run, view: &View) -> Option<Problem> {
    let word = |verdict| match verdict {
        Verdict::Failed => "failed",
        Verdict::Passed => "passed",
        Verdict::Skipped => "skipped",
        _ => "had no verdict",
    };
    let edits =
        run.facts.roster.resolve(&view.verdicts).into_iter().filter_map(|(name, (_, now))| {
            let then = run.facts.roster.original(&name);
            let counts = if now == Verdict::Skipped {
                "is ignored".into()
            } else {
                format!("counts as {}", word(now))
            };
            (then != now).then(|| format!("\"{name}\" {} and {counts}", word(then)))
        });
    note("verdicts were edited", &edits.collect::<Vec<_>>())
}

/// A CSV file has no place for warnings but a column.
fn noted(csv: String, notes: &[Problem]) -> String {
    let in_brief = |note: &Problem| match &note.file {
        Some(file) => format!("{file} is left out"),
        None => note.cause.split(": ").next().unwrap_or_default().to_owned(),
    };
    match notes {
        [] => csv,
        _ => write::with_note(&csv, &Vec::from_iter(notes.iter().map(in_brief)).join("; ")),
    }
}

fn of_run(
    run: &mut Run,
    view: &View,
    cleared: &BTreeSet<String>,
    format: Format,
    extras: Extras,
) -> Result<Vec<u8>, Problem> {
    let mut notes = extras.omissions;
    notes.extend(edited_verdicts(run, view));
    if !cleared.is_empty()
        && let Ok(ranking) = run.ranking(view)
    {
        let positions = ranking.cleared(cleared).into_keys();
        let names = Vec::from_iter(positions.map(|at| ranking.suspect(at).element));
        notes.extend(note("suspects were cleared by hand, and are still listed", &names));
    }
    if format == Format::Xtab {
        if notes.is_empty() {
            return Pack::of(&run.facts.data);
        }
        let (mut data, mut corrections) = ((*run.facts.data).clone(), Corrections::default());
        let edits = run.facts.roster.resolve(&view.verdicts).into_iter();
        corrections.verdicts = edits.map(|(name, edit)| (name, edit.1)).collect();
        data.correct(&corrections)?;
        notes.into_iter().for_each(|note| data.warn(note));
        return Pack::of(&data);
    }
    let quoted =
        |names: &[String]| names.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>();
    let (others, mut spurious) = (run.other_failures(view)?, run.facts.spurious(view)?);
    let edits = run.facts.roster.resolve(&view.verdicts);
    spurious.retain(|name| !edits.contains_key(name));
    notes.extend(note(
        "this ranks one of several faults, and leaves out the other failures",
        &quoted(&others),
    ));
    notes.extend(note("failing tests that ran no known fault are left out", &quoted(&spurious)));
    let mut filters =
        Vec::from_iter(view.paths.split_whitespace().map(|word| format!("paths \"{word}\"")));
    filters.extend(
        (view.only_changed && run.facts.data.has_change()).then(|| "only changed code".into()),
    );
    notes.extend(note("the ranking is filtered", &filters));

    let top = matches!(format, Format::Markdown | Format::Sarif).then_some(MARKDOWN_SUSPECTS);
    let mut report = run.ranking(view)?.located.report(top);
    // These tests failed. To the ranking they are skipped, but no reader must take them for that.
    let left_out = (others.len() + spurious.len()).min(report.tests.skipped as usize) as u32;
    report.tests.skipped -= left_out;
    report.tests.left_out += left_out;
    report.warnings.splice(0..0, notes.clone());
    report.reword(extras.front_end);
    Ok(match format {
        Format::Csv => noted(write::csv(&report), &notes),
        Format::Json => write::json(&report),
        Format::Markdown => write::markdown(&report),
        Format::Sarif => write::sarif(&report),
        Format::Xtab | Format::Selection => return Err(unoffered(format)),
    }
    .into())
}

fn of_study(
    study: &mut Study,
    view: &StudyView,
    format: Format,
    extras: Extras,
) -> Result<Vec<u8>, Problem> {
    if format == Format::Xtab {
        let (mut pack, mut notes) =
            (Pack::default(), [extras.omissions, study.unread.clone()].concat());
        for (done, case) in study.cases.iter().enumerate() {
            study.host.step("Packing case", done, study.cases.len());
            let Ok(mut data) = case.read(&study.reading) else { continue };
            notes.drain(..).for_each(|note| data.warn(note));
            data.attach_sources_among_inputs();
            pack.add(case.name(), &data);
        }
        return pack.finish();
    }
    let mut report = study.report(view)?.clone();
    report.warnings.extend(extras.omissions.clone());
    report.reword(extras.front_end);
    Ok(match format {
        Format::Csv => noted(report.csv(), &extras.omissions),
        Format::Json => write::json(&report),
        Format::Markdown => report.markdown(),
        Format::Sarif | Format::Xtab | Format::Selection => return Err(unoffered(format)),
    }
    .into())
}

fn of_pairs(
    pairs: &mut Pairs,
    name: &String,
    format: Format,
    extras: Extras,
) -> Result<Vec<u8>, Problem> {
    let mut layout = Layout::default();
    (layout.markdown, layout.top, layout.front_end) =
        (true, Some(MARKDOWN_SUSPECTS), extras.front_end);
    let mut notes = extras.omissions;
    notes.extend(pairs.unread.iter().filter(|_| name.is_empty()).cloned());
    if pairs.means_all(name) {
        let mut study = pairs.study.clone();
        study.comparisons.iter_mut().for_each(|one| one.warnings.extend(notes.clone()));
        study.comparisons.reword(extras.front_end);
        return Ok(match format {
            Format::Csv => noted(study.csv(), &notes),
            Format::Json => write::json(&study),
            Format::Markdown => study.text(layout),
            Format::Sarif | Format::Xtab | Format::Selection => return Err(unoffered(format)),
        }
        .into());
    }
    let mut comparison = pairs.one(name)?.comparison.clone();
    comparison.warnings.extend(notes.clone());
    comparison.reword(extras.front_end);
    Ok(match format {
        Format::Csv => noted(comparison.csv(), &notes),
        Format::Json => write::json(&comparison),
        Format::Markdown => comparison.text(layout),
        Format::Selection => {
            let unknown =
                || Problem::new("the change is unknown", "Drop the sources of both versions.");
            let tests = &comparison.selection.as_ref().ok_or_else(unknown)?.tests;
            tests.iter().map(|name| format!("{}\n", write::plain(name))).collect()
        }
        Format::Sarif | Format::Xtab => return Err(unoffered(format)),
    }
    .into())
}
