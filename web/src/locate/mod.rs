//! Locate. Three questions from left to right: where do I look, what is there, why this line.

mod bars;
mod call;
mod cleared;
mod crosstab;
mod experiments;
mod failures;
mod list;
mod map;
mod matrix;
mod shown;
mod source;
mod tests;
mod why;

use crosstab_analysis::ProblemKind;
use crosstab_session::{Focus, ask};
use yew::prelude::*;

use crate::shell::keys::use_keys_in_turn;
use crate::state::{Action, Handlers, Modal, Pane, SessionProps, Store, use_store};
use crate::widgets::{self, segments, use_answer};
pub(crate) use cleared::ClearedDialog;
pub(crate) use shown::view;
use shown::{Shown, list_filter, toggle_cleared};
pub(crate) use tests::TestsDialog;

const KEYS: &[&str] = &[
    "j",
    "ArrowDown",
    "k",
    "ArrowUp",
    "x",
    "u",
    "ctrl+z",
    "U",
    "ctrl+Z",
    "ctrl+y",
    "1",
    "2",
    "3",
    "t",
    "c",
];

fn on_key(store: &Store, focus: Option<&Focus>, key: &str) {
    let step = |name: Option<String>| name.map(|name| Action::refine(|route| route.at = name));
    let pane = |pane| Some(Action::go(move |route| route.pane = pane));
    let action = match (key, focus) {
        ("j" | "ArrowDown", Some(focus)) => step(focus.next.clone()),
        ("k" | "ArrowUp", Some(focus)) => step(focus.previous.clone()),
        ("x", Some(focus)) => return toggle_cleared(store, focus, true),
        ("u" | "ctrl+z", _) => Some(Action::Undo),
        ("U" | "ctrl+Z" | "ctrl+y", _) => Some(Action::Redo),
        ("1", _) => pane(Pane::Source),
        ("2", _) => pane(Pane::Map),
        ("3", _) => pane(Pane::Matrix),
        ("t", _) => Some(Action::Modal(Some(Modal::Tests))),
        ("c", _) => Some(Action::Modal(Some(Modal::Cleared))),
        _ => None,
    };
    action.into_iter().for_each(|action| store.dispatch(action));
}

#[component]
pub(crate) fn Locate(SessionProps { session }: &SessionProps) -> Html {
    let store = use_store();
    let (engine, view) = (session.engine.clone(), view(&store));
    let summary = use_answer(&engine, ask::Summary(view.clone()));
    let request = ask::Focus(view.clone(), list_filter(&store), store.route.at.clone());
    let focus = use_answer(&engine, request);
    // It is asked for last, since the list does not wait for it.
    let failures = use_answer(&engine, ask::Failures(view.clone()));
    let (keyed, selected) =
        (store.clone(), focus.value.clone().filter(|_| focus.problem.is_none()));
    let is_current = !focus.busy && store.wanted().is_none();
    let keys_wait = use_keys_in_turn(KEYS, is_current, move |key| {
        on_key(&keyed, selected.as_deref().and_then(Option::as_ref), key)
    });

    let busy = (summary.busy || focus.busy || failures.busy || keys_wait).to_string();
    let trouble = |problem| {
        html! {
            <div class="blank" role="alert">
                { widgets::problem(problem) }
                <button onclick={store.go(|route, _| *route = route.plain())}>{ "Reset the view" }</button>
            </div>
        }
    };
    let Some(summary) = summary.value.filter(|_| summary.problem.is_none()) else {
        return html! { <div aria-busy={busy}>{ summary.problem.as_ref().map(trouble) }</div> };
    };
    let body = match (&summary.refusal, focus.value) {
        (Some(why), _) if matches!(why.kind, ProblemKind::NoVerdicts | ProblemKind::NoFailure) => {
            html! { <tests::AskForVerdicts session={session.clone()} why={why.clone()} /> }
        }
        (_, focus) => {
            let failures =
                failures.value.filter(|_| failures.problem.is_none()).unwrap_or_default();
            let shown = Shown {
                engine,
                view,
                summary: summary.clone(),
                failures,
                focus: focus.unwrap_or_default(),
            };
            html! {
                <>
                    if summary.refusal.is_none() { <failures::Failures ..shown.clone() /> }
                    <div class="columns">
                        <h1 class="unseen">{ "Ranking" }</h1>
                        <list::Suspects ..shown.clone() />
                        if let Some(problem) = &summary.refusal {
                            <div class="column">{ trouble(problem) }</div>
                        } else {
                            { middle(&store, shown.clone()) }
                            <why::Why ..shown />
                        }
                    </div>
                </>
            }
        }
    };
    html! {
        <div class="view" aria-busy={busy}>
            <bars::Bars {summary} />
            { body }
        </div>
    }
}

fn middle(store: &Store, shown: Shown) -> Html {
    let panes = [(Pane::Source, "Source"), (Pane::Map, "Map"), (Pane::Matrix, "Matrix")];
    let file = shown.focus.as_ref().as_ref().and_then(|focus| focus.file.as_ref());
    let (title, pane) = match store.route.pane {
        Pane::Source | Pane::Measures => (
            file.map_or("", |file| &file.path).to_owned(),
            html! { <source::Source ..shown.clone() /> },
        ),
        Pane::Map => ("Files and functions".into(), html! { <map::Map ..shown.clone() /> }),
        Pane::Matrix => ("Suspects by test".into(), html! { <matrix::Matrix ..shown.clone() /> }),
    };
    html! {
        <section class="column" aria-label="Source and overviews">
            <div class="column-head">
                <span class="heading cut" title={title.clone()}>{ &title }</span>
                { segments("Pane", panes, &store.route.pane, store.go(|route, pane| route.pane = pane)) }
            </div>
            { pane }
        </section>
    }
}
