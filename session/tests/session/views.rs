//! The list, the map, the matrix and the explanation.

use crosstab_analysis::experiments::{Culprit, Edit, Experiments, Search};
use crosstab_analysis::{Dataset, Kind, Method, Pack};

use super::*;

fn shop() -> Session {
    open(&set_of([dropped("examples/shop.xtab")]))
}

#[test]
fn evidence_ranks_where_there_is_more_than_coverage_and_names_the_failures() {
    let method =
        |session: &mut Session| session.ask(&ask::Summary(View::default())).unwrap().method;
    assert_eq!(method(&mut table("test,m.c:1,result\na,1,fail\nb,0,pass\n")), "crosstab");
    let mut session = shop();
    assert_eq!(method(&mut session), "evidence");
    let (tests, cause) = session.ask(&ask::Failures(View::default())).unwrap().causes.remove(0);
    assert_eq!((tests, cause.functions[0].function.as_deref()), (3, Some("apply_coupon")));
    assert!(cause.tests[0].message.contains("assert 2760 == 1689"));
}

#[test]
fn the_menu_explains_every_method_and_offers_none_that_only_errs() {
    let menu = shop().ask(&ask::Summary(View::default())).unwrap().methods;
    assert_eq!(menu.len(), Method::all().len());
    assert!(menu.iter().all(|one| Method::parse(&one.name).is_ok() && !one.definition.is_empty()));
}

#[test]
fn search_finds_code_and_the_label_of_a_row() {
    let mut session = shop();
    let mut found = |search: &str| {
        let filter = ListFilter { search: search.into(), ..ListFilter::default() };
        rows(&mut session, &by("crosstab"), &filter)
            .into_iter()
            .map(|row| row.title + &row.lines)
            .collect::<Vec<_>>()
    };
    assert_eq!(found("AMOUNT * 10"), ["pricing.py:38"]);
    for label in ["pricing.py:36–39", "pricing.py:36-39"] {
        assert_eq!(found(label), ["pricing.py:36–39"]);
    }
}

#[test]
fn the_map_sizes_files_by_their_lines_whatever_is_ranked() {
    let mut session = shop();
    let mut sizes = |by| {
        let files = session.ask(&ask::Map(View { by: Some(by), ..View::default() })).unwrap().files;
        let mut sizes: Vec<_> = files.into_iter().map(|(file, _)| (file.name, file.size)).collect();
        sizes.sort();
        sizes
    };
    let by_file = sizes(Kind::File);
    assert!(by_file[0].1 > 1 && by_file[0].1 != by_file[1].1, "{by_file:?}");
    assert_eq!(by_file, sizes(Kind::Function));
}

#[test]
fn the_matrix_has_room_for_passing_tests_and_follows_the_selection() {
    let columns: String = (1..=30).map(|line| format!("m.c:{},", 10 * line)).collect();
    let row = |test: usize| {
        format!("t{test},{}{}\n", "1,".repeat(30), if test < 130 { "fail" } else { "pass" })
    };
    let mut session =
        table(&format!("test,{columns}result\n{}", (0..140).map(row).collect::<String>()));
    let grid = session.ask(&ask::Matrix(View::default(), ListFilter::default(), 25)).unwrap();
    assert_eq!((grid.failed, grid.tests.len(), grid.omitted), (110, 120, 20));
    assert_eq!(grid.rows[1].0.name, "m.c:260");
}

#[test]
fn the_path_filter_sees_only_the_folders_that_are_shown() {
    let runs =
        "test,/home/cart/src/cart.c:1,/home/cart/src/tax.c:1,result\na,1,1,fail\nb,0,1,pass\n";
    let sources = ["cart", "tax"].map(|name| file(&format!("p/src/{name}.c"), "f();\n"));
    let mut session = open(&set_of([vec![file("runs.csv", runs)], sources.into()]));
    for (paths, wanted) in [("cart", "cart.c"), ("!cart", "tax.c")] {
        let view = View { paths: paths.into(), ..View::default() };
        let rows = rows(&mut session, &view, &ListFilter::default());
        assert_eq!(Vec::from_iter(rows.iter().map(|row| &row.title)), [wanted]);
    }
}

#[test]
fn a_line_that_other_evidence_puts_first_is_not_called_untied() {
    let diff = file("change.diff", "--- a/m.c\n+++ b/m.c\n@@ -9 +9 @@\n-a\n+b\n");
    let runs = file("runs.csv", "test,m.c:1,m.c:9,result\na,1,1,fail\nb,1,1,pass\n");
    let mut session = open(&set_of([vec![runs, diff]]));
    let mut card = |method| {
        let focus = session.ask(&ask::Focus(by(method), ListFilter::default(), "m.c:9".into()));
        focus.unwrap().unwrap().explanation.meaning
    };
    assert_eq!(card("evidence"), "Its counts alone do not point to it");
    assert_eq!(card("crosstab"), "Not tied to failing or passing");
}

#[test]
fn experiments_are_those_of_the_picked_fault_and_link_only_to_what_is_ranked() {
    let runs = "test,a.c:1,a.c:9,b.c:9,result\na,1,1,0,fail\nb,0,0,1,fail\np,1,0,0,pass\n";
    let mut data =
        Dataset::read(vec![Input::from_bytes("runs.csv", runs)], &Default::default()).unwrap();
    let culprit = |test: &str, file: &str| {
        let hunk =
            Edit { file: file.into(), line: 8, removed: Vec::new(), added: vec!["x".into(); 2] };
        Culprit { tests: vec![test.into()], hunks: vec![hunk], undoing_cures: true }
    };
    let culprits = vec![culprit("a", "a.c"), culprit("b", "settings.ini")];
    let search = Some(Search { culprits, ..Search::default() });
    data.set_experiments(Experiments { search, ..Experiments::default() });
    let mut session = open(&set_of([vec![file("run.xtab", Pack::of(&data).unwrap())]]));
    let links = session.ask(&ask::Failures(View::default())).unwrap().edited;
    assert_eq!(links, [("a.c:8".into(), "a.c:9".into())].into());

    let faults = session.ask(&ask::Summary(View::default())).unwrap().faults.unwrap().1;
    assert_eq!(faults.len(), 2);
    for fault in faults {
        let failures =
            session.ask(&ask::Failures(View { fault: fault.id, ..View::default() })).unwrap();
        let culprits = failures.experiments.unwrap().search.unwrap().culprits;
        let tests = Vec::from_iter(culprits.iter().flat_map(|culprit| &culprit.tests));
        assert_eq!(tests, [&failures.causes[0].1.tests[0].name]);
    }
}
