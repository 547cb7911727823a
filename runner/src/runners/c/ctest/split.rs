//! Splits a CTest test that is a whole GoogleTest or Catch2 program into its cases.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::case::Case;
use super::run::{Purpose, Ran};
use super::suite::Ctest;
use crate::model::{Plan, Result, Round, Status, Test, ends};
use crate::process::words::exactly;
use crate::runners::c::framework::{Account, Framework, Program, announce};

/// The framework of each program that has been looked at.
type Frameworks<'a> = HashMap<&'a Path, Option<Framework>>;

impl Ctest<'_> {
    /// The test as a program with cases, unless CTest judges it by more than its exit status.
    fn program<'c>(
        &'c self,
        case: &'c Case,
        plan: &'c Plan,
        known: &mut Frameworks<'c>,
    ) -> Option<Program<'c>> {
        let path = case.program();
        let framework = (*known.entry(path).or_insert_with(|| Framework::of(path)))?;
        if case.is("WILL_FAIL") || case.list("PASS_REGULAR_EXPRESSION").next().is_some() {
            return None;
        }
        let (tools, start) = ((self.driver, &self.collector, plan), || case.start());
        let mut program = Program::new(tools, (framework, path), start, &case.command[1..]);
        program.timeout = self.limit_of(case, plan);
        Some(program)
    }

    /// Does `work` between the set-up and the clean-up of the fixtures that the test needs.
    fn with_fixtures<T>(&self, case: &Case, plan: &Plan, work: impl FnOnce() -> T) -> Result<T> {
        let mut needed: BTreeSet<_> = case.list("FIXTURES_REQUIRED").collect();
        let serving = |role: &str, needed: &BTreeSet<&str>| {
            let serves = |other: &&Case| other.list(role).any(|fixture| needed.contains(fixture));
            Vec::from_iter(self.cases.iter().filter(serves))
        };
        let set_ups = loop {
            let (set_ups, known) = (serving("FIXTURES_SETUP", &needed), needed.len());
            needed.extend(set_ups.iter().flat_map(|set_up| set_up.list("FIXTURES_REQUIRED")));
            if needed.len() == known {
                break set_ups;
            }
        };
        let run_just = |cases: Vec<&Case>| {
            let pattern = exactly(cases.iter().map(|case| &*case.name));
            let more = ["-R", &pattern, "--fixture-exclude-any", ".*"];
            let run = || self.run_measured(plan, &more, Purpose::Rerun);
            (!cases.is_empty()).then(run).transpose().map(drop)
        };
        run_just(set_ups)?;
        let done = work();
        run_just(serving("FIXTURES_CLEANUP", &needed))?;
        Ok(done)
    }

    fn show(&self, test: &Test) {
        self.driver.progress.expect(1);
        self.driver.progress.report(test);
    }

    /// Adds the tests to the round, with its cases in the place of each program that has them,
    /// and then the cases that the plan names.
    pub(super) fn split(&self, plan: &Plan, ran: Vec<Ran>, round: &mut Round) -> Result<()> {
        let has_failed = ran.iter().any(|ran| ran.test.status.is_failure());
        if plan.only.is_none() {
            self.driver.resume();
        }
        let (mut known, mut programs) = (Frameworks::new(), Vec::new());
        for Ran { case, mut test, took } in ran {
            let program = self.program(case, plan, &mut known);
            // Without reruns only the program as a whole has coverage.
            let stays_whole =
                |it: &Program| it.names_one_case() || plan.only.is_some() || plan.once;
            let is_of_use = |it: &Program| match test.status {
                Status::Skipped => false,
                status => status.is_failure() || !stays_whole(it),
            };
            let Some(program) = program.filter(is_of_use) else {
                self.show(&test);
                round.tests.push(test);
                continue;
            };
            let mut account = program.account(&test, None, took)?;
            // CTest may judge by more than the cases do.
            let stays_whole =
                stays_whole(&program) || account.has_failure() && !test.status.is_failure();
            account.plan_reruns(self.driver, plan, has_failed);
            if stays_whole {
                account.keep_first_failure(program.names_one_case() && test.status.is_failure());
                test = reworded(test, account.tests.first(), program.names_one_case());
                self.show(&test);
            } else {
                account.tests.iter().for_each(|it| self.show(&within(&test, it.clone())));
            }
            programs.push((case, program, test, account, stays_whole));
        }
        announce(self.driver, programs.iter().map(|(.., account, _)| account));
        for (case, program, test, mut account, stays_whole) in programs {
            if account.has_reruns() {
                self.with_fixtures(case, plan, || program.rerun(&mut account))??;
            }
            match stays_whole {
                true => {
                    let ended = account.tests.pop().and_then(|case| case.coverage);
                    round.tests.push(Test { coverage: ended.or(test.coverage), ..test });
                }
                false => into_cases(test, account, round),
            }
        }
        let named = plan.only.iter().flatten().filter_map(|name| self.owner(name));
        let owners: BTreeSet<_> =
            named.filter(|it| !plan.wants(&it.shown)).map(|it| &it.shown).collect();
        for case in self.cases.iter().filter(|case| owners.contains(&case.shown)) {
            let Some(program) = self.program(case, plan, &mut known) else { continue };
            let shown = |name: &str| format!("{} {name}", case.shown);
            let wanted = program.list()?.into_iter().filter(|name| plan.wants(&shown(name)));
            let wanted: Vec<_> = wanted.collect();
            let run = || program.run_each(&wanted);
            let tests = self.with_fixtures(case, plan, run)??;
            let tests = tests.into_iter().map(|it| Test { name: shown(&it.name), ..it });
            round.tests.extend(tests.inspect(|test| self.show(test)));
        }
        Ok(())
    }
}

/// A case, named as a part of CTest's test.
fn within(whole: &Test, case: Test) -> Test {
    Test { name: format!("{} {}", whole.name, case.name), ..case }
}

/// Gives a failing program the message of its first failing case. The output of several cases is
/// dropped, since some passed.
fn reworded(mut whole: Test, failure: Option<&Test>, is_one_case: bool) -> Test {
    match failure.filter(|_| whole.status.is_failure()) {
        Some(case) => Test {
            message: case.message.clone(),
            output: if is_one_case { whole.output } else { case.output.clone() },
            ..whole
        },
        None if is_one_case || !whole.status.is_failure() => whole,
        None => {
            let output = std::mem::take(&mut whole.output);
            let how = match whole.status {
                Status::Died => whole.message.lines().next().unwrap_or_default(),
                _ => "failed for a reason that none of its cases gives",
            };
            let message = format!("{how}\n{}", ends(after_totals(&output))).trim_end().to_owned();
            Test { message, ..whole }
        }
    }
}

/// What a program printed after its cases, such as a sanitizer's report of a leak.
fn after_totals(output: &str) -> &str {
    let totals = ["\n[  PASSED  ] ", "All tests passed (", "\nassertions: "];
    let after = totals.iter().find_map(|totals| output.rsplit_once(totals)?.1.split_once('\n'));
    after.map_or("", |(_, after)| after.trim())
}

/// Adds the program's cases to the round. If they do not explain CTest's verdict, as when a leak
/// is found at the end, the whole program stays a test.
fn into_cases(whole: Test, account: Account, round: &mut Round) {
    let stays = account.tests.is_empty() || whole.status.is_failure() && !account.explains(&whole);
    round.tests.extend(account.tests.into_iter().map(|case| within(&whole, case)));
    round.tests.extend(stays.then(|| reworded(whole, None, false)));
}
