//! Where do I look: the ranking, with ties as blocks and consecutive lines folded.

use crosstab_session::{Row, ask};
use yew::prelude::*;

use super::shown::{Shown, list_filter, restore, select};
use crate::state::{Handlers, Modal, Store, use_store};
use crate::widgets::{TextBox, Windowed, heat_bar, use_answer};
use crate::words::{count, grouped, short};

#[component]
pub(super) fn Suspects(shown: &Shown) -> Html {
    let store = use_store();
    let (summary, filter) = (&shown.summary, list_filter(&store));
    let focus = shown.focus.as_ref().as_ref();
    let reveal = focus.and_then(|focus| Some((focus.row?, focus.own.name.clone())));
    let (selected, drawer) = (shown.position(), store.clone());
    let search =
        store.typed("search", |route, text| (route.search, route.at) = (text, String::new()));
    let by_path = store.typed("path", |route, text| (route.path, route.at) = (text, String::new()));
    let cleared =
        use_answer(&shown.engine, ask::Cleared(shown.view.clone(), filter.cleared.clone()));
    let (busy, rows) = (cleared.busy.to_string(), cleared.value.unwrap_or_default());
    let cleared: usize = rows.iter().map(|(row, _)| row.positions.len()).sum();
    let keys = rows.iter().flat_map(|(_, keys)| keys.clone()).collect();
    html! {
        <section class="column side" aria-label="Suspects">
            <div class="column-head">
                <TextBox id="search" label="Search" value={store.route.search.clone()} oninput={search} />
                <TextBox id="path" label="Filter by path" value={store.route.path.clone()} oninput={by_path} />
            </div>
            if summary.refusal.is_none() {
                <Windowed<ask::Suspects> engine={shown.engine.clone()} label="Ranking" class="ranking" row_height=50.0
                    list={ask::Suspects(shown.view.clone(), filter)} {reveal}
                    row={move |row| suspect(&drawer, row, selected)}>
                    <p class="blank">{ "Nothing is left to show. Change the search, or restore what you cleared." }</p>
                </Windowed<ask::Suspects>>
                <p class="column-foot" aria-busy={busy}>
                    { format!("{} ranked", count(summary.elements, summary.by.map_or("element", |by| by.name()))) }
                    if summary.test_code > 0 {
                        { format!(" · {} of test code hidden", grouped(summary.test_code)) }
                    }
                    if cleared > 0 {
                        { " · " }
                        <button class="link" title="List them (c)" onclick={store.open(Modal::Cleared)}>
                            { format!("{} cleared", grouped(cleared)) }
                        </button>
                        { " · " }
                        <button class="link" onclick={restore(&store, keys)}>{ "Restore all" }</button>
                    }
                    if summary.lapsed > 0 {
                        { format!(" · {} no test here", if summary.lapsed == 1 { "1 edit names".into() } else { format!("{} edits name", summary.lapsed) }) }
                    }
                </p>
            }
        </section>
    }
}

/// `pricing.py` and `:36–39`. When room is short, the name is cut and the line numbers are kept.
pub(super) fn place(row: &Row) -> Html {
    html! { <b class="place"><b class="cut">{ &row.title }</b><span>{ &row.lines }</span></b> }
}

fn suspect(store: &Store, row: Row, selected: Option<usize>) -> Html {
    let current = selected.is_some_and(|position| row.positions.contains(&position));
    let last = row.rank + row.tie - 1;
    html! {
        <button class={classes!("row", "suspect", row.continues_tie.then_some("tied"))} title={row.name.clone()}
            tabindex="-1" aria-current={current.then_some("true")} onclick={select(store, &row.name)}>
            <span class="rank">
                <span class={row.continues_tie.then_some("unseen")}>
                    { grouped(row.rank) }
                    if last > row.rank { <wbr />{ format!("–\u{2060}{}", grouped(last)) } }
                </span>
            </span>
            <span class="title">
                { place(&row) }
                for mark in &row.marks { <span class="tag failed">{ mark }</span> }
            </span>
            <span class="score">{ row.score.map(|score| short(score.0)) }</span>
            <span class="detail cut">
                <span class="context">{ &row.context }</span>
                if !row.context.is_empty() && !row.code.is_empty() { { " · " } }
                <code>{ &row.code }</code>
            </span>
            <span class="heat-bar">{ heat_bar(row.heat) }</span>
        </button>
    }
}
