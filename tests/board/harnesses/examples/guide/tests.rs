//! The tests that the guide's loop runs.

type Test = (&'static str, fn() -> bool);

pub const TESTS: [Test; 3] = [
    ("flat", || gauge::percent(gauge::channel(0)) == Ok(0)),
    ("half", || gauge::percent(gauge::channel(1)) == Ok(50)),
    ("full", || gauge::percent(gauge::channel(2)) == Ok(100)),
];
