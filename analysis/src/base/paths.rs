//! Paths as text. Coverage comes from other machines, so the local file system has no say.

use percent_encoding::percent_decode_str;

/// With forward slashes, a capital drive letter, and `.` and `..` resolved where they can be.
pub(crate) fn normalise(path: &str) -> String {
    let decoded =
        path.strip_prefix("file://").map(|url| percent_decode_str(url).decode_utf8_lossy());
    let path = decoded.as_deref().unwrap_or(path);
    // A URL has a slash before the drive, and Windows has a mark of its own before a long path.
    let drive = [r"\\?\", "//?/", "/"]
        .iter()
        .find_map(|mark| path.strip_prefix(mark).filter(|rest| has_drive(rest)));
    let path = drive.unwrap_or(path);
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with(['/', '\\']) { "/" } else { "" };
    let mut normal = format!("{root}{}", parts.join("/"));
    if has_drive(&normal) {
        normal[..1].make_ascii_uppercase();
    }
    normal
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
}

/// Whether it is relative, and never leads above the folder that it is relative to.
pub(crate) fn stays_inside(path: &str) -> bool {
    !is_absolute(path) && !path.split('/').any(|part| part == "..")
}

/// The path and each folder above it, down to the empty one.
pub(crate) fn upwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| folder(path)))
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || has_drive(path)
}

/// `path` as seen from `folder`.
pub(crate) fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || is_absolute(path) { path.into() } else { format!("{folder}/{path}") }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The file's name up to its first dot.
pub(crate) fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// The name without an ending such as `.zip` or `.tar.gz`.
pub fn without_archive_ending(name: &str) -> &str {
    const ENDINGS: [&str; 13] =
        ["7z", "bz2", "gz", "lz4", "rar", "tar", "tbz2", "tgz", "txz", "tzst", "xz", "zip", "zst"];
    match name.rsplit_once('.') {
        Some((stem, end)) if ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(end)) => {
            stem.strip_suffix(".tar").unwrap_or(stem)
        }
        _ => name,
    }
}

/// The path without what browsers and file managers add to the name of a copy, as in `a (1).log`,
/// `a copy 2.log` and `a - Copy.log`.
pub fn without_copy_marks(path: &str) -> String {
    fn unmarked(word: &str) -> &str {
        let is_digit = |c: char| c.is_ascii_digit();
        let numbered = word.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        let word = match numbered {
            Some((rest, mark)) if mark == "copy" || mark.parse::<u32>().is_ok() => rest.trim_end(),
            _ => word,
        };
        let bare = word.trim_end_matches(is_digit).trim_end();
        bare.strip_suffix(" copy").or(word.strip_suffix(" - Copy")).unwrap_or(word)
    }
    let mut plain = String::new();
    for piece in path.split_inclusive(['/', '.']) {
        let word = piece.trim_end_matches(['/', '.']);
        plain.extend([unmarked(word), &piece[word.len()..]]);
    }
    plain
}

/// The path and each of its tails after a slash, longest first.
pub(crate) fn tails(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |tail| Some(tail.split_once('/')?.1))
}

/// Whether one path is the other with leading folders cut off.
pub(crate) fn same_file(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// How many components the two paths share at their ends.
pub(crate) fn shared_tail(a: &str, b: &str) -> usize {
    a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count()
}

/// The longest folder that holds every path.
pub(crate) fn common_folder<'a>(paths: impl IntoIterator<Item = &'a str>) -> &'a str {
    let narrow = |mut common: &'a str, path: &'a str| {
        let holds = |common| {
            path.strip_prefix(common).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        while !common.is_empty() && !holds(common) {
            common = folder(common);
        }
        common
    };
    paths.into_iter().map(folder).reduce(narrow).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_from_any_system() {
        assert_eq!(normalise(r"C:\ci\build\..\src\.\a.c"), "C:/ci/src/a.c");
        for same in [r"c:\my ci\a.c", r"\\?\C:\my ci\a.c", "file:///c%3A/my%20ci/a.c"] {
            assert_eq!(normalise(same), "C:/my ci/a.c");
        }
        assert_eq!(normalise("../../a//b.c"), "../../a/b.c");
        assert!(same_file("/ci/src/a.c", "src/a.c") && !same_file("/ci/mysrc/a.c", "src/a.c"));
        assert_eq!(common_folder(["/ci/src/a.c", "/ci/src2/b.c", "/ci/src/x/c.c"]), "/ci");
    }
}
