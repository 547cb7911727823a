//! Feeds every reader, and then all that uses what was read.
//! Formats are told by content, so the seeds decide which readers are reached.
#![no_main]

mod folder;

use std::sync::Arc;

use crosstab_analysis::compare::{Comparison, Version};
use crosstab_analysis::why::{Inspected, Request};
use crosstab_analysis::{
    Case, Dataset, Input, Located, Pack, Query, ReadOptions, change, export, write,
};
use crosstab_session::{CallChoice, Choices, Job, ListFilter, Session, View, ask};

fn rank(data: &Arc<Dataset>, method: &str) {
    for by in data.kinds() {
        let mut query = Query::default();
        (query.by, query.method, query.stack_frames) = (Some(by), method.into(), true);
        let Ok(located) = Located::new(data.clone(), &query) else { continue };
        let mut report = located.report(Some(20));
        for render in [write::table, write::csv, write::markdown, write::sarif] {
            render(&report);
        }
        report.explanations.extend(located.explain(0));
        write::table(&report);
        located.overview();
    }
}

/// Only `why` uses a pack's values, order of lines, change and experiments.
fn answer(data: &Arc<Dataset>) {
    let mut request = Request { wants_causes: true, top: Some(20), ..Request::default() };
    request.query.method = "evidence".into();
    let Ok(answer) = request.answer(data) else { return };
    answer.text(false);
    for lead in answer.causes.iter().flat_map(|cause| &cause.functions) {
        let _ = Inspected::find(data, &lead.element, &[])
            .map(|it| write::calls(&it.calls(data), false));
    }
}

/// The page goes on past a damaged file, and has views of its own.
fn show(files: Vec<(String, Vec<u8>)>) {
    let (mut session, view) = (Session::default(), View::default());
    files.into_iter().for_each(|(name, bytes)| session.add_bytes(&name, bytes));
    let _ = session.ask(&ask::TakeIn(Job::Locate, Choices::default()));
    let _ = session.ask(&ask::Summary(view.clone()));
    let _ = session.ask(&ask::Focus(view.clone(), ListFilter::default(), String::new()));
    let Ok(failures) = session.ask(&ask::Failures(view.clone())) else { return };
    for lead in failures.causes.into_iter().flat_map(|(_, cause)| cause.functions) {
        let (Some(file), Some(function), Some(line)) = (lead.file, lead.function, lead.line) else {
            continue;
        };
        let choice = CallChoice { file, function, line, ..CallChoice::default() };
        let _ = session.ask(&ask::Values(view.clone(), choice));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.len().is_multiple_of(3) {
        show(folder::files(bytes));
    }
    let files = folder::files(bytes).into_iter();
    let inputs: Vec<Input> = files.map(|(name, bytes)| Input::from_bytes(name, bytes)).collect();
    let options = ReadOptions::default();
    let _ = change::read_diffs(&inputs);
    for [before, after] in Version::pairs(inputs.clone(), &options).into_iter().flatten().flatten()
    {
        let _ = Comparison::new(&before, &after);
    }
    let _ = Case::find(inputs.clone(), &options);
    let Ok(mut data) = Dataset::read(inputs, &options) else { return };
    data.attach_sources_among_inputs();
    let _ = export::tcm(&data, &mut std::io::sink());
    let data = Arc::new(data);
    rank(&data, ["crosstab", "adaptive", "flitsr", "sober"][bytes.len() % 4]);
    answer(&data);

    if bytes.len().is_multiple_of(8) {
        let pack = Input::from_bytes("again.xtab", Pack::quickly(&data).unwrap());
        if let Ok(again) = Dataset::read(vec![pack], &options) {
            assert_eq!(again.tests().len(), data.tests().len());
        }
    }
});
