//! Exports: the result in the command's formats, or the whole page with the data inside.

use std::rc::Rc;

use crosstab_analysis::Problem;
use crosstab_session::page::Saved;
use crosstab_session::{Format, Job};
use crosstab_wasm::worker::Message;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser::{self, engine::refused};
use crate::state::{OpenSession, Route, SessionProps, State, use_store};
use crate::widgets::{self, Dialog};
use crate::{compare, evaluate, locate};

#[derive(Clone, Copy)]
struct Offer {
    title: &'static str,
    text: &'static str,
    file: &'static str,
    format: Format,
}

const fn offer(
    title: &'static str,
    text: &'static str,
    file: &'static str,
    format: Format,
) -> Offer {
    Offer { title, text, file, format }
}

const CSV: Offer = offer("CSV", "Every row, for a spreadsheet", "crosstab.csv", Format::Csv);
const JSON: Offer = offer("JSON", "The whole report, for a program", "crosstab.json", Format::Json);
const MARKDOWN: Offer =
    offer("Markdown", "A summary, for a pull request", "crosstab.md", Format::Markdown);
const SARIF: Offer =
    offer("SARIF", "The top suspects, for an editor or CI", "crosstab.sarif", Format::Sarif);
const PACK: Offer = offer(
    "Data (.xtab)",
    "The coverage, sources and diff with your verdicts, in one small file",
    "crosstab.xtab",
    Format::Xtab,
);
const PAGE: Offer = offer(
    "Page with data",
    "This view with its sources and your edits, to attach to a bug report",
    "crosstab-report.html",
    Format::Xtab,
);
const SELECTION: Offer = offer(
    "Tests to run",
    "Those that the change can affect, one a line",
    "selected-tests.txt",
    Format::Selection,
);

fn offers(job: Job, is_survey: bool) -> &'static [Offer] {
    match job {
        Job::Locate => &[PAGE, PACK, MARKDOWN, CSV, JSON, SARIF],
        Job::Evaluate => &[PAGE, PACK, MARKDOWN, CSV, JSON],
        Job::Compare if is_survey => &[PAGE, MARKDOWN, CSV, JSON],
        Job::Compare => &[PAGE, SELECTION, MARKDOWN, CSV, JSON],
    }
}

async fn save(state: &State, session: &OpenSession, job: Job, offer: Offer) -> Result<(), Problem> {
    let request = if offer.file == PAGE.file {
        let route = Route { sample: String::new(), case: String::new(), ..state.route.clone() };
        let cases =
            state.desk().filter(|_| job == Job::Evaluate).map(|desk| desk.work.now().edits.clone());
        let saved = Saved {
            fragment: route.fragment(),
            edits: state.edits(),
            cases: cases.unwrap_or_default(),
        };
        Message::ExportPage(job, state.route.case.clone(), browser::bare_page(), saved)
    } else {
        let (view, cleared) = (locate::view(state), state.edits().cleared);
        Message::Export(job, offer.format, view, cleared, evaluate::study_view(&state.route))
    };
    let file = session.engine.ask_for_file(&request).await?;
    browser::save(offer.file, &file).map_err(|error| refused(&error))
}

#[component]
pub(super) fn Export(SessionProps { session }: &SessionProps) -> Html {
    let store = use_store();
    let (busy, problem) = (use_state(|| false), use_state(|| None));
    let job = store.route.tab.unwrap_or(Job::Locate);
    let is_survey = compare::is_survey(&store, session);
    let cards = offers(job, is_survey).iter().map(|&offer| {
        let shared = Rc::new((store.clone(), session.clone(), busy.setter(), problem.setter()));
        let onclick = move |_| {
            let shared = shared.clone();
            spawn_local(async move {
                let (store, session, busy, problem) = &*shared;
                busy.set(true);
                problem.set(save(store, session, job, offer).await.err());
                busy.set(false);
            });
        };
        html! { <button class="sample" {onclick}><b>{ offer.title }</b><span>{ offer.text }</span></button> }
    });
    html! {
        <Dialog title="Export">
            <div class="exports" aria-busy={busy.to_string()}>{ for cards }</div>
            if *busy { <p role="status">{ "Writing…" }</p> }
            if let Some(problem) = &*problem { <div class="warning-card" role="alert">{ widgets::problem(problem) }</div> }
            if job == Job::Evaluate || is_survey { <p class="muted">{ "Each plot has its own SVG button." }</p> }
        </Dialog>
    }
}
