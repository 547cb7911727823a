//! Records the calls of some functions in one process, within a time.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use crosstab_analysis::values::{Call, Frame, Recording, Value};

use super::call::Open;
use super::debugger::{Debugger, Stop, What};
use super::statements::Statements;
use crate::model::Inspection;

/// A stop that takes longer is one at which the debugger reads symbols, as it must only once.
const LONGEST_STOP: Duration = Duration::from_millis(20);
/// So much time for that does not count.
const FOR_SYMBOLS: Duration = Duration::from_millis(500);
/// After this part of the time, calls are no longer followed, so that later ones are still seen.
const FOLLOWING: f64 = 0.7;
/// Processor time comes in hundredths of a second, so less than this says nothing of a call's cost.
const MEASURABLE: Duration = Duration::from_millis(30);
/// No more calls than these are followed after some have been passed over.
const LAST_CALLS: u64 = 12;

/// What recording one test may cost.
pub(super) struct Budget {
    /// The debugger's processor time.
    pub(super) time: Duration,
    /// On a busy machine, the time by the clock after which the test might not end within its limit.
    pub(super) clock: Option<Duration>,
    /// The number of calls to expect of each function, or 0.
    pub(super) counts: Vec<u64>,
}

pub(super) struct Recorder<'a> {
    budget: &'a Budget,
    root: &'a Path,
    functions: &'a [Statements],
    /// One for each function.
    pub(super) recordings: Vec<Recording>,
    /// By thread, the outermost first. Each has its frame and its function's index.
    open: HashMap<i64, Vec<(i64, usize, Open<'a>)>>,
    follows: bool,
    /// For each function, how many calls the test made of it before, and the time spent on it so far.
    expected: Vec<(u64, Duration)>,
    /// By function, how many calls are being passed over.
    passing: HashMap<usize, u64>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(root: &'a Path, functions: &'a [Statements], budget: &'a Budget) -> Self {
        let recordings = vec![Recording::default(); functions.len()];
        let expected = budget.counts.iter().map(|&count| (count, Duration::ZERO)).collect();
        let (open, passing) = Default::default();
        Self { budget, root, functions, recordings, open, follows: true, expected, passing }
    }

    /// Records until the process ends or the budget is spent. What it has is kept after an error too.
    pub(super) fn run(&mut self, debugger: &mut dyn Debugger) -> io::Result<()> {
        let has_ended = self.follow(debugger);
        for thread in Vec::from_iter(self.open.keys().copied()) {
            self.leave(thread, i64::MAX, None);
        }
        for (target, recording) in self.recordings.iter_mut().enumerate() {
            recording.cut_short =
                !matches!(has_ended, Ok(true)) || self.passing.contains_key(&target);
            recording.calls.sort_by_key(|call| call.number);
        }
        has_ended.map(drop)
    }

    fn follow(&mut self, debugger: &mut dyn Debugger) -> io::Result<bool> {
        let (&Budget { time, clock, .. }, began) = (self.budget, Instant::now());
        let (mut spent, mut spare, mut used) = (Duration::ZERO, FOR_SYMBOLS, debugger.time_used());
        while spent < time {
            if self.follows && spent > time.mul_f64(FOLLOWING) {
                self.follows = false;
                self.open.values_mut().flatten().for_each(|(.., open)| open.is_followed = false);
                debugger.stop_following()?;
            }
            let stops = debugger.resume()?;
            if stops.is_empty() {
                return Ok(true);
            }
            let (target, has_returned) =
                (stops[0].target, matches!(stops[0].what, What::Returned(_)));
            stops.into_iter().try_for_each(|stop| self.take(debugger, stop))?;
            let before = std::mem::replace(&mut used, debugger.time_used());
            let free = used.saturating_sub(before + LONGEST_STOP).min(spare);
            let cost = used.saturating_sub(before + free);
            spare -= free;
            let by_the_clock =
                clock.map_or(0.0, |it| began.elapsed().div_duration_f64(it).min(1.0));
            spent = (spent + cost).max(time.mul_f64(by_the_clock));
            self.expected[target].1 += cost;
            if has_returned && self.follows {
                self.leave_time(debugger, target, time.mul_f64(FOLLOWING).saturating_sub(spent))?;
            }
        }
        Ok(false)
    }

    /// Passes over a function's next calls if there is `time` to follow only its last ones, since the
    /// last is most often the one that matters.
    fn leave_time(
        &mut self,
        debugger: &mut dyn Debugger,
        target: usize,
        time: Duration,
    ) -> io::Result<()> {
        let ((expected, cost), count) = (self.expected[target], self.recordings[target].count);
        if cost < MEASURABLE {
            return Ok(());
        }
        let is_open = self.open.values().flatten().any(|(_, of, _)| *of == target);
        // Half of the time is left for the other functions, and for calls that take longer.
        let affordable = (time.as_secs_f64() / 2.0 / (cost.as_secs_f64() / count as f64)) as u64;
        let calls = expected.saturating_sub(count + affordable.clamp(1, LAST_CALLS));
        let is_needed = !is_open && count + affordable < expected && calls > 0;
        let cost = debugger.cost_of_passing().mul_f64(calls as f64);
        if is_needed && cost < time && !self.passing.contains_key(&target) {
            debugger.pass_over(target, calls)?;
            self.passing.insert(target, calls);
            self.expected[target].0 = 0;
        }
        Ok(())
    }

    /// Ends the thread's calls at `frame` and below it. Only that at `frame` may have a result.
    fn leave(&mut self, thread: i64, frame: i64, mut result: Option<Value>) {
        let calls = self.open.entry(thread).or_default();
        while let Some((at, target, open)) = calls.pop_if(|(at, ..)| *at <= frame) {
            if open.has_begun {
                self.recordings[target].calls.push(open.close(result.take_if(|_| at == frame)));
            }
        }
    }

    fn take(&mut self, debugger: &mut dyn Debugger, stop: Stop) -> io::Result<()> {
        let Stop { thread, target, frame, what } = stop;
        match what {
            What::Entered => {
                self.leave(thread, frame, None);
                self.recordings[target].count += 1 + self.passing.remove(&target).unwrap_or(0);
                let number = self.recordings[target].count;
                let open = Open::new(&self.functions[target], number, self.follows);
                self.open.entry(thread).or_default().push((frame, target, open));
            }
            What::Returned(value) => self.leave(thread, frame, Some(value)),
            What::Raised(what) => {
                self.open.entry(thread).or_default().iter_mut().for_each(|it| it.2.raise(&what));
            }
            What::Line(line) => {
                self.leave(thread, frame - 1, None);
                let innermost = self.open.get_mut(&thread).and_then(|calls| calls.last_mut());
                let Some((.., open)) = innermost.filter(|it| (it.0, it.1) == (frame, target))
                else {
                    return Ok(());
                };
                if !open.has_begun {
                    open.begin(debugger, thread)?;
                    open.call.stack = own_frames(debugger.callers(thread)?, self.root);
                }
                open.reach(line, debugger, thread)?;
            }
        }
        Ok(())
    }
}

/// Those in the project, from the test inwards.
fn own_frames(callers: Vec<Frame>, root: &Path) -> Vec<Frame> {
    let own = |frame: Frame| {
        let file = Path::new(&frame.file).strip_prefix(root).ok()?.to_string_lossy().into_owned();
        Some(Frame { file, ..frame })
    };
    let mut frames = Vec::from_iter(callers.into_iter().rev().filter_map(own));
    // Rust's harness calls a test through a closure that has the test's name.
    if matches!(&frames[..], [outer, inner, ..] if outer.function == inner.function && outer.line <= inner.line)
    {
        frames.remove(0);
    }
    frames
}

/// Keeps as many calls and steps as `limits` allow.
pub(super) fn trim(calls: &mut Vec<Call>, limits: &Inspection) {
    let (count, mut at, mut novel) = (calls.len(), 0, 0);
    let mut paths = HashSet::new();
    calls.retain(|call| {
        let is_new = paths.insert(BTreeSet::from_iter(call.steps.iter().map(|step| step.line)));
        let is_at_an_end = at < limits.calls || at + limits.calls >= count;
        at += 1;
        novel += usize::from(is_new && !is_at_an_end);
        is_at_an_end || is_new && novel <= limits.calls
    });
    for Call { steps, .. } in calls.iter_mut().filter(|call| call.steps.len() > 2 * limits.steps) {
        let skipped = steps.drain(limits.steps..steps.len() - limits.steps).count() as u64;
        steps.iter_mut().skip(limits.steps).take(1).for_each(|step| step.skipped = skipped);
    }
}

#[cfg(test)]
mod tests {
    use crosstab_analysis::values::Step;

    use super::*;

    #[test]
    fn the_first_and_last_calls_are_kept_and_those_that_take_a_new_path() {
        let call = |number: u64| {
            let step = Step { line: if number == 5 { 9 } else { 1 }, ..Step::default() };
            Call { number, steps: vec![step; 7], ..Call::default() }
        };
        let mut calls = Vec::from_iter((1..=9).map(call));
        trim(&mut calls, &Inspection { calls: 2, steps: 2, ..Inspection::default() });
        assert_eq!(Vec::from_iter(calls.iter().map(|call| call.number)), [1, 2, 5, 8, 9]);
        assert_eq!(Vec::from_iter(calls[0].steps.iter().map(|step| step.skipped)), [0, 0, 3, 0]);
    }
}
