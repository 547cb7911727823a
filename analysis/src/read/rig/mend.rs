//! Puts together the frames that other output has cut into pieces.
//!
//! A task that logs in the middle of a frame leaves a line that begins with digits of the frame
//! and runs straight on into its own first word. That word is digits of base64 too, so the likely
//! cuts are tried until the frame's checksum is right. The other output is then moved behind the
//! frame, and every line keeps its number.

use std::borrow::Cow;
use std::ops::Range;

use crosstab_core::rig::Frame;
use foldhash::HashSet;

use super::text::{SHORTEST, digit, is_sound};

const OPENING: &[u8] = b"XT1:";
/// How far the pieces of a frame, and those of its opening, are looked for.
const FRAME_REACH: usize = 64 << 10;
const OPENING_REACH: usize = 512;
/// The most characters of other output that are taken to run on from a piece, or into one.
const LONGEST_WORD: usize = 24;
/// The most cuts that one search tries. Each has a chance of 1 in 2^32 to pass wrongly.
const MOST_TRIES: usize = 1 << 12;
const MOST_PIECES: usize = 128;

/// A log in which the frames that could be mended are whole.
pub(super) struct Mended<'a> {
    pub text: Cow<'a, [u8]>,
    pub frames: usize,
    /// The line that the first of them opens on.
    pub first_line: u64,
}

pub(super) fn frames(text: &[u8]) -> Mended<'_> {
    let mut mender =
        Mender { text, words: HashSet::default(), work: (32 << 20) + 256 * text.len() };
    let (mut whole, mut frames, mut first_line) = (Vec::new(), 0, 0);
    // The text up to `copied` is in `whole`, and that up to `read` has been searched.
    let (mut copied, mut read) = (0, 0);
    for at in memchr::memchr_iter(b'X', text) {
        let has_bracket = text[..at].ends_with(b"[");
        let may_open = has_bracket || begins_line(text, at) || text[at..].starts_with(OPENING);
        if at < read || !may_open || mender.work == 0 {
            continue;
        }
        let start = at - usize::from(has_bracket);
        let reach = &text[at + 1..text.len().min(at + FRAME_REACH)];
        let reach = &reach[..memchr::memmem::find(reach, OPENING).unwrap_or(reach.len())];
        let end = at + 1 + reach.len();
        mender.work = mender.work.saturating_sub(reach.len());
        mender.learn(read.min(start)..start);
        let closing = memchr::memchr(b']', &text[at..end]).map_or(end, |closing| at + closing + 1);
        if is_sound(&text[start..closing]) {
            read = closing;
        } else if let Some((body, pieces)) = mender.mend(start, at..end) {
            if frames == 0 {
                first_line = memchr::memchr_iter(b'\n', &text[..start]).count() as u64 + 1;
            }
            whole.extend(&text[copied..start]);
            read = rejoin(text, at..body, &pieces, &mut whole);
            (copied, frames) = (read, frames + 1);
        } else {
            // Lines that hold digits of a frame must not be learnt as other output.
            read = if text[at..].starts_with(OPENING) { closing } else { at };
        }
    }
    let text = if frames == 0 { text.into() } else { [&whole, &text[copied..]].concat().into() };
    Mended { text, frames, first_line }
}

/// Writes the frame and then what lay between its pieces, and gives the end of the frame's text.
fn rejoin(text: &[u8], opening: Range<usize>, pieces: &[Range<usize>], to: &mut Vec<u8>) -> usize {
    to.extend(b"[XT1:");
    pieces.iter().for_each(|piece| to.extend(&text[piece.clone()]));
    to.push(b']');
    let mut own = OPENING.iter().peekable();
    to.extend(text[opening.clone()].iter().filter(|byte| own.next_if_eq(byte).is_none()));
    let mut at = opening.end;
    for piece in pieces {
        to.extend(&text[std::mem::replace(&mut at, piece.end)..piece.start]);
    }
    at + usize::from(text.get(at) == Some(&b']'))
}

/// The first word of some other output and the byte after it, with every decimal digit as 0.
type Word = Vec<u8>;

struct Mender<'a> {
    text: &'a [u8],
    /// How other output has been seen to begin.
    words: HashSet<Word>,
    /// How many more bytes may be looked at.
    work: usize,
}

impl Mender<'_> {
    /// Notes how each whole line of the range begins.
    fn learn(&mut self, range: Range<usize>) {
        for at in memchr::memchr_iter(b'\n', &self.text[range.clone()]) {
            let run = self.run(range.start + at + 1, range.end);
            if run.end < range.end && run.len() <= LONGEST_WORD && self.words.len() < 4096 {
                self.words.insert(self.word(&run, run.len()));
            }
        }
    }

    /// The word that is the last `length` digits of the run.
    fn word(&self, run: &Range<usize>, length: usize) -> Word {
        self.text[run.end - length..=run.end].iter().map(shape).collect()
    }

    /// The digits at `from`, after any indentation and colours.
    fn run(&self, mut from: usize, end: usize) -> Range<usize> {
        loop {
            match &self.text[from.min(end)..end] {
                [b' ' | b'\t' | 0, ..] => from += 1,
                [0x1b, b'[', rest @ ..] => {
                    from += 3 + rest.iter().take_while(|byte| !byte.is_ascii_alphabetic()).count();
                }
                rest => {
                    let digits = rest.iter().take_while(|&&byte| digit(byte).is_some()).count();
                    return from.min(end)..from.min(end) + digits;
                }
            }
        }
    }

    /// Where the digits begin of the frame that opens at `start`, and its pieces.
    fn mend(&mut self, start: usize, reach: Range<usize>) -> Option<(usize, Vec<Range<usize>>)> {
        let text = self.text;
        let bodies: Vec<usize> = if text[reach.clone()].starts_with(OPENING) {
            vec![reach.start + OPENING.len()]
        } else {
            // A frame's first digit is one of two, unless other output comes first there too.
            let is_likely = |at: usize| matches!(text.get(at + 1), Some(b'A' | b'B'));
            let mut colons =
                Vec::from_iter((reach.start..reach.end.min(start + OPENING_REACH)).filter(|&at| {
                    text[at] == b':'
                        && (is_likely(at) || text[at - 1] == b'1' || begins_line(text, at))
                }));
            colons.sort_by_key(|&at| !is_likely(at));
            colons.into_iter().take(3).map(|at| at + 1).collect()
        };
        let line = &text[start.saturating_sub(OPENING_REACH)..start];
        let before = &line[memchr::memrchr(b'\n', line).map_or(0, |at| at + 1)..];
        bodies.into_iter().find_map(|body| {
            let reach = body.min(reach.end)..reach.end;
            Some((body, self.by_lines(before, &reach).or_else(|| self.by_runs(&reach))?))
        })
    }

    /// Takes each line to hold one piece, after a stamp like that `before` the frame's opening.
    fn by_lines(&mut self, before: &[u8], reach: &Range<usize>) -> Option<Vec<Range<usize>>> {
        let text = self.text;
        let feeds = memchr::memchr_iter(b'\n', &text[reach.clone()]).take(MOST_PIECES);
        let lines = Vec::from_iter(feeds.map(|at| reach.start + at + 1));
        let mut tried = 0;
        for (last, &line) in lines.iter().enumerate() {
            let stamp = stamp(before, &text[line..reach.end]);
            let run = self.run(line + stamp, reach.end);
            if run.end < reach.end && text[run.end] == b']' && tried < 2 {
                let ends = lines[1..=last].iter().map(|&next| next - 1).chain([reach.end]);
                let rest = lines.iter().zip(ends).map(|(&at, end)| self.run(at + stamp, end));
                let first = self.run(reach.start, lines[0] - 1);
                let runs = Vec::from_iter(std::iter::once(first).chain(rest));
                if let Some(pieces) = self.cut_words(&runs) {
                    return Some(pieces);
                }
                tried += 1;
            }
        }
        None
    }

    /// Takes any run of digits for a piece, for noise and for output that ends no line.
    fn by_runs(&mut self, reach: &Range<usize>) -> Option<Vec<Range<usize>>> {
        let (mut runs, mut at, mut tried) = (Vec::new(), reach.start, 0);
        while runs.len() < MOST_PIECES && tried < 3 {
            let run = Some(self.run(at, reach.end)).filter(|run| run.end < reach.end)?;
            at = run.end + 1;
            let is_closed = self.text[run.end] == b']';
            runs.extend((is_closed || !run.is_empty()).then_some(run));
            if is_closed {
                if let Some(pieces) = self.cut_words(&runs).or_else(|| self.cut_span(&runs)) {
                    return Some(pieces);
                }
                tried += 1;
            }
        }
        None
    }

    /// Cuts a word off the end of each run but the last, with as few new words as will do.
    fn cut_words(&mut self, runs: &[Range<usize>]) -> Option<Vec<Range<usize>>> {
        let (mut pieces, mut tries) = (Vec::new(), MOST_TRIES);
        let has_digits = 3 * runs.iter().map(Range::len).sum::<usize>() >= 4 * SHORTEST;
        let is_found =
            has_digits && (0..4).any(|new| self.search(runs, new, &mut pieces, &mut tries));
        is_found.then_some(pieces)
    }

    /// Goes on from the `pieces` so far, with exactly `new` words that are not the likeliest.
    fn search(
        &mut self,
        runs: &[Range<usize>],
        new: usize,
        pieces: &mut Vec<Range<usize>>,
        tries: &mut usize,
    ) -> bool {
        let (run, left) = (&runs[pieces.len()], runs.len() - 1 - pieces.len());
        if *tries == 0 || self.work == 0 || new > left {
            return false;
        }
        if left == 0 {
            *tries -= 1;
            pieces.push(run.clone());
            return self.is_frame(pieces) || pieces.pop().is_none();
        }
        let longest = run.len().min(LONGEST_WORD);
        let tail = self.word(run, longest);
        self.work = self.work.saturating_sub(8 * longest);
        let known = (0..=longest).rfind(|length| self.words.contains(&tail[longest - length..]));
        let likeliest = known.unwrap_or(0);
        let others = (0..=longest).chain((run.len() > longest).then_some(run.len()));
        let others = others.filter(|&length| new > 0 && length != likeliest);
        for length in others.chain([likeliest]) {
            let is_new = length != likeliest;
            let word = self.word(run, length);
            let is_learnt = is_new && self.words.insert(word.clone());
            pieces.push(run.start..run.end - length);
            if self.search(runs, new - usize::from(is_new), pieces, tries) {
                return true;
            }
            pieces.pop();
            if is_learnt {
                self.words.remove(&word);
            }
        }
        false
    }

    /// Cuts out one stretch of any text, from near the end of the first run into the last.
    fn cut_span(&mut self, runs: &[Range<usize>]) -> Option<Vec<Range<usize>>> {
        let (first, last) = (runs.first()?, runs.last()?);
        let cuts: Vec<(usize, usize)> = if first == last {
            // A byte of noise that happens to be a digit.
            first.clone().map(|at| (at, at + 1)).take(MOST_TRIES).collect()
        } else {
            let ends = first.end - first.len().min(LONGEST_WORD)..=first.end;
            let starts = last.start..=last.start + last.len().min(LONGEST_WORD);
            ends.flat_map(|end| starts.clone().map(move |start| (end, start))).collect()
        };
        let mut all = cuts.into_iter().map(|(end, start)| vec![first.start..end, start..last.end]);
        all.find(|pieces| self.work > 0 && self.is_frame(pieces))
    }

    fn is_frame(&mut self, pieces: &[Range<usize>]) -> bool {
        let (mut bytes, mut bits, mut held) = (Vec::new(), 0u32, 0);
        for piece in pieces {
            for &byte in &self.text[piece.clone()] {
                (bits, held) = (bits << 6 | u32::from(digit(byte).unwrap_or(0)), held + 6);
                if held >= 8 {
                    held -= 8;
                    bytes.push((bits >> held) as u8);
                }
            }
        }
        self.work = self.work.saturating_sub(bytes.len() + pieces.len());
        held < 6 && Frame::parse(&bytes).is_ok()
    }
}

/// Whether the byte at `at` is the first of its line, or the first after a stamp.
fn begins_line(text: &[u8], at: usize) -> bool {
    matches!(text[..at].last(), Some(b'\n' | b' '))
}

fn shape(byte: &u8) -> u8 {
    if byte.is_ascii_digit() { b'0' } else { *byte }
}

/// The length of what a terminal has put at the start of both lines, such as the time.
fn stamp(one: &[u8], other: &[u8]) -> usize {
    let alike = one.iter().zip(other).take_while(|(a, b)| shape(a) == shape(b)).count();
    one[..alike].iter().rposition(|&byte| digit(byte).is_none()).map_or(0, |at| at + 1)
}
