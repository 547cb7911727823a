//! The Python tracer, under whichever Python is first on the `PATH`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use serde_json::json;

use crate::copy_of;
use crate::support::{Done, Scratch, files_below, fixture, project};

fn trace_command(scratch: &Scratch, pack: &str, tests: &[&str]) -> Command {
    scratch.command(
        &[&["run", "--trace", "-o", pack, "--", "python3", "-B", "-m", "pytest"], tests].concat(),
    )
}

fn python_minor() -> u32 {
    let asked =
        Done::of(Command::new("python3").args(["-c", "import sys; print(sys.version_info[1])"]));
    asked.stdout.trim().parse().unwrap()
}

/// The events of the functions in one file, with lines and names in place of numbers.
fn events(trace: &str, file: &str) -> Vec<String> {
    let (mut names, mut events, mut inside) = (BTreeMap::new(), Vec::new(), false);
    let (mut wanted, mut header) = ("", "");
    for line in trace.lines() {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["file", number, path] if path == file => wanted = number,
            [kind @ ("function" | "statement"), number, within, line, ..] => {
                names.insert(("site", number), line);
                if kind == "function" && within == wanted {
                    header = number;
                }
            }
            ["variable", number, name] => drop(names.insert(("variable", number), name)),
            [letter @ ("e" | "l"), site] if site == header => inside = letter == "e",
            ["s", site] if inside => events.push(format!("line {}", names[&("site", site)])),
            [letter @ ("d" | "u"), name] if inside => {
                events.push(format!("{letter} {}", names[&("variable", name)]))
            }
            ["p", _] if inside => events.push(line.into()),
            ["o", ..] => events.push(line.into()),
            _ => {}
        }
    }
    events
}

/// The written traces are checked against the paper's Table 2 where they are read.
#[test]
fn a_python_sums_gives_the_events_and_spectra_of_table_2() {
    let scratch = copy_of("tests/tracing/sums");
    for input in ["10", "8 2 4"] {
        let written = fixture(&format!("compare/sums-{}.trace", input.replace(' ', "-")));
        let mut pytest = Command::new("python3");
        pytest.args(["-B", "-m", "pytest", "-p", "crosstab_trace"]).current_dir(scratch.path(""));
        pytest
            .env("PYTHONPATH", project("runner/plugins/python/src"))
            .env("CROSSTAB_TRACE_DIR", input)
            .env("SUMS", input);
        Done::of(&mut pytest).exits(0);
        let traced =
            String::from_utf8(files_below(scratch.path(input)).into_values().next().unwrap())
                .unwrap();
        let expected = events(&fs::read_to_string(&written).unwrap(), "sums.c");
        assert!(expected.len() >= 9);
        assert_eq!(events(&traced, "sums.py"), expected);

        let pack = format!("{input}.xtab");
        Done::of(trace_command(&scratch, &pack, &[]).env("SUMS", input)).exits(0);
        for by in ["branch", "path", "def-use"] {
            let elements = |input: &str| -> Vec<String> {
                let rows = scratch
                    .crosstab(&["locate", input, "--fail", "*", "--by", by, "--all", "-f", "csv"])
                    .rows();
                rows.iter().map(|row| row["element"].replace("sums.py", "sums.c")).collect()
            };
            assert_eq!(elements(&pack), elements(&written));
        }
    }
    let rows = scratch.crosstab(&["compare", "10.xtab", "8 2 4.xtab", "-f", "csv"]).rows();
    assert_eq!(
        rows.iter().filter(|row| row["differs"] == "true" && row["estimated"] == "false").count(),
        11
    );
}

/// What single tests of `tests/tracing/constructs` ran.
struct Constructs(Scratch);

impl Constructs {
    /// The test's elements, with each line number of the file replaced by that line's comment.
    fn ran(&self, test: &str, by: &str, file: &str) -> BTreeSet<String> {
        let source = fs::read_to_string(self.0.path(file)).unwrap();
        let comment =
            |line: &str| source.lines().nth(line.parse::<usize>().ok()? - 1)?.split("  # ").nth(1);
        let pattern = format!("*::{test}");
        let options = ["--fail", &pattern, "--by", by, "--keep-test-code", "--all", "-f", "csv"];
        let rows = self.0.crosstab(&[&["locate", "run.xtab"], &options[..]].concat()).rows();
        let own = rows
            .iter()
            .filter(|row| row["ef"] == "1")
            .filter_map(|row| row["element"].strip_prefix(&format!("{file}:")));
        let word = |word: &str| match word.split_once('.').unwrap_or((word, "")) {
            _ if word.starts_with('#') => None,
            (line, _) => Some(comment(line).map_or(word.into(), |comment| format!("<{comment}>"))),
        };
        own.map(|name| {
            name.split(' ')
                .filter(|word| *word != by)
                .filter_map(word)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
    }

    #[track_caller]
    fn check(&self, test: &str, by: &str, has: &[&str], lacks: &[&str]) {
        let ran =
            self.ran(test, by, if test == "test_match" { "test_recent.py" } else { "flow.py" });
        assert!(has.iter().all(|name| ran.contains(*name)), "{test}: {ran:#?}");
        assert!(!lacks.iter().any(|name| ran.contains(*name)), "{test}: {ran:#?}");
    }
}

#[test]
fn each_construct_is_traced_and_behaves_as_it_did() {
    let all = Constructs(copy_of("tests/tracing/constructs"));
    let is_recent = python_minor() >= 12;
    let files = &["test_flow.py", "test_recent.py"][..1 + usize::from(is_recent)];
    for pack in ["run.xtab", "again.xtab"] {
        Done::of(&mut trace_command(&all.0, pack, files)).exits(0);
    }
    let report = all.0.crosstab(&["compare", "run.xtab", "again.xtab", "-f", "json"]).json();
    assert_eq!(report["warnings"], json!([]));
    let tests = report["tests"].as_array().unwrap();
    assert!(tests.len() > 10);
    assert!(tests.iter().all(|test| test["status"] == "same" && test["unavailable"] == json!([])));

    let pairs = |test, has: &[&str], lacks: &[&str]| all.check(test, "def-use", has, lacks);
    pairs("test_recursion", &["<product> n set at <factorial>"], &["<product> n set at <floor>"]);
    pairs("test_closures", &["<bump> count set at <zero>"], &["<bump> count set at <bump>"]);
    pairs("test_global", &["<read global> calls set at <global>"], &[]);
    pairs(
        "test_fields",
        &["<deposit> .balance set at <open>", "<show> .balance set at <open>"],
        &["<show> .balance set at <deposit>"],
    );
    pairs("test_shared_fixture_again", &["<show> .balance set at <open>"], &[]);
    pairs(
        "test_generator",
        &["<add> total set at <start>", "<add> total set at <add>", "<closed> total set at <add>"],
        &[],
    );
    pairs(
        "test_expressions",
        &["<or> a set at <either>", "<comprehension> factor set at <evens>"],
        &["<or> b set at <either>"],
    );
    pairs("test_exception", &["<handled> error set at <handler>"], &[]);
    pairs("test_loops", &["<found> found set at <walrus>", "<inner> row set at <outer>"], &[]);
    pairs(
        "test_coroutines",
        &["<tick> total set at <worker>", "<worked> total set at <tick>"],
        &["<worked> total set at <worker>"],
    );
    pairs("test_threads", &["<product> n set at <factorial>"], &["<product> n set at <floor>"]);
    let branches = ["<conditional> outcome 3", "<comprehension> true", "<comprehension> false"];
    all.check("test_expressions", "branch", &branches, &["<conditional> outcome 2"]);
    all.check("test_exception", "branch", &["<handler> true"], &[]);
    if is_recent {
        all.check(
            "test_match",
            "branch",
            &["<sequence> true", "<sequence> false", "<mapping> true", "<mapping> false"],
            &[],
        );
        pairs("test_match", &["<first> first set at <sequence>"], &[]);
    }
}

#[test]
fn the_committed_example_is_what_tracing_its_sources_gives() {
    for (version, status) in [("before", 0), ("after", 1)] {
        let scratch = copy_of(&format!("examples/compare/{version}-source"));
        Done::of(&mut trace_command(&scratch, "now.xtab", &[])).exits(status);
        let committed = project(&format!("examples/compare/{version}.xtab"));
        let rows = scratch.crosstab(&["compare", &committed, "now.xtab", "-f", "csv"]).rows();
        assert_eq!(rows.iter().filter(|row| row["differs"] == "false").count(), 10 * 11);
    }
}

#[test]
fn a_long_test_is_cut_and_keeps_its_lines() {
    let source = "def spin():\n    for i in range(50_000):\n        pass\n    assert i < 0\n";
    let scratch = Scratch::with([
        ("spin.py", source),
        ("test_spin.py", "from spin import spin as test_spin\n"),
    ]);
    Done::of(trace_command(&scratch, "run.xtab", &[]).env("CROSSTAB_TRACE_LIMIT", "100"))
        .exits(1)
        .says("stops before the test did");
    let rows = scratch.crosstab(&["locate", "run.xtab", "-f", "csv"]).rows();
    assert!(rows.iter().any(|row| row["line"] == "4" && row["ef"] == "1"));
}

#[test]
fn what_is_set_at_import_selects_every_test() {
    let tests = "import rates\n\ndef test_a():\n    assert rates.rate()\n\ndef test_b():\n    assert rates.VAT\n";
    let scratch = Scratch::with([("test_x.py", tests)]);
    let rates = "from base import BASE\ndef rate():\n    return BASE + MORE\nVAT = rate()\n";
    for (name, base, more) in [("old", "1", "2"), ("constant", "10", "2"), ("function", "1", "20")]
    {
        scratch.write("base.py", format!("BASE = {base}\n"));
        scratch.write("rates.py", rates.replace("MORE", more));
        Done::of(&mut trace_command(&scratch, &format!("{name}.xtab"), &[])).exits(0);
    }
    for (after, place) in [("constant.xtab", "base.py:1"), ("function.xtab", "rates.py:3")] {
        let selected = scratch.crosstab(&["compare", "old.xtab", after, "--select"]).says(place);
        assert_eq!(selected.stdout, "test_x.py::test_a\ntest_x.py::test_b\n");
    }
}
