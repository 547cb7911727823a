//! Asks a session which lines of a run to mark.

use std::collections::BTreeSet;

use crosstab_analysis::locate::Explanation;
use crosstab_analysis::why::{Cause, Failure, Lead};
use crosstab_analysis::{Problem, Verdict};
use crosstab_session::{ListFilter, Session, View, ask};

/// A file by the name that reports show, and a line in it as it was when the tests ran.
pub(super) type Place = (String, u32);

/// A suspect line.
pub(super) struct Mark {
    pub(super) place: Place,
    /// Which of several faults it is a suspect of, from 1.
    pub(super) fault: Option<usize>,
    /// Whether it is the line to read first for its fault.
    pub(super) is_first: bool,
    /// Its rank and its crosstab, for the failures of its fault.
    pub(super) explanation: Explanation,
    /// The failing tests that ran it.
    pub(super) tests: Vec<Failure>,
}

pub(super) fn place_of(test: &Failure) -> Option<Place> {
    let (file, line) = test.place.as_ref()?.rsplit_once(':')?;
    Some((file.into(), line.parse().ok()?))
}

/// The lines that the report marks in a function, each by a name that a session finds.
fn marked(lead: &Lead) -> Vec<String> {
    let mut others = Vec::from_iter(
        lead.code.iter().filter(|code| code.rank.is_some() && Some(code.line) != lead.line),
    );
    others.sort_by_key(|code| code.rank);
    let others =
        others.iter().filter_map(|code| Some(format!("{}:{}", lead.file.as_ref()?, code.line)));
    [lead.element.clone()].into_iter().chain(others).collect()
}

/// The lines that `why` marks. For each that is `cleared`, the next of the ranking comes in.
pub(super) fn of(
    session: &mut Session,
    view: &View,
    causes: &[Cause],
    cleared: &BTreeSet<Place>,
) -> Result<Vec<Mark>, Problem> {
    let mut marks = Vec::new();
    for (at, cause) in causes.iter().enumerate() {
        let mut alone = view.clone();
        let others = causes.iter().filter(|other| !std::ptr::eq(*other, cause));
        let is_own = |name: &str| cause.tests.iter().any(|test| test.name == name);
        let others = others.flat_map(|other| &other.tests);
        let others = others.filter(|test| test.cases.is_empty() || !is_own(&test.name));
        alone.verdicts.extend(others.map(|test| (test.name.clone(), Verdict::Skipped)));
        let fault = (causes.len() > 1).then_some(at + 1);
        marks.extend(of_cause(session, &alone, cause, fault, cleared)?);
    }
    Ok(marks)
}

fn of_cause(
    session: &mut Session,
    view: &View,
    cause: &Cause,
    fault: Option<usize>,
    cleared: &BTreeSet<Place>,
) -> Result<Vec<Mark>, Problem> {
    /// So many elements in no file, or on lines that are marked already, end the search.
    const PATIENCE: usize = 100;
    let named = Vec::from_iter(cause.functions.iter().flat_map(marked));
    let (mut marks, mut seen) = (Vec::<Mark>::new(), ListFilter::default());
    // With no name, the session gives the first element that was not seen.
    let unnamed = std::iter::repeat_n(String::new(), cleared.len() + PATIENCE);
    for name in named.iter().cloned().chain(unnamed) {
        if marks.len() == named.len() {
            break;
        }
        let is_named = !name.is_empty();
        let Some(focus) = session.ask(&ask::Focus(view.clone(), seen.clone(), name))? else {
            break;
        };
        let suspect = &focus.explanation.suspect;
        if !is_named && suspect.ef == 0 && suspect.reasons.is_empty() {
            break;
        }
        seen.cleared.insert(suspect.element.clone());
        let Some(file) = suspect.file.clone() else { continue };
        let place = (file, suspect.line.unwrap_or(1));
        if cleared.contains(&place) || marks.iter().any(|mark| mark.place == place) {
            continue;
        }
        let ran_it = |test: &&Failure| {
            suspect.nf == 0 || focus.tests.iter().any(|(row, _)| row.name == test.name)
        };
        marks.push(Mark {
            place,
            fault,
            is_first: marks.is_empty(),
            tests: cause.tests.iter().filter(ran_it).cloned().collect(),
            explanation: focus.explanation,
        });
    }
    Ok(marks)
}
