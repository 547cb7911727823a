//! Makes each `file:line` of a report a hyperlink, in a terminal that has them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crosstab_analysis::{Dataset, Problem, SourceTree};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::files::tidy;
use crate::sources::Sources;
use crate::terminal;

/// Names the address of a place, with `{path}` and `{line}` in it.
const TEMPLATE: &str = "CROSSTAB_LINK";
const DEFAULT_TEMPLATE: &str = "file://{path}#{line}";
/// A path is looked for this far before its colon.
const LONGEST_PATH: usize = 1024;

/// By default there are none.
#[derive(Default)]
pub(crate) struct Links {
    template: String,
    /// Where each file is, by the name that reports show.
    files: BTreeMap<String, PathBuf>,
}

/// An absolute path as it stands in an address: with slashes, one of them first, and escaped.
pub(crate) fn path_in_address(path: &Path) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    if cfg!(windows) {
        let path = path.to_string_lossy();
        let path = path.trim_start_matches(r"\\?\").replace('\\', "/");
        return format!("/{}", percent_encode(path.as_bytes(), ESCAPED)).replacen("%3A", ":", 1);
    }
    percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
}

impl Links {
    /// To those of the dataset's files that are among the sources.
    pub(crate) fn of(data: &Dataset, sources: &Sources) -> Self {
        Self::new(sources, || data.paths_in(sources))
    }

    /// To the files in `folder`, by their paths there.
    pub(crate) fn below(folder: &Path) -> Self {
        let same = |path: String| (path.clone(), path);
        let Ok(sources) = Sources::new(folder) else { return Self::default() };
        Self::new(&sources, || sources.paths().into_iter().map(same).collect())
    }

    fn new(sources: &Sources, paths: impl FnOnce() -> BTreeMap<String, String>) -> Self {
        if !supports_hyperlinks::on(supports_hyperlinks::Stream::Stdout) {
            return Self::default();
        }
        let own = std::env::var(TEMPLATE).ok().filter(|own| !own.is_empty());
        let files =
            paths().into_iter().map(|(name, path)| (name, tidy(&sources.folder.join(path))));
        Self { template: own.unwrap_or(DEFAULT_TEMPLATE.into()), files: files.collect() }
    }

    /// The file whose name ends `text`, as a word of its own, and where that name starts.
    fn ending(&self, text: &str) -> Option<(usize, &Path)> {
        let line = text.rfind('\n').map_or(0, |at| at + 1);
        let first = text.ceil_char_boundary(line.max(text.len().saturating_sub(LONGEST_PATH)));
        let starts_a_word = |&at: &usize| {
            let before = &text[line..at];
            let code = before.strip_suffix('m').and_then(|rest| rest.rsplit_once("\x1b["));
            let is_colour = |code: &str| code.bytes().all(|b| b.is_ascii_digit() || b == b';');
            before.is_empty()
                || before.ends_with([' ', '('])
                || code.is_some_and(|(_, code)| is_colour(code))
        };
        let starts = text[first..].char_indices().map(|(at, _)| first + at).filter(starts_a_word);
        starts.into_iter().find_map(|at| Some((at, &**self.files.get(&text[at..])?)))
    }

    /// Writes a result to standard output, with its places as hyperlinks.
    pub(crate) fn print(&self, text: &str) -> Result<(), Problem> {
        terminal::print_with(text, |text| self.added_to(text))
    }

    fn added_to<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.files.is_empty() {
            return text.into();
        }
        let digits = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
        let (mut linked, mut done) = (String::new(), 0);
        for (colon, _) in text.match_indices(':') {
            let mut end = colon + 1 + digits(colon + 1);
            let line = &text[colon + 1..end];
            let found = (!line.is_empty()).then(|| self.ending(&text[..colon])).flatten();
            let Some((start, path)) = found.filter(|&(start, _)| start >= done) else { continue };
            if text[end..].starts_with('-') && digits(end + 1) > 0 {
                end += 1 + digits(end + 1);
            }
            let address =
                self.template.replace("{line}", line).replace("{path}", &path_in_address(path));
            linked += &text[done..start];
            linked += &format!("\x1b]8;;{address}\x1b\\{}\x1b]8;;\x1b\\", &text[start..end]);
            done = end;
        }
        (linked + &text[done..]).into()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn links_whole_names_only() {
        let files = [("a.py", "/p/a.py"), ("my dir/é.c", "/p/my dir/é.c")];
        let files = files.map(|(name, path)| (name.into(), path.into())).into();
        let links = Links { template: "{path}@{line}".into(), files };
        let shown =
            |text| links.added_to(text).replace("\x1b]8;;\x1b\\", ">").replace("\x1b]8;;", "<");
        assert_eq!(shown("at a.py:3-5, data.py:4"), "at </p/a.py@3\x1b\\a.py:3-5>, data.py:4");
        assert_eq!(shown("\x1b[1ma.py:7"), "\x1b[1m</p/a.py@7\x1b\\a.py:7>");
        assert_eq!(shown("my dir/é.c:1"), "</p/my%20dir/%C3%A9.c@1\x1b\\my dir/é.c:1>");
        assert_eq!(shown("b/a.py:1 ma.py:2 a.py:x"), "b/a.py:1 ma.py:2 a.py:x");
    }
}
