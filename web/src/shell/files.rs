//! Every file with what became of it, and each warning with its cure.

use std::rc::Rc;

use crosstab_analysis::{Problem, ProblemKind};
use crosstab_session::{Fate, FileRow, ask};
use yew::prelude::*;

use super::alerts::ways_on;
use crate::locate::view;
use crate::state::{Action, Handlers, Modal, OpenSession, SessionProps, Store, Target, use_store};
use crate::widgets::{self, Dialog, Icon, Picker, TextBox, Windowed, undo_buttons, use_answer};
use crate::words::count;

/// How many of the folders that were not opened are named.
const MOST_UNOPENED: usize = 20;

#[hook]
fn use_warnings(store: &Store, session: &OpenSession) -> (Rc<Vec<Problem>>, String) {
    let answer = use_answer(&session.engine, ask::Warnings(view(store)));
    (answer.value.filter(|_| answer.problem.is_none()).unwrap_or_default(), answer.busy.to_string())
}

#[component]
pub(super) fn FilesButton(SessionProps { session }: &SessionProps) -> Html {
    let store = use_store();
    let (problems, busy) = use_warnings(&store, session);
    let warnings = problems.iter().filter(|problem| problem.kind != ProblemKind::Note).count();
    let warnings = warnings + session.opened.bad.len();
    html! {
        <button id="files" class={classes!("quiet", (warnings > 0).then_some("warned"))} aria-busy={busy}
            title="The files and their warnings" onclick={store.open(Modal::Files)}>
            if warnings > 0 {
                { Icon::Warning }{ count(warnings, "warning") }
            } else {
                { Icon::File }{ "Files" }
                if !problems.is_empty() { <span class="tag">{ count(problems.len(), "note") }</span> }
            }
        </button>
    }
}

#[component]
pub(super) fn Files(SessionProps { session }: &SessionProps) -> Html {
    let store = use_store();
    let (problems, busy) = use_warnings(&store, session);
    let bad = session.opened.bad.iter().map(|bad| &bad.1);
    let problems: Vec<&Problem> = bad.chain(problems.iter()).collect();
    html! {
        <Dialog title="Files">
            <h3 aria-busy={busy}>{ if problems.is_empty() { "No warnings" } else { "Warnings" } }</h3>
            for problem in problems { <div class="warning-card">{ widgets::problem(problem) }</div> }
            <h3>{ "What was read as what" }</h3>
            <FileList session={session.clone()} />
        </Dialog>
    }
}

/// Stands in for a result while the files give none.
#[component]
pub(super) fn Lack(SessionProps { session }: &SessionProps) -> Html {
    let store = use_store();
    let Some(lack) = &session.opened.lack else { return Html::default() };
    let is_waiting = lack.kind == ProblemKind::Note;
    html! {
        <div class="view tests-prompt lack">
            <h1>{ if is_waiting { "Drop the rest" } else { "These files give no result" } }</h1>
            <div class={classes!("alert", (!is_waiting).then_some("error"))} role={if is_waiting { "status" } else { "alert" }}>
                <div>
                    { widgets::problem(lack) }
                    if let Some(name) = lack.file.as_ref().filter(|_| !is_waiting) {
                        <p class="actions">{ ways_on(&store, name, lack) }</p>
                    }
                </div>
            </div>
            <p class="muted">
                { format!("{} so far. The next drop is read together with what is here.", count(session.opened.files, "file")) }
            </p>
            <FileList session={session.clone()} />
        </div>
    }
}

#[component]
fn FileList(SessionProps { session }: &SessionProps) -> Html {
    let (store, search) = (use_store(), use_state(String::new));
    let (setter, drawer) = (search.setter(), store.clone());
    let unopened: Vec<&str> =
        session.files.unopened.iter().take(MOST_UNOPENED).map(String::as_str).collect();
    html! {
        <>
            <TextBox id="search-files" label="Search files" value={(*search).clone()} oninput={move |text| setter.set(text)} />
            <Windowed<ask::Inputs> engine={session.engine.clone()} label="Files" class="inputs" arrows=true
                list={ask::Inputs((*search).clone())} row_height=44.0 row={move |row| file_row(&drawer, row)}>
                <p class="blank">{ "No file matches." }</p>
            </Windowed<ask::Inputs>>
            if !unopened.is_empty() { <p class="note">{ format!("Not opened: {}", unopened.join(", ")) }</p> }
            <div class="actions">
                <Picker target={Target::Add} folder=true>{ "Add a folder" }</Picker>
                <Picker target={Target::Add}>{ "Add files" }</Picker>
                <button onclick={store.on(|_| Action::Close)}>{ "Close these files" }</button>
                { undo_buttons(&store) }
            </div>
        </>
    }
}

fn file_row(store: &Store, FileRow { name, fate, files, left_out }: FileRow) -> Html {
    let (class, text) = match fate {
        Some(Fate::Read(format)) => ("passed", format),
        Some(Fate::PassedOver) => ("muted", "passed over".into()),
        Some(Fate::Waiting(format)) => {
            ("muted", format.map_or("waiting".into(), |format| format + ", waiting"))
        }
        Some(Fate::LeftOut) => ("muted", "left out".into()),
        Some(Fate::Repeat(other)) => ("muted", format!("counted once, as {other}")),
        Some(Fate::Replaced) => ("muted", "replaced".into()),
        Some(Fate::Bad(problem)) => ("failed", format!("not counted: {}", problem.cause)),
        None if left_out > 0 => ("muted", format!("{}, {left_out} left out", count(files, "file"))),
        None => ("muted", count(files, "file")),
    };
    let (is_out, chosen) = (left_out == files, name.clone());
    let verb = if is_out { "Put back" } else { "Leave out" };
    html! {
        <div class={classes!("file-row", is_out.then_some("out"), name.ends_with('/').then_some("folder"))}>
            <code class="cut start-first" title={name.clone()}><bdi>{ &name }</bdi></code>
            <span class={classes!("cut", class)} title={text.clone()}>{ &text }</span>
            <button class="small" tabindex="-1" aria-label={format!("{verb} {name}")}
                onclick={store.on(move |_| Action::LeaveOut(chosen.clone(), !is_out))}>{ verb }</button>
        </div>
    }
}
