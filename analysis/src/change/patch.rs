//! Reads a unified diff, as `git diff` and `diff -u` write it, into the lines that it touched.

use super::align::Alignment;
use super::touched::{Change, Changed, Deletion, FileChange};
use crate::base::input::{Budget, Input, decode, expand};
use crate::base::paths;
use crate::base::problem::{Problem, Result, quoted};

/// Whether the start of a file looks like a unified diff.
pub fn is_diff(head: &[u8]) -> bool {
    let lines: Vec<&[u8]> = head.split(|&byte| byte == b'\n').collect();
    head.starts_with(b"diff --git ")
        || lines.windows(3).any(|three| {
            three
                .iter()
                .zip([&b"--- "[..], b"+++ ", b"@@ -"])
                .all(|(line, mark)| line.starts_with(mark))
        })
}

/// The lines of the later version that a unified diff touched, by path.
///
/// A removal touches the lines on either side of it. Where a hunk starts at the top of its file,
/// comments and white space touch nothing, and a change touches its whole statement.
///
/// # Errors
/// If the text is no unified diff, or a hunk is not as long as its header says.
pub fn read_diff(text: &str) -> Result<Changed> {
    Ok(read_change(text)?.into_iter().map(|(path, file)| (path, file.touched())).collect())
}

/// As [`read_diff`], with what was deleted.
///
/// # Errors
/// As [`read_diff`].
pub fn read_change(text: &str) -> Result<Change> {
    let mut changed = Change::new();
    let mut lines = (1..).zip(text.strip_prefix('\u{feff}').unwrap_or(text).lines());
    let (mut old_name, mut path, mut is_known) = ("", None, text.trim().is_empty());
    while let Some((number, line)) = lines.next() {
        is_known |= line.starts_with("diff --git ");
        if let Some(name) = line.strip_prefix("--- ") {
            old_name = name;
        } else if let Some(name) = line.strip_prefix("+++ ") {
            path = Some(new_path(&unquote(old_name), &unquote(name)));
        } else if line.starts_with("@@@") {
            let cure = "Give a diff against one parent, such as `git diff HEAD^`.";
            return Err(Problem::new("this is the combined diff of a merge", cure).at(number));
        } else if let Some(path) = path.as_ref().filter(|_| line.starts_with("@@ ")) {
            let hunk = Hunk::read(line, &mut lines.by_ref().map(|(_, line)| line));
            let change = hunk.map_err(|problem| problem.at(number))?.change(path);
            if !change.touched().is_empty() && path != "/dev/null" {
                changed.entry(path.clone()).or_default().absorb(change);
            }
            is_known = true;
        }
    }
    let cure = "Make it with `git diff` or `diff -ru`, with no colour.";
    if is_known { Ok(changed) } else { Err(Problem::new("it is no unified diff", cure)) }
}

/// As [`read_change`], from files in any of the usual encodings.
///
/// # Errors
/// As [`read_diff`], or if a file cannot be read.
pub fn read_diffs(inputs: &[Input]) -> Result<Change> {
    let mut changed = Change::new();
    for input in inputs {
        expand(input, &Budget::default(), &mut |input, _| {
            for (path, change) in
                read_change(&decode(&input.bytes()?)).map_err(|problem| input.blame(problem))?
            {
                changed.entry(path).or_default().absorb(change);
            }
            Ok(())
        })?;
    }
    Ok(changed)
}

/// The later version's path, less the folder that only names the version, such as git's `b/`.
fn new_path(old: &str, new: &str) -> String {
    let below = match (old.split_once('/'), new.split_once('/')) {
        (Some(("a", _)), Some(("b", rest))) => rest,
        (_, Some(("b", rest))) if old == "/dev/null" => rest,
        _ if new == "/dev/null" || old == new => new,
        // `diff -ru v1 v2` names both folders. What the two paths share lies below them.
        _ => {
            let shared = paths::shared_tail(old, new);
            let mut tails = paths::tails(new);
            tails.find(|tail| tail.split('/').count() == shared).unwrap_or(new)
        }
    };
    paths::normalise(below)
}

/// A name without the time after it, or without git's quotes and octal escapes.
fn unquote(name: &str) -> String {
    let Some(inner) = name.strip_prefix('"') else {
        return name.split('\t').next().unwrap_or_default().to_owned();
    };
    let (mut rest, mut bytes) = (inner.as_bytes(), Vec::new());
    loop {
        let (byte, length) = match *rest {
            [] | [b'"', ..] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', other, ..] => (other, 2),
            [other, ..] => (other, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

struct Hunk<'a> {
    /// The number of its first line in the later version.
    start: u32,
    is_at_top: bool,
    /// Each line's mark and text.
    lines: Vec<(char, &'a str)>,
}

impl<'a> Hunk<'a> {
    fn read(header: &str, text: &mut impl Iterator<Item = &'a str>) -> Result<Self> {
        let range = |word: Option<&str>, sign| -> Option<(u32, u32)> {
            let range = word?.strip_prefix(sign)?;
            let (start, length) = range.split_once(',').unwrap_or((range, "1"));
            let (start, length) = (start.parse::<u32>().ok()?, length.parse().ok()?);
            start.checked_add(length)?.checked_add(1)?;
            // An empty range names the line before it.
            Some((start + u32::from(length == 0), length))
        };
        let mut words = header.split(' ').skip(1);
        let ((old_start, mut old), (start, mut new)) = range(words.next(), '-')
            .zip(range(words.next(), '+'))
            .ok_or_else(|| Problem::damaged(format!("{} is no hunk's header", quoted(header))))?;

        let short = || Problem::damaged("the hunk's lines do not match the lengths in its header");
        let mut lines = Vec::new();
        while old > 0 || new > 0 {
            // Editors and mailers strip the space from an empty line of context.
            let mut rest = text.next().ok_or_else(short)?.chars();
            match rest.next().unwrap_or(' ') {
                '\\' => {}
                mark @ (' ' | '-' | '+') => {
                    old = old.checked_sub((mark != '+').into()).ok_or_else(short)?;
                    new = new.checked_sub((mark != '-').into()).ok_or_else(short)?;
                    lines.push((mark, rest.as_str()));
                }
                _ => return Err(short()),
            }
        }
        Ok(Self { start, is_at_top: old_start <= 1 && start <= 1, lines })
    }

    fn change(&self, path: &str) -> FileChange {
        // Elsewhere the hunk may start inside a string or a comment, and could be misread.
        if self.is_at_top {
            let [old, new] = ['+', '-'].map(|other| {
                let own = self.lines.iter().filter(|line| line.0 != other);
                own.flat_map(|line| [line.1, "\n"]).collect::<String>()
            });
            let mut change = Alignment::new(path, &old, &new).change(&old);
            // With no context, what was removed has no neighbour in the hunk.
            change.deletions.iter_mut().filter(|_| new.is_empty()).for_each(|it| it.below.push(1));
            return change;
        }
        let (mut change, mut next) = (FileChange::default(), self.start);
        for run in self.lines.chunk_by(|a, b| (a.0 == ' ') == (b.0 == ' ')) {
            let kept = run.iter().filter(|line| line.0 != '-').count() as u32;
            let has_text =
                |mark| run.iter().any(|line| line.0 == mark && !line.1.trim().is_empty());
            if has_text('+') {
                change.edited.extend(next..next + kept);
            } else if has_text('-') {
                let gone = run.iter().filter(|line| line.0 == '-' && !line.1.trim().is_empty());
                change.deletions.push(Deletion {
                    above: Vec::from_iter(next.checked_sub(1).filter(|&line| line > 0)),
                    below: vec![next + kept],
                    text: gone.map(|line| line.1.into()).collect(),
                });
            }
            next += kept;
        }
        change
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<(String, Vec<u32>)> {
        assert!(is_diff(text.as_bytes()));
        let changed = read_diff(text).unwrap();
        changed.into_iter().map(|(path, lines)| (path, lines.into_iter().collect())).collect()
    }

    #[test]
    fn edits_and_removals_in_the_middle_of_a_file() {
        let diff = "From: a mail\r\n--- a/src/x.c\r\n+++ b/src/x.c\r\n@@ -10,3 +10,4 @@ int f()\r\n a\r\n\
            --- b\r\n+++ c\r\n+d\r\n\r\n@@ -30 +30,0 @@\r\n-gone\r\n\\ No newline at end of file\r\n-- \r\n";
        assert_eq!(read(diff), [("src/x.c".into(), vec![11, 12, 30, 31])]);
    }

    #[test]
    fn from_the_top_of_a_file_comments_touch_nothing() {
        let diff =
            "--- a/x.py\n+++ b/x.py\n@@ -1,3 +1,4 @@\n+# Why.\n a = 1\n f(a,\n-  2)\n+  3)\n";
        assert_eq!(read(diff), [("x.py".into(), vec![3, 4])]);
    }

    #[test]
    fn names_as_git_and_diff_write_them() {
        for (old, new, path) in [
            ("/dev/null", r#""b/f\303\274nf \"5\".c""#, "fünf \"5\".c"),
            ("a/old name.c\t", "b/new name.c\t", "new name.c"),
            ("v1/src/a.c\t2026-01-01 10:00", "/tmp/v2/src/a.c\t2026-01-02 10:00", "src/a.c"),
            ("b/a.c", "b/a.c", "b/a.c"),
            ("src/a.c.orig", "src/a.c", "src/a.c"),
        ] {
            assert_eq!(read(&format!("--- {old}\n+++ {new}\n@@ -5 +5 @@\n-x\n+y\n"))[0].0, path);
        }
        assert_eq!(read("--- a/x.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-x;\n"), []);
    }

    #[test]
    fn what_is_no_whole_diff_is_refused() {
        let refusal = |text| read_diff(text).map_err(|problem| problem.line).unwrap_err();
        assert_eq!(refusal("--- a\n+++ b\n@@ -5,2 +5,2 @@\n x\n"), Some(3));
        assert_eq!(refusal("--- a\n+++ b\n@@ -5 +4294967295,1 @@\n x\n"), Some(3));
        assert_eq!(refusal("--- a\n+++ b\n@@@ -1 -1 +1 @@@\n"), Some(3));
        assert_eq!(refusal("TN:\nSF:a.c\n"), None);
        assert!(!is_diff(b"--- FAIL: TestA\n") && read_diff("").unwrap().is_empty());
    }
}
