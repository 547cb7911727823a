//! The runners of JavaScript and TypeScript: Vitest, Jest, Mocha and Node's own.
//!
//! The user's command runs as it is. Node.js loads a plugin into each of its processes, which
//! finds the runner there, measures the project's scripts and keeps the journal.

mod package;
mod plugin;
mod record;
mod rerun;
mod versions;

use std::time::Duration;

pub(crate) use self::package::scripts;
pub(crate) use self::plugin::guard_options;
pub(crate) use self::record::{has_run, record};
pub(crate) use self::rerun::rerun_command;
pub(crate) use self::versions::too_old;
use crate::driver::Driver;
use crate::model::{Plan, Result, Round, Suite, refuse};
use crate::process::words::{command, program, typed};
use crate::protocol::Session;
use crate::runners::needs::Need;
use crate::runners::{Attach, Runner};

const INSTALL_NODE: &str = "Install Node.js, as with `apt-get install npm`.";

pub(crate) const VITEST: Runner = Runner {
    name: "Vitest",
    language: "JavaScript",
    example: "npx vitest run",
    recognise: |words, _| matches!(program(words), "vitest" | "vitest.mjs").then_some(1),
    detect: |root| package::detect(root, &["vitest"], "npx vitest run"),
    build: |driver, head, arguments| build(driver, "Vitest", Some("vitest"), head, arguments),
    attach: Attach::Environment(plugin::attach),
    traces: false,
    needs: |driver, _| needs(driver, &["vitest"]),
    install: &[
        ("vitest", "Use `crosstab run -- npx vitest run`."),
        ("node", INSTALL_NODE),
        ("npx", INSTALL_NODE),
        ("npm", INSTALL_NODE),
    ],
};

pub(crate) const JEST: Runner = Runner {
    name: "Jest",
    example: "npx jest",
    recognise: |words, _| (program(words) == "jest").then_some(1),
    detect: |root| package::detect(root, &["jest", "react-scripts"], "npx jest"),
    build: |driver, head, arguments| build(driver, "Jest", Some("jest"), head, arguments),
    needs: |driver, _| needs(driver, &["jest", "react-scripts"]),
    install: &[("jest", "Use `crosstab run -- npx jest`.")],
    ..VITEST
};

pub(crate) const MOCHA: Runner = Runner {
    name: "Mocha",
    example: "npx mocha",
    recognise: |words, _| matches!(program(words), "mocha" | "_mocha" | "ts-mocha").then_some(1),
    detect: |root| package::detect(root, &["mocha", "_mocha", "ts-mocha"], "npx mocha"),
    build: |driver, head, arguments| build(driver, "Mocha", Some("mocha"), head, arguments),
    needs: |driver, _| needs(driver, &["mocha"]),
    install: &[("mocha", "Use `crosstab run -- npx mocha`.")],
    ..VITEST
};

pub(crate) const NODE_TEST: Runner = Runner {
    name: "node --test",
    example: "node --test",
    recognise: |words, _| {
        let test = words.iter().position(|word| word == "--test")?;
        matches!(program(words), "node" | "tsx").then_some(test + 1)
    },
    detect: |root| package::detect(root, &["--test"], "node --test"),
    build: |driver, head, arguments| build(driver, "node --test", None, head, arguments),
    needs: |driver, _| needs(driver, &[]),
    install: &[],
    ..VITEST
};

/// Node.js, and one of the packages that bring the runner, unless it comes with Node.js.
fn needs(driver: &Driver, packages: &[&str]) -> Vec<Need> {
    let mut node = std::process::Command::new("node");
    let oldest = [versions::OLDEST_NODE, 0];
    let node = driver.tool("Node.js", node.arg("--version"), oldest, &versions::upgrade_node());
    // Yarn's Plug'n'Play has no node_modules to look in.
    let is_hidden = driver.root.ancestors().any(|folder| folder.join(".pnp.cjs").exists());
    let package = packages.first().filter(|_| !is_hidden).map(|first| {
        match packages.iter().find(|name| package::installed(&driver.root, name).is_some()) {
            Some(name) => Need::met(format!("the package {name}")),
            None => Need::missing(
                format!("the package {first} is not installed"),
                format!(
                    "Run `npm install`, or `npm install --save-dev {first}` if it is new here."
                ),
            ),
        }
    });
    [node].into_iter().chain(package).collect()
}

struct Node<'a> {
    driver: &'a Driver,
    runner: &'static str,
    /// The runner's package, if the command calls it by name.
    package: Option<&'static str>,
    head: Vec<String>,
    arguments: Vec<String>,
}

fn build<'a>(
    driver: &'a Driver,
    runner: &'static str,
    package: Option<&'static str>,
    head: &[String],
    arguments: &[String],
) -> Result<Box<dyn Suite + 'a>> {
    Ok(Box::new(Node { driver, runner, package, head: head.into(), arguments: arguments.into() }))
}

impl Suite for Node<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let mut command = command(&self.head);
        // Where no terminal can be asked, npx would otherwise download a missing runner.
        command.args(&self.arguments).env("npm_config_yes", "false");
        plugin::attach(self.driver, &mut command)?;
        let cure = self
            .package
            .filter(|name| package::installed(&self.driver.root, name).is_none())
            .map(|name| format!("Install it with `npm install --save-dev {name}`."));
        let session = Session {
            patience: Duration::from_secs(5),
            missing: cure.as_deref().map(|cure| ("npm ", cure)),
            ..Session::new(self.runner, plan)
        };
        session.run(self.driver, &mut command)
    }

    fn record(&self, plan: &Plan) -> Result<Round> {
        if plan.inspection.targets.is_empty() {
            return refuse("no function was chosen to record", "Name one with `crosstab inspect`.");
        }
        record(self.driver, plan).unwrap_or_else(|| {
            self.driver.progress.announce_recording(plan);
            self.run(plan)
        })
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let whole = || typed(self.head.iter().chain(&self.arguments).map(String::as_str));
        rerun_command(self.driver, names, self.package.map(|_| &*self.head)).unwrap_or_else(whole)
    }

    fn coverage_cure(&self) -> String {
        "Only the project's own scripts are measured, not test files or what lies in node_modules. \
         With Jest, check `collectCoverageFrom` and `coveragePathIgnorePatterns` too."
            .to_owned()
    }
}
