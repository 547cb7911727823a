//! Parses a test's trace, and finds its files among those of the two versions.

use super::files::Files;
use crate::base::problem::{Problem, Result, quoted};
use crate::model::{Dataset, Test};
use crate::read::trace::Trace;

/// A test's trace, and the pair of each of its files.
pub(super) fn open_trace(
    test: &Test,
    data: &Dataset,
    side: usize,
    files: &Files,
) -> Result<(Trace, Vec<usize>)> {
    let blame = |problem: Problem| problem.in_file(format!("the trace of {}", quoted(&test.name)));
    let trace = Trace::parse(test.trace.as_deref().unwrap_or_default()).map_err(blame)?;
    let index = data.file_index();
    let pair = |path: &String| {
        let file = index.named(path).first().copied();
        let unknown =
            || Problem::damaged(format!("it names {}, which its coverage lacks", quoted(path)));
        file.and_then(|file| files.pair_of(side, file)).ok_or_else(unknown)
    };
    let pairs = trace.files.iter().map(pair).collect::<Result<_>>().map_err(blame)?;
    Ok((trace, pairs))
}
