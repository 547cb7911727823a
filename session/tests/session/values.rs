//! Recorded calls, as the page and the editor ask for them.

use crosstab_session::{CallChoice, Values, View, ask};

use crate::{dropped, open, set_of};

const FAILING: &str = "test_stats.py::test_above_zero";

fn values(function: &str, line: u32, test: &str, number: Option<u64>) -> Option<Values> {
    let mut session = open(&set_of([dropped("tests/fixtures/xtab/loop-v1.xtab")]));
    let (file, function) = ("stats.py".into(), function.into());
    let choice = CallChoice { file, function, line, test: test.into(), number };
    session.ask(&ask::Values(View::default(), choice)).unwrap()
}

#[test]
fn the_call_that_why_shows_comes_first_and_a_loop_shows_its_last_round() {
    let shown = values("largest", 4, "", None).unwrap();
    assert_eq!((&*shown.test, shown.number, shown.line), (FAILING, 2, 1));
    assert_eq!(shown.signature, "largest(numbers=[-2, -4, -6, -8, -9])");
    assert_eq!(shown.notes[&3].brief, "last of 5: number = -9");
    assert_eq!(shown.notes[&3].all[0], "number = -2");
    assert_eq!(shown.notes[&6].brief, "returned 0");
    assert!(!shown.notes.contains_key(&5));
}

#[test]
fn another_test_or_call_can_be_chosen_and_a_choice_that_is_gone_gives_way() {
    let returned =
        |test, number| values("largest", 4, test, number).unwrap().notes[&6].brief.clone();
    assert_eq!(returned(FAILING, Some(1)), "returned 9");
    assert_eq!(returned("test_stats.py::test_around_zero", Some(1)), "returned 3");
    assert_eq!(returned(FAILING, Some(7)), "returned 0");
    assert_eq!(returned("gone", Some(1)), "returned 0");
    assert!(values("smallest", 4, "", None).is_none() && values("spread", 4, "", None).is_none());
}
