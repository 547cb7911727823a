//! Finds the passing call that is nearest to a failing one, and the line at which the two part:
//! a difference of path spectra (Harrold et al., 1998), between two calls.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::notes::Reading;
use super::text::{self, Names};
use crate::model::values::{Binding, Call, End, Value};

/// The room for a test's name, and for the arguments that differ.
const WIDTH: usize = 70;
/// Calls are near if their arguments are so alike, from 0 to 1.
const NEAR: f64 = 0.55;
/// If they differ in only one number, string or the like, that need only be so alike.
const NEAR_BUT_FOR_ONE: f64 = 0.3;

/// A call like the failing one, in a test that passes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The passing test.
    pub test: String,
    /// The call's arguments.
    pub arguments: Vec<Binding>,
    /// The last line that both calls ran before their paths part. Absent if they run the same lines.
    pub line: Option<u32>,
    /// All of this in plain words.
    pub text: String,
}

/// The numbers, strings and the like in a value, by their paths. Of an object, the fields that the
/// function names stand for all.
fn gather<'v>(
    path: String,
    value: &'v Value,
    names: &Names,
    into: &mut BTreeMap<String, &'v Value>,
) {
    match value {
        Value::Parts(parts) if !parts.items.is_empty() => {
            let is_named = |at: &usize| names.contains(&*parts.items[*at].name);
            let all = 0..parts.items.len();
            let has_named = all.clone().any(|at| is_named(&at));
            for at in all.filter(|at| !has_named || is_named(at)) {
                gather(text::path_of(&path, parts, at), &parts.items[at].value, names, into);
            }
        }
        Value::Text(gap) if gap.starts_with('…') => {}
        _ => drop(into.insert(path, value)),
    }
}

fn leaves<'v>(argument: &'v Binding, names: &Names) -> BTreeMap<String, &'v Value> {
    let mut leaves = BTreeMap::new();
    gather(argument.name.clone(), &argument.value, names, &mut leaves);
    leaves
}

/// From 0 to 1, by the pairs of letters that two texts share, in either case.
pub(crate) fn likeness(a: &str, b: &str) -> f64 {
    let pairs = |text: &str| {
        let letters = Vec::from_iter(text.to_lowercase().chars());
        BTreeSet::from_iter(letters.windows(2).map(|pair| (pair[0], pair[1])))
    };
    let (a, b) = (pairs(a), pairs(b));
    2.0 * a.intersection(&b).count() as f64 / (a.len() + b.len()).max(1) as f64
}

/// From 0 to 1, which only equal values get.
fn nearness(a: &Value, b: &Value) -> f64 {
    let (Value::Text(first), Value::Text(second)) = (a, b) else { return f64::from(a == b) };
    if first == second {
        return 1.0;
    }
    if let (Ok(a), Ok(b)) = (first.parse::<f64>(), second.parse::<f64>()) {
        let gap = (a - b).abs() / (a.abs() + b.abs() + 1.0);
        return if gap.is_finite() { 0.9 - 0.6 * gap } else { NEAR_BUT_FOR_ONE };
    }
    // Two words or flags have no letters to share, but are easy to compare by eye.
    let least = if first.len().max(second.len()) <= 12 { NEAR_BUT_FOR_ONE } else { 0.0 };
    (0.95 * likeness(first, second)).max(least)
}

/// How two calls' paths compare.
#[derive(Clone, Copy, PartialEq)]
enum Paths {
    Same,
    PartAt(u32),
    Unknown,
}

fn paths(failing: &Call, passing: &Call) -> Paths {
    let mut last = Paths::Unknown;
    for (ours, theirs) in failing.steps.iter().zip(&passing.steps) {
        if ours.skipped + theirs.skipped > 0 {
            return Paths::Unknown;
        } else if ours.line != theirs.line {
            return last;
        }
        last = Paths::PartAt(ours.line);
        if ours.condition.zip(theirs.condition).is_some_and(|(a, b)| a != b) {
            return last;
        }
    }
    let raised = |call: &Call| call.end.as_ref().map(|end| matches!(end, End::Raised(_)));
    match (raised(failing), raised(passing)) {
        _ if last == Paths::Unknown => last,
        (Some(a), Some(b)) if a == b && failing.steps.len() == passing.steps.len() => Paths::Same,
        (Some(_), Some(_)) => last,
        _ => Paths::Unknown,
    }
}

/// How alike the calls' arguments are, and what the passing call has where they differ. Nothing,
/// unless they are near.
fn compare(failing: &Call, passing: &Call, names: &Names) -> Option<(f64, Vec<Binding>)> {
    if failing.arguments.len() != passing.arguments.len() {
        return None;
    }
    let (mut sum, mut unlike, mut differences) = (0.0, Vec::new(), Vec::new());
    for (ours, theirs) in failing.arguments.iter().zip(&passing.arguments) {
        let (a, b) = (leaves(ours, names), leaves(theirs, names));
        let all = BTreeSet::from_iter(a.keys().chain(b.keys()));
        let of = |path| a.get(path).zip(b.get(path)).map_or(0.0, |(a, b)| nearness(a, b));
        let differing = Vec::from_iter(all.iter().copied().filter(|&path| of(path) < 1.0));
        sum += all.iter().copied().map(of).sum::<f64>() / all.len().max(1) as f64;
        unlike.extend(differing.iter().copied().map(of));
        let leaf = |&path: &&String| {
            let value = (*b.get(path).filter(|_| a.contains_key(path))?).clone();
            Some(Binding { name: path.clone(), value })
        };
        let few = differing.iter().map(leaf).collect::<Option<Vec<_>>>();
        differences.extend(few.filter(|few| few.len() <= 2).unwrap_or(vec![theirs.clone()]));
    }
    let mean = if unlike.is_empty() { 1.0 } else { sum / failing.arguments.len() as f64 };
    let is_near = match unlike[..] {
        [] => true,
        [one] => one >= NEAR_BUT_FOR_ONE,
        // What all calls share, such as a default, makes none of them near.
        _ => mean >= NEAR && (differences.len() < failing.arguments.len() || mean >= 0.7),
    };
    is_near.then_some((mean, differences))
}

/// The last part of a test's name, which is enough beside the failing test's whole one.
fn short(test: &str) -> &str {
    let parameters = test.find(['[', '(']).unwrap_or(test.len());
    test[..parameters].rfind("::").map_or(test, |at| &test[at + 2..])
}

/// Of the near calls, one that parts from `failing` at a suspect line is preferred.
pub(crate) fn nearest<'c>(
    reading: &Reading,
    failing: &Call,
    passing: impl Iterator<Item = (&'c str, &'c Call)>,
    suspects: &[u32],
) -> Option<Contrast> {
    let near = passing.filter_map(|(test, call)| {
        let (nearness, differences) = compare(failing, call, &reading.names)?;
        let paths = paths(failing, call);
        let worth = match paths {
            Paths::Unknown => return None,
            // What was recorded does not tell the two apart.
            Paths::Same if differences.is_empty() => return None,
            Paths::Same => 0.0,
            Paths::PartAt(line) if suspects.contains(&line) => 0.2,
            Paths::PartAt(_) => 0.1,
        };
        Some((nearness + worth, test, call, differences, paths))
    });
    let (_, test, call, mut differences, paths) = near.min_by(|a, b| b.0.total_cmp(&a.0))?;
    let own = |it: &Binding| {
        it.name.split(['.', '[']).next().is_some_and(|it| reading.foremost.contains(it))
    };
    // Where the suspect lines use a part that differs, the other differences are of less interest.
    if differences.iter().any(own) && differences.len() > 1 {
        differences.retain(|it| own(it) || matches!(it.value, Value::Text(_)));
    }
    let with = match text::arguments(&differences, &reading.names, &reading.foremost, WIDTH) {
        none if none.is_empty() => String::new(),
        arguments => format!(" with {arguments}"),
    };
    let (line, course) = match (paths, &call.end) {
        (Paths::PartAt(line), _) => (Some(line), format!("and parts from this at line {line}")),
        (_, Some(end)) if *end != End::Returned(Value::Text(String::new())) => {
            (None, format!("which ran the same lines and {}", reading.ending(end)))
        }
        _ => (None, "which ran the same lines".into()),
    };
    let text = format!("{} passes{with}, {course}.", text::cut(short(test), WIDTH));
    Some(Contrast { test: test.into(), arguments: call.arguments.clone(), line, text })
}
