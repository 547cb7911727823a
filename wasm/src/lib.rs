//! The JavaScript API of Crosstab, which tells you which lines to read first when tests fail.
//!
//! `wasm-pack build wasm` makes a typed package of this crate. A [`Session`] takes files in chunks
//! and gives the same reports as the command's JSON:
//!
//! ```js
//! import { Session } from "crosstab-wasm";
//!
//! const session = new Session();
//! const table = "test,a.c:1,a.c:2,result\nsum,1,0,pass\nproduct,1,1,fail\n";
//! session.append("runs.csv", new TextEncoder().encode(table));
//! console.log(session.locate({ top: 1 }).suspects[0].element); // a.c:2
//! session.free();
//! ```
//!
//! `examples/rank.mjs` is a whole program.

#[cfg(feature = "api")]
mod session;
#[cfg(feature = "worker")]
#[doc(hidden)]
pub mod worker;

#[cfg(feature = "api")]
pub use session::Session;

#[cfg(test)]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
