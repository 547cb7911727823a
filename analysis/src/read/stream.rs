//! Tallies passing tests as their files are read, so that memory does not grow with their number.
//!
//! A row can be dropped only once all of its test's records are in it. So the join is first made
//! from the files' names and first lines, and each test's files are read together. If a file turns
//! out to hold anything but the record that was foreseen, the attempt is given up.

use std::collections::BTreeMap;

use crosstab_core::Verdict as Ended;

use super::format::Job;
use super::identity::Identities;
use super::{Keep, ReadOptions, Reader, Record, RecordName, coverage};
use crate::base::parallel;
use crate::base::problem::{Problem, Result};
use crate::model::{Hits, OwnedTally, Test};
use crate::read::join;

/// This many passing tests keep their rows, which is enough to diagnose the collection.
const KEPT: usize = 64;
/// The rows that wait to be tallied together.
const BATCH: usize = 128;

struct Worker {
    reader: Reader,
    waiting: Vec<Hits>,
    tally: OwnedTally,
}

impl Worker {
    fn flush(&mut self) -> Result<()> {
        self.tally = self.tally.with(self.reader.catalogue.elements.len(), |counting| {
            self.waiting.drain(..).try_for_each(|hits| counting.add(&hits, Ended::Passed))
        })?;
        Ok(())
    }
}

/// Reads the coverage `jobs`, given the readers that have read the results. `None` if they cannot
/// be streamed.
pub(super) fn read(
    jobs: &[Job<'_>],
    done: &[Reader],
    options: &ReadOptions,
) -> Result<Option<Vec<Reader>>> {
    let Some(format) = jobs.first().and_then(|(file, _)| file.format) else { return Ok(None) };
    let is_plain = jobs.iter().all(|(file, _)| file.is(format) && file.run.is_none())
        && done.iter().all(|reader| reader.tests.is_empty() && reader.records.is_empty());
    if options.keep != Keep::Tally || jobs.len() <= KEPT || !is_plain {
        return Ok(None);
    }
    let foreseen = parallel::map(jobs, options.threads, |(file, _)| {
        let name = coverage::foreseen_name(&file.input.head(1024)?);
        Ok::<_, Problem>(Record {
            name,
            origin: file.input.name().into(),
            format: format.tag(),
            test: Test::default(),
        })
    })?;
    let results = done.iter().flat_map(|reader| reader.results.iter().cloned()).collect();

    // The files of each passing test, then every other file alone.
    let mut by_test: BTreeMap<(bool, usize), Vec<usize>> = BTreeMap::new();
    for (job, test) in join::passing_tests(results, &foreseen).into_iter().enumerate() {
        by_test.entry((test.is_none(), test.unwrap_or(job))).or_default().push(job);
    }
    let groups: Vec<_> = by_test.into_iter().collect();
    let start = || Worker {
        reader: Reader::new(options),
        waiting: Vec::new(),
        tally: OwnedTally::default(),
    };
    let workers = parallel::fold(groups.len(), options.threads, start, |worker, at| {
        let ((is_other, _), files) = &groups[at];
        let first = worker.reader.records.len();
        for &job in files {
            let ((file, read), before) = (jobs[job], worker.reader.records.len());
            worker.reader.within(file, |reader| read(&file.input, reader)).map_err(drop)?;
            let names: Vec<&RecordName> =
                worker.reader.records[before..].iter().map(|record| &record.name).collect();
            if names != [&foreseen[job].name] || !worker.reader.tests.is_empty() {
                return Err(());
            }
        }
        if !is_other && at >= KEPT {
            let mut hits = Hits::default();
            for record in &mut worker.reader.records[first..] {
                hits.absorb(std::mem::take(&mut record.test.hits));
                record.test.tallied = true;
            }
            worker.waiting.push(hits);
        }
        if worker.waiting.len() == BATCH { worker.flush().map_err(drop) } else { Ok(()) }
    });
    // After an error the caller reads again without streaming, and so reports the first error.
    let Ok(workers) = workers else { return Ok(None) };
    let finish = |mut worker: Worker| {
        worker.flush()?;
        worker.reader.tallies.extend((worker.tally.passed > 0).then_some(worker.tally));
        Ok(worker.reader)
    };
    let readers: Vec<Reader> = workers.into_iter().map(finish).collect::<Result<_>>()?;
    // Were two paths to become one file, a test with a record for each would be tallied twice.
    let has_several = groups.iter().any(|(_, files)| files.len() > 1);
    let may_merge = || {
        readers.iter().any(|reader| reader.sightings.has_homes())
            || Identities::decide(&readers, false).renames_any()
    };
    Ok((!(has_several && may_merge())).then_some(readers))
}
