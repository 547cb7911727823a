//! The values of `--format`.

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Table,
    Json,
    Csv,
    Markdown,
    Sarif,
    Html,
    Quickfix,
    Github,
}

impl Format {
    /// Whether what is printed may go to a code host or into a CI log, where others can read it.
    pub(super) fn is_for_upload(self) -> bool {
        matches!(self, Self::Markdown | Self::Sarif | Self::Github) || is_under_ci()
    }

    /// Whether it has no room for an explanation, and so lists the explained suspects alone.
    pub(super) fn lists_only_suspects(self) -> bool {
        matches!(self, Self::Csv | Self::Sarif | Self::Quickfix | Self::Github)
    }
}

/// Nearly every service sets `CI`. The other names are of those that do not.
pub(super) fn is_under_ci() -> bool {
    let names = [
        "CI",
        "TF_BUILD",
        "JENKINS_URL",
        "TEAMCITY_VERSION",
        "CODEBUILD_BUILD_ID",
        "bamboo_buildKey",
    ];
    let mut set = names.into_iter().filter_map(std::env::var_os);
    set.any(|value| !["", "0", "false"].iter().any(|no| value.eq_ignore_ascii_case(no)))
}
