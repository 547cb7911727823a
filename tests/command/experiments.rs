//! A pack's experiments, as the commands read them. `tests/runners/python/experiments.rs` makes real ones.

use crosstab_analysis::experiments::Experiments;
use crosstab_analysis::{Dataset, Input, Pack};
use serde_json::{Value, json};

use crate::support::{Scratch, crosstab, fixture};

const SAMPLE: &str = "xtab/experiments-v1.xtab";

fn read(bytes: Vec<u8>) -> Dataset {
    Dataset::read(vec![Input::from_bytes("pack", bytes)], &Default::default()).unwrap()
}

fn sample() -> Dataset {
    read(std::fs::read(fixture(SAMPLE)).unwrap())
}

#[test]
fn the_sample_pack_opens_whole_and_packs_again() {
    let done = Scratch::new().crosstab(&["why", &fixture(SAMPLE), "-f", "json"]).exits(1);
    let found = &serde_json::from_str::<Value>(&done.stdout).unwrap()["experiments"];
    let hunk = json!({"file": "shop.py", "line": 3,
        "removed": ["    if size >= 10:"], "added": ["    if size > 10:"]});
    assert_eq!(found["search"]["culprits"][0]["hunks"], json!([hunk]));
    assert_eq!((&found["mutants"], &found["helped"]), (&json!(20), &json!(8)));
    assert_eq!(found["leads"][0]["added"], hunk["removed"]);

    let data = sample();
    assert_eq!(data.experiments().passed_alone.len(), 1);
    assert_eq!(read(Pack::of(&data).unwrap()).experiments(), data.experiments());
}

#[test]
fn metallaxis_and_muse_by_hand() {
    let scores = |method: &str| {
        let ignored = ["--ignore", "*test_unlucky"];
        let ranked = ["locate", &fixture(SAMPLE), "-m", method, "-f", "csv", "--top", "4"];
        let rows = crosstab(&[&ranked[..], &ignored].concat()).rows();
        Vec::from_iter(rows.iter().map(|row| format!("{} {:.4}", row["line"], row["score"])))
    };
    // One test fails. The best mutant of each line kills it, and 0, 1 and 2 passing tests.
    assert_eq!(scores("metallaxis"), ["3 1", "5 0.70", "2 0.57", "1 "]);
    // Line 3's mutants cure 7 and break 7, and line 5's cure 1 and break 1.
    assert_eq!(scores("muse"), ["2 0", "3 0", "5 0", "1 "]);
}

#[test]
fn an_edit_s_text_stays_text() {
    let mut data = sample();
    let mut experiments: Experiments = data.experiments().clone();
    let hunk = &mut experiments.search.as_mut().unwrap().culprits[0].hunks[0];
    hunk.added = vec!["\x1b]0;title\x07".into(), "```".into()];
    data.set_experiments(experiments);
    let scratch = Scratch::with([("run.xtab", Pack::of(&data).unwrap())]);
    let told = |format| scratch.crosstab(&["why", "run.xtab", "-f", format]).exits(1).stdout;
    assert!(told("table").contains("title") && !told("table").contains(['\x1b', '\x07']));
    assert!(told("markdown").contains("   + ```\n````\n"));
}
