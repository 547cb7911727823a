//! What `why` needs of a run beyond what `run` does: to remember the command, and to give it again.

use std::path::PathBuf;

use crosstab_analysis::write::plain;
use crosstab_analysis::{Dataset, Problem};
use crosstab_runner::Result;
use serde::{Deserialize, Serialize};

use super::SuiteArgs;
use super::collect::Started;
use crate::terminal;

/// The arguments that decide which tests run and what is measured of them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    command: Vec<String>,
    list: Option<String>,
    each: Option<String>,
    trace: bool,
    #[serde(default)]
    elf: Vec<PathBuf>,
}

impl Recipe {
    /// Whether the command can run some tests without the others. A board runs them all.
    pub(crate) fn can_select(&self) -> bool {
        self.elf.is_empty()
    }
}

impl Recipe {
    /// The test command, or nothing if it was worked out or is a harness of the user's own.
    pub(crate) fn words(&self) -> &[String] {
        &self.command
    }

    /// All that it has a shell or a program do, unless the command was worked out.
    pub(crate) fn typed(&self) -> Option<String> {
        let options = [("--list", &self.list), ("--each", &self.each)];
        let options = options.into_iter().filter_map(|(name, to)| Some([name, to.as_deref()?]));
        let words = options.flatten().chain(self.command.iter().map(String::as_str));
        shlex::try_join(words).ok().filter(|line| !line.is_empty())
    }
}

impl SuiteArgs {
    pub(crate) fn keeps_a_pack(&self) -> bool {
        self.output.is_some()
    }

    pub(crate) fn names_a_command(&self) -> bool {
        !self.command.is_empty() || self.list.is_some()
    }

    /// Starts the command that the arguments name, or else the `last` one.
    pub(crate) fn start_or(&self, last: Option<&Recipe>) -> Result<(Started, Recipe)> {
        let mut args = self.clone();
        if let Some(last) = last.filter(|_| !self.names_a_command()).cloned() {
            (args.command, args.list, args.each) = (last.command, last.list, last.each);
            args.elf = last.elf;
            let words =
                shlex::try_join(args.command.iter().map(String::as_str)).unwrap_or_default();
            if args.names_a_command() {
                let command = args.each.as_deref().unwrap_or(&words);
                terminal::say(&format!("Running the last command: {}", plain(command)));
            }
        }
        let started = args.start()?;
        let Self { command, list, each, trace, elf, .. } = args;
        Ok((started, Recipe { command, list, each, trace, elf }))
    }

    /// Writes the pack that `--output` asks for, if it does.
    pub(crate) fn save(&self, data: &Dataset) -> Result<(), Problem> {
        self.output.iter().try_for_each(|path| crate::pack::save(data, path))
    }
}
