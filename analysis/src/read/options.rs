//! What a caller says of the inputs: how to read them, and which tests it ran itself.

use std::sync::Arc;

use super::identity::Homes;
use super::nearby::Nearby;
use crate::base::input::Input;
use crate::model::{SourceTree, Verdict};

/// How much of the coverage to hold on to. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Keep {
    /// The failing tests' rows, and of the passing tests perhaps only a tally.
    Tally,
    /// Every test's row.
    Rows,
    /// How often each test ran each element.
    #[default]
    Counts,
}

/// How to read inputs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// How much to hold on to; [`Query::keep`](crate::Query::keep) says what a query needs.
    pub keep: Keep,
    /// In a table whose verdicts are not words, the value that means failure.
    pub fail_value: Option<String>,
    /// The threads to read with. With 0 or 1 none is started.
    pub threads: usize,
    /// Whether a matrix's passing rows may go without a name such as "row 7", because none will be
    /// shown. On a small program, making those names takes longer than parsing the rows.
    pub(crate) nameless_passes: bool,
    pub(crate) nearby: Arc<Nearby>,
    pub(crate) homes: Arc<Homes>,
}

impl ReadOptions {
    /// Lets reading look in a source folder. V8's coverage needs the text of its scripts, which may
    /// otherwise be among the inputs. This attaches nothing: see
    /// [`Dataset::attach_sources`](crate::Dataset::attach_sources).
    pub fn look_in(&mut self, sources: impl SourceTree + Send + Sync + 'static) {
        self.nearby = Arc::new(Nearby::of_tree(sources));
    }
}

/// A test that the caller ran, so that its coverage needs no joining by name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TestRun {
    /// The test's name.
    pub name: String,
    /// How it ended.
    pub verdict: Verdict,
    /// Why it failed, in a line.
    pub message: String,
    /// Its stack trace, or other text that names places in the source.
    pub stack: String,
    /// What it printed.
    pub output: Option<Vec<u8>>,
    /// Its coverage, in any format that holds one test a file.
    pub coverage: Vec<Input>,
}

impl TestRun {
    /// A test with no message, output or coverage yet.
    pub fn new(name: impl Into<String>, verdict: Verdict) -> Self {
        Self { name: name.into(), verdict, ..Self::default() }
    }
}
