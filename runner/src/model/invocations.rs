//! How the runners inside a command were started, which only they can tell. It is what a test
//! needs to run again.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

/// What the journals of all a driver's runs have told.
#[derive(Default)]
pub(crate) struct Invocations {
    /// A wrapper may call pytest several times.
    pub(crate) pytest: Vec<PytestCall>,
    /// By test of JavaScript.
    pub(crate) selections: BTreeMap<String, Selection>,
    /// By failing test of a nested runner, the shell command that runs it.
    pub(crate) commands: BTreeMap<String, String>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct PytestCall {
    pub(crate) folder: PathBuf,
    pub(crate) python: String,
    /// Its `sys.path` and its variables, before any test code was loaded.
    pub(crate) path: Vec<String>,
    pub(crate) environment: BTreeMap<String, String>,
    /// The arguments, without the paths that choose tests.
    pub(crate) options: Vec<String>,
    /// Each file as tests' names have it, and its path from `folder`.
    pub(crate) files: BTreeMap<String, String>,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub(crate) enum NodeRunner {
    Vitest,
    Jest,
    Mocha,
    Node,
}

/// How the process of a JavaScript runner was started.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NodeCall {
    pub(crate) runner: NodeRunner,
    /// Where, from the root.
    pub(crate) folder: String,
    /// Its `NODE_OPTIONS`, without ours.
    pub(crate) options: String,
    pub(crate) head: Vec<String>,
    pub(crate) arguments: Vec<String>,
}

/// What selects one test of JavaScript.
#[derive(Deserialize)]
pub(crate) struct Selection {
    pub(crate) name: String,
    pub(crate) call: NodeCall,
    pub(crate) file: Option<String>,
    /// Without it, the whole file has to run.
    pub(crate) pattern: Option<String>,
}
