//! Named bytes that can be opened again and at any offset.

mod archive;
mod condensed;
mod text;

use std::fmt;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

pub(crate) use archive::{Budget, expand, expand_past_damage};
pub use condensed::Condensed;
pub(crate) use text::decode;

use crate::base::limits;
use crate::base::problem::{Problem, Result};

/// Where an [`Input`]'s bytes come from.
pub trait Open: Send + Sync {
    /// The bytes from `offset` to the end.
    ///
    /// # Errors
    /// If they cannot be read.
    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>>;

    /// The same content, if it is a matrix that was read ahead.
    #[doc(hidden)]
    fn condensed(&self) -> Option<&Condensed> {
        None
    }
}

/// A file to read: coverage, test results, or an archive of them.
#[derive(Clone)]
pub struct Input {
    name: String,
    /// What decompressing has taken off the end of the name, such as `.gz`.
    ending: String,
    /// The length of the part of `name` that is the folder or archive which the user gave.
    root: usize,
    /// For compressed bytes, only a guess.
    size: u64,
    /// Whether `size` is exact and opening at an offset is cheap.
    seekable: bool,
    source: Arc<dyn Open>,
}

impl Input {
    /// An input of `size` bytes. Its name is a path with forward slashes, and may name its test.
    pub fn new(name: impl Into<String>, size: u64, source: impl Open + 'static) -> Self {
        let (name, ending) = (name.into(), String::new());
        Self { name, ending, root: 0, size, seekable: true, source: Arc::new(source) }
    }

    /// An input that is held in memory.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self::new(name, bytes.len() as u64, Arc::new(bytes))
    }

    /// Puts the input in a folder that the user gave. Cases are named by their paths below it.
    #[must_use]
    pub fn in_folder(self, folder: &str) -> Self {
        let folder = format!("{}/", folder.trim_end_matches('/'));
        Self { name: format!("{folder}{}", self.name), root: folder.len(), ..self }
    }

    /// The name, folders included.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the user's file, which is longer if that is compressed.
    #[doc(hidden)]
    pub fn given_name(&self) -> String {
        format!("{}{}", self.name, self.ending)
    }

    /// The folder or archive that the user gave, with its slash, or nothing.
    pub(crate) fn root(&self) -> &str {
        &self.name[..self.root]
    }

    pub(crate) fn below_root(&self) -> &str {
        &self.name[self.root..]
    }

    pub(crate) fn size(&self) -> u64 {
        self.size
    }

    pub(crate) fn condensed(&self) -> Option<&Condensed> {
        self.source.condensed()
    }

    /// Whether both can be read and hold the same bytes.
    #[doc(hidden)]
    pub fn has_same_content(&self, other: &Self) -> bool {
        if self.seekable && other.seekable && self.size != other.size {
            return false;
        }
        let (Ok(mut ours), Ok(mut theirs)) = (self.open(0), other.open(0)) else { return false };
        let block = |reader: &mut dyn Read| {
            let mut block = Vec::new();
            reader.take(1 << 20).read_to_end(&mut block).ok().map(|_| block)
        };
        loop {
            match (block(&mut ours), block(&mut theirs)) {
                (Some(a), Some(b)) if a == b && a.is_empty() => return true,
                (Some(a), Some(b)) if a == b => (),
                _ => return false,
            }
        }
    }

    /// How many bytes at its start are those of the other, and how many can be read of it in all.
    #[doc(hidden)]
    pub fn shared_start(&self, other: &Self) -> (u64, u64) {
        let block = |reader: &mut Result<Box<dyn Read>>| {
            let mut block = Vec::new();
            // What came before an error is kept, and nothing comes after it.
            if reader.as_mut().is_ok_and(|it| it.take(1 << 20).read_to_end(&mut block).is_err()) {
                *reader = Ok(Box::new(io::empty()));
            }
            block
        };
        let (mut ours, mut theirs, mut shared) = (self.open(0), other.open(0), 0);
        loop {
            let (a, b) = (block(&mut ours), block(&mut theirs));
            let length = shared + a.len() as u64;
            shared += a.iter().zip(&b).take_while(|(a, b)| a == b).count() as u64;
            match (a.is_empty(), shared == length) {
                (true, _) => return (shared, length),
                (false, false) => return (shared, length.max(self.size)),
                (false, true) => (),
            }
        }
    }

    pub(crate) fn is_seekable(&self) -> bool {
        self.seekable
    }

    pub(crate) fn open(&self, offset: u64) -> Result<Box<dyn Read>> {
        self.source.open(offset).map_err(|error| self.blame(error))
    }

    /// Names this input as the place of a problem.
    pub(crate) fn blame(&self, problem: impl Into<Problem>) -> Problem {
        problem.into().in_file(self.given_name())
    }

    /// At most the first `length` bytes.
    #[doc(hidden)]
    pub fn head(&self, length: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length.min(self.size).min(1 << 26) as usize + 1);
        self.open(0)?.take(length).read_to_end(&mut bytes).map_err(|error| self.blame(error))?;
        Ok(bytes)
    }

    /// All the bytes.
    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        let limit = limits::WHOLE_FILE_BYTES;
        let refusal = || self.blame(Problem::too_large("its size", "1 GiB for this format"));
        if self.size > limit {
            return Err(refusal());
        }
        Some(self.head(limit + 1)?).filter(|all| all.len() as u64 <= limit).ok_or_else(refusal)
    }

    /// The same name with other content.
    pub(crate) fn with_bytes(&self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { root: self.root, ending: self.ending.clone(), ..Self::from_bytes(&self.name, bytes) }
    }

    /// The bytes from `start`, at most `length` of them.
    pub(crate) fn slice(&self, start: u64, length: u64) -> Self {
        let source = Slice { whole: self.source.clone(), start, length };
        let rest = if self.seekable { self.size.saturating_sub(start) } else { self.size };
        let size = if length == u64::MAX || self.seekable { length.min(rest) } else { length };
        Self { size, source: Arc::new(source), ..self.clone() }
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Input").field(&self.name).finish()
    }
}

struct Memory(Arc<Vec<u8>>);

impl AsRef<[u8]> for Memory {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Bytes that are shared with their readers, and never copied for them.
impl Open for Arc<Vec<u8>> {
    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        let mut cursor = Cursor::new(Memory(self.clone()));
        cursor.set_position(offset);
        Ok(Box::new(cursor))
    }
}

struct Slice {
    whole: Arc<dyn Open>,
    start: u64,
    length: u64,
}

impl Open for Slice {
    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        let rest = self.whole.open(self.start.saturating_add(offset))?;
        Ok(Box::new(rest.take(self.length.saturating_sub(offset))))
    }
}
