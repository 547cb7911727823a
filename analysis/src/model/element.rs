//! The things that are ranked, their names and their order.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::base::codes::Code;
use crate::base::problem::Problem;
use crate::lang::source::{OwnedSource, Source};

/// An index into one of a dataset's tables.
pub(crate) type Id = u32;
pub(crate) const NONE: Id = Id::MAX;

/// A kind of element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// A line, or whatever a matrix or table has as its columns.
    Line,
    /// One outcome of a condition.
    Branch,
    /// A function or method.
    Function,
    /// A source file.
    File,
    /// A probe in firmware.
    Probe,
    /// A loop-free path through a function.
    Path,
    /// A definition of a variable and a use that it reached.
    DefUse,
}

impl Kind {
    /// In the order of their codes in `.xtab` files.
    pub(crate) const ALL: [Self; 7] = [
        Self::Line,
        Self::Branch,
        Self::Function,
        Self::File,
        Self::Probe,
        Self::Path,
        Self::DefUse,
    ];

    /// The name that `--by` takes.
    pub fn name(self) -> &'static str {
        ["line", "branch", "function", "file", "probe", "path", "def-use"][self as usize]
    }

    /// Whether it counts as run when anything inside it ran.
    pub(crate) fn is_group(self) -> bool {
        matches!(self, Self::Function | Self::File)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Kind {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        Self::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
            let cure = format!("Use one of {}.", Self::ALL.map(Self::name).join(", "));
            Problem::new(format!("\"{name}\" is no kind of element"), cure)
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct File {
    /// As the coverage has it, with forward slashes.
    pub path: String,
    /// Below the source folder, if the file was found there.
    pub found_at: Option<String>,
    pub text: Option<Arc<str>>,
    /// Whether the coverage lists all its executable lines, and not only those that ran.
    pub complete: bool,
    /// The text as tokens, once they have been needed.
    pub lexed: OnceLock<Arc<OwnedSource>>,
}

impl File {
    /// The text as tokens and statements. It is lexed once, however often it is ranked.
    pub(crate) fn source(&self) -> Option<&Source<'_>> {
        let text = self.text.as_ref()?;
        let lex = || OwnedSource::new(text.clone(), |text| Source::new(&self.path, text)).into();
        Some(self.lexed.get_or_init(lex).borrow_dependent())
    }

    pub(crate) fn shown(&self) -> &str {
        self.found_at.as_deref().unwrap_or(&self.path)
    }

    /// Merges in the source that another input has of the same file.
    pub(crate) fn absorb(&mut self, other: Self) -> Result<(), Problem> {
        if self
            .text
            .as_ref()
            .zip(other.text.as_ref())
            .is_some_and(|(ours, theirs)| !ours.lines().eq(theirs.lines()))
        {
            return Err(Problem::coded(
                Code::DifferentBuilds,
                format!("the packs are of different builds: their copies of {} differ", self.path),
            ));
        }
        self.text = self.text.take().max(other.text);
        self.lexed.take();
        self.found_at = self.found_at.take().max(other.found_at);
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub kind: Kind,
    /// Whether the input named it. The name is `label`, or if that is empty, its path and line.
    pub verbatim: bool,
    /// Whether it is a function or file that no input listed, so that no row has a bit for it.
    pub derived: bool,
    /// Whether it is a function whose end no input gave, so that `end_line` is only a guess.
    pub open_ended: bool,
    /// [`NONE`] if it has no place in the source.
    pub file: Id,
    /// 0 if it has none.
    pub line: u32,
    /// Its last line, or 0 if that is unknown or it has only one.
    pub end_line: u32,
    /// The function that holds it, or [`NONE`].
    pub function: Id,
    /// A function's name, or what tells a branch from the others of its line.
    pub label: Box<str>,
}

impl Element {
    pub(crate) fn new(kind: Kind, file: Id, line: u32, label: &str) -> Self {
        let label = label.into();
        Self {
            kind,
            verbatim: false,
            derived: false,
            open_ended: false,
            file,
            line,
            end_line: 0,
            function: NONE,
            label,
        }
    }

    /// The label of a branch that stands for "exactly `taken` of this line's `all` branches ran".
    pub(crate) fn share_label(taken: usize, all: usize) -> String {
        format!("({taken} of {all} taken)")
    }

    /// Whether it has such a label, and so is no single branch.
    pub(crate) fn is_share_of_branches(&self) -> bool {
        self.kind == Kind::Branch && self.label.starts_with('(') && self.label.ends_with(" taken)")
    }

    /// Whether a function has no name of its own.
    pub(crate) fn is_closure(&self) -> bool {
        ["{closure", "(anonymous", "lambda$"].iter().any(|mark| self.label.contains(mark))
    }

    pub(crate) fn last_line(&self) -> u32 {
        self.end_line.max(self.line)
    }
}
