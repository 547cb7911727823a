//! V8's own coverage, as `NODE_V8_COVERAGE`, the inspector and Playwright give it, after the
//! protocol's `Profiler.ScriptCoverage`.
//!
//! It has nested ranges of UTF-16 offsets and no lines, so it needs each script's text or source
//! map. A line's count is that of the innermost range around its first code. V8 lists a block only
//! where its count differs from that around it, so there are no branches to rank.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Deserialize;

use super::source_map::{self, Mapping, SourceMap};
use crate::base::codes::Code;
use crate::base::input::Input;
use crate::base::paths;
use crate::base::problem::Result;
use crate::lang::code;
use crate::read::numbers::Count;
use crate::read::{Format, Read, Reader, RecordName, Role, json};

pub(super) const FORMAT: Format = Format {
    name: "V8 coverage JSON",
    role: Role::Coverage,
    recognise: |head| {
        head.bytes.trim_ascii_start().starts_with(b"{")
            | head.bytes.trim_ascii_start().starts_with(b"[")
            && ["\"functionName\"", "\"ranges\"", "\"startOffset\""].iter().all(|key| head.has(key))
    },
    read: Read::Each(read),
};

#[derive(Default, Deserialize)]
struct Report {
    result: Vec<Script>,
    #[serde(default, rename = "source-map-cache")]
    maps: BTreeMap<String, Option<Cached>>,
}

#[derive(Deserialize)]
struct Script {
    url: String,
    functions: Vec<Function>,
    source: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Function {
    function_name: String,
    /// The function's own, and then those of its blocks.
    ranges: Vec<Range>,
    is_block_coverage: Option<bool>,
}

#[derive(Clone, Copy, Deserialize)]
struct Range {
    #[serde(rename = "startOffset")]
    start: u64,
    #[serde(rename = "endOffset")]
    end: u64,
    count: Count,
}

/// What Node keeps of a script that has a source map.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cached {
    line_lengths: Option<Vec<u32>>,
    data: Option<SourceMap>,
}

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    let reports = match input.head(1024)?.trim_ascii_start() {
        [b'[', ..] => json::values(input)?
            .into_iter()
            .map(|result| Report { result, ..Report::default() })
            .collect(),
        _ => json::values::<Report>(input)?,
    };
    for report in &reports {
        for script in &report.result {
            let Some(path) = own_path(&script.url) else { continue };
            let cached = report.maps.get(&script.url).and_then(Option::as_ref);
            if let Some((lengths, map)) =
                cached.and_then(|cached| cached.line_lengths.as_ref().zip(cached.data.as_ref()))
            {
                let starts = line_starts(lengths.iter().map(|&length| u64::from(length) + 1));
                compiled(script, &path, &starts, map, reader)?;
            } else if let Some(text) = text_of(script, &path, reader) {
                plain(script, &path, &text, reader)?;
            } else {
                reader.concern(Code::NoScriptSources, path);
            }
        }
    }
    reader.end_record(RecordName::File);
    Ok(())
}

/// The path of a script of the project. Node's own, libraries and evaluated text have none.
fn own_path(url: &str) -> Option<String> {
    let path = match url.split_once("://") {
        Some(("file", _)) => url.split(['?', '#']).next()?,
        Some(("http" | "https", rest)) => rest.split_once('/')?.1.split(['?', '#']).next()?,
        None if paths::is_absolute(url) => url,
        _ => return None,
    };
    Some(paths::normalise(path))
        .filter(|path| !path.contains("node_modules/") && !paths::extension(path).is_empty())
}

fn length(text: &str) -> u64 {
    text.encode_utf16().count() as u64
}

fn line_starts(lengths: impl Iterator<Item = u64>) -> Vec<u64> {
    lengths.scan(0, |next, length| Some(std::mem::replace(next, *next + length))).collect()
}

/// The text that ran. The script's own range gives its length, which shows a text that is another.
fn text_of(script: &Script, path: &str, reader: &Reader) -> Option<String> {
    let end = script
        .functions
        .iter()
        .flat_map(|function| &function.ranges)
        .map(|range| range.end)
        .max()?;
    let is_whole = script.functions.iter().any(is_script);
    // Node turns TypeScript's types into spaces, and appends a comment with the script's address,
    // or for CommonJS its path.
    let is_typed = matches!(paths::extension(path), "ts" | "mts" | "cts");
    let comments = [&script.url, path].map(|name| length("\n\n//# sourceURL=") + length(name));
    let fits = |text: &String| match end.checked_sub(length(text)) {
        Some(0) => true,
        Some(added) => is_typed && comments.contains(&added),
        None => !is_whole,
    };
    // Git and editors change line ends and byte-order marks, and the offsets count both.
    let as_saved = |text: String| {
        let feeds = text.replace("\r\n", "\n");
        let ends = [text, feeds.replace('\n', "\r\n"), feeds];
        let marked = ends.clone().map(|text| format!("\u{feff}{text}"));
        ends.into_iter().chain(marked)
    };
    script
        .source
        .clone()
        .or_else(|| reader.options.nearby.texts(path).flat_map(as_saved).find(fits))
}

fn is_script(function: &Function) -> bool {
    function.function_name.is_empty()
        && function.ranges.first().is_some_and(|range| range.start == 0)
}

/// Whether each line has more than comments and closing brackets.
fn has_code(path: &str, text: &str) -> Vec<bool> {
    let is_code = |line: &code::Line| !line.code.chars().all(is_closing);
    code::lines(path, text).iter().map(is_code).collect()
}

fn is_closing(c: char) -> bool {
    c.is_whitespace() || matches!(c, '}' | ')' | ']' | ';' | ',' | '\u{feff}')
}

/// The count at each offset, which come in rising order.
fn counts(script: &Script, offsets: impl Iterator<Item = u64>) -> Vec<Count> {
    let mut ranges: Vec<Range> =
        script.functions.iter().flat_map(|function| &function.ranges).copied().collect();
    ranges.sort_by_key(|range| (range.start, Reverse(range.end)));
    let (mut ranges, mut around) = (ranges.into_iter().peekable(), Vec::<Range>::new());
    let count = |offset| {
        around.extend(std::iter::from_fn(|| ranges.next_if(|range| range.start <= offset)));
        while around.pop_if(|range| range.end <= offset).is_some() {}
        around.last().map_or(Count::NEVER, |range| range.count)
    };
    offsets.map(count).collect()
}

/// The functions that the user wrote, each with its name and its range.
fn functions(script: &Script) -> impl Iterator<Item = (&str, Range)> {
    let own = script
        .functions
        .iter()
        .filter(|function| !is_script(function) && !function.function_name.starts_with('<'));
    own.filter_map(|function| {
        let name = Some(&*function.function_name).filter(|name| !name.is_empty());
        Some((name.unwrap_or("(anonymous)"), *function.ranges.first()?))
    })
}

fn check_blocks(script: &Script, path: &str, reader: &mut Reader) {
    let ran_unmeasured = |function: &Function| {
        function.is_block_coverage == Some(false)
            && function.ranges.iter().any(|range| range.count != Count::NEVER)
    };
    if script.functions.iter().filter(|function| !is_script(function)).any(ran_unmeasured) {
        reader.concern(Code::NoBlockCoverage, path.into());
    }
}

fn plain(script: &Script, path: &str, text: &str, reader: &mut Reader) -> Result<()> {
    check_blocks(script, path, reader);
    let file = reader.file(path);
    let starts = line_starts(text.split_inclusive('\n').map(length));
    let indent =
        |line: &str| length(&line[..line.len() - line.trim_start_matches(is_closing).len()]);
    let first_code = text.lines().zip(&starts).map(|(line, start)| start + indent(line));
    let mut counts = counts(script, first_code);
    let line_of = |offset| starts.partition_point(|&start| start <= offset);
    for (name, range) in functions(script) {
        let lines = [range.start, range.end.saturating_sub(1)].map(line_of);
        reader.function(file, name, (lines[0] as u32, lines[1] as u32), range.count)?;
        // A function of one line may have run though the code around it did not.
        if let Some(count) = lines[0].checked_sub(1).and_then(|at| counts.get_mut(at)) {
            *count = range.count.max(*count);
        }
    }
    let lines = (1..).zip(counts).zip(has_code(path, text));
    lines
        .filter(|(_, has_code)| *has_code)
        .try_for_each(|((line, count), _)| reader.line(file, line, count))
}

fn compiled(
    script: &Script,
    path: &str,
    starts: &[u64],
    map: &SourceMap,
    reader: &mut Reader,
) -> Result<()> {
    check_blocks(script, path, reader);
    let (mut mappings, sources) = (map.mappings(path)?, map.paths(path));
    mappings.retain(|mapping| mapping.line as usize <= starts.len());
    let offset = |mapping: &Mapping| starts[mapping.line as usize - 1] + u64::from(mapping.column);
    // For each line of each source, the leftmost column that has code, and its highest count.
    let mut lines: BTreeMap<(usize, u32), (Reverse<u32>, Count)> = BTreeMap::new();
    for (mapping, count) in mappings.iter().zip(counts(script, mappings.iter().map(offset))) {
        if let Some(origin) = mapping.origin {
            let ours = (Reverse(origin.column), count);
            lines
                .entry((origin.source, origin.line))
                .and_modify(|best| *best = ours.max(*best))
                .or_insert(ours);
        }
    }
    let is_own = |source: usize| !sources[source].contains("node_modules/");
    for of_source in
        Vec::from_iter(lines).chunk_by(|a, b| a.0.0 == b.0.0).filter(|lines| is_own(lines[0].0.0))
    {
        let source = of_source[0].0.0;
        let file = reader.file(&sources[source]);
        let text = map
            .text(source)
            .map(String::from)
            .or_else(|| reader.options.nearby.texts(&sources[source]).next());
        let has_code = text.map(|text| has_code(&sources[source], &text)).unwrap_or_default();
        for &((_, line), (_, count)) in of_source {
            if has_code.get(line as usize - 1) != Some(&false) {
                reader.line(file, line, count)?;
            }
        }
    }
    let origin = |offset: u64| {
        let line = starts.partition_point(|&start| start <= offset);
        source_map::origin(
            &mappings,
            line as u32,
            (offset - starts.get(line.checked_sub(1)?)?).try_into().ok()?,
        )
    };
    for (name, range) in functions(script) {
        if let Some(start) = origin(range.start).filter(|start| is_own(start.source)) {
            let end = origin(range.end.saturating_sub(1)).filter(|end| end.source == start.source);
            let file = reader.file(&sources[start.source]);
            reader.function(
                file,
                name,
                (start.line, end.map_or(0, |end| end.line)),
                range.count,
            )?;
        }
    }
    Ok(())
}
