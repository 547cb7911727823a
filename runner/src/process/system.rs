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

/// What may follow a program's name in its file's. `npx` and `mvn` are batch files on Windows,
/// beside shell scripts with no ending that it cannot start.
const ENDINGS: &[&str] = if cfg!(windows) { &[".exe", ".com", ".cmd", ".bat"] } else { &[""] };

fn with_ending(path: &Path, endings: &[&str]) -> Option<PathBuf> {
    let name = path.file_name()?.to_string_lossy();
    let has_one = endings.iter().any(|end| name.to_lowercase().ends_with(end));
    let endings = if has_one { &[""] } else { endings };
    endings
        .iter()
        .map(|end| path.with_file_name(format!("{name}{end}")))
        .find(|file| file.is_file())
}

/// The program at this path, which may lack its ending.
pub(crate) fn program_at(path: &Path) -> Option<PathBuf> {
    with_ending(path, ENDINGS)
}

/// The first program of this name in the folders of `path`.
pub(crate) fn find_program(name: &str, path: &OsStr) -> Option<PathBuf> {
    std::env::split_paths(path).find_map(|folder| program_at(&folder.join(name)))
}

/// The file that a shell in `folder` would start for this word.
pub(crate) fn resolve(word: &Path, folder: &Path, path: &OsStr) -> Option<PathBuf> {
    match word.components().count() {
        1 => find_program(word.to_str()?, path),
        _ => program_at(&folder.join(word)),
    }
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
    fn a_batch_file_is_chosen_over_the_shell_script_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["npx", "npx.cmd", "python3.11.exe", "Tool.EXE"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let found = |name: &str| {
            let file = with_ending(&folder.path().join(name), &[".exe", ".cmd"])?;
            Some(file.file_name()?.to_str()?.to_owned())
        };
        assert_eq!(found("npx").as_deref(), Some("npx.cmd"));
        assert_eq!(found("python3.11").as_deref(), Some("python3.11.exe"));
        assert_eq!(found("Tool.EXE").as_deref(), Some("Tool.EXE"));
        assert_eq!(found("node"), None);
    }

    #[test]
    fn a_redirected_command_keeps_all_but_its_program() {
        let mut command = Command::new("npx");
        command.args(["a b", "c"]).env("A", "1").env_remove("B").current_dir("there");
        let before = format!("{command:?}");
        redirect(&mut command, "bin/npx.cmd".as_ref());
        assert_eq!(format!("{command:?}"), before.replace("npx", "bin/npx.cmd"));
    }
}
