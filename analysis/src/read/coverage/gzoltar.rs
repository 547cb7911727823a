//! GZoltar's text report: a matrix, the names of its columns, and perhaps those of its rows.
//!
//! `+` is a pass. The names' header is optional. Versions before 1.7 may end each name with a comma
//! and a score, and FLITSR ends a faulty element's with a colon and the fault's id.

use std::collections::BTreeMap;

use super::gzoltar_names::{element, heads_tests, is_header, tests};
use super::matrix::{self, Shape};
use crate::base::input::{Input, decode};
use crate::base::problem::{Problem, Result};
use crate::base::{parallel, paths};
use crate::model::{Id, Test, Verdict};
use crate::read::{Format, Head, InputFile, Keep, Read, Reader, Role};

pub(super) const MATRIX: Format =
    Format { name: "GZoltar matrix", role: Role::Run, recognise, read: Read::Together(read_all) };
const SPECTRA: Format = Format {
    name: "GZoltar spectra",
    role: Role::Other,
    recognise: |_| false,
    read: Read::ByAnother,
};
const TESTS: Format = Format { name: "GZoltar tests", ..SPECTRA };

fn recognise(head: &Head<'_>) -> bool {
    const LONG: usize = 16_000;
    let row = head.first_line();
    let is_cells = |cells: &[u8]| {
        cells.first().is_some_and(u8::is_ascii_digit) && cells.iter().all(|b| b"01 \t".contains(b))
    };
    match row {
        [b'0' | b'1', ..] if matches!(head.name, "matrix" | "matrix.txt") => true,
        [cells @ .., b' ' | b'\t', b'+' | b'-'] => is_cells(cells),
        _ => row.len() > LONG && is_cells(row),
    }
}

pub(in crate::read) fn is_spectra_name(name: &str) -> bool {
    name.split(['.', '-', '_', ' ']).any(|word| word.eq_ignore_ascii_case("spectra"))
}

fn read_all(found: &mut [InputFile], reader: &mut Reader) -> Result<()> {
    let alone = found.iter().filter(|file| file.has_coverage()).count() == 1;
    for at in (0..found.len()).filter(|&at| found[at].is(&MATRIX)).collect::<Vec<_>>() {
        let matrix = found[at].clone();
        let tests = claim(found, &matrix.input, &TESTS, |file| {
            let is_named_so = paths::file_name(file.input.name()) == "tests.csv";
            Ok(!file.has_coverage() && (is_named_so || heads_tests(&file.input.head(64)?)))
        })?;
        let spectra = spectra_of(found, &matrix.input)?;
        reader.within(&matrix, |reader| {
            read(&matrix.input, &spectra, tests.as_ref(), alone, reader)
        })?;
    }
    Ok(())
}

/// The file that goes with a matrix: in its folder, or anywhere if there is only one matrix.
fn claim(
    found: &mut [InputFile],
    matrix: &Input,
    format: &'static Format,
    fits: impl Fn(&InputFile) -> Result<bool>,
) -> Result<Option<Input>> {
    let only = found.iter().filter(|file| file.is(&MATRIX)).count() == 1;
    let mut best: Option<((bool, usize), &mut InputFile)> = None;
    for file in found {
        let name = file.input.name();
        let beside = paths::folder(name) == paths::folder(matrix.name());
        // Shards in one folder pair up by the rest of their names, as in matrix-2 and tests-2.
        let own = paths::file_name(matrix.name())
            .split('.')
            .next()
            .unwrap_or_default()
            .replace("matrix", "");
        let likeness =
            (beside, usize::from(!own.is_empty() && paths::file_name(name).contains(&own)));
        if (beside || only)
            && best.as_ref().is_none_or(|(known, _)| likeness > *known)
            && fits(file)?
        {
            best = Some((likeness, file));
        }
    }
    Ok(best.map(|(_, file)| {
        file.format = Some(format);
        file.input.clone()
    }))
}

fn spectra_of(found: &mut [InputFile], matrix: &Input) -> Result<Input> {
    let free = |file: &InputFile| {
        file.format.is_none() || file.is(&SPECTRA) || file.is(&super::table::BARE)
    };
    let by_name = |file: &InputFile| {
        let name = paths::file_name(file.input.name());
        Ok(free(file) && is_spectra_name(name) && !name.starts_with("._"))
    };
    let by_content = |file: &InputFile| {
        let head = if free(file) { file.input.head(1024)? } else { Vec::new() };
        let first = decode(Head { name: "", bytes: &head }.first_line()).into_owned();
        Ok(is_header(&first)
            || !first.contains(' ') && crate::model::Place::parse(element(&first).0).line > 0)
    };
    match claim(found, matrix, &SPECTRA, by_name)? {
        Some(spectra) => Ok(spectra),
        None => claim(found, matrix, &SPECTRA, by_content)?.ok_or_else(|| {
            let cure = "Give the spectra or spectra.csv file that GZoltar wrote beside it.";
            matrix.blame(Problem::new("nothing names this matrix's columns", cure))
        }),
    }
}

fn read(
    input: &Input,
    spectra: &Input,
    names: Option<&Input>,
    alone: bool,
    reader: &mut Reader,
) -> Result<()> {
    /// Enough to be worth a thread.
    const MANY_NAMES: usize = 5000;
    reader.uncounted = true;
    let text = spectra.text()?;
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    lines.next_if(|first| is_header(first));
    let lines: Vec<(&str, &str)> =
        lines.map(element).filter(|(name, _)| !name.is_empty()).collect();
    let mut faults: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for &(name, marks) in lines.iter().filter(|(_, marks)| !marks.is_empty()) {
        // A mark that is no number is a fault of its own.
        for mark in marks.split(':') {
            faults
                .entry(if mark.parse::<u32>().is_ok() { mark } else { name })
                .or_default()
                .push(name.into());
        }
    }
    reader.faults.extend(faults.into_values());
    reader.catalogue.reserve(lines.len());

    let (threads, may_tally) =
        (reader.options.threads, alone && reader.options.keep == Keep::Tally);
    let read_matrix = |fold: bool| {
        let counted_by = paths::file_name(spectra.name());
        let shape = Shape { elements: lines.len(), counted_by, marks: [b"-", b"+"], fold };
        matrix::read(input, &shape, 0, threads)
    };
    let declare = || lines.iter().map(|(name, _)| reader.named(name)).collect::<Result<Vec<Id>>>();
    let (ids, matrix) =
        parallel::both(threads > 1 && lines.len() > MANY_NAMES, declare, || read_matrix(may_tally));
    let ids = ids?;
    // Columns that share a name are one element, whose count a tally of the columns does not give.
    let in_place = ids.iter().copied().eq(0..ids.len() as Id);
    let fold = may_tally && in_place;
    let matrix = if fold == may_tally { matrix? } else { read_matrix(false)? };
    let mut named =
        names.map(|names| tests(names, &matrix.verdicts, fold)).transpose()?.into_iter().flatten();

    let nameless = alone && reader.options.nameless_passes;
    let tests = matrix.rows.into_iter().map(|(row, hits)| {
        let hits = if in_place { hits } else { hits.mapped(&ids) };
        match named.next() {
            Some(test) => Test { hits, ..test },
            None if nameless && matrix.verdicts[row] == Verdict::Passed => {
                Test { unnamed: true, ..Test::new("", Verdict::Passed, hits) }
            }
            None => Test::of_row(row, matrix.verdicts[row], hits),
        }
    });
    reader.add_tests(tests.collect());
    reader.tallies.extend(fold.then_some(matrix.tally));
    Ok(())
}
