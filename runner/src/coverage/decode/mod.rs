//! Decodes the raw counters of gcov and LLVM, from bytes alone: it opens no file and starts no
//! process. The two functions here do a whole decoding at once, for the fuzzer.

pub(crate) mod bytes;
pub(crate) mod covmap;
pub(crate) mod flow;
pub(crate) mod gcno;
pub(crate) mod profraw;
pub(crate) mod regions;

use std::path::Path;

use crosstab_analysis::Coverage;

pub(crate) use self::bytes::Source;

/// What a `.gcno` file and its `.gcda` file say ran, unless one is unreadable.
pub fn gcov(notes: &[u8], counters: &[u8]) -> Option<Coverage> {
    let mut coverage = Coverage::default();
    let unit = flow::Unit::new(gcno::notes(notes).ok()?, |name| Some(name.into()), &mut coverage);
    unit.ok()?.add(&gcno::counters(counters).ok()?, &mut coverage).ok()?;
    Some(coverage)
}

/// What a raw profile says ran, given a program's sections `__llvm_covmap`, `__llvm_covfun` and
/// `__llvm_prf_names`, unless one is unreadable.
pub fn llvm([files, functions, names]: [&[u8]; 3], profile: &[u8]) -> Option<Coverage> {
    let mut coverage = Coverage::default();
    let (functions, names) =
        (covmap::functions(files, functions).ok()?, covmap::names(names).ok()?);
    let source = |path: &Path| Some(path.to_string_lossy().into());
    let mapping = regions::Mapping::new(functions, &names, source, &mut coverage);
    mapping.add(&profraw::Profile::new(profile).ok()?, &mut coverage).ok()?;
    Some(coverage)
}
