//! The files as the editor has them, and the protocol's names for files and places.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_types::{Position, Range, Url};

use crate::links::path_in_address;

/// The file that an address names, by its real path, so that two names of one file are equal.
pub(super) fn path_of(uri: &Url) -> Option<PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file").map(|path| real(&path))
}

pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// The code of a line, without the space around it. `line` counts from 1, and the protocol from 0
/// and in units of UTF-16.
pub(super) fn range(text: &str, line: u32) -> Range {
    let at = line.saturating_sub(1);
    let code = text.lines().nth(at as usize).unwrap_or_default().trim_end();
    let units = |text: &str| text.encode_utf16().count() as u32;
    let (start, end) = (units(code) - units(code.trim_start()), units(code));
    Range::new(Position::new(at, start), Position::new(at, end))
}

#[derive(Default)]
pub(super) struct Documents {
    /// The text of each open file, saved or not.
    open: BTreeMap<PathBuf, String>,
    /// The editor's own names for files and folders, which may go through links.
    names: BTreeMap<PathBuf, String>,
}

impl Documents {
    /// Notes the editor's name for a file or a folder, and gives its path.
    pub(super) fn learn(&mut self, uri: &Url) -> Option<PathBuf> {
        let path = path_of(uri)?;
        self.names.insert(path.clone(), uri.as_str().trim_end_matches('/').into());
        Some(path)
    }

    pub(super) fn set(&mut self, path: PathBuf, text: Option<&str>) {
        match text {
            Some(text) => self.open.insert(path, text.into()),
            None => self.open.remove(&path),
        };
    }

    pub(super) fn open_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.open.keys()
    }

    /// The address of an absolute path, below the editor's own name for it or for a folder above it.
    pub(super) fn uri(&self, path: &Path) -> Option<Url> {
        let known = path
            .ancestors()
            .find_map(|above| Some((self.names.get(above)?, path.strip_prefix(above).ok()?)));
        let address = match known {
            Some((name, below)) if below.as_os_str().is_empty() => name.clone(),
            Some((name, below)) => {
                format!("{name}/{}", path_in_address(below).trim_start_matches('/'))
            }
            None => format!("file://{}", path_in_address(path)),
        };
        address.parse().ok()
    }

    /// What the editor has, or else what the disk has.
    pub(super) fn text(&self, path: &Path) -> Option<Cow<'_, str>> {
        self.open.get(path).map(|text| text.as_str().into()).or_else(|| Some(saved(path)?.into()))
    }

    /// Whether a file below `root` has edits that only the editor has.
    pub(super) fn has_unsaved(&self, root: &Path) -> bool {
        self.open
            .iter()
            .filter(|(path, _)| path.starts_with(root))
            .any(|(path, text)| saved(path).is_some_and(|saved| !saved.lines().eq(text.lines())))
    }
}

fn saved(path: &Path) -> Option<String> {
    // Opening a pipe would wait for a writer.
    let bytes = std::fs::read(Some(path).filter(|path| path.is_file())?).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}
