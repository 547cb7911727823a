//! One of several separate faults, known by its failing tests and not by its place in a list.

use crosstab_analysis::locate::Faults;

/// Any of them that still fails keeps the choice alive, and a link must stay short.
const MOST_NAMED: usize = 16;

/// FNV-1a, which stays the same from one release to the next.
pub(super) fn digest(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// What a [`View`](super::View) calls the fault with these failing tests.
pub(super) fn id(tests: &[String]) -> String {
    let digests = tests.iter().take(MOST_NAMED).map(|test| format!("{:08x}", digest(test)));
    digests.collect::<Vec<_>>().join(".")
}

/// Whether the id names this test.
pub(super) fn names(id: &str, test: &str) -> bool {
    let own = digest(test);
    id.split('.').any(|part| u32::from_str_radix(part, 16) == Ok(own))
}

/// The index of the group with the most of the id's tests, if any has one.
pub(super) fn find(faults: &Faults, id: &str) -> Option<usize> {
    let shared =
        |at: &usize| faults.groups[*at].tests.iter().filter(|test| names(id, test)).count();
    (0..faults.groups.len()).rev().max_by_key(shared).filter(|at| shared(at) > 0)
}
