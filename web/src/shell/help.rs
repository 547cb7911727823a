//! How to read the page, and its keys.

use yew::prelude::*;

use crate::widgets::Dialog;

const KEYS: [(&[&str], &str); 11] = [
    (&["j", "↓"], "Next suspect, or next test in Compare"),
    (&["k", "↑"], "Previous one"),
    (&["/"], "Search"),
    (&["Esc"], "Empty a search box or filter, and leave it"),
    (&["x"], "Clear the selected suspect, or restore it"),
    (&["c"], "The cleared suspects, to restore some"),
    (&["u", "U"], "Undo or redo an edit, a drop or a removal"),
    (&["1", "2", "3"], "Source, map, matrix"),
    (&["t"], "The tests and their verdicts"),
    (&["d"], "Light or dark"),
    (&["?"], "This help"),
];

const WORDS: [(&str, &str); 4] = [
    (
        "Rank",
        "Read from the top. A line ranks high when failing tests ran it and passing tests did not.",
    ),
    (
        "Tie",
        "Lines with one score share a range of ranks, such as 1–4, and are listed in source order.",
    ),
    ("ef, ep", "How many failing tests, and how many passing tests, ran a line."),
    (
        "Crosstab",
        "The tests counted by verdict and by whether they ran the line, beside what chance would give.",
    ),
];

#[component]
pub(crate) fn Help() -> Html {
    html! {
        <Dialog title="Help">
            <h3>{ "Reading a ranking" }</h3>
            <dl class="terms">
                for (word, meaning) in WORDS {
                    <dt>{ word }</dt><dd>{ meaning }</dd>
                }
            </dl>
            <h3>{ "Keys" }</h3>
            <dl class="terms">
                for (keys, effect) in KEYS {
                    <dt>for key in keys { <kbd>{ *key }</kbd> }</dt><dd>{ effect }</dd>
                }
            </dl>
            <p class="muted">{ concat!("Crosstab ", env!("CARGO_PKG_VERSION"), ". MIT or Apache-2.0.") }</p>
        </Dialog>
    }
}
