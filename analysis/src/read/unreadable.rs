//! Files that no format recognises, but that were meant to hold a part of the run.
//!
//! To pass one over would be to rank the rest as if it were the whole.

use foldhash::HashMap;

use super::{Head, InputFile};
use crate::base::codes::Code;
use crate::base::paths;
use crate::base::problem::{Problem, Result};

/// The first bytes of archives that cannot be opened, and what each is.
const UNSUPPORTED: [(&[u8], &str); 4] = [
    (b"\x28\xb5\x2f\xfd", "it is compressed with zstd"),
    (b"\x04\x22\x4d\x18", "it is compressed with LZ4"),
    (b"7z\xbc\xaf\x27\x1c", "it is a 7-Zip archive"),
    (b"Rar!\x1a\x07", "it is a RAR archive"),
];
const UNPACK: &str = "Unpack it and give the folder in its place. Zip, tar, gzip and xz are read.";
const AGAIN: &str = "Download or collect it again, or leave it out.";

fn refusal(cause: impl Into<String>, cure: &str) -> Problem {
    let mut problem = Problem::new(cause, cure);
    problem.code = Some(Code::Unreadable);
    problem
}

/// What a failed download or job leaves in the place of a file.
fn stand_in(head: &[u8]) -> Option<&'static str> {
    let start = head.trim_ascii_start();
    let start = start[..start.len().min(100)].to_ascii_lowercase();
    let head = Head { name: "", bytes: head };
    if head.bytes.iter().all(|byte| *byte == 0 || byte.is_ascii_whitespace()) {
        Some("it is empty")
    } else if start.starts_with(b"<!doctype html") || head.is_xml("html") || head.is_xml("Error") {
        Some("it is a web page, such as a failed download leaves")
    } else {
        None
    }
}

/// Refuses a file that no format recognises, if its name or its first bytes promise results.
pub(super) fn check(&Head { name, bytes }: &Head<'_>) -> Result<()> {
    let unpacked = paths::without_archive_ending(name);
    if unpacked != name && crate::lang::is_source(unpacked) {
        return Ok(());
    }
    let is_bzip2 = bytes.starts_with(b"BZh") && bytes.get(4..10) == Some(b"1AY&SY");
    let unsupported = UNSUPPORTED.iter().find(|(magic, _)| bytes.starts_with(magic));
    let unsupported = unsupported.map(|(_, what)| *what);
    if let Some(what) = unsupported.or(is_bzip2.then_some("it is compressed with bzip2")) {
        return Err(refusal(format!("{what}, which cannot be opened"), UNPACK));
    }
    let cause = match (stand_in(bytes), paths::extension(name)) {
        (None, "zip") if bytes.starts_with(b"PK\x05\x06") => Some("the archive holds no file"),
        (None, "xtab") => Some("it is named like a pack, but is none"),
        (None, _) if unpacked != name => Some("it is named like an archive, but is none"),
        (cause, "xtab" | "tcm") => cause,
        (cause, _) => cause.filter(|_| unpacked != name || name == "matrix.txt"),
    };
    cause.map_or(Ok(()), |cause| Err(refusal(cause, AGAIN)))
}

/// The files that hold nothing, though they are named like one that was recognised, as `shard2.csv`
/// is like `shard1.csv`. Each comes with its index.
pub(super) fn lost_shards(found: &[&InputFile]) -> Vec<(usize, Problem)> {
    let pattern = |file: &InputFile| {
        let name = paths::without_copy_marks(paths::file_name(file.input.name()));
        name.replace(|c: char| c.is_ascii_digit(), "")
    };
    let others = || found.iter().enumerate().filter(|(_, file)| file.format.is_none());
    if others().next().is_none() {
        return Vec::new();
    }
    let recognised = found.iter().rev().filter(|file| file.format.is_some());
    let like: HashMap<String, &InputFile> = recognised.map(|file| (pattern(file), *file)).collect();
    let lost = |(at, file): (usize, &&InputFile)| {
        let other = like.get(&pattern(file))?;
        let head = file.input.head(1024).ok()?;
        // A test that crashes leaves an empty file, and joining it to its result tells of that.
        let is_empty = head.trim_ascii().is_empty() || head[0] == 0;
        let cause = stand_in(&head).filter(|_| !is_empty || other.holds_a_run())?;
        let cause = format!("{cause}, unlike {}", other.input.given_name());
        Some((at, file.input.blame(refusal(cause, AGAIN))))
    };
    others().filter_map(lost).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_project_holds_beside_its_results_is_passed_over() {
        let others: [(&str, &[u8]); 5] = [
            ("__init__.py", b""),
            ("crashed.info", b""),
            ("index.html", b"<!DOCTYPE html>"),
            ("bundle.js.zst", b"\x28\xb5\x2f\xfd"),
            ("notes", b"BZh is how bzip2 starts"),
        ];
        for (name, bytes) in others {
            assert_eq!(check(&Head { name, bytes }), Ok(()), "{name}");
        }
    }
}
