//! One small program with passing tests, for what builds it many times. Each language has a version.
//!
//! `total` adds two numbers and has a test of its own. `label` calls it, and has two tests.

use crate::support::project::Project;

pub(crate) struct Tiny {
    pub(crate) project: Project,
    /// The file under test.
    pub(crate) file: &'static str,
    /// What follows the options of `crosstab`.
    pub(crate) command: &'static str,
}

pub(crate) fn tiny(files: &[(&'static str, &str)], command: &'static str) -> Tiny {
    let project = Project::empty();
    files.iter().for_each(|(name, text)| project.write(name, text));
    Tiny { project, file: files[0].0, command }
}
