//! Formulas that score an element from its crosstab alone.

mod base;
mod catalogue;
mod power;
mod value;

pub use catalogue::Classic;
#[cfg(feature = "bitvec")]
pub(crate) use catalogue::importance;
pub use power::Power;

use crate::{Counts, Key};

/// A formula of suspiciousness. A higher score is more suspicious.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Formula {
    /// Wong's signed chi-square. It is 0 when a margin is 0.
    Crosstab,
    /// (ef/F) / (ef/F + ep/P). It is 0 when ef is 0, and otherwise 1 when P is 0.
    Tarantula,
    /// Steimann's T*: Tarantula times max(ef/F, ep/P).
    TarantulaStar,
    /// ef / sqrt(F (ef + ep)). It is 0 when ef is 0.
    Ochiai,
    /// ef² / (ep + nf). It is 0 when ef is 0, and otherwise infinite when ep + nf is 0.
    DStar,
    /// ef - ep / (P + 1).
    Op2,
    /// -log10 of the one-tailed p-value of Fisher's exact test. It is 0 when ef or np is 0.
    Fisher,
    /// ef^power / (ep + nf), with the zero rules of [`DStar`](Self::DStar). A score past the
    /// range of `f64` shows as infinite, and its key still ranks it rightly.
    DStarTo(Power),
    /// A row of the catalogue.
    Classic(&'static Classic),
}

impl Formula {
    /// What to rank by. Unlike scores, keys never tie through rounding.
    // Inlined so that firmware which names one formula links only that one.
    #[inline(always)]
    pub fn key(self, counts: Counts) -> Key {
        match self {
            Self::Crosstab => counts.association(),
            Self::Tarantula => base::tarantula(counts),
            Self::TarantulaStar => base::tarantula_star(counts),
            Self::Ochiai => base::ochiai_squared(counts),
            Self::DStar => base::dstar(counts),
            Self::Op2 => base::op2(counts),
            Self::Fisher => Key::real(fisher(counts)),
            Self::DStarTo(power) => power.key(counts),
            Self::Classic(classic) => classic.value(counts).key(),
        }
    }

    /// The score to show: a number or infinity, never NaN.
    pub fn score(self, counts: Counts) -> f64 {
        match self {
            Self::Crosstab => counts.signed_chi_square(),
            Self::Ochiai => libm::sqrt(self.key(counts).quotient()),
            Self::Tarantula | Self::TarantulaStar | Self::DStar | Self::Op2 => {
                self.key(counts).quotient()
            }
            Self::Fisher => fisher(counts),
            Self::DStarTo(power) => power.score(counts),
            Self::Classic(classic) => classic.value(counts).score(),
        }
    }
}

/// Wong, Debroy and Xu 2012, section VIII-B, with the whole tail summed.
fn fisher(counts: Counts) -> f64 {
    counts.ln_fisher().abs() * core::f64::consts::LOG10_E
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fisher_counts_the_zeros_of_the_p_value() {
        // Of the 10 ways for 2 tests in 5 to run an element, 1 has both failing tests.
        assert!((Formula::Fisher.score(Counts { ef: 2, ep: 0, nf: 0, np: 3 }) - 1.0).abs() < 1e-12);
        let key = |ep| Formula::Fisher.key(Counts { ef: 900, ep, nf: 0, np: 9000 - ep });
        assert!(key(0) > key(1), "p-values too small for a float still rank");
    }
}
