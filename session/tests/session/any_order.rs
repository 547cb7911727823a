//! Any order and grouping of drops, removals and edits gives what one reading of the files gives.

use std::collections::{BTreeMap, BTreeSet};

use crosstab_analysis::{Located, Query, ReadOptions};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// A run of each shape: a file for each test, one database with sources, and a log with its ELF.
fn runs() -> [Vec<File>; 3] {
    let python = "tests/fixtures/tools/python";
    [
        dropped("tests/fixtures/tools/rust/lcov-per-test"),
        [dropped(&format!("{python}/sqlite-line")), dropped(&format!("{python}/src/shop"))]
            .concat(),
        dropped("examples/firmware-c/sample"),
    ]
}

#[derive(Clone, Debug)]
enum Step {
    /// The files whose bits are set, in their folder or loose.
    Drop(u16, bool),
    LeaveOut(usize),
    PutBack(usize),
    /// Gives the test at this place in the list on show a verdict.
    Judge(usize, Verdict),
}

fn step() -> impl Strategy<Value = Step> {
    let verdict = prop::sample::select(&[Verdict::Failed, Verdict::Passed, Verdict::Skipped][..]);
    prop_oneof![
        4 => (any::<u16>(), any::<bool>()).prop_map(|(bits, is_loose)| Step::Drop(bits, is_loose)),
        1 => (0..16usize).prop_map(Step::LeaveOut),
        1 => (0..16usize).prop_map(Step::PutBack),
        2 => (0..32usize, verdict).prop_map(|(test, verdict)| Step::Judge(test, verdict)),
    ]
}

/// What the command does with these files and verdicts.
fn read_once(files: Vec<&File>, verdicts: BTreeMap<String, Verdict>) -> Option<serde_json::Value> {
    let mut session = crosstab_session::Session::default();
    files.iter().for_each(|one| session.add_bytes(&one.path, one.content.clone()));
    let data = session.dataset(&ReadOptions::default()).ok()?;
    let mut query = Query::default();
    query.corrections.verdicts = verdicts;
    serde_json::to_value(Located::new(data.into(), &query).ok()?.report(None)).ok()
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() })]

    #[test]
    fn drops_removals_and_edits_give_one_reading_of_what_is_left(
        run in 0..3usize,
        steps in prop::collection::vec(step(), 0..8),
        last_out in 0..40usize,
    ) {
        let files = &runs()[run];
        let (mut set, mut view, mut out) = (Files::default(), by("crosstab"), BTreeSet::new());
        let bare = |one: &File| one.path.rsplit('/').next().unwrap().to_owned();
        // In the end every file has been dropped in its folder, whatever came loose before.
        let ending = [Step::Drop(0x5555, false), Step::Drop(0xaaaa, false)];
        let ending = ending.into_iter().chain((last_out < 16).then_some(Step::LeaveOut(last_out)));
        let (early, late) = steps.split_at(steps.len() / 2);
        for step in early.iter().cloned().chain(ending).chain(late.iter().cloned()) {
            match step {
                Step::Drop(bits, is_loose) => {
                    let chosen = (0..files.len()).filter(|at| bits >> at & 1 == 1);
                    // A loose copy of a file that is left out would be a file of its own.
                    let chosen: Vec<usize> = chosen.filter(|at| !is_loose || !out.contains(at)).collect();
                    out.retain(|at| !chosen.contains(at));
                    let given = |one: &File| Given { path: if is_loose { bare(one) } else { one.path.clone() }, ..one.clone() };
                    set.add(Place::Anywhere, chosen.iter().map(|&at| given(&files[at])).collect(), |_| false);
                }
                Step::LeaveOut(at) | Step::PutBack(at) => {
                    let (at, is_out) = (at % files.len(), matches!(step, Step::LeaveOut(_)));
                    [bare(&files[at]), files[at].path.clone()].iter().for_each(|name| set.leave_out(name, is_out));
                    if is_out { out.insert(at) } else { out.remove(&at) };
                }
                Step::Judge(at, verdict) => {
                    let tests = take_in(&set, Job::Locate).0.ask(&Rows(ask::Tests(view.clone(), String::new()), 0..99));
                    let tests = tests.map(|window| window.rows).unwrap_or_default();
                    view.verdicts.extend(tests.get(at % tests.len().max(1)).map(|test| (test.key.clone(), verdict)));
                }
            }
        }

        let (mut session, opened) = take_in(&set, Job::Locate);
        let listed: BTreeSet<String> = fates(&mut session).into_iter().map(|file| file.0).collect();
        prop_assert!(files.iter().all(|one| listed.contains(&one.path)));
        // An edit that was made under the test's present name must be among those that count.
        let tests = session.ask(&Rows(ask::Tests(view.clone(), String::new()), 0..99)).map(|window| window.rows).unwrap_or_default();
        prop_assert!(tests.iter().all(|test| view.verdicts.get(&test.name).is_none_or(|&now| now == test.verdict)));
        let verdicts = tests.into_iter().filter_map(|test| Some((test.name, *view.verdicts.get(&test.key)?)));
        let left = files.iter().enumerate().filter(|(at, _)| !out.contains(at)).map(|(_, one)| one);
        let wanted = read_once(left.collect(), verdicts.collect());
        let has_ranking = opened.lack.is_none() && session.ask(&ask::Summary(view.clone())).unwrap().refusal.is_none();
        prop_assert_eq!(has_ranking, wanted.is_some(), "{:?}", opened.lack);
        if let Some(wanted) = wanted {
            let shown = json(&mut session, &view);
            prop_assert_eq!(&shown["tests"], &wanted["tests"]);
            prop_assert_eq!(&shown["suspects"], &wanted["suspects"]);
        }
    }
}

#[test]
fn which_of_two_namesakes_came_first_changes_nothing() {
    let runs = vec![file("runs.csv", "test,m.c:1,m.c:2,result\na,1,0,fail\nb,0,1,pass\n")];
    let [one, other] = ["f();\ng();\n", "h();\ni();\n"].map(|code| vec![file("src/m.c", code)]);
    let report =
        |drops: [&Vec<File>; 3]| json(&mut open(&set_of(drops.map(Vec::clone))), &View::default());
    assert_eq!(report([&runs, &one, &other]), report([&other, &one, &runs]));
}
