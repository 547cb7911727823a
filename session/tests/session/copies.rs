//! A run is known by its content, whatever its file is called. So are the page's own exports.

use crosstab_analysis::Kind;

use super::*;

fn sample(name: &str) -> File {
    dropped(&format!("examples/firmware-c/sample/{name}")).remove(0)
}

#[test]
fn a_log_counts_once_when_it_is_copied_pasted_or_cut() {
    let log = sample("serial.log");
    let pasted = String::from_utf8(log.content.clone()).unwrap().replace("\r\n", "\n");
    let others = [
        renamed(&log, "serial (1).log"),
        renamed(&log, "capture.txt"),
        file("pasted text", pasted),
        cut(&log, log.content.len() / 2),
    ];
    for other in others {
        for drops in [[&log, &other], [&other, &log]] {
            let set = set_of(drops.map(|one| vec![one.clone()]));
            assert_eq!(counts(&set), (3, 19), "{}", other.path);
            let warnings = json(&mut open(&set), &View::default())["warnings"].to_string();
            assert!(!warnings.contains("incomplete-log"), "{warnings}");
        }
    }
}

#[test]
fn a_harness_s_log_counts_once_wherever_its_copy_is_cut() {
    let log = dropped("tests/fixtures/rig/hits-gcc.log").remove(0);
    let whole = counts(&set_of([vec![log.clone()]]));
    for length in (0..log.content.len()).step_by(7) {
        let set = set_of([vec![log.clone(), renamed(&cut(&log, length), "first try")]]);
        assert_eq!(counts(&set), whole, "cut at {length}");
    }
}

#[test]
fn a_shard_with_the_paths_of_one_from_before_a_reload_counts_too() {
    let shard = |rows: &str| vec![file("cov/runs.csv", format!("test,m.c:1,result\n{rows}"))];
    let mut set = reloaded(&set_of([shard("a,1,fail\n")]));
    let added = set.add(Place::Anywhere, shard("b,0,pass\n"), |_| false);
    assert_eq!((counts(&set), added.replaced), ((1, 1), 0));
}

#[test]
fn a_pack_that_was_made_from_a_log_alone_takes_its_elf() {
    let (log, elf) = (sample("serial.log"), sample("firmware.elf"));
    let view = by("crosstab");
    let pack = file("saved", export(&mut open(&set_of([vec![log.clone()]])), &view, Format::Xtab));
    let summary = |set: &Files| open(set).ask(&ask::Summary(view.clone())).unwrap();
    assert!(summary(&set_of([vec![pack.clone()]])).wants_elf);

    let wanted = json(&mut open(&set_of([vec![log.clone(), elf.clone()]])), &view);
    let set = set_of([vec![pack.clone()], vec![elf.clone()]]);
    assert_eq!((summary(&set).wants_elf, summary(&set).by), (false, Some(Kind::Line)));
    let found = json(&mut open(&set), &view);
    assert_eq!(
        [&found["suspects"], &found["warnings"]],
        [&wanted["suspects"], &wanted["warnings"]]
    );
    assert_eq!(
        json(&mut open(&set_of([vec![pack.clone(), elf, log]])), &view)["suspects"],
        wanted["suspects"]
    );

    let other = set_of([vec![pack], dropped("tests/fixtures/rig/clang.elf")]);
    assert!(take_in(&other, Job::Locate).1.lack.unwrap().cause.contains("of another build"));
}

#[test]
fn exported_json_is_known_on_the_first_screen() {
    let exported = |paths: &[&str]| {
        let set = set_of(paths.iter().map(|path| dropped(&format!("examples/{path}"))));
        let (mut session, opened) = take_in(&set, Job::Locate);
        let (view, study) = (View::default(), StudyView::default());
        let json = session.export(opened.job, Format::Json, &view, &Default::default(), &study);
        take_in(&set_of([vec![file("crosstab.json", json.unwrap())]]), Job::Locate).1
    };
    let comparison = exported(&["compare/before.xtab", "compare/after.xtab"]);
    assert_eq!((comparison.job, comparison.lack), (Job::Compare, None));
    for report in ["shop.xtab", "siemens.xtab"] {
        let lack = exported(&[report]).lack.unwrap();
        assert!(lack.cause.starts_with("it is a report that Crosstab wrote"), "{lack}");
    }
}
