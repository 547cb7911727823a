//! Who shows a report. That decides which flags, options or buttons its advice may name.

/// A column of the table of cures in `codes.rs`.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FrontEnd {
    /// Any Rust program.
    #[default]
    Library,
    /// The `crosstab` command.
    Command,
    /// The JavaScript API.
    JavaScript,
    /// The web page.
    Page,
}

/// How to see what a report leaves out. Each is empty where a front end has no way.
#[doc(hidden)]
#[derive(Default)]
pub struct Hints {
    /// Follows the last line of a list that was cut short.
    pub rest_of_list: &'static str,
    /// Follows the number of groups of failures that are not shown.
    pub rest_of_groups: &'static str,
    /// A sentence about the tests that a change selects.
    pub selection: &'static str,
}

impl FrontEnd {
    /// Its hints.
    pub fn hints(self) -> Hints {
        match self {
            Self::Command => Hints {
                rest_of_list: " (--top N or --all shows them)",
                rest_of_groups: " (--format json lists them all)",
                selection: "--select lists them.",
            },
            _ => Hints::default(),
        }
    }
}

/// Something that holds advice, which a front end rewords just before it shows it.
#[doc(hidden)]
pub trait Reword {
    /// Replaces the library's advice with the front end's.
    fn reword(&mut self, front_end: FrontEnd);
}

impl<T: Reword> Reword for [T] {
    fn reword(&mut self, front_end: FrontEnd) {
        self.iter_mut().for_each(|one| one.reword(front_end));
    }
}
