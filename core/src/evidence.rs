//! Weighs clues: the arithmetic of the method `evidence`, which `docs/internals/evidence.md` explains.
//!
//! A failing test divides one unit of suspicion among the lines that it ran, each in proportion to
//! the exponential of its weighted clues. This module is not covered by the promise of stability.

use core::ops::{Index, IndexMut};

use libm::{exp, log, pow, sqrt};

use crate::mutation::Impact;

macro_rules! clues {
    ($($(#[$doc:meta])+ $clue:ident $kind:literal $weight:literal,)+) => {
        /// Something that is known of a line, as one failing test sees it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Clue {
            $($(#[$doc])+ $clue,)+
        }

        impl Clue {
            /// In the order of [`Clues`].
            pub const ALL: &[Self] = &[$(Self::$clue,)+];

            /// The kind of evidence that it belongs to.
            pub fn kind(self) -> &'static str {
                [$($kind,)+][self as usize]
            }
        }

        /// `bench/fit` gives all but the last seven, which the corpus cannot show.
        pub const WEIGHTS: Clues = Clues([$($weight,)+]);
    };
}

clues! {
    /// The log of its `adaptive` score, against the best.
    Adaptive "coverage" 0.57,
    /// The same for the best line of its function that does not just raise or return an error.
    FunctionAdaptive "coverage" 0.38,
    /// By how much that log is higher for a line that calls its function, if it is.
    SuspectCaller "coverage" 0.44,
    /// The passing test that is most like this one did not run it.
    NearestPass "coverage" 0.67,
    /// Words of the test's name in its function's name.
    NameInFunctionName "words" 0.88,
    /// Words of the test's name in its function's text, comments included.
    NameInFunction "words" 0.51,
    /// Words of the test's name in the few lines around it, comments included.
    NameNearLine "words" 0.81,
    /// Words of the test's code in its function's text.
    CodeInFunction "words" 1.12,
    /// Words of the test's code in its statement.
    CodeInLine "words" 0.42,
    /// Words of the failure message in its statement.
    MessageInLine "words" 0.45,
    /// It is the innermost frame of the stack trace, or if that raises on purpose, the condition
    /// that led there.
    Crashed "stack" 0.28,
    /// It is in the stack trace.
    InStack "stack" 0.62,
    /// Its function is the innermost of the stack trace.
    CrashedFunction "stack" 0.49,
    /// The log of its function's length.
    FunctionLength "shape" -0.27,
    /// How far down its function's suspect lines it is, from 0 to 1.
    Position "shape" 0.30,
    /// It is an assignment.
    Assignment "shape" 0.29,
    /// The log of its statement's tokens.
    Tokens "shape" 0.43,
    /// The log of 1 + its statement's arithmetic, logical and comparing operators.
    Operators "shape" 0.51,
    /// Its statement has a number or a string.
    Literal "shape" 0.47,
    /// Its statement has a regular expression, or matches, replaces, splits or trims text.
    MatchesText "shape" 0.82,
    /// How late the test last ran it, from 0 to 1.
    LastRun "execution" 0.47,
    /// It is a condition whose block the test did not enter.
    SkipsBlock "execution" -0.56,
    /// It is the last line of a block that the test ran, and the function went on.
    EndsBlock "execution" 0.42,
    /// No suspect line names its function, so the test itself may call it.
    Outermost "execution" -0.40,
    /// It defines a name, and has the other clues of the most suspect line that depends on it.
    Definition "definition" -0.61,
    /// A mutant of it makes the test pass: the [`cleanness`] of the best.
    MutantPasses "experiment" 0.70,
    /// A mutant in its function makes the test pass.
    FunctionMutantPasses "experiment" 0.36,
    /// A mutant of it changes the wrong values, but not how or where the test fails.
    Differs "experiment" 0.88,
    /// For a changed line, [`change_odds`].
    Changed "change" 1.0,
    /// It is in a hunk that was shown to make the test fail.
    Proved "experiment" 8.0,
    /// Another operator or constant in it makes the test pass, and breaks none of those that passed.
    SmallMutantPasses "experiment" 1.2,
    /// It is `pass` or returns null, so it may stand where code is missing. The weight makes up for
    /// its shortness, against the average faulty statement.
    Placeholder "shape" 1.2,
    /// It only continues a statement whose first line the same tests ran.
    Continuation "shape" -5.0,
    /// Its function turns a value into text, as a test framework does to word a failure.
    FormatsText "wording" -2.0,
    /// It is test code, which is ranked only on request.
    TestCode "test-code" -3.0,
}

/// A number for each clue: a line's values, or their weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clues(pub [f64; Clue::ALL.len()]);

impl Default for Clues {
    fn default() -> Self {
        Self([0.0; Clue::ALL.len()])
    }
}

impl Index<Clue> for Clues {
    type Output = f64;

    fn index(&self, clue: Clue) -> &f64 {
        &self.0[clue as usize]
    }
}

impl IndexMut<Clue> for Clues {
    fn index_mut(&mut self, clue: Clue) -> &mut f64 {
        &mut self.0[clue as usize]
    }
}

impl Clues {
    /// The sum of the values, each times its weight.
    pub fn weighed(&self) -> f64 {
        self.0.iter().zip(&WEIGHTS.0).map(|(value, weight)| value * weight).sum()
    }

    /// The weighted sum of the clues that stay true however many tests fail, such as the stack, the
    /// change and experiments. The `adaptive` score counts squared.
    pub fn lasting(&self) -> f64 {
        let weight = |clue: Clue| match (clue, clue.kind()) {
            (Clue::Adaptive, _) => 2.0,
            (_, "coverage" | "words" | "shape" | "execution") => 0.0,
            _ => WEIGHTS[clue],
        };
        Clue::ALL.iter().map(|&clue| self[clue] * weight(clue)).sum()
    }
}

/// A line's odds, from its share and its [lasting](Clues::lasting) clues, when the failing tests
/// have this many different rows of coverage.
///
/// With one failure, coverage says little. With many it says more than words and shapes can, and
/// the shares favour any line that many tests ran. So they fade, to half at seven.
pub fn among(failures: usize, share: f64, lasting: f64) -> f64 {
    let beyond = failures.saturating_sub(1) as f64 / 6.0;
    let kept = 1.0 / (1.0 + beyond * beyond);
    pow(share, kept) * exp(lasting * (1.0 - kept))
}

/// Divides `suspicion` among the lines, and gives each one's part to `add` with its index.
pub fn divide(suspicion: f64, lines: &[Clues], mut add: impl FnMut(usize, f64)) {
    let most = lines.iter().map(Clues::weighed).fold(f64::NEG_INFINITY, f64::max);
    let odds = |line: &Clues| exp(line.weighed() - most);
    let total: f64 = lines.iter().map(odds).sum();
    lines.iter().enumerate().for_each(|(at, line)| add(at, suspicion * odds(line) / total));
}

/// Scales a clue so that the line that has most of it has 1.
pub fn scale_to_best(lines: &mut [Clues], clue: Clue) {
    let best = lines.iter().map(|line| line[clue]).fold(0.0, f64::max);
    if best > 0.0 {
        lines.iter_mut().for_each(|line| line[clue] /= best);
    }
}

/// The value of a clue that is a count.
pub fn log_of(count: u64) -> f64 {
    log(count.max(1) as f64)
}

/// The value of [`Clue::Adaptive`]. It has a floor, so that other clues can outweigh coverage.
pub fn against_best(score: f64, best: f64) -> f64 {
    log(score / best + 1e-4)
}

/// How much a word tells that `with` of `all` texts have: its inverse document frequency.
pub fn rarity(with: usize, all: usize) -> f64 {
    log((all as f64 + 1.0) / (with as f64 + 0.5))
}

/// Shared words count for less in a name of many words.
pub fn per_name(shared: f64, words: usize) -> f64 {
    shared / sqrt(1.0 + words as f64)
}

/// Shared words count for a little less in a text of many words.
pub fn per_text(shared: f64, words: usize) -> f64 {
    shared / pow(5.0 + words as f64, 0.25)
}

/// The log of how much likelier a changed line is at fault than another, if `changed` of `all`
/// suspect lines are changed and four failures in five that follow a change lie in it.
pub fn change_odds(changed: usize, all: usize) -> f64 {
    log(1.0 + 4.0 * all as f64 / changed.max(1) as f64)
}

/// From 0 to 1, how well a mutant cures the failing tests while it spares the passing ones.
pub fn cleanness(failing: Impact, passing: Impact) -> f64 {
    failing.flipped_share() * (1.0 - passing.flipped_share())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn divided(suspicion: f64, lines: &[Clues]) -> Vec<f64> {
        let mut shares = Vec::new();
        divide(suspicion, lines, |_, share| shares.push(share));
        shares
    }

    #[test]
    fn equal_lines_tie_and_a_clue_multiplies_the_odds() {
        let mut changed = Clues::default();
        changed[Clue::Changed] = change_odds(1, 3);
        let shares = divided(0.5, &[Clues::default(), changed, Clues::default()]);
        assert_eq!(shares[0], shares[2]);
        assert!((shares[1] - 0.5 * 13.0 / 15.0).abs() < 1e-12, "{shares:?}");
    }

    #[test]
    fn among_many_failures_words_fade_and_a_change_does_not() {
        let with = |clue: Clue| {
            let mut clues = Clues::default();
            clues[clue] = 1.0;
            clues.lasting()
        };
        assert_eq!([Clue::Adaptive, Clue::CodeInLine, Clue::Changed].map(with), [2.0, 0.0, 1.0]);
        assert_eq!(among(1, 0.25, 9.0), 0.25);
        assert!((among(7, 0.25, log(9.0)) - 0.5 * 3.0).abs() < 1e-12);
        assert_eq!(among(1000, 0.0, 9.0), 0.0);
    }

    #[test]
    fn a_huge_clue_does_not_overflow() {
        let mut huge = Clues::default();
        huge[Clue::Changed] = 1e6;
        assert_eq!(divided(1.0, &[Clues::default(), huge]), [0.0, 1.0]);
    }
}
