//! Says how often a first function like this one held the fault, on real bugs of its language.

use super::{Confidence, Lead, leads};
use crate::base::codes::Code;
use crate::lang::Language;
use crate::locate::Located;
use crate::method::Basis;

/// The least share of the suspicion for strong evidence, and for fair.
const STRONG: f64 = 0.85;
const FAIR: f64 = 0.5;

/// Some bugs, those of them that were in the first function, and those in the first three.
type Record = [u32; 3];

/// A language's name, and its records for strong, fair and weak evidence, as `bench/fit` prints them.
///
/// It has no strong level unless that was right nine times in ten, of ten bugs or more. The fair
/// level then has those bugs too. Of any other level with fewer than five bugs, nothing is said.
fn records(language: Language) -> Option<(&'static str, [Option<Record>; 3])> {
    Some(match language {
        Language::Python => {
            ("Python", [Some([21, 19, 20]), Some([63, 49, 57]), Some([32, 14, 23])])
        }
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            ("JavaScript and TypeScript", [None, Some([17, 12, 12]), Some([26, 10, 14])])
        }
        Language::Go => ("Go", [None, Some([22, 15, 18]), Some([26, 8, 10])]),
        Language::Rust => ("Rust", [None, Some([14, 10, 11]), Some([7, 0, 4])]),
        Language::C | Language::Cpp => ("C and C++", [None, None, Some([11, 6, 7])]),
        Language::Java => ("Java", [None, Some([11, 6, 6]), Some([11, 5, 6])]),
        Language::Kotlin | Language::Other => return None,
    })
}

/// Why the evidence is weak whatever the shares are, if it is.
fn weakness(located: &Located, basis: Basis) -> Option<&'static str> {
    let warns = |code| located.warns_of(code);
    if warns(Code::IncompleteLog) || warns(Code::UnrankedHits) {
        Some("some of what the tests ran is missing, as a warning says.")
    } else if basis == Basis::CoverageAlone {
        Some("there is only coverage. With the sources and the failure messages more can be told.")
    } else {
        warns(Code::CoarseTests).then_some("the failing tests are too coarse, as a warning says.")
    }
}

pub(super) fn of(located: &Located, first: &Lead) -> Option<Confidence> {
    let (share, basis) = (first.share?, located.ranking.weighed.as_ref()?.basis);
    if let Some(weakness) = weakness(located, basis) {
        let text = format!("Weak evidence: {weakness}");
        return Some(Confidence { level: "weak".into(), text, bugs: 0, first: 0, first_three: 0 });
    }
    // That the only function is first says nothing.
    let is_told_apart = leads::is_first_told_apart(located)?;
    let (language, [strong, fair, weak]) = records(Language::of(first.file.as_ref()?)?)?;
    let (level, [bugs, first, first_three]) = match strong {
        Some(record) if share >= STRONG && is_told_apart => ("strong", record),
        _ if share >= FAIR => ("fair", fair?),
        _ => ("weak", weak?),
    };
    let text = format!(
        "The evidence is {level}. Of {bugs} real bugs in {language} with such evidence, the first \
         function held {first} and the first three held {first_three}."
    );
    Some(Confidence { level: level.into(), text, bugs, first, first_three })
}
