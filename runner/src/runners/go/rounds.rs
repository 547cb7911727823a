//! The rounds of the loops in one test, and which of them are cases.
//!
//! Time is told in stretches, the parts of a process's run between two events of its journal.

use std::ops::Range;

/// A round of a loop, or a whole test.
#[derive(Default)]
struct Round {
    variables: String,
    stretches: Range<usize>,
    /// When it first failed, and in which of its loops, if in any.
    failure: Option<(usize, Option<usize>)>,
    loops: Vec<Loop>,
}

#[derive(Default)]
struct Loop {
    rounds: Vec<Round>,
    is_running: bool,
    /// Whether it went on after the hook had stopped noting its rounds.
    is_cut_short: bool,
}

/// A round that is checked by itself.
#[derive(Debug, PartialEq)]
pub(super) struct Case {
    pub(super) name: String,
    pub(super) failed: bool,
    /// Its own, and those that the rounds around it spent outside their cases.
    pub(super) stretches: Vec<usize>,
}

/// The loops of one test.
pub(super) struct Rounds(Round);

impl Default for Rounds {
    fn default() -> Self {
        Self(Round { stretches: 0..usize::MAX, ..Round::default() })
    }
}

impl Round {
    /// The round that is running in its latest loop.
    fn inner(&mut self) -> Option<&mut Self> {
        self.loops.last_mut().filter(|it| it.is_running)?.rounds.last_mut()
    }

    /// The round that is running within so many of its loops.
    fn at_depth(&mut self, depth: usize) -> Option<&mut Self> {
        (0..depth).try_fold(self, |round, _| round.inner())
    }

    /// Ends the loop that is running in it, with those inside that.
    fn leave(&mut self, now: usize) {
        if let Some(inner) = self.inner() {
            inner.stretches.end = now;
            inner.leave(now);
        }
        self.loops.last_mut().into_iter().for_each(|it| it.is_running = false);
    }

    fn fail(&mut self, now: usize) {
        let is_in_loop = self.inner().map(|inner| inner.fail(now)).is_some();
        self.failure.get_or_insert((now, is_in_loop.then(|| self.loops.len() - 1)));
    }

    /// Those of the test's stretches that it spent before it failed.
    fn part_of<'s>(&self, stretches: &'s [usize]) -> &'s [usize] {
        let end = self.failure.map_or(self.stretches.end, |(at, _)| at);
        let [start, end] =
            [self.stretches.start, end].map(|it| stretches.partition_point(|&at| at < it));
        &stretches[start..end.max(start)]
    }

    /// The loops whose rounds are cases. If it has failed, any loop before the one that failed may
    /// have built the state that this checks. A round that ran no code only compares results.
    fn loops_of_cases(&self, stretches: &[usize]) -> Vec<&Loop> {
        let ran_code = |round: &&Self| !round.part_of(stretches).is_empty();
        let has_several = |it: &&Loop| it.rounds.iter().filter(ran_code).nth(1).is_some();
        let failed_in_code = |it: &&Loop| {
            it.rounds.iter().find(|round| round.failure.is_some()).is_some_and(|it| ran_code(&it))
        };
        match self.failure {
            Some((_, at)) => {
                at.map(|at| &self.loops[at]).into_iter().filter(failed_in_code).collect()
            }
            None => self.loops.iter().filter(|it| !it.is_cut_short).filter(has_several).collect(),
        }
    }

    /// The stretches that it spent outside its cases, and those cases, named from within it.
    fn split(&self, stretches: &[usize]) -> (Vec<usize>, Vec<Case>) {
        let loops = self.loops_of_cases(stretches);
        let spans = loops.iter().filter_map(|it| it.rounds.first().zip(it.rounds.last()));
        let spans =
            Vec::from_iter(spans.map(|(first, last)| first.stretches.start..last.stretches.end));
        let is_outside = |at: &usize| {
            !spans.get(spans.partition_point(|it| it.end <= *at)).is_some_and(|it| it.contains(at))
        };
        let outside = self.part_of(stretches).iter().copied().filter(is_outside).collect();
        let mut cases = Vec::new();
        for (number, round) in loops.iter().flat_map(|it| (1..).zip(&it.rounds)) {
            let (own, inner) = round.split(stretches);
            let named = |numbers: String, variables: &str| {
                let both = [&*round.variables, variables].into_iter().filter(|it| !it.is_empty());
                format!("{numbers}: {}", Vec::from_iter(both).join(", "))
            };
            if inner.is_empty() && !own.is_empty() {
                let (name, failed) = (named(number.to_string(), ""), round.failure.is_some());
                cases.push(Case { name, failed, stretches: own.clone() });
            }
            cases.extend(inner.into_iter().map(|case| {
                let (numbers, variables) = case.name.split_once(": ").unwrap_or_default();
                let name = named(format!("{number}.{numbers}"), variables);
                Case { name, stretches: [&own[..], &case.stretches].concat(), ..case }
            }));
        }
        (outside, cases)
    }
}

impl Rounds {
    /// A round begins, of the loop that lies within `depth` others.
    pub(super) fn begin(&mut self, depth: usize, variables: String, now: usize) {
        let Some(outer) = self.0.at_depth(depth) else { return };
        let is_new = outer.inner().is_none();
        outer.leave(now);
        outer.loops.extend(is_new.then(Loop::default));
        if let Some(running) = outer.loops.last_mut() {
            running.rounds.push(Round {
                variables,
                stretches: now..usize::MAX,
                ..Round::default()
            });
            running.is_running = true;
        }
    }

    /// The loop within `depth` others ends, or is noted no further.
    pub(super) fn leave(&mut self, depth: usize, is_cut_short: bool, now: usize) {
        let Some(outer) = self.0.at_depth(depth) else { return };
        outer.leave(now);
        outer.loops.last_mut().into_iter().for_each(|it| it.is_cut_short = is_cut_short);
    }

    /// The test fails in the rounds that are running.
    pub(super) fn fail(&mut self, now: usize) {
        self.0.fail(now);
    }

    /// Divides the test's stretches, which rise, into those outside its cases and the cases.
    pub(super) fn split(&self, stretches: &[usize]) -> (Vec<usize>, Vec<Case>) {
        let (outside, mut cases) = self.0.split(stretches);
        for case in &mut cases {
            case.name = format!("round {}", case.name.strip_suffix(": ").unwrap_or(&case.name));
        }
        (outside, cases)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In `steps`, a digit begins a round at that depth, `)` leaves the outermost loop, `~` gives up
    /// on it, `!` is a failure, and each letter is a stretch.
    fn cases(steps: &str) -> Vec<String> {
        let (mut rounds, mut letters) = (Rounds::default(), Vec::new());
        for step in steps.chars() {
            match step {
                '0'..='9' => {
                    rounds.begin(step as usize - '0' as usize, String::new(), letters.len())
                }
                ')' | '~' => rounds.leave(0, step == '~', letters.len()),
                '!' => rounds.fail(letters.len()),
                _ => letters.push(step),
            }
        }
        let spelt =
            |stretches: &[usize]| String::from_iter(stretches.iter().map(|&at| letters[at]));
        let (outside, cases) = rounds.split(&Vec::from_iter(0..letters.len()));
        let mark = |case: &Case| if case.failed { "!" } else { "" };
        let cases =
            cases.iter().map(|it| format!("{} {}{}", it.name, spelt(&it.stretches), mark(it)));
        [spelt(&outside)].into_iter().chain(cases).collect()
    }

    #[test]
    fn a_round_ends_at_its_first_failure_and_later_rounds_are_cases_too() {
        assert_eq!(
            cases("a0b0c!d!0e0f!)g"),
            ["a", "round 1 b", "round 2 c!", "round 3 e", "round 4 f!"]
        );
        assert_eq!(cases("a0b0c)d"), ["ad", "round 1 b", "round 2 c"]);
    }

    #[test]
    fn an_inner_round_has_the_code_of_the_round_around_it() {
        assert_eq!(cases("0a1b1c!0d)"), ["", "round 1.1 ab", "round 1.2 ac!", "round 2 d"]);
        assert_eq!(cases("0a11!0b11)"), ["", "round 1 a!", "round 2 b"]);
    }

    #[test]
    fn what_a_failure_may_depend_on_is_not_split_off() {
        assert_eq!(cases("0a0b)0c0d!)"), ["ab", "round 1 c", "round 2 d!"]);
        assert_eq!(cases("0a0b)c!"), ["abc"]);
        assert_eq!(cases("a00!)"), ["a"]);
        assert_eq!(cases("0a0b~c"), ["abc"]);
    }
}
