//! Reads one case's sections.

use crosstab_core::rig::Origin;

use super::wire::{Cursor, unsound};
use super::{experiments, looped};
use crate::base::codes::Code;
use crate::base::limits;
use crate::base::problem::{Problem, ProblemKind, Result, quoted};
use crate::change::Deletion;
use crate::model::{
    Element, File, ForeignRanking, Hits, Id, Kind, NONE, OwnedTally, Test, Verdict, Visit,
};
use crate::read::{Keep, Reader, RecordName, check_tests};

#[derive(Default)]
struct Case {
    /// Each file's id in the reader, and whether all its lines are listed.
    files: Vec<(Id, bool)>,
    ids: Vec<Id>,
    /// Their hits go by the pack's own indices until the end.
    tests: Vec<Test>,
    counted: bool,
    warnings: Vec<Problem>,
}

/// A section that this version does not know may be skipped if its tag is in lower case.
pub(super) fn pass_over(tag: [u8; 4]) -> Result<()> {
    if tag[0].is_ascii_lowercase() {
        Ok(())
    } else {
        Err(newer(format!("the pack needs its section {}", quoted(tag))))
    }
}

pub(super) fn case(sections: &[u8], reader: &mut Reader) -> Result<()> {
    let (mut case, mut cursor) = (Case::default(), Cursor(sections));
    while cursor.has_more() {
        let (tag, body) = cursor.section()?;
        case.section(tag, body, reader)?;
    }
    reader.uncounted |= !case.counted && case.tests.iter().any(|test| !test.hits.is_empty());
    if !case.ids.iter().copied().eq(0..case.ids.len() as Id) {
        case.tests.iter_mut().for_each(|test| test.map_hits(&case.ids));
    }
    // Another shard may have the verdicts that this one lacks.
    for test in case.tests.extract_if(.., |test| test.verdict == Verdict::Unknown && !test.unnamed)
    {
        reader.add_record(RecordName::Own(test.name.clone()), test);
    }
    reader.warnings.append(&mut case.warnings);
    reader.add_tests(case.tests);
    Ok(())
}

impl Case {
    fn section(&mut self, tag: [u8; 4], mut body: Cursor<'_>, reader: &mut Reader) -> Result<()> {
        match &tag {
            b"COLS" => return self.columns(body.0),
            b"culp" => return experiments::read_search(body).map(|e| reader.experiments.absorb(e)),
            b"muts" => {
                return experiments::read_mutations(body).map(|e| reader.experiments.absorb(e));
            }
            b"ROWS" => self.rows(&mut body)?,
            b"TALY" => self.tally(&mut body, reader)?,
            b"hits" if reader.options.keep < Keep::Counts => return Ok(()),
            b"hits" => {
                self.counted = true;
                for test in &mut self.tests {
                    let counts = test.hits.ids().map(|id| Ok((id, body.number()?)));
                    test.hits = Hits::from_counts(counts.collect::<Result<_>>()?);
                }
            }
            b"falt" => reader.faults.push(Vec::new()),
            b"rank" => reader
                .rankings
                .push(ForeignRanking { name: body.text()?.into(), scores: Vec::new() }),
            _ => {}
        }
        while body.has_more() {
            match &tag {
                b"FILE" => {
                    let complete = body.number::<u64>()? & 1 == 1;
                    self.files.push((reader.file(body.text()?), complete));
                }
                b"srce" => {
                    let (file, _) = *body.pick(&mut self.files)?;
                    let (found_at, text) = (Some(body.text()?.into()), Some(body.text()?.into()));
                    reader.catalogue.files[file as usize].absorb(File {
                        found_at,
                        text,
                        ..File::default()
                    })?;
                }
                b"ELEM" => self.element(&mut body, reader)?,
                b"TEST" => self.test(&mut body)?,
                b"loop" => {
                    looped::read(&mut body, &mut self.tests, reader.options.keep == Keep::Counts)?
                }
                b"mesg" => body
                    .pick(&mut self.tests)
                    .and_then(|test| body.text().map(|text| test.message = text.into()))?,
                b"stak" => body
                    .pick(&mut self.tests)
                    .and_then(|test| body.text().map(|text| test.stack = text.into()))?,
                b"outp" => body
                    .pick(&mut self.tests)
                    .and_then(|test| body.bytes().map(|bytes| test.output = Some(bytes.into())))?,
                b"trce" => body
                    .pick(&mut self.tests)
                    .and_then(|test| body.bytes().map(|bytes| test.trace = Some(bytes.into())))?,
                b"falt" => reader.faults.last_mut().ok_or_else(unsound)?.push(body.text()?.into()),
                b"tags" => drop(reader.tags.insert(body.text()?.into(), body.text()?.into())),
                b"rank" => {
                    let score = (
                        body.text()?.into(),
                        f64::from_le_bytes(body.bytes()?.try_into().map_err(|_| unsound())?),
                    );
                    reader.rankings.last_mut().ok_or_else(unsound)?.scores.push(score);
                }
                b"ordr" => {
                    let (test, path) = (body.pick(&mut self.tests)?, body.text()?.into());
                    let visits = (0..body.number::<u32>()?).map(|_| visit(&mut body));
                    test.visits.insert(path, visits.collect::<Result<_>>()?);
                }
                b"vals" => {
                    let (test, json) = (body.pick(&mut self.tests)?, body.bytes()?);
                    test.recordings.push(serde_json::from_slice(json).map_err(|_| unsound())?);
                }
                b"tsrc" => {
                    drop(reader.test_sources.insert(body.text()?.into(), body.text()?.into()))
                }
                b"diff" => {
                    let lines = reader.changed.entry(body.text()?.into()).or_default();
                    for _ in 0..body.number::<u32>()? {
                        lines.insert(body.number()?);
                    }
                }
                b"gone" => {
                    let path = body.text()?.into();
                    let mut lines =
                        || (0..body.number::<u32>()?).map(|_| body.number()).collect::<Result<_>>();
                    let (above, below) = (lines()?, lines()?);
                    let text = body.text()?.lines().map(String::from).collect();
                    reader.deletions.insert((path, Deletion { above, below, text }));
                }
                b"bild" => {
                    let build = body.bytes()?.try_into().map_err(|_| unsound())?;
                    reader.unplaced.extend(Origin::new(build, body.number()?, body.number()?));
                }
                b"alon" => drop(reader.experiments.passed_alone.insert(body.text()?.into())),
                b"warn" => self.warnings.push(warning(&mut body)?),
                b"code" => body
                    .pick(&mut self.warnings)
                    .and_then(|warning| body.text().map(|name| warning.code = Code::named(name)))?,
                b"ROWS" | b"TALY" | b"hits" => return Err(unsound()),
                _ => return pass_over(tag),
            }
        }
        Ok(())
    }

    fn element(&mut self, body: &mut Cursor<'_>, reader: &mut Reader) -> Result<()> {
        let flags: usize = body.number()?;
        let kind = *Kind::ALL
            .get(flags >> 1)
            .ok_or_else(|| newer(format!("the pack has elements of kind {}", flags >> 1)))?;
        let (file, complete) = match body.number::<usize>()?.checked_sub(1) {
            Some(index) => *self.files.get(index).ok_or_else(unsound)?,
            None => (NONE, true),
        };
        let (line, end_line) = (body.number()?, body.number()?);
        let element = Element {
            verbatim: flags & 1 == 1,
            end_line,
            ..Element::new(kind, file, line, body.text()?)
        };
        if self.ids.len() == limits::ELEMENTS {
            return Err(Problem::too_large("the number of elements", limits::ELEMENTS));
        }
        let id = reader.catalogue.adopt(&element, file)?;
        if complete && kind == Kind::Line {
            reader.list(id);
        }
        self.ids.push(id);
        Ok(())
    }

    fn test(&mut self, body: &mut Cursor<'_>) -> Result<()> {
        check_tests(self.tests.len())?;
        let (flags, name): (usize, &str) = (body.number()?, body.text()?);
        let verdict =
            [Verdict::Unknown, Verdict::Skipped, Verdict::Passed, Verdict::Failed][flags & 3];
        let test = match flags & 8 {
            0 => Test::new(name, verdict, Hits::default()),
            _ => Test::of_row(self.tests.len(), verdict, Hits::default()),
        };
        self.tests.push(Test { recorded: flags & 4 != 0, ..test });
        Ok(())
    }

    fn columns(&mut self, bits: &[u8]) -> Result<()> {
        let (height, width) = (self.tests.len().div_ceil(8), self.ids.len().div_ceil(32));
        if height.checked_mul(self.ids.len()) != Some(bits.len()) || bits.is_empty() {
            return Err(unsound());
        }
        let mut rows = vec![0u32; 8 * width];
        for (band, tests) in self.tests.chunks_mut(8).enumerate() {
            rows.fill(0);
            for (element, &byte) in
                bits[band..].iter().step_by(height).enumerate().filter(|&(_, &byte)| byte != 0)
            {
                for test in 0..8 {
                    rows[test * width + element / 32] |=
                        u32::from(byte >> test & 1) << (element % 32);
                }
            }
            for (test, row) in tests.iter_mut().zip(rows.chunks(width)) {
                test.hits = Hits::from_words(row);
            }
        }
        Ok(())
    }

    fn rows(&mut self, body: &mut Cursor<'_>) -> Result<()> {
        for test in &mut self.tests {
            let (mut ids, mut next) = (Vec::new(), 0u32);
            for _ in 0..body.number::<u32>()? {
                let id = next
                    .checked_add(body.number()?)
                    .filter(|&id| (id as usize) < self.ids.len())
                    .ok_or_else(unsound)?;
                ids.push(id);
                next = id + 1;
            }
            test.hits = Hits::from_ids(ids);
        }
        Ok(())
    }

    fn tally(&self, body: &mut Cursor<'_>, reader: &mut Reader) -> Result<()> {
        let zeros = vec![0; reader.catalogue.elements.len()];
        let mut tally = OwnedTally {
            failed: body.number()?,
            passed: body.number()?,
            ef: zeros.clone(),
            ep: zeros,
        };
        for &id in &self.ids {
            (tally.ef[id as usize], tally.ep[id as usize]) = (body.number()?, body.number()?);
        }
        // Adding it to nothing checks that no counter exceeds its total.
        reader.tallies.push(OwnedTally::default().plus(&tally, tally.ef.len())?);
        Ok(())
    }
}

fn visit(body: &mut Cursor<'_>) -> Result<Visit> {
    let (line, first, last) = (body.number()?, body.number()?, body.number()?);
    Ok(Visit { line, first, last, times: body.number()?, depth: body.number()? })
}

fn warning(body: &mut Cursor<'_>) -> Result<Problem> {
    let kind = if body.number::<u64>()? == 1 { ProblemKind::Note } else { ProblemKind::Input };
    let file = Some(body.text()?).filter(|file| !file.is_empty()).map(String::from);
    let line = Some(body.number()?).filter(|&line| line > 0);
    let mut warning = Problem::new(body.text()?, body.text()?).of_kind(kind);
    (warning.file, warning.line) = (file, line);
    Ok(warning)
}

pub(super) fn newer(cause: String) -> Problem {
    Problem::new(cause, "A newer Crosstab wrote it: upgrade to read it.")
}
