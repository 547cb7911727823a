//! The table of methods, and the ranking that each makes of a selection.

mod evidence;
mod mutants;
mod neighbour;
mod predicates;
mod published;
mod several_faults;
pub(crate) mod tool;

use crosstab_core::{Counts, Formula};
pub(crate) use evidence::{Basis, Heard, clues};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::base::codes::Code;
use crate::base::problem::{Problem, Result, quoted};
use crate::evidence::Reason;
use crate::model::{Corrections, Kind};
use crate::read::Keep;
use crate::select::{Query, Selection};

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

fn entries() -> Vec<Entry> {
    let formula = |name, formula, definition, paper| Entry {
        name,
        definition,
        paper,
        how: How::Formula(formula),
    };
    let mut entries = vec![
        formula(
            "crosstab",
            Formula::Crosstab,
            "chi-square of the crosstab, negative if the element goes with passing",
            "Wong, Debroy and Xu 2012",
        ),
        formula(
            "tarantula",
            Formula::Tarantula,
            "(ef/F) / (ef/F + ep/P)",
            "Jones and Harrold 2005",
        ),
        formula(
            "tarantula-star",
            Formula::TarantulaStar,
            "tarantula * max(ef/F, ep/P)",
            "Steimann, Frenkel and Abreu 2013",
        ),
        formula(
            "ochiai",
            Formula::Ochiai,
            "ef / sqrt(F * (ef + ep))",
            "Abreu, Zoeteweij and van Gemund 2006",
        ),
        formula("dstar", Formula::DStar, "ef^2 / (ep + nf)", "Wong, Debroy, Gao and Li 2014"),
        formula("op2", Formula::Op2, "ef - ep / (P + 1)", "Naish, Lee and Ramamohanarao 2011"),
    ];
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
        let (base, argument) = name.split_once(':').unwrap_or((&name, ""));
        let fits = |entry: &Entry| match entry.how {
            How::Formula(_) | How::Algorithm { takes_argument: false, .. } => entry.name == name,
            How::Formulas(_) | How::Algorithm { .. } => entry.name.split(':').next() == Some(base),
        };
        let how = match entries().into_iter().find(fits).map(|entry| entry.how) {
            Some(How::Formulas(formula)) => How::Formula(formula(argument)?),
            Some(how) => how,
            None => {
                return Err(Problem::coded(
                    Code::UnknownMethod,
                    format!("there is no method {}", quoted(&name)),
                ));
            }
        };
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

    /// Whether it can blame a constant, which no test runs.
    pub(crate) fn ranks_definitions(&self) -> bool {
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

/// A ranking of a selection's units.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ranking {
    /// The units from the most suspicious down, a tie in source order.
    pub order: Vec<u32>,
    /// For each unit, 1 + the number that rank higher.
    pub ranks: Vec<u32>,
    /// For each unit its score, if the method gives scores. Minus infinity stands for none.
    pub scores: Option<Vec<f64>>,
    /// Present if the scores are shares of the suspicion.
    pub weighed: Option<evidence::Weighed>,
}

impl Ranking {
    /// The highest key first, with no scores.
    pub(crate) fn by_key<K: Ord>(units: usize, key: impl Fn(usize) -> K) -> Result<Self> {
        let (mut order, mut ranks) = (vec![0; units], vec![0; units]);
        crosstab_core::rank(&mut order, &mut ranks, key)?;
        Ok(Self { order, ranks, scores: None, weighed: None })
    }

    pub(crate) fn by_formula(counts: &[Counts], formula: Formula) -> Result<Self> {
        // Exact keys are dear and most units share their counts, so rank the distinct counts first.
        let (mut distinct, mut known) = (Vec::new(), HashMap::default());
        let index_of = |&counts: &Counts| {
            *known.entry((counts.ef, counts.ep)).or_insert_with(|| {
                distinct.push((formula.key(counts), formula.score(counts)));
                distinct.len() - 1
            })
        };
        let indices: Vec<usize> = counts.iter().map(index_of).collect();
        let classes = Self::by_key(distinct.len(), |index| distinct[index].0)?;
        // Past 2^53 a score is rounded, and must still follow the ranks.
        let mut ceiling = f64::INFINITY;
        for tie in
            classes.order.chunk_by(|&a, &b| classes.ranks[a as usize] == classes.ranks[b as usize])
        {
            ceiling = tie.iter().map(|&index| distinct[index as usize].1).fold(ceiling, f64::min);
            tie.iter().for_each(|&index| distinct[index as usize].1 = ceiling);
        }
        let ranking =
            Self::by_key(counts.len(), |unit| std::cmp::Reverse(classes.ranks[indices[unit]]))?;
        Ok(Self {
            scores: Some(indices.into_iter().map(|index| distinct[index].1).collect()),
            ..ranking
        })
    }

    /// A unit's score, if it has one.
    pub(crate) fn score(&self, unit: usize) -> Option<f64> {
        Some(self.scores.as_ref()?[unit]).filter(|&score| score > f64::NEG_INFINITY)
    }

    /// A unit's share of the suspicion, if the scores are shares.
    pub(crate) fn share(&self, unit: usize) -> Option<f64> {
        self.weighed.as_ref().and(self.score(unit))
    }

    /// Why a unit is suspect, beside its counts.
    pub(crate) fn reasons(&self, unit: usize) -> &[Reason] {
        self.weighed
            .as_ref()
            .and_then(|weighed| weighed.reasons.get(&unit))
            .map_or(&[], Vec::as_slice)
    }

    /// The positions in `order` of the tie that holds a position.
    pub(crate) fn tie(&self, position: usize) -> std::ops::Range<usize> {
        let rank = self.ranks[self.order[position] as usize];
        rank as usize - 1..self.order.partition_point(|&unit| self.ranks[unit as usize] <= rank)
    }
}
