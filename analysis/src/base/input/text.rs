//! Text however it was saved: in any encoding, and with any line ends.

use std::borrow::Cow;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::Input;
use crate::base::limits;
use crate::base::problem::{Problem, Result};

/// Text in the encoding that its byte-order mark names, in UTF-8, or else in the likeliest encoding.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let guessed = |_| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Deny).decode(bytes).0
    };
    str::from_utf8(bytes).map_or_else(guessed, |text| text.trim_start_matches('\u{feff}').into())
}

/// Whether most pairs of bytes are two characters of ASCII, as few are in UTF-16.
fn is_ascii_text(bytes: &[u8]) -> bool {
    let pairs = bytes.as_chunks::<2>().0;
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let plain = pairs.iter().filter(|pair| pair.iter().all(is_text)).count();
    3 * plain > 2 * pairs.len() && plain > 16
}

impl Input {
    /// The same text as UTF-8 with line feeds, if `head` shows that it is anything else.
    pub(super) fn recoded(&self, head: &[u8]) -> Result<Option<Self>> {
        // A serial line gives the bytes of UTF-16's mark as a board powers up.
        let is_meant =
            |&(encoding, _): &(&Encoding, usize)| encoding == UTF_8 || !is_ascii_text(head);
        if let Some((encoding, mark)) = Encoding::for_bom(head).filter(is_meant) {
            // UTF-8 needs no conversion, so it is still streamed.
            Ok(Some(match encoding == UTF_8 {
                true => self.slice(mark as u64, u64::MAX),
                false => self.with_bytes(decode(&self.bytes()?).into_owned()),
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

    /// All the text. Each line is decoded alone, as when it is streamed, so that stray bytes in what
    /// one test printed spoil no other test's name.
    pub(crate) fn text(&self) -> Result<String> {
        Ok(String::from_utf8(self.bytes()?).unwrap_or_else(|other| {
            other.as_bytes().split_inclusive(|&byte| byte == b'\n').map(decode).collect()
        }))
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
    fn a_name_reads_the_same_alone_and_in_its_line() {
        use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
        let western =
            ["fünf", "test_größe", "test_año", "café_crème", "preço", "blåbær", "it’s 5 €"];
        let others = [(WINDOWS_1251, "тест_скидки"), (SHIFT_JIS, "割引を計算する")];
        for (encoding, name) in western.map(|name| (WINDOWS_1252, name)).into_iter().chain(others) {
            for text in [name.into(), format!("<testcase name=\"{name}\" time=\"0.1\"/>")] {
                assert_eq!(decode(&encoding.encode(&text).0), text);
            }
        }
    }

    #[test]
    fn a_stray_byte_spoils_no_other_line() {
        let text = Input::from_bytes("a", b"f\xc3\xbcnf\nprinted \xff\n").text().unwrap();
        assert!(text.starts_with("fünf\nprinted "), "{text}");
    }

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        for bytes in [&b"\xef\xbb\xbf\xc3\xbc"[..], b"\xff\xfe\xfc\0", b"\xfe\xff\0\xfc"] {
            assert_eq!(decode(bytes), "ü");
            assert_eq!(Input::from_bytes("a", bytes).decoded().unwrap(), "ü");
        }
    }
}
