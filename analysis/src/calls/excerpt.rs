//! Picks the few steps of a call that a report has room for: those around the suspect line, in the
//! one round of a loop that matters.

use std::collections::BTreeSet;
use std::ops::Range;

use super::notes::{Note, Reading};
use crate::model::values::{Call, End, Step, Value};

/// The lines of a statement that are shown besides its suspect ones, and those of a condition.
const OF_A_STATEMENT: u32 = 3;
const OF_A_CONDITION: u32 = 7;
/// The values that are given of what one statement reads.
const READS: usize = 3;
/// They get what a note of this many characters leaves, but no less than `LEAST_ROOM`.
const NOTE: usize = 100;
const LEAST_ROOM: usize = 60;

/// The rounds of the innermost loop around a step, as far as they were kept.
struct Loop {
    rounds: Vec<Range<usize>>,
    /// Its first and last line.
    lines: (u32, u32),
}

impl Loop {
    fn around(reading: &Reading, steps: &[Step], at: usize) -> Option<Self> {
        let line = steps[at].line;
        let end_of = |head: u32| reading.source.map_or(head, |source| source.block_end(head));
        let jumps = steps.windows(2).filter(|it| it[1].skipped == 0 && it[1].line < it[0].line);
        let spans = jumps.map(|it| (it[1].line, it[0].line.max(end_of(it[1].line))));
        let lines = spans.filter(|&(head, last)| (head..=last).contains(&line)).max()?;
        let is_outside = |step: &Step| !(lines.0..=lines.1).contains(&step.line);
        let start = steps[..at].iter().rposition(is_outside).map_or(0, |before| before + 1);
        let end = steps[at..].iter().position(is_outside).map_or(steps.len(), |after| at + after);
        let heads = (start..end).filter(|&at| at == start || steps[at].line == lines.0);
        let heads = Vec::from_iter(heads.chain([end]));
        // The last visit to the head only leaves the loop.
        let rounds = heads.windows(2).map(|it| it[0]..it[1]).filter(|round| round.len() > 1);
        Some(Self { rounds: rounds.collect(), lines })
    }

    /// Of the rounds that ran the line: the one in which the call ended, or else the last of those
    /// whose path is the rarest.
    fn telling_round(&self, steps: &[Step], line: u32) -> Option<usize> {
        let path = |round: usize| steps[self.rounds[round].clone()].iter().map(|step| step.line);
        let all = (0..self.rounds.len()).filter(|&round| path(round).any(|ran| ran == line));
        let alike = |round| all.clone().filter(|&other| path(other).eq(path(round))).count();
        let key = |&round: &usize| (self.rounds[round].end < steps.len(), alike(round));
        all.clone().rev().min_by_key(key)
    }

    fn name(&self, steps: &[Step], round: usize) -> Option<String> {
        let is_whole = |rounds: &[Range<usize>]| {
            rounds.iter().flat_map(|it| &steps[it.clone()]).all(|step| step.skipped == 0)
        };
        let next = steps.get(self.rounds.last()?.end..)?;
        let has_end = next.iter().take(2).all(|step| step.skipped == 0);
        Some(match self.rounds.len() {
            ..=1 => return None,
            all if has_end && is_whole(&self.rounds) => format!("round {} of {all}", round + 1),
            all if has_end && round + 1 == all => "the last round".into(),
            _ if is_whole(&self.rounds[..=round]) => format!("round {}", round + 1),
            _ => "a late round".into(),
        })
    }
}

/// The steps that lead to `focus` and on from it, each line once, and then the last.
fn pass_through(steps: &[Step], focus: usize, last_of_loop: u32) -> Vec<usize> {
    let (mut chosen, mut least) = (vec![focus], steps[focus].line);
    for at in (0..focus).rev() {
        if steps[at].line < least {
            least = steps[at].line;
            chosen.insert(0, at);
        }
    }
    let mut most = steps[focus].line;
    for at in focus + 1..steps.len() {
        if steps[at].line < steps[at - 1].line || steps[at].skipped > 0 {
            most = most.max(last_of_loop).max(steps[at - 1].line);
        } else if steps[at].line > most {
            most = steps[at].line;
            chosen.push(at);
        }
    }
    chosen.extend(Some(steps.len() - 1).filter(|last| !chosen.contains(last)));
    chosen
}

/// Some lines of the call in the order in which they ran, each with a note that may be empty.
///
/// `wanted` are the lines of most interest, the first of them foremost.
pub(crate) fn excerpt(
    reading: &Reading,
    call: &Call,
    wanted: &[u32],
    most: usize,
) -> Vec<(u32, String)> {
    let steps = &call.steps;
    let statement = |line: u32| reading.source.map_or(line..=line, |it| it.statement(line));
    let holds = |at: usize, line: u32| statement(steps[at].line).contains(&line);
    let last_run = |&line: &u32| (0..steps.len()).rfind(|&at| holds(at, line));
    let Some(mut focus) = wanted.iter().find_map(last_run).or(steps.len().checked_sub(1)) else {
        return Vec::new();
    };
    let (mut notes, mut head, mut last_of_loop) = (reading.notes(call), None, 0);
    if let Some(around) = Loop::around(reading, steps, focus) {
        let line = steps[focus].line;
        if let Some(round) = around.telling_round(steps, line) {
            let own = around.rounds[round].clone();
            focus = own.clone().rfind(|&at| steps[at].line == line).unwrap_or(focus);
            notes[own.start].round = around.name(steps, round);
            head = Some(own.start);
        }
        last_of_loop = around.lines.1;
    }
    let mut chosen = pass_through(steps, focus, last_of_loop);
    let is_idle = |at: usize| {
        let words = reading.source.map(|source| source.tokens(steps[at].line).iter());
        let is_bare =
            words.is_some_and(|mut it| it.all(|(_, word)| ["try", ":", "{", "}"].contains(word)));
        is_bare && notes[at].effects.is_empty() && !wanted.contains(&steps[at].line)
    };
    chosen.retain(|&at| !is_idle(at));
    // The steps that last set what the suspect statement reads, in whichever round.
    let setter = |(path, _): &(String, &Value)| {
        (0..focus).rfind(|&at| steps[at].changed.iter().any(|it| it.name == *path))
    };
    let setters = Vec::from_iter(notes[focus].reads.iter().filter_map(setter));
    for &at in &setters {
        if chosen.iter().all(|&other| steps[other].line != steps[at].line) {
            chosen.insert(chosen.partition_point(|&other| other < at), at);
        }
    }
    let feeds_focus = |at: usize| setters.contains(&at);
    let position = |at: usize| chosen.iter().position(|&it| it == at).unwrap_or(0);
    let mut by_worth = chosen.clone();
    by_worth.sort_by_cached_key(|&at| {
        let is_needed = at == focus || at + 1 == steps.len();
        let is_wanted = Some(at) == head || wanted.iter().any(|&line| holds(at, line));
        let distance = position(at).abs_diff(position(focus));
        (!is_needed, !is_wanted, !feeds_focus(at), notes[at].effects.is_empty(), distance)
    });
    by_worth.truncate(most);
    chosen.retain(|at| by_worth.contains(at));
    lines(reading, call, &notes, &chosen, wanted)
}

fn is_function(value: &Value) -> bool {
    let marks = ["[Function", "<function", "<method"];
    matches!(value, Value::Text(text) if marks.iter().any(|mark| text.starts_with(mark)))
}

/// The reads that are given, as equations that share the `room`. Globals are the first to go.
fn fitted(
    reading: &Reading,
    call: &Call,
    mut reads: Vec<&(String, &Value)>,
    room: usize,
) -> Vec<String> {
    reads.sort_by_key(|(path, _)| call.outer.iter().any(|it| it.name == *path));
    reads.truncate(READS);
    let (count, room) = (reads.len(), room.max(LEAST_ROOM));
    let written = reads.into_iter().enumerate().scan(room, |left, (done, (path, value))| {
        let share = (*left * 3 / (count - done + 2)).saturating_sub(path.len());
        let equation = reading.equation(path, value, share);
        *left = left.saturating_sub(equation.chars().count());
        Some(equation)
    });
    written.filter(|it| !it.ends_with("(…)")).collect()
}

/// A value that is on the screen already is not given again.
fn lines(
    reading: &Reading,
    call: &Call,
    notes: &[Note],
    chosen: &[usize],
    wanted: &[u32],
) -> Vec<(u32, String)> {
    let signature = reading.signature(call);
    let (mut said, mut lines) = (BTreeSet::new(), Vec::new());
    for &at in chosen {
        let (step, note) = (&call.steps[at], &notes[at]);
        let own = reading.source.map_or(step.line..=step.line, |it| it.statement(step.line));
        let ends_loop = reading.text(step.line).trim_start().starts_with("for");
        let is_telling = step.condition.is_some()
            || at + 1 == call.steps.len() && !ends_loop
            || wanted.iter().any(|line| own.contains(line));
        let result = call.end.as_ref().filter(|_| at + 1 == call.steps.len()).map(End::value);
        let is_new = |(path, value): &&(String, &Value)| {
            if Some(*value) == result || is_function(value) {
                return false;
            }
            let (field, value) = (path.rsplit('.').next().unwrap_or(path), reading.value(value));
            let equation = format!("{path} = {value}");
            !["=", ": "].iter().any(|mark| signature.contains(&format!("{field}{mark}{value}")))
                && !note.effects.contains(&equation)
                && !said.contains(&equation)
        };
        let reads = Vec::from_iter(note.reads.iter().filter(|_| is_telling).filter(is_new));
        let room = NOTE.saturating_sub(note.text(&[]).chars().count());
        let reads = fitted(reading, call, reads, room);
        let text = note.text(&reads);
        said.extend(reads);
        said.extend(note.effects.iter().cloned());
        let first = lines.len();
        lines.push((step.line, String::new()));
        let most = if step.condition.is_some() { OF_A_CONDITION } else { OF_A_STATEMENT };
        let further = own.filter(|&line| line > step.line);
        let shown = further.filter(|it| it - step.line < most || wanted.contains(it));
        lines.extend(shown.map(|line| (line, String::new())));
        // A note that needs a line of its own must not split the statement.
        let is_long = reading.text(step.line).trim().len() + text.len() > NOTE;
        let noted = if is_long { lines.len() - 1 } else { first };
        lines[noted].1 = text;
    }
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::notes::Room;
    use super::*;
    use crate::model::Dataset;
    use crate::model::values::Recording;

    fn shown(steps: &[(u32, u64)], wanted: u32, most: usize) -> Vec<(u32, String)> {
        let steps = steps.iter().map(|&(line, skipped)| Step { line, skipped, ..Step::default() });
        let call = Call { steps: steps.collect(), ..Call::default() };
        let (data, recording) = (Dataset::default(), Recording::default());
        excerpt(&Reading::new(&data, &recording, Room::SCREEN), &call, &[wanted], most)
    }

    #[test]
    fn a_round_is_numbered_only_as_far_as_that_is_known() {
        let rounds =
            |gap| [(2, 0), (3, 0), (2, 0), (3, gap), (2, 0), (3, 0), (4, 0), (2, 0), (6, 0)];
        assert_eq!(shown(&rounds(0), 4, 8)[0], (2, "(round 3 of 3)".into()));
        let cut = [(2, 0), (3, 0), (2, 0), (3, 0), (6, 1)];
        assert_eq!(shown(&cut, 3, 8)[0], (2, "(round 2)".into()));
        assert_eq!(shown(&rounds(9), 4, 8)[0], (2, "(the last round)".into()));
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn an_excerpt_is_short_and_has_the_suspect_and_the_end_in_the_order_that_they_ran(
            steps in prop::collection::vec((0..8u32, prop::sample::select(&[0u64, 0, 0, 5][..])), 1..30),
            wanted in 0..8u32,
        ) {
            let lines = Vec::from_iter(shown(&steps, wanted, 4).into_iter().map(|(line, _)| line));
            let mut ran = steps.iter().map(|step| step.0);
            prop_assert!(lines.len() <= 4 && lines.last() == ran.clone().next_back().as_ref());
            prop_assert_eq!(lines.contains(&wanted), ran.clone().any(|line| line == wanted));
            prop_assert!(lines.iter().all(|line| ran.any(|it| it == *line)));
        }
    }
}
