//! Finds frames in the text of a log, whatever lies around them, and decodes their base64.

use crosstab_core::rig::Frame;

use crate::base::problem::Result;

/// The bytes of a frame that has no body.
pub(super) const SHORTEST: usize = 27;

/// What was found between a frame's opening and whatever stopped it.
pub(super) struct Piece<'a> {
    /// The line that it opens on, from 1.
    pub line: u64,
    /// The digit in its opening.
    pub version: u8,
    pub bytes: &'a [u8],
    /// Whether it was stopped by its closing bracket.
    pub closed: bool,
    /// The text before it that has not been handed over yet.
    pub before: &'a [u8],
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Outside,
    /// After this many characters of `[XT1:`.
    Opening(u8),
    Inside,
}

/// How far into a terminal's control sequence, such as one that sets a colour, the text is.
#[derive(Clone, Copy, Default)]
enum Escape {
    #[default]
    No,
    Begun,
    Parameters,
}

#[derive(Default)]
pub(super) struct Scanner {
    state: State,
    escape: Escape,
    line_feeds: u64,
    line: u64,
    version: u8,
    bytes: Vec<u8>,
    /// The low `held` bits are not yet a byte.
    bits: u32,
    held: u32,
    /// Text outside frames, and how much of it came before the last `[`.
    outside: Vec<u8>,
    opened_at: usize,
}

impl Scanner {
    pub(super) fn feed(
        &mut self,
        text: &[u8],
        each: &mut impl FnMut(Piece<'_>) -> Result<()>,
    ) -> Result<()> {
        for &byte in text {
            self.line_feeds += u64::from(byte == b'\n');
            let was_inside = matches!(self.state, State::Inside);
            if !was_inside {
                self.outside.push(byte);
            }
            if self.is_padding(byte) {
                continue;
            }
            self.state = match (self.state, byte) {
                (State::Inside, _) if let Some(digit) = digit(byte) => {
                    self.push(digit);
                    State::Inside
                }
                (State::Opening(1), b'X') => State::Opening(2),
                (State::Opening(2), b'T') => State::Opening(3),
                (State::Opening(3), b'1'..=b'9') => {
                    self.version = byte - b'0';
                    State::Opening(4)
                }
                (State::Opening(4), b':') => {
                    self.bytes.clear();
                    self.held = 0;
                    State::Inside
                }
                _ => {
                    self.stop(byte == b']', each)?;
                    if was_inside {
                        self.outside.clear();
                        self.outside.extend((byte != b']').then_some(byte));
                    }
                    self.opened_at = self.outside.len().saturating_sub(1);
                    self.line = self.line_feeds + 1;
                    if byte == b'[' { State::Opening(1) } else { State::Outside }
                }
            };
        }
        Ok(())
    }

    /// Hands over the text that no frame can be part of any more.
    pub(super) fn take_outside(&mut self) -> Vec<u8> {
        if matches!(self.state, State::Outside) {
            std::mem::take(&mut self.outside)
        } else {
            vec![]
        }
    }

    /// Ends the text, and gives what is left outside frames.
    pub(super) fn finish(self, each: &mut impl FnMut(Piece<'_>) -> Result<()>) -> Result<Vec<u8>> {
        self.stop(false, each)?;
        Ok(if matches!(self.state, State::Inside) { vec![] } else { self.outside })
    }

    fn stop(&self, closed: bool, each: &mut impl FnMut(Piece<'_>) -> Result<()>) -> Result<()> {
        match self.state {
            State::Inside => {
                let (line, version, before) =
                    (self.line, self.version, &self.outside[..self.opened_at]);
                each(Piece { line, version, bytes: &self.bytes, closed, before })
            }
            State::Outside | State::Opening(_) => Ok(()),
        }
    }

    /// Whether this is something that a terminal may have put inside a frame.
    fn is_padding(&mut self, byte: u8) -> bool {
        if matches!(self.state, State::Outside) {
            return false;
        }
        let (escape, is_padding) = match (self.escape, byte) {
            (_, 0x1b) => (Escape::Begun, true),
            (Escape::Begun, b'[') | (Escape::Parameters, b'0'..=b'?') => (Escape::Parameters, true),
            (Escape::Parameters, b'm' | b'K') => (Escape::No, true),
            _ => (Escape::No, matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | 0)),
        };
        self.escape = escape;
        is_padding
    }

    fn push(&mut self, digit: u8) {
        (self.bits, self.held) = (self.bits << 6 | u32::from(digit), self.held + 6);
        if self.held >= 8 {
            self.held -= 8;
            self.bytes.push((self.bits >> self.held) as u8);
        }
    }
}

pub(super) fn digit(byte: u8) -> Option<u8> {
    match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' => Some(62),
        b'/' => Some(63),
        _ => None,
    }
}

/// Whether any frame in the text, sound or not, is as `wanted`.
fn any_piece(text: &[u8], wanted: impl Fn(&Piece<'_>) -> bool) -> bool {
    let mut found = false;
    let mut look = |piece: Piece<'_>| {
        found |= wanted(&piece);
        Ok(())
    };
    let mut scanner = Scanner::default();
    scanner.feed(text, &mut look).and_then(|()| scanner.finish(&mut look)).is_ok() && found
}

/// Whether the text holds a frame that can be read as it is.
pub(super) fn is_sound(text: &[u8]) -> bool {
    any_piece(text, |piece| piece.version != 1 || Frame::parse(piece.bytes).is_ok())
}

/// Whether the text holds what looks like a frame, even a damaged one. A firmware image holds the
/// opening too, followed by whatever string comes next, and must not pass.
pub(super) fn has_frame(text: &[u8]) -> bool {
    let Some(first) = memchr::memmem::find(text, b"[XT") else { return false };
    any_piece(&text[first..], |piece| match piece.version {
        1 => matches!(piece.bytes, [1..=6, 0..=2, 0..=7, _, ..]),
        _ => piece.closed && piece.bytes.len() >= SHORTEST,
    })
}
