//! The published methods for one fault: the formulas, and those that need more than a tally.

use crosstab_core::{Classic, Formula, Power};

use super::{Entry, How, neighbour, predicates};
use crate::base::problem::{Problem, Result, quoted};
use crate::read::Keep;

pub(super) fn base_formulas() -> Vec<Entry> {
    let formula = |name, formula, definition, paper| Entry {
        name,
        definition,
        paper,
        how: How::Formula(formula),
    };
    vec![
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
    ]
}

pub(super) fn entries() -> Vec<Entry> {
    let algorithm = |keep, rank| How::Algorithm { keep, takes_argument: false, rank };
    let mut entries = vec![
        Entry {
            name: "dstar:POWER",
            definition: "ef^POWER / (ep + nf), as in dstar:3",
            paper: "Wong, Debroy, Gao and Li 2014",
            how: How::Formulas(dstar),
        },
        Entry {
            name: "fisher",
            definition: "-log10 of the one-tailed p-value of Fisher's exact test",
            paper: "Wong, Debroy and Xu 2012",
            how: How::Formula(Formula::Fisher),
        },
        Entry {
            name: "sober",
            definition: "how far a branch's bias in failing tests lies from that in passing ones",
            paper: "Liu, Yan, Fei, Han and Midkiff 2005",
            how: algorithm(Keep::Counts, |selection, _| predicates::sober(selection)),
        },
        Entry {
            name: "liblit05",
            definition: "how much taking a branch raises the chance of failure, and in how many failures",
            paper: "Liblit, Naik, Zheng, Aiken and Jordan 2005",
            how: algorithm(Keep::Rows, |selection, _| predicates::liblit05(selection)),
        },
        Entry {
            name: "nearest-neighbour",
            definition: "the failing tests that ran it while their most similar passing test did not",
            paper: "Renieris and Reiss 2003",
            how: algorithm(Keep::Rows, |selection, _| neighbour::rank(selection)),
        },
    ];
    entries.extend(Classic::all().iter().map(|classic| Entry {
        name: classic.name(),
        definition: classic.definition(),
        paper: classic.source(),
        how: How::Formula(Formula::Classic(classic)),
    }));
    entries
}

fn dstar(power: &str) -> Result<Formula> {
    power.parse().ok().and_then(Power::new).map(Formula::DStarTo).ok_or_else(|| {
        Problem::new(
            format!("{} is no power for dstar", quoted(power)),
            "Give a number above 0, as in dstar:3 or dstar:2.5.",
        )
    })
}
