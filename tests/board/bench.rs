//! What `crosstab why --elf` answered under `tests/board/bench/run`, which has checked its status.

use crate::harnesses::{answer, has_no_warning, output, tests};

/// The planted line is among the first, and no other is run by the failing test alone.
fn blames_planted(run: &str) {
    let answer = answer(run);
    let suspects = answer["suspects"].as_array().unwrap();
    let own = Vec::from_iter(suspects.iter().filter(|it| it["ef"] == 1 && it["ep"] == 0));
    let [planted] = own[..] else { panic!("{run}: {answer}") };
    assert!(planted["text"].as_str().unwrap().contains("PLANTED BUG"), "{run}: {answer}");
    assert!(planted["rank"].as_u64().unwrap() <= 2, "{run}: {answer}");
}

fn ranks(run: &str, text: &str) -> bool {
    answer(run)["suspects"].to_string().contains(text)
}

fn says(run: &str, text: &str) {
    assert!(output(run).contains(text), "{run}: {}", output(run));
}

fn is_weak(run: &str) -> bool {
    answer(run)["causes"][0]["confidence"]["level"] == "weak"
}

#[test]
fn tap_gives_the_verdicts_and_a_function_may_run_from_ram() {
    for run in ["bench-plain", "bench-ram"] {
        assert_eq!(tests(run), [1, 3, 0]);
        blames_planted(run);
        has_no_warning(run);
    }
}

#[test]
fn hits_that_the_board_has_no_room_for_are_placed_and_weaken_the_evidence() {
    says("bench-ram-full", "these functions lie outside .text: \"page_of\"");
    assert!(is_weak("bench-ram-full"));
}

#[test]
fn an_interrupt_is_not_the_test() {
    for run in ["bench-tick", "bench-tick-clang", "bench-device"] {
        blames_planted(run);
        assert!(!ranks(run, "ticks++"), "{run}");
        says(run, "\"count_tick\", \"on_interrupt\"");
    }
    has_no_warning("bench-tick");
    says("bench-device", "only failing tests ran some lines");
    assert!(is_weak("bench-device") && ranks("bench-device-ranked", "ticks++"));
}

#[test]
fn firmware_that_cannot_record_is_refused_with_the_cause() {
    says("bench-naked", "naked functions, which hangs the board: \"barrier\"");
    says("rtos-port", "\"xPortPendSVHandler\"");
    says("bench-lto", "this ELF has no probes");
}

#[test]
fn unity_is_not_ranked_and_gives_whole_names() {
    assert!(ranks("bench-unity", "PLANTED BUG") && !ranks("bench-unity", "unity.c"));
    let name = &answer("bench-unity")["causes"][0]["tests"][0]["name"];
    assert!(name.as_str().unwrap().ends_with("an_address_in_the_third"), "{name}");
    has_no_warning("bench-unity");
}

#[test]
fn under_an_rtos_a_hang_is_ranked_and_a_task_that_logs_costs_nothing() {
    assert_eq!(tests("rtos-unlocked"), [1, 6, 0]);
    blames_planted("rtos-unlocked");
    assert!(!ranks("rtos-unlocked", "tasks.c") && !ranks("rtos-unlocked", "uptime.c"));
    says("rtos-unlocked", "which could be mended");
    assert!(!output("rtos-example").contains("mended"), "the example has a lock");
    for run in ["rtos-example", "rtos-unlocked"] {
        says(run, "the tests are over, so qemu-system-arm was stopped");
        assert!(!output(run).lines().any(|line| line.starts_with("warning")), "{}", output(run));
    }
    says("rtos-example", "PLANTED BUG");
}
