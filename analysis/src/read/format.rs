//! What a format defines: how to recognise a file by its start, and how to read it.

use super::Reader;
use super::format_tag::{FormatTag, Role};
use crate::base::input::Input;
use crate::base::problem::Result;

pub(crate) struct Format {
    /// What users call it. No two formats share a name.
    pub name: &'static str,
    pub role: Role,
    pub recognise: fn(&Head<'_>) -> bool,
    pub read: Read,
}

impl Format {
    pub(super) fn tag(&self) -> FormatTag {
        FormatTag { name: self.name, role: self.role }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Read {
    /// Each file stands alone, so several can be read at once.
    Each(fn(&Input, &mut Reader) -> Result<()>),
    /// Its files need each other. It is called once with every file of every format, reads each
    /// of its own [`within`](Reader::within) it, and may claim others by setting their format.
    Together(fn(&mut [InputFile], &mut Reader) -> Result<()>),
    /// The reader of another format reads it.
    ByAnother,
}

/// The start of a file.
pub(crate) struct Head<'a> {
    /// The file's name without its folders.
    pub name: &'a str,
    /// The first 16 KiB. A text that no format recognises by those is tried again with 8 MiB,
    /// since results may follow a long log.
    pub bytes: &'a [u8],
}

impl<'a> Head<'a> {
    pub(crate) fn has(&self, text: &str) -> bool {
        memchr::memmem::find(self.bytes, text.as_bytes()).is_some()
    }

    /// The lines that are not blank, trimmed. The last may be cut short.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.bytes
            .split(|&byte| byte == b'\n')
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty())
    }

    pub(crate) fn first_line(&self) -> &'a [u8] {
        self.lines().next().unwrap_or_default()
    }

    /// Whether it opens a JSON object and has these keys, at any depth.
    pub(crate) fn is_json_with(&self, keys: &[&str]) -> bool {
        self.bytes.trim_ascii_start().starts_with(b"{")
            && keys.iter().all(|key| self.has(&format!("\"{key}\"")))
    }

    /// Whether it is XML with this root element.
    pub(crate) fn is_xml(&self, root: &str) -> bool {
        let is_tag = |piece: &&[u8]| piece.first().is_some_and(u8::is_ascii_alphabetic);
        let ends_name = |rest: &[u8]| rest.first().is_some_and(|byte| b" \t\r\n/>".contains(byte));
        self.bytes.trim_ascii_start().starts_with(b"<")
            && (self.bytes.split(|&byte| byte == b'<').find(is_tag))
                .and_then(|tag| tag.strip_prefix(root.as_bytes()))
                .is_some_and(ends_name)
    }
}

/// A plain file among the inputs.
#[derive(Clone)]
pub(crate) struct InputFile {
    pub input: Input,
    /// `None` while it is passed over.
    pub format: Option<&'static Format>,
    /// The index of the [`TestRun`](super::TestRun) that it belongs to.
    pub run: Option<usize>,
}

/// A file that stands alone, and the function that reads it.
pub(super) type Job<'a> = (&'a InputFile, fn(&Input, &mut Reader) -> Result<()>);

impl InputFile {
    pub(crate) fn is(&self, format: &Format) -> bool {
        self.format.is_some_and(|ours| ours.name == format.name)
    }

    pub(crate) fn has_coverage(&self) -> bool {
        self.format.is_some_and(|format| format.role != Role::Other)
    }

    /// Whether it has verdicts as well as coverage, so that its name is not that of a test.
    pub(crate) fn holds_a_run(&self) -> bool {
        self.format.is_some_and(|format| format.role == Role::Run)
    }
}

impl Reader {
    /// Runs `read` with `file` as the origin of what it adds and the place of its problems.
    pub(crate) fn within(
        &mut self,
        file: &InputFile,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.format = file.format.map_or(self.format, Format::tag);
        self.read_input(&file.input, file.run, read)
    }
}
