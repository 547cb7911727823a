//! Ranks six lines from four tests, in memory that lies wholly on the stack.

use crosstab_core::{Error, Formula, Rows, Tally, Verdict, top_k};

const LINES: usize = 6;

fn main() -> Result<(), Error> {
    let rows = Rows::new(&[0b000011, 0b001101, 0b010101, 0b011001], 4, LINES)?;
    let verdicts = [Verdict::Passed, Verdict::Failed, Verdict::Passed, Verdict::Failed];

    let mut counters = [0u16; 2 * LINES];
    let mut tally = Tally::new(&mut counters, LINES)?;
    for (test, verdict) in verdicts.into_iter().enumerate() {
        tally.add(rows.row(test), verdict)?;
    }

    let mut slots = [0; 3];
    let top = top_k(LINES, &mut slots, |line| Formula::Crosstab.key(tally.counts(line)));
    for &line in top.elements() {
        let counts = tally.counts(line);
        println!("line {line}: {counts:?}, {:?}", counts.class(0.05));
    }
    Ok(())
}
