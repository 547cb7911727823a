//! Serial logs that emulated boards wrote, with their ELF files. `tests/board` makes fresh ones.

use std::fs;

use crate::support::{Done, Row, Scratch, crosstab, fixture, project};

fn sample(name: &str) -> String {
    project(&format!("examples/firmware-c/sample/{name}"))
}

fn locate(inputs: &[&str], options: &[&str]) -> Done {
    crosstab(&[&["locate", "--all", "--format", "csv"], inputs, options].concat())
}

/// The line of the C example that has this text.
fn line_with(text: &str) -> String {
    let source = fs::read_to_string(project("examples/firmware-c/modbus.c")).unwrap();
    (1 + source.lines().position(|line| line.contains(text)).unwrap()).to_string()
}

/// A row as the board prints it.
fn as_printed(row: &Row) -> String {
    let probe = row["element"].rsplit(' ').next().unwrap();
    let cells = ["ef", "ep", "nf", "np"].map(|cell| format!("{cell} {}", row[cell])).join(" ");
    format!("crosstab: rank {} probe {probe} {cells}", row["rank"])
}

#[test]
fn the_sample_points_to_the_planted_line() {
    let done = locate(&[&sample("")], &[]);
    assert!(!done.stderr.contains("warning"), "{}", done.stderr);
    let rows = done.rows();
    let tie: Vec<&str> =
        rows.iter().filter(|row| row["rank"] == "1").map(|row| &*row["element"]).collect();
    assert_eq!(tie, [format!("modbus.c:{}", line_with("PLANTED BUG"))]);
    assert!(rows.len() >= 200);

    crosstab(&["locate", &sample(""), "--source", &project("examples/firmware-c")])
        .exits(0)
        .prints("address + block->target");
}

#[test]
fn by_probe_is_the_board_s_own_ranking() {
    let runs = [
        (sample("serial.log"), sample("firmware.elf")),
        (fixture("rig/clang.log"), fixture("rig/clang.elf")),
        (fixture("rig/by-hand-rows.log"), fixture("rig/by-hand.elf")),
        (fixture("rig/by-hand-tally.log"), fixture("rig/by-hand.elf")),
    ];
    for (log, elf) in &runs {
        let text = fs::read_to_string(log).unwrap();
        let board: Vec<&str> =
            text.lines().filter(|line| line.starts_with("crosstab: rank")).collect();
        assert!(board.len() >= 4);
        for inputs in [&[&**log, elf][..], &[log]] {
            let host: Vec<String> =
                locate(inputs, &["--by", "probe"]).rows().iter().map(as_printed).collect();
            assert!(
                board.iter().all(|&line| host.iter().any(|row| row == line)),
                "{log}: {host:?}"
            );
        }
    }
}

#[test]
fn inlined_code_has_its_own_lines_and_those_of_its_calls() {
    let optimised = [fixture("rig/clang.log"), fixture("rig/clang.elf")];
    for inputs in [&[&*sample("")][..], &[&optimised[0], &optimised[1]]] {
        let rows = locate(inputs, &[]).rows();
        let failures =
            |text| &rows.iter().find(|row| row["line"] == line_with(text)).unwrap()["ef"];
        assert_eq!(failures("bytes[0] << 8 | bytes[1]"), "3");
        assert_eq!(failures("unsigned coil = word_at"), "0");
        assert_eq!(failures("resolve(blocks, word_at"), "3");

        let functions = locate(inputs, &["--by", "function"]).rows();
        assert!(
            functions.iter().any(|row| row["element"].ends_with(" word_at") && row["ef"] == "3")
        );
    }
}

#[test]
fn optimised_code_is_ranked_with_a_warning() {
    locate(&[&fixture("rig/clang.log"), &fixture("rig/clang.elf")], &[])
        .exits(0)
        .says("clang.elf: the code of \"modbus.c\" is optimised");
}

#[test]
fn a_tally_ranks_probes_and_adds_up_with_rows() {
    let [rows, tally, elf] =
        ["-rows.log", "-tally.log", ".elf"].map(|end| fixture(&format!("rig/by-hand{end}")));
    let both = locate(&[&rows, &tally, &elf], &[]).says("only probes are ranked").rows();
    assert_eq!(as_printed(&both[0]), "crosstab: rank 1 probe 2 ef 2 ep 0 nf 0 np 2");
    assert!(both[0]["file"].ends_with("contract.c"));
    assert_eq!(locate(&[&elf, &tally, &rows], &[]).rows(), both);
    locate(&[&tally, &elf], &["--by", "line"]).exits(2).says("probe");
}

#[test]
fn the_elf_must_be_the_one_that_was_flashed() {
    let (log, elf, other) =
        (sample("serial.log"), sample("firmware.elf"), fixture("rig/clang.elf"));
    locate(&[&log, &other], &[]).exits(2).says("clang.elf: this ELF is of another build");
    locate(&[&log, &other, &elf], &[]).exits(0).says("clang.elf: not used").prints("modbus.c");
    locate(&[&elf], &[]).exits(2).says("Give the board's serial log");
    locate(&[&log], &[]).exits(0).says("give the firmware's ELF").prints("probe 40");

    let whole = fs::read(&elf).unwrap();
    let without = |name: &str| {
        let mut bytes = whole.clone();
        let at = bytes.windows(name.len()).rposition(|text| text == name.as_bytes()).unwrap();
        bytes[at + 1] = b'x';
        Scratch::with([("a.elf", bytes)]).crosstab(&["locate", &log, "a.elf"]).exits(2)
    };
    without(".debug_info\0").says("a.elf: this ELF has no debug information");
    without("__crosstab_code_end\0").says("no symbol __crosstab_code_end");
}

#[test]
fn hits_alone_take_their_verdicts_from_the_harness_and_builds_add_up_by_line() {
    let [gcc_log, gcc, clang_log, clang] = ["gcc.log", "gcc.elf", "clang.log", "clang.elf"]
        .map(|name| fixture(&format!("rig/hits-{name}")));
    let top = |inputs: &[&str]| {
        let done = locate(inputs, &[]);
        assert!(!done.stderr.contains("warning"), "{}", done.stderr);
        let row = done.rows().remove(0);
        ["line", "ef", "ep", "nf", "np"].map(|column| &*row[column]).join(" ")
    };
    assert_eq!([top(&[&gcc_log, &gcc]), top(&[&clang_log, &clang])], ["9 1 0 0 2"; 2]);
    assert_eq!(top(&[&clang, &gcc_log, &clang_log, &gcc]), "9 2 0 0 4");
    locate(&[&gcc_log, &clang_log, &gcc], &[]).exits(2).says("Give the ELF of each build");

    let tally = [fixture("rig/by-hand-tally.log"), fixture("rig/by-hand.elf")];
    locate(&[&gcc_log, &gcc, &tally[0], &tally[1]], &[]).exits(2).says("Have the board send rows");
}

#[test]
fn a_damaged_frame_is_named_by_its_line_and_costs_one_test() {
    let log = fs::read_to_string(sample("serial.log")).unwrap().replacen("AAAA", "AAA", 1);
    let scratch = Scratch::with([("serial.log", log)]);
    let done =
        scratch.crosstab(&["locate", "serial.log", &sample("firmware.elf"), "--format", "csv"]);
    let rows = done.says("serial.log:3: a frame was not read").rows();
    assert_eq!((&*rows[0]["ef"], &*rows[0]["np"]), ("3", "18"));
}

#[test]
fn a_pack_keeps_probes_and_lines() {
    let scratch = Scratch::new();
    for (input, by) in
        [(sample(""), "line"), (sample(""), "probe"), (fixture("rig/by-hand-tally.log"), "probe")]
    {
        scratch.crosstab(&["pack", &input, "-o", "run.xtab"]).exits(0);
        let packed = scratch.path("run.xtab");
        let options = ["--by", by];
        assert_eq!(
            locate(&[packed.to_str().unwrap()], &options).rows(),
            locate(&[&input], &options).rows()
        );
    }
}

/// The four tests of `tests/board/bench`, in TAP, with the faulty function in RAM.
#[test]
fn a_function_in_ram_is_ranked_by_the_addresses_of_its_hits() {
    let (log, elf) = (fixture("rig/ram.log"), fixture("rig/ram.elf"));
    let done = locate(&[&log, &elf], &[]);
    assert!(!done.stderr.contains("warning"), "{}", done.stderr);
    let row = done.rows().remove(0);
    assert_eq!(
        ["line", "ef", "ep", "nf", "np"].map(|column| &*row[column]),
        ["12", "1", "0", "0", "3"]
    );
    locate(&[&log], &[]).says("which no ELF shows");
}

#[test]
fn a_saved_log_that_has_lost_its_failures_is_never_green() {
    let log = fs::read_to_string(sample("serial.log")).unwrap();
    // A failing test's frame begins with one of these.
    let damaged = log.replace("[XT1:Ag", "[XT1:#g").replace("[XT1:Aw", "[XT1:#w");
    for log in [&damaged, &log[..log.find("[XT1:Ag").unwrap()]] {
        let scratch = Scratch::with([("serial.log", log)]);
        scratch
            .crosstab(&["pack", "serial.log", &sample("firmware.elf"), "-o", "run.xtab"])
            .exits(0);
        for command in ["why", "locate"] {
            let done = scratch.crosstab(&[command, "serial.log", &sample("firmware.elf")]);
            done.exits(2).says("the log is incomplete");
            scratch.crosstab(&[command, "run.xtab"]).exits(2).says("the log is incomplete");
        }
    }
}

#[test]
fn a_failing_test_whose_frame_is_damaged_is_told_as_such() {
    let log = fs::read_to_string(fixture("rig/hits-gcc.log")).unwrap().replace("1psH", "1ps#");
    let scratch = Scratch::with([("serial.log", log)]);
    let done = scratch.crosstab(&["why", "serial.log", &fixture("rig/hits-gcc.elf")]);
    done.exits(2).says("gauge.test_half").says("Capture the log again");
}

#[test]
fn the_sample_pack_of_a_log_alone_takes_its_elf() {
    let elf = fixture("rig/hits-gcc.elf");
    let [packed, logged] =
        ["xtab/probes-v1.xtab", "rig/hits-gcc.log"].map(|it| locate(&[&fixture(it), &elf], &[]));
    assert_eq!(packed.stdout, logged.stdout);
    assert_eq!(packed.rows()[0]["element"], "unity/gauge.c:9");
}
