//! What is known of a case: its faults, its tags, and other tools' rankings of it.
//! These files have no telling content, so their names decide.

use super::{Format, InputFile, Read, Reader, Role};
use crate::base::codes::Code;
use crate::base::input::{Input, decode};
use crate::base::paths;
use crate::base::problem::{Problem, Result, quoted};
use crate::model::ForeignRanking;

pub(super) const FORMATS: &[Format] = &[
    Format {
        name: "known faults",
        role: Role::Other,
        recognise: |head| head.name == "faults.txt",
        read: Read::Each(faults),
    },
    BUGGY_LINES,
    CANDIDATES,
    Format {
        name: "tags",
        role: Role::Other,
        recognise: |head| head.name == "tags.txt",
        read: Read::Each(tags),
    },
    Format {
        name: "another tool's ranking",
        role: Role::Other,
        recognise: |head| {
            head.name.ends_with(".ranking.csv")
                || matches!(head.first_line(), b"name;suspiciousness_value" | b"name;score")
        },
        read: Read::Each(ranking),
    },
];

const BUGGY_LINES: Format = Format {
    name: "Defects4J faulty lines",
    role: Role::Other,
    recognise: |head| head.name.ends_with(".buggy.lines"),
    read: Read::Together(buggy_lines),
};

const CANDIDATES: Format = Format {
    name: "Defects4J candidates",
    role: Role::Other,
    recognise: |head| head.name.ends_with(".candidates"),
    read: Read::ByAnother,
};

/// Whether the file lists known faults, which makes its folder a case.
pub(crate) fn marks_a_case(file: &InputFile) -> bool {
    file.is(&FORMATS[0]) || file.is(&BUGGY_LINES)
}

/// Calls `each` for every line that is not blank.
fn entries(input: &Input, mut each: impl FnMut(&str) -> Result<()>) -> Result<()> {
    input.lines(|_, line| match decode(line).trim() {
        "" => Ok(()),
        line => each(line),
    })
}

fn faults(input: &Input, reader: &mut Reader) -> Result<()> {
    entries(input, |line| {
        reader.faults.push(
            line.split('\t')
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .map(String::from)
                .collect(),
        );
        Ok(())
    })
}

/// One fault, as lines of `path#line#text`. For missing code, Pearson and others list the lines
/// beside it in a `.candidates` file, as `path#line,path#line`.
fn buggy_lines(found: &mut [InputFile], reader: &mut Reader) -> Result<()> {
    let place = |text: &str| {
        let mut parts = text.split('#');
        let (path, line) = parts
            .next()
            .zip(parts.next().and_then(|line| line.parse::<u32>().ok()))
            .ok_or_else(|| Problem::damaged(format!("{} is not path#line", quoted(text))))?;
        Ok::<_, Problem>(format!("{path}:{line}"))
    };
    for file in found.iter().filter(|file| file.is(&BUGGY_LINES)) {
        let mut fault = Vec::new();
        entries(&file.input, |line| place(line).map(|place| fault.push(place)))?;
        let beside = file.input.name().replace(".buggy.lines", ".candidates");
        for candidates in found.iter().filter(|other| other.input.name() == beside) {
            entries(&candidates.input, |line| {
                place(line.rsplit(',').next().unwrap_or(line)).map(|place| fault.push(place))
            })?;
        }
        fault.sort();
        fault.dedup();
        reader.faults.push(fault);
    }
    Ok(())
}

fn tags(input: &Input, reader: &mut Reader) -> Result<()> {
    let mut odd = None;
    entries(input, |line| {
        match line.split_once('=') {
            Some((key, value)) => drop(reader.tags.insert(key.trim().into(), value.trim().into())),
            None => drop(odd.get_or_insert_with(|| quoted(line))),
        }
        Ok(())
    })?;
    if let Some(line) = odd {
        reader.warn(Problem::new(
            format!("{line} is no tag, and is passed over"),
            "Write each tag as key=value.",
        ));
    }
    Ok(())
}

fn ranking(input: &Input, reader: &mut Reader) -> Result<()> {
    let mut scores = Vec::new();
    entries(input, |line| {
        match line.rsplit_once(';').map(|(name, score)| (name, score.trim().parse::<f64>())) {
            Some(("name", Err(_))) if scores.is_empty() => {}
            Some((name, Ok(score))) => scores.push((name.into(), score)),
            _ => {
                return Err(Problem::new(
                    format!("{} is not name;score", quoted(line)),
                    "Mend the line, or leave the file out.",
                ));
            }
        }
        Ok(())
    })?;
    let name = paths::file_name(input.name());
    let name = name.strip_suffix(".csv").unwrap_or(name).into();
    reader.rankings.push(ForeignRanking { name, scores });
    Ok(())
}

pub(super) fn several_cases(cases: usize) -> Problem {
    Problem::coded(
        Code::SeveralCases,
        format!("there are {cases} cases here, and one ranking cannot be made of them all"),
    )
}
