//! Runs test suites, and gives each test's verdict and coverage.
//!
//! **This crate is not promised**: it serves the `crosstab` command, and may change in any release.
//!
//! A [`Driver`] starts every process, in the root that it is given. [`TestCommand::build`] finds the
//! command's runner in one table and builds the tests, and the [`Built`] suite runs any number of
//! [`Plan`]s. The crate knows nothing of arguments, the terminal, signals or the current folder:
//! the caller lends it an [`Observer`] and a [`Cancel`].
//!
//! ```no_run
//! use crosstab_runner::{Driver, Measure, Plan, Settings, TestCommand};
//!
//! let driver = Driver::new("project".as_ref(), Settings::default())?;
//! let suite = TestCommand::Words(vec!["pytest".into()]).build(&driver)?;
//! let all = suite.run(&Plan::default())?;
//! let again = Plan { measure: Measure::Nothing, ..Plan::only(all.failing()) };
//! let rounds = suite.repeat(&again, 3)?;
//! let data = all.into_dataset()?;
//! # Ok::<(), crosstab_runner::Stop>(())
//! ```

mod coverage;
mod debug;
mod driver;
mod model;
mod parallel;
mod process;
mod project;
mod protocol;
mod runners;
mod shims;
mod suite;

pub use coverage::decode;
pub use driver::{Cancel, Driver, Observer, Sandbox, Scratch, Settings};
pub use model::without_volatile;
pub use model::{At, Inspection, Measure, Measured, Plan, Result, Round, Status, Stop, Test};
pub use process::system::link;
pub use project::{is_generated, project_files, walk, written_files};
pub use protocol::{Change, Start, Trial, Warm};
pub use runners::needs::{Need, Standing};
pub use runners::{Attach, RUNNERS, Runner, detect, supported, undetected};
pub use suite::{Built, Judged, TestCommand, act_as_shim, needs};
