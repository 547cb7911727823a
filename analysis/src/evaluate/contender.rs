//! What takes part in the comparison: our methods, and rankings that other tools made.

use crate::base::problem::{Problem, Result};
use crate::method::{Method, tool};
use crate::select::Selection;

pub(super) enum Contender {
    Method(Method),
    Tool { name: String, ranks: Vec<u32> },
}

impl Contender {
    /// Those that are named, in that order, and then the case's other rankings by name.
    pub(super) fn all(
        names: &[String],
        selection: &Selection,
        warnings: &mut Vec<Problem>,
    ) -> Result<Vec<Self>> {
        let tools = tool::all(selection, warnings)?.into_iter();
        let mut tools: Vec<_> = tools.map(|(name, ranks)| Self::Tool { name, ranks }).collect();
        let mut all = Vec::new();
        for name in names {
            all.push(match tools.iter().position(|tool| tool.name() == name) {
                Some(at) => tools.remove(at),
                None if name.starts_with(tool::PREFIX) => return Err(tool::missing(name)),
                None => Self::Method(Method::parse(name)?),
            });
        }
        all.extend(tools);
        Ok(all)
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Self::Method(method) => method.name(),
            Self::Tool { name, .. } => name,
        }
    }

    /// Each unit's rank. Another tool's does not change with the tests.
    pub(super) fn ranks(&self, selection: &Selection) -> Result<Vec<u32>> {
        match self {
            Self::Method(method) => Ok(method.rank(selection)?.ranks),
            Self::Tool { ranks, .. } => Ok(ranks.clone()),
        }
    }
}
