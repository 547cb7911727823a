//! `cargo nextest run`: the real command runs each test in a process of its own, through our
//! shim, which gives each a folder for its counters. The verdicts are in nextest's summary.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crosstab_analysis::Problem;

use super::nextest_output::{Output, Said};
use super::targets::Origin;
use super::workspace::{COVERAGE_CURE, Workspace, label, own_and_passed_on};
use crate::coverage::native::rust_variables;
use crate::debug::{self, Language};
use crate::driver::Driver;
use crate::model::{HANGING, Plan, Result, Round, Status, Suite, Test, refuse};
use crate::parallel::{self, cores, lock};
use crate::process::words::{command, option, program, subcommand, typed, without};
use crate::process::{Ending, Limit};
use crate::protocol::{Launch, ShimAction};
use crate::runners::{Attach, Runner};
use crate::shims::launch::{Build, Launches, RECORD};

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
        let mut ask = Command::new("cargo");
        let cure = "cargo install --locked cargo-nextest";
        let nextest = driver.tool("nextest", ask.args(["nextest", "--version"]), [0, 0], cure);
        [super::needs(driver), vec![nextest]].concat()
    },
    install: &[],
};

const FINAL_LEVEL: &str = "final-status-level";
/// The counters of passing tests wait unread, in case all pass, until they take this many bytes.
const MOST_UNREAD: u64 = 1 << 30;
const STOPS: [&str; 4] = ["--fail-fast", "--ff", "--no-fail-fast", "--nff"];
const FILTERS: [&str; 3] = ["-E", "--filterset", "--filter-expr"];

struct Nextest<'a> {
    driver: &'a Driver,
    head: Vec<String>,
    arguments: Vec<String>,
    workspace: Workspace<'a>,
    /// The program of each test seen so far.
    known: Mutex<BTreeMap<String, Origin>>,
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
        Ok(Self {
            driver,
            head: head.to_vec(),
            arguments: arguments.to_vec(),
            workspace,
            known: Mutex::default(),
        })
    }

    /// The user's arguments, for running all of these tests and no other.
    fn filtered<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Vec<String> {
        let (own, passed_on) = own_and_passed_on(&self.arguments);
        let words = without(own, &STOPS, &[&FILTERS[..], &["--max-fail"]].concat());
        [&words, &["--no-fail-fast".into(), "-E".into(), filterset(names)][..], passed_on].concat()
    }

    /// Whether the user's settings may keep nextest from listing the failures.
    fn hides_failures(&self, nextest: &Command) -> bool {
        let own = own_and_passed_on(&self.arguments).0;
        let variable = self.driver.variable(nextest, "NEXTEST_FINAL_STATUS_LEVEL");
        let given = option(own, &[&format!("--{FINAL_LEVEL}")]).map(Into::into).or(variable);
        let named = option(own, &["--config-file"]).map(|file| self.driver.root.join(file));
        let usual = self.driver.root.ancestors().map(|it| it.join(".config/nextest.toml"));
        let hides = |line: &str| line.contains(FINAL_LEVEL) && line.contains("none");
        let mut files = named.into_iter().chain(usual).flat_map(fs::read_to_string);
        given.map_or_else(|| files.any(|text| text.lines().any(hides)), |level| level == "none")
    }

    /// The user's command with our shim.
    fn command(&self, plan: &Plan) -> Result<(Command, Launches)> {
        let (mut nextest, mut replaced) = (command(&self.head), Vec::new());
        let mut settings = String::new();
        if let Some(limit) = plan.timeout {
            settings += &format!(
                "[profile.default]\nslow-timeout = {{ period = \"{}ms\", terminate-after = 1 }}\n",
                limit.as_millis().clamp(1, 1 << 40)
            );
        }
        if plan.is_rerun || plan.only.is_some() {
            // The JUnit report is written in the store, and is to stay that of the whole run.
            let store = serde_json::Value::from(self.driver.scratch.path().to_string_lossy());
            settings += &format!("[store]\ndir = {store}\n");
        }
        if !settings.is_empty() {
            // The project's own settings override those of a tool.
            let path = self.driver.scratch.write("nextest.toml", &settings)?;
            nextest.arg(format!("--tool-config-file=crosstab:{}", path.display()));
        }
        if self.hides_failures(&nextest) {
            nextest.arg("--final-status-level=fail");
            replaced.push("--final-status-level");
        }
        if let Some(jobs) = self.driver.settings.jobs {
            nextest.arg(format!("--test-threads={jobs}"));
            replaced.extend(["-j", "--jobs", "--test-threads"]);
        }
        let only = plan.only.as_ref().map(|names| self.filtered(names.iter().map(String::as_str)));
        let arguments = without(only.as_ref().unwrap_or(&self.arguments), &[], &replaced);
        let (how, variables) = ((Build::Covered, ShimAction::Exec), rust_variables(RECORD));
        let records = self.workspace.hook(&mut nextest, &arguments, how, &variables)?;
        Ok((nextest, records))
    }

    /// A test's verdict and message. `hung` is how long it had run at Ctrl-C, if that was pressed.
    fn verdict(plan: &Plan, said: Option<&Said>, hung: Option<Duration>) -> (Status, String) {
        let text = said.map(Said::text).unwrap_or_default();
        match (said, hung) {
            (Some(said), _) if said.is_pass() => (Status::Passed, String::new()),
            (_, Some(hung)) if hung < HANGING => (Status::Skipped, String::new()),
            (_, Some(hung)) => (Status::Died, format!("{}\n{text}", Ending::Interrupted(hung))),
            (Some(said), _) if said.is_final => match plan.timeout {
                Some(limit) if said.timed_out() && said.took >= limit => {
                    (Status::Died, format!("{}\n{text}", Ending::TimedOut(limit)))
                }
                _ => said.failure(),
            },
            _ => (Status::Skipped, String::new()),
        }
    }
}

/// The tests that have started.
struct Started {
    records: Launches,
    /// The last try of each, by its name and its round of a stress run.
    launches: BTreeMap<String, BTreeMap<u32, Launch>>,
}

impl Started {
    fn catch_up(&mut self) -> Result<()> {
        for launch in self.records.catch_up()? {
            let Some(name) = name(&launch) else { continue };
            let round = launch.variable("NEXTEST_STRESS_CURRENT").and_then(|it| it.parse().ok());
            self.launches.entry(name).or_default().insert(round.unwrap_or(0), launch);
        }
        Ok(())
    }

    /// Each test with its latest launch.
    fn latest(&self) -> impl Iterator<Item = (&String, &Launch)> {
        self.launches.iter().filter_map(|(name, all)| Some((name, all.values().next_back()?)))
    }

    /// The launch that gave a test its verdict.
    fn deciding(&self, name: &str, said: Option<&Said>) -> Option<&Launch> {
        let rounds = self.launches.get(name)?;
        let failed = said.filter(|said| said.is_final && !said.is_pass());
        failed.map_or(rounds.values().next_back(), |said| rounds.get(&said.round))
    }

    /// The tests that are running, each with its age.
    fn running(&self, output: &Output) -> HashMap<String, Duration> {
        let has_passed = |name: &str| {
            output.of(name).is_some_and(|it| {
                it.is_pass() && self.launches[name].keys().next_back() == Some(&it.round)
            })
        };
        let running = self.latest().filter(|(name, it)| !has_passed(name) && it.is_running());
        running.map(|(name, it)| (name.clone(), it.age_at(SystemTime::now()))).collect()
    }
}

fn size(launch: &Launch) -> u64 {
    let files = fs::read_dir(&launch.record).into_iter().flatten().flatten();
    files.flat_map(|file| file.metadata()).map(|it| it.len()).sum()
}

impl Suite for Nextest<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        if !plan.is_rerun && self.workspace.metadata()?.has_products() {
            // A test may start `target/debug/tool`, which must be as new as the bare command makes it.
            // What does not build is reported by the run itself.
            let mut build = command(&self.head);
            self.driver.read(build.arg("--no-run").args(&self.arguments), Limit::None)?;
        }
        let ((mut nextest, records), collector) =
            (self.command(plan)?, self.workspace.collector()?);
        let (mut started, mut output) =
            (Started { records, launches: BTreeMap::new() }, Output::default());
        let (mut measured, mut passed, mut unread) = (HashMap::new(), Vec::new(), 0);
        let (mut last_look, mut hung) = (SystemTime::now(), None);
        let finished = self.driver.follow(plan.apply(&mut nextest), |text| {
            passed.extend(output.take_in(text));
            if self.driver.is_interrupted() && hung.is_none() {
                started.catch_up()?;
                hung = Some(started.running(&output));
            } else if last_look.elapsed().is_ok_and(|it| it >= HANGING) {
                last_look = SystemTime::now();
                started.catch_up()?;
                for (name, age) in started.running(&output) {
                    self.driver.progress.still_running(&name, age);
                }
                for (name, round) in passed.drain(..) {
                    let launch = started.launches.get(&name).and_then(|all| all.get(&round));
                    let Some(launch) = launch else { continue };
                    unread += size(launch);
                    if unread > MOST_UNREAD && !measured.contains_key(&launch.record) {
                        measured.insert(
                            launch.record.clone(),
                            collector.collect(plan, &launch.record, &launch.program, false)?,
                        );
                    }
                }
            }
            Ok(true)
        })?;
        started.catch_up()?;
        lock(&self.known).extend(started.latest().map(|(name, it)| (name.clone(), it.into())));
        let interrupted = matches!(finished.ending, Ending::Interrupted(_));
        if !output.has_ended && !interrupted && !finished.succeeded() {
            return refuse(
                format!(
                    "nextest {} before it ran the tests, so nothing is ranked",
                    finished.ending
                ),
                "Its errors are above. If it is missing: `cargo install --locked cargo-nextest`.",
            );
        }
        self.driver.resume();

        let (mut round, hung) = (Round::default(), hung.unwrap_or_default());
        let failed = output.all().filter(|(_, said)| said.is_final && said.status != "SKIP");
        let names =
            BTreeSet::from_iter(started.launches.keys().chain(failed.map(|(name, _)| name)));
        // A level that hides the passing tests still shows their number.
        let is_unmentioned = |name: &str| output.of(name).is_none() && !hung.contains_key(name);
        let shown = output.all().filter(|(_, said)| said.is_pass()).count();
        let unmentioned = names.iter().filter(|name| is_unmentioned(name)).count();
        let rest_passed = output.has_ended && output.passed >= shown + unmentioned;
        for name in names {
            let (status, message) = match is_unmentioned(name) && rest_passed {
                true => (Status::Passed, String::new()),
                false => Self::verdict(plan, output.of(name), hung.get(name).copied()),
            };
            round.tests.push(Test { message: message.trim().into(), ..Test::new(name, status) });
        }
        let has_failed = round.failing().next().is_some();
        if !finished.succeeded() && !interrupted && !has_failed && !round.tests.is_empty() {
            let cause = format!("nextest {} though no test failed", finished.ending);
            round.suite_failures.push(Problem::new(cause, "Its output is above."));
        }
        if output.stopped_early {
            self.driver.progress.note_once(
                "nextest stopped at a failure. To run the later tests too, add --no-fail-fast."
                    .into(),
            );
        }

        let is_wanted =
            |test: &Test| plan.needs_coverage(has_failed) && test.status != Status::Skipped;
        let read = parallel::each(cores(), &round.tests, |test| {
            let said = output.of(&test.name);
            let launch = started.deciding(&test.name, said).filter(|_| is_wanted(test));
            let Some(launch) = launch else { return Ok(None) };
            match measured.get(&launch.record) {
                Some(coverage) => Ok(coverage.clone()),
                None => collector.collect(
                    plan,
                    &launch.record,
                    &launch.program,
                    said.is_some_and(Said::panicked),
                ),
            }
        })?;
        self.driver.progress.expect(round.tests.len());
        for (test, coverage) in round.tests.iter_mut().zip(read) {
            let took = hung.get(&test.name).or(output.of(&test.name).map(|it| &it.took));
            test.seconds = took.map_or(0.0, Duration::as_secs_f64);
            test.coverage = coverage;
            self.driver.progress.report(test);
        }
        round.outline = self.workspace.outline();
        Ok(round)
    }

    fn record(&self, plan: &Plan) -> Result<Round> {
        debug::record(self.driver, Language::Rust, plan, |one| self.run(one))
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let (known, arguments) = (lock(&self.known), self.filtered(names.iter().copied()));
        let (own, passed_on) = own_and_passed_on(&arguments);
        let origins: Option<BTreeSet<_>> = names.iter().map(|&name| known.get(name)).collect();
        let metadata = self.workspace.metadata().ok().zip(origins);
        let own = metadata.and_then(|(it, to)| it.narrowed(own, &to)).unwrap_or(own.into());
        let own = without(&own, if names.len() == 1 { &STOPS } else { &[] }, &[]);
        typed(self.head.iter().chain(&own).chain(passed_on).map(String::as_str))
    }

    fn coverage_cure(&self) -> String {
        COVERAGE_CURE.to_owned()
    }
}
