//! The ways in which a run ends before it has results.

use std::path::Path;

use crosstab_analysis::Problem;

/// Why there are no results.
#[derive(Debug)]
pub enum Stop {
    /// The run was cancelled.
    Interrupted,
    /// The tests cannot be built, run or measured.
    Refused(Problem),
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Refused(problem)
    }
}

/// What every step of a run gives.
pub type Result<T, E = Stop> = std::result::Result<T, E>;

pub(crate) fn refuse<T>(cause: impl Into<String>, cure: impl Into<String>) -> Result<T> {
    Err(Problem::new(cause, cure).into())
}

/// Adds to an error the file that it is about.
pub trait At<T> {
    /// The error as a refusal that names `path`.
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: std::fmt::Display> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        const CURE: &str = "Check that there is room and permission to write there.";
        self.map_err(|error| {
            Problem::new(error.to_string(), CURE).in_file(path.to_string_lossy()).into()
        })
    }
}
