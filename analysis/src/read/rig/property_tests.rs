//! A failing run's log, in each form, after a bad serial line has done its worst.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU32};

use crosstab_core::Verdict::{Failed, Passed};
use crosstab_core::rig::{Recorder, memory_words};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::base::input::Input;
use crate::base::problem::{ProblemKind, Result};
use crate::model::Dataset;
use crate::read::ReadOptions;
use crate::why::Request;

const TESTS: usize = 5;
const PROBES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Rows,
    Tally,
    UnityRows,
    Unity,
    Ztest,
    Tap,
    Libtest,
}

const FORMS: [Form; 7] =
    [Form::Rows, Form::Tally, Form::UnityRows, Form::Unity, Form::Ztest, Form::Tap, Form::Libtest];

/// The log of a run in which just this test fails.
fn log(form: Form, failing: usize) -> String {
    let memory = [const { AtomicU32::new(0) }; memory_words(PROBES)];
    let flags = [const { AtomicU8::new(0) }; PROBES];
    let rig = Recorder::new(&memory, &flags, b"build 42");
    let rig = if form == Form::Tally { rig.tally_only() } else { rig };
    let has_run = matches!(form, Form::Rows | Form::Tally | Form::UnityRows);
    let mut log = String::from(match form {
        Form::Ztest => "Running TESTSUITE s\n",
        Form::Tap => "TAP version 13\n1..5\n",
        Form::Libtest => "running 5 tests\n",
        _ => "booting\n",
    });
    rig.start(&mut |_| ()).unwrap();
    for test in 0..TESTS {
        let (name, fails, mut frame) = (format!("case_{test}"), test == failing, String::new());
        let sink = &mut |byte| frame.push(char::from(byte));
        if has_run {
            rig.begin(&name).unwrap()
        } else {
            rig.clear_hits()
        }
        (test..PROBES).step_by(TESTS + test).chain([99]).for_each(|probe| rig.mark(probe));
        match has_run {
            true => rig.end(if fails { Failed } else { Passed }, sink).unwrap(),
            false => rig.send_hits(b"", sink).unwrap(),
        }
        let word = if fails { "FAIL" } else { "PASS" };
        log += &match form {
            Form::Rows | Form::Tally => frame,
            Form::UnityRows => format!("t.c:3:{name}:{word}\n{frame}"),
            Form::Unity if fails => format!("t.c:3:{name}:FAIL: Expected 1 Was 2{frame}"),
            Form::Unity => format!("{frame}t.c:3:{name}:PASS\n"),
            Form::Ztest => format!("START - {name}\n{frame} {word} - {name} in 0.001 seconds\n"),
            Form::Tap if fails => format!("{frame}not ok {} - {name}\n", test + 1),
            Form::Tap => format!("{frame}ok {} - {name}\n", test + 1),
            Form::Libtest => {
                format!("test {name} ... {frame}{}\n", if fails { "FAILED" } else { "ok" })
            }
        };
    }
    if has_run {
        rig.finish(&mut |byte| log.push(char::from(byte))).unwrap();
    }
    log + &match form {
        Form::Rows | Form::Tally => String::new(),
        Form::UnityRows | Form::Unity => "5 Tests 1 Failures 0 Ignored\nFAIL\n".into(),
        Form::Ztest => {
            "TESTSUITE s failed.\nSUITE FAIL -  80.00% [s]: pass = 4, fail = 1, skip = 0, \
                        total = 5\nPROJECT EXECUTION FAILED\n"
                .into()
        }
        Form::Tap => "# fail 1\n".into(),
        Form::Libtest => format!(
            "\nfailures:\n\n---- case_{failing} ----\nno\n\nfailures:\n    case_{failing}\n\n\
             test result: FAILED. 4 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out\n"
        ),
    }
}

/// What other tasks print.
const LOGGED: [&str; 6] = [
    "tick\n",
    "heartbeat 1207\r\n",
    "[00:00:01.250,000] <inf> main: battery [ok]\r\n",
    "\x1b[0;32mI (312) wifi: scanning\x1b[0m\n",
    "adc=512\nadc=513\n",
    "1042 ms: idle\n",
];

#[derive(Clone, Debug)]
enum Harm {
    Replace(u8),
    Insert(Vec<u8>),
    Delete(usize),
    CutStart,
    CutEnd,
    LoseLines(usize),
    RepeatLine,
}

fn harm() -> impl Strategy<Value = Harm> {
    prop_oneof![
        any::<u8>().prop_map(Harm::Replace),
        prop::collection::vec(any::<u8>(), 1..8).prop_map(Harm::Insert),
        select(&LOGGED).prop_map(|line| Harm::Insert(line.into())),
        (select(&LOGGED), 1usize..5).prop_map(|(line, end)| Harm::Insert(line[..end].into())),
        prop_oneof![1usize..6, 1usize..200].prop_map(Harm::Delete),
        Just(Harm::CutStart),
        Just(Harm::CutEnd),
        (1usize..5).prop_map(Harm::LoseLines),
        Just(Harm::RepeatLine),
    ]
}

fn apply(log: &mut Vec<u8>, harm: &Harm, at: usize) {
    let line = memchr::memrchr(b'\n', &log[..at]).map_or(0, |feed| feed + 1);
    let after = |lines: usize| {
        memchr::memchr_iter(b'\n', &log[at..]).nth(lines - 1).map_or(log.len(), |it| at + it + 1)
    };
    let (range, with) = match harm {
        Harm::Replace(byte) => (at..log.len().min(at + 1), vec![*byte]),
        Harm::Insert(bytes) => (at..at, bytes.clone()),
        Harm::Delete(bytes) => (at..log.len().min(at + bytes), vec![]),
        Harm::CutStart => (0..at, vec![]),
        Harm::CutEnd => (at..log.len(), vec![]),
        Harm::LoseLines(lines) => (line..after(*lines), vec![]),
        Harm::RepeatLine => (line..line, log[line..after(1)].into()),
    };
    log.splice(range, with);
}

/// Each probe's four counts, and whether there is a warning.
fn ranked(log: Vec<u8>) -> Result<(Vec<String>, bool)> {
    let data = Dataset::read(vec![Input::from_bytes("serial.log", log)], &ReadOptions::default())?;
    let report = Request::default().answer(&Arc::new(data))?.ranking;
    let counts = report
        .suspects
        .iter()
        .map(|it| format!("{} {:?}", it.element, [it.ef, it.ep, it.nf, it.np]));
    Ok((counts.collect(), report.warnings.iter().any(|it| it.kind != ProblemKind::Note)))
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn a_failing_log_is_never_green_and_never_miscounted_in_silence(
        form in select(&FORMS),
        failing in 0..TESTS,
        harms in prop::collection::vec((harm(), any::<Index>()), 1..5),
    ) {
        let mut log = log(form, failing).into_bytes();
        let (right, has_warning) = ranked(log.clone()).unwrap();
        prop_assert!(!has_warning);
        for (harm, at) in &harms {
            let at = at.index(log.len() + 1);
            apply(&mut log, harm, at);
        }
        let text = String::from_utf8_lossy(&log).into_owned();
        // ztest's summary is optional, and nothing else shows that all of a passing test is lost.
        let may_lack_passes = form == Form::Ztest && !text.contains("pass = 4, fail = 1, skip = ");
        match ranked(log) {
            Ok((counts, has_warning)) => {
                prop_assert!(counts == right || has_warning || may_lack_passes, "{text}");
            }
            Err(refusal) => prop_assert_ne!(refusal.kind, ProblemKind::NoFailure, "{}", text),
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn a_task_that_logs_in_the_middle_of_frames_costs_nothing(
        form in select(&FORMS),
        line in select(&LOGGED),
        places in prop::collection::vec(any::<Index>(), 1..12),
        stamp in select(&["", "3: ", "[12:00:05.123] "]),
    ) {
        let whole = log(form, 2);
        let frames = whole.match_indices("[XT1:").map(|(at, _)| at + 1..=at + whole[at..].find(']').unwrap());
        let inside = Vec::from_iter(frames.flatten());
        let mut places = Vec::from_iter(places.iter().map(|place| *place.get(&inside)));
        places.sort_unstable();
        let mut log = whole.clone();
        places.iter().rev().for_each(|&at| log.insert_str(at, line));
        // libtest's lines are read only with no stamp.
        let stamp = if form == Form::Libtest { "" } else { stamp };
        let log: String = log.split_inclusive('\n').map(|line| format!("{stamp}{line}")).collect();
        prop_assert!(ranked(log.clone().into()) == ranked(whole.into()), "{log}");
    }
}
