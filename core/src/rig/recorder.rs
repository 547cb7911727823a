//! The course of a run: start, begin and end each test, finish; and what a reset does to it.

use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU8, AtomicU32, compiler_fence};

use super::frame::{self, Ending, Notes, Probes, Writer};
use super::memory::{Counters, Field, Memory, NAME_BYTES, note_stray, stray};
use super::{Error, Sink};
use crate::{Counts, Verdict};

// The phases of a run. Between them, an `Ending` says that a counted row is being sent.
const IDLE: u32 = 0x10;
const RUNNING: u32 = 0x11;
const FROZEN: u32 = 0x12;
const FINISHED: u32 = 0x13;

/// What [`Recorder::start`] found in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Boot {
    /// No unfinished run of this build. A new one has begun.
    Fresh,
    /// A run that a reset stopped between two tests. It goes on.
    Resumed,
    /// A run that a reset stopped in a test. That test has now failed, and the run goes on.
    Crashed,
    /// A run that was overwritten. A new one has begun, and may meet the same end.
    Lost,
}

/// How the tests of a run have ended so far. It survives a reset, as a harness's own count does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// The tests that passed.
    pub passed: u32,
    /// The tests that failed or crashed, with those that the tally leaves out.
    pub failed: u32,
    /// The tests that count for nothing.
    pub skipped: u32,
}

/// Records which probes each test hits, tallies them, and writes frames for the host.
///
/// [`mark`](Self::mark) may be called from anywhere, and [`freeze`](Self::freeze),
/// [`crash`](Self::crash) and [`send_hits`](Self::send_hits) from any handler that does not return.
/// The other calls belong to the one thread that runs the tests.
// Those calls are `inline(never)`, so that they are not copied into a crate that has probes.
#[derive(Clone, Copy, Debug)]
pub struct Recorder<'a> {
    memory: &'a [AtomicU32],
    pub(super) flags: &'a [AtomicU8],
    addresses: &'a [AtomicU32],
    build: &'a [u8; 8],
    board: u32,
    probes: Probes,
    counters: Counters,
    rows: bool,
}

impl<'a> Recorder<'a> {
    /// A recorder for hand-placed probes, one for each of the `flags`, that sends every row.
    ///
    /// `memory` has [`memory_words`](super::memory_words) words, of any content. `build` tells
    /// this firmware from others: for source lines, it is the start of the ELF's build ID.
    /// `crosstab_board::recorder!` makes a recorder for probes that rustc put in.
    #[inline(always)]
    pub const fn new(memory: &'a [AtomicU32], flags: &'a [AtomicU8], build: &'a [u8; 8]) -> Self {
        let (probes, counters) = (Probes::ByHand, Counters::Wide);
        Self { memory, flags, addresses: &[], build, board: 0, probes, counters, rows: true }
    }

    /// Says who placed the probes, which tells the host where to look for their lines.
    #[inline(always)]
    pub const fn probes(self, probes: Probes) -> Self {
        Self { probes, ..self }
    }

    /// Lends the list that [`note_address`](super::note_address) fills, to be sent with each test.
    #[inline(always)]
    pub const fn addresses(self, addresses: &'a [AtomicU32]) -> Self {
        Self { addresses, ..self }
    }

    /// Names the board, so that boards which share a log can be told apart.
    #[inline(always)]
    pub const fn board(self, board: u32) -> Self {
        Self { board, ..self }
    }

    /// Sizes the tally to the suite. The memory then needs only [`Counters::memory_words`] words.
    #[inline(always)]
    pub const fn counters(self, counters: Counters) -> Self {
        Self { counters, ..self }
    }

    /// Sends no rows, and the tally when the run finishes. The host can then rank only probes.
    #[inline(always)]
    pub const fn tally_only(self) -> Self {
        Self { rows: false, ..self }
    }

    /// Checks the capacity, and begins a run or takes up the one that a reset stopped.
    ///
    /// Call it at every boot, before any code that has probes. A test that was running counts as
    /// failed, with the probes that it had hit.
    ///
    /// # Errors
    /// [`Error::Capacity`], which also prints the capacity that is needed, [`Error::NoProbes`],
    /// and [`Error::Full`] as from [`end`](Self::end).
    #[inline(never)]
    pub fn start(&self, sink: Sink<'_>) -> Result<Boot, Error> {
        let memory = self.memory().inspect_err(|error| error.print(sink))?;
        let ours = memory.get(Field::Owner) == self.owner();
        let phase = memory.phase();
        if !ours || !memory.is_sealed() || phase == FINISHED {
            let lost = ours && !memory.is_sealed();
            memory.clear();
            memory.set(Field::Owner, self.owner());
            memory.seal(IDLE);
            return Ok(if lost { Boot::Lost } else { Boot::Fresh });
        }
        if phase == RUNNING {
            memory.capture(self.flags);
        }
        if let RUNNING | FROZEN = phase {
            return self.record(&memory, Ending::Crashed, sink).map(|()| Boot::Crashed);
        }
        if phase != IDLE {
            self.send_row(&memory, sink);
        }
        Ok(Boot::Resumed)
    }

    /// How many tests this run has begun: after a reset, the index of the test to go on with.
    ///
    /// # Errors
    /// [`Error::Order`] before [`start`](Self::start), and [`Error::Damaged`].
    #[inline(never)]
    pub fn tests(&self) -> Result<u32, Error> {
        self.open().map(|memory| memory.get(Field::Tests))
    }

    /// How the run's tests have ended, across resets. The firmware's exit status should come from
    /// here. It can be read after [`finish`](Self::finish) too.
    ///
    /// # Errors
    /// [`Error::Order`] before [`start`](Self::start), and [`Error::Damaged`].
    #[inline(never)]
    pub fn totals(&self) -> Result<Totals, Error> {
        let memory = self.open()?;
        let (passed, failed) = (memory.get(Field::Passed), memory.get(Field::Failed));
        let running = u32::from(matches!(memory.phase(), RUNNING | FROZEN));
        let judged = passed.wrapping_add(failed).wrapping_add(running);
        Ok(Totals { passed, failed, skipped: memory.get(Field::Tests).wrapping_sub(judged) })
    }

    /// Begins a test and clears the hits. The first 64 bytes of the name are kept.
    ///
    /// # Errors
    /// [`Error::Order`] unless the run is between tests, and [`Error::Damaged`].
    #[inline(never)]
    pub fn begin(&self, name: &str) -> Result<(), Error> {
        self.begin_bytes(name.as_bytes())
    }

    /// As [`begin`](Self::begin), for a name that may not be UTF-8.
    ///
    /// # Errors
    /// As [`begin`](Self::begin).
    #[inline(never)]
    pub fn begin_bytes(&self, name: &[u8]) -> Result<(), Error> {
        let memory = self.open_in(IDLE, IDLE)?;
        self.clear_probes();
        memory.set_name(name);
        memory.step(Field::Tests);
        memory.seal(RUNNING);
        compiler_fence(SeqCst);
        Ok(())
    }

    /// Marks a hit on a probe with a single byte store, so that no interrupt can lose one.
    /// If there is no such probe, the host is told.
    #[inline(never)]
    pub fn mark(&self, probe: usize) {
        match self.flags.get(probe) {
            Some(flag) => flag.store(1, Relaxed),
            None => note_stray(self.memory),
        }
    }

    /// Ends the test: tallies its hits and sends its row. As on the host, a failing test that hit
    /// no probe is left out of the tally.
    ///
    /// # Errors
    /// [`Error::Order`] if no test is running, [`Error::Full`] and [`Error::Damaged`].
    #[inline(never)]
    pub fn end(&self, verdict: Verdict, sink: Sink<'_>) -> Result<(), Error> {
        let ending = if verdict == Verdict::Passed { Ending::Passed } else { Ending::Failed };
        self.end_as(ending, sink)
    }

    /// Ends the test as crashed, from a fault handler whose sink still works. Its row is then out
    /// even if the board is not reset, or loses its RAM.
    ///
    /// # Errors
    /// As [`end`](Self::end).
    #[inline(never)]
    pub fn crash(&self, sink: Sink<'_>) -> Result<(), Error> {
        self.end_as(Ending::Crashed, sink)
    }

    fn end_as(&self, ending: Ending, sink: Sink<'_>) -> Result<(), Error> {
        self.freeze();
        self.record(self.open_in(FROZEN, FROZEN).as_ref().map_err(|&error| error)?, ending, sink)
    }

    /// Ends the test so that it counts for nothing.
    ///
    /// # Errors
    /// [`Error::Order`] if no test is running, and [`Error::Damaged`].
    #[inline(never)]
    pub fn skip(&self) -> Result<(), Error> {
        self.open_in(RUNNING, FROZEN).map(|memory| memory.seal(IDLE))
    }

    /// Keeps the running test's hits as they are now. A fault handler calls this and then resets,
    /// so that neither it nor the next boot adds to them. Outside a test it does nothing.
    #[inline(never)]
    pub fn freeze(&self) {
        compiler_fence(SeqCst);
        if let Ok(memory) = &self.open_in(RUNNING, RUNNING) {
            memory.capture(self.flags);
            memory.seal(FROZEN);
        }
    }

    /// Finishes the run: sends the tally if no rows were sent, and then the last frame.
    /// The ranking can still be printed. The next [`start`](Self::start) begins a new run.
    ///
    /// # Errors
    /// [`Error::Order`] unless the run is between tests. If the tally was to be sent,
    /// [`Error::Damaged`] and [`Error::NoTally`], which finish the run with no frame.
    #[inline(never)]
    pub fn finish(&self, sink: Sink<'_>) -> Result<(), Error> {
        let memory = self.open_in(IDLE, IDLE)?;
        let mut number = memory.get(Field::Frame);
        if !self.rows {
            memory.check_tally().inspect_err(|_| memory.seal(FINISHED))?;
            let mut writer = self.frame(&memory, frame::TALLY, number, sink);
            writer.word(memory.get(Field::Counted));
            (0..self.flags.len()).for_each(|probe| writer.word(memory.pair(probe)));
            writer.close();
            number = number.wrapping_add(1);
        }
        self.frame(&memory, frame::END, number, sink).close();
        memory.seal(FINISHED);
        Ok(())
    }

    /// Gives up the run in memory, so that the next [`start`](Self::start) begins a new one.
    #[inline(never)]
    pub fn forget(&self) {
        if let Ok(memory) = self.memory() {
            memory.set(Field::Owner, 0);
        }
    }

    /// A probe's crosstab so far. No test hit a probe past the last.
    ///
    /// # Errors
    /// [`Error::Order`] before [`start`](Self::start), [`Error::Damaged`] and [`Error::NoTally`].
    #[inline(never)]
    pub fn counts(&self, probe: usize) -> Result<Counts, Error> {
        let memory = self.open()?;
        memory.check_tally().map(|()| memory.counts(probe))
    }

    /// Whether the firmware has any probe.
    #[inline(always)]
    pub const fn has_probes(&self) -> bool {
        !self.flags.is_empty()
    }

    /// Clears the hits, for a test whose verdict only the harness's own log will give.
    ///
    /// This and [`send_hits`](Self::send_hits) keep no run. They need no [`start`](Self::start),
    /// no RAM that survives a reset, and no memory: it may be empty.
    #[inline(never)]
    pub fn clear_hits(&self) {
        self.clear_probes();
        stray(self.memory).into_iter().for_each(|word| word.store(0, Relaxed));
        compiler_fence(SeqCst);
    }

    /// Sends the hits since [`clear_hits`](Self::clear_hits), with no verdict. The name may be
    /// empty, since the host finds the test by where the frame stands in the harness's log.
    ///
    /// It then clears the hits, so that they are not sent again for a test whose set-up is skipped.
    ///
    /// # Errors
    /// [`Error::NoProbes`].
    #[inline(never)]
    pub fn send_hits(&self, name: &[u8], sink: Sink<'_>) -> Result<(), Error> {
        compiler_fence(SeqCst);
        if self.flags.is_empty() {
            return Err(Error::NoProbes);
        }
        let mut writer = self.writer(frame::HITS, 0, 0, sink);
        for flags in self.flags.chunks(8) {
            let next = |bits: u8, flag: &AtomicU8| bits << 1 | u8::from(flag.load(Relaxed) != 0);
            writer.byte(flags.iter().rev().fold(0, next));
        }
        let name = name.iter().take(NAME_BYTES).take_while(|&&byte| byte != 0);
        name.for_each(|&byte| writer.byte(byte));
        self.close_with_addresses(&mut writer);
        self.clear_hits();
        Ok(())
    }

    #[inline(never)]
    fn clear_probes(&self) {
        self.flags.iter().for_each(|flag| flag.store(0, Relaxed));
        self.addresses.first().into_iter().for_each(|first| first.store(0, Relaxed));
    }

    #[inline(never)]
    fn close_with_addresses(&self, writer: &mut Writer<'_>) {
        let listed = self.addresses.iter().map(|address| address.load(Relaxed));
        for (at, address) in listed.take_while(|&address| address != 0).enumerate() {
            if at == 0 {
                writer.byte(0);
            }
            writer.word(address);
        }
        writer.close();
    }

    fn memory(&self) -> Result<Memory<'a>, Error> {
        Memory::new(self.memory, self.flags.len(), self.counters)
    }

    /// Never zero, which is what memory that is cleared at boot holds.
    fn owner(&self) -> u32 {
        let kinds = (self.counters as u32) << 3 | (self.probes as u32) << 1 | self.rows as u32;
        let settings = (self.flags.len() as u32) << 5 | kinds;
        let mix = |sum: u32, &byte: &u8| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        self.build.iter().fold(settings, mix) | 1 << 31
    }

    pub(super) fn open(&self) -> Result<Memory<'a>, Error> {
        self.open_in(0, u32::MAX)
    }

    #[inline(never)]
    fn open_in(&self, first: u32, last: u32) -> Result<Memory<'a>, Error> {
        let memory = self.memory()?;
        if memory.get(Field::Owner) != self.owner() {
            Err(Error::Order)
        } else if !memory.is_sealed() {
            Err(Error::Damaged)
        } else if (first..=last).contains(&memory.phase()) {
            Ok(memory)
        } else {
            Err(Error::Order)
        }
    }

    /// Tallies and sends the captured row.
    fn record(&self, memory: &Memory<'_>, ending: Ending, sink: Sink<'_>) -> Result<(), Error> {
        let mut counted = Ok(());
        if ending != Ending::Passed && memory.row_is_empty() {
            memory.note(Notes::EMPTY_FAILURE);
        } else {
            counted = memory.count(ending.verdict());
        }
        if ending == Ending::Passed {
            memory.step(Field::Passed);
        } else {
            memory.step(Field::Failed);
        }
        if counted.is_ok() {
            memory.seal(ending as u32);
            self.send_row(memory, sink);
        } else {
            memory.note(Notes::FULL);
            memory.seal(IDLE);
        }
        counted
    }

    /// The phase stays the row's `Ending` until it is out, so after a reset it is sent again.
    fn send_row(&self, memory: &Memory<'_>, sink: Sink<'_>) {
        if self.rows {
            let kind = memory.phase() as u8;
            let mut writer = self.frame(memory, kind, memory.get(Field::Frame), sink);
            memory.row(self.flags.len()).for_each(|byte| writer.byte(byte));
            memory.name().for_each(|byte| writer.byte(byte));
            self.close_with_addresses(&mut writer);
            memory.step(Field::Frame);
        }
        memory.seal(IDLE);
    }

    fn frame<'s>(&self, memory: &Memory<'_>, kind: u8, number: u32, sink: Sink<'s>) -> Writer<'s> {
        self.writer(kind, memory.notes(), number, sink)
    }

    fn writer<'s>(&self, kind: u8, notes: u8, number: u32, sink: Sink<'s>) -> Writer<'s> {
        let strayed = stray(self.memory).is_some_and(|word| word.load(Relaxed) != 0);
        let notes = if strayed { notes | Notes::STRAY } else { notes };
        let mut writer = Writer::open(sink);
        writer.bytes(&[kind, self.probes as u8, notes]);
        writer.bytes(self.build);
        writer.word(self.flags.len() as u32);
        writer.word(self.board);
        writer.word(number);
        writer
    }
}
