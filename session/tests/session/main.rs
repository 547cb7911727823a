//! The session, used as the page uses it.

mod any_order;
mod compare;
mod copies;
mod damage;
mod edits;
mod files;
mod questions;
mod study;
mod values;
mod views;

use std::path::Path;

use crosstab_analysis::{Input, Verdict};
use crosstab_session::ask::{self, Rows};
use crosstab_session::{
    Fate, FileSet, Format, Given, Job, ListFilter, Opened, Place, Row, Session, StudyView, View,
};

type File = Given<Vec<u8>>;
type Files = FileSet<Vec<u8>>;

fn file(path: &str, content: impl Into<Vec<u8>>) -> File {
    let content = content.into();
    let digest = content.iter().fold(1u32, |sum, &byte| sum.wrapping_mul(31) ^ u32::from(byte));
    Given { path: path.into(), modified: 0, size: content.len() as u64, digest, content }
}

/// A file or a folder of the project, as a drop of it gives it.
fn dropped(path: &str) -> Vec<File> {
    fn walk(path: &Path, above: &str) -> Vec<File> {
        let name = format!("{above}{}", path.file_name().unwrap().to_str().unwrap());
        match path.read_dir() {
            Ok(entries) => {
                entries.flat_map(|e| walk(&e.unwrap().path(), &format!("{name}/"))).collect()
            }
            Err(_) => vec![file(&name, std::fs::read(path).unwrap())],
        }
    }
    let mut files = walk(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path), "");
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files
}

/// The files of a folder, each dropped loose.
fn loose(path: &str) -> Vec<File> {
    let bare = |one: File| Given { path: one.path.split_once('/').unwrap().1.into(), ..one };
    dropped(path).into_iter().map(bare).collect()
}

fn set_of(drops: impl IntoIterator<Item = Vec<File>>) -> Files {
    let mut set = Files::default();
    for drop in drops {
        set.add(Place::Anywhere, drop, |_| false);
    }
    set
}

fn take_in(set: &Files, job: Job) -> (Session, Opened) {
    let mut session = Session::default();
    for (label, given) in set.labelled() {
        session.add_labelled(label, |name| Input::from_bytes(name, given.content.clone()));
    }
    let opened = session.ask(&ask::TakeIn(job, set.choices())).unwrap();
    (session, opened)
}

fn open(set: &Files) -> Session {
    let (session, opened) = take_in(set, Job::Locate);
    assert_eq!(opened.lack, None);
    session
}

fn table(text: &str) -> Session {
    open(&set_of([vec![file("runs.csv", text)]]))
}

fn counts(set: &Files) -> (u32, u32) {
    let summary = open(set).ask(&ask::Summary(View::default())).unwrap();
    (summary.failed, summary.passed)
}

fn fates(session: &mut Session) -> Vec<(String, Fate)> {
    let rows = session.ask(&Rows(ask::Inputs(String::new()), 0..usize::MAX)).unwrap().rows;
    rows.into_iter().filter_map(|row| Some((row.name, row.fate?))).collect()
}

fn by(method: &str) -> View {
    View { method: method.into(), ..View::default() }
}

fn edited(view: View, edits: &[(&str, Verdict)]) -> View {
    View { verdicts: edits.iter().map(|&(name, now)| (name.into(), now)).collect(), ..view }
}

fn rows(session: &mut Session, view: &View, filter: &ListFilter) -> Vec<Row> {
    session.ask(&Rows(ask::Suspects(view.clone(), filter.clone()), 0..999)).unwrap().rows
}

fn export(session: &mut Session, view: &View, format: Format) -> Vec<u8> {
    session.export(Job::Locate, format, view, &Default::default(), &StudyView::default()).unwrap()
}

fn json(session: &mut Session, view: &View) -> serde_json::Value {
    serde_json::from_slice(&export(session, view, Format::Json)).unwrap()
}

fn tar(name: &str, files: &[File]) -> File {
    let mut archive = tar::Builder::new(Vec::new());
    for one in files {
        let mut header = tar::Header::new_ustar();
        header.set_size(one.size);
        archive.append_data(&mut header, &one.path, &*one.content).unwrap();
    }
    file(name, archive.into_inner().unwrap())
}

/// The names of the files under a red bar.
fn bars(set: &Files, job: Job) -> Vec<String> {
    take_in(set, job).1.bad.into_iter().map(|bad| bad.0).collect()
}

fn renamed(one: &File, path: &str) -> File {
    Given { path: path.into(), ..one.clone() }
}

/// The start of a file, as a download that broke off leaves it.
fn cut(one: &File, length: usize) -> File {
    file(&one.path, &one.content[..length])
}

/// The set as it comes back from the browser's storage.
fn reloaded(set: &Files) -> Files {
    serde_json::from_str(&serde_json::to_string(set).unwrap()).unwrap()
}

/// LCOV for one test that ran these of the nine lines of `m.c`.
fn lcov(test: &str, ran: &[u32]) -> String {
    let lines = (1..=9).map(|line| format!("DA:{line},{}\n", u8::from(ran.contains(&line))));
    format!("TN:{test}\nSF:m.c\n{}end_of_record\n", lines.collect::<String>())
}
