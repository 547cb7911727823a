//! Looks into a program's file, without reading all of it.

use std::fs::File;
use std::path::Path;

use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, ReadCache};

/// The sections with a program's strings and the names that it imports, in ELF and in Mach-O.
const TEXTS: [&str; 4] = [".dynstr", ".rodata", "__cstring", "__const"];

fn with_program<T>(
    path: &Path,
    look: impl FnOnce(&object::File<&ReadCache<File>>) -> T,
) -> Option<T> {
    // Opening a pipe would wait for a writer.
    let cache = ReadCache::new(File::open(Some(path).filter(|path| path.is_file())?).ok()?);
    let file = object::File::parse(&cache).ok()?;
    (file.kind() != ObjectKind::Relocatable).then(|| look(&file))
}

/// The place in `texts` of the first that the program holds. Nothing, if the file is no program
/// that we can read.
pub(crate) fn first_text(path: &Path, texts: &[&str]) -> Option<Option<usize>> {
    with_program(path, |file| {
        let sections = TEXTS.iter().filter_map(|name| file.section_by_name(name)?.data().ok());
        let sections: Vec<_> = sections.collect();
        let holds = |text: &&str| {
            sections.iter().any(|bytes| memchr::memmem::find(bytes, text.as_bytes()).is_some())
        };
        texts.iter().position(holds)
    })
}

/// The text that the program holds under this symbol, unless it is empty.
pub(super) fn text_of_symbol(path: &Path, name: &str) -> Option<String> {
    with_program(path, |file| {
        let symbol = file.symbol_by_name(name)?;
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        let bytes = section.data_range(symbol.address(), symbol.size()).ok()??;
        let text = String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned();
        Some(text).filter(|text| !text.is_empty())
    })?
}
