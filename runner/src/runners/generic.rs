//! Any harness built with gcov or LLVM coverage, given one command that lists its tests and one
//! that runs a test.

use std::collections::{BTreeSet, HashSet};
use std::process::Command;

use crate::coverage::native::{Collector, Compiler, Manner};
use crate::driver::Driver;
use crate::model::{Measure, Measured, Plan, Result, Round, Status, Suite, Test, refuse};
use crate::parallel;
use crate::process::Ending;
use crate::process::words::{command, typed};

const PLACE: &str = "{test}";
/// The status of a skipped test, by the convention of Automake and Meson.
const SKIPPED: i32 = 77;
const NO_SUCH_TEST: &str = "crosstab_no_such_test";

pub(crate) struct Generic<'a> {
    driver: &'a Driver,
    names: Vec<String>,
    each: String,
    collector: Collector<'a>,
}

fn lines_run(test: &Test) -> BTreeSet<(&str, u32)> {
    match &test.coverage {
        Some(Measured::Counts(coverage)) => coverage.lines_run().collect(),
        _ => BTreeSet::new(),
    }
}

/// The words that run the test `name`. The name is never read by a shell: where `template` needs
/// one, it refers to the name as a parameter.
fn words(template: &str, name: &str) -> Vec<String> {
    let needs_shell = template.replace(PLACE, "").contains(|c| "|&;<>()$`*?[]{}~#!\n".contains(c));
    let plain = shlex::split(template)
        .filter(|words| words.first().is_some_and(|first| !first.contains('=')));
    if let Some(words) = plain.filter(|_| !needs_shell) {
        return words.iter().map(|word| word.replace(PLACE, name)).collect();
    }
    let (mut script, mut quote, mut escaped) = (String::new(), None, false);
    for (index, part) in template.split(PLACE).enumerate() {
        script += match quote {
            _ if index == 0 => "",
            None => "\"${1}\"",
            Some('"') => "${1}",
            Some(_) => "'\"${1}\"'",
        };
        script += part;
        for c in part.chars() {
            match (c, quote) {
                _ if escaped => escaped = false,
                ('\\', None | Some('"')) => escaped = true,
                ('"' | '\'', None) => quote = Some(c),
                _ if quote == Some(c) => quote = None,
                _ => {}
            }
        }
    }
    ["sh", "-c", &script, "sh", name].map(String::from).into()
}

impl<'a> Generic<'a> {
    pub(crate) fn list(driver: &'a Driver, list: &str, each: &str) -> Result<Self> {
        if !each.contains(PLACE) {
            return refuse(
                "--each does not say where the test's name goes",
                format!("Write --each '{each} {PLACE}'."),
            );
        }
        let (mut shell, unwanted) = (Command::new("sh"), driver.scratch.folder()?);
        shell
            .args(["-c", list])
            .env("GCOV_PREFIX", &unwanted)
            .env("LLVM_PROFILE_FILE", unwanted.join("%m.profraw"));
        let listed = driver.ask(
            &mut shell,
            "The command of --list must succeed, and print one test's name on each line.",
        )?;
        let mut seen = HashSet::new();
        let names = listed
            .lines()
            .filter(|name| !name.trim().is_empty() && seen.insert(*name))
            .map(String::from)
            .collect();
        let collector = Collector::new(driver, Compiler::Unknown, &driver.root);
        Ok(Self { driver, names, each: each.to_owned(), collector })
    }

    /// Only the counters of a test of the whole run go into the user's own coverage report.
    fn run_one(&self, name: &str, plan: &Plan, is_of_whole_run: bool) -> Result<Test> {
        let start = || command(&words(&self.each, name));
        let bare = is_of_whole_run.then(start);
        let manner = Manner { name: Some(name), bare: bare.as_ref(), turn: None };
        let (finished, coverage) =
            self.collector.run((&mut start(), plan), plan.timeout, manner)?;
        let ending = finished.ending;
        let mut test = Test::judged(name, finished, coverage);
        match ending {
            Ending::Exited(SKIPPED) => test = Test::new(name, Status::Skipped),
            _ if test.status == Status::Skipped => test.coverage = None,
            // The shell's statuses for a program that it cannot start.
            Ending::Exited(126 | 127) if test.coverage.is_none() => {
                return refuse("the command of --each cannot be started", test.message);
            }
            _ => {}
        }
        Ok(test)
    }

    /// A harness that is given a name that it does not know may run nothing, and succeed. Only
    /// coverage can tell that from a pass.
    fn check_that_tests_ran(&self, tests: &[Test], plan: &Plan) -> Result<()> {
        let passed: Vec<_> = tests.iter().filter(|test| test.status == Status::Passed).collect();
        let Some(first) = passed.first().map(|test| lines_run(test)) else { return Ok(()) };
        if passed.iter().any(|test| lines_run(test) != first) {
            return Ok(());
        }
        if first.is_empty() {
            let cause = "no test left any coverage, so nothing shows that any of them ran";
            return refuse(cause, self.coverage_cure());
        }
        if plan.once {
            if passed.len() > 1 {
                self.driver.progress.warn(
                    "every test ran the same lines, as they would if the harness knew none of them",
                    "Leave out --once, and a run with a made-up name will tell.",
                );
            }
            return Ok(());
        }
        self.driver.progress.note_once(
            "Running the command of --each once more, with a made-up name, to check that the \
             tests ran. --once forbids that."
                .into(),
        );
        let control = self.run_one(NO_SUCH_TEST, plan, false)?;
        if control.status == Status::Passed && lines_run(&control) == first {
            return refuse(
                format!(
                    "no test seems to have run: each did just what the made-up name \"{NO_SUCH_TEST}\" does"
                ),
                "Check that --list prints each name whole, as the command of --each takes it.",
            );
        }
        Ok(())
    }
}

impl Suite for Generic<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let names: Vec<_> = self.names.iter().filter(|name| plan.wants(name)).collect();
        self.driver.progress.expect(names.len());
        let tests = parallel::each(self.driver.settings.jobs.unwrap_or(1), &names, |name| {
            self.run_one(name, plan, plan.only.is_none() && !plan.is_rerun)
                .inspect(|test| self.driver.progress.report(test))
        })?;
        let is_green = !tests.iter().any(|test| test.status.is_failure());
        let is_whole = plan.only.is_none() && !plan.is_rerun && !self.driver.is_interrupted();
        if is_green && is_whole && plan.measure != Measure::Nothing {
            self.check_that_tests_ran(&tests, plan)?;
        }
        Ok(Round { tests, outline: self.collector.outline(), ..Round::default() })
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let one = |name: &&str| typed(words(&self.each, name).iter().map(String::as_str));
        names.iter().map(one).collect::<Vec<_>>().join("; ")
    }

    fn coverage_cure(&self) -> String {
        "Compile and link the tests with `--coverage -O0` (GCC or Clang), with \
         `-fprofile-instr-generate -fcoverage-mapping` (Clang) or with `-C instrument-coverage` (rustc)."
            .to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_command_needs_no_shell() {
        assert_eq!(words("./t '--only={test}' -v", "a b;c"), ["./t", "--only=a b;c", "-v"]);
    }

    #[test]
    fn a_shell_gets_the_name_as_a_parameter_in_any_quotes() {
        let words = words(r#"cd b && ./t {test} "x {test}" 'y {test}' \"{test}"#, "$(name)");
        assert_eq!(words[2], r#"cd b && ./t "${1}" "x ${1}" 'y '"${1}"'' \""${1}""#);
        assert_eq!(words[4], "$(name)");
    }
}
