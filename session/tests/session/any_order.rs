//! Any order and grouping of drops, removals and edits gives what one reading of the files gives.
//! Copies, unreadable files and reloads neither lose a shard nor double it.

use std::collections::{BTreeMap, BTreeSet};

use crosstab_analysis::compare::Status;
use crosstab_analysis::{Located, ProblemKind, Query, ReadOptions};
use crosstab_session::CompareView;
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

/// A shard, and the files that it may arrive as. All give the same tests.
struct Shard {
    /// The failing and the passing tests.
    counts: (u32, u32),
    forms: Vec<Vec<File>>,
    /// What a failed download leaves of its first form.
    broken: Vec<File>,
}

impl Shard {
    /// `files` are its content, which it also comes with in an archive and under other names.
    fn of(name: &str, counts: (u32, u32), files: &[(&str, String)]) -> Self {
        let within = |folder: &str| {
            Vec::from_iter(
                files.iter().map(|(own, text)| file(&format!("{folder}/{own}"), &**text)),
            )
        };
        let whole = tar(&format!("{name}.tar"), &within(name));
        let broken = [&b""[..], b"<!DOCTYPE html>", &whole.content[..520]];
        let broken = broken.map(|bytes| file(&whole.path, bytes)).into();
        let copies = [format!("{name} (1).tar"), format!("saved-{name}.tar")];
        let mut forms = vec![vec![whole.clone()], within(name), within(&format!("{name} copy"))];
        forms.extend(copies.map(|path| vec![renamed(&whole, &path)]));
        Self { counts, forms, broken }
    }
}

/// Two shards of each kind: rows with no names, a table, a file for each test, and a board's log.
fn shards(kind: usize) -> [Shard; 2] {
    let log = |name: &str| {
        let bytes = dropped(&format!("tests/fixtures/rig/{name}.log")).remove(0).content;
        vec![("serial.log", String::from_utf8(bytes).unwrap())]
    };
    let matrix =
        |rows: &str| vec![("spectra.csv", "m.c:1\nm.c:2\n".into()), ("matrix.txt", rows.into())];
    let table = |rows: &str| vec![("runs.csv", format!("test,m.c:1,m.c:2,result\n{rows}"))];
    // The tests of a shard run the same lines, so their files are equal.
    let per_test = |[a, b]: [&'static str; 2]| {
        let results = format!("1..2\nok 1 - {}\nnot ok 2 - {}\n", &a[..1], &b[..1]);
        vec![(a, lcov("", &[1])), (b, lcov("", &[1])), ("r.tap", results)]
    };
    let [one, two] = match kind {
        0 => [((1, 2), matrix("1 1 -\n1 0 +\n0 0 +\n")), ((2, 1), matrix("0 1 -\n1 1 -\n1 0 +\n"))],
        1 => [((1, 1), table("a,1,1,fail\nb,1,0,pass\n")), ((1, 0), table("c,0,1,fail\n"))],
        2 => [((1, 1), per_test(["a.info", "b.info"])), ((1, 1), per_test(["c.info", "d.info"]))],
        _ => [((1, 1), log("by-hand-rows")), ((1, 1), log("by-hand-tally"))],
    };
    [Shard::of("one", one.0, &one.1), Shard::of("two", two.0, &two.1)]
}

#[derive(Clone, Debug)]
enum Arrival {
    /// A shard in one of its forms.
    Sound(usize, usize),
    Broken(usize, usize),
    Reload,
}

fn arrival() -> impl Strategy<Value = Arrival> {
    prop_oneof![
        3 => (0..2usize, 0..5usize).prop_map(|(shard, form)| Arrival::Sound(shard, form)),
        2 => (0..2usize, 0..3usize).prop_map(|(shard, how)| Arrival::Broken(shard, how)),
        1 => Just(Arrival::Reload),
    ]
}

/// A version in which so many of four tests fail, with a source file that tells it from the others.
fn version(folder: &str, failing: usize) -> Vec<File> {
    let row = |test| format!("t{test},1,{}\n", if test < failing { "1,fail" } else { "0,pass" });
    let runs = format!("test,m.c:1,m.c:2,result\n{}", String::from_iter((0..4).map(row)));
    let source = format!("a();\nb({failing});\n");
    vec![file(&format!("{folder}/runs.csv"), runs), file(&format!("{folder}/m.c"), source)]
}

#[derive(Clone, Debug)]
enum Change {
    /// A side gets a version with so many failures, in this form.
    Side(usize, usize, usize),
    Broken(usize),
    Reload,
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        4 => (0..2usize, 0..5usize, 0..3usize).prop_map(|(side, n, form)| Change::Side(side, n, form)),
        1 => (0..2usize).prop_map(Change::Broken),
        1 => Just(Change::Reload),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(29), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_shard_counts_once_or_has_a_bar_however_it_comes(
        kind in 0..4usize,
        arrivals in prop::collection::vec(arrival(), 1..7),
    ) {
        let (shards, mut set) = (shards(kind), Files::default());
        let (mut has_come, mut is_broken) = ([false; 2], [false; 2]);
        for arrival in arrivals {
            match arrival {
                Arrival::Sound(at, form) => {
                    // Two tests are too few to know a tally by, under a name that is all new.
                    let form = if kind == 3 && form == 4 { 0 } else { form };
                    set.add(Place::Anywhere, shards[at].forms[form].clone(), |_| false);
                    // What was here before the bad file came may be another shard with its name.
                    is_broken[at] &= form == 4 || has_come[at];
                    has_come[at] = true;
                }
                Arrival::Broken(at, how) => {
                    set.add(Place::Anywhere, vec![shards[at].broken[how].clone()], |_| false);
                    is_broken[at] = true;
                }
                Arrival::Reload => set = reloaded(&set),
            }
            let bars = bars(&set, Job::Locate);
            for (at, name) in ["one.tar", "two.tar"].into_iter().enumerate() {
                let has_bar = bars.iter().any(|bar| bar.ends_with(name));
                prop_assert!(if has_bar { is_broken[at] } else { has_come[at] || !is_broken[at] }, "{bars:?}");
            }
            if has_come.contains(&true) {
                let here = shards.iter().zip(has_come).filter(|shard| shard.1).map(|shard| shard.0.counts);
                prop_assert_eq!(counts(&set), here.fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1)));
            }
        }
    }

    #[test]
    fn a_comparison_is_of_the_last_run_on_each_side(
        middle in prop::option::of(prop::sample::select(&[["old", "new"], ["before", "after"], ["ci/old", "ci/new"]][..])),
        changes in prop::collection::vec(change(), 1..7),
    ) {
        let (mut set, mut failing, mut is_broken) = (Files::default(), [None; 2], [false; 2]);
        if let Some([old, new]) = middle {
            set.add(Place::Anywhere, [version(old, 0), version(new, 1)].concat(), |_| false);
            failing = [Some(0), Some(1)];
        }
        for change in changes {
            match change {
                Change::Side(side, tests, form) => {
                    // A folder's name says nothing once it is on a side.
                    let files = version(["after", "old", "v2"][form], tests);
                    let files = if form == 2 { vec![tar("v2.tar", &files)] } else { files };
                    set.add(Place::Side(side), files, |_| false);
                    (failing[side], is_broken[side]) = (Some(tests), false);
                }
                Change::Broken(side) => {
                    set.add(Place::Side(side), vec![file("run.zip", "")], |_| false);
                    is_broken[side] = true;
                }
                Change::Reload => set = reloaded(&set),
            }
            let (mut session, opened) = take_in(&set, Job::Compare);
            let has_bar = ["before/", "after/"].map(|side| opened.bad.iter().any(|bad| bad.0.starts_with(side)));
            prop_assert_eq!(has_bar, is_broken);
            let [Some(before), Some(after)] = failing else {
                prop_assert_eq!(opened.lack.map(|lack| lack.kind), Some(ProblemKind::Note));
                continue;
            };
            prop_assert_eq!((opened.lack, opened.pairs), (None, 1));
            let statuses = session.ask(&ask::PairFocus(CompareView::default())).unwrap().statuses;
            let with = |status| statuses.iter().find(|own| own.0 == status).map_or(0, |own| own.1);
            let wanted = (after.saturating_sub(before), before.saturating_sub(after));
            prop_assert_eq!((with(Status::NewlyFails), with(Status::Fixed)), wanted);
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
