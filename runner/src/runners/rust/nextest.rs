//! `cargo nextest run`: the real command runs each test in a process of its own, through our
//! stand-in, which gives each a folder for its counters. The verdicts are in nextest's summary.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use crosstab_analysis::Problem;

use super::workspace::{COVERAGE_CURE, Workspace, label, own_and_passed_on};
use crate::driver::{Driver, command, typed};
use crate::launch::{Launch, RECORD, Then};
use crate::native::{Collector, Compiler, rust_variables};
use crate::plan::Plan;
use crate::runners::{Attach, Runner};
use crate::stop::{Result, refuse};
use crate::suite::{Round, Status, Suite, Test, ends};
use crate::words::{option, program, subcommand, without};

pub(crate) const RUNNER: Runner = Runner {
    name: "nextest",
    language: "Rust",
    example: "cargo nextest run",
    recognise: |words, _| {
        let at = subcommand(words, &["nextest"]).filter(|_| program(words) == "cargo")?;
        Some(at - 1 + subcommand(&words[at - 1..], &["run", "r"])?)
    },
    detect: |root| root.join(".config/nextest.toml").exists().then(|| "cargo nextest run".into()),
    build: |driver, head, arguments| Ok(Box::new(Nextest::new(driver, head, arguments)?)),
    attach: Attach::Program("cargo"),
    traces: false,
    needs: |driver, _| {
        let mut ask = std::process::Command::new("cargo");
        let cure = "cargo install --locked cargo-nextest";
        let nextest = driver.tool("nextest", ask.args(["nextest", "--version"]), [0, 0], cure);
        [super::needs(driver), vec![nextest]].concat()
    },
    install: &[],
};

/// How nextest is to print, so that we can read it.
const PRINTING: [(&str, &str); 3] =
    [("--color", "never"), ("--final-status-level", "fail"), ("--failure-output", "immediate")];
const FILTERS: [&str; 3] = ["-E", "--filterset", "--filter-expr"];

struct Nextest<'a> {
    driver: &'a Driver,
    head: Vec<String>,
    arguments: Vec<String>,
    workspace: Workspace<'a>,
    collector: Collector<'a>,
}

/// The status and the test's name in a line such as `   FAIL [   0.004s] (2/9) crate a::b`.
fn status_line(line: &str) -> Option<(&str, &str)> {
    const WIDTH: usize = 12;
    let (status, rest) = line.split_at_checked(WIDTH)?;
    let mut rest = rest.strip_prefix(" [")?.split_once("] ")?.1;
    // Counters of progress and of stress runs.
    while rest.starts_with(['(', '[']) {
        rest = rest.split_once([')', ']'])?.1.trim_start();
    }
    Some((status.trim(), rest.trim_end()))
}

/// The failures in nextest's summary, each with its status and message.
fn failures(output: &str) -> Option<HashMap<&str, (Status, String)>> {
    let mut said: HashMap<&str, Vec<&str>> = HashMap::new();
    let (mut current, mut failures) = (None, None::<HashMap<_, _>>);
    for line in output.lines() {
        match (status_line(line), &mut failures) {
            (Some(("Summary", _)), _) => failures = Some(HashMap::new()),
            (Some((status, name)), Some(failures)) => {
                let said = said.remove(name).unwrap_or_default();
                failures.insert(name, failure(status, &said));
            }
            (Some((_, name)), None) => {
                said.insert(name, Vec::new());
                current = Some(name);
            }
            (None, None) => {
                current.iter().for_each(|name| said.entry(name).or_default().push(line))
            }
            (None, Some(_)) => {}
        }
    }
    failures
}

fn failure(status: &str, said: &[&str]) -> (Status, String) {
    let errors = said.iter().position(|line| line.starts_with("  stderr "));
    let lines = said[errors.unwrap_or(0)..].iter();
    let lines =
        lines.filter_map(|line| line.strip_prefix("    ").or(line.is_empty().then_some("")));
    let text = ends(lines.collect::<Vec<_>>().join("\n").trim());
    match status.rsplit(' ').next().unwrap_or_default() {
        "FAIL" if !text.is_empty() => (Status::Failed, text),
        "TIMEOUT" | "TMT" => (Status::Died, format!("timed out\n{text}")),
        word if word.contains("FAIL") || word.contains("FL") => {
            (Status::Failed, format!("nextest says {word}\n{text}"))
        }
        signal => (Status::Died, format!("crashed with {signal}\n{text}")),
    }
}

/// The test that nextest started the program for. It starts each to list its tests, too.
fn name(launch: &Launch) -> Option<String> {
    let package = launch.variable("CARGO_PKG_NAME").unwrap_or_default();
    let binary = launch.variable("NEXTEST_BINARY_ID").map(String::from);
    let binary = binary.unwrap_or_else(|| label(package, &launch.program));
    Some(format!("{binary} {}", option(&launch.arguments, &["--exact"])?))
}

/// A filterset of just these tests.
fn filterset<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let escaped = |text: &str| text.replace('\\', r"\\").replace(')', r"\)").replace(',', r"\,");
    let one =
        |(binary, test)| format!("binary_id(={}) & test(={})", escaped(binary), escaped(test));
    let sets: Vec<_> = names.into_iter().filter_map(|it| it.split_once(' ')).map(one).collect();
    if sets.is_empty() { "none()".to_owned() } else { sets.join(" | ") }
}

impl<'a> Nextest<'a> {
    fn new(driver: &'a Driver, head: &[String], arguments: &[String]) -> Result<Self> {
        let cargo = head.iter().rposition(|word| word == "nextest").unwrap_or(1);
        let workspace = Workspace::find(driver, &head[..cargo], own_and_passed_on(arguments).0)?;
        let collector = Collector::new(driver, Compiler::Rustc, &workspace.target);
        Ok(Self {
            driver,
            head: head.to_vec(),
            arguments: arguments.to_vec(),
            workspace,
            collector,
        })
    }

    /// The user's arguments, with a filter for these names in the place of theirs.
    fn filtered(&self, names: Option<Vec<&str>>) -> Vec<String> {
        let (own, passed_on) = own_and_passed_on(&self.arguments);
        let mut words = without(own, &[], if names.is_some() { &FILTERS } else { &[] });
        let stops = ["--fail-fast", "--ff", "--no-fail-fast", "--nff", "--max-fail"];
        if !words.iter().any(|word| stops.contains(&word.split('=').next().unwrap_or_default())) {
            words.push("--no-fail-fast".into());
        }
        words.extend(names.into_iter().flat_map(|names| ["-E".into(), filterset(names)]));
        [&words, passed_on].concat()
    }
}

/// The tests that have started, by name, each with its last try.
#[derive(Default)]
struct Started {
    launches: BTreeMap<String, Launch>,
    seen: HashSet<std::path::PathBuf>,
}

impl Started {
    fn catch_up(&mut self, records: &Path) -> Result<()> {
        for launch in Launch::recorded_besides(records, &self.seen)? {
            self.seen.insert(launch.record.clone());
            self.launches.extend(name(&launch).map(|name| (name, launch)));
        }
        Ok(())
    }
}

impl Suite for Nextest<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let mut nextest = command(&self.head);
        let records = self.workspace.hook(&mut nextest, Then::Exec, &rust_variables(RECORD))?;
        // The project's own settings override those of a tool.
        let limit = format!(
            "[profile.default]\nslow-timeout = {{ period = \"{}ms\", terminate-after = 1 }}\n",
            self.driver.timeout().unwrap_or(std::time::Duration::MAX).as_millis().clamp(1, 1 << 40)
        );
        let limit = self.driver.write("nextest.toml", &limit)?;
        nextest.arg(format!("--tool-config-file=crosstab:{}", limit.display()));
        nextest.args(PRINTING.map(|(name, value)| format!("{name}={value}")));
        nextest.args(self.driver.settings.jobs.map(|jobs| format!("--test-threads={jobs}")));
        let mut ours: Vec<_> = PRINTING.iter().map(|(name, _)| *name).collect();
        ours.push("--target-dir");
        ours.extend(self.driver.settings.jobs.iter().flat_map(|_| ["-j", "--test-threads"]));
        let only = plan.only.as_ref().map(|names| names.iter().map(String::as_str).collect());
        nextest.args(without(&self.filtered(only), &[], &ours));

        // A profile may be megabytes, so those of passing tests are read and removed at once.
        let (mut started, mut output, mut measured) =
            (Started::default(), String::new(), HashMap::new());
        let collect =
            |launch: &Launch, cut| self.collector.collect(&launch.record, &launch.program, cut);
        let finished = self.driver.follow(&mut nextest, |text| {
            output += text;
            for (_, name) in text.lines().filter_map(status_line).filter(|(it, _)| *it == "PASS") {
                if !started.launches.contains_key(name) {
                    started.catch_up(&records)?;
                }
                if let Some(launch) = started.launches.remove(name) {
                    measured.insert(name.to_owned(), collect(&launch, false)?);
                }
            }
            Ok(true)
        })?;
        started.catch_up(&records)?;
        let Some(mut failures) = failures(&output) else {
            return refuse(
                format!(
                    "nextest {} before it ran the tests, so nothing is ranked",
                    finished.ending
                ),
                "Its errors are above. If it is missing: `cargo install --locked cargo-nextest`.",
            );
        };

        let mut tests = BTreeMap::new();
        for (name, launch) in started.launches {
            let panicked = failures.get(&*name).is_some_and(|(status, message)| {
                let has_cause = [" panicked at ", "Error: "].iter().any(|it| message.contains(it));
                *status == Status::Failed && has_cause
            });
            let is_expected = output.contains(&format!("test {} - should panic", inner(&name)));
            measured.insert(name, collect(&launch, panicked && !is_expected)?);
        }
        for (name, coverage) in measured {
            let (status, message) = failures.remove(&*name).unwrap_or((Status::Passed, "".into()));
            tests.insert(name.clone(), Test { message, coverage, ..Test::new(&name, status) });
        }
        for (name, (status, message)) in failures {
            tests.insert(name.to_owned(), Test { message, ..Test::new(name, status) });
        }
        let mut round = Round { tests: tests.into_values().collect(), ..Round::default() };
        if !finished.succeeded() && round.failing().next().is_none() && !round.tests.is_empty() {
            let cause = format!("nextest {} though no test failed", finished.ending);
            round.suite_failures.push(Problem::new(cause, "Its output is above."));
        }
        self.driver.expect(round.tests.len());
        round.tests.iter().for_each(|test| self.driver.report(test));
        round.outline = self.collector.outline();
        Ok(round)
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let arguments = self.filtered(Some(names.to_vec()));
        typed(self.head.iter().chain(&arguments).map(String::as_str))
    }

    fn coverage_cure(&self) -> String {
        COVERAGE_CURE.to_owned()
    }
}

/// A test's name within its program.
fn inner(name: &str) -> &str {
    name.split_once(' ').map_or(name, |(_, inner)| inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_summary_says_which_tests_failed() {
        let output = "  TRY 1 FAIL [   0.1s] (───) p flaky\n  TRY 2 PASS [   0.1s] (1/3) p flaky\n\
            \x20       FAIL [   0.1s] (2/3) p::t a b\n  stdout ───\n    noise\n  stderr ───\n\n    why\n\
            \x20    Summary [   3.4s] 3 tests run\n        FAIL [   0.1s] (2/3) p::t a b\n\
            \x20    SIGABRT [   0.1s] p z\nerror: test run failed\n";
        let found = failures(output).unwrap();
        assert_eq!(found["p::t a b"], (Status::Failed, "why".into()));
        assert_eq!((found["p z"].0, found.len()), (Status::Died, 2));
        assert!(failures("error: no such command: `nextest`").is_none());
    }
}
