//! Reaches the runners that a wrapper starts by their paths: the `ctest` of CMake's `make test`, and
//! the programs of GoogleTest and Catch2. `native/preload/divert.c` sends them to a shim.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::coverage::native::preload;
use crate::driver::Driver;
use crate::model::Result;
use crate::project::{self, HIDDEN};
use crate::shims::link;

/// `crosstab-diverted PROGRAM ARGUMENT...`
pub(crate) const SHIM: &str = "crosstab-diverted";
/// The variable that has the shim's path.
const TARGET: &str = "CROSSTAB_DIVERT";
const LIBRARY: &str = "crosstab-divert.so";

/// Whether there is C++ or a CMake project near the root. Other projects are spared the library.
fn may_be_needed(root: &Path) -> bool {
    let near = project::walk(root, &[HIDDEN]).max_depth(Some(3)).build();
    let signs = [".cc", ".cpp", ".cxx", ".gcno", "CMakeLists.txt", "CTestTestfile.cmake"];
    let is_sign = |name: &str| signs.iter().any(|sign| name.ends_with(sign));
    near.flatten().take(20_000).any(|entry| is_sign(&entry.file_name().to_string_lossy()))
}

/// Preloads the library into the wrapper's command. It and the shim go in `folder`.
pub(super) fn attach(driver: &Driver, folder: &Path, wrapper: &mut Command) -> Result<()> {
    let library = may_be_needed(&driver.root).then(|| preload::library(folder.join(LIBRARY)));
    if let Some(library) = library.flatten() {
        wrapper.envs(preload::variables(driver, wrapper, &library));
        wrapper.env(TARGET, link(driver, folder, SHIM)?);
    }
    Ok(())
}

/// The changes to this process's variables after which nothing that it starts is diverted.
pub(crate) fn detached() -> [(String, Option<OsString>); 2] {
    let preloaded = std::env::var_os("LD_PRELOAD").unwrap_or_default();
    let others = std::env::split_paths(&preloaded).filter(|path| !path.ends_with(LIBRARY));
    let others = std::env::join_paths(others).ok().filter(|others| !others.is_empty());
    [(TARGET.into(), None), ("LD_PRELOAD".into(), others)]
}
