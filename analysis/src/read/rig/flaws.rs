//! What is wrong with a firmware whatever its log says.

use object::{File, Object};

use super::{elf, functions, probe_calls};
use crate::base::input::Input;
use crate::base::problem::{Problem, Result, listed};

/// Checks that an ELF can record its tests.
///
/// # Errors
/// If it has no probes, or has one that breaks the function that it is in.
pub fn check_firmware(input: &Input) -> Result<()> {
    let bytes = input.bytes()?;
    // Whatever else is amiss is told when a log is read with it.
    let Some(elf) = File::parse(&*bytes).ok().filter(|elf| elf.symbols().next().is_some()) else {
        return Ok(());
    };
    let calls = probe_calls::all(&elf).map_err(|problem| input.blame(problem))?;
    let has_places = elf.section_by_name(".crosstab_places").is_some();
    let is_marked = has_places || elf.symbol_by_name("crosstab_mark").is_some();
    if calls.is_empty() && elf::table(&elf).is_ok_and(|table| table.is_empty()) && !is_marked {
        return Err(input.blame(Problem::new(
            "this ELF has no probes",
            "Compile the code under test with the probe flags. Add -fno-lto if the build has \
             -flto, with which GCC puts in no probes, and leave out -mlong-calls.",
        )));
    }
    // Any other function saves its return address before its first call. A `.cold` part is no function.
    let functions = functions::of(&elf);
    let entered = calls.iter().filter_map(|call| functions.get(&call.start));
    let naked = entered.filter(|function| function.returns(&elf)).filter_map(|it| it.names.first());
    let naked = Vec::from_iter(naked.filter(|name| !name.contains(".cold")));
    if naked.is_empty() {
        return Ok(());
    }
    Err(input.blame(Problem::new(
        format!(
            "a probe overwrites the return address of these naked functions, which hangs the board: {}",
            listed(naked)
        ),
        "Compile their files, such as an RTOS's port, without probes. Or, from GCC 12 on, give \
         each the attribute no_sanitize_coverage.",
    )))
}
