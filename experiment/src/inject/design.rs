//! The parameters of a study.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::mutate::Operator;

/// What study to make.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Design {
    /// The program's name, for its tag.
    pub program: String,
    /// The injectors.
    pub injectors: Vec<Operator>,
    /// How many faults each case has. Give several numbers for cases of each size.
    pub faults: BTreeSet<usize>,
    /// Make at most N single-fault cases with each injector.
    pub cases: usize,
    /// The most cases for each larger number of faults.
    pub samples: usize,
    /// Seeds every random choice.
    pub seed: u64,
    /// Only the files at or below these paths from the root are changed, if there are any.
    pub within: Vec<PathBuf>,
    /// The folder that keeps what has been tried.
    pub journal: PathBuf,
    /// The project's [`fingerprint`](super::fingerprint()). A trial that was made with another is not used.
    pub fingerprint: String,
}
