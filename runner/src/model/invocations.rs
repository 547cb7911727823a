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
    /// The first process of each runner of JavaScript, by its id.
    pub(crate) node: BTreeMap<u32, NodeProcess>,
    /// By test file, as the names of its tests begin, which of those ran it.
    pub(crate) node_files: BTreeMap<String, u32>,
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

/// All that it takes to start the process of a JavaScript runner again.
#[derive(Clone, Deserialize)]
pub(crate) struct NodeProcess {
    pub(crate) id: u32,
    pub(crate) program: PathBuf,
    /// Those of Node.js itself.
    pub(crate) options: Vec<String>,
    /// Its script, and that script's arguments.
    pub(crate) arguments: Vec<String>,
    pub(crate) folder: PathBuf,
    /// Its variables, before any test code was loaded.
    pub(crate) environment: BTreeMap<String, String>,
}

/// How a user would call a JavaScript runner.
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
