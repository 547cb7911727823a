//! The treemap: files and their functions, sized by their lines and coloured by suspicion.

use crosstab_session::{Tile, ask};
use yew::prelude::*;

use super::shown::{Shown, select};
use crate::layout::treemap::{Rect, tiles};
use crate::state::{Store, use_store};
use crate::widgets::{heat_class, use_answer, use_size};
use crate::words::{count, grouped, split_path};

const HEADING: f64 = 22.0;
/// A file with less room than this for each function is drawn as one tile.
const SMALLEST_AREA: f64 = 150.0;
/// The least shares of their space that the most suspect tiles get, so that their names can be read.
const LEAST_SHARES: [f64; 3] = [0.15, 0.08, 0.05];

/// The weights of tiles that come from the most suspect down.
fn weights<'a>(tiles: impl Iterator<Item = &'a Tile> + Clone) -> Vec<f64> {
    let all: f64 = tiles.clone().map(|tile| tile.size as f64).sum();
    let least = |at: usize, tile: &Tile| {
        LEAST_SHARES.get(at).filter(|_| tile.heat > 0.0).map_or(0.0, |share| share * all)
    };
    tiles.enumerate().map(|(at, tile)| least(at, tile).max(tile.size as f64)).collect()
}

#[component]
pub(super) fn Map(shown: &Shown) -> Html {
    let (store, node) = (use_store(), use_node_ref());
    let (width, height) = use_size(&node);
    let answer = use_answer(&shown.engine, ask::Map(shown.view.clone()));
    let code_map = answer.value.unwrap_or_default();
    let selected = shown.focus.as_ref().as_ref().map(|focus| &focus.explanation.suspect);
    let function_in = |file: &Tile| {
        let here = selected.filter(|suspect| suspect.file.as_ref() == Some(&file.name));
        here.map(|suspect| suspect.function.as_deref().unwrap_or_default())
    };
    let sizes = weights(code_map.files.iter().map(|file| &file.0));
    let places = tiles(&sizes, Rect { width, height, ..Rect::default() });
    html! {
        <>
            <div class="treemap" ref={node} tabindex="-1" aria-busy={answer.busy.to_string()}>
                for ((whole, parts), place) in code_map.files.iter().zip(places) {
                    { file(&store, whole, parts, place, function_in(whole)) }
                }
                if code_map.files.is_empty() && !answer.busy {
                    <p class="blank">{ "The input names no source files." }</p>
                }
            </div>
            <p class="column-foot">
                { "Area shows how much code, with the top suspects enlarged. Colour and # show its best rank: cold" }
                <span class="ramp">for step in 0..=5 { <i class={format!("heat-{step}")} /> }</span>
                { "hot." }
                if code_map.omitted > 0 { { format!(" {} left out.", count(code_map.omitted, "colder file")) } }
            </p>
        </>
    }
}

/// `selected` is the function with the selection, if that is in this file.
fn file(store: &Store, whole: &Tile, parts: &[Tile], place: Rect, selected: Option<&str>) -> Html {
    let name = split_path(&whole.name).1;
    let inside = Rect {
        x: place.x + 2.0,
        y: place.y + HEADING,
        width: place.width - 4.0,
        height: place.height - HEADING - 2.0,
    };
    let cramped = inside.width < 48.0 || inside.height < 20.0;
    let places = tiles(&weights(parts.iter()), inside);
    let hides_best =
        whole.heat > 0.0 && places.first().is_some_and(|best| !has_room_for_name(*best));
    if parts.is_empty()
        || cramped
        || hides_best
        || inside.width * inside.height < SMALLEST_AREA * parts.len() as f64
    {
        return tile(store, whole, name, place, selected.is_some());
    }
    html! {
        <>
            <div class="file cut" style={place.style()} title={whole.name.clone()}>{ name }</div>
            for (part, place) in parts.iter().zip(places) {
                { tile(store, part, if part.name.is_empty() { "(top level)" } else { &part.name }, place, selected == Some(&part.name)) }
            }
        </>
    }
}

fn has_room_for_name(place: Rect) -> bool {
    place.width > 44.0 && place.height > 22.0
}

fn tile(store: &Store, tile: &Tile, name: &str, place: Rect, is_selected: bool) -> Html {
    let title = format!(
        "{}: best rank {}",
        if tile.name.is_empty() { name } else { &tile.name },
        grouped(tile.rank)
    );
    let onclick = select(store, &tile.best);
    html! {
        <button class={heat_class(tile.heat)} style={place.style()} {title} {onclick}
            tabindex="-1" aria-current={is_selected.then_some("true")}>
            if has_room_for_name(place) {
                <span class="cut">
                    { name }
                    if place.height > 40.0 { <small>{ format!("#{}", grouped(tile.rank)) }</small> }
                </span>
            }
        </button>
    }
}
