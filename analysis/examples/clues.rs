//! Prints the clues of the method `evidence` as a line of JSON a pack, for `bench/fit`.
//!
//!     cargo run --release -p crosstab-analysis --example clues -- PACK...
//!
//! The faulty lines are in the file `PACK.faults`. `clean` has the clues without experiments, and
//! `tested` those with them, if the pack has any.

use std::error::Error;
use std::fs;

use crosstab_analysis::why::Answer;
use crosstab_analysis::{Dataset, Input, Located, Query, ReadOptions};
use crosstab_core::evidence::{Clue, Clues, WEIGHTS};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn locate(data: &Dataset, method: &str) -> Result<Located> {
    let mut query = Query::default();
    query.method = method.into();
    Ok(Located::new(data.clone().into(), &query)?)
}

/// Each suspect's name, its function, its score, whether some passing test did not run it, and
/// whether just the failing tests did.
fn suspects(located: &Located) -> Value {
    let all = located.suspects(0..usize::MAX).into_iter();
    let suspects = all.filter(|it| it.score.is_some_and(|score| score.0 > 0.0));
    suspects
        .map(|it| {
            json!([it.element, it.function, it.score, it.np > 0, it.np > 0 && it.nf + it.ep == 0])
        })
        .collect()
}

fn ranking(located: &Located) -> Result<Value> {
    let test = |(part, suspects): (f64, Vec<(String, Clues)>)| {
        let (names, clues): (Vec<_>, Vec<_>) =
            suspects.into_iter().map(|(name, clues)| (name, clues.0.to_vec())).unzip();
        json!({ "part": part, "names": names, "clues": clues })
    };
    let (tests, failures) = located.clues()?;
    let tests = Vec::from_iter(tests.into_iter().map(test));
    Ok(json!({ "tests": tests, "failures": failures, "suspects": suspects(located) }))
}

fn main() -> Result<()> {
    let names = Vec::from_iter(Clue::ALL.iter().map(|clue| format!("{clue:?}")));
    let kinds = Vec::from_iter(Clue::ALL.iter().map(|clue| clue.kind()));
    println!("{}", json!({ "names": names, "kinds": kinds, "weights": WEIGHTS.0.to_vec() }));
    for pack in std::env::args().skip(1) {
        let input = Input::from_bytes(&pack, fs::read(&pack)?);
        let mut data = Dataset::read(vec![input], &ReadOptions::default())?;
        let faults = fs::read_to_string(format!("{pack}.faults"))?;
        let tested = locate(&data, "evidence")?;
        let findings = Answer::new(&tested, tested.report(Some(1)))?.experiments;
        let tested = findings.is_some().then(|| ranking(&tested)).transpose()?;
        data.set_experiments(Default::default());
        let clean = locate(&data, "evidence")?;
        let causes = Answer::new(&clean, clean.report(Some(1)))?.causes;
        let record = json!({
            "pack": pack,
            "faults": Vec::from_iter(faults.split_whitespace()),
            "clean": ranking(&clean)?,
            "adaptive": suspects(&locate(&data, "adaptive")?),
            "tested": tested,
            "leads": findings.map(|findings| findings.leads).unwrap_or_default(),
            // Such a level comes from a warning, and not from the shares.
            "is_warned_of": causes[0].confidence.as_ref().is_some_and(|it| it.bugs == 0),
        });
        println!("{record}");
    }
    Ok(())
}
