//! What `crosstab why` opens with: the failing tests, and for each likely cause what to read first.

use crosstab_analysis::why::{Cause, Failure, Lead};
use yew::prelude::*;

use super::experiments;
use super::shown::{Shown, select};
use crate::state::{Store, use_store};
use crate::widgets::Icon;
use crate::words::{count, grouped, split_path};

#[component]
pub(super) fn Failures(shown: &Shown) -> Html {
    let store = use_store();
    let causes = &shown.failures.causes;
    let failing: usize = causes.iter().map(|cause| cause.0).sum();
    html! {
        // A tally names no test.
        <details class="failures" open=true hidden={failing == 0}>
            <summary>
                { count(failing, "failing test") }
                if causes.len() > 1 { { format!(", by {}", count(causes.len(), "likely cause")) } }
            </summary>
            <div class="findings">
                <div class="causes" tabindex="0" role="group" aria-label="Failing tests, and what to read first">
                    for (tests, one) in causes { { cause(&store, *tests, one) } }
                </div>
                if let Some(findings) = &shown.failures.experiments {
                    <div class="causes experiments" tabindex="0" role="group" aria-label="Experiments">
                        { experiments::all(&store, shown, findings) }
                    </div>
                }
            </div>
        </details>
    }
}

fn cause(store: &Store, tests: usize, cause: &Cause) -> Html {
    html! {
        <div class="one-cause">
            <ul>
                for test in &cause.tests { { failure(test, tests == 1) } }
                if tests > cause.tests.len() {
                    <li class="note">{ format!("and {} more", grouped(tests - cause.tests.len())) }</li>
                }
            </ul>
            <div class="leads">
                <ol>for one in &cause.functions { { lead(store, one) } }</ol>
                if cause.functions.is_empty() {
                    <p class="note">{ "No ranked code ran, so the fault is in the test, or in code that was not measured." }</p>
                } else if let Some(confidence) = &cause.confidence {
                    <p class="note">{ &confidence.text }</p>
                }
            </div>
        </div>
    }
}

/// A test that is alone has room for all of its message.
fn failure(test: &Failure, is_alone: bool) -> Html {
    let more = test.message.split_once('\n').map(|(_, more)| more).filter(|_| is_alone);
    html! {
        <li class="failure" title={format!("{}\n{}", test.name, test.message)}>
            <span class="failed">{ Icon::Cross }</span>
            <b class="cut start-first"><bdi>{ &test.name }</bdi></b>
            if let Some(place) = &test.place { <span class="muted at">{ split_path(place).1 }</span> }
            if let Some(case) = test.first_case() { <span class="cut">{ case }</span> }
            <code class="cut">{ test.message.lines().next() }</code>
            if let Some(more) = more { <pre>{ more }</pre> }
        </li>
    }
}

fn lead(store: &Store, lead: &Lead) -> Html {
    let place = lead
        .file
        .as_ref()
        .zip(lead.line)
        .map(|(file, line)| format!("{}:{line}", split_path(file).1));
    html! {
        <li>
            <button class="link" onclick={select(store, &lead.element)}>{ place.as_ref().unwrap_or(&lead.element) }</button>
            if let Some(function) = &lead.function { { " in " }<b>{ function }</b> }
        </li>
    }
}
