//! Reads one log: keeps its sound frames, and tells from their numbers what is missing.

use std::collections::BTreeMap;

use crosstab_core::rig::{Body, Frame, FrameError, Origin};

use super::harness::{ReportedTest, Transcript};
use super::mend;
use super::text::{Piece, Scanner};
use crate::base::codes::Code;
use crate::base::input::Input;
use crate::base::problem::{Problem, ProblemKind, Result, count};
use crate::model::Hits;
use crate::read::check_tests;

/// Past this many, a log's warnings are only counted.
const MOST_WARNINGS: usize = 100;
const AGAIN: &str = "The other frames count. For the whole run, capture the log again.";
pub(super) const STRAYED: &str = "Check the numbers of hand-placed probes. With GCC, compile with \
    -fno-optimize-sibling-calls and without -mlong-calls. For each probe outside .text, send rows \
    and raise the capacity by 4.";

/// A row, hits or a tally, by probe numbers.
pub(super) struct Entry {
    pub origin: Origin,
    pub line: u64,
    pub content: Content,
    /// The return addresses of the test's hits on probes that have no number.
    pub addresses: Vec<u32>,
}

pub(super) enum Content {
    Row { name: String, ending: crosstab_core::rig::Ending, probes: Hits },
    Hits { name: String, probes: Hits },
    Tally { failed: u16, passed: u16, pairs: Vec<[u8; 4]> },
}

#[derive(Default)]
pub(super) struct Log {
    pub entries: Vec<Entry>,
    pub warnings: Vec<Problem>,
    /// The tests that the harness tells of, and what is amiss with its lines.
    pub reported: Vec<ReportedTest>,
    pub harness_warnings: Vec<Problem>,
    /// The checksum of each sound frame, by which a copy of the log is known.
    pub checksums: Vec<[u8; 4]>,
    /// Whether some frame has its test's name.
    pub names_tests: bool,
    /// How many failures the harness's lines or totals tell of.
    pub stated_failures: usize,
    /// How many frames could not be read.
    pub damaged: usize,
    /// Whether the last that it says of tests is that they are over.
    pub is_finished: bool,
    transcript: Transcript,
    /// Whether a frame of hits has said that a hit named no probe.
    has_strayed: bool,
    unlisted: usize,
    /// The run that each board of each build is in the middle of.
    runs: BTreeMap<(Origin, u32), Run>,
    /// Frames that were reported as damaged since the last sound one. They explain as many gaps.
    excused: u32,
}

/// The last frame of an unfinished run, and the notes that were passed on already.
#[derive(Default)]
struct Run {
    number: u32,
    line: u64,
    bytes: Vec<u8>,
    noted: [bool; 3],
}

impl Log {
    pub(super) fn read(input: &Input) -> Result<Self> {
        let (mut log, mut scanner) = (Self::default(), Scanner::default());
        let bytes = input.bytes()?;
        let mended = mend::frames(&bytes);
        for block in mended.text.chunks(128 << 10) {
            scanner.feed(block, &mut |piece| log.take(&piece))?;
            log.transcript.feed(&scanner.take_outside())?;
        }
        let rest = scanner.finish(&mut |piece| log.take(&piece))?;
        let mut transcript = std::mem::take(&mut log.transcript);
        transcript.feed(&rest).and_then(|()| transcript.finish())?;
        transcript.warnings.truncate(MOST_WARNINGS);
        (log.stated_failures, log.is_finished) = (transcript.failures, transcript.is_finished);
        (log.reported, log.harness_warnings) = (transcript.reported, transcript.warnings);
        for run in std::mem::take(&mut log.runs).into_values() {
            log.unfinished(&run);
        }
        if log.unlisted > 0 {
            let cause =
                format!("this log has {} of the same sorts", count(log.unlisted, "more problem"));
            log.warnings.push(Problem::new(cause, "Check the serial line and its speed."));
        }
        if mended.frames > 0 {
            let frames = count(mended.frames, "frame");
            let note = Problem::new(
                format!("other output cut into {frames}, from here on, which could be mended"),
                "To keep other tasks off the line, give the recorder a lock.",
            );
            log.warnings.push(note.at(mended.first_line).of_kind(ProblemKind::Note));
        }
        Ok(log)
    }

    pub(super) fn origins(&self) -> impl Iterator<Item = Origin> {
        self.entries.iter().map(|entry| entry.origin)
    }

    /// Whether it holds a tally of one of these builds.
    pub(super) fn has_tally(&self, builds: &[Origin]) -> bool {
        let mut entries = self.entries.iter().filter(|entry| builds.contains(&entry.origin));
        entries.any(|entry| matches!(entry.content, Content::Tally { .. }))
    }

    fn warn(&mut self, line: u64, warning: Problem) {
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(warning.at(line));
        } else {
            self.unlisted += 1;
        }
    }

    /// Warns of something that may have cost tests.
    fn lose(&mut self, line: u64, cause: String, cure: &str) {
        let mut warning = Problem::new(cause, cure);
        warning.code = Some(Code::IncompleteLog);
        self.warn(line, warning);
    }

    fn take(&mut self, piece: &Piece<'_>) -> Result<()> {
        const NEWER: &str = "Unless the log is damaged there, use a newer Crosstab.";
        self.transcript.feed(piece.before)?;
        self.transcript.reach_frame(piece.line)?;
        let (why, cure) = match Frame::parse(piece.bytes) {
            _ if piece.version != 1 => (format!("it is of version {}", piece.version), NEWER),
            // The checksum shows that it is whole, even if its bracket was lost.
            Ok(frame) => return self.take_frame(&frame, piece),
            Err(_) if !piece.closed => ("it is cut short or has other text in it".into(), AGAIN),
            Err(error @ FrameError::Kind) => (error.to_string(), NEWER),
            Err(error) => (error.to_string(), AGAIN),
        };
        self.lose(piece.line, format!("a frame was not read because {why}"), cure);
        self.transcript.sight(None);
        self.damaged += 1;
        self.excused = self.excused.saturating_add(1);
        Ok(())
    }

    fn take_frame(&mut self, frame: &Frame<'_>, piece: &Piece<'_>) -> Result<()> {
        let (key, line) = ((frame.origin, frame.board), piece.line);
        self.checksums.extend(piece.bytes.last_chunk());
        self.names_tests |= matches!(frame.body, Body::Row { name, .. } | Body::Hits { name, .. } if !name.is_empty());
        let addresses = frame.addresses.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
        if let Body::Hits { hits, name } = frame.body {
            let mut run = Run { noted: [self.has_strayed, true, true], ..Run::default() };
            self.pass_on_notes(frame, &mut run, line);
            self.has_strayed = run.noted[0];
            check_tests(self.entries.len())?;
            self.transcript.sight(Some(self.entries.len()));
            self.transcript.has_twins |= self.checksums.last_chunk().is_some_and(|[a, b]| a == b);
            let content = Content::Hits { name: text(name), probes: probes(hits) };
            self.entries.push(Entry { origin: frame.origin, line, content, addresses });
            return Ok(());
        }
        self.transcript.follow_run(frame.body == Body::End);
        let (mut run, expected) = match self.runs.remove(&key) {
            Some(run) if frame.number > run.number => {
                let next = run.number + 1;
                (run, next)
            }
            // A board that is reset while it sends a frame sends it again.
            Some(run) if frame.number > 0 && run.bytes == piece.bytes => {
                let cause = "this frame repeats the one before it, and counts once";
                self.warn(line, Problem::new(cause, ""));
                self.runs.insert(key, run);
                return Ok(());
            }
            Some(run) => {
                self.unfinished(&run);
                (Run::default(), 0)
            }
            None => (Run::default(), 0),
        };
        let missing = frame.number - expected;
        if missing > std::mem::take(&mut self.excused) {
            let cause = format!(
                "this is frame {} of its run, which lacks the {} before it",
                frame.number,
                count(missing as usize, "frame")
            );
            self.lose(line, cause, AGAIN);
        }
        self.pass_on_notes(frame, &mut run, line);

        let content = match frame.body {
            Body::Row { ending, hits, name } => {
                let name = Some(text(name)).filter(|name| !name.is_empty());
                let name = name.unwrap_or_else(|| format!("test {}", u64::from(frame.number) + 1));
                Content::Row { name, ending, probes: probes(hits) }
            }
            Body::Tally { failed, passed, pairs } => {
                Content::Tally { failed, passed, pairs: pairs.into() }
            }
            _ => return Ok(()),
        };
        check_tests(self.entries.len())?;
        self.entries.push(Entry { origin: frame.origin, line, content, addresses });
        self.runs.insert(key, Run { number: frame.number, line, bytes: piece.bytes.into(), ..run });
        Ok(())
    }

    fn unfinished(&mut self, run: &Run) {
        let cause =
            format!("a run stops after frame {}, unfinished, so tests may be missing", run.number);
        let cure = "Capture the log to its end, and have the firmware call finish. If a crash \
                    stopped the run, keep the recorder in RAM that survives a reset.";
        self.lose(run.line, cause, cure);
    }

    fn pass_on_notes(&mut self, frame: &Frame<'_>, run: &mut Run, line: u64) {
        let is_tally = matches!(frame.body, Body::Tally { .. });
        let notes = [
            (
                frame.notes.stray_hit(),
                Code::UnrankedHits,
                "by this frame the board had met a hit that named no probe, and dropped it",
                STRAYED,
            ),
            (
                frame.notes.full(),
                Code::IncompleteLog,
                "by this frame the board's tally was full, and it had left tests out",
                "Give it wider counters or none, or finish the run sooner and start another.",
            ),
            // Where there are rows, the ranking names such a test itself.
            (
                frame.notes.empty_failure() && is_tally,
                Code::IncompleteLog,
                "a failing test hit no probe, and the board left it out of this tally",
                "Put probes in the code that it tests.",
            ),
        ];
        for ((is_set, code, cause, cure), noted) in notes.into_iter().zip(&mut run.noted) {
            if is_set && !std::mem::replace(noted, true) {
                let mut warning = Problem::new(cause, cure);
                warning.code = Some(code);
                self.warn(line, warning);
            }
        }
    }
}

/// A name, which the board may have cut inside a character.
fn text(name: &[u8]) -> String {
    String::from_utf8_lossy(name).trim_end_matches('\u{fffd}').into()
}

fn probes(bits: &[u8]) -> Hits {
    let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
    Hits::from_words(&bits.chunks(4).map(word).collect::<Vec<u32>>())
}
