//! Hands a page to the user's browser.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crosstab_analysis::write::plain;
use crosstab_analysis::{Problem, ProblemKind};

use crate::{files, terminal};

/// A launcher that has not failed by now is taken to be the browser itself.
const PATIENCE: Duration = Duration::from_secs(2);

/// Writes the page beside the last run, since a sandboxed browser may not see the temporary
/// folder. That one serves only where the current folder cannot be written.
pub(super) fn keep(page: &str) -> Result<PathBuf, Problem> {
    let beside = files::kept_folder(Path::new(".")).and_then(|folder| {
        let path = std::path::absolute(folder.join("page.html"))?;
        files::write(&path, page.as_bytes()).map(|()| path)
    });
    beside.or_else(|problem| {
        let file = tempfile::Builder::new().prefix("crosstab-").suffix(".html").tempfile().ok();
        let (mut file, path) = file.and_then(|file| file.keep().ok()).ok_or(problem)?;
        file.write_all(page.as_bytes()).map_err(|error| files::unwritable(&path, error))?;
        Ok(path)
    })
}

/// The commands to try: those that `BROWSER` lists, in which `%s` may stand for the page, or else
/// the system's own.
fn launchers(page: &Path) -> Vec<Command> {
    let own = std::env::var_os("BROWSER").unwrap_or_default();
    let words = |entry: PathBuf| match entry.is_file() {
        true => Some(vec![entry.to_string_lossy().into_owned()]),
        false => shlex::split(&entry.to_string_lossy()).filter(|words| !words.is_empty()),
    };
    let all = Vec::from_iter(std::env::split_paths(&own).filter_map(words));
    if all.is_empty() {
        return open::commands(page);
    }
    let command = |words: Vec<String>| {
        let mut command = Command::new(&words[0]);
        command.args(words[1..].iter().map(|word| word.replace("%s", &page.to_string_lossy())));
        command.args(words.iter().all(|word| !word.contains("%s")).then_some(page));
        command
    };
    all.into_iter().map(command).collect()
}

fn launch(mut command: Command) -> bool {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // Ctrl-C in the terminal must not close the browser.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    tracing::debug!("starting {command:?}, to open the page");
    let (Ok(mut child), started) = (command.spawn(), Instant::now()) else { return false };
    while started.elapsed() < PATIENCE {
        if let Ok(Some(status)) = child.try_wait() {
            return status.success();
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}

/// A browser that does not start is no error, since the page is there to be opened by hand. A
/// process starts one once, and after that only writes the page anew.
pub(super) fn open(page: &str) -> Result<(), Problem> {
    static IS_OPEN: AtomicBool = AtomicBool::new(false);
    let path = keep(page)?;
    let shown = plain(&path.to_string_lossy()).into_owned();
    if IS_OPEN.swap(true, Ordering::Relaxed) {
        terminal::say(&format!("Reload the page for this answer: {shown}"));
    } else if launchers(&path).into_iter().any(launch) {
        terminal::say(&format!("Opened {shown}"));
    } else {
        let cure = format!("Open {shown} yourself, or name a browser's program in BROWSER.");
        let note = Problem::new("no browser could be started", cure);
        terminal::warn(&[note.of_kind(ProblemKind::Note)]);
    }
    Ok(())
}
