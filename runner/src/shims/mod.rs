//! Shims: our own program, called back by a build tool in the place of another.

pub(crate) mod launch;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use crate::driver::Driver;
use crate::model::{At, Result};

/// Makes our program callable under `name` in `folder`.
pub(crate) fn link(driver: &Driver, folder: &Path, name: &str) -> Result<PathBuf> {
    let path = folder.join(name).with_extension(env::consts::EXE_EXTENSION);
    let program = driver.settings.program.clone().map_or_else(env::current_exe, Ok).at(&path)?;
    if fs::read_link(&path).is_ok_and(|target| target == program) {
        return Ok(path);
    }
    fs::create_dir_all(folder).at(folder)?;
    let _ = fs::remove_file(&path);
    #[cfg(unix)]
    std::os::unix::fs::symlink(program, &path).at(&path)?;
    #[cfg(not(unix))]
    fs::copy(program, &path).at(&path)?;
    Ok(path)
}

/// Becomes the command, or where that cannot be done, runs it.
pub(crate) fn pass_on(command: &mut Command) -> io::Result<ExitCode> {
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(command));
    #[cfg(not(unix))]
    return Ok(ExitCode::from(u8::from(!command.status()?.success())));
}
