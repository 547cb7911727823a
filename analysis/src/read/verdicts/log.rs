//! A line of a runner's log, as the runner meant it.

use crate::base::escape::without_escapes;
use crate::base::input::decode;

/// Without colours, and without the no-break spaces of a log that was copied from a web page.
pub(super) fn line(bytes: &[u8]) -> String {
    without_escapes(&decode(bytes)).replace(['\u{a0}', '\u{202f}'], " ")
}
