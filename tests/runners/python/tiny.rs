//! The small program of `support::tiny`, in Python.

use crate::support::tiny::{Tiny, tiny};

pub(crate) fn python() -> Tiny {
    let fee = r#"def total(a, b):
    return a + b


def label(n):
    word = "few"
    if total(n, 0) > 2:
        word = "many"
    return word


def unused(n):
    return n + 1
"#;
    let tests = r#"from fee import label, total
def test_total(): assert total(2, 3) == 5
def test_few(): assert label(2) == "few"
def test_many(): assert label(3) == "many"
"#;
    tiny(&[("fee.py", fee), ("test_fee.py", tests)], "-- pytest -q -p no:cacheprovider")
}
