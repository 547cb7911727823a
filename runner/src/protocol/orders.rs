//! What a plug-in or a nested runner is to do. It is a [`Plan`], with the files to answer in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::launch::ShimOrders;
use crate::driver::Driver;
use crate::model::{At, Inspection, Measure, Plan, Result};

/// The variable that names the file of the orders.
pub(crate) const PLAN: &str = "CROSSTAB_PLAN";

#[derive(Serialize, Deserialize)]
pub(crate) struct Orders {
    /// The file to append events to.
    pub(crate) journal: PathBuf,
    /// The folder from which source files are named.
    pub(crate) root: PathBuf,
    /// A file that appears on Ctrl-C, up to half a second before the signal.
    pub(crate) interrupt: PathBuf,
    /// Tests that have run already, and must not run again.
    done: Vec<String>,
    /// The tests are sorted by name and cut into `share.1` parts, of which this process runs the
    /// one numbered `share.0`.
    share: (usize, usize),
    /// The tests to run, or none for all that the user's command selects.
    only: Option<BTreeSet<String>>,
    /// Whether to measure.
    coverage: bool,
    /// Whether branches are wanted, where they cost more than lines.
    branches: bool,
    /// The values to record in the place of coverage.
    inspection: Option<Inspection>,
    /// Whether the whole suite has just run, so that its reports must not be replaced.
    rerun: bool,
    /// The limit on each test, in seconds.
    timeout: Option<f64>,
    /// Whether reruns are forbidden.
    once: bool,
    /// Whether coverage is wanted only if some test fails.
    only_on_failure: bool,
    /// The folder in which Go's hook describes the packages that it measures.
    pub(crate) packages: Option<PathBuf>,
    /// For a shim, what to do with each test program.
    pub(crate) shim: Option<ShimOrders>,
    /// The lobby, in which a plug-in that can stay warm says that it is ready, and runs no test.
    pub(super) warm: Option<PathBuf>,
    pub(super) trial: Option<Trial>,
}

/// One run of some tests by a warm runner.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// How the program differs from the one that the runner was started on.
    pub change: Option<Change>,
    /// The tests, each with the seconds of processor time that it may take.
    pub limits: BTreeMap<String, f64>,
    /// Whether the tests after a failure may be left out.
    pub until_failure: bool,
}

/// How a warm runner is to take up a mutant.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// A file has been changed on disk, at one statement.
    File {
        /// Its whole path.
        path: PathBuf,
        /// Its text when the runner was started. It has as many lines now.
        before: String,
        /// The line at which it differs.
        line: u32,
    },
    /// The mutant with this number is built into the program, and is to be switched on.
    Switch(u32),
}

impl Orders {
    /// Orders with new files in the driver's scratch folder.
    pub(crate) fn new(
        driver: &Driver,
        plan: &Plan,
        share: (usize, usize),
        done: Vec<String>,
    ) -> Self {
        Self {
            journal: driver.scratch.path(),
            root: driver.root.clone(),
            interrupt: driver.scratch.path(),
            done,
            share,
            only: plan.only.clone(),
            coverage: matches!(plan.measure, Measure::Coverage | Measure::Trace),
            branches: plan.branches,
            inspection: (plan.measure == Measure::Values).then(|| plan.inspection.clone()),
            rerun: plan.is_rerun,
            timeout: plan.timeout.map(|limit| limit.as_secs_f64()),
            once: plan.once,
            only_on_failure: plan.only_on_failure,
            packages: None,
            shim: None,
            warm: plan.warm.clone(),
            trial: None,
        }
    }

    /// Writes them to a new file, for [`PLAN`] to name.
    pub(crate) fn write(&self, driver: &Driver) -> Result<PathBuf> {
        let path = driver.scratch.path();
        fs::write(&path, serde_json::to_vec(self).at(&path)?).at(&path).map(|()| path)
    }

    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(path)?)?)
    }

    /// The plan for a nested runner, which inherits the variables and measures only lines.
    pub(crate) fn plan(&self) -> Plan {
        Plan {
            only: self.only.clone(),
            measure: if self.coverage { Measure::Coverage } else { Measure::Nothing },
            timeout: self.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            once: self.once,
            is_rerun: self.rerun,
            only_on_failure: self.only_on_failure,
            ..Plan::default()
        }
    }
}
