//! Above the columns: how to rank, and which of several faults to look at.

use std::rc::Rc;

use crosstab_session::{FaultChoice, Summary};
use yew::prelude::*;

use super::shown::{ranks, select};
use crate::state::{Handlers, Modal, Store, Target, use_store};
use crate::widgets::{Icon, Picker, check, choice, method_choice, segments, undo_buttons};
use crate::words::{count, grouped};

/// Past this many, the faults are in a menu.
const MOST_BUTTONS: usize = 6;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub summary: Rc<Summary>,
}

#[component]
pub(super) fn Bars(Props { summary }: &Props) -> Html {
    let store = use_store();
    let (route, method) = (&store.route, &*summary.method);
    // A link can name a method with an argument that the menu does not have.
    let unlisted = summary.methods.iter().all(|one| one.name != method).then_some((method, method));
    let kinds = summary.kinds.iter().map(|kind| (kind.name().to_owned(), kind.name().to_owned()));
    let by = summary.by.or(route.by.parse().ok()).or(summary.kinds.first().copied());
    let by = by.map_or("", |by| by.name());
    html! {
        <>
            if !route.case.is_empty() || !summary.known_faults.is_empty() { { case(&store, summary) } }
            <div class="bar">
                <button class="verdicts" title="The tests and their verdicts (t)" onclick={store.open(Modal::Tests)}>
                    if summary.refusal.is_some() {
                        { "Tests" }
                    } else {
                        <span class="failed">{ Icon::Cross }{ format!("{} failed", grouped(summary.failed)) }</span>
                        <span class="passed">{ Icon::Check }{ format!("{} passed", grouped(summary.passed)) }</span>
                        if summary.uncounted > 0 { <small class="muted">{ format!("{} not counted", grouped(summary.uncounted)) }</small> }
                        if summary.edited > 0 { <small class="tag">{ format!("{} edited", grouped(summary.edited)) }</small> }
                    }
                </button>
                { method_choice("Method", unlisted, &summary.methods, method,
                    store.go(|route, method| (route.method, route.at) = (method, String::new()))) }
                { choice("By", kinds, by,
                    store.go(|route, by| (route.by, route.at) = (by, String::new()))) }
                if summary.test_code > 0 || route.keep_test_code {
                    { check("Test code", route.keep_test_code, store.go(|route, on| route.keep_test_code = on)) }
                }
                if summary.has_stacks {
                    <span class="check" title="Count the lines of a failing test's stack trace as run by it">
                        { check("Stack frames", route.stack_frames, store.go(|route, on| route.stack_frames = on)) }
                    </span>
                }
                if route.drop_spurious {
                    { check("Leave out spurious failures", true, store.go(|route, on| route.drop_spurious = on)) }
                }
                if summary.has_diff {
                    { check("Only changed", route.only_changed,
                        store.go(|route, on| (route.only_changed, route.at) = (on, String::new()))) }
                }
                { undo_buttons(&store) }
            </div>
            if let Some((headline, choices)) = &summary.faults { { faults(&store, headline, choices, summary.picked) } }
            if summary.fault_is_gone {
                <p class="alert warning">{ "No test of the fault that you picked fails any more, so these are all the failures that are left." }</p>
            }
            if summary.wants_elf {
                <div class="alert">
                    <p class="actions">
                        <span>{ "This log has only probes. Drop the firmware's ELF to rank its source lines." }</span>
                        <Picker target={Target::Add}>{ "Choose the ELF" }</Picker>
                    </p>
                </div>
            }
        </>
    }
}

/// Where this case belongs, and where its known faults rank.
fn case(store: &Store, summary: &Summary) -> Html {
    let back = store.go(|route, _| *route = route.study());
    html! {
        <div class="bar faults">
            if !store.route.case.is_empty() {
                <span><button class="link" onclick={back}>{ "All cases" }</button>{ " / " }<b>{ &store.route.case }</b></span>
            }
            for fault in summary.known_faults.iter().take(MOST_BUTTONS) {
                <button class="link" onclick={select(store, &fault.name)}>
                    { format!("Known fault {}{} at rank {}", fault.title, fault.lines, ranks(fault)) }
                </button>
            }
            if store.route.sample_tests { <span class="muted">{ "Ranked with all its tests, and not a sample" }</span> }
        </div>
    }
}

fn faults(store: &Store, headline: &str, choices: &[FaultChoice], picked: Option<usize>) -> Html {
    let each = choices.iter().zip(1..).map(|(fault, number): (_, usize)| {
        let likely = if fault.likely { " (likely)" } else { "" };
        let dot = if fault.place.is_empty() { "" } else { " · " };
        (
            fault.id.clone(),
            format!("{number}{likely}: {}{dot}{}", fault.place, count(fault.tests, "test")),
        )
    });
    let options = [(String::new(), "All failures".to_owned())].into_iter().chain(each);
    let picked = picked.map(|at| choices[at].id.clone()).unwrap_or_default();
    let pick = store.go(|route, fault| (route.fault, route.at) = (fault, String::new()));
    html! {
        <div class="bar faults">
            <b>{ headline }</b>
            if choices.len() > MOST_BUTTONS {
                { choice("Fault", options, &picked, pick) }
            } else {
                { segments("Separate faults", options, &picked, pick) }
            }
        </div>
    }
}
