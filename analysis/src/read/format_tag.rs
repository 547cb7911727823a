//! What is remembered of the format that a record came from.

/// What a format holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Coverage that lists the lines which did not run, too.
    Coverage,
    /// As `Coverage`, with the verdicts too.
    Run,
    /// As `Coverage`, but in files named after sources, so that their folder names the test.
    CoveragePerSource,
    /// Coverage that may list only the lines which ran.
    PartialCoverage,
    /// Results or facts about a case, with no coverage.
    Other,
}

/// A format without its functions.
#[derive(Clone, Copy)]
pub(crate) struct FormatTag {
    pub name: &'static str,
    pub role: Role,
}

/// A pack's tag, which is also that of records that come from no file.
pub(super) const PACK: FormatTag = FormatTag { name: "Crosstab pack", role: Role::Run };
