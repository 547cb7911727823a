//! Finds the lines in which a failure speaks, among its frames and the source that they quote.

use crate::lang::is_source;

/// Opens each line that a plug-in of ours has added to a message: see `docs/internals/journal.md`.
const ADDED: &str = "» ";

/// What a failure says, still in its runner's words.
pub(super) struct Body<'a> {
    /// The `FILE:LINE` that it began with.
    pub place: Option<&'a str>,
    pub lines: Vec<&'a str>,
    /// The first line of each further message of the test.
    pub later: Vec<&'a str>,
}

/// The `FILE:LINE` that opens a line in Go, GoogleTest, Catch2 and Unity, and the rest.
pub(crate) fn split_place(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start();
    let end = line.find(": ").or_else(|| line.strip_suffix(':').map(str::len))?;
    let (file, number) = line[..end].rsplit_once(':')?;
    let is_place = number.parse::<u32>().is_ok() && is_source(file) && !file.contains([' ', '"']);
    is_place.then(|| (&line[..end], line.get(end + 2..).unwrap_or_default()))
}

fn is_frame(line: &str) -> bool {
    let ends_in_place = line.ends_with(|c: char| c == ')' || c.is_ascii_digit());
    line.starts_with([' ', '\t']) && line.trim_start().starts_with("at ") && ends_in_place
}

fn ends_message(line: &str) -> bool {
    const STARTS: [&str; 6] =
        ["Traceback (", "stack backtrace:", "note: run with", "goroutine ", "--- FAIL", " ❯ "];
    /// The fields that follow the message in TAP.
    const FIELDS: [&str; 4] = ["code: '", "at: \"", "operator: '", "stack: |"];
    let past_gutter = line.trim_start_matches([' ', '>']);
    let quotes_source = past_gutter.split_once('|').is_some_and(|(number, _)| {
        line.starts_with([' ', '>']) && number.trim_end().parse::<u32>().is_ok()
    });
    is_frame(line)
        || quotes_source
        || STARTS.iter().chain(&FIELDS).any(|start| line.starts_with(start))
}

impl<'a> Body<'a> {
    pub(super) fn of(message: &'a str, stack: &'a str) -> Self {
        let all: Vec<&str> = stack.lines().collect();
        let headline = message.lines().next().unwrap_or_default().trim();
        let mut lines = of_pytest(headline, &all)
            .or_else(|| of_traceback(headline, &all))
            .unwrap_or_else(|| up_to_frames(headline, message, &all));
        lines.iter_mut().for_each(|line| *line = line.strip_prefix(ADDED).unwrap_or(line));

        // Rust says where a test panicked on a line of its own.
        let panic = lines.first().filter(|line| line.starts_with("thread '") && lines.len() > 1);
        let panic = panic.and_then(|line| line.rsplit_once(" panicked at "));
        let panic = panic.and_then(|(_, at)| at.trim_end_matches(':').rsplit_once(':'));
        if let Some((place, _)) = panic.filter(|(_, column)| column.parse::<u32>().is_ok()) {
            return Self { place: Some(place), lines: lines[1..].to_vec(), later: Vec::new() };
        }
        let first = lines.first().and_then(|line| split_place(line));
        let mut later = Vec::new();
        if let Some((_, rest)) = first {
            lines[0] = if rest == "Failure" { "" } else { rest };
            let is_next = |at: &usize| {
                split_place(lines[*at]).is_some()
                    && !lines[at - 1].starts_with("Google Test trace")
                    && !lines[*at].contains('\t')
            };
            if let Some(next) = (1..lines.len()).find(is_next) {
                later.extend(lines.drain(next..).filter_map(split_place).map(|(_, rest)| rest));
            }
        }
        later.retain(|line| !["", "Failure"].contains(&line.trim()));
        Self { place: first.map(|(place, _)| place), lines: of_testify(lines), later }
    }
}

/// pytest marks the lines of each error: one that caused this, this, and one of the teardown.
fn of_pytest<'a>(headline: &'a str, all: &[&'a str]) -> Option<Vec<&'a str>> {
    let blocks = all.split(|line| !line.starts_with("E ") && *line != "E");
    let blocks = Vec::from_iter(blocks.filter(|block| !block.is_empty()));
    let own = blocks.iter().find(|block| block[0][1..].trim() == headline);
    let block = own.or(blocks.last())?;
    let margin = block[0].len() - block[0][1..].trim_start_matches(' ').len();
    let rest = block[1..].iter().map(|line| line.get(margin..).unwrap_or_default());
    let added = all.iter().skip(1).copied().take_while(|line| line.starts_with(ADDED));
    Some([headline].into_iter().chain(rest).chain(added).collect())
}

/// Python repeats the headline below the frames, and goes on from there.
fn of_traceback<'a>(headline: &str, all: &[&'a str]) -> Option<Vec<&'a str>> {
    let starts = |line: &&str| line.starts_with("Traceback (");
    let below = &all[all.iter().position(starts)?..];
    let own = &below[below.iter().position(|line| line.trim_end() == headline)?..];
    // The line above the next traceback is the next failure's headline.
    Some(own[..own.iter().position(starts).map_or(own.len(), |at| at.max(2) - 1)].to_vec())
}

fn up_to_frames<'a>(headline: &'a str, message: &'a str, all: &[&'a str]) -> Vec<&'a str> {
    // A headline with no such place says something else, such as that the test then crashed.
    let is_google_test = |line: &&str| {
        split_place(line).is_some_and(|(at, rest)| rest == "Failure" && headline.starts_with(at))
    };
    let repeated = all.iter().position(|line| !headline.is_empty() && line.contains(headline));
    let lines = match (all.iter().position(is_google_test), repeated) {
        (Some(at), _) => all[at..].to_vec(),
        (_, Some(at)) if message.lines().nth(1).is_none() => {
            [&[headline][..], &all[at + 1..]].concat()
        }
        _ => message.lines().collect(),
    };
    let end = lines.iter().skip(1).position(|line| ends_message(line));
    let (own, below) = lines.split_at(end.map_or(lines.len(), |at| at + 1));
    let below = below.iter().skip_while(|line| is_frame(line));
    own.iter().chain(below.take_while(|line| line.starts_with(ADDED))).copied().collect()
}

/// Of testify's table, the test's own words and then the error.
fn of_testify(lines: Vec<&str>) -> Vec<&str> {
    let (mut field, mut own, mut error) = ("", Vec::new(), Vec::new());
    for line in &lines {
        let row = line.trim_start_matches(' ').strip_prefix('\t');
        let Some((name, value)) = row.and_then(|row| row.split_once('\t')) else { continue };
        field = if name.trim().is_empty() { field } else { name.trim() };
        own.extend((field == "Messages:").then_some(value));
        error.extend((field == "Error:").then_some(value));
    }
    if error.is_empty() { lines } else { [own, error].concat() }
}
