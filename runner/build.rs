//! Compiles the library that is preloaded into C and C++ tests, which would otherwise add a tenth
//! of a second to every run. On other systems than Linux, or with no C compiler, it is left empty.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

const SOURCES: &str = "plugins/native/preload";

fn main() -> io::Result<()> {
    // The other plug-ins are embedded by their folders, so a new file there must be noticed too.
    println!("cargo::rerun-if-changed=plugins");
    let variable = |name| env::var(name).unwrap_or_default();
    let library = PathBuf::from(variable("OUT_DIR")).join("preload.so");
    fs::write(&library, "")?;
    if variable("CARGO_CFG_TARGET_OS") != "linux" {
        return Ok(());
    }
    let sources = fs::read_dir(SOURCES)?.map(|entry| Ok(entry?.path()));
    let mut sources: Vec<PathBuf> = sources.collect::<io::Result<_>>()?;
    sources.retain(|path| path.extension().is_some_and(|ending| ending == "c"));
    sources.sort();
    // The linker of a cross build is a C compiler for its target.
    let mut cc = Command::new(env::var_os("RUSTC_LINKER").unwrap_or_else(|| "cc".into()));
    cc.args(["-shared", "-fPIC", "-O1", "-o"]).arg(&library).args(sources);
    if !cc.status().is_ok_and(|status| status.success()) {
        println!(
            "cargo::warning=no C compiler: C and C++ tests that crash will lose their coverage"
        );
        fs::write(&library, "")?;
    }
    Ok(())
}
