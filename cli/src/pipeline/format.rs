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
        matches!(self, Self::Markdown | Self::Sarif | Self::Github)
            || std::env::var_os("CI").is_some()
    }

    /// Whether it has no room for an explanation, and so lists the explained suspects alone.
    pub(super) fn lists_only_suspects(self) -> bool {
        matches!(self, Self::Csv | Self::Sarif | Self::Quickfix | Self::Github)
    }
}
