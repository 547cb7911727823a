//! Turns inputs into a dataset: recognises each file, runs its reader, and joins the results.

mod assemble;
mod builder;
mod builds;
mod case;
mod catalogue;
mod concerns;
mod coverage;
mod detect;
mod format;
mod format_tag;
mod found;
mod grid;
mod identity;
pub(crate) mod join;
mod json;
mod known;
mod nearby;
mod numbers;
mod pack;
mod reader;
mod rig;
mod stream;
pub(crate) mod trace;
mod verdicts;
mod xml;

use std::sync::Arc;

pub use builder::DatasetBuilder;
pub use case::Case;
pub(crate) use format::{Format, Head, InputFile, Read};
pub(crate) use format_tag::{FormatTag, Role};
pub use found::{Found, Readable};
pub(crate) use known::marks_a_case;
pub use pack::Pack;
pub(crate) use reader::{Reader, Record, RecordName, TestResult, check_tests};

use crate::base::codes::Code;
use crate::base::input::Input;
use crate::base::parallel;
use crate::base::problem::{Problem, Result};
use crate::model::{Dataset, SourceTree, Verdict};

fn several_cases(cases: usize) -> Problem {
    Problem::coded(
        Code::SeveralCases,
        format!("there are {cases} cases here, and one ranking cannot be made of them all"),
    )
}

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
    pub(crate) nearby: Arc<nearby::Nearby>,
    pub(crate) homes: Arc<identity::Homes>,
}

impl ReadOptions {
    /// Lets reading look in a source folder. V8's coverage needs the text of its scripts, which may
    /// otherwise be among the inputs. This attaches nothing: see [`Dataset::attach_sources`].
    pub fn look_in(&mut self, sources: impl SourceTree + Send + Sync + 'static) {
        self.nearby = Arc::new(nearby::Nearby::of_tree(sources));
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

impl Dataset {
    /// Reads coverage and test results. Formats are told by content, and archives are opened.
    ///
    /// # Errors
    /// If a file is damaged, or the files hold no coverage of single tests.
    pub fn read(inputs: Vec<Input>, options: &ReadOptions) -> Result<Self> {
        Self::from_runs(Vec::new(), inputs, options)
    }

    /// As [`read`](Self::read), with tests that the caller ran. `inputs` join them by name.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn from_runs(
        runs: Vec<TestRun>,
        inputs: Vec<Input>,
        options: &ReadOptions,
    ) -> Result<Self> {
        Self::from_reader(Reader::new(options), runs, inputs)
    }

    /// `first` holds what is known before any file is read.
    fn from_reader(first: Reader, mut runs: Vec<TestRun>, inputs: Vec<Input>) -> Result<Self> {
        let mut given: Vec<(Input, Option<usize>)> =
            inputs.into_iter().map(|input| (input, None)).collect();
        for (index, run) in runs.iter_mut().enumerate() {
            given.extend(run.coverage.drain(..).map(|input| (input, Some(index))));
        }
        Self::read_files(detect::recognise(&given, first.options.threads)?, runs, first)
    }

    pub(crate) fn from_files(
        found: Vec<InputFile>,
        runs: Vec<TestRun>,
        options: &ReadOptions,
    ) -> Result<Self> {
        Self::read_files(found, runs, Reader::new(options))
    }

    fn read_files(
        mut found: Vec<InputFile>,
        runs: Vec<TestRun>,
        mut first: Reader,
    ) -> Result<Self> {
        let others = found.iter().filter(|file| file.format.is_none()).map(|file| &file.input);
        first.options.nearby = Arc::new(first.options.nearby.with_inputs(others));
        first.options.homes = Arc::new(identity::Homes::of(&found, &first.options.nearby));
        let options = &first.options.clone();
        for format in detect::formats() {
            if let Read::Together(read) = format.read
                && found.iter().any(|file| file.is(format))
            {
                first.format = format.tag();
                read(&mut found, &mut first)?;
            }
        }
        let (coverage, others): (Vec<Job<'_>>, _) = (found.iter())
            .filter_map(|file| match file.format?.read {
                Read::Each(read) => Some((file, read)),
                Read::Together(_) | Read::ByAnother => None,
            })
            .partition(|(file, _)| file.has_coverage());
        let mut readers = vec![first];
        readers.extend(read_each(&others, options)?);
        let streamed =
            if runs.is_empty() { stream::read(&coverage, &readers, options)? } else { None };
        readers.extend(streamed.map_or_else(|| read_each(&coverage, options), Ok)?);
        assemble::dataset(readers, runs, found)
    }
}

/// A file that stands alone, and the function that reads it.
type Job<'a> = (&'a InputFile, fn(&Input, &mut Reader) -> Result<()>);

fn read_each(jobs: &[Job<'_>], options: &ReadOptions) -> Result<Vec<Reader>> {
    parallel::fold(
        jobs.len(),
        options.threads,
        || Reader::new(options),
        |reader, at| {
            let (file, read) = jobs[at];
            reader.within(file, |reader| read(&file.input, reader))
        },
    )
}
