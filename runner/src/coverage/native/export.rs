//! Has the compiler's own tools export a test's coverage: slower than the built-in decoders, but
//! right for formats that they do not know.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use serde::Deserialize;

use super::sources::source;
use crate::driver::Driver;
use crate::model::{Result, refuse};
use crate::process::system;
use crosstab_analysis::Coverage;

/// The compiler whose LLVM tools are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Compiler {
    Rustc,
    Unknown,
}

pub(super) struct Tools<'a> {
    driver: &'a Driver,
    compiler: Compiler,
    rustc_tools: OnceLock<Option<PathBuf>>,
}

#[derive(Deserialize)]
struct GcovReport {
    #[serde(default)]
    current_working_directory: PathBuf,
    files: Vec<GcovFile>,
}

#[derive(Deserialize)]
struct GcovFile {
    file: PathBuf,
    functions: Vec<GcovFunction>,
    lines: Vec<GcovLine>,
}

#[derive(Deserialize)]
struct GcovFunction {
    name: String,
    start_line: u32,
    end_line: u32,
}

#[derive(Deserialize)]
struct GcovLine {
    line_number: u32,
    count: i64,
    branches: Vec<GcovBranch>,
}

#[derive(Deserialize)]
struct GcovBranch {
    count: i64,
}

impl<'a> Tools<'a> {
    pub(super) fn new(driver: &'a Driver, compiler: Compiler) -> Self {
        Self { driver, compiler, rustc_tools: OnceLock::new() }
    }

    /// `counters` is a `.gcda` file in a folder of ours, and `notes` the compiler's `.gcno`.
    pub(super) fn gcov(&self, counters: &Path, notes: &Path, hits: &mut Coverage) -> Result<()> {
        const CURE: &str =
            "Set GCOV to the gcov of the GCC that built the tests, as in GCOV=gcov-14.";
        if let Err(error) = std::fs::copy(notes, counters.with_extension("gcno")) {
            return refuse(
                format!("{} cannot be read: {error}", notes.display()),
                "Build the tests again.",
            );
        }
        let mut gcov = Command::new(env::var_os("GCOV").unwrap_or_else(|| "gcov".into()));
        gcov.args(["--json-format", "--stdout", "--branch-probabilities"]).arg(counters);
        let report: GcovReport =
            serde_json::from_str(&self.driver.ask(&mut gcov, CURE)?).or_else(|error| {
                refuse(format!("gcov's report on {} is unreadable: {error}", notes.display()), CURE)
            })?;
        for file in report.files {
            let path = report.current_working_directory.join(file.file);
            let Some(name) = source(&path, &self.driver.root) else { continue };
            let hits = hits.file(&name);
            file.functions
                .iter()
                .for_each(|f| hits.function(f.start_line, Some(f.end_line), &f.name));
            for line in file.lines {
                hits.line(line.line_number, line.count.max(0).unsigned_abs());
                for (place, branch) in (0..).zip(line.branches) {
                    hits.branch(line.line_number, place, branch.count.max(0).unsigned_abs());
                }
            }
        }
        Ok(())
    }

    /// The folder of the LLVM tools that come with rustc, which are the ones that match it.
    fn rustc_tools(&self) -> Option<&PathBuf> {
        let find = || {
            let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
            let libraries = self.driver.ask(rustc.args(["--print", "target-libdir"]), "").ok()?;
            Some(Path::new(libraries.trim()).with_file_name("bin"))
        };
        self.rustc_tools.get_or_init(find).as_ref()
    }

    fn llvm_tool(&self, name: &str, variable: &str) -> Command {
        let with_rustc = (self.compiler == Compiler::Rustc).then(|| self.rustc_tools()).flatten();
        let with_rustc = with_rustc.and_then(|folder| system::program_at(&folder.join(name)));
        match env::var_os(variable).map(PathBuf::from).or(with_rustc) {
            Some(tool) => Command::new(tool),
            // Xcode keeps these off the PATH.
            None if cfg!(target_vendor = "apple") && self.driver.program(name).is_none() => {
                let mut xcrun = Command::new("xcrun");
                xcrun.arg(name);
                xcrun
            }
            None => Command::new(name),
        }
    }

    pub(super) fn llvm(
        &self,
        profile: &Path,
        programs: &[&Path],
        hits: &mut Coverage,
    ) -> Result<()> {
        let cure = match self.compiler {
            Compiler::Rustc => {
                "The LLVM tools must match rustc's LLVM. Install them with \
                 `rustup component add llvm-tools`, or set LLVM_PROFDATA and LLVM_COV."
            }
            Compiler::Unknown => {
                "The LLVM tools must match the compiler's LLVM. Set LLVM_PROFDATA and LLVM_COV, \
                 as in LLVM_PROFDATA=llvm-profdata-19 LLVM_COV=llvm-cov-19."
            }
        };
        let merged = profile.with_extension("profdata");
        let mut merge = self.llvm_tool("llvm-profdata", "LLVM_PROFDATA");
        self.driver
            .ask(merge.args(["merge", "-sparse"]).arg(profile).arg("-o").arg(&merged), cure)?;
        let mut export = self.llvm_tool("llvm-cov", "LLVM_COV");
        export.args(["export", "-format=lcov", "-instr-profile"]).arg(&merged);
        for (index, program) in programs.iter().enumerate() {
            export.args((index > 0).then_some("-object")).arg(program);
        }
        let (mut file, mut branch) = (None, (0, 0));
        for record in self.driver.ask(&mut export, cure)?.lines() {
            let Some((tag, rest)) = record.split_once(':') else { continue };
            let line = rest.split(',').next().and_then(|line| line.parse().ok());
            let count = rest.rsplit(',').next().and_then(|count| count.parse::<i64>().ok());
            let count = count.unwrap_or(0).max(0).unsigned_abs();
            match (tag, &file, line) {
                ("SF", ..) => (file, branch) = (source(Path::new(rest), &self.driver.root), (0, 0)),
                ("FN", Some(file), Some(line)) => {
                    let name = rest.rsplit([',', ':', ';']).next().unwrap_or_default();
                    hits.file(file).function(line, None, name);
                }
                ("DA", Some(file), Some(line)) => hits.file(file).line(line, count),
                ("BRDA", Some(file), Some(line)) => {
                    branch = (line, if branch.0 == line { branch.1 + 1 } else { 0 });
                    hits.file(file).branch(line, branch.1, count);
                }
                _ => {}
            }
        }
        Ok(())
    }
}
