//! The section `loop`, which holds the cases that tests loop over.

use super::wire::{Cursor, Put, unsound};
use crate::base::problem::Result;
use crate::model::{Hits, Id, LoopedCase, Test};

const FAILED: usize = 1;
const COUNTED: usize = 2;

/// `rows` are the tests' own, and `ids` gives each element's index in the pack.
pub(super) fn write(tests: &[&Test], rows: &[Hits], ids: &[Id], out: &mut Vec<u8>) {
    out.section(b"loop", |body| {
        for (index, (test, row)) in tests.iter().zip(rows).enumerate() {
            for case in &test.cases {
                let hits = case.hits.mapped(ids);
                let is_counted = hits.counts().any(|(_, count)| count > 1);
                body.size(index);
                body.size(usize::from(case.failed) * FAILED + usize::from(is_counted) * COUNTED);
                body.number(case.rounds.min(i64::MAX as u64));
                body.text(&case.name);
                let mut bits = vec![0; row.ids().count().div_ceil(8)];
                for (at, _) in row.ids().enumerate().filter(|&(_, id)| hits.contains(id)) {
                    bits[at / 8] |= 1 << (at % 8);
                }
                body.bytes(&bits);
                hits.counts().filter(|_| is_counted).for_each(|(_, count)| body.number(count));
            }
        }
    });
}

/// Reads one case, and gives it to its test.
pub(super) fn read(body: &mut Cursor<'_>, tests: &mut [Test], keeps_counts: bool) -> Result<()> {
    let test = body.pick(tests)?;
    let flags: usize = body.number()?;
    let (rounds, name, bits) = (body.number()?, body.text()?.into(), body.bytes()?);
    if bits.len() != test.hits.ids().count().div_ceil(8) {
        return Err(unsound());
    }
    let ran = test.hits.ids().enumerate().filter(|(at, _)| bits[at / 8] >> (at % 8) & 1 == 1);
    let counts = ran.map(|(_, id)| {
        let count = if flags & COUNTED == 0 { 1 } else { body.number()? };
        Ok((id, if keeps_counts { count } else { 1 }))
    });
    let hits = Hits::from_counts(counts.collect::<Result<_>>()?);
    test.cases.push(LoopedCase { name, failed: flags & FAILED != 0, rounds, hits });
    Ok(())
}
