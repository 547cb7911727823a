//! A set of files, and the answers that an interactive front end needs about them.
//!
//! **This crate is not promised.** It serves Crosstab's own front ends, and any release may change
//! it. Programs should use `crosstab-analysis`.
//!
//! A front end adds files to a [`Session`], opens them, and then [asks](ask) for what is in sight.
//! One that takes files over time gathers them in a [`FileSet`], and makes a session of each state.
//! A question says in full which ranking it is about, so no answer depends on the questions before.
//!
//! ```
//! use crosstab_session::{Job, Session, View, ask};
//!
//! let mut session = Session::default();
//! session.add_bytes("runs.csv", "test,a.c:1,a.c:2,result\nsum,1,0,pass\nproduct,1,1,fail\n");
//! session.ask(&ask::Open(Job::Locate, None))?;
//! assert_eq!(session.ask(&ask::Summary(View::default()))?.failed, 1);
//! # Ok::<(), crosstab_analysis::Problem>(())
//! ```

#![allow(missing_docs, reason = "the crate is not promised, and most fields name themselves")]

pub mod ask;
mod compare;
mod edits;
mod export;
mod files;
mod host;
mod locate;
mod memo;
mod methods;
pub mod page;
mod reports;
mod session;
mod study;
mod syntax;
mod window;

use crosstab_analysis::Problem;

pub use ask::{List, Question, Request};
pub use compare::*;
pub use edits::Edits;
pub use export::Format;
pub use files::{Added, Choices, Fate, FileRow, FileSet, Given, Label, Place, SIDES};
pub use host::Host;
pub use locate::*;
pub use methods::MethodChoice;
pub use session::{Job, Opened, Session};
pub use study::{CaseRow, Findings, StudyView};
pub use syntax::{Colour, Pieces};
pub use window::Window;

/// A failure that is Crosstab's fault, and not the input's.
pub fn bug(error: &dyn std::fmt::Display) -> Problem {
    Problem::new(
        format!("Crosstab has met a bug of its own: {error}"),
        "Please report it, with these files.",
    )
}
