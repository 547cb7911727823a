//! The recorder as firmware uses it. A reset is a second `start` over the same memory.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicU32};
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::*;

use super::*;
use crate::Verdict::{Failed, Passed};
use crate::{Counts, Formula, Tally, Verdict};

struct Board {
    memory: Vec<AtomicU32>,
    flags: Vec<AtomicU8>,
}

impl Board {
    /// RAM holds noise at power-on.
    fn new(probes: usize) -> Self {
        let noise = |at: usize| (at as u32 + 1).wrapping_mul(0x9e37_79b9);
        Self {
            memory: (0..memory_words(probes)).map(|at| noise(at).into()).collect(),
            flags: (0..probes).map(|at| (noise(at) as u8).into()).collect(),
        }
    }

    fn rig(&self) -> Recorder<'_> {
        Recorder::new(&self.memory, &self.flags, b"build 42")
    }
}

fn printed<T>(act: impl FnOnce(Sink<'_>) -> Result<T, Error>) -> (T, String) {
    let mut text = String::new();
    let result = act(&mut |byte| text.push(byte.into())).unwrap();
    (result, text)
}

fn started(rig: Recorder<'_>) -> Recorder<'_> {
    assert_eq!(printed(|sink| rig.start(sink)), (Boot::Fresh, String::new()));
    rig
}

fn run(rig: Recorder<'_>, name: &str, hits: &[usize], verdict: Verdict) -> String {
    rig.begin(name).unwrap();
    hits.iter().for_each(|&probe| rig.mark(probe));
    printed(|sink| rig.end(verdict, sink)).1
}

/// The bytes of the first frame, decoded a bit at a time.
fn decoded(text: &str) -> Vec<u8> {
    let digits: Vec<char> =
        ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['+', '/']).collect();
    let body = text.strip_prefix("[XT1:").unwrap().split_once("]\r\n").unwrap().0;
    let bits: String = body
        .chars()
        .map(|c| format!("{:06b}", digits.iter().position(|&d| d == c).unwrap()))
        .collect();
    (0..bits.len() / 8).map(|at| u8::from_str_radix(&bits[8 * at..][..8], 2).unwrap()).collect()
}

fn ran(rig: Recorder<'_>, probe: usize) -> (u32, u32) {
    let Counts { ef, ep, .. } = rig.counts(probe).unwrap();
    (ef, ep)
}

/// The expected lines were worked out with Python's `struct`, `zlib` and `base64`.
#[test]
fn frames_are_as_specified() {
    let board = Board::new(10);
    let rig = started(board.rig().board(7));
    assert_eq!(
        run(rig, "crc", &[0, 2, 9], Failed),
        "[XT1:AgAAYnVpbGQgNDIKAAAABwAAAAAAAAAFAmNyY6R1zAM]\r\n"
    );
    assert_eq!(
        printed(|sink| rig.finish(sink)).1,
        "[XT1:BQAAYnVpbGQgNDIKAAAABwAAAAEAAAC0wJBb]\r\n"
    );

    let board = Board::new(2);
    let rig = started(board.rig().board(7).tally_only());
    assert_eq!(run(rig, "a", &[0, 1], Failed) + &run(rig, "b", &[1], Passed), "");
    let text = printed(|sink| rig.finish(sink)).1;
    assert_eq!(
        text.lines().next(),
        Some("[XT1:BAAAYnVpbGQgNDICAAAABwAAAAAAAAABAAEAAQAAAAEAAQDKFKk2]")
    );
    assert_eq!(text.lines().count(), 2);
}

#[test]
fn a_frame_with_a_right_checksum_must_still_make_sense() {
    let parse = |kind: u8, probes: u8, count: u32, body: &[u8]| {
        let mut bytes =
            [&[kind, probes, 0][..], &[0; 8], &count.to_le_bytes(), &[0; 8], body].concat();
        bytes.extend(crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&bytes).to_le_bytes());
        Frame::parse(&bytes).err()
    };
    assert_eq!(parse(1, 0, 3, &[0b111]), None);
    assert_eq!(parse(4, 0, 1, &[1, 0, 0, 0, 1, 0, 0, 0]), None);
    assert_eq!([parse(9, 0, 3, &[]), parse(5, 9, 3, &[])], [Some(FrameError::Kind); 2]);
    let unsound = [
        parse(1, 0, 3, &[0b1000]),
        parse(1, 0, u32::MAX, &[0]),
        parse(1, 0, 0, &[]),
        parse(4, 0, 1, &[1, 0, 0, 0, 2, 0, 0, 0]),
        parse(4, 0, 2, &[0; 8]),
        parse(5, 0, 3, &[0]),
    ];
    assert_eq!(unsound, [Some(FrameError::Content); 6]);
    assert_eq!(Frame::parse(&[1, 2]), Err(FrameError::Checksum));
}

#[test]
fn the_capacity_and_the_order_of_calls_are_checked() {
    let (board, sink) = (Board::new(33), &mut |_| ());
    let short = Recorder::new(&board.memory[1..], &board.flags, &[0; 8]);
    let mut text = String::new();
    let refused = short.start(&mut |byte| text.push(byte.into()));
    assert_eq!(refused, Err(Error::Capacity { probes: 33 }));
    assert_eq!(text, "crosstab: raise the capacity to 33\r\n");
    assert_eq!(Recorder::new(&board.memory, &[], &[0; 8]).start(sink), Err(Error::NoProbes));

    assert_eq!(board.rig().begin(""), Err(Error::Order));
    let rig = started(board.rig());
    assert_eq!([rig.end(Passed, sink), rig.skip()], [Err(Error::Order); 2]);
    rig.begin("").unwrap();
    assert_eq!([rig.begin(""), rig.finish(sink)], [Err(Error::Order); 2]);
    rig.mark(0);
    rig.skip().unwrap();
    rig.finish(sink).unwrap();
    assert_eq!([rig.begin(""), rig.finish(sink)], [Err(Error::Order); 2]);
    assert_eq!((rig.tests(), rig.counts(0)), (Ok(1), Ok(Counts::default())));
    assert_eq!(started(rig).tests(), Ok(0));
}

#[test]
fn hits_outside_a_test_do_not_count() {
    let board = Board::new(3);
    let rig = started(board.rig());
    rig.mark(0);
    rig.begin("").unwrap();
    rig.mark(1);
    // A serial driver that has probes.
    rig.end(Passed, &mut |_| rig.mark(2)).unwrap();
    assert_eq!([0, 1, 2].map(|probe| ran(rig, probe)), [(0, 0), (0, 1), (0, 0)]);
}

#[test]
fn a_reset_in_a_test_fails_it_and_keeps_its_hits() {
    for has_handler in [false, true] {
        let board = Board::new(3);
        let rig = started(board.rig());
        run(rig, "first", &[0], Passed);
        assert_eq!(printed(|sink| rig.start(sink)), (Boot::Resumed, String::new()));
        rig.begin(&"long ".repeat(20)).unwrap();
        rig.mark(1);
        if has_handler {
            rig.freeze();
            rig.mark(2);
        }
        let (boot, text) = printed(|sink| rig.start(sink));
        assert_eq!((boot, rig.tests(), ran(rig, 1)), (Boot::Crashed, Ok(2), (1, 0)));
        let (bytes, name) = (decoded(&text), "long ".repeat(20));
        let row =
            Body::Row { ending: Ending::Crashed, hits: &[0b010], name: &name.as_bytes()[..64] };
        assert_eq!(Frame::parse(&bytes).map(|frame| (frame.number, frame.body)), Ok((1, row)));
    }
}

#[test]
fn a_row_that_a_reset_cut_is_sent_again_and_counted_once() {
    let (board, other) = (Board::new(3), Board::new(3));
    let rig = started(board.rig());
    rig.begin("slow").unwrap();
    rig.mark(1);
    let reset = &mut |_| std::panic::resume_unwind(Box::new(()));
    catch_unwind(AssertUnwindSafe(|| rig.end(Passed, reset))).unwrap_err();
    let whole = run(started(other.rig()), "slow", &[1], Passed);
    assert_eq!(printed(|sink| rig.start(sink)), (Boot::Resumed, whole));
    assert_eq!(ran(rig, 1), (0, 1));
}

#[test]
fn another_build_does_not_take_up_the_run() {
    let board = Board::new(3);
    started(board.rig()).begin("").unwrap();
    let flashed = started(Recorder::new(&board.memory, &board.flags, b"build 43"));
    flashed.begin("").unwrap();
    flashed.forget();
    started(flashed);
}

#[test]
fn overwritten_memory_is_never_ranked() {
    let sink = &mut |_| ();
    let mut refused = 0;
    for word in 0..memory_words(40) {
        let board = Board::new(40);
        let rig = started(board.rig());
        run(rig, "a", &[1, 39], Failed);
        run(rig, "b", &[1], Passed);
        let sound = printed(|sink| rig.print_top(&mut [0; 40], sink)).1;
        board.memory[word].fetch_xor(1 << (word % 32), Relaxed);
        if rig.print_top(&mut [0; 40], sink).is_err() {
            refused += 1;
        } else {
            assert_eq!(printed(|sink| rig.print_top(&mut [0; 40], sink)).1, sound);
        }
    }
    // All but the stray mark and the two words of the row, which is already out.
    assert_eq!(refused, memory_words(40) - 3);

    let board = Board::new(3);
    started(board.rig()).begin("").unwrap();
    board.memory[2].store(99, Relaxed);
    assert_eq!(board.rig().start(sink), Ok(Boot::Lost));
}

#[test]
fn the_host_is_told_what_the_tally_leaves_out() {
    let (board, sink) = (Board::new(1), &mut |_| ());
    let rig = started(board.rig().tally_only());
    run(rig, "hits nothing", &[7], Failed);
    for _ in 0..u16::MAX {
        run(rig, "", &[0], Passed);
    }
    rig.begin("").unwrap();
    assert_eq!(rig.end(Passed, sink), Err(Error::Full));
    assert_eq!(rig.counts(0), Ok(Counts { ef: 0, ep: 65_535, nf: 0, np: 0 }));
    let notes = Frame::parse(&decoded(&printed(|sink| rig.finish(sink)).1)).unwrap().notes;
    assert!(notes.stray_hit() && notes.full() && notes.empty_failure());
}

#[test]
fn the_ranking_shows_ties_and_those_cut_off() {
    let board = Board::new(5);
    let rig = started(board.rig());
    run(rig, "", &[0, 1, 2, 3], Passed);
    let top = || printed(|sink| rig.print_top(&mut [0; 3], sink)).1;
    assert_eq!(top(), "crosstab: failed 0 passed 1 probes 5\r\n");
    run(rig, "", &[0, 1, 2, 3, 4], Failed);
    let expected = "crosstab: failed 1 passed 1 probes 5\r\n\
                    crosstab: rank 1 probe 4 ef 1 ep 0 nf 0 np 1\r\n\
                    crosstab: rank 2 probe 0 ef 1 ep 1 nf 0 np 0\r\n\
                    crosstab: rank 2 probe 1 ef 1 ep 1 nf 0 np 0\r\n\
                    crosstab: also tied with the last 2\r\n";
    assert_eq!(top(), expected);

    run(rig, "", &[0], Failed);
    let first = |formula| {
        let mut slots = [0];
        printed(|sink| rig.print_top_by(formula, &mut slots, sink));
        slots[0]
    };
    assert_eq!([Formula::Crosstab, Formula::Ochiai].map(first), [4, 0]);
}

#[test]
fn the_totals_survive_a_crash_and_count_what_the_tally_leaves_out() {
    let (board, sink) = (Board::new(3), &mut |_| ());
    let rig = started(board.rig());
    let totals = || rig.totals().map(|all| [all.passed, all.failed, all.skipped]);
    run(rig, "passes", &[0], Passed);
    run(rig, "fails and hits nothing", &[], Failed);
    rig.begin("is skipped").and_then(|()| rig.skip()).unwrap();
    rig.begin("hangs").unwrap();
    assert_eq!(totals(), Ok([1, 1, 1]));
    assert_eq!(rig.start(sink), Ok(Boot::Crashed));

    rig.begin("faults").unwrap();
    rig.mark(2);
    let bytes = decoded(&printed(|sink| rig.crash(sink)).1);
    let row = Body::Row { ending: Ending::Crashed, hits: &[0b100], name: b"faults" };
    assert_eq!(Frame::parse(&bytes).unwrap().body, row);
    assert_eq!((rig.crash(sink), rig.start(sink)), (Err(Error::Order), Ok(Boot::Resumed)));
    rig.finish(sink).unwrap();
    assert_eq!((totals(), rig.counts(2).map(Counts::failed)), (Ok([1, 3, 1]), Ok(1)));
}

#[test]
fn narrow_counters_hold_255_tests_of_each_verdict_and_send_the_same_tally() {
    assert!(4 * Counters::for_tests(255).memory_words(2048) <= 5 << 10);
    let tally = |counters: Counters| {
        let board = Board::new(3);
        let memory = &board.memory[..counters.memory_words(3)];
        let rig = Recorder::new(memory, &board.flags, b"build 42").counters(counters);
        let rig = started(rig.tally_only());
        for test in 0..255 {
            run(rig, "", &[0, 1], Failed);
            run(rig, "", &[0, 1 + test % 2], Passed);
        }
        assert_eq!([0, 1, 2].map(|probe| ran(rig, probe)), [(255, 255), (255, 128), (0, 127)]);
        printed(|sink| rig.finish(sink)).1
    };
    assert_eq!(tally(Counters::Narrow), tally(Counters::Wide));

    let board = Board::new(1);
    let rig = started(board.rig().counters(Counters::Narrow));
    (0..255).for_each(|_| drop(run(rig, "", &[0], Failed)));
    rig.begin("").unwrap();
    rig.mark(0);
    assert_eq!(rig.end(Failed, &mut |_| ()), Err(Error::Full));
    assert_eq!((ran(rig, 0), rig.totals().map(|totals| totals.failed)), ((255, 0), Ok(256)));
}

#[test]
fn with_no_counters_the_rows_are_the_same_and_nothing_is_ranked() {
    let (board, other) = (Board::new(40), Board::new(40));
    let memory = &board.memory[..Counters::None.memory_words(40)];
    let rig = started(Recorder::new(memory, &board.flags, b"build 42").counters(Counters::None));
    assert_eq!(run(rig, "a", &[1, 39], Failed), run(started(other.rig()), "a", &[1, 39], Failed));
    assert_eq!(rig.print_top(&mut [0], &mut |_| ()), Err(Error::NoTally));
}

/// The expected line was worked out as in `frames_are_as_specified`.
#[test]
fn hits_alone_need_no_memory_and_no_start() {
    let board = Board::new(10);
    let rig = Recorder::new(&[], &board.flags, b"build 42").board(7);
    rig.clear_hits();
    [0, 2, 9].into_iter().for_each(|probe| rig.mark(probe));
    let text = printed(|sink| rig.send_hits(b"crc", sink)).1;
    assert_eq!(text, "[XT1:BgAAYnVpbGQgNDIKAAAABwAAAAAAAAAFAmNyY9CBGwU]\r\n");
    let body = Body::Hits { hits: &[5, 2], name: b"crc" };
    assert_eq!(Frame::parse(&decoded(&text)).unwrap().body, body);
}

#[test]
fn hits_are_sent_once() {
    let board = Board::new(3);
    board.rig().clear_hits();
    board.rig().mark(1);
    for hits in [[0b010], [0]] {
        let bytes = decoded(&printed(|sink| board.rig().send_hits(b"", sink)).1);
        assert_eq!(Frame::parse(&bytes).unwrap().body, Body::Hits { hits: &hits, name: b"" });
    }
}

#[test]
fn addresses_follow_the_name_of_the_test_that_hit_them() {
    let (board, list) = (Board::new(3), [7, 7, 7].map(AtomicU32::new));
    let rig = started(board.rig().addresses(&list));
    rig.begin("far").unwrap();
    let noted = [0x2000_0005, 0x2000_0005, 0x11, 0x13].map(|it| note_address(&list, it));
    assert_eq!(noted, [true, true, true, false]);
    let bytes = decoded(&printed(|sink| rig.end(Failed, sink)).1);
    let frame = Frame::parse(&bytes).unwrap();
    assert_eq!(frame.body, Body::Row { ending: Ending::Failed, hits: &[0], name: b"far" });
    assert_eq!(frame.addresses, [[5, 0, 0, 0x20], [0x11, 0, 0, 0]]);
    assert!(Frame::parse(&decoded(&run(rig, "near", &[0], Passed))).unwrap().addresses.is_empty());
}

/// The hash is FNV-1a's published value for this text.
#[test]
fn an_identity_is_a_hash_and_a_length() {
    assert_eq!(code_identity(b"foobar"), [0x68, 0xf9, 0x9c, 0xbf, 6, 0, 0, 0]);
}

#[test]
fn a_place_is_recorded_as_specified() {
    let expected = [&b"a.rs\0"[..], &300u32.to_ne_bytes(), &7u32.to_ne_bytes()].concat();
    assert_eq!(place::<13>(7, 300, "a.rs")[..], expected);
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn the_recorder_counts_as_a_tally_does(
        probes in 1usize..100,
        most_tests in 254usize..258,
        tests in prop::collection::vec((any::<bool>(), prop::collection::vec(0usize..100, 1..60)), 0..20),
    ) {
        let board = Board::new(probes);
        let rig = started(board.rig().counters(Counters::for_tests(most_tests)));
        let mut counters = vec![0u16; 2 * probes];
        let mut tally = Tally::new(&mut counters, probes).unwrap();
        for (passed, hits) in tests {
            let verdict = if passed { Passed } else { Failed };
            let hits: Vec<usize> = hits.iter().map(|hit| hit % probes).collect();
            let bytes = decoded(&run(rig, "", &hits, verdict));
            let Body::Row { hits: sent, .. } = Frame::parse(&bytes).unwrap().body else { panic!() };
            let mut words = [0u32; 4];
            for probe in 0..probes {
                prop_assert_eq!(sent[probe / 8] >> (probe % 8) & 1 == 1, hits.contains(&probe));
                words[probe / 32] |= u32::from(hits.contains(&probe)) << (probe % 32);
            }
            tally.add(&crate::Row::from_slice(&words)[..probes], verdict).unwrap();
        }
        for probe in 0..=probes {
            prop_assert_eq!(rig.counts(probe), Ok(tally.counts(probe)));
        }
    }
}
