//! Tells the code that runs beside the tests: interrupt handlers, and an RTOS's kernel.
//!
//! Which of it a test hits depends on how long the test takes, and a failing test often takes
//! longest. A function belongs to an interrupt if only handlers lead to it, by the calls in the ELF.

use std::collections::{BTreeMap, BTreeSet};

use crosstab_core::rig::riscv_jump;
use object::{Architecture, File, Object, ObjectSection};

use super::dwarf::{Background, Probe};
use super::flow::{self, Flow};
use super::functions::{self, Function};
use super::section::LOADED;

/// The symbol with which a firmware asks for all its code to be ranked.
pub(super) const RANK_ALL: &str = "crosstab_rank_background";

/// A source file that has one of these functions is part of FreeRTOS.
const KERNEL: [&str; 8] = [
    "vTaskSwitchContext",
    "xQueueGenericSend",
    "vListInitialise",
    "xTimerCreateTimerTask",
    "xEventGroupSetBits",
    "xStreamBufferSend",
    "pxPortInitialiseStack",
    "pvPortMalloc",
];
/// What only time or a scheduler starts. A program may put these in a vector table in RAM.
const TIMED: [&str; 2] = ["SysTick_Handler", "PendSV_Handler"];
/// The same, though the kernel may also call them from a test's task, to catch up on ticks.
const HOOKS: [&str; 2] = ["vApplicationTickHook", "vApplicationIdleHook"];
/// The places of PendSV and SysTick in a Cortex-M's vector table.
const TIMED_VECTORS: [usize; 2] = [14, 15];

type Functions<'a> = BTreeMap<u64, Function<'a>>;

/// Marks the `probes`, which are at the `addresses`. If that would be all of them, it marks none.
pub(super) fn set_apart(elf: &File<'_>, addresses: &[u64], probes: &mut [Probe]) {
    if elf.symbol_by_name(RANK_ALL).is_some() {
        return;
    }
    let functions = functions::of(elf);
    let of_handlers = of_handlers(elf, &functions);
    let markers = probes.iter().flat_map(|probe| &probe.functions);
    let markers = markers.filter(|(_, name)| KERNEL.contains(&&**name));
    let kernel = BTreeSet::from_iter(markers.map(|(place, _)| place.file));
    for (probe, address) in probes.iter_mut().zip(addresses) {
        let is_kernel = probe.functions.iter().any(|(place, _)| kernel.contains(&place.file));
        let function = functions.range(..=address).next_back().map(|(start, _)| start);
        let handled = function.and_then(|start| of_handlers.get(start)).copied();
        probe.background = is_kernel.then_some(Background::Kernel).or(handled);
    }
    if probes.iter().all(|probe| probe.background.is_some() || probe.lines.is_empty()) {
        probes.iter_mut().for_each(|probe| probe.background = None);
    }
}

/// The functions that only handlers lead to. There are none if the tests themselves run in one.
fn of_handlers(elf: &File<'_>, functions: &Functions<'_>) -> BTreeMap<u64, Background> {
    let (mut handlers, mut roots) = pointed_to(elf, functions);
    handlers.retain(|start, _| !roots.contains(start));
    let is_arm = elf.architecture() == Architecture::Arm;
    for (&start, function) in functions {
        const MRET: [u8; 4] = 0x3020_0073u32.to_le_bytes();
        let is_named = |name: &&str| name.ends_with("_IRQHandler") && !name.starts_with("test");
        if function.names.iter().any(|name| TIMED.contains(name) || HOOKS.contains(name)) {
            handlers.insert(start, Background::Tick);
        } else if function.names.iter().any(is_named)
            || !is_arm && function.halfwords().any(|(_, code)| code.starts_with(&MRET))
        {
            handlers.entry(start).or_insert(Background::Interrupt);
        }
    }
    if handlers.is_empty() {
        return handlers;
    }
    let callees = |(&start, function)| (start, callees(is_arm, start, function, functions));
    let calls: BTreeMap<u64, Vec<u64>> = functions.iter().map(callees).collect();
    let called = BTreeSet::from_iter(calls.values().flatten());
    roots.extend(functions.keys().filter(|start| !called.contains(start)));
    let reached = |mut waiting: Vec<u64>| {
        let mut seen = BTreeSet::new();
        while let Some(start) = waiting.pop() {
            waiting.extend(calls.get(&start).filter(|_| seen.insert(start)).into_iter().flatten());
        }
        seen
    };
    let foreground = reached(roots.into_iter().filter(|it| !handlers.contains_key(it)).collect());
    let mut found = BTreeMap::new();
    for kind in [Background::Tick, Background::Interrupt] {
        let own = handlers.iter().filter(|&(_, &other)| other == kind).map(|(&start, _)| start);
        found.extend(reached(own.collect()).difference(&foreground).map(|&start| (start, kind)));
    }
    let begins_a_test = |name: &&str| {
        name.contains("crosstab") && (name.contains("begin") || name.contains("clear_hits"))
    };
    if found.keys().any(|start| functions[start].names.iter().any(begins_a_test)) {
        found.clear();
    }
    found
}

/// The handlers in a Cortex-M's vector table, and the functions whose address is taken elsewhere.
fn pointed_to(
    elf: &File<'_>,
    functions: &Functions<'_>,
) -> (BTreeMap<u64, Background>, BTreeSet<u64>) {
    let thumb_bit = u64::from(elf.architecture() == Architecture::Arm);
    let function = |word: u64| Some(word ^ thumb_bit).filter(|it| functions.contains_key(it));
    // The table of probes has the address of every function.
    let loaded = || {
        let sections = elf.sections().filter(|it| LOADED.contains(&it.kind()) && it.size() > 0);
        sections.filter(|section| section.name() != Ok("__sancov_pcs"))
    };
    let lowest = loaded().map(|section| section.address()).min();
    let (mut handlers, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for section in loaded() {
        let (base, data) = (section.address(), section.data().unwrap_or_default());
        let data = data.get(base.wrapping_neg() as usize % 4..).unwrap_or_default();
        let words = data.as_chunks().0.iter().map(|&word| u64::from(u32::from_le_bytes(word)));
        let reset = words.clone().nth(1).and_then(function).filter(|_| thumb_bit == 1);
        let mut is_table = reset.is_some_and(|it| lowest == Some(base) || it == elf.entry() & !1);
        for (at, word) in words.enumerate() {
            // The first 16 words have room for a checksum and the like.
            is_table &= !functions.contains_key(&base.wrapping_add(4 * at as u64))
                && (at < 16 || word == 0 || function(word).is_some());
            let Some(start) = function(word) else { continue };
            if !is_table || at < 2 {
                taken.insert(start);
            } else if TIMED_VECTORS.contains(&at) {
                handlers.insert(start, Background::Tick);
            } else {
                handlers.entry(start).or_insert(Background::Interrupt);
            }
        }
    }
    let all = functions.values().filter(|_| thumb_bit == 1).flat_map(Function::halfwords);
    let lows = BTreeSet::from_iter(all.filter_map(|(_, code)| flow::thumb_low_half(code)));
    taken.extend(functions.keys().filter(|&&start| lows.contains(&(start as u16 | 1))));
    (handlers, taken)
}

/// The other functions that this one calls or jumps to, but for the [`HOOKS`].
fn callees(is_arm: bool, start: u64, function: &Function<'_>, all: &Functions<'_>) -> Vec<u64> {
    let offset = |code| match is_arm {
        true => match flow::thumb(code)?.1 {
            Flow::Call(offset) | Flow::Branch { offset, always: true } => Some(offset + 4),
            _ => None,
        },
        false => riscv_jump(code).map(|(_, offset, _)| offset),
    };
    let target =
        |(at, code)| Some(start.wrapping_add(at).wrapping_add_signed(offset(code)?.into()));
    let is_hook = |callee: &Function<'_>| callee.names.iter().any(|name| HOOKS.contains(name));
    let is_callee = |at: &u64| *at != start && all.get(at).is_some_and(|callee| !is_hook(callee));
    function.halfwords().filter_map(target).filter(is_callee).collect()
}
