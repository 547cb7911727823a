//! The cases of a test that loops over several.

use foldhash::HashMap;

use super::Hits;

/// The rounds of a loop in test code that ended alike and ran the same elements.
#[derive(Clone, Debug)]
pub(crate) struct LoopedCase {
    /// That of its first round, as in `round 5: unit='km'`. The variables may be missing.
    pub name: String,
    pub failed: bool,
    pub rounds: u64,
    /// What the round ran, with what its test ran outside any round.
    pub hits: Hits,
}

impl LoopedCase {
    /// The name's two parts: `round 5`, and the loop's variables or nothing.
    pub(crate) fn round_and_variables(&self) -> (&str, &str) {
        self.name.split_once(": ").unwrap_or((&self.name, ""))
    }

    /// Joins each case to the first that ended alike and ran the same elements.
    pub(crate) fn merged(cases: Vec<Self>) -> Vec<Self> {
        let (mut merged, mut places) = (Vec::<Self>::new(), HashMap::default());
        for case in cases {
            let key = (case.failed, Vec::from_iter(case.hits.ids()));
            let place = *places.entry(key).or_insert(merged.len());
            match merged.get_mut(place) {
                Some(first) => first.rounds = first.rounds.saturating_add(case.rounds),
                None => merged.push(case),
            }
        }
        merged
    }
}
