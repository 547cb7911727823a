//! Both versions of a file: side by side, or where there is no room for that, as a unified diff.

use std::ops::Range;

use crosstab_session::{LinePair, Pieces, ask};
use yew::prelude::*;

use crate::browser::engine::Engine;
use crate::widgets::{Windowed, code, use_size};

/// A generous width of one character of code in pixels, and how many of them a line's number takes.
const CHARACTER: f64 = 7.8;
const GUTTER: usize = 11;
/// With less room than this many characters on a side, the versions are stacked.
const FEWEST_COLUMNS: usize = 36;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub engine: Engine,
    pub pair: String,
    /// The file, and the row to point out.
    pub shown_row: Option<(String, usize)>,
    pub stacked_row: usize,
}

#[component]
pub(super) fn Sources(Props { engine, pair, shown_row, stacked_row }: &Props) -> Html {
    let node = use_node_ref();
    let width = use_size(&node).0;
    let columns = ((width / 2.0 / CHARACTER) as usize).saturating_sub(GUTTER);
    let is_stacked = columns < FEWEST_COLUMNS;
    html! {
        <div class={classes!("view", is_stacked.then_some("unified"))} ref={node} aria-busy={(width == 0.0).to_string()}>
            if let Some((path, current)) = shown_row.clone() {
                if !is_stacked {
                    <div class="line legend line-pair"><span class="cut">{ "Before" }</span><span class="cut">{ "After" }</span></div>
                }
                <Windowed<ask::LinePairs> engine={engine.clone()} label="Both sources" class="sides"
                    row_height=22.0 margin=4.0 list={ask::LinePairs(pair.clone(), path.clone(), is_stacked)}
                    reveal={(if is_stacked { *stacked_row } else { current }, path)}
                    row={move |row| line_pair(row, current, if is_stacked { usize::MAX } else { columns })} />
            } else {
                <p class="blank">{ "No file to show. Drop each version's sources, if they are not here yet." }</p>
            }
        </div>
    }
}

/// These characters of a line.
fn part(pieces: &Pieces, range: Range<usize>) -> Html {
    let mut end = 0;
    let cut = pieces.iter().map(|(colour, text)| {
        let start = end;
        end += text.chars().count();
        let own = text.chars().take(range.end.saturating_sub(start));
        (*colour, own.skip(range.start.saturating_sub(start)).collect::<String>())
    });
    code(&cut.filter(|piece| !piece.1.is_empty()).collect())
}

/// A line with its edit marked. Its start is left off if the edit would not be in sight otherwise.
fn edited(pieces: &Pieces, edits: &[Range<usize>; 2], side: usize, columns: usize) -> Html {
    let Range { start, end } = edits[side];
    let tabs: usize = pieces.iter().map(|piece| piece.1.matches('\t').count()).sum();
    let fits = edits[0].end.max(edits[1].end) + 3 * tabs < columns;
    let first = if fits { 0 } else { start.saturating_sub(columns / 3) };
    html! {
        <span class="cut edited">
            if first > 0 { <span class="muted">{ "…" }</span> }
            { part(pieces, first..start) }<mark>{ part(pieces, start..end) }</mark>{ part(pieces, end..usize::MAX) }
        </span>
    }
}

fn line_pair(row: LinePair, current: usize, columns: usize) -> Html {
    let looks = [("removed", "−"), ("added", "+")];
    let sides = row.sides.iter().zip(looks).enumerate().map(|(side, (line, (class, sign)))| {
        let Some((number, pieces)) = line else { return html! { <div class="absent" /> } };
        let whole: String = pieces.iter().map(|piece| &*piece.1).collect();
        html! {
            <div class={row.changed.then_some(class)} title={whole}>
                <span class="number">{ number }</span>
                <span class="sign">{ row.changed.then_some(sign) }</span>
                { row.edit.as_ref().map_or_else(|| code(pieces), |edits| edited(pieces, edits, side, columns)) }
            </div>
        }
    });
    html! {
        <div class={classes!("line", "line-pair", (row.row == current).then_some("current"))}>
            { for sides }
            if let Some(rank) = row.rank {
                <span class="tag failed" title="Its rank among the changed counts">{ format!("#{rank}") }</span>
            }
        </div>
    }
}
