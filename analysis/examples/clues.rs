//! Prints the clues of the method `evidence` as a line of JSON a pack, for `bench/real-bugs/fit`.
//!
//!     cargo run -p crosstab-analysis --example clues -- PACK...
//!
//! Only `tested` has the clues of experiments. `noisy` has the clues when one passing test that ran none of the faulty lines is counted as
//! failed too. Those lines are in the file `PACK.faults`.

use std::error::Error;
use std::fs;
use std::sync::Arc;

use crosstab_analysis::why::Answer;
use crosstab_analysis::{Dataset, Input, Located, Query, ReadOptions, Verdict};
use crosstab_core::evidence::{Clue, WEIGHTS};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn ranking(located: &Located) -> Result<Value> {
    let test = |(part, suspects): (f64, Vec<(String, crosstab_core::evidence::Clues)>)| {
        let (names, clues): (Vec<_>, Vec<_>) =
            suspects.into_iter().map(|(name, clues)| (name, clues.0)).unzip();
        json!({ "part": part, "names": names, "clues": clues })
    };
    let suspects = located
        .suspects(0..usize::MAX)
        .into_iter()
        .filter(|s| s.score.is_some_and(|score| score.0 > 0.0));
    let functions: serde_json::Map<_, _> =
        suspects.map(|s| (s.element, json!(s.function))).collect();
    Ok(
        json!({ "tests": Vec::from_iter(located.clues()?.into_iter().map(test)), "functions": functions }),
    )
}

fn main() -> Result<()> {
    let names = Vec::from_iter(Clue::ALL.iter().map(|clue| format!("{clue:?}")));
    let kinds = Vec::from_iter(Clue::ALL.iter().map(|clue| clue.kind()));
    println!("{}", json!({ "names": names, "kinds": kinds, "weights": WEIGHTS.0 }));
    for pack in std::env::args().skip(1) {
        let input = Input::from_bytes(&pack, fs::read(&pack)?);
        let tested = Dataset::read(vec![input], &ReadOptions::default())?;
        let mut data = tested.clone();
        data.set_experiments(Default::default());
        let data = Arc::new(data);
        let faults = fs::read_to_string(format!("{pack}.faults"))?;
        let faults: Vec<&str> = faults.split_whitespace().collect();
        let mut query = Query::default();
        query.method = "evidence".into();
        let located = Located::new(data.clone(), &query)?;

        let tested = Located::new(tested.into(), &query)?;
        let findings = Answer::new(&tested, tested.report(Some(1)))?.experiments;
        let leads = findings.map(|findings| findings.leads).unwrap_or_default();
        let tested = ranking(&tested)?;
        let positions: Vec<usize> = faults.iter().flat_map(|line| located.find(line)).collect();
        let rows = located.matrix(&positions, usize::MAX).rows.into_iter();
        let unrelated: Vec<_> =
            rows.filter(|row| row.verdict == Verdict::Passed && !row.ran.contains(&true)).collect();
        let noisy = unrelated.get(unrelated.len() / 2).map(|row| {
            query.corrections.verdicts.insert(row.test.clone(), Verdict::Failed);
            ranking(&Located::new(data, &query)?)
        });
        println!(
            "{}",
            json!({ "pack": pack, "faults": faults, "tested": tested, "leads": leads, "clean": ranking(&located)?, "noisy": noisy.transpose()? })
        );
    }
    Ok(())
}
