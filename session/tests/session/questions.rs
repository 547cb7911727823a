//! Each kind of question, put to real files.

use std::path::Path;

use crosstab_analysis::Verdict;
use crosstab_session::ask::{self, Rows};
use crosstab_session::{CompareView, Format, Job, ListFilter, Request, Session, StudyView, View};

const TABLE: &str =
    "test,a.c:1,a.c:2,a.c:3,result\nsum,1,0,0,pass\nhalf,1,0,1,pass\nproduct,1,1,1,fail\n";

fn table() -> Session {
    let mut session = Session::default();
    session.add_bytes("runs.csv", TABLE);
    session.ask(&ask::Open(Job::Locate, None)).unwrap();
    session
}

fn examples(paths: &[&str]) -> Session {
    let mut session = Session::default();
    for path in paths {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(path);
        session.add_bytes(path, std::fs::read(file).unwrap());
    }
    session
}

fn names(session: &mut Session, view: View, filter: ListFilter) -> Vec<String> {
    let window = session.ask(&Rows(ask::Suspects(view, filter), 0..10)).unwrap();
    window.rows.into_iter().map(|row| row.name).collect()
}

#[test]
fn the_list_follows_edited_verdicts_and_hides_cleared_suspects() {
    let mut session = table();
    let all = names(&mut session, View::default(), ListFilter::default());
    assert_eq!(all, ["a.c:2", "a.c:3", "a.c:1"]);
    let cleared = ListFilter { cleared: ["a.c:2".into()].into(), ..ListFilter::default() };
    assert_eq!(names(&mut session, View::default(), cleared), ["a.c:3", "a.c:1"]);
    let flipped = View { verdicts: [("half".into(), Verdict::Failed)].into(), ..View::default() };
    assert_eq!(names(&mut session, flipped, ListFilter::default())[0], "a.c:3");
}

#[test]
fn a_request_sent_as_json_gets_the_typed_answer() {
    let mut session = table();
    let question = ask::Focus(View::default(), ListFilter::default(), "a.c:3".into());
    let sent = serde_json::to_string(&Request::from(question.clone())).unwrap();
    let answer = session.answer(serde_json::from_str(&sent).unwrap()).unwrap();
    let focus = session.ask(&question).unwrap().unwrap();
    assert_eq!((focus.previous.as_deref(), focus.next.as_deref()), (Some("a.c:2"), Some("a.c:1")));
    assert!(serde_json::from_str::<crosstab_session::Focus>(&answer).unwrap() == focus);
}

#[test]
fn an_exported_pack_ranks_as_its_inputs_do() {
    let csv = |session: &mut Session| {
        session
            .export(
                Job::Locate,
                Format::Csv,
                &View::default(),
                &Default::default(),
                &StudyView::default(),
            )
            .unwrap()
    };
    let (mut first, mut second) = (table(), Session::default());
    let pack = first.export(
        Job::Locate,
        Format::Xtab,
        &View::default(),
        &Default::default(),
        &StudyView::default(),
    );
    second.add_bytes("run.xtab", pack.unwrap());
    second.ask(&ask::Open(Job::Locate, None)).unwrap();
    assert_eq!(csv(&mut second), csv(&mut first));
}

#[test]
fn several_cases_open_as_a_study_whose_cases_can_be_ranked() {
    let mut session = Session::default();
    for (case, fault) in [("easy", "a.c:2"), ("hard", "a.c:1")] {
        session.add_bytes(&format!("study/{case}/runs.csv"), TABLE);
        session.add_bytes(&format!("study/{case}/faults.txt"), fault);
    }
    assert_eq!(session.ask(&ask::Open(Job::Locate, None)).unwrap().job, Job::Evaluate);
    let view = StudyView { plotted: vec!["crosstab".into()], ..StudyView::default() };
    let cases =
        session.ask(&Rows(ask::Cases(view, String::new(), String::new()), 0..9)).unwrap().rows;
    let efforts: Vec<_> = cases.iter().map(|case| (&*case.name, case.efforts[0].1)).collect();
    assert_eq!(efforts, [("easy", 1.0), ("hard", 3.0)]);
    let summary = session.ask(&ask::Summary(View { case: "hard".into(), ..View::default() }));
    assert_eq!(summary.unwrap().known_faults[0].rank, 3);
}

#[test]
fn two_versions_open_as_a_comparison_with_their_sources_side_by_side() {
    let mut session = examples(&["compare/before.xtab", "compare/after.xtab"]);
    assert_eq!(session.ask(&ask::Open(Job::Locate, None)).unwrap().job, Job::Compare);
    let focus = session.ask(&ask::PairFocus(CompareView::default())).unwrap();
    let (path, _) = focus.shown_row.unwrap();
    let lines =
        session.ask(&Rows(ask::LinePairs(String::new(), path, false), 0..999)).unwrap().rows;
    assert!(lines.iter().any(|pair| pair.changed) && !lines.iter().all(|pair| pair.changed));
    let refusal = session.ask(&ask::Summary(View::default())).err().unwrap();
    assert_eq!(refusal.cause, "these files do not give this view");
}
