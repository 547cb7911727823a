//! What differs between two runs of one failure.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::Regex;

static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    let addresses = r"0x[0-9a-fA-F]+|@[0-9a-f]{5,}";
    let times = r"[\d.]+ ?(ms|s|sec)\b|\d\d:\d\d:\d\d(\.\d+)?";
    let pattern = format!(r"{addresses}|{times}|' \(\d+\)|goroutine \d+|(/tmp|/var/folders)\S+");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// A failure's message without its addresses, times, threads and temporary folders.
pub fn without_volatile(message: &str) -> Cow<'_, str> {
    VOLATILE.replace_all(message, "")
}
