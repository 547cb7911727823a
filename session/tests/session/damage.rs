//! A file that cannot be read gets a bar, costs only its own part, and can be made good.

use super::*;

fn shard(name: &str, rows: &str) -> File {
    tar(name, &[file("runs.csv", format!("test,m.c:1,m.c:2,result\n{rows}"))])
}

fn shards() -> [File; 2] {
    [shard("shard1.tar", "a,1,1,fail\nb,1,0,pass\n"), shard("shard2.tar", "c,0,1,fail\n")]
}

#[test]
fn an_unreadable_shard_has_a_bar_until_a_good_copy_comes() {
    let [first, second] = shards();
    let broken = [
        file("shard2.zip", ""),
        file("shard2.zip", "<!DOCTYPE html><title>Sign in</title>"),
        file("shard2.tar.zst", b"\x28\xb5\x2f\xfd\x00"),
        file("shard2.tar.gz", [0x1f, 0x8b, 8, 0, 0]),
        cut(&second, 1024),
    ];
    let unpacked = file("shard2/runs.csv", "test,m.c:1,m.c:2,result\nc,0,1,fail\n");
    for bad in broken {
        for good in [second.clone(), renamed(&second, "shard2 (1).tar"), unpacked.clone()] {
            let mut set = set_of([vec![first.clone(), bad.clone()]]);
            assert_eq!((counts(&set), bars(&set, Job::Locate)), ((1, 1), vec![bad.path.clone()]));
            set.add(Place::Anywhere, vec![shard("shard3.tar", "d,1,0,pass\n")], |_| false);
            assert_eq!(bars(&set, Job::Locate).len(), 1);
            set.add(Place::Anywhere, vec![good], |_| false);
            assert_eq!((counts(&set), bars(&set, Job::Locate)), ((2, 2), vec![]));
        }
    }
}

#[test]
fn another_shard_with_the_same_name_is_no_good_copy() {
    let first = file("lcov.info", lcov("a", &[1]));
    let (second, results) = (file("lcov.info", lcov("b", &[2])), "1..2\nnot ok 1 - a\nok 2 - b\n");
    let mut set = set_of([vec![cut(&second, 16), file("r.tap", results)], vec![first]]);
    assert_eq!(bars(&set, Job::Locate).len(), 1);
    set.add(Place::Anywhere, vec![second], |_| false);
    assert_eq!((counts(&set), bars(&set, Job::Locate)), ((1, 1), vec![]));

    let [first, _] = shards();
    let empty = file("shard1 (1).tar", "");
    assert_eq!(bars(&set_of([vec![first], vec![empty]]), Job::Locate), ["shard1 (1).tar"]);
}

#[test]
fn a_cut_matrix_costs_a_study_one_case() {
    let case = |number: usize| {
        let rows = if number == 7 { "1 1 -\n1" } else { "1 1 -\n1 0 +\n" };
        let files =
            [("matrix.txt", rows), ("spectra.csv", "m.c:1\nm.c:2\n"), ("faults.txt", "m.c:2")];
        files.map(|(name, text)| file(&format!("study/v{number}/{name}"), text))
    };
    let mut set = set_of([(0..10).flat_map(case).collect()]);
    let view = StudyView { plotted: vec!["crosstab".into()], ..StudyView::default() };
    for wanted in [vec!["study/v7/matrix.txt"], vec![]] {
        assert_eq!(bars(&set, Job::Locate), wanted);
        let mut session = open(&set);
        assert_eq!(session.ask(&ask::Findings(view.clone())).unwrap().cases, 9);
        let cases = session.ask(&Rows(ask::Cases(view.clone(), "v7".into(), String::new()), 0..9));
        assert!(cases.unwrap().rows[0].left_out.is_some());

        let mut export = |format| {
            session
                .export(Job::Evaluate, format, &View::default(), &Default::default(), &view)
                .unwrap()
        };
        assert!(String::from_utf8(export(Format::Csv)).unwrap().contains("left out"));
        let pack = set_of([vec![file("study.xtab", export(Format::Xtab))]]);
        assert_eq!(open(&pack).ask(&ask::Findings(view.clone())).unwrap().cases, 9);
        set.leave_out("study/v7/matrix.txt", true);
    }
}
