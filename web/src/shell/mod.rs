//! The frame around every view: the header, alerts, dialogs, the keyboard and the URL.

mod alerts;
mod drop;
mod export;
mod files;
mod header;
mod help;
pub(crate) mod keys;
mod recipes;
mod welcome;

use crosstab_analysis::ProblemKind;
use crosstab_session::Job;
use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::browser::{element, restore_scrolls, theme, window};
use crate::state::{Action, Modal, Route, State, Store, keep, load, use_store};
use crate::{compare, evaluate, locate};
use keys::{use_keys, use_window_event};
pub(crate) use welcome::{DropZone, sample_button};

fn route_in_url() -> Route {
    Route::parse(&window().location().hash().unwrap_or_default())
}

#[component]
pub(crate) fn App() -> Html {
    let store = use_reducer(|| State::new(route_in_url()));
    html! {
        <ContextProvider<Store> context={store}>
            <Frame />
            <drop::DropTarget />
        </ContextProvider<Store>>
    }
}

/// Keeps the URL and the route equal.
#[hook]
fn use_url(store: &Store) {
    let dispatcher = store.dispatcher();
    use_window_event("popstate", move |_: &Event| {
        let route = route_in_url();
        dispatcher.dispatch(Action::refine(|now| *now = route));
    });
    let last = use_mut_ref(|| (store.steps, store.route.clone()));
    use_effect_with((store.steps, store.route.clone()), move |now| {
        let ((steps, before), route) = (last.replace(now.clone()), &now.1);
        if let (true, Ok(history)) = (*route != route_in_url(), window().history()) {
            let url = route.fragment();
            // Browsers refuse a flood of these. The view is right all the same.
            let _ = if now.0 != steps {
                history.push_state_with_url(&JsValue::NULL, "", Some(&url))
            } else {
                history.replace_state_with_url(&JsValue::NULL, "", Some(&url))
            };
            if (before.tab, &before.case) != (route.tab, &route.case) {
                restore_scrolls();
            }
        }
    });
}

#[component]
fn Frame() -> Html {
    let store = use_store();
    use_url(&store);
    keep::use_keeping(&store);
    load::use_loading(&store);
    let dispatcher = store.dispatcher();
    use_keys(move |key| {
        match key {
            "?" => dispatcher.dispatch(Action::Modal(Some(Modal::Help))),
            "/" => return element("search").is_some_and(|search| search.focus().is_ok()),
            "d" => theme::toggle(),
            _ => return false,
        }
        true
    });

    let session = store.session().cloned();
    let lack = session.as_ref().and_then(|session| session.opened.lack.as_ref());
    let view = match (store.route.tab, session.clone()) {
        (Some(Job::Compare), _) if lack.is_some_and(|lack| lack.kind == ProblemKind::Note) => {
            html! { <compare::Start /> }
        }
        (_, Some(session)) if lack.is_some() => html! { <files::Lack {session} /> },
        (Some(_), None) if store.is_busy() && store.gathering == 0 && !store.is_arriving() => {
            Html::default()
        }
        (Some(Job::Locate), Some(session)) => html! { <locate::Locate {session} /> },
        (Some(Job::Evaluate), Some(session)) => html! { <evaluate::Evaluate {session} /> },
        (Some(Job::Compare), Some(session)) if compare::is_survey(&store, &session) => {
            html! { <compare::AllPairs {session} /> }
        }
        (Some(Job::Compare), Some(session)) => html! { <compare::Compare {session} /> },
        (Some(Job::Evaluate), None) => html! { <evaluate::Start /> },
        (Some(Job::Compare), None) => html! { <compare::Start /> },
        _ => html! { <welcome::Welcome /> },
    };
    let modal = match (store.modal, session) {
        (Some(Modal::Help), _) => html! { <help::Help /> },
        (Some(Modal::Files), Some(session)) => html! { <files::Files {session} /> },
        (Some(Modal::Export), Some(session)) => html! { <export::Export {session} /> },
        (Some(Modal::Tests), Some(session)) => html! { <locate::TestsDialog {session} /> },
        (Some(Modal::Cleared), Some(session)) => html! { <locate::ClearedDialog {session} /> },
        _ => Html::default(),
    };
    html! {
        <>
            <header::Header />
            <main aria-busy={store.is_busy().to_string()}>
                <alerts::Alerts />
                { view }
            </main>
            { modal }
        </>
    }
}
