//! The Crosstab page: a Yew app that shows what the worker in `crosstab-wasm` works out.
//!
//! One module holds both. `boot.js` calls [`start`] in the window and [`serve`] in each worker.

mod browser;
mod compare;
mod evaluate;
mod layout;
mod locate;
mod shell;
mod state;
mod widgets;
mod words;

use wasm_bindgen::prelude::wasm_bindgen;

/// Draws the page in the element `#app`.
#[wasm_bindgen]
pub fn start() {
    browser::theme::restore();
    let root = browser::element("app").expect("index.html has #app");
    yew::Renderer::<shell::App>::with_root(root.into()).render();
}

/// Answers the page's requests, in a worker.
#[wasm_bindgen]
pub fn serve() {
    crosstab_wasm::worker::serve();
}

#[cfg(test)]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
