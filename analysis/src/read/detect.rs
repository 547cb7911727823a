//! The table of formats, and how a file is recognised by its content.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::{Format, Head, InputFile, Role, coverage, known, rig, trace, unreadable, verdicts};
use crate::base::input::{Budget, Input, expand};
use crate::base::problem::{Problem, Result};
use crate::base::{parallel, paths};
use crate::read::pack;

/// Every format. The first that recognises a file reads it.
pub(super) fn formats() -> impl Iterator<Item = &'static Format> {
    let tables = [
        pack::FORMATS,
        rig::FORMATS,
        trace::FORMATS,
        known::FORMATS,
        coverage::FORMATS,
        verdicts::FORMATS,
    ];
    tables.into_iter().flatten()
}

/// Every plain file with its format, in order of name.
pub(crate) fn recognise(
    given: &[(Input, Option<usize>)],
    threads: usize,
) -> Result<Vec<InputFile>> {
    let budget = Budget::default();
    let groups = parallel::map(given, threads, |(input, run)| -> Result<Vec<InputFile>> {
        let mut found = Vec::new();
        expand(input, &budget, &mut |input, head| {
            found.push(InputFile { format: format_of(&input, head)?, input, run: *run });
            Ok(())
        })?;
        Ok(found)
    })?;
    let mut found: Vec<InputFile> = groups.into_iter().flatten().collect();
    found.sort_by(|a, b| a.input.name().cmp(b.input.name()));
    match unreadable::lost_shards(&Vec::from_iter(&found)).into_iter().next() {
        Some((_, problem)) => Err(problem),
        None => Ok(found),
    }
}

/// The file's format, or `None` if it can be passed over.
pub(super) fn format_of(input: &Input, bytes: &[u8]) -> Result<Option<&'static Format>> {
    let name = paths::file_name(input.name());
    if name.starts_with("._") || input.name().contains("__MACOSX/") {
        return Ok(None);
    }
    let format = by_content(input, name, bytes)?;
    if format.is_none() {
        unreadable::check(&Head { name, bytes }).map_err(|problem| input.blame(problem))?;
    }
    Ok(format)
}

fn by_content(input: &Input, name: &str, bytes: &[u8]) -> Result<Option<&'static Format>> {
    const DEEP: u64 = 8 << 20;
    /// Like sources, these may quote any format.
    const DOCUMENTS: [&str; 5] = ["css", "html", "md", "rst", "svg"];
    let by = |bytes: &[u8]| formats().find(|format| (format.recognise)(&Head { name, bytes }));
    // GZoltar's list of names fits no format, and trying them all is slow beside a small matrix.
    if name == "spectra.csv" && bytes.starts_with(b"name\n") {
        return Ok(None);
    }
    let format = by(bytes);
    if crate::lang::is_source(name) || DOCUMENTS.contains(&paths::extension(name)) {
        // A file named after a test can have such an extension, and prose rarely starts like coverage.
        return Ok(format.filter(|format| format.role != Role::Other));
    }
    // Else it would be passed over, and its tests lost in silence.
    let is_utf_16 = |encoding: &&'static Encoding| {
        by(encoding.decode_without_bom_handling(bytes).0.as_bytes()).is_some()
    };
    if matches!(bytes, [0, 1..=255, ..] | [1..=255, 0, ..])
        && [UTF_16LE, UTF_16BE].iter().any(is_utf_16)
    {
        let cause = "it is in UTF-16, and has no byte-order mark";
        return Err(input.blame(Problem::new(cause, "Save it as UTF-8.")));
    }
    // A serial line gives a few NULs when a board resets. Binary files have many.
    let may_be_long_text =
        bytes.len() >= 16 << 10 && memchr::memchr_iter(0, bytes).nth(32).is_none();
    if format.is_some() || !may_be_long_text || coverage::is_spectra_name(name) {
        return Ok(format);
    }
    Ok(by(&input.head(DEEP)?))
}
