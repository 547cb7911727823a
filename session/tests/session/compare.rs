//! The two sides of a comparison.

use crosstab_analysis::ProblemKind;
use crosstab_analysis::compare::Status;
use crosstab_session::CompareView;

use super::*;

fn run(folder: &str, result: &str, printed: &str) -> Vec<File> {
    vec![
        file(
            &format!("{folder}/coverage/runs.csv"),
            format!("test,m.c:1,m.c:2,result\nsum,1,0,{result}\n"),
        ),
        file(&format!("{folder}/stdout/sum.txt"), printed),
    ]
}

fn outcome(set: &Files) -> (Status, [String; 2]) {
    let (mut session, opened) = take_in(set, Job::Compare);
    assert_eq!(opened.lack, None);
    let status = session.ask(&ask::PairFocus(CompareView::default())).unwrap().statuses[0].0;
    (status, opened.sides.map(|side| side.concat()))
}

#[test]
fn a_second_run_replaces_its_side_and_sources_join_it() {
    let mut set = Files::default();
    set.add(Place::Side(1), run("new", "fail", "1"), |_| false);
    assert_eq!(take_in(&set, Job::Compare).1.lack.unwrap().kind, ProblemKind::Note);
    set.add(Place::Side(0), run("old", "pass", "1"), |_| false);
    assert_eq!(outcome(&set), (Status::NewlyFails, ["old/".into(), "new/".into()]));

    set.add(Place::Side(1), run("newer", "pass", "2"), |_| false);
    set.add(Place::Side(1), vec![file("src/m.c", "a();\nb();\n")], |_| false);
    assert_eq!(outcome(&set), (Status::BehavesDifferently, ["old/".into(), "newer/".into()]));
    let fates = fates(&mut take_in(&set, Job::Compare).0);
    assert!(fates.contains(&("after/new/stdout/sum.txt".into(), Fate::Replaced)));
    assert!(fates.contains(&("after/src/m.c".into(), Fate::Read("source".into()))));
    set.add(Place::Side(1), run("newer", "pass", "1"), |_| false);
    assert_eq!(outcome(&set).0, Status::Same);
}

#[test]
fn a_side_that_came_with_the_other_can_be_replaced_too() {
    let mut set = set_of([[run("old", "pass", "1"), run("new", "fail", "1")].concat()]);
    assert_eq!(outcome(&set).0, Status::NewlyFails);
    set.add(Place::Side(1), run("fix", "pass", "1"), |_| false);
    assert_eq!(outcome(&set), (Status::Same, ["old/".into(), "fix/".into()]));
}

fn pairs(set: &Files) -> Vec<(String, usize, usize)> {
    let (mut session, opened) = take_in(set, Job::Compare);
    assert_eq!(opened.lack, None);
    let pairs = session.ask(&ask::Survey()).unwrap().pairs.into_iter();
    pairs.map(|pair| (pair.name, pair.newly_fail, pair.behave_differently)).collect()
}

#[test]
fn versions_that_are_dropped_together_on_a_side_are_pairs_and_shards_are_not() {
    let with_after = |after: &[Vec<File>]| {
        let mut set = Files::default();
        set.add(Place::Side(0), run("old", "pass", "1"), |_| false);
        set.add(Place::Side(1), after.concat(), |_| false);
        pairs(&set)
    };
    for (folders, names) in [(["after-1", "after-2"], ["1", "2"]), (["fix", "v2"], ["fix", "v2"])] {
        let found = with_after(&[run(folders[0], "fail", "1"), run(folders[1], "pass", "1")]);
        let [first, second] = names.map(|name| format!("after-{name}"));
        assert_eq!(found, [(first, 1, 0), (second, 0, 0)]);
    }
    let other = vec![file("more/runs.csv", "test,m.c:1,m.c:2,result\nhalf,0,1,pass\n")];
    assert_eq!(with_after(&[run("new", "fail", "1"), other]), [("after".into(), 1, 0)]);
}

#[test]
fn both_sides_that_came_together_can_be_replaced() {
    let mut set = set_of([[run("old", "pass", "1"), run("new", "fail", "1")].concat()]);
    set.add(Place::Side(0), run("a", "fail", "1"), |_| false);
    set.add(Place::Side(1), run("b", "pass", "1"), |_| false);
    assert_eq!(outcome(&set), (Status::Fixed, ["a/".into(), "b/".into()]));
}

#[test]
fn a_pair_in_a_folder_that_is_named_like_a_side_is_one_of_the_study() {
    let pair = |folder: &str, result| {
        [
            run(&format!("s/{folder}/before"), "pass", "1"),
            run(&format!("s/{folder}/after"), result, "1"),
        ]
    };
    let set = set_of([[pair("after-refactor", "fail"), pair("typo", "pass")].concat().concat()]);
    let wanted = [("s/after-refactor/after".into(), 1, 0), ("s/typo/after".into(), 0, 0)];
    assert_eq!(pairs(&set), wanted);
}

#[test]
fn a_damaged_pair_costs_no_other_and_lends_it_no_file() {
    let version = |folder: &str, result: &str, coverage: &str| {
        let results = format!("1..1\n{result} 1 - sum\n");
        vec![
            file(&format!("{folder}/{coverage}"), lcov("sum", &[1])),
            file(&format!("{folder}/r.tap"), results),
        ]
    };
    let layouts = [
        ["1/before", "1/after", "2/before", "2/after"],
        ["before", "after-1", "before", "after-2"],
    ];
    for ([before, after, other, damaged], name) in
        layouts.into_iter().flat_map(|it| [(it, "sum.info"), (it, "sum.zip")])
    {
        let mut broken = version(damaged, "not ok", name);
        broken[0] = if name == "sum.zip" { file(&broken[0].path, "") } else { cut(&broken[0], 18) };
        let mut sound =
            [before, after, other].map(|folder| version(folder, "ok", "sum.info")).to_vec();
        sound.truncate(if other == before { 2 } else { 3 });
        let mut set = set_of([[sound.concat(), broken].concat()]);
        let bad = format!("{damaged}/{name}");
        assert_eq!(
            (pairs(&set), bars(&set, Job::Compare)),
            (vec![(after.into(), 0, 0)], vec![bad.clone()])
        );
        set.leave_out(&bad, true);
        assert_eq!((pairs(&set), bars(&set, Job::Compare)), (vec![(after.into(), 0, 0)], vec![]));
    }
}

#[test]
fn a_good_copy_on_a_side_joins_the_shards_that_it_came_with() {
    let other = tar("two.tar", &[file("runs.csv", "test,m.c:1,m.c:2,result\nhalf,0,1,pass\n")]);
    let mut set = Files::default();
    set.add(Place::Side(0), run("old", "pass", "1"), |_| false);
    set.add(Place::Side(1), [run("one", "fail", "1"), vec![cut(&other, 0)]].concat(), |_| false);
    assert_eq!(bars(&set, Job::Compare), ["after/two.tar"]);
    set.add(Place::Side(1), vec![other], |_| false);
    assert_eq!(outcome(&set), (Status::NewlyFails, ["old/".into(), "one/two.tar".into()]));
    assert_eq!(bars(&set, Job::Compare), [""; 0]);
}

#[test]
fn stacked_versions_have_a_changed_line_twice_and_any_other_once() {
    let version = |folder: &str, code: &str| {
        [
            run(folder, "pass", "1"),
            vec![file(&format!("{folder}/m.c"), format!("a();\n{code}\nc();\n"))],
        ]
        .concat()
    };
    let mut session = open(&set_of([version("before", "b(1);"), version("after", "b(2);")]));
    let lines =
        session.ask(&Rows(ask::LinePairs(String::new(), "m.c".into(), true), 0..9)).unwrap();
    let numbers = lines.rows.into_iter().map(|line| line.sides.map(|side| side.map(|it| it.0)));
    assert_eq!(
        Vec::from_iter(numbers),
        [[None, Some(1)], [Some(2), None], [None, Some(2)], [None, Some(3)]]
    );
    assert_eq!(session.ask(&ask::PairFocus(CompareView::default())).unwrap().stacked_row, 1);
}

#[test]
fn an_edited_line_says_where_its_edit_is() {
    let mut session = open(&set_of(
        ["before", "after"].map(|side| dropped(&format!("examples/compare/{side}.xtab"))),
    ));
    let (path, _) =
        session.ask(&ask::PairFocus(CompareView::default())).unwrap().shown_row.unwrap();
    let lines =
        session.ask(&Rows(ask::LinePairs(String::new(), path, false), 0..999)).unwrap().rows;
    let edits = lines.into_iter().filter_map(|pair| {
        let text: String = pair.sides[1].as_ref()?.1.iter().map(|piece| &*piece.1).collect();
        Some(text[pair.edit?[1].clone()].to_owned())
    });
    assert!(edits.collect::<Vec<_>>().contains(&"=".into()));
}
