//! The lines that libtest prints, which is the harness of Rust's `#[test]`. Saved output, a board's
//! log and a running test program are all read with these.

use crate::base::escape::without_escapes;

/// How libtest says that a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ended {
    /// `ok`
    Passed,
    /// `FAILED`
    Failed,
    /// `ignored`, perhaps with a reason.
    Ignored,
}

/// The numbers in the summary that ends a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    /// Tests that passed.
    pub passed: usize,
    /// Tests that failed.
    pub failed: usize,
    /// Tests that were ignored.
    pub ignored: usize,
    /// Benchmarks that ran.
    pub measured: usize,
}

/// The text without the terminal's codes for colours.
pub fn uncoloured(text: &str) -> String {
    without_escapes(text)
}

/// The number in `running 3 tests`, which a shuffle seed may follow.
pub fn planned(line: &str) -> Option<usize> {
    let (count, rest) = line.trim_end().strip_prefix("running ")?.split_once(' ')?;
    let word = rest.split_once(" (").map_or(rest, |(word, _)| word);
    count.parse().ok().filter(|_| ["test", "tests"].contains(&word))
}

/// The name in `test NAME ... ok`, and what follows the dots.
pub fn test_line(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.strip_prefix("test ")?.split_once(" ...")?;
    let modes = [" - should panic", " - compile fail", " - compile"];
    let name = modes.iter().fold(name.trim(), |name, mode| name.trim_end_matches(mode));
    Some((name, rest.trim()))
}

/// The name in `NAME --- FAILED`, the only line that names a test under `-q`.
pub fn terse_failure(line: &str) -> Option<&str> {
    line.strip_suffix(" --- FAILED")
}

/// The verdict that follows the dots, which a time may follow.
pub fn ended(text: &str) -> Option<Ended> {
    let is_ignored = |it: &str| ["ignored, ", "ignored ("].iter().any(|sign| it.starts_with(sign));
    match text.split(" <").next()? {
        "ok" => Some(Ended::Passed),
        "FAILED" => Some(Ended::Failed),
        word => (word == "ignored" || is_ignored(word)).then_some(Ended::Ignored),
    }
}

/// The name in `---- NAME stdout ----`, above a test's output. libtest-mimic leaves out `stdout`.
pub fn heading(line: &str) -> Option<&str> {
    let name = line.strip_prefix("---- ")?.strip_suffix(" ----")?;
    Some(name.strip_suffix(" stdout").unwrap_or(name))
}

/// The numbers in what follows `test result: `.
pub fn summary(text: &str) -> Option<Summary> {
    let count = |word| text.split_once(word)?.0.rsplit(' ').next()?.parse::<usize>().ok();
    Some(Summary {
        passed: count(" passed")?,
        failed: count(" failed")?,
        ignored: count(" ignored").unwrap_or(0),
        measured: count(" measured").unwrap_or(0),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_kind_of_line_with_what_options_add_to_it() {
        assert_eq!(planned("running 1 test\n"), Some(1));
        assert_eq!(planned("running 12 tests (shuffle seed: 7)"), Some(12));
        assert_eq!(planned("running 3 testers"), None);
        assert_eq!(test_line("test a::b - should panic   ... ok"), Some(("a::b", "ok")));
        assert_eq!(test_line("test a ..."), Some(("a", "")));
        let verdicts = ["ok <0.001s>", "FAILED", "ignored, slow", "okay"].map(ended);
        assert_eq!(
            verdicts,
            [Some(Ended::Passed), Some(Ended::Failed), Some(Ended::Ignored), None]
        );
        assert_eq!(["---- a stdout ----", "---- a ----"].map(heading), [Some("a"); 2]);
        let totals = summary("FAILED. 3 passed; 2 failed; 1 ignored; 0 measured; 9 filtered out");
        assert_eq!(totals, Some(Summary { passed: 3, failed: 2, ignored: 1, measured: 0 }));
    }
}
