//! How programs are found and files are named, where systems differ.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Windows has no `python3`, but for a link to its store.
pub(crate) const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// The path with no link in it, which is how tools report paths. On Windows it is without the
/// prefix `\\?\`, which few of them take.
pub(crate) fn real(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// Makes a symbolic link.
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    return match target.is_dir() {
        true => std::os::windows::fs::symlink_dir(target, path),
        false => std::os::windows::fs::symlink_file(target, path),
    };
}

/// The program at this path, which on Windows may lack its ending.
pub(crate) fn program_at(path: &Path) -> Option<PathBuf> {
    which::which(path).ok()
}

/// The first program of this name in the folders of `path`.
pub(crate) fn find_program(name: &str, path: &OsStr) -> Option<PathBuf> {
    resolve(name.as_ref(), ".".as_ref(), path)
}

/// The file that a shell in `folder` would start for this word.
pub(crate) fn resolve(word: &Path, folder: &Path, path: &OsStr) -> Option<PathBuf> {
    which::which_in(word, Some(path), folder).ok()
}

/// Has the command start `program` in the place of its own. Windows needs that: by itself it finds
/// no batch file, and looks for a relative path from our folder and not from the command's.
pub(crate) fn redirect(command: &mut Command, program: &Path) {
    let mut other = Command::new(program);
    other.args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => other.env(name, value),
            None => other.env_remove(name),
        };
    }
    if let Some(folder) = command.get_current_dir() {
        other.current_dir(folder);
    }
    *command = other;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirected_command_keeps_all_but_its_program() {
        let mut command = Command::new("npx");
        command.args(["a b", "c"]).env("A", "1").env_remove("B").current_dir("there");
        let before = format!("{command:?}");
        redirect(&mut command, "bin/npx.cmd".as_ref());
        assert_eq!(format!("{command:?}"), before.replace("npx", "bin/npx.cmd"));
    }
}
