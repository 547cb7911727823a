//! The tests, with verdicts that the user can change.

use std::rc::Rc;

use crosstab_analysis::{Problem, ProblemKind, Verdict};
use crosstab_session::{TestRow, ask};
use yew::prelude::*;

use super::shown::view;
use crate::browser;
use crate::shell::keys::use_window_event;
use crate::state::{Action, Handlers, OpenSession, SessionProps, Store, Target, use_store};
use crate::widgets::{Dialog, Picker, TextBox, Windowed, segments, verdict};

/// A handler that gives a test a verdict.
pub(super) fn judge(store: &Store, test: &TestRow) -> Callback<Verdict> {
    let (name, original) = (test.key.clone(), test.original);
    store.on(move |verdict| {
        let name = name.clone();
        Action::edit(move |edits| {
            if verdict == original {
                edits.verdicts.remove(&name);
            } else {
                edits.verdicts.insert(name, verdict);
            }
        })
    })
}

/// A test's verdict and name. A long name is cut at its start, since the end tells tests apart.
pub(super) fn test_name(test: &TestRow) -> Html {
    html! {
        <>
            { verdict(test.verdict) }
            <span class="name cut start-first" title={test.name.clone()}><bdi>{ &test.name }</bdi></span>
            if test.verdict != test.original && test.original != Verdict::Unknown {
                <span class="tag">{ "edited" }</span>
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
struct ListProps {
    session: Rc<OpenSession>,
    row: Callback<TestRow, Html>,
    #[prop_or(36.0)]
    row_height: f64,
}

#[component]
fn TestList(props: &ListProps) -> Html {
    let (store, search) = (use_store(), use_state(String::new));
    let setter = search.setter();
    html! {
        <>
            <TextBox id="search-tests" label="Search tests" value={(*search).clone()}
                oninput={move |text| setter.set(text)} />
            <Windowed<ask::Tests> engine={props.session.engine.clone()} label="Tests" class="tests" row_height={props.row_height}
                list={ask::Tests(view(&store), (*search).clone())} row={props.row.clone()}>
                <p class="blank">{ "No test matches." }</p>
            </Windowed<ask::Tests>>
        </>
    }
}

#[component]
pub(crate) fn TestsDialog(SessionProps { session }: &SessionProps) -> Html {
    let (store, redraw) = (use_store(), use_force_update());
    use_window_event("resize", move |_: &Event| redraw.force_update());
    // There the name gets lines of its own, above the buttons.
    let is_narrow = browser::width() <= 680.0;
    let row = move |test: TestRow| {
        let options = [
            (Verdict::Failed, "Failed"),
            (Verdict::Passed, "Passed"),
            (Verdict::Skipped, "Ignore"),
        ];
        html! {
            <div class={classes!("test", is_narrow.then_some("stacked"))}>
                { test_name(&test) }
                { segments(&test.name, options, &test.verdict, judge(&store, &test)) }
            </div>
        }
    };
    html! {
        <Dialog title="Tests">
            <p class="muted">{ "Ignore a flaky test, or flip a verdict. The ranking follows, and Undo takes it back." }</p>
            <TestList session={session.clone()} {row} row_height={if is_narrow { 76.0 } else { 36.0 }} />
        </Dialog>
    }
}

#[derive(Properties, PartialEq)]
pub(super) struct AskProps {
    pub session: Rc<OpenSession>,
    pub why: Problem,
}

/// Stands in for the ranking while no test is known to have failed.
#[component]
pub(super) fn AskForVerdicts(AskProps { session, why }: &AskProps) -> Html {
    let store = use_store();
    let ticked = use_state(Vec::<String>::new);
    let state = ticked.clone();
    let row = move |test: TestRow| {
        let (ticked, name, checked) = (state.clone(), test.key.clone(), state.contains(&test.key));
        let onchange = move |_| {
            let others = ticked.iter().filter(|other| **other != name).cloned();
            ticked.set(others.chain((!checked).then(|| name.clone())).collect());
        };
        html! {
            <label class="test">
                <input type="checkbox" {checked} {onchange} /><span class="name cut">{ test.name }</span>
            </label>
        }
    };
    let disabled = ticked.is_empty();
    let onclick = store.on(move |_| {
        let failed: Vec<_> = ticked.iter().map(|name| (name.clone(), Verdict::Failed)).collect();
        Action::edit(|edits| edits.verdicts.extend(failed))
    });
    let (title, text) = if why.kind == ProblemKind::NoVerdicts {
        (
            "Which tests failed?",
            "There is coverage, but no results. Drop or paste them (JUnit XML, TAP, \
          or the output of go test, cargo test or Jest), or tick the failing tests. The others count as passed.",
        )
    } else {
        (
            "No test failed",
            "So there is nothing to locate. If a test should count as failed, tick it.",
        )
    };
    html! {
        <div class="view tests-prompt">
            <h1>{ title }</h1>
            <p class="muted">{ text }</p>
            <TestList session={session.clone()} {row} />
            <div class="actions">
                <button class="primary" {disabled} {onclick}>{ "Rank with these failures" }</button>
                <Picker target={Target::Add}>{ "Choose a results file" }</Picker>
            </div>
        </div>
    }
}
