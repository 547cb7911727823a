//! Finds in a test program's output what one test printed, and what the program said as it ended.
//! Nothing is taken that another test may have printed.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use super::journal::{Entry, Journal};
use crate::driver::KEPT_OUTPUT;
use crate::model::ends;
use crate::process::Finished;
use crate::protocol::Launch;

const PANICS: [&str; 2] = ["panic: ", "fatal error: "];

enum Stream {
    File(File),
    Bytes(Vec<u8>),
}

impl Stream {
    /// The start of a range.
    fn part(&self, Range { start, end }: Range<u64>) -> String {
        let (length, mut bytes) = (end.saturating_sub(start).min(KEPT_OUTPUT), Vec::new());
        let _ = match self {
            Self::File(file) => {
                let mut file: &File = file;
                file.seek(SeekFrom::Start(start))
                    .and_then(|_| file.take(length).read_to_end(&mut bytes))
            }
            Self::Bytes(all) => {
                all.get(start as usize..).unwrap_or_default().take(length).read_to_end(&mut bytes)
            }
        };
        // The middle of a very long file has been freed, and reads as zeros.
        String::from_utf8_lossy(&bytes).trim_matches('\0').to_owned()
    }
}

/// Standard output, and standard error unless it was joined to that.
pub(super) struct Printed(Stream, Option<Stream>);

impl From<Finished> for Printed {
    fn from(finished: Finished) -> Self {
        // The journal counts bytes, and one that was no text has become three.
        let bytes = |text: String| text.replace(char::REPLACEMENT_CHARACTER, "?").into_bytes();
        Self(Stream::Bytes(bytes(finished.stdout)), Some(Stream::Bytes(bytes(finished.stderr))))
    }
}

impl Printed {
    pub(super) fn of(launch: &Launch) -> Self {
        let [stdout, stderr] = launch.streams().map(|path| File::open(path).ok().map(Stream::File));
        Self(stdout.unwrap_or(Stream::Bytes(Vec::new())), stderr)
    }

    pub(super) fn is_panic(text: &str) -> bool {
        PANICS.iter().any(|sign| text.starts_with(sign))
    }

    /// The seed that `-shuffle` chose.
    pub(super) fn seed(&self) -> Option<String> {
        let start = self.0.part(0..1 << 16);
        let seed = start.lines().find_map(|line| line.strip_prefix("-test.shuffle "))?;
        seed.parse::<i64>().is_ok().then(|| seed.into())
    }

    /// The panic that ended the program, or else what it printed since a test last started or ended.
    pub(super) fn last_words(&self, journal: &Journal) -> String {
        let streams = [&self.0].into_iter().chain(&self.1).zip(journal.settled);
        let text: String =
            streams.map(|(it, from)| format!("\n{}", it.part(from..u64::MAX))).collect();
        match PANICS.iter().filter_map(|sign| text.find(&format!("\n{sign}"))).min() {
            Some(start) => ends(text[start..].trim()),
            None if journal.running().count() > 1 => String::new(),
            None => {
                let own = text.lines().filter(|line| !line.is_empty() && !is_frame(line));
                ends(&Vec::from_iter(own).join("\n"))
            }
        }
    }

    /// What the test printed, without the testing package's own lines.
    pub(super) fn own_output(&self, entry: &Entry) -> String {
        let mut text = String::new();
        for range in &entry.printed {
            if text.len() < KEPT_OUTPUT as usize {
                text += &self.0.part(range.clone());
            }
        }
        let is_log = |line: &str| {
            line.starts_with("    ") && (line.contains(".go:") || line.starts_with("        "))
        };
        let mut in_log = false;
        let is_own = |line: &&str| {
            in_log = !entry.log.is_empty() && is_log(line) && (in_log || line.contains(".go:"));
            !in_log && !is_frame(line)
        };
        text.split_inclusive('\n').filter(is_own).collect()
    }
}

/// Whether the line is one with which the testing package marks a test's start or end.
fn is_frame(line: &str) -> bool {
    let starts = ["\x16", "=== ", "--- PASS: ", "--- FAIL: ", "--- SKIP: "];
    starts.iter().any(|start| line.trim_start().starts_with(start))
}

/// Why the test failed, and then what it logged before.
pub(super) fn message(entry: &Entry, death: Option<String>, output: &str) -> String {
    let (before, after) = entry.log.split_at(entry.logged_before);
    let after = after.iter().filter(|_| entry.failed_itself());
    let before = if entry.failed_itself() { before } else { &entry.log };
    let lines: Vec<&str> = after.chain(&death).chain(before).map(String::as_str).collect();
    match lines.join("\n") {
        log if !log.is_empty() => ends(log.trim()),
        _ if output.trim().is_empty() => "failed without a message".to_owned(),
        _ => ends(output.trim()),
    }
}
