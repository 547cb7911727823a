//! Reads coverage and test results, and ranks the lines most likely at fault.
//!
//! [`Input`]s become a [`Dataset`]; [`Located`] ranks it; [`mod@write`] renders the report. The crate
//! opens no path and starts no process, so it runs unchanged in a browser.
//!
//! ```
//! use crosstab_analysis::{Dataset, Input, Located, Query, ReadOptions};
//!
//! let table = "test,a.c:1,a.c:2,result\nsum,1,0,pass\nproduct,1,1,fail\n";
//! let data = Dataset::read(vec![Input::from_bytes("runs.csv", table)], &ReadOptions::default())?;
//! let report = Located::new(data.into(), &Query::default())?.report(Some(1));
//! assert_eq!(report.suspects[0].element, "a.c:2");
//! # Ok::<(), crosstab_analysis::Problem>(())
//! ```

// The layers, from the bottom. Each uses only those before it, which `tests/layers.rs` holds.
mod base;

#[doc(hidden)]
pub mod lang;

pub mod change;

mod model;

mod read;

mod calls;

mod evidence;

mod select;

mod method;

pub mod compare;
pub mod evaluate;
pub mod locate;

#[doc(hidden)]
pub mod why;

mod render;

pub use base::codes::Code;
pub use base::front_end::{FrontEnd, Reword};
pub use base::input::{Input, Open};
pub use base::problem::{Problem, ProblemKind};
pub use locate::Located;
pub use method::{Method, MethodInfo};
#[doc(hidden)]
pub use model::Visit;
pub use model::{Corrections, Dataset, InputNote, Kind, SourceTree, TestInfo, Verdict};
#[doc(hidden)]
pub use read::rig::{check_firmware, progress::BoardProgress};
pub use read::{Case, Keep, Pack, ReadOptions, Readable, TestRun};
pub use render::{chart, export};
pub use select::Query;
#[doc(hidden)]
pub use {base::input::Condensed, model::CaseCoverage, read::Found};
#[doc(hidden)]
pub use {model::Coverage, model::FileCoverage, model::Snippets, read::DatasetBuilder};

/// What the names of copies and archives have in common with their originals.
#[doc(hidden)]
pub mod names {
    pub use crate::base::paths::{without_archive_ending, without_copy_marks};
}

/// What running the tests on variants of the program showed.
#[doc(hidden)]
pub mod experiments {
    pub use crate::model::{Culprit, Edit, Effect, Experiments, Mutation, Search};
}

/// The calls of a few functions, with their values.
#[doc(hidden)]
pub mod values {
    pub use crate::calls::{Contrast, ListedCall, ListedStep, Listing, listings};
    pub use crate::model::MASK;
    pub use crate::model::values::*;
}

/// Renders reports. Names and sources stay text in every form.
pub mod write {
    pub use crate::base::escape::plain;
    #[doc(hidden)]
    pub use crate::base::escape::{markdown_code, markdown_text};
    #[doc(hidden)]
    pub use crate::render::Annotation;
    #[doc(hidden)]
    pub use crate::render::{calls, with_note};
    pub use crate::render::{csv, json, markdown, methods_csv, sarif, table};
}

/// The same random cases on every run, and no files left behind.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2000);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// Makes `cargo test` run the guide's examples.
#[cfg(doctest)]
#[doc = include_str!("../../docs/guides/rust.md")]
struct Guide;
