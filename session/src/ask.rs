//! The questions that a [`Session`] answers. Each is a type, which fixes the type of its answer.
//!
//! A front end in the same thread calls [`Session::ask`]. One across a channel turns its question
//! into a [`Request`], has [`Session::answer`] called on that, and reads the JSON as the question's
//! `Answer`.

use std::collections::BTreeSet;
use std::ops::Range;

use crosstab_analysis::Problem;
use crosstab_analysis::compare::ChangedPlace;
use crosstab_analysis::why;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{
    CaseRow, Choices, CompareView, Entry, FileRow, Job, Line, LinePair, ListFilter, Row, Session,
    StudyView, TestRow, View, Window,
};

pub trait Question: Clone + PartialEq + Into<Request> + 'static {
    type Answer: Serialize + DeserializeOwned;

    /// What [`Session::ask`] runs.
    fn put_to(&self, session: &mut Session) -> Result<Self::Answer, Problem>;
}

impl Session {
    pub fn ask<Q: Question>(&mut self, question: &Q) -> Result<Q::Answer, Problem> {
        question.put_to(self)
    }
}

/// A list that may be too long to send whole, so it is asked for as [`Rows`].
pub trait List: Clone + PartialEq + Into<AnyList> + 'static {
    type Row: Clone + PartialEq + Serialize + DeserializeOwned;

    fn rows(
        &self,
        session: &mut Session,
        range: Range<usize>,
    ) -> Result<Window<Self::Row>, Problem>;
}

/// These rows of a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows<L>(pub L, pub Range<usize>);

impl<L: List> Question for Rows<L> {
    type Answer = Window<L::Row>;

    fn put_to(&self, session: &mut Session) -> Result<Self::Answer, Problem> {
        self.0.rows(session, self.1.clone())
    }
}

impl<L: List> From<Rows<L>> for Request {
    fn from(Rows(list, range): Rows<L>) -> Self {
        Self::Rows(list.into(), range)
    }
}

fn json(answer: &impl Serialize) -> Result<String, Problem> {
    serde_json::to_string(answer).map_err(|error| crate::bug(&error))
}

/// Declares each `Name(fields) -> Answer = how;` as a [`Question`], and [`Request`] as any of them.
macro_rules! questions {
    ($session:ident; $($(#[$doc:meta])* $name:ident($($field:ident: $type:ty),*) -> $answer:ty = $how:expr;)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            pub struct $name($(pub $type),*);

            impl Question for $name {
                type Answer = $answer;

                fn put_to(&self, $session: &mut Session) -> Result<$answer, Problem> {
                    let Self($($field),*) = self;
                    Ok($how)
                }
            }

            impl From<$name> for Request {
                fn from(question: $name) -> Self {
                    Self::$name(question)
                }
            }
        )*

        /// Any question, to be sent over a channel.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Request {
            Rows(AnyList, Range<usize>),
            $($name($name),)*
        }

        impl Session {
            /// The answer to the question in `request`, as JSON.
            pub fn answer(&mut self, request: Request) -> Result<String, Problem> {
                match request {
                    Request::Rows(list, range) => list.answer(self, range),
                    $(Request::$name(question) => json(&self.ask(&question)?),)*
                }
            }
        }
    };
}

/// Declares each `Name(fields) -> Row = how;` as a [`List`], and [`AnyList`] as any of them.
macro_rules! lists {
    ($session:ident, $range:ident; $($(#[$doc:meta])* $name:ident($($field:ident: $type:ty),*) -> $row:ty = $how:expr;)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            pub struct $name($(pub $type),*);

            impl List for $name {
                type Row = $row;

                fn rows(&self, $session: &mut Session, $range: Range<usize>) -> Result<Window<$row>, Problem> {
                    let Self($($field),*) = self;
                    Ok($how)
                }
            }

            impl From<$name> for AnyList {
                fn from(list: $name) -> Self {
                    Self::$name(list)
                }
            }
        )*

        /// Any list, to be sent over a channel.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum AnyList {
            $($name($name),)*
        }

        impl AnyList {
            fn answer(self, session: &mut Session, range: Range<usize>) -> Result<String, Problem> {
                match self {
                    $(Self::$name(list) => json(&list.rows(session, range)?),)*
                }
            }
        }
    };
}

questions! {
    session;
    /// Reads the files for a job. It comes before any other question, and never fails: the answer
    /// says what is lacking, and [`Inputs`] what became of each file.
    TakeIn(job: Job, choices: Choices) -> crate::Opened = session.take_in(*job, choices);
    /// As [`TakeIn`], but it fails unless every file can be read and there is a result. It takes the
    /// value that means failure in a table, if that is known.
    Open(job: Job, fail_value: Option<u8>) -> crate::Opened = session.open(*job, *fail_value)?;
    /// What holds for a whole ranking.
    Summary(view: View) -> crate::Summary = session.run(&view.case)?.summary(view);
    /// The element of this name, or else the first in the list.
    Focus(view: View, filter: ListFilter, name: String) -> Option<crate::Focus> =
        session.run(&view.case)?.focus(view, filter, name)?;
    /// The text of the file with this path, as it was when the tests ran.
    Text(view: View, path: String) -> Option<String> =
        session.run(&view.case)?.ranking(view)?.located.file(path).and_then(|file| file.text);
    /// The rows of a ranking that these keys clear, each with its keys.
    Cleared(view: View, keys: BTreeSet<String>) -> Vec<(Row, Vec<String>)> =
        session.run(&view.case)?.ranking(view)?.cleared_rows(keys);
    /// What `crosstab why` answers. Its ranking lists only the top suspect.
    Why(view: View) -> why::Answer = session.run(&view.case)?.ranking(view)?.why()?;
    /// That answer, cut short.
    Failures(view: View) -> crate::Failures = session.run(&view.case)?.ranking(view)?.failures()?;
    /// A recorded call of a function, if it has any.
    Values(view: View, choice: crate::CallChoice) -> Option<crate::Values> =
        session.run(&view.case)?.values(view, choice)?;
    /// The files and functions of a ranking.
    Map(view: View) -> crate::CodeMap = session.run(&view.case)?.ranking(view)?.code_map();
    /// The suspects around this row of the list, against the tests.
    Matrix(view: View, filter: ListFilter, row: usize) -> crate::Grid =
        session.run(&view.case)?.ranking(view)?.grid(filter, *row)?;
    /// What could mislead in a ranking, or in a comparison.
    Warnings(view: View) -> Vec<Problem> = session.warnings(view)?;
    /// A study's plots and tables.
    Findings(view: StudyView) -> crate::Findings = session.study()?.findings(view)?;
    /// The selected test and place of a comparison.
    PairFocus(view: CompareView) -> crate::PairFocus = session.pair(&view.pair)?.focus(view);
    /// The measures of the pair with this name.
    Measures(pair: String) -> crate::Measures = session.pair(pair)?.measures();
    /// The measures over all the pairs.
    Survey() -> crate::Survey = session.pairs()?.survey();
}

lists! {
    session, range;
    /// The files and folders whose names hold this text, and what became of each.
    Inputs(search: String) -> FileRow = Window::on(&session.file_rows(search), range);
    /// The ranking.
    Suspects(view: View, filter: ListFilter) -> Row =
        session.run(&view.case)?.ranking(view)?.rows(filter, range)?;
    /// The source file with this path.
    Lines(view: View, path: String, cleared: BTreeSet<String>) -> Line =
        session.run(&view.case)?.ranking(view)?.lines(path, cleared, range)?;
    /// The tests whose names hold this text.
    Tests(view: View, search: String) -> TestRow = session.run(&view.case)?.tests(view, search, range);
    /// The cases whose names hold this text: by name, by a method's greatest effort, or after `-`
    /// by its least.
    Cases(view: StudyView, search: String, order: String) -> CaseRow =
        Window::on(&session.study()?.rows(view, search, order)?, range);
    /// A pair's tests whose names hold this text, by what became of them.
    Differences(pair: String, search: String) -> Entry =
        Window::on(&session.pair(pair)?.entries(search), range);
    /// A pair's changed places, each after its index.
    Places(pair: String) -> (usize, ChangedPlace) = session.pair(pair)?.places(range);
    /// Both versions of the file with this path: side by side, or stacked with one line in a row.
    LinePairs(pair: String, path: String, is_stacked: bool) -> LinePair =
        session.pair(pair)?.line_pairs(path, *is_stacked, range)?;
}
