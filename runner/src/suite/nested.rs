//! The shim for a runner that a wrapper starts. It becomes the real program, unless it is asked to
//! test. Then it runs the suite with a driver of its own, and copies the results to the wrapper's journal.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use crosstab_analysis::Coverage;

use super::built::TestCommand;
use crate::driver::{Driver, Observer, Settings};
use crate::model::{Measured, Result, Status, Stop, Test};
use crate::process::words::typed;
use crate::protocol::{CaseRecord, Event, FileRecord, Files, Orders, PLAN, append};
use crate::runners::RUNNERS;
use crate::runners::wrapper::divert;
use crate::runners::wrapper::nested::{OuterSettings, SETTINGS, programs};
use crate::shims::pass_on;

/// With one of these, a test command runs no tests.
const NOT_TESTING: &str = "-h --help --version --no-run --list -list -N --show-only --print-labels \
    --build-and-test --gtest_list_tests --list-tests --list-test-names-only --list-tags \
    --list-reporters";
/// Likewise, for one runner each.
const NOT_TESTING_IN: [(&str, &str); 4] =
    [("go test", "-c"), ("CTest", "-S"), ("Catch2", "-l"), ("Catch2", "-t")];

fn is_testing(words: &[String]) -> bool {
    let recognised = RUNNERS.iter().find(|it| (it.recognise)(words, ".".as_ref()).is_some());
    recognised.is_some_and(|runner| {
        let mut options = words.iter().map(|word| word.split('=').next().unwrap_or_default());
        !options.any(|option| {
            NOT_TESTING.split(' ').any(|it| it == option)
                || NOT_TESTING_IN.contains(&(runner.name, option))
        })
    })
}

/// Does the job of the program `name`, if it is one that has a shim.
pub(crate) fn shim(name: &str, mut words: Vec<OsString>) -> Option<io::Result<ExitCode>> {
    let is_diverted = name == divert::SHIM && !words.is_empty();
    if !is_diverted {
        words.insert(0, programs().find(|program| *program == name)?.into());
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let (ours, others): (Vec<_>, Vec<_>) =
        std::env::split_paths(&path).partition(|folder| folder.join(SETTINGS).exists());
    let path = std::env::join_paths(others).unwrap_or_default();
    let text: Vec<String> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    if let Some((orders, folder)) = std::env::var_os(PLAN).zip(ours.first())
        && is_testing(&text)
    {
        return Some(test(orders.as_ref(), folder, text, path));
    }
    let mut real = Command::new(&words[0]);
    for (name, value) in divert::detached().into_iter().filter(|_| is_diverted) {
        match value {
            Some(value) => real.env(name, value),
            None => real.env_remove(name),
        };
    }
    Some(pass_on(real.args(&words[1..]).env("PATH", path)))
}

/// Gives the runner's output to the wrapper.
struct Printer;

impl Observer for Printer {
    fn output(&self, text: &str) {
        let _ = io::stdout().write_all(text.as_bytes());
    }

    fn note(&self, line: &str) {
        self.output(&format!("note: {line}\n"));
    }
}

fn test(orders: &Path, folder: &Path, words: Vec<String>, path: OsString) -> io::Result<ExitCode> {
    let orders = Orders::read(orders)?;
    let OuterSettings { jobs, compiler_tools } =
        serde_json::from_slice(&fs::read(folder.join(SETTINGS))?)?;
    // What the runner starts must find the real programs, and keep out of the wrapper's journal.
    let mut environment = vec![("PATH".into(), Some(path)), (PLAN.into(), None)];
    environment.extend(divert::detached());
    let observer = Arc::new(Printer);
    let settings = Settings { jobs, compiler_tools, environment, observer, ..Settings::default() };
    let (interrupt, cancel) = (orders.interrupt.clone(), settings.cancel.clone());
    std::thread::spawn(move || {
        while !interrupt.exists() {
            std::thread::sleep(Duration::from_millis(50));
        }
        cancel.interrupt();
    });
    append(&orders.journal, &[Event::Nested { running: true }])?;
    let name = typed(words.iter().map(String::as_str));
    let events = match run(&orders, settings, words) {
        Ok(events) => events,
        Err(Stop::Refused(problem)) => {
            eprintln!("error: {problem}");
            vec![Event::Error { message: format!("{name}: {problem}") }]
        }
        Err(Stop::Interrupted) => Vec::new(),
    };
    append(&orders.journal, &events)?;
    append(&orders.journal, &[Event::Nested { running: false }])?;
    let fails = |event: &Event| match event {
        Event::End { status, .. } => status.is_failure(),
        other => matches!(other, Event::Failure { .. } | Event::Error { .. }),
    };
    let has_failed = events.iter().any(fails) || orders.interrupt.exists();
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Runs the suite in the current folder, and gives the journal's events for it.
fn run(orders: &Orders, settings: Settings, words: Vec<String>) -> Result<Vec<Event>> {
    let driver = Driver::new(Path::new("."), settings)?;
    let group = format!("{} {words:?}", driver.root.display());
    let suite = TestCommand::Words(words).build(&driver)?;
    let round = suite.run(&orders.plan())?;

    let mut events = vec![Event::Found { group, count: round.tests.len() }];
    let (warnings, failures) = (driver.finish()?, round.suite_failures.clone());
    let from_root = |path: &Path| {
        let path = driver.root.join(path);
        path.strip_prefix(&orders.root).unwrap_or(&path).to_string_lossy().into_owned()
    };
    let in_its_folder = |line: String| match from_root(Path::new("")) {
        here if here.is_empty() => line,
        here => format!("(cd {} && {line})", typed([&*here])),
    };
    events.extend(round.failing().map(|name| Event::Rerun {
        name: name.to_owned(),
        command: in_its_folder(suite.rerun_command(&[name])),
    }));

    let by_file = |lines: Vec<(&str, u32, u64)>| -> Files {
        let files = lines.chunk_by(|a, b| a.0 == b.0).map(|file| {
            let (lines, counts): (Vec<_>, Vec<_>) = file.iter().map(|hit| (hit.1, hit.2)).unzip();
            (
                from_root(file[0].0.as_ref()),
                FileRecord { lines, counts: Some(counts), ..FileRecord::default() },
            )
        });
        files.collect()
    };
    let without_coverage = |test: &Test| Test {
        message: test.message.clone(),
        output: test.output.clone(),
        ..Test::new(&test.name, test.status)
    };
    let tests: Vec<Test> = round.tests.iter().map(without_coverage).collect();
    let files_of = |coverage: &Coverage| {
        by_file(coverage.line_counts().filter(|&(.., count)| count > 0).collect())
    };
    let with_cases = |test: &Test| {
        let Some(Measured::Counts(own)) = &test.coverage else { return None };
        let cases = own.cases().iter().map(|case| CaseRecord {
            name: case.name.clone(),
            failed: case.failed,
            rounds: Some(case.rounds),
            coverage: files_of(&case.coverage),
        });
        (cases.len() > 0).then(|| (Some(files_of(own)), cases.collect()))
    };
    let looped = Vec::from_iter(round.tests.iter().map(with_cases));
    if let Some(Measured::Counts(outline)) = &round.outline {
        let mut files = Files::new();
        for (file, first, last, name) in outline.functions() {
            let record = files.entry(from_root(file.as_ref())).or_default();
            record.functions.push((first, last, name.to_owned()));
        }
        events.push(Event::Outline { files });
    }
    let data = if round.is_measured() { round.into_dataset()? } else { Default::default() };
    let outline = data.lines().into_iter().map(|(file, line)| (file, line, 0)).collect();
    events.push(Event::Outline { files: by_file(outline) });
    for (Test { name, status, message, output, .. }, looped) in tests.into_iter().zip(looped) {
        // A death would have the wrapper started again, but this runner has gone on by itself.
        let status = if status == Status::Died { Status::Failed } else { status };
        let (coverage, cases) =
            looped.unwrap_or_else(|| (data.lines_run_by(&name).map(by_file), Vec::new()));
        events.push(Event::End {
            name,
            status,
            message,
            output,
            coverage,
            cases,
            keep_failure: true,
            seconds: None,
        });
    }
    events
        .extend(warnings.into_iter().map(|it| Event::Warning { message: it.cause, cure: it.cure }));
    events.extend(failures.into_iter().map(|it| Event::Failure { message: it.cause }));
    Ok(events)
}
