//! Runs tests again in the build with coverage, one at a time in each process.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::blocks::Blocks;
use super::package::{Found, Package, Programs};
use crate::driver::Driver;
use crate::model::{HANGING, Plan, Result, Status, Test};
use crate::parallel::{self, cores};
use crate::shims::launch::AFTER_CTRL_C;

const RACE: &str = "race detected during execution of test";

pub(super) struct Reruns<'a> {
    pub(super) driver: &'a Driver,
    pub(super) plan: &'a Plan,
    pub(super) jobs: usize,
    /// The limit on a test that has ended once. Parallel tests may wait for each other for ever.
    pub(super) patience: Duration,
    pub(super) interrupted: bool,
    /// Whether the first run had coverage, so that only some tests lack their own.
    pub(super) is_covered: bool,
}

/// Which tests share a process. The turns come in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// Those that would use up the others' time.
    Hanging,
    /// After Ctrl-C, those that there must be time for.
    Failing,
    /// One process for the package, since a test may fail only after another has run.
    InOrder,
    /// Parallel tests that passed, which are spread over the jobs.
    Spread,
}

impl Reruns<'_> {
    fn turn(&self, found: &Found) -> Option<Turn> {
        let status = found.test.status;
        // Ctrl-C leaves the hook no time to note the counters.
        let is_due = !self.is_covered || found.shared || self.interrupted && found.hung.is_some();
        (is_due && status != Status::Skipped).then_some(match status {
            _ if found.hung.is_some() => Turn::Hanging,
            Status::Failed | Status::Died if self.interrupted => Turn::Failing,
            Status::Passed if found.shared => Turn::Spread,
            _ => Turn::InOrder,
        })
    }

    /// Says what is to run, and returns whether anything is.
    pub(super) fn announce(&self, packages: &[Package]) -> bool {
        let tests = packages.iter().flat_map(|package| package.tests.values());
        let count = tests.filter_map(|found| self.turn(found)).count();
        if count > 0 {
            self.driver.progress.announce_rerun(count, "to measure each alone");
        }
        count > 0
    }

    pub(super) fn run(
        &self,
        packages: &mut [Package],
        covered: &Programs,
        blocks: &Blocks,
    ) -> Result<()> {
        let started = Instant::now();
        for turn in [Turn::Hanging, Turn::Failing, Turn::InOrder, Turn::Spread] {
            let mut work = Vec::new();
            for (at, package) in packages.iter().enumerate() {
                let Some((_, launch)) = covered.iter().find(|(path, _)| path == package.path)
                else {
                    continue;
                };
                let due = package.tests.iter().filter(|(_, found)| self.turn(found) == Some(turn));
                let hung = due.clone().filter_map(|(_, found)| found.hung).max();
                let due = Vec::from_iter(due.map(|(name, _)| name.clone()));
                let shares = if turn == Turn::Spread { self.jobs } else { 1 };
                let shares = due.chunks(due.len().div_ceil(shares).max(1));
                work.extend(shares.map(|share| (at, launch, hung, share.to_vec())));
            }
            let measured = parallel::each(self.jobs, &work, |(at, launch, hung, share)| {
                let first = &packages[*at];
                let mut again =
                    Package::new(self.driver, self.plan, Some(blocks), (first.path, launch));
                (again.serial, again.seed) = (true, first.seed.clone());
                let limit = hung.map(|hung| hung.clamp(HANGING, AFTER_CTRL_C));
                again.timeout = limit.or(self.plan.timeout).or(Some(self.patience));
                let allowance = match self.interrupted && turn > Turn::Failing {
                    true => (AFTER_CTRL_C * 2).saturating_sub(started.elapsed()),
                    false => self.patience * cores().max(share.len().min(16)) as u32,
                };
                again.allowance = Some(allowance);
                if !allowance.is_zero() {
                    again.run(Some(share))?;
                }
                Ok(again.tests)
            })?;
            for ((at, _, _, share), mut measured) in work.into_iter().zip(measured) {
                for name in share {
                    if let Some(first) = packages[at].tests.get_mut(&name) {
                        self.take(&mut first.test, &name, &mut measured);
                    }
                }
            }
        }
        Ok(())
    }

    fn take(&self, first: &mut Test, name: &str, measured: &mut BTreeMap<String, Found>) {
        if let Some(again) = measured.remove(name) {
            if again.test.status == Status::Passed && first.message.contains(RACE) {
                // Atomic counters hide a race, but the test ran the racing code all the same.
                first.coverage = again.test.coverage;
            } else if again.hung.is_none() || !self.driver.is_interrupted() {
                // After a Ctrl-C in the rerun, its ending would say nothing of the test.
                self.driver.progress.add_rerun(first, again.test);
            }
        } else if first.status.is_failure() && name.starts_with("Fuzz") {
            // The input that the fuzzer found has become one of the target's seeds.
            let is_seed =
                |seed: &str| seed.strip_prefix(name).is_some_and(|it| it.starts_with('/'));
            let mut seeds = measured.iter_mut().filter(|(seed, _)| is_seed(seed));
            if let Some((_, seed)) = seeds.find(|(_, it)| it.test.status.is_failure()) {
                first.coverage = seed.test.coverage.take();
            }
        }
    }
}
