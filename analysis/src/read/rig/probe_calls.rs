//! GCC's probes in an ELF, each of which is a call of one function.

use std::ops::Range;

use crosstab_core::rig::{riscv_calls, riscv_jump, thumb_calls};
use object::{Architecture, File, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

use super::section::{CODE, LINK, LOADED, unsound};
use crate::base::problem::{Problem, Result};

const CALLBACK: &str = "__sanitizer_cov_trace_pc";

/// The calls that the board numbers, in its order.
pub(super) fn numbered(elf: &File<'_>) -> Result<Vec<Range<u64>>> {
    let address = |name: &str| {
        let symbol = elf.symbol_by_name(name).map(|symbol| symbol.address());
        symbol.ok_or_else(|| Problem::new(format!("this ELF has no symbol {name}"), LINK))
    };
    let (callee, searched) = (address(CALLBACK)?, address(CODE[0])?..address(CODE[1])?);
    // Where there is no .text, the board searches constants too.
    let mut calls = calls_of(elf, &[callee as u32], &LOADED)?;
    calls.retain(|call| searched.contains(&call.start));
    Ok(calls)
}

/// The calls in all code. Those from far away, as from RAM, go through a linker's veneer.
pub(super) fn all(elf: &File<'_>) -> Result<Vec<Range<u64>>> {
    const MOST_VENEERS: usize = 16;
    let functions = elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
    let callees = functions.filter(|symbol| symbol.name().is_ok_and(|it| it.contains(CALLBACK)));
    let callees = Vec::from_iter(callees.map(|symbol| symbol.address() as u32).take(MOST_VENEERS));
    calls_of(elf, &callees, &[SectionKind::Text])
}

fn calls_of(elf: &File<'_>, callees: &[u32], kinds: &[SectionKind]) -> Result<Vec<Range<u64>>> {
    let mut calls = Vec::new();
    for section in elf.sections().filter(|section| kinds.contains(&section.kind())) {
        let (code, base) = (section.data().map_err(unsound)?, section.address() as u32);
        for &callee in callees {
            if elf.architecture() == Architecture::Riscv32 {
                let call = |next| (riscv_call(code, base, next, callee), next);
                calls.extend(riscv_calls(code, base, callee).map(call));
            } else {
                calls.extend(thumb_calls(code, base, callee).map(|it| (it.wrapping_sub(4), it)));
            }
        }
    }
    calls.sort_unstable();
    calls.dedup();
    Ok(calls.into_iter().map(|(call, next)| call.into()..next.into()).collect())
}

/// Where the call that returns to `next` begins. It has one of three sizes.
fn riscv_call(code: &[u8], base: u32, next: u32, callee: u32) -> u32 {
    let fits = |&size: &u32| {
        let start = next.wrapping_sub(size);
        let jump = code.get(start.wrapping_sub(base) as usize..).and_then(riscv_jump);
        jump == Some((size, callee.wrapping_sub(start) as i32, true))
    };
    next.wrapping_sub([8, 4].into_iter().find(fits).unwrap_or(2))
}
