//! What a harness prints between the frames: its tests' names, verdicts and messages.
//!
//! A file for each harness reads its lines. This one cuts the text into lines and hands them out.

mod defmt_test;
mod libtest;
mod tap;
#[cfg(test)]
mod tests;
mod transcript;
mod unity;
mod ztest;

use transcript::{Harness, MOST_TEXT, Sighting};
pub(super) use transcript::{ReportedTest, Transcript};

use crate::base::problem::Result;
use crate::read::check_tests;

/// Each takes a line, and says whether it was the harness's own.
const HARNESSES: [fn(&mut Transcript, &str) -> bool; 5] =
    [libtest::read, defmt_test::read, ztest::read, unity::read, tap::read];

impl Transcript {
    /// Takes text that lies outside frames.
    pub(super) fn feed(&mut self, text: &[u8]) -> Result<()> {
        for part in text.split_inclusive(|&byte| byte == b'\n') {
            let room = MOST_TEXT.saturating_sub(self.unread.len());
            self.unread.extend(&part[..part.len().min(room)]);
            if part.ends_with(b"\n") {
                self.read()?;
                self.line += 1;
                if std::mem::take(&mut self.closes_with_line) {
                    self.open = None;
                }
            }
        }
        Ok(())
    }

    /// Notes that a frame opens on this line, and reads what came before it there.
    pub(super) fn reach_frame(&mut self, line: u64) -> Result<()> {
        self.line = line - 1;
        self.read()
    }

    /// Takes a frame of hits, or one that could not be read.
    pub(super) fn sight(&mut self, entry: Option<usize>) {
        let owner = self.open.filter(|_| self.harness != Some(Harness::Tap));
        self.sightings.push(Sighting { entry, owner });
        self.is_finished &= entry.is_none();
    }

    /// Takes a frame of a run, which is its end or not.
    pub(super) fn follow_run(&mut self, is_end: bool) {
        self.is_finished = is_end;
    }

    /// Ends the log.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.read()?;
        self.abandon_suite();
        Ok(())
    }

    fn read(&mut self) -> Result<()> {
        let line = without_colour(&String::from_utf8_lossy(&std::mem::take(&mut self.unread)));
        self.indent = line.len() - line.trim_start_matches(' ').len();
        let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\0');
        if !line.is_empty() && !HARNESSES.iter().any(|read| read(self, line)) {
            self.say(line);
        }
        check_tests(self.reported.len())
    }
}

fn without_colour(line: &str) -> String {
    let mut parts = line.split("\x1b[");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        plain + rest.strip_prefix(['m', 'K']).unwrap_or(rest)
    })
}
