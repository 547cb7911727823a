//! Turns a round of tests into a dataset.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use crosstab_analysis::{Dataset, DatasetBuilder, Input, Open, ReadOptions, TestRun, Verdict};

use crate::model::{At, Measured, Result, Round, Status, Test};
use crate::parallel::cores;

struct OnDisk(PathBuf);

impl Open for OnDisk {
    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        let mut file = File::open(&self.0)?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(Box::new(file))
    }
}

/// The file at `path`, to be read under this name.
pub(crate) fn input(name: String, path: PathBuf) -> Result<Input> {
    Ok(Input::new(name, fs::metadata(&path).at(&path)?.len(), OnDisk(path)))
}

/// The line of a failure's text that says most: Rust puts a panic's place before its message.
pub(crate) fn headline(text: &str) -> &str {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let after_place = lines.clone().skip_while(|line| !line.contains(" panicked at ")).nth(1);
    after_place.or(lines.next()).unwrap_or_default()
}

impl Round {
    /// The tests with their coverage. Call it while the driver, which holds the files, is alive.
    pub fn into_dataset(self) -> Result<Dataset> {
        // A run may fail before its first test, as when no test file loads.
        if self.tests.is_empty() && self.files.is_empty() {
            return Ok(Dataset::default());
        }
        let mut options = ReadOptions::default();
        options.threads = cores();
        let mut builder = DatasetBuilder::new(&options);
        let mut outline_report = None;
        match self.outline {
            Some(Measured::Counts(outline)) => builder.declare(outline)?,
            Some(Measured::Report(bytes)) => outline_report = Some(bytes),
            None => {}
        }
        for Test { name, status, message, output, coverage, .. } in self.tests {
            let verdict = match status {
                Status::Passed => Verdict::Passed,
                Status::Failed | Status::Died => Verdict::Failed,
                Status::Skipped => Verdict::Skipped,
            };
            let mut run = TestRun::new(name, verdict);
            run.message = headline(&message).to_owned();
            run.stack = message;
            run.output = Some(output.into_bytes());
            // A report has to belong to some test, and one of zeros adds nothing to that test.
            let outline =
                outline_report.take_if(|_| coverage.is_some() && status != Status::Skipped);
            run.coverage
                .extend(outline.map(|zeros| Input::from_bytes("lines that did not run", zeros)));
            let counts = match coverage {
                Some(Measured::Counts(counts)) => Some(counts),
                Some(Measured::Report(bytes)) => {
                    run.coverage.push(Input::from_bytes(&run.name, bytes));
                    None
                }
                None => None,
            };
            builder.add_test(run, counts)?;
        }
        for path in self.files {
            builder.add_input(input(path.to_string_lossy().into_owned(), path)?);
        }
        Ok(builder.finish()?)
    }
}
