//! What is there: the selected element's file, with heat, counts and values beside each line.

use crosstab_session::{Line, LineNote, ask};
use yew::prelude::*;

use super::call;
use super::shown::Shown;
use crate::state::{Action, Store, use_store};
use crate::widgets::{Windowed, code, heat_bar, heat_class, use_answer};

#[component]
pub(super) fn Source(shown: &Shown) -> Html {
    let store = use_store();
    let chosen = call::chosen(&store.route, shown.focus.as_ref().as_ref());
    let answer = use_answer(&shown.engine, ask::Values(shown.view.clone(), chosen));
    let Some(focus) = &*shown.focus else { return Html::default() };
    let Some(file) = &focus.file else {
        return html! { <p class="blank">{ "The input gives this element no place in a source file." }</p> };
    };
    let digits = |number: u32| number.to_string().len();
    let widths = format!(
        "--digits:{}ch;--line-digits:{}ch",
        digits(shown.summary.failed.max(shown.summary.passed)).max(2),
        digits(file.last_line).max(4),
    );
    let (current, has_text) = (focus.explanation.suspect.line.unwrap_or(0), file.has_text);
    // The last answer stays until the next, and may be of another file.
    let values = answer.value.filter(|_| answer.problem.is_none());
    let values = values.and_then(|it| (*it).clone()).filter(|it| it.file == file.path);
    let bar = values.as_ref().map(|values| call::bar(&store, values, current));
    let notes = values.map(|values| values.notes).unwrap_or_default();
    html! {
        <div class="view" style={widths} aria-busy={answer.busy.to_string()}>
            { bar }
            if !has_text {
                <p class="alert">{ "No source for this file. Drop its folder here to see the code." }</p>
            } else if file.too_short {
                <p class="alert warning">{ "The coverage runs past the end of this file, so it is of another version." }</p>
            }
            <div class="line legend">
                <span class="gutter">
                    <span class="number">{ "line" }</span>
                    <span class="failed"><abbr title="Failing tests that ran the line">{ "ef" }</abbr></span>
                    <span class="passed"><abbr title="Passing tests that ran the line">{ "ep" }</abbr></span>
                    <span class="heat" />
                </span>
                <span class="cut">{ "failing and passing tests that ran it" }</span>
            </div>
            <Windowed<ask::Lines> engine={shown.engine.clone()} label="Source" class="source" row_height=22.0 margin=5.0
                list={ask::Lines(shown.view.clone(), file.path.clone(), store.edits().cleared)}
                reveal={(file.row, focus.own.name.clone())}
                row={move |row: Line| line(&store, notes.get(&row.number), row, current, has_text)} />
        </div>
    }
}

fn line(store: &Store, note: Option<&LineNote>, line: Line, current: u32, has_text: bool) -> Html {
    let number = html! { <span class="number">{ line.number }</span> };
    let text = match &line.text {
        Some(pieces) => code(pieces),
        None if has_text => {
            html! { <code class="token-comment">{ "past the end of the file" }</code> }
        }
        None => {
            html! { <code class="muted">{ line.ranked.as_ref().map(|ranked| &ranked.function) }</code> }
        }
    };
    let note = note.map(
        |note| html! { <span class="values" title={note.all.join("\n")}>{ &note.brief }</span> },
    );
    let Some(ranked) = &line.ranked else {
        return html! {
            <div class="line"><span class="gutter">{ number }<span /><span /><span class="heat" /></span>{ text }{ note }</div>
        };
    };
    let is_current = line.number == current;
    let class = classes!(
        "line",
        "ranked",
        heat_class(ranked.heat.heat),
        is_current.then_some("current"),
        ranked.is_cleared.then_some("cleared")
    );
    let (dispatcher, name) = (store.dispatcher(), ranked.name.clone());
    let onclick = move |_| {
        let name = name.clone();
        dispatcher.dispatch(Action::go(|route| route.at = name));
    };
    let title = format!(
        "Rank {}: {} failing and {} passing tests or cases ran it",
        ranked.heat.rank, ranked.heat.ef, ranked.heat.ep
    );
    html! {
        <div {class} {onclick}>
            // Keyboard users select through the list, so these are not tab stops.
            <button class="gutter" tabindex="-1" {title}>
                { number }
                <span class={(ranked.heat.ef > 0).then_some("failed")}>{ ranked.heat.ef }</span>
                <span class={(ranked.heat.ep > 0).then_some("passed")}>{ ranked.heat.ep }</span>
                <span class="heat">{ heat_bar(ranked.heat.heat) }</span>
            </button>
            { text }
            { note }
            for mark in &ranked.marks { <span class="tag failed">{ mark }</span> }
        </div>
    }
}
