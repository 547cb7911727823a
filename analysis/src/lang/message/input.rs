//! The input of the case that failed, where a test has many cases.

use super::body::split_place;

/// What Hypothesis, proptest and fast-check put before it.
const LABELS: [&str; 3] = ["Falsifying example: ", "minimal failing input: ", "Counterexample: "];

/// Takes the lines that give it out of `lines`. Some runners have it elsewhere in the `stack`.
pub(super) fn take(name: &str, stack: &str, lines: &mut Vec<&str>) -> Option<String> {
    fn labelled(line: &str) -> Option<&str> {
        LABELS.iter().find_map(|label| line.trim_start().strip_prefix(label))
    }
    if let Some(added) = stack.lines().find_map(|line| line.strip_prefix("» Input: ")) {
        lines.retain(|line| !line.starts_with("Input: "));
        // unittest puts a subtest's arguments in brackets.
        return Some(
            added.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(added).into(),
        );
    }
    if let Some(at) = lines.iter().position(|line| labelled(line).is_some()) {
        let first = labelled(lines[at])?;
        let is_open = first.ends_with(['(', '[', '{']);
        let last = lines[at..].iter().position(|line| is_open && line.starts_with([')', ']', '}']));
        let more = lines.drain(at..=at + last.unwrap_or(0)).skip(1).map(str::trim);
        let all = Vec::from_iter([first].into_iter().chain(more)).join(" ");
        return Some(all.replace("( ", "(").replace(", )", ")"));
    }
    if let Some(at) = lines.iter().position(|line| *line == "Google Test trace:") {
        let traces = lines.drain(at..).filter_map(split_place).map(|(_, text)| text);
        return Some(Vec::from_iter(traces).join(", "));
    }
    // Catch2's CAPTURE.
    let is_captured = |line: &&str| line.split_once(" := ").is_some_and(|it| !it.0.contains(' '));
    let mut captured = Vec::from_iter(stack.lines().filter(is_captured));
    if stack.contains(" with expansion: ") && !captured.is_empty() {
        lines.retain(|line| !is_captured(line));
        captured.dedup();
        return Some(captured.join(", ").replace(" := ", " = "));
    }
    pytest_arguments(name, stack)
}

/// pytest opens a traceback with the test's arguments. Its name has only those that are simple.
fn pytest_arguments(name: &str, stack: &str) -> Option<String> {
    let (_, case) = name.split_once('[')?;
    let is_argument = |line: &&str| {
        line.split_once(" = ").is_some_and(|(name, _)| name.chars().all(crate::lang::is_word))
    };
    let top = stack.lines().take_while(|line| !line.is_empty() && !line.starts_with([' ', '>']));
    let all = Vec::from_iter(top.filter(is_argument).filter(|line| !line.contains(" = <")));
    let is_in_name = |argument: &str| {
        let value = argument.split_once(" = ").map_or(argument, |(_, value)| value);
        case.contains(value.trim_matches('\''))
    };
    let is_new = !all.iter().flat_map(|line| line.split(", ")).all(is_in_name);
    is_new.then(|| all.join(", "))
}
