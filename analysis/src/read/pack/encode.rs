//! Writes a dataset as sections, with its tables sorted so that the order of inputs does not show.

use super::wire::Put;
use crate::model::{Dataset, Hits, Id, NONE, Test};

pub(super) fn case(name: &str, data: &Dataset, out: &mut Vec<u8>) {
    out.section(b"CASE", |body| body.text(name));
    let (elements, ids) = places(data, out);
    let mut tests: Vec<&Test> = data.tests.iter().collect();
    // Rows with no names stay in their order, by which they are named again when read.
    tests.sort_by_key(|test| if test.unnamed { "" } else { &test.name });
    out.section(b"TEST", |body| {
        for test in &tests {
            body.size(
                test.verdict as usize
                    | usize::from(test.recorded) << 2
                    | usize::from(test.unnamed) << 3,
            );
            body.text(if test.unnamed { "" } else { &test.name });
        }
    });
    let rows: Vec<Hits> = tests.iter().map(|test| test.hits.mapped(&ids)).collect();
    coverage(&rows, elements.len(), data.counted, out);
    super::looped::write(&tests, &rows, &ids, out);
    out.section(b"TALY", |body| {
        let Some(tally) = &data.tally else { return };
        let counts = elements.iter().map(|&id| tally.counts(id as usize));
        for number in [tally.failed, tally.passed]
            .into_iter()
            .chain(counts.flat_map(|counts| [counts.ef, counts.ep]))
        {
            body.number(number.into());
        }
    });

    type Part = fn(&Test) -> Option<&[u8]>;
    let parts: [(&[u8; 4], Part); 4] = [
        (b"mesg", |test| Some(test.message.as_bytes()).filter(|text| !text.is_empty())),
        (b"stak", |test| Some(test.stack.as_bytes()).filter(|text| !text.is_empty())),
        (b"outp", |test| test.output.as_deref()),
        (b"trce", |test| test.trace.as_deref()),
    ];
    for (tag, part) in parts {
        out.section(tag, |body| {
            for (index, bytes) in
                tests.iter().enumerate().filter_map(|(index, test)| Some((index, part(test)?)))
            {
                body.size(index);
                body.bytes(bytes);
            }
        });
    }
    evidence(data, &tests, out);
    super::experiments::write(&data.experiments, out);
    facts(data, out);
}

/// What `why` needs beside the messages, the stacks and the sources.
fn evidence(data: &Dataset, tests: &[&Test], out: &mut Vec<u8>) {
    out.section(b"ordr", |body| {
        for (index, test) in tests.iter().enumerate() {
            for (path, visits) in &test.visits {
                body.size(index);
                body.text(path);
                body.size(visits.len());
                let numbers =
                    visits.iter().flat_map(|v| [v.line, v.first, v.last, v.times, v.depth]);
                numbers.for_each(|number| body.number(number.into()));
            }
        }
    });
    out.section(b"vals", |body| {
        for (index, test) in tests.iter().enumerate() {
            for recording in &test.recordings {
                body.size(index);
                body.bytes(&serde_json::to_vec(recording).unwrap_or_default());
            }
        }
    });
    out.section(b"tsrc", |body| {
        for (path, text) in &data.test_sources {
            body.text(path);
            body.text(text);
        }
    });
    out.section(b"diff", |body| {
        for (path, lines) in &data.changed {
            body.text(path);
            body.size(lines.len());
            lines.iter().for_each(|&line| body.number(line.into()));
        }
    });
    out.section(b"gone", |body| {
        for (path, deletion) in &data.deletions {
            body.text(path);
            for lines in [&deletion.above, &deletion.below] {
                body.size(lines.len());
                lines.iter().for_each(|&line| body.number(line.into()));
            }
            body.text(&deletion.text.join("\n"));
        }
    });
}

/// Writes the files and elements. Returns the elements written, and each one's index among them.
fn places(data: &Dataset, out: &mut Vec<u8>) -> (Vec<Id>, Vec<Id>) {
    let mut files: Vec<usize> = (0..data.files.len()).collect();
    files.sort_by_key(|&file| &data.files[file].path);
    let mut file_numbers = vec![0; files.len()];
    out.section(b"FILE", |body| {
        for (index, &file) in files.iter().enumerate() {
            file_numbers[file] = index + 1;
            body.size(data.files[file].complete.into());
            body.text(&data.files[file].path);
        }
    });
    out.section(b"srce", |body| {
        for (index, file) in files.iter().map(|&file| &data.files[file]).enumerate() {
            if let Some(text) = &file.text {
                body.size(index);
                body.text(file.shown());
                body.text(text);
            }
        }
    });

    let mut elements: Vec<Id> =
        (0..data.elements.len() as Id).filter(|&id| !data.element(id).derived).collect();
    data.sort_by_source(&mut elements);
    let mut ids = vec![NONE; data.elements.len()];
    out.section(b"ELEM", |body| {
        for (index, &id) in (0..).zip(&elements) {
            ids[id as usize] = index;
            let element = data.element(id);
            body.size(usize::from(element.verbatim) | (element.kind as usize) << 1);
            body.size(file_numbers.get(element.file as usize).copied().unwrap_or(0));
            body.number(element.line.into());
            body.number(if element.open_ended { 0 } else { element.end_line.into() });
            body.text(&element.label);
        }
    });
    (elements, ids)
}

fn coverage(rows: &[Hits], elements: usize, counted: bool, out: &mut Vec<u8>) {
    let hits: u64 = rows.iter().map(|row| row.ids().count() as u64).sum();
    let height = rows.len().div_ceil(8);
    // Lines of one block have equal columns, as do versions of one program, and those compress well.
    if (height as u64) * (elements as u64) <= 2 * hits {
        out.section(b"COLS", |body| {
            body.resize(height * elements, 0);
            for (test, row) in rows.iter().enumerate() {
                row.ids().for_each(|id| body[id as usize * height + test / 8] |= 1 << (test % 8));
            }
        });
    } else {
        out.section(b"ROWS", |body| {
            for row in rows {
                body.size(row.ids().count());
                row.ids().fold(0, |next, id| {
                    body.number((id - next).into());
                    id + 1
                });
            }
        });
    }
    if counted {
        out.section(b"hits", |body| {
            rows.iter().flat_map(Hits::counts).for_each(|(_, count)| body.number(count))
        });
    }
}

fn facts(data: &Dataset, out: &mut Vec<u8>) {
    for fault in &data.faults {
        out.section(b"falt", |body| fault.iter().for_each(|name| body.text(name)));
    }
    for origin in &data.unplaced {
        out.section(b"bild", |body| {
            body.bytes(&origin.build);
            body.size(origin.probes as usize);
            body.number(origin.count.into());
        });
    }
    out.section(b"tags", |body| {
        data.tags.iter().flat_map(|(key, value)| [key, value]).for_each(|text| body.text(text))
    });
    for ranking in &data.rankings {
        out.section(b"rank", |body| {
            body.text(&ranking.name);
            for (name, score) in &ranking.scores {
                body.text(name);
                body.bytes(&score.to_le_bytes());
            }
        });
    }
    out.section(b"warn", |body| {
        for warning in &data.warnings {
            body.size((warning.kind == crate::base::problem::ProblemKind::Note).into());
            body.text(warning.file.as_deref().unwrap_or_default());
            body.number(warning.line.unwrap_or(0));
            body.text(&warning.cause);
            body.text(&warning.cure);
        }
    });
    out.section(b"code", |body| {
        for (index, warning) in data.warnings.iter().enumerate() {
            if let Some(code) = warning.code {
                body.size(index);
                body.text(&code.name());
            }
        }
    });
}
