//! What the page has to say about the files: the last drop, those that are bad, and its progress.

use crosstab_analysis::{Code, Problem};
use yew::prelude::*;

use crate::state::{Action, Alert, Handlers, Modal, Store, Target, use_store};
use crate::widgets::{self, Icon};
use crate::words::count;

/// More bad files than this are only counted here. The list of files has them all.
const MOST_BAD: usize = 2;

#[component]
pub(crate) fn Alerts() -> Html {
    let store = use_store();
    let dismiss = html! {
        <button class="quiet" aria-label="Dismiss" onclick={store.on(|_| Action::Alert(None))}>
            { Icon::Cross }
        </button>
    };
    let alert = match &store.alert {
        Some(Alert::Problem(problem)) => html! {
            <div class="alert error" role="alert">
                { Icon::Warning }<div>{ widgets::problem(problem) }</div>{ dismiss }
            </div>
        },
        Some(Alert::Done(text, offer)) => html! {
            <div class="alert" role="status">
                <p class="actions">
                    <span>{ text }</span>
                    if let Some(offer) = offer.clone().filter(|offer| !offer.doubtful.is_empty()) {
                        <button class="link" onclick={store.on(move |_| Action::Offer(offer.as_rerun().into(), Target::Add))}>
                            { "Replace the earlier ones" }
                        </button>
                    }
                    <button class="link" onclick={store.on(|_| Action::Undo)}>{ "Undo" }</button>
                    if let Some(offer) = offer.clone() {
                        <button class="link" onclick={store.on(move |_| Action::Offer(offer.clone(), Target::Afresh))}>
                            { "Open only the new ones" }
                        </button>
                    }
                </p>
                { dismiss }
            </div>
        },
        Some(Alert::Note(text)) => html! {
            <div class="alert" role="status"><p>{ text }</p>{ dismiss }</div>
        },
        None => Html::default(),
    };
    let bad = store.session().map_or(&[][..], |session| &session.opened.bad);
    html! {
        <>
            <div class="alerts" tabindex={(!bad.is_empty()).then_some("0")}>
                for (name, problem) in bad.iter().take(MOST_BAD) { { bad_file(&store, name, problem) } }
                if bad.len() > MOST_BAD {
                    <p class="alert error">
                        <button class="link" onclick={store.open(Modal::Files)}>
                            { format!("{} cannot be read either", count(bad.len() - MOST_BAD, "more file")) }
                        </button>
                    </p>
                }
                { alert }
            </div>
            { progress(&store) }
        </>
    }
}

/// It stays until the user has dealt with the file, since every number on show is without it.
fn bad_file(store: &Store, name: &str, problem: &Problem) -> Html {
    html! {
        <div class="alert error bad-file" role="alert">
            { Icon::Warning }
            <div>
                { widgets::problem(problem) }
                <p class="muted">{ "Nothing on this page counts that file." }</p>
            </div>
            <span class="actions">{ ways_on(store, name, problem) }</span>
        </div>
    }
}

/// What can be done about a problem in the file of this name.
pub(super) fn ways_on(store: &Store, name: &str, problem: &Problem) -> Html {
    let name = name.to_owned();
    html! {
        <>
            if problem.code == Some(Code::AmbiguousVerdict) {
                for value in [1, 0] {
                    <button onclick={store.on(move |_| Action::FailValue(value))}>{ format!("{value} means failed") }</button>
                }
            }
            <button onclick={store.on(move |_| Action::LeaveOut(name.clone(), true))}>{ "Leave it out" }</button>
        </>
    }
}

fn progress(store: &Store) -> Html {
    let is_working = store.loading.is_some() || store.progress.is_some();
    if !is_working && store.gathering == 0 {
        return Html::default();
    }
    let can_cancel = is_working && !store.desk().is_some_and(|desk| desk.is_reopening);
    let step = store.progress.as_ref();
    let share = step.and_then(|step| step.share).map(|share| share.to_string());
    html! {
        <div class="loading">
            <p role="status">{ step.map_or("Opening the files", |step| &step.doing) }</p>
            <progress aria-label="Progress" max="1" value={share} />
            if can_cancel { <button onclick={store.on(|_| Action::Cancel)}>{ "Cancel" }</button> }
        </div>
    }
}
