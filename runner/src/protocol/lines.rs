//! The one writer and the one reader of a journal's lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use super::events::Event;

/// Writes each event with one call, since many processes may share the journal.
pub(crate) fn append(journal: &Path, events: &[Event]) -> io::Result<()> {
    let mut file = File::options().create(true).append(true).open(journal)?;
    events.iter().try_for_each(|it| file.write_all((serde_json::to_string(it)? + "\n").as_bytes()))
}

/// Gives the events of a journal as far as it has grown, and later those that were added.
pub(crate) struct Reader {
    file: BufReader<File>,
    /// A line that its process has not finished.
    pending: Vec<u8>,
}

impl Reader {
    /// Creates the journal if no process has.
    pub(crate) fn open(journal: &Path) -> io::Result<Self> {
        let file = File::options().create(true).append(true).read(true).open(journal)?;
        Ok(Self { file: BufReader::new(file), pending: Vec::new() })
    }
}

impl Iterator for Reader {
    type Item = io::Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Err(error) = self.file.read_until(b'\n', &mut self.pending) {
            return Some(Err(error));
        }
        let line = self.pending.ends_with(b"\n").then(|| std::mem::take(&mut self.pending))?;
        Some(serde_json::from_slice(&line).map_err(Into::into))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_read_once_it_is_whole() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let mut reader = Reader::open(file.path()).unwrap();
        file.write_all(br#"{"event":"exit","sta"#).unwrap();
        assert!(reader.next().is_none());
        file.write_all(b"tus\":3}\nnonsense\n").unwrap();
        assert!(matches!(reader.next(), Some(Ok(Event::Exit { status: 3 }))));
        assert!(matches!(reader.next(), Some(Err(_))));
        assert!(reader.next().is_none());
    }
}
