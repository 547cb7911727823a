//! A fuzz case as a folder: files parted by a mark, each with its name on its first line.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;

const SEPARATOR: &[u8] = b"\x0c==\x0c";
/// In a log, it stands before and after the plain bytes of a frame.
const FRAME: &[u8] = b"\x0c[]\x0c";
/// In a pack, these stand around bytes that are to follow their length, so that a mutation may change it.
const SIZED: [&[u8]; 2] = [b"\x0c{{\x0c", b"\x0c}}\x0c"];

fn parts<'a>(mut rest: &'a [u8], mark: &[u8]) -> Vec<&'a [u8]> {
    let mut parts = Vec::new();
    while !rest.is_empty() {
        let end = rest.windows(mark.len()).position(|window| window == mark);
        parts.push(&rest[..end.unwrap_or(rest.len())]);
        rest = end.map_or(&[], |end| &rest[end + mark.len()..]);
    }
    parts
}

/// The checksum of a pack or a frame would stop every mutation at the door, so it is added here.
fn checksummed(bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()
}

fn with_lengths(mut rest: &[u8]) -> Vec<u8> {
    let (mut out, mut starts) = (Vec::new(), Vec::new());
    loop {
        if let Some(after) = rest.strip_prefix(SIZED[0]) {
            starts.push(out.len());
            rest = after;
        } else if let Some(after) = rest.strip_prefix(SIZED[1]) {
            let body = out.split_off(starts.pop().unwrap_or(out.len()));
            let mut length = body.len();
            while length >= 0x80 {
                out.push(length as u8 | 0x80);
                length >>= 7;
            }
            out.push(length as u8);
            out.extend(body);
            rest = after;
        } else if let Some(&byte) = rest.split_off_first() {
            out.push(byte);
        } else {
            return out;
        }
    }
}

fn content(bytes: &[u8]) -> Vec<u8> {
    if bytes.starts_with(b"\x89XTAB") {
        return checksummed(&with_lengths(bytes));
    }
    let encoded = |(at, part): (usize, &[u8])| match at % 2 {
        0 => part.to_vec(),
        _ => format!("[XT1:{}]", STANDARD_NO_PAD.encode(checksummed(part))).into(),
    };
    parts(bytes, FRAME).into_iter().enumerate().flat_map(encoded).collect()
}

/// Each file's name and bytes.
pub fn files(bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let file = |bytes: &[u8]| {
        let mut lines = bytes.splitn(2, |&byte| byte == b'\n');
        let name = String::from_utf8_lossy(lines.next().unwrap_or_default());
        (name.into(), content(lines.next().unwrap_or_default()))
    };
    parts(bytes, SEPARATOR).into_iter().map(file).collect()
}
