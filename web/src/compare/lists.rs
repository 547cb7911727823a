//! The tests by what became of them, and the places that changed.

use std::rc::Rc;

use crosstab_analysis::Kind;
use crosstab_analysis::compare::ChangedPlace;
use crosstab_session::{Entry, PairFocus, ask};
use yew::prelude::*;

use crate::browser::engine::Engine;
use crate::state::{Handlers, Pane, Route, Store, use_store};
use crate::widgets::{TextBox, Windowed, verdict};
use crate::words::{grouped, short, split_path};

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub engine: Engine,
    pub focus: Rc<PairFocus>,
}

#[component]
pub(super) fn Lists(Props { engine, focus }: &Props) -> Html {
    let store = use_store();
    let reveal = focus.test.as_ref().map(|(test, row)| (*row, test.name.clone()));
    let selected = reveal.clone().map(|reveal| reveal.1);
    let (for_tests, for_places) = (store.clone(), store.clone());
    let against = if focus.ranked_by_output { "changed output" } else { "new failures" };
    html! {
        <section class="column side" aria-label="Tests and places">
            <div class="column-head">
                <TextBox id="search" label="Search tests" value={store.route.search.clone()}
                    oninput={store.typed("search", |route, text| route.search = text)} />
            </div>
            <Windowed<ask::Differences> engine={engine.clone()} label="Tests" class="differences" row_height=30.0 {reveal}
                list={ask::Differences(store.route.case.clone(), store.route.search.clone())}
                row={move |row| entry(&for_tests, row, selected.as_deref())}>
                <p class="blank">{ "No test matches." }</p>
            </Windowed<ask::Differences>>
            <div class="list-heading apart">{ format!("Changed counts, by their tie to {against}") }</div>
            <Windowed<ask::Places> engine={engine.clone()} label="Places" class="places" arrows=true row_height=50.0
                list={ask::Places(store.route.case.clone())} row={move |row| place(&for_places, row)}>
                <p class="blank">{ "Outside test code, no line or branch ran a different number of times." }</p>
            </Windowed<ask::Places>>
        </section>
    }
}

fn entry(store: &Store, entry: Entry, selected: Option<&str>) -> Html {
    let name = |name: &str| {
        html! {
            <span class="name cut start-first" title={name.to_owned()}><bdi>{ name }</bdi></span>
        }
    };
    match entry {
        Entry::Heading(title, tests) => html! {
            <div class="list-heading"><span class="cut">{ title }</span><span>{ grouped(tests) }</span></div>
        },
        Entry::Lone(test) => html! { <div class="test muted">{ name(&test) }</div> },
        Entry::Test(test) => {
            let (current, chosen) = (selected == Some(&test.name), test.name.clone());
            let onclick = store.go(|route, _| {
                to_test(route, chosen);
                route.pane = Pane::Source;
            });
            html! {
                <button class="row test" tabindex="-1" aria-current={current.then_some("true")} {onclick}>
                    { verdict(test.after) }{ name(&test.name) }
                </button>
            }
        }
    }
}

fn place(store: &Store, (index, place): (usize, ChangedPlace)) -> Html {
    let current = store.route.at == index.to_string();
    let onclick = store.go(move |route, _| {
        (route.at, route.path, route.pane) = (index.to_string(), String::new(), Pane::Source);
    });
    let location = place.location.to_string();
    let title = format!(
        "{location}: changed in {} of the tests ranked against, and in {} others",
        place.ef, place.ep
    );
    html! {
        <button class="row suspect" tabindex="-1" aria-current={current.then_some("true")} {title} {onclick}>
            <span class="rank">{ grouped(place.rank) }</span>
            <span class="title cut">
                <b>{ split_path(&location).1 }</b>
                if place.kind != Kind::Line { <span class="muted cut">{ format!("{} {}", place.kind, place.label) }</span> }
            </span>
            <span class="score">{ short(place.score) }</span>
            <span class="detail cut"><code>{ if place.text.is_empty() { &place.label } else { &place.text } }</code></span>
        </button>
    }
}

/// Selects a test, and lets the sources follow it.
pub(super) fn to_test(route: &mut Route, name: String) {
    (route.test, route.at, route.path) = (name, String::new(), String::new());
}
