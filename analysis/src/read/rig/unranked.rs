//! Tells of the code that a board's tests ran and the ranking lacks.

use std::collections::{BTreeMap, BTreeSet};

use crosstab_core::rig::Origin;

use super::background::RANK_ALL;
use super::dwarf::{Background, Probe};
use super::elf::Firmware;
use super::log::{Content, Entry, STRAYED};
use crate::base::codes::Code;
use crate::base::problem::{Problem, ProblemKind, listed};
use crate::model::Verdict;

/// The probes of interrupts and the kernel that tests have hit.
pub(super) struct Unranked<'a> {
    firmwares: &'a [Firmware<'a>],
    /// By build and number, each with whether any failing and any passing test hit it.
    hit: BTreeMap<(Origin, u32), (&'a Probe, [bool; 2])>,
}

impl<'a> Unranked<'a> {
    pub(super) fn new(firmwares: &'a [Firmware<'a>]) -> Self {
        Self { firmwares, hit: BTreeMap::new() }
    }

    /// Takes the frame of a test that had this verdict.
    pub(super) fn count(&mut self, entry: &Entry, verdict: Verdict) {
        let firmware = self.firmwares.iter().find(|firmware| firmware.origin == entry.origin);
        let (Some(firmware), Content::Row { probes, .. } | Content::Hits { probes, .. }) =
            (firmware, &entry.content)
        else {
            return;
        };
        for number in probes.ids() {
            let probe = &firmware.probes[number as usize];
            if probe.background.is_some() {
                let (_, by) = self.hit.entry((entry.origin, number)).or_insert((probe, [false; 2]));
                *by = [by[0] || verdict == Verdict::Failed, by[1] || verdict == Verdict::Passed];
            }
        }
    }

    /// A note, or a warning if a device's interrupt went another way in failing tests.
    pub(super) fn problem(&self) -> Option<Problem> {
        let of_failures = || self.hit.values().filter(|(_, [failing, _])| *failing);
        let cure = format!("To rank such code too, link with -Wl,--defsym={RANK_ALL}=1.");
        let is_suspect = |(probe, [_, passing]): &&(&Probe, [bool; 2])| {
            probe.background == Some(Background::Interrupt) && !passing
        };
        let suspects = names(of_failures().filter(is_suspect).map(|(probe, _)| *probe));
        if !suspects.is_empty() {
            let cause = format!(
                "only failing tests ran some lines of these functions, which are not ranked because \
                 only interrupts call them: {}",
                listed(suspects)
            );
            let mut warning = Problem::coded(Code::UnrankedHits, cause);
            warning.cure += &format!(" {cure}");
            return Some(warning);
        }
        let (kernel, handlers): (Vec<&Probe>, _) = of_failures()
            .map(|(probe, _)| *probe)
            .partition(|probe| probe.background == Some(Background::Kernel));
        let handlers = names(handlers.into_iter());
        let parts = [
            (!kernel.is_empty()).then(|| "the RTOS's kernel".to_owned()),
            (!handlers.is_empty()).then(|| listed(handlers)),
        ];
        let parts = Vec::from_iter(parts.into_iter().flatten()).join(" and ");
        let cause = format!("interrupts and background code are not ranked: {parts}");
        (!parts.is_empty()).then(|| Problem::new(cause, cure).of_kind(ProblemKind::Note))
    }

    /// Says where the hits that a board has dropped are likely to have been.
    pub(super) fn place_dropped_hits(&self, warning: &mut Problem) {
        let unnumbered = self.firmwares.iter().flat_map(|firmware| &firmware.unnumbered);
        let functions = names(unnumbered.map(|(_, probe)| probe));
        if warning.code == Some(Code::UnrankedHits) && !functions.is_empty() {
            warning.cause += &format!("; these functions lie outside .text: {}", listed(functions));
        }
    }
}

/// The warning for a frame with an address at which no probe is known.
pub(super) fn unknown_address(entry: &Entry, address: u32) -> Problem {
    let cause =
        format!("a test hit a probe at {address:#x}, which no ELF shows, so it is left out");
    let mut warning = Problem::new(cause, STRAYED).at(entry.line);
    warning.code = Some(Code::UnrankedHits);
    warning
}

fn names<'a>(probes: impl Iterator<Item = &'a Probe>) -> BTreeSet<&'a str> {
    probes.flat_map(|probe| &probe.functions).map(|(_, name)| &**name).collect()
}
