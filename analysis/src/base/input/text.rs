//! Text however it was saved: a byte-order mark, UTF-16, Latin-1, CRLF or bare CR.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8};

use super::Input;
use crate::base::limits;
use crate::base::problem::{Problem, Result};

/// Reads UTF-8, and any byte that is not UTF-8 as Latin-1. Readers call this on single names, so it
/// must not guess: a test's name has to read the same in its coverage and in its result.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => {
            let mut text = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                text.push_str(chunk.valid());
                text.push_str(&encoding_rs::mem::decode_latin1(chunk.invalid()));
            }
            text.into()
        }
    }
}

/// As [`decode`], for a whole file, whose byte-order mark may name another encoding.
pub(crate) fn decode_file(bytes: &[u8]) -> Cow<'_, str> {
    match Encoding::for_bom(bytes) {
        Some((encoding, mark)) if encoding == UTF_8 => decode(&bytes[mark..]),
        Some((encoding, _)) => encoding.decode_with_bom_removal(bytes).0,
        None => decode(bytes),
    }
}

impl Input {
    /// The same text as UTF-8 with line feeds, if `head` shows that it is anything else.
    pub(super) fn recoded(&self, head: &[u8]) -> Result<Option<Self>> {
        if let Some((encoding, mark)) = Encoding::for_bom(head) {
            // UTF-8 needs no conversion, so it is still streamed.
            Ok(Some(match encoding == UTF_8 {
                true => self.slice(mark as u64, u64::MAX),
                false => self.with_bytes(decode_file(&self.bytes()?).into_owned()),
            }))
        } else if memchr::memchr2(b'\n', 0, head).is_none()
            && head.split_last().is_some_and(|(_, rest)| rest.contains(&b'\r'))
        {
            Ok(Some(self.with_bytes(self.text()?.replace("\r\n", "\n").replace('\r', "\n"))))
        } else {
            Ok(None)
        }
    }

    /// All the text, however it was saved.
    #[doc(hidden)]
    pub fn decoded(&self) -> Result<String> {
        self.recoded(&self.bytes()?)?.as_ref().unwrap_or(self).text()
    }

    /// All the text.
    pub(crate) fn text(&self) -> Result<String> {
        Ok(String::from_utf8(self.bytes()?).unwrap_or_else(|other| decode(other.as_bytes()).into()))
    }

    /// Streams the text in blocks of whole lines. Only the last may lack its line feed.
    pub(crate) fn blocks(&self, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut reader = self.open(0)?;
        let mut buffer = vec![0; self.size.saturating_add(1).clamp(4 << 10, 128 << 10) as usize];
        let mut held = 0;
        loop {
            if held == buffer.len() {
                if held >= limits::LINE_BYTES {
                    return Err(self.blame(Problem::too_large("a line's length", "64 MiB")));
                }
                buffer.resize(2 * held, 0);
            }
            let read = reader.read(&mut buffer[held..]).map_err(|error| self.blame(error))?;
            let end = held + read;
            let whole = match memchr::memrchr(b'\n', &buffer[held..end]) {
                _ if read == 0 => end,
                Some(last) => held + last + 1,
                None => 0,
            };
            if whole > 0 {
                each(&buffer[..whole]).map_err(|problem| self.blame(problem))?;
                buffer.copy_within(whole..end, 0);
            }
            if read == 0 {
                return Ok(());
            }
            held = end - whole;
        }
    }

    /// Streams the lines, numbered from 1 and without their ends. A problem gets its place.
    pub(crate) fn lines(&self, mut each: impl FnMut(u64, &[u8]) -> Result<()>) -> Result<()> {
        let mut number = 0;
        self.blocks(|block| {
            let block = block.strip_suffix(b"\n").unwrap_or(block);
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', block).chain([block.len()]) {
                let line = &block[start..end];
                (start, number) = (end + 1, number + 1);
                each(number, line.strip_suffix(b"\r").unwrap_or(line)).map_err(|p| p.at(number))?;
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_longer_than_the_buffer_stay_whole() {
        let long = "x".repeat(300_000);
        let mut seen = Vec::new();
        Input::from_bytes("a", format!("one\r\n\n{long}\nlast"))
            .lines(|number, line| {
                seen.push((number, line.len()));
                Ok(())
            })
            .unwrap();
        assert_eq!(seen, [(1, 3), (2, 0), (3, 300_000), (4, 4)]);
    }

    #[test]
    fn latin_1_is_kept() {
        assert_eq!(decode(b"f\xfcnf"), "fünf");
    }

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        for bytes in [
            &b"\xef\xbb\xbf\xc3\xbc"[..],
            b"\xef\xbb\xbf\xfc",
            b"\xff\xfe\xfc\0",
            b"\xfe\xff\0\xfc",
        ] {
            assert_eq!(decode_file(bytes), "ü");
            assert_eq!(Input::from_bytes("a", bytes).decoded().unwrap(), "ü");
        }
    }
}
