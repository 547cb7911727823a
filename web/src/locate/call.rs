//! The call whose values stand beside the source, and the menus that choose another.

use crosstab_analysis::Verdict;
use crosstab_session::{CallChoice, Focus, Values};
use yew::prelude::*;

use crate::state::{Handlers, Route, Store};
use crate::widgets::choice;

/// The call that the route asks for, of the selected element's function.
pub(super) fn chosen(route: &Route, focus: Option<&Focus>) -> CallChoice {
    let Some(suspect) = focus.map(|focus| &focus.explanation.suspect) else {
        return CallChoice::default();
    };
    CallChoice {
        file: suspect.file.clone().unwrap_or_default(),
        function: suspect.function.clone().unwrap_or_default(),
        line: suspect.line.unwrap_or_default(),
        test: route.test.clone(),
        number: route.call.parse().ok(),
    }
}

/// If the selected `line` ran several times, it lists them all.
pub(super) fn bar(store: &Store, values: &Values, line: u32) -> Html {
    let tests = values.tests.iter().map(|(name, verdict)| {
        let ending = if *verdict == Verdict::Failed { "fails" } else { "passes" };
        (name.clone(), format!("{ending}: {name}"))
    });
    let calls = values.calls.iter();
    let calls =
        calls.map(|(number, signature)| (number.to_string(), format!("{number}: {signature}")));
    let to_test = store.go(|route, test| (route.test, route.call) = (test, String::new()));
    let test = values.test.clone();
    let to_call = store.go(move |route, call| (route.test, route.call) = (test, call));
    html! {
        <div class="call" role="group" aria-label="The call whose values are shown">
            <div class="menus">
                { choice("Test", tests, &values.test, to_test) }
                if values.calls.len() > 1 { { choice("Call", calls, &values.number.to_string(), to_call) } }
            </div>
            <div class="account" tabindex="0" role="group" aria-label="How it was called">
                <code>
                    for caller in &values.callers { <span class="muted">{ caller }{ " > " }</span> }
                    <b>{ &values.signature }</b>
                </code>
                for remark in &values.remarks { <p>{ remark }</p> }
                if let Some(note) = values.notes.get(&line).filter(|note| note.all.len() > 1) {
                    <p class="muted">{ format!("Line {line}, each time:") }</p>
                    <ol>for one in &note.all { <li><code>{ one }</code></li> }</ol>
                }
            </div>
        </div>
    }
}
