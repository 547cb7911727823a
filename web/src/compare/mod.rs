//! Compare: which tests a change affected, and where the two versions part.

mod lists;
mod measures;
mod sources;
mod survey;

use crosstab_analysis::compare::{Status, TestDifference};
use crosstab_session::{CompareView, PairFocus, Place, ask};
use yew::prelude::*;

use crate::shell::{DropZone, keys::use_keys_in_turn, sample_button};
use crate::state::{Action, Handlers, Pane, Route, SessionProps, State, Target, use_store};
use crate::widgets::{self, Icon, Picker, choice, segments, use_answer, verdict};
use crate::words::{count, grouped};
use lists::to_test;
pub(crate) use survey::{AllPairs, is_survey};

const TITLES: [&str; 2] = ["Before", "After"];

/// What a drop of both versions does: it joins files that wait, and replaces a comparison.
pub(crate) fn both(state: &State) -> Target {
    if state.session().is_some_and(|session| session.opened.lack.is_some()) {
        Target::Add
    } else {
        Target::Afresh
    }
}

/// `old/`, or `a.info and 9 more`.
fn given_as(names: &[String]) -> String {
    match names {
        [first, others @ ..] if others.len() > 1 => {
            format!("{first} and {} more", grouped(others.len()))
        }
        few => few.join(" and "),
    }
}

#[component]
pub(crate) fn Start() -> Html {
    let store = use_store();
    let zone = |side: usize| {
        let session = store.session();
        let run = session.map(|session| given_as(&session.opened.sides[side])).unwrap_or_default();
        let labels = session.map(|session| session.files.labelled()).unwrap_or_default();
        let files = labels.iter().filter(|file| file.0.place == Place::Side(side)).count();
        html! {
            <DropZone target={Target::Side(side)} title={TITLES[side]}>
                if !run.is_empty() {
                    <b class="passed">{ Icon::Check }{ " " }{ run }</b>
                } else if files > 0 {
                    { format!("{} so far, but no coverage", count(files, "file")) }
                } else {
                    { "Its coverage and test results, with its sources" }
                }
            </DropZone>
        }
    };
    html! {
        <div class="start wide-start">
            <h1>{ "See which tests behave differently after a change, even those that still pass." }</h1>
            <div class="drop-pair">
                { zone(0) }
                <DropZone target={both(&store)} title="Both">{ "Folders named before and after, or old and new" }</DropZone>
                { zone(1) }
            </div>
            <p class="promise">{ "A folder of many such pairs gives box plots." }</p>
            <h2>{ "Try a sample" }</h2>
            <div class="samples">{ sample_button(&store, "compare") }</div>
        </div>
    }
}

#[component]
pub(crate) fn Compare(SessionProps { session }: &SessionProps) -> Html {
    let store = use_store();
    let Route { case: pair, search, test, at, path, pane, .. } = store.route.clone();
    let request = ask::PairFocus(CompareView {
        pair: pair.clone(),
        search,
        test,
        place: at.parse().ok(),
        file: path,
    });
    let answer = use_answer(&session.engine, request);
    let (dispatcher, stepper) = (store.dispatcher(), answer.value.clone());
    let keys_wait =
        use_keys_in_turn(&["j", "ArrowDown", "k", "ArrowUp"], !answer.busy, move |key| {
            let is_down = matches!(key, "j" | "ArrowDown");
            let name = stepper
                .as_ref()
                .and_then(|focus| if is_down { &focus.next } else { &focus.previous }.clone());
            name.into_iter()
                .for_each(|name| dispatcher.dispatch(Action::refine(|route| to_test(route, name))));
        });
    let busy = (answer.busy || keys_wait).to_string();
    let Some(focus) = answer.value else {
        return html! { <div class="blank" aria-busy={busy}>{ answer.problem.as_ref().map(widgets::problem) }</div> };
    };
    let engine = session.engine.clone();
    let files = focus.files.iter().map(|path| (path.clone(), path.clone()));
    let is_one =
        session.opened.pairs == 1 && session.opened.sides.iter().all(|side| !side.is_empty());
    let names = if is_one {
        session.opened.sides.each_ref().map(|side| given_as(side))
    } else {
        focus.names.clone()
    };
    let can_replace = is_one && store.route.sample.is_empty();
    let panes = [(Pane::Source, "Sources"), (Pane::Measures, "Measures")];
    html! {
        <div class="view" aria-busy={busy}>
            <div class="bar">
                if !pair.is_empty() {
                    <span>
                        <button class="link" onclick={store.go(|route, _| survey::to_pair(route, String::new()))}>{ "All pairs" }</button>
                        { " / " }<b>{ &pair }</b>
                    </span>
                }
                <h1 class="headline">{ headline(&focus.statuses) }</h1>
                <span class="end named-sides">
                    for (side, name) in names.into_iter().enumerate() {
                        <span class="muted">{ TITLES[side] }{ ":" }</span>
                        <b class="cut" title={name.clone()}>{ &name }</b>
                        if can_replace {
                            <Picker target={Target::Side(side)} folder=true class="small">{ "Other folder" }</Picker>
                            <Picker target={Target::Side(side)} class="small">{ "Other files" }</Picker>
                        }
                    }
                </span>
            </div>
            <div class="columns versions">
                <lists::Lists engine={engine.clone()} focus={focus.clone()} />
                <section class="column" aria-label="The selected test, and both sources">
                    <div class="column-head">
                        <span class="heading">
                            if let (Some((path, _)), false) = (&focus.shown_row, pane == Pane::Measures) {
                                { choice("File", files, path, store.go(|route, path| route.path = path)) }
                            }
                        </span>
                        { segments("Pane", panes, &pane, store.go(|route, pane| route.pane = pane)) }
                    </div>
                    if pane == Pane::Measures {
                        <measures::MeasureTables {engine} {pair} />
                    } else {
                        { focus.test.as_ref().map(|(test, _)| selected(test, &focus)) }
                        <sources::Sources {engine} {pair} shown_row={focus.shown_row.clone()} stacked_row={focus.stacked_row} />
                    }
                </section>
            </div>
        </div>
    }
}

fn headline(statuses: &[(Status, usize)]) -> String {
    let clauses = statuses.iter().filter_map(|&(status, tests)| {
        let [one, many] = match status {
            Status::BehavesDifferently => {
                ["still passes but behaves differently", "still pass but behave differently"]
            }
            Status::NewlyFails => ["newly fails", "newly fail"],
            Status::Fixed => ["no longer fails", "no longer fail"],
            _ => return None,
        };
        Some(format!("{} {}", grouped(tests), if tests == 1 { one } else { many }))
    });
    let all = count(statuses.iter().map(|status| status.1).sum::<usize>(), "test");
    match clauses.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => {
            format!("Of {all}, none changed its verdict, and none that passes behaves differently.")
        }
        some => format!("Of {all}, {some}."),
    }
}

/// Which kinds of spectrum differ for the selected test, and where its traces part.
fn selected(test: &TestDifference, focus: &PairFocus) -> Html {
    let kinds = focus.kinds.iter().map(|kind| {
        let (class, sign, word) = match test.differs_in(&kind.name) {
            Some(true) => ("differs", "≠", "differs"),
            Some(false) => ("same", "=", "is the same"),
            None => ("unavailable", "?", "is unavailable"),
        };
        let estimate = if kind.estimated && test.estimated { " (estimated)" } else { "" };
        html! {
            <li {class} title={format!("{} {word}", kind.name)}>
                <span aria-hidden="true">{ sign }{ " " }</span>{ &kind.title }{ estimate }
                <span class="unseen">{ " " }{ word }</span>
            </li>
        }
    });
    html! {
        <div class="selected-test">
            <h2>{ verdict(test.before) }{ " → " }{ verdict(test.after) }{ " " }{ &test.name }</h2>
            <ul class="kinds" aria-label="Kinds of spectrum">{ for kinds }</ul>
            if let Some(divergence) = &test.divergence {
                <p class="divergence">
                    { format!("The runs part after {}", count(divergence.statements, "statement")) }
                    if let Some(at) = &divergence.at { { ", at " }<b>{ at.to_string() }</b> }
                    { format!(": it {}, and now {}.", divergence.before, divergence.after) }
                    if let Some(edit) = &divergence.last_edit {
                        { " The last edit that ran is " }<b>{ edit.to_string() }</b>{ "." }
                    }
                </p>
            }
        </div>
    }
}
