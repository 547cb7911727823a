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

mod dataset;
pub mod decode;
mod driver;
mod forks;
mod guard;
mod journal;
mod judge;
mod launch;
mod native;
mod needs;
mod observer;
mod plan;
mod process;
mod retries;
mod runners;
mod stand_in;
mod stop;
mod suite;
mod system;
mod tree;
mod watchdog;
mod words;

pub use driver::{Driver, Settings};
pub use forks::{Forked, Forks, Swap};
pub use judge::Judged;
pub use needs::{Need, Standing, needs};
pub use observer::{Cancel, Observer};
pub use plan::{Built, Measure, Plan, TestCommand};
pub use runners::{Attach, RUNNERS, Runner, detect, supported, undetected};
pub use stand_in::stand_in;
pub use stop::{Result, Stop};
pub use suite::{Measured, Round, Status, Test};
