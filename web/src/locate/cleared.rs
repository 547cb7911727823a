//! The suspects that were cleared, and the ways to put them back.

use crosstab_session::ask;
use yew::prelude::*;

use super::list::place;
use super::shown::{restore, view};
use crate::state::{SessionProps, use_store};
use crate::widgets::{Dialog, use_answer};

#[component]
pub(crate) fn ClearedDialog(SessionProps { session }: &SessionProps) -> Html {
    let store = use_store();
    let answer = use_answer(&session.engine, ask::Cleared(view(&store), store.edits().cleared));
    let rows = answer.value.unwrap_or_default();
    html! {
        <Dialog title="Cleared suspects">
            <ul class="cleared-rows" aria-busy={answer.busy.to_string()}>
                // With no keys, the focus stays in its place and so passes to the next row.
                for (row, keys) in rows.iter() {
                    <li>
                        { place(row) }
                        <code class="cut muted">{ if row.code.is_empty() { &row.context } else { &row.code } }</code>
                        <button class="small" aria-label={format!("Restore {}{}", row.title, row.lines)}
                            onclick={restore(&store, keys.clone())}>{ "Restore" }</button>
                    </li>
                }
            </ul>
            if rows.is_empty() && !answer.busy { <p class="blank">{ "No suspect of this ranking is cleared." }</p> }
        </Dialog>
    }
}
