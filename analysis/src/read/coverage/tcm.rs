//! Steimann's test coverage matrices, with FLITSR's extensions.
//!
//! A row is pairs of an element's index, from 0, and a count. An empty row is a test that ran
//! nothing. ` | id` after an element marks it as part of a fault.

use std::collections::BTreeMap;

use crate::base::input::{Input, decode};
use crate::base::problem::{Problem, Result, count, quoted};
use crate::model::{Hits, Id, Test, Verdict};
use crate::read::numbers::{Count, whole};
use crate::read::{Format, Read, Reader, Role, check_tests};

pub(super) const FORMAT: Format = Format {
    name: "TCM",
    role: Role::Run,
    recognise: |head| matches!(head.first_line(), b"#tests" | b"#uuts" | b"#metadata"),
    read: Read::Each(read),
};

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    const SECTIONS: [&str; 5] = ["#tests", "#uuts", "#matrix", "#groups", "#metadata"];
    let (mut section, mut tests, mut ids, mut rows) = ("", Vec::new(), Vec::new(), 0);
    let mut faults: BTreeMap<String, Vec<String>> = BTreeMap::new();
    input.lines(|_, line| {
        let line = decode(line.trim_ascii());
        match section {
            _ if line.starts_with('#') && SECTIONS.contains(&&*line) => {
                section = SECTIONS.into_iter().find(|&name| name == line).unwrap_or_default();
            }
            "#matrix" if rows < tests.len() || !line.is_empty() => {
                let hits = row(&line, &ids, reader)?;
                if let Some(Test { hits: slot, .. }) = tests.get_mut(rows) {
                    *slot = hits;
                }
                rows += 1;
            }
            _ if line.is_empty() => {}
            "#tests" => check_tests(tests.len()).and(test(&line)).map(|test| tests.push(test))?,
            "#uuts" => {
                let mut parts = line.split(" | ").map(str::trim);
                let name = parts.next().unwrap_or_default();
                ids.push(reader.named(name)?);
                for mark in parts {
                    // A mark that is no number is a fault of its own.
                    let fault = if whole(mark.as_bytes()).is_some() { mark } else { name };
                    faults.entry(fault.into()).or_default().push(name.into());
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    if rows != tests.len() {
        let cause = format!(
            "#matrix has {}, but #tests names {}",
            count(rows, "row"),
            count(tests.len(), "test")
        );
        return Err(Problem::damaged(cause));
    }
    reader.faults.extend(faults.into_values());
    reader.add_tests(tests);
    Ok(())
}

/// A name, a verdict, and perhaps the exception.
fn test(line: &str) -> Result<Test> {
    let parsed = line.match_indices([' ', '\t']).find_map(|(at, _)| {
        let rest = &line[at + 1..];
        let (word, message) = rest.split_once([' ', '\t']).unwrap_or((rest, ""));
        let verdict = match word {
            "PASSED" => Verdict::Passed,
            "FAILED" | "ERROR" => Verdict::Failed,
            "SKIPPED" | "IGNORED" => Verdict::Skipped,
            _ => return None,
        };
        Some(Test {
            message: message.into(),
            ..Test::new(line[..at].trim(), verdict, Hits::default())
        })
    });
    parsed
        .ok_or_else(|| Problem::damaged(format!("{} has no PASSED, FAILED or ERROR", quoted(line))))
}

fn row(line: &str, ids: &[Id], reader: &mut Reader) -> Result<Hits> {
    let mut words = line.split_ascii_whitespace();
    while let Some(index) = words.next() {
        let id =
            whole(index.as_bytes()).and_then(|index| ids.get(index as usize)).ok_or_else(|| {
                Problem::damaged(format!(
                    "{} is no index, from 0, of the {} in #uuts",
                    quoted(index),
                    count(ids.len(), "element")
                ))
            })?;
        let times = words
            .next()
            .ok_or_else(|| Problem::damaged(format!("element {index} has no count")))?;
        reader.hit(*id, Count::parse(times.as_bytes())?);
    }
    Ok(reader.take_hits())
}
