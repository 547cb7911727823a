//! The command's reports of a session's files. Unlike the page's questions, they set no file aside
//! and never change the job: any file that cannot be read is an error.

use crosstab_analysis::compare::{self, Comparison, Version};
use crosstab_analysis::{Case, Dataset, Problem, ReadOptions, evaluate};

use crate::session::with_sources;
use crate::{Pairs, Session};

impl Session {
    /// The files as one run, with the sources among them.
    pub fn dataset(&self, reading: &ReadOptions) -> Result<Dataset, Problem> {
        Dataset::read(self.inputs(), reading).map(with_sources)
    }

    /// Methods measured on the cases among the files.
    pub fn evaluation(
        &self,
        reading: &ReadOptions,
        options: &evaluate::Options,
    ) -> Result<evaluate::Report, Problem> {
        let measure = |case: &Case| {
            evaluate::measure(case.name(), case.read(reading)?.into(), options, self.host.clock())
        };
        let cases = Case::find(self.inputs(), reading)?;
        evaluate::Report::new(cases.iter().map(measure).collect::<Result<Vec<_>, _>>()?, options)
    }

    /// The one pair of versions among the files.
    pub fn comparison(&self, reading: &ReadOptions) -> Result<Comparison, Problem> {
        let [before, after] = Version::pair(self.inputs(), reading)?;
        Comparison::new(&before, &after)
    }

    /// Every pair of versions among the files.
    pub fn comparisons(&self, reading: &ReadOptions) -> Result<compare::Study, Problem> {
        let pairs = Pairs::read(Version::pairs(self.inputs(), reading)?, &*self.host);
        pairs.unread.into_iter().next().map_or(Ok(pairs.study), Err)
    }
}
