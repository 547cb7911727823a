//! Errors and warnings. Each names the file, the place, the cause and the cure.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

use super::codes::Code;
use super::front_end::{FrontEnd, Reword};

/// What sort of problem it is, for a caller that reacts to some.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProblemKind {
    /// The input or the request is at fault.
    Input,
    /// There is coverage, but nothing says which tests failed.
    NoVerdicts,
    /// No test failed, so there is nothing to locate.
    NoFailure,
    /// Probably nothing is wrong, but a choice was made that the user should know of.
    Note,
}

/// An error or a warning. Its text may quote the input; [`fmt::Display`] makes that safe to print.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// What sort of problem it is.
    pub kind: ProblemKind,
    /// The input that has it.
    pub file: Option<String>,
    /// The line of that input, from 1.
    pub line: Option<u64>,
    /// What is wrong: a clause with no full stop.
    pub cause: String,
    /// What to do about it: whole sentences, or nothing.
    pub cure: String,
    /// Which problem it is, if it is one that a program may want to tell from the others.
    #[serde(default, deserialize_with = "known_code", skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// The code of a second problem that the cure mentions.
    #[serde(default, deserialize_with = "known_code", skip_serializing_if = "Option::is_none")]
    also: Option<Code>,
}

/// A later version may write codes that this one lacks.
pub(crate) fn known_code<'de, D: Deserializer<'de>>(
    from: D,
) -> std::result::Result<Option<Code>, D::Error> {
    Ok(Option::<String>::deserialize(from)?.and_then(|name| Code::named(&name)))
}

pub(crate) type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    /// A problem with the input or the request, at no place yet.
    pub fn new(cause: impl Into<String>, cure: impl Into<String>) -> Self {
        let (cause, cure) = (cause.into(), cure.into());
        Self {
            kind: ProblemKind::Input,
            file: None,
            line: None,
            cause,
            cure,
            code: None,
            also: None,
        }
    }

    /// As [`new`](Self::new), with a code and its cure. Sentences may be added after that cure.
    pub fn coded(code: Code, cause: impl Into<String>) -> Self {
        Self { code: Some(code), ..Self::new(cause, code.cure()) }
    }

    /// The same problem with another cause.
    pub(crate) fn with_cause(self, cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), ..self }
    }

    /// Mentions a second problem, if there is one, below the cure.
    pub(crate) fn with_also(mut self, other: Option<Self>) -> Self {
        if let Some(other) = other {
            self.cure += &format!("\nAlso, {}. {}", other.cause, other.cure);
            self.also = other.code;
        }
        self
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl Into<String>) -> Self {
        self.file.get_or_insert_with(|| file.into());
        self
    }

    /// Names the line, unless one is named already.
    #[must_use]
    pub fn at(mut self, line: u64) -> Self {
        self.line.get_or_insert(line);
        self
    }

    /// Changes the kind.
    #[must_use]
    pub fn of_kind(self, kind: ProblemKind) -> Self {
        Self { kind, ..self }
    }

    /// A file that does not follow its format.
    pub(crate) fn damaged(cause: impl Into<String>) -> Self {
        Self::coded(Code::Damaged, cause)
    }

    /// Input past one of the [limits](crate::base::limits).
    pub(crate) fn too_large(what: &str, limit: impl fmt::Display) -> Self {
        Self::coded(Code::TooLarge, format!("{what} exceeds the limit of {limit}"))
    }
}

impl Reword for Problem {
    /// The text starts with the cure of `code` and ends with that of `also`. What lies between stays.
    fn reword(&mut self, front_end: FrontEnd) {
        if let Some(code) = self.code {
            let (general, specific) = (code.cure(), code.cure_in(front_end));
            let is_done = specific.starts_with(general) && self.cure.starts_with(specific);
            if let Some(rest) = self.cure.strip_prefix(general).filter(|_| !is_done) {
                self.cure = format!("{specific}{rest}");
            }
        }
        if let Some(code) = self.also.take()
            && let Some(start) = self.cure.strip_suffix(code.cure())
        {
            self.cure = format!("{start}{}", code.cure_in(front_end));
        }
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        error.downcast::<Self>().unwrap_or_else(|error| {
            Self::coded(Code::Unreadable, format!("it cannot be read: {error}"))
        })
    }
}

impl From<crosstab_core::Error> for Problem {
    fn from(error: crosstab_core::Error) -> Self {
        Self::new(error.to_string(), "Check that the inputs are sound and belong together.")
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use crate::base::escape::plain;
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", plain(file))?,
            (Some(file), None) => write!(f, "{}: ", plain(file))?,
            (None, _) => {}
        }
        write!(f, "{}.", plain(&self.cause))?;
        for (at, line) in self.cure.lines().enumerate() {
            write!(f, "{}{}", if at == 0 { " " } else { "\n  " }, plain(line))?;
        }
        Ok(())
    }
}

impl std::error::Error for Problem {}

/// "1 test" or "3 tests".
pub(crate) fn count(number: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { plural })
}

/// The names, sorted and quoted. Past a screenful, the rest are counted.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MOST: usize = 50;
    let mut names: Vec<String> = names.into_iter().map(|name| quoted(name.as_ref())).collect();
    names.sort_unstable();
    let more = names.len().saturating_sub(MOST);
    names.truncate(MOST);
    names.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// A piece of the input, in quotes and of bearable length.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    const MOST: usize = 200;
    let text = text.as_ref();
    let shown = String::from_utf8_lossy(&text[..text.len().min(MOST)]);
    format!("\"{shown}{}\"", if text.len() > MOST { "..." } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewording_keeps_the_sentences_that_were_added() {
        let mut problem = Problem::coded(Code::NoTraces, "a");
        problem.cure += " Or lines.";
        let mut problem = problem.with_also(Some(Problem::coded(Code::FilteredOut, "b")));
        problem.reword(FrontEnd::Command);
        let [first, second] =
            [Code::NoTraces, Code::FilteredOut].map(|code| code.cure_in(FrontEnd::Command));
        assert_ne!(first, Code::NoTraces.cure());
        assert_eq!(problem.to_string(), format!("a. {first} Or lines.\n  Also, b. {second}"));
    }

    #[test]
    fn rewording_twice_adds_nothing() {
        for &code in Code::ALL {
            for front_end in [FrontEnd::Command, FrontEnd::JavaScript, FrontEnd::Page] {
                let mut problem = Problem::coded(code, "a");
                (0..2).for_each(|_| problem.reword(front_end));
                assert_eq!(problem.cure, code.cure_in(front_end));
            }
        }
    }

    #[test]
    fn json_without_a_code_or_with_an_unknown_one_is_read() {
        for code in ["", r#","code":"of-a-later-version""#] {
            let json = format!(
                r#"{{"kind":"input","file":null,"line":null,"cause":"a","cure":"B."{code}}}"#
            );
            assert_eq!(serde_json::from_str::<Problem>(&json).unwrap(), Problem::new("a", "B."));
        }
    }
}
