//! Reads, with the command, the logs of the firmware that `scripts/suite-full/50-board` has just
//! run on emulated boards. The folder of those runs is in `CROSSTAB_BOARD_RUNS`.

mod bench;
mod harnesses;
mod link;
mod traced;
mod unity;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A row of the command's CSV, by column.
type Row = BTreeMap<String, String>;

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const EXAMPLES: [&str; 3] = ["rust", "gcc", "clang"];
const OPTIMISED: [&str; 5] =
    ["rust-optimised", "gcc-optimised", "clang-optimised", "gcc-m3", "clang-m3"];

fn file(run: &str, name: &str) -> PathBuf {
    let runs = std::env::var_os("CROSSTAB_BOARD_RUNS").expect("run scripts/suite-full/50-board");
    Path::new(&runs).join(run).join(name)
}

fn log(run: &str) -> String {
    fs::read_to_string(file(run, "serial.log")).unwrap()
}

/// The whole ranking of the runs' logs with their ELFs, and the warnings.
fn locate(runs: &[&str], by: &str) -> (Vec<Row>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_crosstab"))
        .args(["locate", "--all", "--keep-test-code", "--format", "csv", "--by", by])
        .args(["--source", PROJECT])
        .args(runs.iter().map(|run| file(run, "serial.log")))
        .args(runs.iter().map(|run| file(run, "firmware.elf")))
        .output()
        .unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{runs:?}: {warnings}");
    let rows: Vec<Row> =
        csv::Reader::from_reader(&output.stdout[..]).deserialize().map(Result::unwrap).collect();
    assert!(!rows.is_empty(), "{runs:?}");
    (rows, warnings)
}

fn is_planted(row: &Row) -> bool {
    let source = fs::read_to_string(Path::new(PROJECT).join(&row["file"])).unwrap();
    source.lines().nth(row["line"].parse::<usize>().unwrap() - 1).unwrap().contains("PLANTED BUG")
}

fn top_tie(rows: &[Row]) -> Vec<&Row> {
    rows.iter().filter(|row| row["rank"] == "1").collect()
}

#[test]
fn the_board_prints_the_ranking_that_the_host_finds() {
    let others = ["rust-by-hand", "contract-rows", "contract-tally", "budget-clang-rows"];
    let long = ["budget-clang-60000", "budget-gcc-60000", "budget-clang-255", "budget-gcc-255"];
    let riscv = ["riscv-gcc", "riscv-no-relax", "riscv-clang", "riscv-rustc"];
    for run in [&EXAMPLES[..], &OPTIMISED, &others, &long, &riscv].concat() {
        let (rows, _) = locate(&[run], "probe");
        let number = |row: &Row, column: &str| {
            row[column].rsplit(' ').next().unwrap().parse::<u32>().unwrap()
        };
        let mut host: Vec<_> = rows
            .iter()
            .map(|row| ["rank", "element", "ef", "ep", "nf", "np"].map(|c| number(row, c)))
            .collect();
        host.sort_unstable();

        let log = fs::read_to_string(file(run, "serial.log")).unwrap();
        let board: Vec<&str> =
            log.lines().filter_map(|line| line.strip_prefix("crosstab: ")).collect();
        let shown = board.iter().filter(|line| line.starts_with("rank")).count();
        assert!(shown >= 3, "{run}");
        let [_, _, ef, ep, nf, np] = host[0];
        let mut expected =
            vec![format!("failed {} passed {} probes {}", ef + nf, ep + np, host.len())];
        for [rank, probe, ef, ep, nf, np] in &host[..shown] {
            expected.push(format!("rank {rank} probe {probe} ef {ef} ep {ep} nf {nf} np {np}"));
        }
        let tied = host[shown..].iter().filter(|row| row[0] == host[shown - 1][0]).count();
        expected.extend((tied > 0).then(|| format!("also tied with the last {tied}")));
        assert_eq!(board, expected, "{run}");
    }
}

#[test]
fn the_planted_line_is_in_a_top_tie_of_five_among_two_hundred() {
    for run in EXAMPLES {
        let (rows, warnings) = locate(&[run], "line");
        let tie = top_tie(&rows);
        println!("{run}: a top tie of {} among {} lines", tie.len(), rows.len());
        assert!(rows.len() >= 200 && tie.len() <= 5, "{run}: {tie:?}");
        let planted = tie.into_iter().find(|row| is_planted(row)).expect(run);
        // Two tests fail by their assertions, and the third by its crash.
        assert_eq!((&*planted["ef"], &*planted["nf"]), ("3", "0"), "{run}");
        assert!(!warnings.contains("warning"), "{warnings}");
        assert!(
            fs::read_to_string(file(run, "serial.log")).unwrap().contains("going on after a crash")
        );

        let name = planted["file"].rsplit('/').next().unwrap();
        let shown = fs::read_to_string(file(run, "output.txt")).unwrap();
        assert!(shown.contains(&format!("{name}:{}", planted["line"])), "{shown}");
    }
}

#[test]
fn the_faulty_function_is_known_by_name() {
    for (run, name) in [("rust", "nmea::field::fixed"), ("gcc", "resolve"), ("clang", "resolve")] {
        let (rows, _) = locate(&[run], "function");
        let function = rows.iter().find(|row| row["element"].ends_with(name)).expect(run);
        assert_eq!((&*function["ef"], &*function["nf"]), ("3", "0"));
    }
}

#[test]
fn a_function_that_the_linker_dropped_adds_no_lines() {
    for by in ["line", "function"] {
        assert_eq!(locate(&["gcc-dropped"], by).0, locate(&["gcc"], by).0);
    }
}

#[test]
fn hand_placed_probes_have_lines() {
    for run in ["rust-by-hand", "contract-rows"] {
        let (rows, _) = locate(&[run], "line");
        assert!(top_tie(&rows).len() == 1 && is_planted(&rows[0]), "{rows:?}");
    }
}

#[test]
fn an_interrupt_counts_and_so_does_a_test_that_the_watchdog_ends() {
    let (rows, _) = locate(&["contract-rows", "contract-rows-2", "contract-tally"], "probe");
    let counts = |probe: &str| {
        let row = rows.iter().find(|row| row["element"].ends_with(probe)).unwrap();
        ["ef", "ep", "nf", "np"].map(|column| &*row[column])
    };
    assert_eq!(counts("probe 1"), ["0", "3", "3", "0"]);
    assert_eq!(counts("probe 2"), ["3", "0", "0", "3"]);
    assert_eq!(counts("probe 3"), ["0", "0", "3", "3"], "only the skipped test hit it");
}

#[test]
fn probes_in_the_recorder_are_noticed() {
    let (_, warnings) = locate(&["rust-recorder-probed"], "line");
    assert!(warnings.contains("the recorder itself has probes"), "{warnings}");
}

#[test]
fn builds_add_up_by_line_with_a_warning_if_their_sources_differ() {
    for (runs, failed) in [(["gcc", "clang"], "6"), (["hits-gcc", "hits-clang"], "2")] {
        let (rows, warnings) = locate(&runs, "line");
        assert_eq!([&rows[0]["ef"], &rows[0]["ep"], &rows[0]["nf"]], [failed, "0", "0"]);
        assert!(!warnings.contains("warning"), "{warnings}");
    }
    let (_, warnings) = locate(&["gcc", "gcc-edited"], "line");
    assert!(warnings.contains("it may be of other sources than"), "{warnings}");
}

#[test]
fn the_address_table_is_not_loaded() {
    for run in ["rust", "clang"] {
        let sections = traced::tool("readelf", &["--sections", "--wide"], run, "");
        let table = sections.lines().find(|line| line.contains(".crosstab_pcs")).expect(run);
        let text = sections.lines().find(|line| line.contains(" .text ")).unwrap();
        let is_loaded = |line: &str| line.split_whitespace().rev().nth(3).unwrap().contains('A');
        assert!(is_loaded(text) && !is_loaded(table), "{sections}");
    }
}
