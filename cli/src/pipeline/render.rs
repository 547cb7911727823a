//! The forms of an answer on standard output.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crosstab_analysis::why::Answer;
use crosstab_analysis::write::{self, Annotation};
use crosstab_analysis::{Dataset, Problem};

use super::format::Format;
use super::notes::Notes;
use super::options::Options;
use super::preset::Preset;
use crate::files::{self, slashed};
use crate::links::Links;
use crate::sources::Sources;
use crate::{advice, page, terminal};

/// Prints the answer in the form that the options name. `page` is there if they want it.
pub(super) fn show(
    answer: &mut Answer,
    notes: Option<&Notes>,
    data: &Dataset,
    page: Option<String>,
    options: &Options,
) -> Result<(), Problem> {
    let (format, is_why) = (options.format, options.preset == Preset::Why);
    let report = &mut answer.ranking;
    if options.explains() && format.lists_only_suspects() {
        report.suspects = report.explanations.iter().map(|why| why.suspect.clone()).collect();
        report.suspects.iter_mut().for_each(|suspect| suspect.follows = false);
    }
    if format == Format::Sarif {
        let paths = paths(data, options, Sources::path_in_repository);
        for file in report.suspects.iter_mut().filter_map(|suspect| suspect.file.as_mut()) {
            paths.get(file).inspect(|path| file.clone_from(path));
        }
    }
    let (report, is_ranked) = (&answer.ranking, answer.ranking.elements > 0);
    let has_failures = report.tests.failed > 0;
    let verdict = notes.cloned().unwrap_or_default().verdict(report.tests.passed);
    let is_list = is_ranked && (!is_why || options.wants_list());
    let text = match format {
        Format::Html => String::new(),
        Format::Quickfix | Format::Github => {
            let annotations = match is_list {
                true => Annotation::of_ranking(report),
                false => Annotation::of_answer(answer),
            };
            print_annotations(annotations, data, options)?;
            String::new()
        }
        Format::Json if is_why => write::json(answer),
        Format::Json => write::json(report),
        Format::Sarif => write::sarif(report),
        _ if !has_failures && !is_why => String::new(),
        Format::Csv => write::csv(report),
        _ if !has_failures => format!("{verdict}\n"),
        _ if !is_list => answer.text(format == Format::Markdown),
        Format::Markdown => write::markdown(report),
        Format::Table => write::table(report),
    };
    let is_table = format == Format::Table && has_failures;
    let sources = options.sources().ok().filter(|_| is_table);
    sources.map(|it| Links::of(data, &it)).unwrap_or_default().print(&text)?;
    if !has_failures && !is_why {
        terminal::say(&verdict);
    }
    match is_table && is_ranked && !options.open {
        true if is_why && notes.is_some() => page::mention("`crosstab why --last --open` shows"),
        true if is_why => page::mention("Add --open to see"),
        is_offered => page::offer(is_offered),
    }
    page::show(page, format == Format::Html, options.open && is_ranked)
}

pub(super) fn sarif_without_results(mut answer: Answer) -> Result<(), Problem> {
    advice::reword(&mut answer);
    terminal::print(&write::sarif(&answer.ranking))
}

fn print_annotations(
    (annotations, unplaced): (Vec<Annotation>, usize),
    data: &Dataset,
    options: &Options,
) -> Result<(), Problem> {
    if unplaced > 0 {
        let cause = format!("suspects that are in no file are left out: {unplaced}");
        terminal::warn(&[Problem::new(cause, "Name the elements as file:line.")]);
    }
    let is_github = options.format == Format::Github;
    let paths = match is_github {
        true => paths(data, options, Sources::path_in_repository),
        false => paths(data, options, |_| options.source_folder().into()),
    };
    let placed = annotations.into_iter().map(|mut annotation| {
        paths.get(&annotation.file).inspect(|path| annotation.file.clone_from(path));
        annotation
    });
    match is_github {
        true => terminal::print_as_it_is(&String::from_iter(placed.map(|a| a.github()))),
        false => terminal::print(&String::from_iter(placed.map(|a| a.quickfix()))),
    }
}

/// For each file that is among the sources, by the name that reports show: its path from the place
/// that has their folder at `folder`.
fn paths(
    data: &Dataset,
    options: &Options,
    folder: impl FnOnce(&Sources) -> PathBuf,
) -> BTreeMap<String, String> {
    let Ok(sources) = options.sources() else { return BTreeMap::new() };
    let (mut found, folder) = (data.paths_in(&sources), folder(&sources));
    found.values_mut().for_each(|path| *path = slashed(&files::tidy(&folder.join(&path))));
    found
}
