//! Names a test runner, or a version of one, that Crosstab cannot run, and says what to do instead.
//! It reads files and starts no process, since it comes before every run.

use std::path::Path;

use crosstab_analysis::Problem;

use super::survey::Survey;
use super::{javascript, others};
use crate::process::words::typed;

/// Why the command cannot be measured, if that is certain.
pub(crate) fn refusal(survey: &Survey, words: &[String]) -> Option<Problem> {
    let mut located =
        survey.supported.iter().filter_map(|(it, folder)| Some((it, folder.as_ref()?)));
    if let Some(problem) = located.find_map(|(it, folder)| javascript::too_old(it.name, folder)) {
        return Some(problem);
    }
    let first = survey.others.first().filter(|_| survey.supported.is_empty() && !survey.is_open)?;
    Some(Problem::new(starts(survey, words), first.cure()))
}

/// Says which unsupported runners a command starts.
pub(crate) fn starts(survey: &Survey, words: &[String]) -> String {
    let names: Vec<_> = survey.others.iter().map(|other| other.name).collect();
    let command = typed(words.iter().map(String::as_str));
    format!("`{command}` uses {}, which crosstab does not support", names.join(" and "))
}

/// The unsupported runner that the files of the project in `root` point to.
pub(super) fn in_project(root: &Path) -> Option<Problem> {
    let scripted = Survey::of(&["npm".into(), "test".into()], root).others.first().copied();
    let other = scripted.or_else(|| others::shown_by(root))?;
    let cause = format!("this project's tests use {}, which crosstab does not support", other.name);
    Some(Problem::new(cause, other.cure()))
}
