//! What a failing test says, in the few lines that a reader needs.
//!
//! `body` finds the message among the frames. `labelled`, `inline` and `diff` each know one way in
//! which runners write the two values of an assertion. A value is called expected only if the runner
//! calls it so.

mod body;
mod comparison;
mod diff;
mod found;
mod inline;
mod input;
mod labelled;
#[cfg(test)]
mod tests;

use body::Body;
pub(crate) use body::split_place;
pub use comparison::Comparison;
pub(crate) use comparison::shared_start;
use found::Found;

const MOST_LINES: usize = 12;
/// The characters up to which further lines are joined to a first that says too little.
const JOINED: usize = 160;

/// Lines that hold one of these tell nothing of this failure.
const NOISE: [&str; 12] = [
    "Use -v to get more diff",
    "use -v to show",
    "use -vv to show",
    "use '-vv' to show",
    "Set self.maxDiff to None",
    "Full diff:",
    "With diff:",
    "comparison failed",
    "Expected values to be ",
    "expect(received).toBe(expected)",
    "expect(received).toEqual(expected)",
    "expect(received).toStrictEqual(expected)",
];

/// A failure's message, reworded.
pub struct Message {
    /// Its first line stands alone. It keeps the `FILE:LINE` that the runner began with.
    pub text: String,
    /// The two values in it, if it has them.
    pub comparison: Option<Comparison>,
}

impl Message {
    /// From the name, message and stack trace that a runner gave for a test.
    pub fn of(test: &str, message: &str, stack: &str) -> Self {
        // go-cmp mixes these in, to keep programs from reading its output.
        let [message, stack] = [message, stack].map(|text| text.replace('\u{a0}', " "));
        let message = if message.trim().is_empty() { stack.trim_start().into() } else { message };
        let Body { place, mut lines, later } = Body::of(&message, &stack);
        let input = input::take(test, &stack, &mut lines);
        lines.first_mut().into_iter().for_each(|first| *first = without_class(first));
        lines.drain(..lines.iter().take_while(|line| line.trim().is_empty()).count());

        let found = find(&lines);
        let mut shown = found.as_ref().map_or_else(|| plain(&lines), with_values);
        shown.splice(1.min(shown.len())..1.min(shown.len()), input.map(|it| format!("with {it}")));
        shown.extend(later.iter().take(2).map(|line| format!("also: {}", line.trim())));
        shown.extend(stack.lines().rfind(|line| line.starts_with("Caused by: ")).map(String::from));
        shown.dedup();
        shown.truncate(MOST_LINES);
        let text = match (place, shown.join("\n")) {
            (Some(place), text) => format!("{place}: {text}"),
            (None, text) if text.is_empty() => message.lines().next().unwrap_or_default().into(),
            (None, text) => text,
        };
        Self { text, comparison: found.map(|found| found.comparison) }
    }
}

fn find<'a>(lines: &[&'a str]) -> Option<Found<'a>> {
    // Where pytest or Chai has cut a value short, the difference may be in what is left out.
    let is_whole = |found: &Found<'_>| {
        let [(_, one), (_, other)] = found.comparison.labelled();
        one != other
            && !found.verbatim.is_some_and(|line| line.contains("...") || line.contains('…'))
    };
    labelled::google_test(lines)
        .or_else(|| inline::junit(lines))
        .or_else(|| labelled::read(lines))
        .or_else(|| inline::read(lines).filter(is_whole))
        .or_else(|| diff::read(lines))
}

/// Without the name of a class that says only that an assertion failed.
fn without_class(line: &str) -> &str {
    const CLASSES: [&str; 4] =
        ["AssertionError", "AssertionFailedError", "ComparisonFailure", "[ERR_ASSERTION]"];
    let is_class = |class: &str| {
        CLASSES.iter().any(|end| class.ends_with(end)) && class.split(' ').count() <= 2
    };
    line.split_once(':').filter(|(class, _)| is_class(class)).map_or(line, |it| it.1.trim_start())
}

/// A line without its indentation and its runner's remarks, unless it is noise.
fn tidy(line: &str) -> Option<&str> {
    let line = line.trim();
    let line = line.trim_end_matches(" [recovered]").trim_end_matches(" [recovered, repanicked]");
    let line = if line.starts_with("expect") { line.split(" // ").next()? } else { line };
    let line = if diff::sign(line).is_none() { line.trim_start_matches(['+', ' ']) } else { line };
    // An object's address tells nothing.
    let is_noise = NOISE.iter().any(|noise| line.contains(noise))
        || line.starts_with("where ") && line.contains(" at 0x");
    (!line.is_empty() && !is_noise).then_some(line)
}

fn with_values(found: &Found<'_>) -> Vec<String> {
    let is_explanation = |line: &&str| line.starts_with("where ") || line.starts_with("and  ");
    let (mut words, mut details, mut is_own) = (Vec::new(), found.excerpt.clone(), true);
    for line in &found.context {
        // From here on the runner gives the values in its own way.
        is_own &= !line.is_empty() && !line.starts_with("assert ");
        match tidy(line) {
            Some(line) if is_explanation(&line) => details.push(line.into()),
            Some(line) if is_own || line.starts_with("first difference") => {
                words.push(without_chai(line).trim_end_matches([':', ',', ' ']));
            }
            _ => {}
        }
    }
    words.retain(|part| !["", "Not equal"].contains(part));
    let values = found.verbatim.map_or_else(|| found.comparison.to_string(), String::from);
    // A diff would repeat the values.
    let has_diff = found.rest.iter().any(|line| diff::sign(line).is_some());
    let rest = found.rest.iter().copied().filter_map(tidy);
    details.extend(rest.filter(|it| !has_diff || is_explanation(it)).map(String::from));
    // Many lines of the test's own go below the values, which must stay in sight.
    let mut length = 0;
    let brief = words.iter().take_while(|part| {
        length += part.len();
        length < JOINED / 2
    });
    let (brief, long) = words.split_at(brief.count());
    let first = [brief, &[values.as_str()]].concat().join(": ");
    [first].into_iter().chain(long.iter().map(|&line| line.into())).chain(details).collect()
}

/// The test's own words before Chai's `expected 1 to equal 2`.
fn without_chai(line: &str) -> &str {
    let says_equal = |rest: &str| [" equal ", " to be "].iter().any(|words| rest.contains(words));
    let own = line
        .split_once("expected ")
        .filter(|(own, rest)| (own.is_empty() || own.ends_with(": ")) && says_equal(rest));
    own.map_or(line, |(own, _)| own)
}

/// A message with no two values in it.
fn plain(lines: &[&str]) -> Vec<String> {
    let mut lines = lines.iter().copied().filter_map(tidy).peekable();
    let Some(mut first) = lines.next().map(String::from) else { return Vec::new() };
    if first.ends_with([':', ']']) && !first.starts_with("assert ") || first.starts_with("expect(")
    {
        while let Some(line) = lines.next_if(|line| first.len() + line.len() < JOINED) {
            let mark = if first.ends_with(':') { " " } else { "; " };
            first.extend([mark, &Vec::from_iter(line.split_whitespace()).join(" ")]);
        }
    }
    [first].into_iter().chain(lines.map(String::from)).collect()
}
