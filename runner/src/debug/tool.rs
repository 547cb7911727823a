//! Which debugger serves a language, and whether it is installed.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use crosstab_analysis::Problem;

use super::gdb;
use crate::driver::Driver;
use crate::process::Limit;

/// The language of the tests.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    /// C or C++, whose tests preload our library already.
    C,
    Rust,
    Go,
}

impl Language {
    pub(crate) fn debugger(self) -> &'static str {
        if self == Self::Go { "Delve" } else { "GDB" }
    }

    /// The debugger's program.
    pub(crate) fn find(self, driver: &Driver) -> Result<PathBuf, Problem> {
        if !cfg!(target_os = "linux") {
            let cause = "the values of a compiled program are recorded only on Linux";
            return Err(Problem::new(cause, "Run the tests there to see them."));
        }
        let (program, cure) = match self {
            Self::Go => (
                "dlv",
                "Run `go install github.com/go-delve/delve/cmd/dlv@latest`, and put it on the PATH.",
            ),
            _ => ("gdb", "Install it, as with `apt-get install gdb`."),
        };
        let cause = format!("{} is not installed, so no values are shown", self.debugger());
        driver.program(program).ok_or_else(|| Problem::new(cause, cure))
    }

    /// Likewise, and checks that it can be used, which takes a moment.
    pub(crate) fn check(self, driver: &Driver) -> Result<PathBuf, Problem> {
        let (program, limit) = (self.find(driver)?, Limit::Total(Duration::from_secs(60)));
        let mut ask = gdb::command(&program);
        ask.args(["-ex", "python import sys; assert sys.version_info >= (3, 9)"]);
        if self != Self::Go && !driver.run(&mut ask, limit).is_ok_and(|it| it.succeeded()) {
            let cause = "GDB lacks Python 3.9 or later, so no values are shown";
            return Err(Problem::new(
                cause,
                "Install the whole of it, as with `apt-get install gdb`.",
            ));
        }
        Ok(program)
    }
}

/// The file that loads the toolchain's printers for `String`, `Vec` and the like into GDB.
pub(super) fn rust_printers(driver: &Driver) -> Option<PathBuf> {
    let root = driver.ask(Command::new("rustc").arg("--print=sysroot"), "").ok()?;
    Some(PathBuf::from(root.trim()).join("lib/rustlib/etc/gdb_load_rust_pretty_printers.py"))
}
