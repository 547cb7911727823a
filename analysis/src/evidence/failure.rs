//! What one failing test says: the words of its name, code and message, and where it failed.

use foldhash::HashMap;

use super::test_body::{self, Body};
use crate::base::paths;
use crate::lang::source::Source;
use crate::lang::test_files::{files_in_name, is_test_path};
use crate::lang::words::Words;
use crate::lang::{family, is_word, stack};
use crate::model::{Dataset, Test};

pub(super) struct Failure {
    /// Of its name, with its parameters and without its file.
    pub name: Words,
    /// Of its code, as far as that ran.
    pub code: Words,
    pub message: Words,
}

/// The files that may hold tests, each read when it is first needed.
pub(crate) struct TestFiles<'a> {
    texts: Vec<(&'a str, &'a str)>,
    read: HashMap<&'a str, Source<'a>>,
}

impl<'a> TestFiles<'a> {
    pub(crate) fn of(data: &'a Dataset) -> Self {
        let measured =
            data.files.iter().filter_map(|file| Some((file.shown(), file.text.as_deref()?)));
        let others = data.test_sources.iter().map(|(path, text)| (path.as_str(), &**text));
        // Rust keeps its tests beside its code.
        let measured = measured.filter(|(path, _)| is_test_path(path) || family(path) == "rs");
        let mut texts: Vec<_> = measured.chain(others).collect();
        texts.sort_unstable();
        Self { texts, read: HashMap::default() }
    }

    /// The test's file and its code there. The files that it names are tried first.
    fn body(&mut self, test: &Test) -> Option<(&'a str, Body)> {
        /// With no file named, so many that mention the test are read.
        const MOST: usize = 20;
        let frames = stack::innermost_first([&test.stack, &test.message]);
        let named =
            files_in_name(&test.name).chain(frames.iter().rev().map(|(path, _)| path.clone()));
        let mut files: Vec<(&str, &str)> = Vec::new();
        for path in named {
            files.extend(self.texts.iter().filter(|(own, _)| paths::same_file(own, &path)));
        }
        let function = test.name.split(['[', '(']).next().unwrap_or_default();
        let last_word = function.rsplit(|c| !is_word(c)).find(|word| !word.is_empty())?;
        let named = files.len();
        files.extend(
            self.texts.iter().filter(|(_, text)| named == 0 && text.contains(last_word)).take(MOST),
        );

        let mut undeclared = None;
        for (path, text) in files {
            let own = frames.iter().filter(|(other, _)| paths::same_file(path, other));
            let lines: Vec<u32> = own.map(|&(_, line)| line).collect();
            let source = self.read.entry(path).or_insert_with(|| Source::new(path, text));
            if let Some(body) = test_body::declared(source, &test.name, &lines) {
                return Some((path, body));
            }
            let outermost = lines.last().filter(|_| is_test_path(path) || family(path) != "rs");
            undeclared =
                undeclared.or(outermost.map(|&line| (path, test_body::around(source, line))));
        }
        undeclared
    }

    /// The `file:line` in a test's own code at which it failed.
    pub(crate) fn failed_at(&mut self, test: &Test) -> Option<String> {
        self.body(test).and_then(|(path, body)| Some(format!("{path}:{}", body.failed_at?)))
    }

    pub(super) fn failure(&mut self, test: &Test) -> Failure {
        let whole = if test.unnamed { "" } else { &test.name };
        let name =
            files_in_name(whole).fold(whole.to_owned(), |name, file| name.replace(&file, ""));
        let body = self.body(test);
        let code = body
            .iter()
            .flat_map(|(path, body)| body.lines.clone().map(|line| self.read[path].text(line)));
        Failure {
            name: Words::of([&*name]),
            code: Words::of(code),
            message: Words::of(stack::message_lines(&test.message, &test.stack)),
        }
    }
}
