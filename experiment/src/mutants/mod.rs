//! Which statement matters? Runs the mutants of the top suspects, each in the cheapest way there is.

mod campaign;
mod executors;
mod queue;
mod warm;
mod warm_executor;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crosstab_analysis::experiments::{Edit, Effect, Experiments, Mutation};
use crosstab_analysis::locate::Suspect;
use crosstab_analysis::{Dataset, Problem};
use crosstab_runner::{Built, Result, Start};

use self::campaign::{Campaign, State};
use self::executors::{Executor, Rebuilt, Switched};
use self::queue::{Scope, switch_id};
use self::warm::Batch;
use self::warm_executor::Loading;
use crate::lab::{Lab, Variant};
use crate::mutate;
use crate::observation::PLACE;
use crate::reporter::Reporter;

/// The builds that may fail before the switch is given up.
const BUILDS: usize = 6;
/// The files whose changes a warm runner takes up: those of Python, JavaScript and TypeScript.
const INTERPRETED: [&str; 9] = ["py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

pub(crate) fn has_effect(mutation: &Mutation) -> bool {
    mutation.effects.values().any(|effect| !matches!(effect, Effect::Same | Effect::Unusable))
}

struct Work<'a> {
    lab: &'a Lab,
    reporter: &'a Reporter,
    data: &'a Dataset,
    campaign: Campaign<'a>,
    budget: Duration,
    is_thorough: bool,
}

impl Work<'_> {
    /// False if the executor's unchanged program does not build.
    fn on(&mut self, executor: &mut dyn Executor, mutants: &[usize]) -> Result<bool> {
        if !self.campaign.begin(executor, mutants)? {
            return Ok(false);
        }
        for &at in mutants {
            self.campaign.check_time(self.lab, self.budget)?;
            self.campaign.try_mutant(executor, at)?;
        }
        for &at in mutants.iter().filter(|_| self.is_thorough) {
            self.campaign.complete(executor, at)?;
        }
        Ok(true)
    }

    /// The waiting mutants of files with one of these extensions.
    fn waiting_in(&self, extensions: &[&str]) -> Vec<usize> {
        let extension = |at: usize| self.campaign.queue[at].site.file.rsplit('.').next();
        let mut mutants = self.campaign.waiting();
        mutants.retain(|&at| extension(at).is_some_and(|it| extensions.contains(&it)));
        mutants
    }

    fn warm(&mut self, suite: &Built<'_>, loading: Loading, left: Vec<usize>) -> Result<Start> {
        let Self { lab, data, budget, is_thorough, .. } = *self;
        Batch { lab, data, campaign: &mut self.campaign, loading, left, budget, is_thorough }
            .run(suite)
    }

    fn interpreted(&mut self) -> Result<()> {
        let (lab, mutants) = (self.lab, self.waiting_in(&INTERPRETED));
        if !mutants.is_empty()
            && let Ok(suite) = lab.build(&Variant::new())?
        {
            self.reporter.set_step("starting the test runner");
            self.warm(&suite, Loading::FromFile, mutants)?;
        }
        Ok(())
    }

    /// Runs the mutants that a program has built in. False if it turns out not to build.
    fn built_in(&mut self, suite: &Built<'_>, mutants: &[usize]) -> Result<bool> {
        let mut of_java = self.waiting_in(&["java"]);
        of_java.retain(|at| mutants.contains(at));
        if self.warm(suite, Loading::BySwitch, of_java)? == Start::NoTests {
            return Ok(false);
        }
        let mut left = self.campaign.waiting();
        left.retain(|at| mutants.contains(at));
        Ok(left.is_empty() || self.on(&mut Switched { lab: self.lab, suite }, &left)?)
    }

    /// The files with these mutants behind a switch, and the mutants that could be put there.
    fn switched(&self, mutants: &[usize]) -> (Variant, Vec<usize>) {
        let mut by_file: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for &at in mutants {
            by_file.entry(self.campaign.queue[at].site.file).or_default().push(at);
        }
        let (mut variant, mut included) = (Variant::new(), BTreeSet::new());
        for (file, own) in by_file {
            let queue = &self.campaign.queue;
            let numbered = Vec::from_iter(own.iter().map(|&at| (switch_id(at), &queue[at].mutant)));
            let source = &queue[own[0]].site.source;
            let switched = mutate::switched(file, source, &numbered);
            included.extend(switched.included);
            variant.insert(file.into(), Some(source.encode(switched.text)));
        }
        (variant, mutants.iter().copied().filter(|&at| included.contains(&switch_id(at))).collect())
    }

    /// Builds all the mutants at once. While that fails, it leaves out those that the compiler
    /// names, or else the less suspect half.
    fn behind_a_switch(&mut self) -> Result<()> {
        let (lab, mut mutants) = (self.lab, self.campaign.waiting());
        for _ in 0..BUILDS {
            let variant;
            (variant, mutants) = self.switched(&mutants);
            if mutants.is_empty() {
                break;
            }
            self.reporter.set_step(&format!("building {} mutants into one program", mutants.len()));
            let said = match lab.build(&variant)? {
                Ok(suite) => match self.built_in(&suite, &mutants)? {
                    true => break,
                    false => String::new(),
                },
                Err(problem) => problem.to_string(),
            };
            let (said, before) = (lab.take_output() + &said, mutants.len());
            let errors = errors(&said);
            mutants.retain(|&at| {
                let candidate = &self.campaign.queue[at];
                let name = candidate.site.file.rsplit('/').next().unwrap_or_default();
                let is_own = |&(file, line): &(&str, u32)| {
                    file.ends_with(name) && candidate.mutant.statement.contains(&line)
                };
                !errors.iter().any(is_own)
            });
            if mutants.len() == before {
                mutants.truncate(before / 2);
            }
        }
        Ok(())
    }

    fn one_by_one(&mut self) -> Result<()> {
        let mutants = self.campaign.waiting();
        if !mutants.is_empty() && !self.on(&mut Rebuilt(self.lab), &mutants)? {
            let output = self.lab.take_output();
            let mut lines =
                Vec::from_iter(output.lines().rev().filter(|l| !l.trim().is_empty()).take(8));
            lines.reverse();
            self.reporter.warn(Problem::new(
                "the failing tests no longer run on the unchanged variant, so mutants were left out",
                format!(
                    "An earlier variant may have damaged a file that they need.\n{}",
                    lines.join("\n")
                ),
            ));
        }
        Ok(())
    }
}

/// The files and lines that a compiler names, except in its warnings.
fn errors(said: &str) -> Vec<(&str, u32)> {
    let mut is_error = true;
    let mut places = Vec::new();
    for line in said.lines() {
        let lower = line.to_ascii_lowercase();
        is_error = lower.contains("error") || is_error && !lower.contains("warning");
        for place in PLACE.captures_iter(line).filter(|_| is_error) {
            let (_, [file, line]) = place.extract();
            places.extend(line.parse().ok().map(|line| (file, line)));
        }
    }
    places
}

/// Gives `found` the mutants that ran, even if the work is cut short. `helpful` gets the text of
/// those that make a failing test pass.
pub(crate) fn run(
    lab: &Lab,
    reporter: &Reporter,
    (data, suspects, scope): (&Dataset, &[Suspect], Scope<'_>),
    (budget, is_thorough): (Duration, bool),
    (found, helpful): (&mut Experiments, &mut BTreeMap<Edit, Variant>),
) -> Result<()> {
    reporter.set_step("choosing mutants");
    let queue = queue::of(lab, data, suspects, scope);
    let has_culprit = found.search.as_ref().is_some_and(|search| !search.culprits.is_empty());
    if queue.is_empty() && !has_culprit {
        let cure = "Mutants are made of Python, JavaScript, TypeScript, Rust, Go, C, C++ and Java, \
            but not of files in UTF-16.";
        reporter.warn(Problem::new("no suspect line has a mutant", cure));
    }
    let campaign = Campaign::new(reporter, queue);
    let mut work = Work { lab, reporter, data, campaign, budget, is_thorough };
    let done =
        work.interpreted().and_then(|()| work.behind_a_switch()).and_then(|()| work.one_by_one());
    let with = |state| work.campaign.states.iter().filter(|&it| *it == state).count() as u32;
    found.mutations = work.campaign.mutations();
    helpful.extend(work.campaign.helpful().map(|it| (it.edit(), it.variant())));
    found.passed_alone.append(&mut work.campaign.passed_alone.clone());
    found.unbuilt = with(State::Unbuilt);
    found.untried = if done.is_ok() { 0 } else { with(State::Waiting) };
    done
}

#[cfg(test)]
mod tests {
    #[test]
    fn errors_are_told_from_warnings_in_each_compiler_s_form() {
        let said = "./a.go:1:5: undefined: x\nwarning: unused\n --> src/b.rs:2:1\n\
            error[E0308]: types\n --> src/b.rs:3:1\nc.c:4:2: warning: odd\nc.c:5:2: error: bad\n\
            [WARNING] /p/D.java:[6,1] old\n[ERROR] /p/D.java:[7,1] wrong\n";
        let places = [("./a.go", 1), ("src/b.rs", 3), ("c.c", 5), ("/p/D.java", 7)];
        assert_eq!(super::errors(said), places);
    }
}
