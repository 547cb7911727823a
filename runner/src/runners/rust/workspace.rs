//! What `cargo test` and nextest share: a build with coverage, and a shim for each test program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use cargo_config2::{Config, ResolveOptions};
use serde_json::Value;

use super::instrument;
use super::targets::Metadata;
use crate::coverage::native::{Collector, Compiler};
use crate::driver::Driver;
use crate::model::{Measured, Plan, Result, refuse};
use crate::process::words::{command, option, without};
use crate::protocol::{Orders, ShimAction, ShimOrders};
use crate::shims;
use crate::shims::launch::{Build, Launches};

pub(super) const COVERAGE_CURE: &str =
    "Only the members of the workspace are measured: list the code under test among them.";
const WRAPPER: &str = "RUSTC_WORKSPACE_WRAPPER";

pub(super) struct Workspace<'a> {
    driver: &'a Driver,
    /// The words before the subcommand, and the options after it.
    cargo: Vec<String>,
    own: Vec<String>,
    /// The folder of our build, and the reader of its counters, once they are needed.
    covered: OnceLock<(PathBuf, Collector<'a>)>,
    metadata: OnceLock<Metadata>,
    platform: String,
    /// The `runner` of Cargo's settings, with its arguments.
    runner: Vec<OsString>,
    /// Where profiles that nobody reads are sent.
    unwanted: PathBuf,
}

/// Cargo's own arguments, and those from `--` on.
pub(super) fn own_and_passed_on(arguments: &[String]) -> (&[String], &[String]) {
    arguments.split_at(arguments.iter().position(|word| word == "--").unwrap_or(arguments.len()))
}

impl<'a> Workspace<'a> {
    /// `cargo` is the words before the subcommand, and `own` the options after it.
    pub(super) fn find(driver: &'a Driver, cargo: &[String], own: &[String]) -> Result<Self> {
        let version = driver.ask(command(cargo).arg("-vV"), "")?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        let given = [cargo, own].concat();
        let sets_runner = |word: &String| word.contains("target.") && word.contains(".runner");
        if option(&given, &["--config"]).is_some() && given.iter().any(sets_runner) {
            return refuse(
                "a runner that is given with --config leaves no place for crosstab's",
                "Set it in .cargo/config.toml, or in CARGO_TARGET_<TRIPLE>_RUNNER.",
            );
        }
        let (platform, runner) =
            settings(&driver.root, host, option(own, &["--target"])).or_else(|error| {
                refuse(format!("Cargo's settings cannot be read: {error}"), "Mend them.")
            })?;
        let (cargo, own, covered) = (cargo.to_vec(), own.to_vec(), OnceLock::new());
        let unwanted = driver.scratch.folder()?.join("%m.profraw");
        Ok(Self {
            driver,
            cargo,
            own,
            covered,
            metadata: OnceLock::new(),
            platform,
            runner,
            unwanted,
        })
    }

    pub(super) fn metadata(&self) -> Result<&Metadata> {
        if let Some(known) = self.metadata.get() {
            return Ok(known);
        }
        let mut ask = command(&self.cargo);
        ask.args(["metadata", "--no-deps", "--format-version=1"]);
        ask.args(option(&self.own, &["--manifest-path"]).map(|it| format!("--manifest-path={it}")));
        let metadata = serde_json::from_str(&self.driver.ask(&mut ask, "")?).unwrap_or_default();
        Ok(self.metadata.get_or_init(|| metadata))
    }

    fn covered(&self) -> Result<&(PathBuf, Collector<'a>)> {
        if let Some(known) = self.covered.get() {
            return Ok(known);
        }
        let (driver, usual) = (self.driver, self.metadata()?.target_directory.as_deref());
        let target = option(&self.own, &["--target-dir"]).or(usual);
        let mut target = driver.root.join(target.unwrap_or("target")).join("crosstab");
        if let Some(copied) = driver.sandbox().filter(|sandbox| sandbox.copy().is_some()) {
            // In a folder that it shared with the project, Cargo would take a variant for the original.
            let own = driver.scratch.root().join("cargo");
            copied.seed(&target, &own, &["incremental", instrument::FOLDER]);
            target = own;
        }
        let collector = Collector::new(driver, Compiler::Rustc, &target);
        Ok(self.covered.get_or_init(|| (target, collector)))
    }

    pub(super) fn collector(&self) -> Result<&Collector<'a>> {
        Ok(&self.covered()?.1)
    }

    /// Every line of the programs that were measured, with a count of zero.
    pub(super) fn outline(&self) -> Option<Measured> {
        self.covered.get()?.1.outline()
    }

    /// Adds to Cargo's command our shim, which sets these variables for each test program, and
    /// then the user's `arguments`.
    pub(super) fn hook(
        &self,
        cargo: &mut Command,
        arguments: &[String],
        (build, action): (Build, ShimAction),
        variables: &[(&str, String)],
    ) -> Result<Launches> {
        let platform = self.platform.to_uppercase().replace(['-', '.'], "_");
        let runner_variable = format!("CARGO_TARGET_{platform}_RUNNER");
        // A test that calls Cargo itself must not meet our shims.
        let restored = [WRAPPER, "RUSTDOC", &runner_variable].map(|name| {
            let value = self.driver.variable(cargo, name);
            (name.to_owned(), value.map(|value| value.to_string_lossy().into_owned()))
        });
        let variables = variables.iter().map(|(name, to)| ((*name).to_owned(), Some(to.clone())));
        let mut orders = Orders::new(self.driver, &Plan::default(), (0, 1), Vec::new());
        orders.shim = Some(ShimOrders {
            action,
            launcher: self.runner.clone(),
            variables: variables.chain(restored).collect(),
            ..ShimOrders::default()
        });
        let launches = Launches::new(self.driver, &orders)?;
        let words = launches.shim.each_ref().map(|path| path.to_string_lossy().into_owned());
        if self.runner.is_empty() {
            let words = Value::from(words.to_vec());
            cargo.arg("--config").arg(format!("target.'{}'.runner={words}", self.platform));
        } else if words.iter().any(|word| word.contains(char::is_whitespace)) {
            return refuse(
                "Cargo's runner cannot be wrapped from a temporary folder with a space in its name",
                "Set TMPDIR to another folder.",
            );
        } else {
            // Only the variable overrides a runner in both its forms, a string and an array.
            cargo.env(runner_variable, words.join(" "));
        }
        if build == Build::Plain {
            cargo.args(arguments);
            return Ok(launches);
        }
        let (target, (own, passed_on)) = (&self.covered()?.0, own_and_passed_on(arguments));
        cargo.arg("--target-dir").arg(target);
        cargo.args(without(own, &[], &["--target-dir"])).args(passed_on);
        // Unlike RUSTFLAGS, a wrapper leaves the user's flags and the dependencies as they are.
        let folder = target.join(instrument::FOLDER);
        cargo.env(WRAPPER, shims::link(self.driver, &folder, instrument::SHIM)?);
        cargo.env("LLVM_PROFILE_FILE", &self.unwanted);
        Ok(launches)
    }
}

/// The platform that the tests are built for, and its runner.
fn settings(
    root: &Path,
    host: Option<&str>,
    asked: Option<&str>,
) -> Result<(String, Vec<OsString>), cargo_config2::Error> {
    let options = host.into_iter().fold(ResolveOptions::default(), ResolveOptions::host_triple);
    let config = Config::load_with_options(root, options)?;
    let platform = match config.build_target_for_config(asked)?.first() {
        Some(platform) => platform.triple().to_owned(),
        None => config.host_triple()?.to_owned(),
    };
    let runner = config.runner(&platform)?.into_iter();
    let words = runner.flat_map(|runner| [runner.path.into()].into_iter().chain(runner.args));
    Ok((platform, words.collect()))
}

/// The package, and the target if it has another name.
pub(super) fn label(package: &str, program: &Path) -> String {
    let file = program.file_stem().unwrap_or_default().to_string_lossy();
    match file.rsplit_once('-').map_or(&*file, |(target, _hash)| target) {
        target if target == package.replace('-', "_") => package.to_owned(),
        target => format!("{package}::{target}"),
    }
}
