//! Turns inputs into a dataset: recognises each file, runs its reader, and joins the results.

mod assemble;
mod builder;
mod builds;
mod case;
mod catalogue;
mod concerns;
mod copies;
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
mod options;
mod pack;
mod reader;
pub(crate) mod rig;
mod stream;
pub(crate) mod trace;
mod unreadable;
mod verdicts;
mod xml;

use std::sync::Arc;

pub use builder::DatasetBuilder;
pub use case::Case;
use format::Job;
pub(crate) use format::{Format, Head, InputFile, Read};
pub(crate) use format_tag::{FormatTag, Role};
pub use found::{Found, Readable};
pub(crate) use known::marks_a_case;
pub use options::{Keep, ReadOptions, TestRun};
pub use pack::Pack;
pub(crate) use reader::{Reader, Record, RecordName, TestResult, check_tests};

use crate::base::input::Input;
use crate::base::parallel;
use crate::base::problem::Result;
use crate::model::Dataset;

impl Dataset {
    /// Reads coverage and test results. Formats are told by content, and archives are opened.
    ///
    /// # Errors
    /// If a file is damaged, or the files hold no coverage of single tests.
    pub fn read(inputs: Vec<impl Readable>, options: &ReadOptions) -> Result<Self> {
        let found = Readable::plain_files(inputs, options)?;
        Self::from_files(found.into_iter().map(|found| found.0).collect(), options)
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

    pub(crate) fn from_files(found: Vec<InputFile>, options: &ReadOptions) -> Result<Self> {
        Self::read_files(found, Vec::new(), Reader::new(options))
    }

    fn read_files(
        mut found: Vec<InputFile>,
        runs: Vec<TestRun>,
        mut first: Reader,
    ) -> Result<Self> {
        first.warnings.extend(copies::pass_over_files(&mut found));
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
        rig::place_probes(&mut found, &mut first)?;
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
