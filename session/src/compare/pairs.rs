//! Compare's files: one pair of versions, or many with the measures over them all.

use std::collections::BTreeMap;

use crosstab_analysis::chart::Chart;
use crosstab_analysis::compare::{Comparison, KindPair, KindSpread, Status, Study, Version};
use crosstab_analysis::{Input, Problem};
use serde::{Deserialize, Serialize};

use super::versions::Versions;
use crate::Host;
use crate::memo::Memo;

/// The paper's measures over many pairs.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub charts: Vec<Chart>,
    pub kinds: Vec<KindSpread>,
    pub kind_pairs: Vec<KindPair>,
    pub pairs: Vec<PairRow>,
}

/// A pair goes by the name of its later version.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct PairRow {
    pub name: String,
    pub behave_differently: usize,
    pub newly_fail: usize,
}

pub(crate) struct Pairs {
    pub study: Study,
    /// What each file that is of use was read as.
    pub formats: BTreeMap<String, String>,
    /// Why the other pairs are not compared.
    pub unread: Vec<Problem>,
    shown: Memo<String, Versions>,
}

impl Pairs {
    /// Compares each pair that can be read. There is always a comparison or a problem.
    pub(crate) fn read(
        pairs: impl ExactSizeIterator<Item = Result<[Version; 2], Problem>>,
        host: &dyn Host,
    ) -> Self {
        let (all, mut comparisons, mut formats) = (pairs.len(), Vec::new(), BTreeMap::new());
        let mut unread = Vec::new();
        for (done, pair) in pairs.enumerate() {
            match all {
                1 => host.stage("Comparing"),
                _ => host.step("Comparing pair", done, all),
            }
            let compared = pair.and_then(|[before, after]| {
                comparisons.push(Comparison::new(&before, &after)?);
                let notes = before.inputs().into_iter().chain(after.inputs());
                formats.extend(notes.filter_map(|note| Some((note.name, note.format?))));
                Ok(())
            });
            unread.extend(compared.err().filter(|problem| !unread.contains(problem)));
        }
        Self { study: Study::new(comparisons), formats, unread, shown: Memo::default() }
    }

    /// One comparison or many that were saved as JSON, if that is what this file is.
    pub(crate) fn saved(file: &Input) -> Result<Option<Self>, Problem> {
        let start = String::from_iter(String::from_utf8_lossy(&file.head(64)?).split_whitespace());
        let is_ours = |key: &&str| start.starts_with("{\"version\":") && start.contains(*key);
        if !["\"before\":", "\"kinds\":"].iter().any(is_ours) {
            return Ok(None);
        }
        let json = file.head(u64::MAX)?;
        let comparisons = (serde_json::from_slice(&json).map(|one| vec![one]))
            .or_else(|_| serde_json::from_slice(&json).map(|many: Study| many.comparisons));
        let formats = [(file.name().into(), "comparison".into())].into();
        let saved = |all| Self {
            study: Study::new(all),
            formats,
            unread: Vec::new(),
            shown: Memo::default(),
        };
        Ok(comparisons.ok().filter(|all| !all.is_empty()).map(saved))
    }

    /// Whether a request for the pair of this name is about all of several.
    pub(crate) fn means_all(&self, name: &str) -> bool {
        name.is_empty() && self.study.comparisons.len() > 1
    }

    /// The pair of this name, or with no name the first.
    pub(crate) fn one(&mut self, name: &String) -> Result<&mut Versions, Problem> {
        self.shown.get(name, || {
            let mut all = self.study.comparisons.iter();
            let found = all.find(|one| name.is_empty() || one.after == *name).ok_or_else(|| {
                Problem::new(format!("there is no version {name}"), "Pick one in Compare.")
            })?;
            Ok(Versions::new(found.clone()))
        })
    }

    pub(crate) fn warnings(&mut self, name: &String) -> Result<Vec<Problem>, Problem> {
        if !self.means_all(name) {
            let others = if name.is_empty() { self.unread.clone() } else { Vec::new() };
            return Ok([others, self.one(name)?.comparison.warnings.clone()].concat());
        }
        let each =
            self.study.comparisons.iter().flat_map(|one| {
                one.warnings.iter().map(|warning| warning.clone().in_file(&one.after))
            });
        let mut warnings: Vec<Problem> = each.collect();
        warnings.sort();
        warnings.dedup();
        Ok([self.unread.clone(), warnings].concat())
    }

    pub(crate) fn survey(&self) -> Survey {
        let row = |one: &Comparison| {
            let with = |status| one.tests.iter().filter(|test| test.status == status).count();
            PairRow {
                name: one.after.clone(),
                behave_differently: with(Status::BehavesDifferently),
                newly_fail: with(Status::NewlyFails),
            }
        };
        Survey {
            charts: self.study.charts(),
            kinds: self.study.kinds.clone(),
            kind_pairs: self.study.pairs.clone(),
            pairs: self.study.comparisons.iter().map(row).collect(),
        }
    }
}
