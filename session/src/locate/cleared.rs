//! The keys of cleared suspects, which outlast a change of sources or of the other files.

use std::collections::{BTreeMap, BTreeSet};

use crosstab_analysis::locate::{Identity, Suspect};

use super::fault::digest;
use super::ranking::{Ranking, Row, fold};

/// The digest of its code, if that is at hand.
fn code(suspect: &Suspect) -> Option<u32> {
    suspect.text.as_deref().map(|text| digest(text.trim()))
}

impl Ranking {
    /// The key by which the element at a position is cleared.
    pub(crate) fn key(&self, position: usize, suspect: &Suspect) -> String {
        serde_json::to_string(&(self.located.identity(position), code(suspect))).unwrap_or_default()
    }

    /// The positions that these keys clear, each with its keys. An element's name serves as one.
    /// A line whose code has changed since has not been read, so it is not among them.
    pub(crate) fn cleared(&mut self, keys: &BTreeSet<String>) -> BTreeMap<usize, Vec<String>> {
        let (mut new, mut identities) = (Vec::new(), Vec::new());
        for key in keys {
            if self.keyed.contains_key(key) {
                continue;
            }
            match serde_json::from_str::<(Identity, Option<u32>)>(key) {
                Ok((identity, code)) => {
                    new.push((key, code));
                    identities.push(identity);
                }
                Err(_) => {
                    let position = self.position(key);
                    self.keyed.insert(key.clone(), position);
                }
            }
        }
        for ((key, then), position) in new.into_iter().zip(self.located.positions_of(&identities)) {
            let is_same =
                |&at: &usize| then.zip(code(&self.suspect(at))).is_none_or(|(a, b)| a == b);
            self.keyed.insert(key.clone(), position.filter(is_same));
        }
        let mut cleared: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for (key, position) in keys.iter().filter_map(|key| Some((key, self.keyed[key]?))) {
            cleared.entry(position).or_default().push(key.clone());
        }
        cleared
    }

    /// The same as rows of the list.
    pub(crate) fn cleared_rows(&mut self, keys: &BTreeSet<String>) -> Vec<(Row, Vec<String>)> {
        let cleared = self.cleared(keys);
        let runs = Vec::from_iter(fold(&self.located, cleared.keys().copied()));
        let with_keys = |row: Row| {
            let keys = row.positions.clone().flat_map(|at| cleared[&at].clone()).collect();
            (row, keys)
        };
        self.describe(&runs).into_iter().map(with_keys).collect()
    }
}
