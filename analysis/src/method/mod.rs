//! The table of methods, and the ranking that each makes of a selection.

mod entry;
mod evidence;
mod mutants;
mod neighbour;
mod predicates;
mod published;
mod ranking;
mod several_faults;
pub(crate) mod tool;

use crosstab_core::Formula;
pub(crate) use entry::{Entry, How};
pub(crate) use evidence::{Sampled, clues};
pub(crate) use ranking::{Basis, Ranking};
use serde::{Deserialize, Serialize};

use crate::base::codes::Code;
use crate::base::problem::{Problem, Result, quoted};
use crate::model::{Corrections, Kind};
use crate::read::Keep;
use crate::select::{Query, Selection};

fn entries() -> Vec<Entry> {
    let mut entries = published::base_formulas();
    entries.extend(several_faults::entries());
    entries.push(evidence::ENTRY);
    entries.extend(published::entries());
    entries.extend(mutants::ENTRIES);
    entries
}

/// A method as `crosstab methods` lists it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MethodInfo {
    /// What `--method` takes.
    pub name: String,
    /// Its formula, or what it does.
    pub definition: String,
    /// Where it was published.
    pub paper: String,
}

/// A way of ranking.
#[derive(Clone)]
pub struct Method {
    name: String,
    how: How,
    /// Whether it must keep to the elements that the coverage lists.
    listed_only: bool,
}

impl Method {
    /// Every method.
    pub fn all() -> Vec<MethodInfo> {
        let info = |Entry { name, definition, paper, .. }| MethodInfo {
            name: name.into(),
            definition: definition.into(),
            paper: paper.into(),
        };
        entries().into_iter().map(info).collect()
    }

    /// The method with this name. Some take an argument after a colon.
    ///
    /// # Errors
    /// If there is none.
    pub fn parse(name: &str) -> Result<Self> {
        let name = name.trim().to_ascii_lowercase();
        let how = entry::find(entries(), &name)?.ok_or_else(|| {
            Problem::coded(Code::UnknownMethod, format!("there is no method {}", quoted(&name)))
        })?;
        Ok(Self { name, how, listed_only: false })
    }

    /// The method that the query asks for.
    pub(crate) fn of(query: &Query) -> Result<Self> {
        if query.as_measured && query.method.starts_with(tool::PREFIX) {
            let how = How::Algorithm { keep: Keep::Rows, takes_argument: true, rank: tool::rank };
            return Ok(Self { name: query.method.clone(), how, listed_only: true });
        }
        Ok(Self { listed_only: query.as_measured, ..Self::parse(&query.method)? })
    }

    /// Its name, with its argument.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn keep(&self) -> Keep {
        if let How::Algorithm { keep, .. } = self.how { keep } else { Keep::Tally }
    }

    /// Whether the source decides which lines it ranks: a constant, which no test runs, and no brace.
    pub(crate) fn reads_source(&self) -> bool {
        self.name == evidence::NAME && !self.listed_only
    }

    /// The formula, if the method is one.
    pub(crate) fn formula(&self) -> Option<Formula> {
        if let How::Formula(formula) = self.how { Some(formula) } else { None }
    }

    pub(crate) fn rank(&self, selection: &Selection) -> Result<Ranking> {
        let argument = self.name.split_once(':').map_or("", |(_, argument)| argument);
        match self.how {
            How::Formula(formula) => Ranking::by_formula(&selection.counts, formula),
            How::Formulas(formula) => Ranking::by_formula(&selection.counts, formula(argument)?),
            How::Algorithm { rank, .. } => rank(selection, argument),
        }
    }
}

impl Query {
    /// The least that a dataset must keep to answer this query.
    ///
    /// # Errors
    /// If there is no such method.
    pub fn keep(&self) -> Result<Keep> {
        let needs_rows =
            self.by.is_some_and(Kind::is_group) || self.corrections != Corrections::default();
        Ok(Method::of(self)?.keep().max(if needs_rows { Keep::Rows } else { Keep::Tally }))
    }
}
