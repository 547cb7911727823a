//! Edits outlast a change of the files, and no export passes them off as fact.

use crosstab_analysis::Kind;
use crosstab_session::page::Saved;

use super::*;

fn cleared_row(session: &mut Session, view: &View) -> ListFilter {
    let focus = session.ask(&ask::Focus(view.clone(), ListFilter::default(), String::new()));
    let keys = focus.unwrap().unwrap().row_keys.into_iter().map(|row| row.1);
    ListFilter { cleared: keys.collect(), ..ListFilter::default() }
}

fn labels(set: &Files, filter: &ListFilter) -> (Vec<String>, usize) {
    let (mut session, view) = (open(set), by("crosstab"));
    let cleared = session.ask(&ask::Cleared(view.clone(), filter.cleared.clone())).unwrap();
    let cleared = cleared.iter().map(|(row, _)| row.positions.len()).sum();
    (
        rows(&mut session, &view, filter).into_iter().map(|row| row.title + &row.lines).collect(),
        cleared,
    )
}

#[test]
fn a_cleared_row_stays_cleared_as_sources_come_and_go() {
    let run = dropped("tests/fixtures/tools/python/sqlite-line");
    let sets =
        [set_of([run.clone()]), set_of([run, dropped("tests/fixtures/tools/python/src/shop")])];
    for (from, to) in [(0, 1), (1, 0)] {
        let filter = cleared_row(&mut open(&sets[from]), &by("crosstab"));
        assert_eq!(labels(&sets[to], &ListFilter::default()).0[0], "pricing.py:36–39");
        let (left, cleared) = labels(&sets[to], &filter);
        assert!(cleared == 4 && !left.contains(&"pricing.py:36–39".into()), "{left:?}");
    }
}

#[test]
fn a_line_whose_code_has_changed_is_cleared_no_more() {
    let runs = file("runs.csv", "test,m.c:1,m.c:9,result\na,1,1,fail\nb,0,1,pass\n");
    let with = |code: &str| set_of([vec![runs.clone(), file("m.c", code.repeat(9))]]);
    let filter = cleared_row(&mut open(&with("f();\n")), &by("crosstab"));
    assert_eq!(labels(&with("  f();\n"), &filter).1, 1);
    assert_eq!(labels(&with("g();\n"), &filter), (vec!["m.c:1".into(), "m.c:9".into()], 0));
}

#[test]
fn an_edited_verdict_follows_its_test_to_a_new_name_and_to_no_other_test() {
    let shard = |name: &str, rows: &str| {
        vec![
            file(&format!("{name}/spectra.csv"), "name\na.B#1\na.B#2\n"),
            file(&format!("{name}/matrix.txt"), rows),
        ]
    };
    let mut set = set_of([shard("x", "1 1 -\n0 1 -\n1 0 +\n")]);
    let first = open(&set).ask(&Rows(ask::Tests(View::default(), String::new()), 0..1)).unwrap();
    let view = edited(View::default(), &[(&first.rows[0].key, Verdict::Skipped)]);
    let state = |set: &Files, view: &View| {
        let summary = open(set).ask(&ask::Summary(view.clone())).unwrap();
        (summary.failed, summary.edited, summary.lapsed)
    };
    assert_eq!(state(&set, &view), (1, 1, 0));
    set.add(Place::Anywhere, shard("y", "0 1 -\n0 0 +\n"), |_| false);
    assert_eq!(state(&set, &view), (2, 1, 0));
    set.leave_out("x/", true);
    assert_eq!(state(&set, &view), (1, 0, 1));

    let coverage = ["adds", "halves"].map(|test| file(&format!("{test}.info"), lcov(test, &[1])));
    let cases = "<testcase classname='M' name='adds'/><testcase classname='M' name='halves'/>";
    let set =
        set_of([coverage.into(), vec![file("r.xml", format!("<testsuite>{cases}</testsuite>"))]]);
    assert_eq!(state(&set, &edited(View::default(), &[("adds", Verdict::Failed)])), (1, 1, 0));
}

/// Two faults, and a failure that ran only test code.
const FAULTS: &str = "test,a.c:1,a.c:9,b.c:1,b.c:9,tests/t.c:1,result\n\
    a1,1,1,0,0,1,fail\na2,1,1,0,0,1,fail\na3,1,1,0,0,1,fail\nb1,0,0,1,1,1,fail\nb2,0,0,1,1,1,fail\n\
    idle,0,0,0,0,1,fail\np1,1,0,1,0,1,pass\np2,1,0,0,0,1,pass\n";

fn picked(session: &mut Session, fault: usize) -> View {
    let faults = session.ask(&ask::Summary(View::default())).unwrap().faults.unwrap().1;
    View { fault: faults[fault].id.clone(), ..View::default() }
}

#[test]
fn a_fault_counts_its_own_failures_and_stays_picked() {
    let mut session = table(FAULTS);
    let whole = json(&mut session, &View::default());
    for fault in 0..2 {
        let view = picked(&mut session, fault);
        let wanted = &whole["faults"]["groups"][fault]["suspects"][0];
        for paths in ["", ["a.c", "b.c"][fault]] {
            let top =
                &json(&mut session, &View { paths: paths.into(), ..view.clone() })["suspects"][0];
            assert_eq!([&top["element"], &top["score"]], [&wanted["element"], &wanted["score"]]);
        }
    }
    let fewer = [("a1", Verdict::Skipped), ("a2", Verdict::Skipped)];
    let view = edited(picked(&mut session, 0), &fewer);
    let summary = session.ask(&ask::Summary(view.clone())).unwrap();
    assert_eq!((summary.picked, summary.failed, summary.fault_is_gone), (Some(1), 1, false));
    assert_eq!(rows(&mut session, &view, &ListFilter::default())[0].name, "a.c:9");
    let none = edited(view, &[fewer[0], fewer[1], ("a3", Verdict::Passed)]);
    assert!(session.ask(&ask::Summary(none)).unwrap().fault_is_gone);
}

#[test]
fn a_fault_stays_picked_at_a_level_that_does_not_tell_it_from_the_other() {
    let mut session = table(&FAULTS.replace("b.c:", "a.c:2"));
    let view = View { by: Some(Kind::File), ..picked(&mut session, 1) };
    let summary = session.ask(&ask::Summary(view)).unwrap();
    assert_eq!((summary.picked, summary.failed, summary.by), (Some(1), 2, Some(Kind::File)));
}

#[test]
fn a_fault_is_named_by_the_suspect_that_leads_its_list() {
    // The change is to a line that a formula ranks second.
    let diff = file("change.diff", "--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-a\n+b\n");
    let rows =
        "test,a.c:1,a.c:9,b.c:9,result\na,1,1,0,fail\nb,0,0,1,fail\np,1,0,0,pass\nq,0,0,0,pass\n";
    let mut session = open(&set_of([vec![file("runs.csv", rows), diff]]));
    let mut leaders = Vec::new();
    for view in [by("ochiai"), by("evidence"), by("flitsr")] {
        for fault in session.ask(&ask::Summary(view.clone())).unwrap().faults.unwrap().1 {
            let own = View { fault: fault.id, ..view.clone() };
            assert_eq!(
                super::rows(&mut session, &own, &ListFilter::default())[0].name,
                fault.place
            );
            leaders.push(fault.place);
        }
    }
    assert_ne!(leaders[..2], leaders[2..4]);
}

#[test]
fn the_cleared_rows_of_a_level_hold_no_key_of_another() {
    let mut session = table(FAULTS);
    let by_file = View { by: Some(Kind::File), ..View::default() };
    let [lines, files] =
        [&View::default(), &by_file].map(|view| cleared_row(&mut session, view).cleared);
    let rows = session.ask(&ask::Cleared(by_file, &lines | &files)).unwrap();
    assert_eq!(rows.into_iter().flat_map(|row| row.1).collect::<Vec<_>>(), Vec::from_iter(files));
}

#[test]
fn every_export_says_what_was_cleared_and_left_out() {
    let other = file("more.csv", "test,a.c:1,result\nz,1,fail\n");
    let mut set = set_of([vec![file("runs.csv", FAULTS), other]]);
    set.leave_out("more.csv", true);
    let (mut session, view) = (open(&set), View::default());
    let cleared = cleared_row(&mut session, &view).cleared;
    for format in [Format::Csv, Format::Json, Format::Markdown, Format::Sarif, Format::Xtab] {
        let mut bytes =
            session.export(Job::Locate, format, &view, &cleared, &StudyView::default()).unwrap();
        if format == Format::Xtab {
            bytes =
                export(&mut open(&set_of([vec![file("run.xtab", bytes)]])), &view, Format::Json);
        }
        let text = String::from_utf8(bytes).unwrap();
        assert!(
            text.contains("suspects were cleared") && text.contains("files were left out"),
            "{text}"
        );
    }
}

#[test]
fn every_export_says_what_was_edited_and_calls_no_failure_skipped() {
    let mut session = table(FAULTS);
    let view = edited(picked(&mut session, 0), &[("a1", Verdict::Passed)]);
    let tests = &json(&mut session, &view)["tests"];
    assert_eq!([&tests["failed"], &tests["skipped"], &tests["left_out"]], [2, 0, 3]);
    for format in [Format::Csv, Format::Json, Format::Markdown, Format::Sarif] {
        let text = String::from_utf8(export(&mut session, &view, format)).unwrap();
        assert!(
            text.contains("verdicts were edited") && text.contains("one of several faults"),
            "{text}"
        );
        let plain = String::from_utf8(export(&mut session, &View::default(), format)).unwrap();
        assert!(!plain.contains("edited") && !plain.contains(",note"));
    }
}

#[test]
fn a_pack_and_a_page_keep_ticked_failures_and_the_diff() {
    let diff = file("change.diff", "--- a/m.c\n+++ b/m.c\n@@ -2 +2 @@\n-a\n+b\n");
    let coverage = [file("a.info", lcov("a", &[1, 2, 7])), file("b.info", lcov("b", &[1]))];
    let mut session = open(&set_of([coverage.into(), vec![diff]]));
    let view = edited(View { only_changed: true, ..View::default() }, &[("a", Verdict::Failed)]);
    let suspects = json(&mut session, &view)["suspects"].clone();
    assert_eq!((suspects.as_array().unwrap().len(), &suspects[0]["changed"]), (1, &true.into()));

    let pack = file("run.xtab", export(&mut session, &view, Format::Xtab));
    let unedited = View { only_changed: true, ..View::default() };
    let packed = json(&mut open(&set_of([vec![pack]])), &unedited);
    assert_eq!(packed["suspects"], suspects);
    assert!(packed["warnings"].to_string().contains("had no verdict and counts as failed"));

    let page =
        session.export_page(Job::Locate, "", "<script id=\"glue\">", Saved::default()).unwrap();
    let data = page.split(['<', '>']).nth(2).unwrap();
    let data = base64::Engine::decode(&base64::engine::general_purpose::STANDARD, data).unwrap();
    assert_eq!(json(&mut open(&set_of([vec![file("saved", data)]])), &view)["suspects"], suspects);
}
