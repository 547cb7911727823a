//! What the parts of Locate share: the ranking on show, and the ways to move in it.

use std::rc::Rc;

use crosstab_session::{Failures, Focus, ListFilter, Row, Summary, View};
use yew::prelude::*;

use crate::browser::engine::Engine;
use crate::state::{Action, Handlers, State, Store};
use crate::words::span;

/// The ranking that the route and the edits ask for.
pub(crate) fn view(state: &State) -> View {
    let route = &state.route;
    View {
        case: route.case.clone(),
        method: route.method.clone(),
        by: route.by.parse().ok(),
        paths: route.path.clone(),
        keep_test_code: route.keep_test_code,
        stack_frames: route.stack_frames,
        only_changed: route.only_changed,
        fault: route.fault.clone(),
        as_measured: route.as_measured,
        drop_spurious: route.drop_spurious,
        verdicts: state.edits().verdicts,
    }
}

pub(super) fn list_filter(state: &State) -> ListFilter {
    ListFilter { search: state.route.search.clone(), cleared: state.edits().cleared }
}

/// What each of the three columns is given.
#[derive(Clone, Properties, PartialEq)]
pub(super) struct Shown {
    pub engine: Engine,
    pub view: View,
    pub summary: Rc<Summary>,
    pub failures: Rc<Failures>,
    /// None when the list is empty.
    pub focus: Rc<Option<Focus>>,
}

impl Shown {
    pub(super) fn position(&self) -> Option<usize> {
        self.focus.as_ref().as_ref().map(|focus| focus.own.positions.start)
    }
}

/// `3`, or for a tie `3–6`.
pub(super) fn ranks(row: &Row) -> String {
    span(row.rank, row.rank + row.tie - 1)
}

/// A handler that selects the element of this name.
pub(super) fn select<E: 'static>(store: &Store, name: &str) -> Callback<E> {
    let name = name.to_owned();
    store.go(move |route, _| route.at = name)
}

/// A handler that puts back the suspects that these keys clear.
pub(super) fn restore<E>(store: &Store, keys: Vec<String>) -> Callback<E> {
    store.on(move |_| {
        let keys = keys.clone();
        Action::edit(move |edits| edits.cleared.retain(|key| !keys.contains(key)))
    })
}

/// Takes the selected element or its whole row off the list and moves on, or puts it back.
pub(super) fn toggle_cleared(store: &Store, focus: &Focus, whole_row: bool) {
    if !focus.cleared_as.is_empty() {
        return restore(store, focus.cleared_as.clone()).emit(());
    }
    let (gone, rest): (Vec<_>, Vec<_>) =
        focus.row_keys.iter().cloned().partition(|(name, _)| whole_row || *name == focus.own.name);
    let then =
        rest.first().map(|(name, _)| name).or(focus.next.as_ref()).or(focus.previous.as_ref());
    let then = then.cloned().unwrap_or_default();
    store.dispatch(Action::refine(|route| route.at = then));
    store
        .dispatch(Action::edit(|edits| edits.cleared.extend(gone.into_iter().map(|(_, key)| key))));
}
