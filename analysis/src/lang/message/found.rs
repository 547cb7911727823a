//! What is made of a message in which two values were found.

use super::Comparison;

pub(super) struct Found<'a> {
    pub comparison: Comparison,
    /// What comes before the values.
    pub context: Vec<String>,
    /// The runner's own line, if that gives both values as plainly as we could.
    pub verbatim: Option<&'a str>,
    /// The lines that are left.
    pub rest: Vec<&'a str>,
    /// Some lines of a diff, around the difference.
    pub excerpt: Vec<String>,
}

impl<'a> Found<'a> {
    pub(super) fn new(comparison: Comparison, context: &[&str], rest: &[&'a str]) -> Self {
        let context = context.iter().map(|&line| line.into()).collect();
        Self { comparison, context, verbatim: None, rest: rest.into(), excerpt: Vec::new() }
    }
}
