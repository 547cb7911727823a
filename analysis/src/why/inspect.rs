//! Finds the function and the tests that `inspect` is asked about.

use super::rerun::target;
use crate::base::problem::{Problem, Result};
use crate::calls::{Listing, listings};
use crate::lang::names::own_name;
use crate::model::values::{Call, Recording, Target, Value};
use crate::model::{Dataset, Element, Id, Kind, Test, Verdict};

/// So many functions or tests are named where one has to be chosen.
const NAMED: usize = 8;

/// A function, or one of its lines, and the tests in which to look at it.
pub struct Inspected {
    /// The function.
    pub target: Target,
    /// The tests that are asked for, or else the first failing one that runs the place.
    pub tests: Vec<String>,
    /// How many other failing tests run it.
    pub other_failing: usize,
    /// The lines of the statement, if one is asked for.
    statement: Option<std::ops::RangeInclusive<u32>>,
}

fn listed(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().checked_sub(NAMED + 1).map(|more| format!("\nand {} more", more + 1));
    String::from_iter(names.take(NAMED).map(|name| format!("\n{name}")).chain(more))
}

/// The functions of this name, of which the owner or the file may be given too.
fn named(data: &Dataset, place: &str) -> Vec<Id> {
    let in_file = place.split_once(':').map(|(path, name)| (data.file_index().named(path), name));
    let (files, name) = in_file.filter(|(files, _)| !files.is_empty()).unzip();
    let name = name.unwrap_or(place).trim_start_matches(':');
    let wanted = format!(" {}", own_name(name));
    let is_it = |(_, it): &(Id, &Element)| {
        it.kind == Kind::Function
            && (*it.label == *name || format!(" {}", own_name(&it.label)).ends_with(&wanted))
            && files.as_ref().is_none_or(|files| files.contains(&it.file))
    };
    (0..).zip(&data.elements).filter(is_it).map(|(id, _)| id).collect()
}

/// The innermost function around the line that `place` names as `file:line`.
fn around(data: &Dataset, place: &str) -> Option<(Vec<Id>, u32)> {
    let (path, line) = place.rsplit_once(':')?;
    let (files, line) = (data.file_index().named(path), line.parse::<u32>().ok()?);
    let innermost = |file: &Id| {
        let holds = |(_, it): &(Id, &Element)| {
            it.kind == Kind::Function
                && it.file == *file
                && (it.line..=it.last_line()).contains(&line)
        };
        (0..).zip(&data.elements).filter(holds).max_by_key(|(_, it)| it.line).map(|(id, _)| id)
    };
    Some((files.iter().filter_map(innermost).collect(), line))
}

fn is_whole(value: &Value) -> bool {
    match value {
        Value::Text(text) => !text.contains('…'),
        Value::Parts(parts) => parts.more == 0 && parts.items.iter().all(|it| is_whole(&it.value)),
    }
}

/// Whether a further recording could tell no more.
fn is_full(recording: &Recording) -> bool {
    let is_followed = |call: &Call| {
        let changed = call.steps.iter().flat_map(|step| &step.changed);
        call.end.as_ref().is_some_and(|end| is_whole(end.value()))
            && call.steps.iter().all(|step| step.skipped == 0 && !step.bare)
            && call.arguments.iter().chain(changed).all(|it| is_whole(&it.value))
    };
    !recording.cut_short
        && recording.calls.len() as u64 == recording.count
        && recording.calls.iter().all(is_followed)
}

impl Inspected {
    /// `place` is `file:line`, a function's name, or `file:name`. Each of `tests` is a test's name,
    /// or a part that only one has.
    ///
    /// # Errors
    /// If there is no such place or test, or several, or if the tests do not run the place.
    pub fn find(data: &Dataset, place: &str, tests: &[String]) -> Result<Self> {
        let (mut functions, line) = match around(data, place) {
            Some((functions, line)) => (functions, Some(line)),
            None => (named(data, place), None),
        };
        data.sort_by_source(&mut functions);
        functions.dedup_by_key(|id| (data.element(*id).file, data.element(*id).line));
        let id = match functions[..] {
            [one] => one,
            [] => {
                let cause = format!("the tests' coverage has no function at \"{place}\"");
                return Err(Problem::new(
                    cause,
                    "Give a function's name, or FILE:LINE inside one.",
                ));
            }
            _ => {
                let cause = format!("\"{place}\" could be {} functions", functions.len());
                let names = listed(functions.iter().map(|&id| data.name(id)));
                return Err(Problem::new(cause, format!("Give one as FILE:LINE.{names}")));
            }
        };
        let function = data.element(id);
        let source = data.file_of(function).and_then(|file| file.source());
        let statement = line.map(|line| source.map_or(line..=line, |it| it.statement(line)));
        let statement = statement.filter(|it| !it.contains(&function.line));
        let is_inside = |(_, it): &(Id, &Element)| {
            it.kind == Kind::Line
                && it.function == id
                && statement.as_ref().is_none_or(|lines| lines.contains(&it.line))
        };
        let inside = Vec::from_iter((0..).zip(&data.elements).filter(is_inside));
        let runs = |test: &&Test| inside.iter().any(|(id, _)| test.hits.contains(*id));
        let mut running = Vec::from_iter(data.tests.iter().filter(runs));
        running.sort_by_key(|test| (test.verdict != Verdict::Failed, &test.name));
        let Some(first) = running.first() else {
            return Err(Problem::new(format!("no test runs \"{place}\""), "Give another place."));
        };
        let chosen = tests.iter().map(|wanted| one_test(&running, wanted, place));
        let mut chosen = chosen.collect::<Result<Vec<_>>>()?;
        let failing = running.iter().filter(|test| test.verdict == Verdict::Failed).count();
        let other_failing = if chosen.is_empty() { failing.saturating_sub(1) } else { 0 };
        chosen.extend(tests.is_empty().then(|| first.name.clone()));
        let ran = inside.iter().filter(|(id, _)| running.iter().any(|it| it.hits.contains(*id)));
        let line = ran.map(|(_, it)| it.line).min_by_key(|&it| (it == function.line, it));
        let target = target(data, function, Vec::from_iter(line)).ok_or_else(|| {
            Problem::new(format!("\"{place}\" is in no file"), "Give another place.")
        })?;
        Ok(Self { target, tests: chosen, other_failing, statement })
    }

    fn wants(&self, test: &str, recording: &Recording) -> bool {
        self.tests.iter().any(|it| it == test)
            && (&recording.file, recording.first) == (&self.target.file, self.target.first)
    }

    /// Whether the dataset has all the calls already, in full.
    pub fn is_recorded(&self, data: &Dataset) -> bool {
        let own = data.recordings().filter(|(test, _, it)| self.wants(test, it) && is_full(it));
        own.count() == self.tests.len()
    }

    /// The function's calls, or those that ran the line.
    pub fn calls(&self, data: &Dataset) -> Vec<Listing> {
        let mut all = listings(data, true, |test, recording| self.wants(test, recording));
        for (listing, lines) in all.iter_mut().zip(self.statement.iter().cycle()) {
            listing.calls.retain(|call| call.lines.iter().any(|step| lines.contains(&step.line)));
        }
        all
    }
}

fn one_test(running: &[&Test], wanted: &str, place: &str) -> Result<String> {
    let names = running.iter().map(|test| &test.name);
    let found = |is_it: &dyn Fn(&str) -> bool| Vec::from_iter(names.clone().filter(|it| is_it(it)));
    let ways = [
        found(&|it| it == wanted),
        found(&|it| it.ends_with(wanted)),
        found(&|it| it.contains(wanted)),
    ];
    let (cause, names) = match ways.into_iter().find(|found| !found.is_empty()) {
        Some(found) if found.len() == 1 => return Ok(found[0].clone()),
        Some(found) => (format!("\"{wanted}\" could be {} tests", found.len()), found),
        None => (format!("no test named \"{wanted}\" runs \"{place}\""), names.collect()),
    };
    Err(Problem::new(cause, format!("Give one of these:{}", listed(names.into_iter().cloned()))))
}
