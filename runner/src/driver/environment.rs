//! The variables and the folder that a command starts with.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Driver;
use crate::model::{At, Result};
use crate::process::system;

impl Driver {
    /// The value that `command` will see: its own, else that of the settings, else this process's.
    pub(crate) fn variable(&self, command: &Command, name: &str) -> Option<OsString> {
        if let Some((_, value)) = command.get_envs().find(|(key, _)| *key == name) {
            return value.map(Into::into);
        }
        let set = self.settings.environment.iter().find(|(key, _)| key == name);
        set.map_or_else(|| std::env::var_os(name), |(_, value)| value.clone())
    }

    /// Puts `folder` first in the search path that `command` has in the variable `name`.
    pub(crate) fn prepend(&self, command: &mut Command, name: &str, folder: &Path) -> Result<()> {
        let rest = self.variable(command, name).filter(|rest| !rest.is_empty());
        let folders =
            [folder.to_owned()].into_iter().chain(rest.iter().flat_map(std::env::split_paths));
        command.env(name, std::env::join_paths(folders).at(folder)?);
        Ok(())
    }

    /// Sends the command to the root, and gives it those of the settings' variables that it lacks.
    pub(super) fn prepare(&self, command: &mut Command) {
        let folder = command.get_current_dir().map_or(self.root.clone(), |own| self.root.join(own));
        command.current_dir(folder);
        for (name, value) in &self.settings.environment {
            if command.get_envs().all(|(key, _)| key != name.as_str()) {
                match value {
                    Some(value) => command.env(name, value),
                    None => command.env_remove(name),
                };
            }
        }
    }

    /// The file that this word of a command would start.
    pub(crate) fn program(&self, word: &str) -> Option<PathBuf> {
        let path = self.variable(&Command::new(word), "PATH").unwrap_or_default();
        system::resolve(Path::new(word), &self.root, &path)
    }
}
