//! Measures methods on cases with known faults, as Wong and Steimann do.
//!
//! [`run`] does it all. A caller that must pause between cases, as a page does, calls [`measure`]
//! on each and then [`Report::new`].
//!
//! ```
//! use crosstab_analysis::evaluate::{Options, run};
//! use crosstab_analysis::{Case, Input, ReadOptions};
//!
//! let inputs = vec![
//!     Input::from_bytes("v1/runs.csv", "test,a.c:1,a.c:2,result\nsum,1,0,pass\nproduct,1,1,fail\n"),
//!     Input::from_bytes("v1/faults.txt", "a.c:2\n"),
//! ];
//! let reading = ReadOptions::default();
//! let report = run(&Case::find(inputs, &reading)?, &reading, &Options::default(), None, |_| ())?;
//! assert_eq!(report.overall.methods[0].total.worst, 1.0);
//! # Ok::<(), crosstab_analysis::Problem>(())
//! ```

mod contender;
mod known;
mod measure;
mod one_case;
mod options;
mod outcome;
mod pairs;
pub(crate) mod report;
mod sequence;
pub(crate) mod summary;
mod table;

use std::sync::Arc;

pub use measure::{Clock, measure};
#[doc(hidden)]
pub use one_case::{spurious_failures, tools};
pub use options::{Denominator, Options, Ties};
pub use outcome::{CaseResult, Efforts, LeftOut, Measurement, MethodResult, PackedTest, Partition};
pub use pairs::Pair;
pub use report::{Breakdown, Report};
pub use sequence::Sequence;
pub use summary::{Bounded, CaseSample, Group, Summary};
pub use table::Table;

use crate::base::parallel;
use crate::base::problem::Result;
use crate::model::InputNote;
use crate::read::{Case, ReadOptions};

/// Reads and measures the cases on `reading.threads` threads, and after each calls `progress`
/// with what its files were read as.
///
/// # Errors
/// As [`Case::read`], [`measure`] and [`Report::new`].
pub fn run(
    cases: &[Case],
    reading: &ReadOptions,
    options: &Options,
    clock: Option<Clock>,
    progress: impl Fn(&[InputNote]) + Sync,
) -> Result<Report> {
    let each = ReadOptions {
        keep: options.keep()?,
        threads: reading.threads / cases.len().max(1),
        nameless_passes: true,
        ..reading.clone()
    };
    let outcomes = parallel::map(cases, reading.threads, |case| {
        let data = Arc::new(case.read(&each)?);
        measure(case.name(), data.clone(), options, clock).inspect(|_| progress(data.inputs()))
    })?;
    Report::new(outcomes, options)
}
