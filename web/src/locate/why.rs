//! Why this line: the evidence in words, then in numbers, then test by test.

use crosstab_analysis::Verdict;
use crosstab_analysis::locate::Class;
use crosstab_session::{Focus, TestRow};
use web_sys::Element;
use yew::prelude::*;

use super::shown::{Shown, ranks, select, toggle_cleared};
use super::tests::{judge, test_name};
use super::{crosstab, experiments};
use crate::state::{Store, use_store};
use crate::widgets::Icon;
use crate::words::{count, grouped};

#[component]
pub(super) fn Why(shown: &Shown) -> Html {
    let (store, node) = (use_store(), use_node_ref());
    let (name, scroller) =
        (shown.focus.as_ref().as_ref().map(|focus| focus.own.name.clone()), node.clone());
    use_effect_with(name, move |_| {
        scroller.cast::<Element>().into_iter().for_each(|it| it.set_scroll_top(0))
    });
    let Some(focus) = &*shown.focus else { return html! { <section class="column" /> } };
    let (own, explanation) = (&focus.own, &focus.explanation);
    let suspect = &explanation.suspect;
    let is_cleared = !focus.cleared_as.is_empty();
    let clear = |whole_row: bool| {
        let (store, focus) = (store.clone(), shown.focus.clone());
        move |_| focus.iter().for_each(|focus| toggle_cleared(&store, focus, whole_row))
    };
    let suspicious = matches!(explanation.class, Class::StronglyFailing | Class::WeaklyFailing);
    let noun = shown.summary.by.map_or("element", |by| by.name());
    html! {
        <section class="column" aria-label="Why this suspect">
            <div class="column-head">
                <span class="heading">{ format!("Why this {noun}") }</span>
                <button class="small" title="Clear or restore it" onclick={clear(false)}>
                    if is_cleared { { Icon::Undo }{ "Restore" } } else { { Icon::Check }{ "Clear" } }
                </button>
                if focus.row_keys.len() > 1 {
                    <button class="small" title="Clear the whole row of the list (x)" onclick={clear(true)}>
                        { format!("Clear all {}", focus.row_keys.len()) }
                    </button>
                }
            </div>
            <div class="why" ref={node} tabindex="0" role="group" aria-label="Evidence">
                <h2 aria-live="polite">{ &own.title }{ &own.lines }</h2>
                <p class="muted">
                    { format!("Rank {} of {}", ranks(own), grouped(shown.summary.elements)) }
                    if !own.context.is_empty() { { format!(" · {}", own.context) } }
                </p>
                <p class={classes!("conclusion", suspicious.then_some("suspicious"))}>
                    <b>{ &explanation.meaning }</b>
                    { format!(
                        "{} ran it, and {}.",
                        share(suspect.ef, suspect.nf, &format!("failing {}", suspect.counted()), true),
                        share(suspect.ep, suspect.np, &format!("passing {}", suspect.counted()), false),
                    ) }
                    if let Some(explains) = suspect.explains.as_ref().filter(|explains| explains.first > 0) {
                        { format!(" It explains {} that no higher suspect does.", count(explains.first, "failure")) }
                    }
                </p>
                if !suspect.reasons.is_empty() {
                    <ul aria-label="Reasons">
                        for reason in &suspect.reasons { <li>{ &reason.text }</li> }
                    </ul>
                }
                { crosstab::evidence(explanation) }
                { shown.failures.experiments.as_ref().map(|findings| experiments::on(&store, shown, findings, suspect)) }
                { tests(&store, focus, Verdict::Failed, suspect.ef) }
                { tests(&store, focus, Verdict::Passed, suspect.ep) }
                { tie(&store, focus) }
            </div>
        </section>
    }
}

/// `All 3 failing tests`, or `1 of 10 passing tests`.
fn share(ran: u32, others: u32, noun: &str, opens: bool) -> String {
    let text = match (ran, others) {
        (0, _) => format!("no {noun}"),
        (1, 0) => format!("the one {noun}"),
        (_, 0) => format!("all {}", count(ran, noun)),
        _ => format!("{} of {}", grouped(ran), count(ran + others, noun)),
    };
    if opens { text[..1].to_uppercase() + &text[1..] } else { text }
}

fn tests(store: &Store, focus: &Focus, verdict: Verdict, all: u32) -> Html {
    let listed: Vec<&(TestRow, String)> =
        focus.tests.iter().filter(|test| test.0.verdict == verdict).collect();
    let (title, flip, flipped) = match verdict {
        Verdict::Failed => ("Failing tests that ran it", "passed", Verdict::Passed),
        _ => ("Passing tests that ran it", "failed", Verdict::Failed),
    };
    if listed.is_empty() {
        return Html::default();
    }
    html! {
        <>
            <h3>{ title }</h3>
            <ul class="ran">
                for (test, message) in listed.iter().copied() {
                    <li>
                        <div class="test">
                            { test_name(test) }
                            <button class="quiet small muted" aria-label={format!("Ignore {}", test.name)}
                                onclick={judge(store, test).reform(|_| Verdict::Skipped)}>{ "Ignore" }</button>
                            <button class="quiet small muted" aria-label={format!("Flip to {flip}: {}", test.name)} title={format!("Count it as {flip}")}
                                onclick={judge(store, test).reform(move |_| flipped)}>{ "Flip" }</button>
                        </div>
                        if !message.is_empty() { <pre tabindex="0">{ message }</pre> }
                    </li>
                }
            </ul>
            // The count of cases does not say how many tests are not listed.
            if !focus.explanation.suspect.counts_cases { { and_more(all as usize - listed.len()) } }
        </>
    }
}

fn tie(store: &Store, focus: &Focus) -> Html {
    let others = focus.own.tie as usize - 1;
    let listed: usize = focus.mates.iter().map(|mate| mate.positions.len()).sum();
    html! {
        if others > 0 {
            <h3>{ format!("Tied with {}", count(others, "other")) }</h3>
            <ul class="mates">
                for mate in &focus.mates {
                    <li>
                        <button class="link" onclick={select(store, &mate.name)}>{ &mate.title }{ &mate.lines }</button>
                        <span class="muted">{ " " }{ &mate.context }</span>
                    </li>
                }
            </ul>
            { and_more(others - listed) }
        }
    }
}

fn and_more(more: usize) -> Html {
    html! { if more > 0 { <p class="note">{ format!("and {} more", grouped(more)) }</p> } }
}
