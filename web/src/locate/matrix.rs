//! The coverage matrix: the suspects around the selection against the tests, failures first.

use crosstab_session::ask;
use web_sys::Element;
use yew::prelude::*;

use super::shown::{Shown, list_filter, select};
use crate::state::use_store;
use crate::widgets::use_answer;
use crate::words::count;

const CELL: usize = 20;
/// Parts the failing tests from the passing ones.
const GAP: usize = 10;
const NAMES_HEIGHT: usize = 150;
const LONGEST_NAME: usize = 26;

#[component]
pub(super) fn Matrix(shown: &Shown) -> Html {
    let store = use_store();
    let row = shown.focus.as_ref().as_ref().and_then(|focus| focus.row).unwrap_or(0);
    let answer =
        use_answer(&shown.engine, ask::Matrix(shown.view.clone(), list_filter(&store), row));
    let node = use_node_ref();
    use_effect_with((node.clone(), row, answer.busy), |(node, ..)| {
        node.cast().and_then(reveal).unwrap_or_default()
    });
    let grid = answer.value.unwrap_or_default();
    let selected = shown.position();
    let left = |test: usize| test * CELL + if test < grid.failed { 0 } else { GAP };
    let width = (left(grid.tests.len()) + NAMES_HEIGHT * 2 / 3).to_string();
    let names = grid.tests.iter().enumerate().map(|(test, name)| {
        let (class, sign) = if test < grid.failed { ("failed", '✕') } else { ("passed", '✓') };
        let place = format!("translate({} {}) rotate(-55)", left(test) + CELL * 2 / 3, NAMES_HEIGHT - 6);
        html! { <text {class} transform={place}><title>{ name }</title>{ format!("{sign} {}", ending(name)) }</text> }
    });
    let rows = grid.rows.iter().map(|(row, ran)| {
        // One path for each kind of mark keeps the drawing small.
        let marks = |failed: bool, did_run: bool, shape: &str| -> String {
            let tests = (0..ran.len()).filter(|&test| (test < grid.failed) == failed && ran[test] == did_run);
            tests.map(|test| format!("M{} 12{shape}", left(test) + CELL / 2)).collect()
        };
        let idle = [true, false].map(|failed| marks(failed, false, "m-2-2h4v4h-4z")).concat();
        let ran_in = |tests: &[bool]| tests.iter().filter(|ran| **ran).count();
        let (failing, passing) = ran.split_at(grid.failed);
        let label = format!("Run by {} failing and {} passing of these tests", ran_in(failing), ran_in(passing));
        let current = selected.is_some_and(|position| row.positions.contains(&position));
        html! {
            <div class="matrix-row">
                <button tabindex="-1" title={row.name.clone()} aria-current={current.then_some("true")} onclick={select(&store, &row.name)}>
                    { super::list::place(row) }
                </button>
                <svg width={width.clone()} height="24" role="img" aria-label={label}>
                    <path class="failed" d={marks(true, true, "m-8-8h16v16h-16z")} />
                    <path class="passed" d={marks(false, true, "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0")} />
                    <path class="idle" d={idle} />
                </svg>
            </div>
        }
    });
    html! {
        <>
            <div class="matrix" ref={node} tabindex="0" role="group" aria-label="Matrix" aria-busy={answer.busy.to_string()}>
                <div class="matrix-row names">
                    <span />
                    <svg width={width.clone()} height={NAMES_HEIGHT.to_string()}>{ for names }</svg>
                </div>
                { for rows }
            </div>
            <p class="column-foot">
                <span class="failed">{ "■" }</span>{ " A failing test ran it. " }
                <span class="passed">{ "●" }</span>{ " A passing test did. " }
                if grid.omitted > 0 {
                    { format!("{} left out.", count(grid.omitted, "more test")) }
                }
            </p>
        </>
    }
}

/// Scrolls the selected row into sight, below the names.
fn reveal(matrix: Element) -> Option<()> {
    let row = matrix.query_selector("[aria-current]").ok()??.get_bounding_client_rect();
    let frame = matrix.get_bounding_client_rect();
    let (above, below) = (
        row.top() - frame.top() - NAMES_HEIGHT as f64,
        row.bottom() + row.height() - frame.bottom(),
    );
    matrix.set_scroll_top(matrix.scroll_top() + (above.min(0.0) + below.max(0.0)).round() as i32);
    Some(())
}

/// The end of a test's name, which is what tells it from its neighbours.
fn ending(name: &str) -> String {
    match name.char_indices().rev().nth(LONGEST_NAME - 1) {
        Some((at, _)) if at > 0 => format!("…{}", &name[at..]),
        _ => name.to_owned(),
    }
}
