//! The first page: what this is, where to drop, and something to try.

use crosstab_session::Job;
use yew::prelude::*;

use super::recipes::Recipes;
use crate::state::{Handlers, Route, Store, Target, use_store};
use crate::widgets::{Icon, Picker};

/// Each sample's name in `scripts/build-page`, its tab, its title and what it shows.
const SAMPLES: [(&str, Job, &str, &str); 7] = [
    ("values", Job::Locate, "See what happened", "The values of a failing call, beside its code"),
    (
        "evidence",
        Job::Locate,
        "Beyond coverage",
        "Every test runs the bug, and other evidence finds it",
    ),
    ("locate", Job::Locate, "Locate a fault", "A Python shop with three failing tests"),
    ("faults", Job::Locate, "Several faults", "Failures that no one bug explains"),
    ("firmware", Job::Locate, "A firmware log", "A Cortex-M0's serial log and its ELF"),
    ("evaluate", Job::Evaluate, "Evaluate methods", "129 Siemens versions with known faults"),
    ("compare", Job::Compare, "Compare versions", "What a change did to each test"),
];

/// The card that opens the sample of this name.
pub(crate) fn sample_button(store: &Store, wanted: &str) -> Html {
    let cards = SAMPLES.into_iter().filter(|sample| sample.0 == wanted);
    cards
        .map(|(name, job, title, text)| {
            let onclick = store.go(move |route, _| {
                *route = Route { tab: Some(job), sample: name.into(), ..Route::default() };
            });
            html! { <button class="sample" {onclick}><b>{ title }</b><span>{ text }</span></button> }
        })
        .collect()
}

#[derive(Properties, PartialEq)]
pub(crate) struct ZoneProps {
    pub target: Target,
    pub title: AttrValue,
    pub children: Html,
}

/// An invitation to drop. The whole window takes the drop; the buttons are for those who pick.
#[component]
pub(crate) fn DropZone(props: &ZoneProps) -> Html {
    html! {
        <div class="drop-zone">
            <h2>{ &props.title }</h2>
            <p>{ props.children.clone() }</p>
            <div class="actions">
                <Picker target={props.target} folder=true class="primary">{ "Choose a folder" }</Picker>
                <Picker target={props.target}>{ "Choose files" }</Picker>
            </div>
        </div>
    }
}

#[component]
pub(crate) fn Welcome() -> Html {
    let store = use_store();
    html! {
        <div class="start">
            <h1>{ "Tests are failing. Crosstab tells you which lines to read first." }</h1>
            <DropZone target={Target::Add} title="Drop each test's coverage and the test results here">
                { "A CI artifact, a folder, an archive or pasted text, in any order. \
                   Add the sources to see the code." }
            </DropZone>
            <p class="promise">
                { Icon::Lock }
                { "Nothing leaves your browser. This page is one file, and it is forbidden to use the network." }
            </p>
            <h2>{ "Try a sample" }</h2>
            <div class="samples">for sample in SAMPLES { { sample_button(&store, sample.0) } }</div>
            <h2>{ "Get the files" }</h2>
            <Recipes />
        </div>
    }
}
