//! Logs as serial lines and people leave them, and ELF files that are wrong.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU8, AtomicU32};

use crosstab_core::Verdict::{Failed, Passed};
use crosstab_core::rig::{Recorder, memory_words};

use super::log::{Content, Log};
use crate::base::input::Input;
use crate::base::problem::{ProblemKind, Result};
use crate::model::{Dataset, Kind};
use crate::read::ReadOptions;

const LOG: &str = include_str!("../../../../examples/firmware-c/sample/serial.log");
const ELF: &[u8] = include_bytes!("../../../../examples/firmware-c/sample/firmware.elf");

fn read(files: &[&[u8]]) -> Result<Dataset> {
    let inputs =
        files.iter().enumerate().map(|(at, &bytes)| Input::from_bytes(at.to_string(), bytes));
    Dataset::read(inputs.collect(), &ReadOptions::default())
}

/// Each test and each tally, whole.
fn content(data: &Dataset) -> BTreeSet<String> {
    let rows = data.tests.iter().map(|test| {
        format!("{} {:?} {:?}", test.name, test.verdict, test.hits.ids().collect::<Vec<_>>())
    });
    rows.chain(data.tally.iter().map(|tally| format!("{tally:?}"))).collect()
}

fn warnings(data: &Dataset) -> Vec<(u64, &str)> {
    let real = data.warnings.iter().filter(|warning| warning.kind != ProblemKind::Note);
    real.map(|warning| (warning.line.unwrap_or(0), &*warning.cause)).collect()
}

/// A run of three tests with names of their own, of which the last crashes.
fn run(board: u32, settings: fn(Recorder<'_>) -> Recorder<'_>) -> String {
    let memory = [const { AtomicU32::new(0) }; memory_words(11)];
    let flags = [const { AtomicU8::new(0) }; 11];
    let rig = settings(Recorder::new(&memory, &flags, b"build 42").board(board));
    let mut log = String::from("booting\r\n");
    let sink = &mut |byte| log.push(char::from(byte));
    rig.start(sink).unwrap();
    for (test, verdict) in [Some(Passed), Some(Failed), None].into_iter().enumerate() {
        rig.begin(&format!("test {board}.{test}")).unwrap();
        rig.mark(test);
        rig.mark(10);
        match verdict {
            Some(verdict) => rig.end(verdict, sink).unwrap(),
            None => drop(rig.start(sink).unwrap()),
        }
    }
    rig.finish(sink).unwrap();
    log
}

fn rows(board: u32) -> String {
    run(board, |rig| rig)
}

/// The log with the byte at `at` replaced in several ways, doubled and lost.
fn damaged(log: &[u8], at: usize) -> impl Iterator<Item = Vec<u8>> {
    let byte = log[at];
    let changes = [
        vec![byte ^ 1],
        vec![byte ^ 0x80],
        b"]".into(),
        b"[".into(),
        vec![0x1b],
        vec![byte; 2],
        vec![],
    ];
    changes.into_iter().map(move |change| [&log[..at], &change, &log[at + 1..]].concat())
}

#[test]
fn damage_at_any_byte_gives_the_right_result_or_a_warning() {
    let tallies = run(1, |rig| rig.tally_only()) + &run(1, |rig| rig.tally_only());
    for (log, is_rows) in [(rows(1) + &rows(2), true), (tallies, false)] {
        let right = content(&read(&[log.as_bytes()]).unwrap());
        let mut different = 0;
        for at in 0..log.len() {
            for bytes in damaged(log.as_bytes(), at) {
                let data = read(&[&bytes]).unwrap();
                let (found, text) = (content(&data), String::from_utf8_lossy(&bytes));
                if found != right {
                    different += 1;
                    assert!(warnings(&data).iter().any(|&(line, _)| line > 0), "{text}");
                    if is_rows {
                        assert!(
                            found.is_subset(&right) && found.len() == right.len() - 1,
                            "{text}"
                        );
                    } else {
                        assert_eq!(
                            data.tally.map(|tally| (tally.failed, tally.passed)),
                            Some((2, 1))
                        );
                    }
                }
            }
        }
        assert!(different > log.len());
    }
}

#[test]
fn damage_at_any_byte_of_a_board_s_own_log_costs_at_most_one_reported_test() {
    let tests = |bytes: Vec<u8>| {
        let log = Log::read(&Input::from_bytes("serial.log", bytes)).unwrap();
        let row = |content| match content {
            Content::Row { name, ending, probes } => {
                (name, ending, probes.as_words().unwrap().to_vec())
            }
            _ => panic!("the sample has rows"),
        };
        (
            log.entries.into_iter().map(|entry| row(entry.content)).collect::<Vec<_>>(),
            log.warnings.len(),
        )
    };
    let (right, _) = tests(LOG.into());
    for at in 0..LOG.len() {
        let mut bytes = LOG.as_bytes().to_vec();
        bytes[at] ^= 1 << (at % 8);
        let (found, warnings) = tests(bytes);
        let is_one_less = found.len() == 21 && found.iter().all(|test| right.contains(test));
        assert!(found == right || is_one_less && warnings == 1, "byte {at}");
    }
}

#[test]
fn a_log_that_is_cut_at_any_byte_says_so() {
    let log = rows(1);
    let right = content(&read(&[log.as_bytes()]).unwrap());
    for at in 0..log.len() {
        for part in [&log[..at], &log[at..]] {
            if let Ok(data) = read(&[part.as_bytes()]) {
                let found = content(&data);
                assert!(
                    found == right || found.is_subset(&right) && !warnings(&data).is_empty(),
                    "{part}"
                );
            }
        }
    }
}

#[test]
fn what_terminals_and_people_do_to_a_log_costs_nothing() {
    let lines =
        |change: fn(&str) -> String| LOG.lines().map(change).collect::<String>().into_bytes();
    fn wrapped(line: &str) -> String {
        line.as_bytes()
            .chunks(23)
            .map(|part| format!("    {} \r\n", str::from_utf8(part).unwrap()))
            .collect()
    }
    let variants = [
        lines(|line| format!("[2031-11-30 12:00:05.123] COM3> {line}\n")),
        lines(|line| format!("\x1b[0;32m{}\x1b[0m\r\r\n", line.replace("AA", "A\x1b[K\x1b[1mA"))),
        lines(|line| format!("{line}\r")),
        lines(|line| format!("{line} ")),
        lines(wrapped),
        lines(|line| wrapped(line).lines().map(|part| format!("[12:00:05] {part}\n")).collect()),
        lines(|line| format!("{}\n", line.replace("AAAA", "AA#AA"))),
        lines(|line| format!("{}\n", line.replacen("AAAA", "AA[log] hiAA", 1))),
        [b"\xff\xfe".as_slice(), LOG.as_bytes()].concat(),
        [b"\xfe\xff\0".as_slice(), LOG.as_bytes()].concat(),
        [0xfeff].into_iter().chain(LOG.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        [b"\xf8\0\x80[X".as_slice(), LOG.as_bytes()].concat(),
        ["a long boot\n".repeat(3000).as_bytes(), LOG.as_bytes()].concat(),
        ["a noisy boot\0\n".repeat(3000).as_bytes(), LOG.as_bytes()].concat(),
    ];
    let right = content(&read(&[LOG.as_bytes(), ELF]).unwrap());
    assert_eq!(right.len(), 22);
    for (number, variant) in variants.iter().enumerate() {
        let data = read(&[variant, ELF]).unwrap();
        assert_eq!((content(&data), warnings(&data)), (right.clone(), vec![]), "variant {number}");
    }
}

#[test]
fn each_kind_of_loss_is_reported_once_and_in_its_place() {
    let log = rows(1);
    let lines: Vec<&str> = log.lines().collect();
    let report = |lines: &[&str]| {
        let data = read(&[lines.join("\n").as_bytes()]).unwrap();
        let [(line, cause)] = warnings(&data)[..] else { panic!("{:?}", data.warnings) };
        format!("{} tests; {line}: {cause}", data.tests.len())
    };
    let [boot, a, b, c, end] = lines[..] else { panic!() };
    let cases = [
        (
            report(&[boot, a, c, end]),
            "2 tests; 3: this is frame 2 of its run, which lacks the 1 frame before it",
        ),
        (
            report(&[a, &b[..30], c, end]),
            "2 tests; 2: a frame was not read because it is cut short",
        ),
        (
            report(&[a, &b.replace("AAA", "ABA"), c, end]),
            "2 tests; 2: a frame was not read because its checksum",
        ),
        (
            report(&[a, &b.replace("XT1", "XT2"), c, end]),
            "2 tests; 2: a frame was not read because it is of version 2",
        ),
        (report(&[a, b, b, c, end]), "3 tests; 3: this frame repeats the one before it"),
        (report(&[a, b, c]), "3 tests; 3: a run stops after frame 2"),
        (report(&[a, b, boot, a, b, c, end]), "5 tests; 2: a run stops after frame 1"),
    ];
    for (found, expected) in cases {
        assert!(found.starts_with(expected), "{found}");
    }
    let newer = read(&[log.replace("XT1", "XT2").as_bytes()]).unwrap_err();
    assert!(newer.cause.contains("version 2") && newer.cure.contains("newer"), "{newer}");
}

#[test]
fn a_log_whose_frames_are_all_damaged_says_so() {
    let refusal = read(&[rows(1).replace("bGQg", "b#Qg").as_bytes()]).unwrap_err();
    assert!(refusal.cause.contains("4 frames are damaged") && refusal.line == Some(2), "{refusal}");
}

#[test]
fn boards_may_share_a_log_and_boots_may_share_names() {
    let (one, two) = (rows(1), rows(2));
    let mixed: String = one.lines().zip(two.lines()).map(|(a, b)| format!("{a}\n{b}\n")).collect();
    let (together, apart) =
        (read(&[mixed.as_bytes()]).unwrap(), read(&[one.as_bytes(), two.as_bytes()]).unwrap());
    assert_eq!((content(&together), warnings(&together)), (content(&apart), vec![]));

    let twice = read(&[one.repeat(2).as_bytes()]).unwrap();
    let crashed: BTreeSet<_> = twice
        .tests()
        .filter(|test| test.message.contains("crashed"))
        .map(|test| test.name)
        .collect();
    assert_eq!(crashed, ["test 1.2".into(), "test 1.2 (2)".into()].into());
}

#[test]
fn builds_are_never_mixed() {
    let other = rows(1);
    for files in [&[LOG.as_bytes(), other.as_bytes()][..], &[LOG.as_bytes(), other.as_bytes(), ELF]]
    {
        let refusal = read(files).unwrap_err();
        assert!(refusal.cause.contains("build 6275696c64203432 with 11 probes"), "{refusal}");
    }
    let flashed_again = read(&[(other + LOG).as_bytes(), ELF]).unwrap();
    assert_eq!(flashed_again.tests.len(), 22);
    assert!(
        matches!(warnings(&flashed_again)[..], [(2, cause)] if cause.starts_with("3 frames left out"))
    );
}

#[test]
fn the_board_s_notes_become_warnings() {
    let (memory, flags) = ([const { AtomicU32::new(0) }; memory_words(1)], [AtomicU8::new(0)]);
    let rig = Recorder::new(&memory, &flags, b"build 42").tally_only();
    let mut log = Vec::new();
    let sink = &mut |byte| log.push(byte);
    rig.start(sink).unwrap();
    for test in 0..=65_536 {
        rig.begin("").unwrap();
        rig.mark(usize::from(test == 0));
        assert_eq!(rig.end(Failed, sink).is_err(), test == 65_536);
    }
    rig.finish(sink).unwrap();
    let data = read(&[&log]).unwrap();
    assert_eq!(warnings(&data).len(), 3);
    for note in ["named no probe", "tally was full", "hit no probe"] {
        assert!(warnings(&data).iter().any(|(_, cause)| cause.contains(note)), "{note}");
    }
}

#[test]
fn a_flash_image_is_no_log() {
    let data = read(&[LOG.as_bytes(), &ELF[0x1000..0x6000]]).unwrap();
    assert!(memchr::memmem::find(&ELF[0x1000..0x6000], b"[XT1:").is_some());
    assert_eq!((data.inputs[1].format.as_deref(), data.kinds()), (None, vec![Kind::Probe]));
}

#[test]
fn an_elf_beside_other_coverage_is_passed_over() {
    let data = read(&[b"test,a.c:1,result\nsum,1,pass\nproduct,1,fail\n", ELF]).unwrap();
    assert_eq!((data.tests.len(), data.inputs[1].format.as_deref()), (2, None));
}

#[test]
fn a_damaged_elf_is_an_error_or_is_read_but_never_panics() {
    let mut refused = 0;
    for at in (0..64).chain((64..ELF.len()).step_by(401)) {
        let mut bytes = ELF.to_vec();
        bytes[at] ^= 0xff;
        refused += usize::from(read(&[LOG.as_bytes(), &bytes]).is_err());
    }
    assert!(refused > 0);
    assert!(
        read(&[LOG.as_bytes(), &ELF[..ELF.len() / 2]])
            .unwrap_err()
            .cause
            .contains("not a sound ELF")
    );
}
