//! Values as a diff, of which the first change is shown.

use super::Comparison;
use super::found::Found;

/// The lines of each side that are shown.
const MOST: usize = 3;

/// Whether `-` marks what was expected, if this line is the diff's legend.
fn legend(line: &str) -> Option<bool> {
    let squeezed = line.to_ascii_lowercase().replace(' ', "");
    let has = |words: &[&str]| words.iter().any(|word| squeezed.contains(word));
    let minus_is_expected = has(&["-want", "-expected", "-snapshot"]);
    let minus_is_actual = has(&["-got", "-actual", "-have"]);
    let is_legend = has(&["+want", "+expected", "+got", "+actual", "+have"])
        || ["- Expected", "- Snapshot", "--- Expected"].iter().any(|start| line.starts_with(start));
    (is_legend && minus_is_expected != minus_is_actual).then_some(minus_is_expected)
}

/// The sign of a changed line.
pub(super) fn sign(line: &str) -> Option<char> {
    let line = line.trim_start_matches(' ');
    // pytest explains an expression after ` +  where` and ` +  and`.
    let explains = line.strip_prefix("+  ").map(str::trim_start);
    let explains = explains.is_some_and(|it| it.starts_with("where ") || it.starts_with("and  "));
    line.chars().next().filter(|c| "-+".contains(*c) && !explains)
}

pub(super) fn read<'a>(lines: &[&'a str]) -> Option<Found<'a>> {
    let stated = lines.iter().enumerate().find_map(|(at, line)| Some((at, legend(line)?)));
    let is_header = |line: &str| {
        ["+ Received", "+++ ", "@@", "... Skipped"].iter().any(|it| line.starts_with(it))
    };
    let top = stated.map_or(1, |(at, _)| at + 1);
    let diff = lines.get(top..)?.iter().copied();
    let is_hint = |line: &str| line.trim_start().starts_with("? ");
    let diff = Vec::from_iter(diff.filter(|line| !is_header(line) && !is_hint(line)));
    // A line of context may start with a sign of its own, further to the right.
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = diff.iter().filter(|line| sign(line).is_some()).map(|line| indent(line)).min()?;
    let sign = |line: &str| sign(line).filter(|_| indent(line) == margin);
    let text = |line: &'a str| line.get(margin + 1..).unwrap_or_default();
    let start = diff.iter().position(|line| sign(line).is_some())?;
    let changed = Vec::from_iter(diff[start..].iter().take_while(|line| sign(line).is_some()));
    let [minus, plus] = ['-', '+'].map(|wanted| {
        let side = changed.iter().filter(|line| sign(line) == Some(wanted));
        Vec::from_iter(side.map(|line| text(line)))
    });
    if stated.is_none() && (minus.is_empty() || plus.is_empty()) {
        return None;
    }
    // pytest's `-` is the right side.
    let minus_is_first = stated.map_or(!lines[0].starts_with("assert "), |(_, it)| it);
    let sides = if minus_is_first { [minus, plus] } else { [plus, minus] };
    let mut values =
        sides.each_ref().map(|side| Vec::from_iter(side.iter().map(|it| it.trim())).join(" "));
    // node:assert writes a string of several lines as a sum.
    values = values.map(|value| value.replace("\\n' + '", "\\n"));
    if values[0] == values[1] {
        values = sides.each_ref().map(|side| format!("{:?}", side.join("\n")));
    } else if values.iter().all(|value| value.is_empty() || value.ends_with(',')) {
        values.iter_mut().for_each(|value| _ = value.pop());
    }
    let make = if stated.is_some() { Comparison::roles } else { Comparison::sides };

    let heading = stated.map(|(at, _)| lines[at].split_once(" (-").map_or("", |(words, _)| words));
    let context = [&lines[..top - usize::from(stated.is_some())], heading.as_slice()].concat();
    let mut found = Found::new(make(&values[0], &values[1]), &context, &[]);
    let above = diff[..start].iter().filter(|line| indent(line) > margin).map(|line| text(line));
    let above = enclosing(&Vec::from_iter(above));
    if !above.is_empty() || diff[start + changed.len()..].iter().any(|line| sign(line).is_some()) {
        found.context.push("first difference".into());
    }
    if !above.is_empty() {
        let signed = ["-", "+"].into_iter().zip(&sides);
        let signed =
            signed.flat_map(|(sign, side)| side.iter().take(MOST).map(move |it| (sign, *it)));
        let all = above.into_iter().map(|line| (" ", line)).chain(signed);
        found.excerpt.extend(all.map(|(sign, line)| format!("{sign}{}", line.replace('\t', "  "))));
    }
    Some(found)
}

/// The last of these lines, after the one or two that it is nested in.
fn enclosing<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let mut depth = usize::MAX;
    let is_outer = |line: &&str| {
        let own = line.len() - line.trim_start().len();
        let is_outer = own < line.len() && own < depth;
        depth = if is_outer { own } else { depth };
        is_outer
    };
    let mut shown = Vec::from_iter(lines.iter().rev().copied().filter(is_outer).take(MOST));
    shown.reverse();
    shown
}
