//! What a method defines.

use crosstab_core::Formula;

use super::Ranking;
use crate::base::problem::Result;
use crate::read::Keep;
use crate::select::Selection;

/// One row of the table of methods.
pub(crate) struct Entry {
    pub name: &'static str,
    pub definition: &'static str,
    pub paper: &'static str,
    pub how: How,
}

#[derive(Clone, Copy)]
pub(crate) enum How {
    Formula(Formula),
    /// A formula with a parameter, as in `dstar:3`. Without one, the text is empty.
    Formulas(fn(&str) -> Result<Formula>),
    /// It is given what follows the colon in its name, if it takes an argument.
    Algorithm {
        keep: Keep,
        takes_argument: bool,
        rank: fn(&Selection, &str) -> Result<Ranking>,
    },
}

/// How the entry with this name ranks. A formula's parameter is filled in.
pub(super) fn find(entries: Vec<Entry>, name: &str) -> Result<Option<How>> {
    let (base, argument) = name.split_once(':').unwrap_or((name, ""));
    let fits = |entry: &Entry| match entry.how {
        How::Formula(_) | How::Algorithm { takes_argument: false, .. } => entry.name == name,
        How::Formulas(_) | How::Algorithm { .. } => entry.name.split(':').next() == Some(base),
    };
    Ok(match entries.into_iter().find(fits).map(|entry| entry.how) {
        Some(How::Formulas(formula)) => Some(How::Formula(formula(argument)?)),
        how => how,
    })
}
