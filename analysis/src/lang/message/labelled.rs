//! Values on lines of their own, each after a label, as in `want: 12`.

use super::Comparison;
use super::found::Found;

const EXPECTED: [&str; 6] =
    ["expected", "want", "wanted", "expect", "to be equal to", "- expected"];
const ACTUAL: [&str; 10] = [
    "actual",
    "got",
    "have",
    "received",
    "but",
    "but was",
    "but got",
    "expecting",
    "expecting actual",
    "+ received",
];

/// The first line with one of these labels, and what follows the label.
fn find<'a>(lines: &[&'a str], labels: &[&str]) -> Option<(usize, &'a str)> {
    lines.iter().enumerate().find_map(|(at, line)| {
        let (label, value) = line.split_once(':')?;
        labels.iter().any(|it| label.trim().eq_ignore_ascii_case(it)).then(|| (at, value.trim()))
    })
}

/// Without the words and brackets that Hamcrest and an older Rust put around a value.
fn bare(value: &str) -> &str {
    let value = value.trim().trim_end_matches("but was not.").trim_end();
    let inside = |(start, end)| value.strip_prefix(start)?.strip_suffix(end);
    [("is <", ">"), ("was <", ">"), ("`", "`,"), ("`", "`")]
        .into_iter()
        .find_map(inside)
        .unwrap_or(value)
}

pub(super) fn read<'a>(lines: &[&'a str]) -> Option<Found<'a>> {
    let sides = find(lines, &["left"]).zip(find(lines, &["right"]));
    let (one, other) = sides.or_else(|| find(lines, &EXPECTED).zip(find(lines, &ACTUAL)))?;
    let (first, second) = (one.min(other), one.max(other));
    let is_tall = first.0 + 1 < second.0 || second.1.is_empty();
    // gMock describes what it expected in prose, of which a window would lose the point.
    if is_tall && lines[0].starts_with("Value of: ") {
        return None;
    }
    let below = lines[second.0 + 1..].iter().take_while(|line| is_tall && !line.is_empty());
    let end = second.0 + 1 + below.count();
    let value = |(at, start): (usize, &str)| {
        let more = &lines[at + 1..if at == first.0 { second.0 } else { end }];
        bare(&[&[start], more].concat().join("\n")).to_owned()
    };
    let is_assertj = lines.contains(&"but was not.");
    let [one, other] = [one, other].map(value).map(|value| {
        let inside = value.strip_prefix('<').and_then(|it| it.strip_suffix('>'));
        inside.filter(|_| is_assertj).unwrap_or(&value).to_owned()
    });
    let comparison = match sides {
        Some(_) => Comparison::sides(&one, &other),
        None => Comparison::roles(&one, &other),
    };
    Some(Found::new(comparison, &lines[..first.0], &lines[end..]))
}

/// GoogleTest gives each expression, and below it its value unless that reads the same.
pub(super) fn google_test<'a>(lines: &[&'a str]) -> Option<Found<'a>> {
    let at = lines.iter().position(|line| *line == "Expected equality of these values:")?;
    let mut rest = lines[at + 1..].iter().copied().peekable();
    let mut side = || {
        let code = rest.next()?.trim();
        let value = rest.next_if(|line| line.starts_with("    Which is: "));
        Some((code, value.map_or(code, |line| &line["    Which is: ".len()..])))
    };
    let (left, right) = (side()?, side()?);
    let assertion = format!("assertion `{} == {}` failed", left.0, right.0);
    let context = [&lines[..at.min(1)], &[&assertion]].concat();
    Some(Found::new(Comparison::sides(left.1, right.1), &context, &Vec::from_iter(rest)))
}
