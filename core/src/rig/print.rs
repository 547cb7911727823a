//! The top of the ranking, printed on the device with integers alone.

use super::sink::{Sink, decimal, text};
use super::{Error, Recorder};
use crate::{Counts, Formula, Key, top_k};

impl Recorder<'_> {
    /// Prints the `slots.len()` most suspicious probes by [`Formula::Crosstab`], a line each:
    ///
    /// ```text
    /// crosstab: failed 3 passed 20 probes 412
    /// crosstab: rank 1 probe 117 ef 3 ep 0 nf 0 np 20
    /// crosstab: rank 2 probe 40 ef 3 ep 2 nf 0 np 18
    /// crosstab: also tied with the last 5
    /// ```
    ///
    /// With no failing test there is nothing to rank, and only the first line is printed.
    ///
    /// # Errors
    /// [`Error::Order`] before [`start`](Self::start), [`Error::Damaged`] and [`Error::NoTally`].
    #[inline(never)]
    pub fn print_top(&self, slots: &mut [usize], sink: Sink<'_>) -> Result<(), Error> {
        self.print(&|counts| Formula::Crosstab.key(counts), slots, sink)
    }

    /// As [`print_top`](Self::print_top) with any formula, at the cost of linking them all.
    ///
    /// # Errors
    /// As [`print_top`](Self::print_top).
    #[inline(never)]
    pub fn print_top_by(
        &self,
        formula: Formula,
        slots: &mut [usize],
        sink: Sink<'_>,
    ) -> Result<(), Error> {
        self.print(&|counts| formula.key(counts), slots, sink)
    }

    fn print(
        &self,
        key: &dyn Fn(Counts) -> Key,
        slots: &mut [usize],
        sink: Sink<'_>,
    ) -> Result<(), Error> {
        let memory = self.open()?;
        memory.check_tally()?;
        let first = memory.counts(0);
        let (failed, passed) = (first.failed() as u32, first.passed() as u32);
        let probes = self.flags.len();
        line(sink, &[("failed", failed), ("passed", passed), ("probes", probes as u32)]);
        if failed == 0 {
            return Ok(());
        }
        let top = top_k(probes, slots, |probe| key(memory.counts(probe)));
        let (mut rank, mut shown, mut above) = (0, 0, None);
        for (&probe, place) in top.elements().iter().zip(1..=u32::MAX) {
            let counts @ Counts { ef, ep, nf, np } = memory.counts(probe);
            let ours = Some(key(counts));
            if ours != above {
                (rank, shown, above) = (place, 0, ours);
            }
            shown += 1;
            let probe = probe as u32;
            let cells =
                [("rank", rank), ("probe", probe), ("ef", ef), ("ep", ep), ("nf", nf), ("np", np)];
            line(sink, &cells);
        }
        if top.last_tie() > shown {
            line(sink, &[("also tied with the last", (top.last_tie() - shown) as u32)]);
        }
        Ok(())
    }
}

fn line(sink: Sink<'_>, cells: &[(&str, u32)]) {
    text(sink, "crosstab:");
    for &(label, number) in cells {
        sink(b' ');
        text(sink, label);
        sink(b' ');
        decimal(sink, number);
    }
    text(sink, "\r\n");
}
