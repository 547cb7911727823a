//! Plain files with their formats, for a front end that chooses among them before it reads them.

use std::collections::BTreeMap;

use super::detect::{format_of, recognise};
use super::{InputFile, ReadOptions, unreadable};
use crate::base::input::{Budget, Input, expand_past_damage};
use crate::base::problem::{Problem, Result};

/// A plain file: one that was given, or a member of an archive.
#[derive(Clone)]
pub struct Found(pub(crate) InputFile);

/// A file to read: an [`Input`], or one that is [`Found`] already and need not be recognised again.
pub trait Readable: Sized {
    /// The plain files in these, in order of name.
    ///
    /// # Errors
    /// If an archive is damaged.
    fn plain_files(files: Vec<Self>, options: &ReadOptions) -> Result<Vec<Found>>;
}

impl Readable for Input {
    fn plain_files(inputs: Vec<Self>, options: &ReadOptions) -> Result<Vec<Found>> {
        let given: Vec<_> = inputs.into_iter().map(|input| (input, None)).collect();
        Ok(recognise(&given, options.threads)?.into_iter().map(Found).collect())
    }
}

impl Readable for Found {
    fn plain_files(mut files: Vec<Self>, _: &ReadOptions) -> Result<Vec<Found>> {
        files.sort_by(|a, b| a.input().name().cmp(b.input().name()));
        Ok(files)
    }
}

/// The plain files in one input, and those that cannot be opened.
type Unpacked = (Vec<Found>, Vec<(Input, Problem)>);

impl Found {
    /// What each input holds. A damaged member costs an archive no other.
    pub fn unpack(inputs: &[Input]) -> Vec<Unpacked> {
        let budget = Budget::default();
        let unpack = |input: &Input| {
            let (mut found, mut damaged) = Unpacked::default();
            let mut each = |input: Input, head: &[u8]| {
                found.push(Self(InputFile { format: format_of(&input, head)?, input, run: None }));
                Ok(())
            };
            expand_past_damage(input, &budget, &mut each, &mut |input, problem| {
                damaged.push((input, problem));
            });
            (found, damaged)
        };
        let mut all: Vec<Unpacked> = inputs.iter().map(unpack).collect();
        let files = Vec::from_iter(all.iter().flat_map(|(found, _)| found).map(|file| &file.0));
        let mut lost = BTreeMap::from_iter(unreadable::lost_shards(&files));
        let mut problems = (0..files.len()).map(|at| lost.remove(&at));
        for (found, damaged) in &mut all {
            found.retain(|file| {
                let problem = problems.next().flatten();
                problem.map(|problem| damaged.push((file.input().clone(), problem))).is_none()
            });
        }
        all
    }

    /// Its name and content.
    pub fn input(&self) -> &Input {
        &self.0.input
    }

    /// Its format, as far as its first bytes tell.
    pub fn format(&self) -> Option<&'static str> {
        self.0.format.map(|format| format.name)
    }

    /// Whether its format holds coverage.
    pub fn has_coverage(&self) -> bool {
        self.0.has_coverage()
    }

    /// Whether it has verdicts as well as coverage, so that its name is not that of a test.
    pub fn holds_a_run(&self) -> bool {
        self.0.holds_a_run()
    }
}
