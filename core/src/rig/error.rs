//! Why the recorder refuses a call.

use core::fmt;

use super::sink::{Sink, decimal, text};

/// Why a call to the recorder was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// There are more probes than the lent memory can hold.
    Capacity {
        /// How many there are.
        probes: usize,
    },
    /// The firmware has no probes.
    NoProbes,
    /// The calls that `trace-pc` put in are spread over more code than their map can cover.
    Spread,
    /// The call is out of order: `start`, then `begin` and `end` for each test, then `finish`.
    Order,
    /// The tally's counters hold no more tests with this verdict. This one was not recorded.
    Full,
    /// Something else wrote to the recorder's memory.
    Damaged,
    /// The call needs a tally, and the recorder has [`Counters::None`](super::Counters::None).
    NoTally,
}

impl Error {
    /// Prints the capacity that is needed, if that is the error. A status code cannot carry it.
    #[inline(never)]
    pub fn print(&self, sink: Sink<'_>) {
        if let Self::Capacity { probes } = *self {
            text(sink, "crosstab: raise the capacity to ");
            decimal(sink, probes as u32);
            text(sink, "\r\n");
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Capacity { probes } => {
                return write!(f, "there are {probes} probes; raise the recorder's capacity");
            }
            Self::NoProbes => "there are no probes; build the code under test with the probe flags",
            Self::Spread => "the probes are spread over too much code; probe fewer files",
            Self::Order => "call start, then begin and end for each test, then finish",
            Self::Full => "the tally is full; finish this run and start another",
            Self::Damaged => "the recorder's memory was overwritten; start another run",
            Self::NoTally => "the recorder has no counters; give it some, or rank on the host",
        })
    }
}

impl core::error::Error for Error {}
