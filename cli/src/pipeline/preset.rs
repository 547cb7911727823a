//! What differs between `locate`, `run` and `why`.

use crosstab_analysis::{Code, Problem, ProblemKind};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Preset {
    /// The ranking of inputs.
    #[default]
    Locate,
    /// The ranking of a test suite's run.
    Run,
    /// The causes, from all the evidence: also the change, and the order of the lines.
    Why,
}

impl Preset {
    /// Whether it answers with the verdicts alone where there is no ranking for this reason. Else
    /// the dataset is refused. `has_run` says that Crosstab ran the tests.
    pub(super) fn accepts(self, why_not: &Problem, has_run: bool) -> bool {
        let is_green = why_not.kind == ProblemKind::NoFailure;
        match self {
            Self::Locate => false,
            Self::Run => {
                is_green
                    || matches!(
                        why_not.code,
                        Some(Code::FailureWithoutCoverage | Code::IncompleteLog)
                    )
            }
            Self::Why => is_green || has_run,
        }
    }
}
