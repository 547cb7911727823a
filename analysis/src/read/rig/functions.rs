//! The functions of a firmware in Thumb or RV32, by its symbols.

use std::collections::BTreeMap;

use object::{Architecture, File, Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::flow::{self, Flow};

pub(super) struct Function<'a> {
    /// Several, if it has aliases.
    pub names: Vec<&'a str>,
    pub code: &'a [u8],
}

/// By the address of their first instruction. There are none in code of another kind.
pub(super) fn of<'a>(elf: &File<'a>) -> BTreeMap<u64, Function<'a>> {
    let mut functions = BTreeMap::new();
    let is_known = matches!(elf.architecture(), Architecture::Arm | Architecture::Riscv32);
    for symbol in elf.symbols().filter(|symbol| is_known && symbol.kind() == SymbolKind::Text) {
        let start = symbol.address() & !1;
        let section = symbol.section_index().and_then(|index| elf.section_by_index(index).ok());
        let code = section.and_then(|section| section.data_range(start, symbol.size()).ok()?);
        let function = functions.entry(start).or_insert(Function { names: Vec::new(), code: &[] });
        function.names.extend(symbol.name());
        function.code =
            code.filter(|code| code.len() > function.code.len()).unwrap_or(function.code);
    }
    functions
}

impl Function<'_> {
    /// The bytes from each halfword on, with their offset. Data among the code hides nothing so.
    pub(super) fn halfwords(&self) -> impl Iterator<Item = (u64, &[u8])> {
        (0..self.code.len()).step_by(2).map(|at| (at as u64, &self.code[at..]))
    }

    /// Whether one of its instructions is a return.
    pub(super) fn returns(&self, elf: &File<'_>) -> bool {
        let decode =
            if elf.architecture() == Architecture::Arm { flow::thumb } else { flow::riscv };
        self.halfwords().any(|(_, code)| matches!(decode(code), Some((_, Flow::Leave))))
    }
}
