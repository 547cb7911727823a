//! What it takes to rank one case as it was measured.

use std::sync::Arc;

use super::known::Known;
use crate::base::problem::Result;
use crate::method::tool;
use crate::model::Dataset;
use crate::select::{Query, Selection};

/// The names `tool:NAME` of the rankings that came with a case.
pub fn tools(data: &Dataset) -> Vec<String> {
    data.rankings.iter().map(tool::name).collect()
}

/// The failing tests that ran no known fault.
///
/// # Errors
/// If the case cannot be ranked.
pub fn spurious_failures(data: Arc<Dataset>) -> Result<Vec<String>> {
    let query = Query { keep_test_code: true, ..Query::default() };
    let selection = Selection::new(data, &query, false, &mut Vec::new())?;
    let known = Known::new(&selection, &mut Vec::new());
    let failing = selection.tests_of(&selection.failing).into_iter();
    let spurious = failing.filter(|&test| !known.is_run_by(&selection, test));
    Ok(spurious.map(|test| selection.data.tests[test].name.clone()).collect())
}
