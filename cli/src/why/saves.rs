//! Tells `why --watch` which files of the repository have been saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use crosstab_analysis::Problem;
use crosstab_analysis::lang::is_source;
use crosstab_analysis::write::plain;
use crosstab_runner::written_files;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::sources::Sources;
use crate::terminal;

/// A formatter or a checkout may follow the first write, so a run waits for this much quiet.
const QUIET: Duration = Duration::from_millis(150);
/// But a log that never rests holds it back for no longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// The current folder may be a whole home or disk.
const MOST_FILES: usize = 500_000;

pub(super) struct Saves {
    sources: Sources,
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    /// The repository's files, without those that git ignores.
    files: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    /// For each file, during how many runs in a row it has changed.
    streaks: BTreeMap<PathBuf, u32>,
}

/// Whether it is a swap file, a backup or a lock of Vim, Emacs or a JetBrains editor.
fn is_editor_temp_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_swap =
        name.starts_with('.') && [".swp", ".swo", ".swx"].iter().any(|end| name.ends_with(end));
    is_swap
        || name.ends_with('~')
        || name.starts_with(".#")
        || name.starts_with('#') && name.ends_with('#')
        || name.contains("___jb_")
}

fn unwatchable(error: &notify::Error) -> Problem {
    let cure = "On Linux, raise fs.inotify.max_user_watches and max_user_instances with sysctl.";
    Problem::new(format!("the project's files cannot be watched: {error}"), cure)
}

impl Saves {
    pub(super) fn watch(sources: Sources) -> Result<Self, Problem> {
        let (sender, events) = channel();
        let watcher = notify::recommended_watcher(sender).map_err(|error| unwatchable(&error))?;
        let (files, folders, streaks) = Default::default();
        let mut saves = Self { sources, watcher, events, files, folders, streaks };
        saves.list_again()?;
        Ok(saves)
    }

    /// Each folder is watched by itself, so that builds and installed packages cost nothing.
    fn watch_folder(&mut self, folder: &Path) -> Result<(), Problem> {
        if folder.is_dir() && self.folders.insert(folder.into()) {
            let watched = self.watcher.watch(folder, RecursiveMode::NonRecursive);
            if let Err(error @ notify::Error { kind: notify::ErrorKind::MaxFilesWatch, .. }) =
                watched
            {
                return Err(unwatchable(&error));
            }
        }
        Ok(())
    }

    /// Lists the files and watches their folders. Returns the list as it was.
    fn list_again(&mut self) -> Result<BTreeSet<PathBuf>, Problem> {
        let root = self.sources.bound.clone();
        let entries = written_files(&root).build().flatten().take(MOST_FILES);
        let listed = entries.filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
        let listed = listed.map(|entry| entry.into_path());
        let files = BTreeSet::from_iter(listed.filter(|path| !is_editor_temp_file(path)));
        let folders = files.iter().flat_map(|file| file.ancestors().skip(1));
        for folder in BTreeSet::from_iter(folders.chain([&*root])) {
            if folder.starts_with(&root) {
                self.watch_folder(folder)?;
            }
        }
        Ok(std::mem::replace(&mut self.files, files))
    }

    /// The paths that were written, until things are quiet. With `waits`, it waits for the first.
    fn written(&mut self, waits: bool) -> Result<BTreeSet<PathBuf>, Problem> {
        let (mut paths, mut first) = (BTreeSet::new(), Instant::now());
        loop {
            let is_waiting = waits && paths.is_empty();
            let event = match self.events.try_recv() {
                Ok(event) => Some(event),
                Err(_) if is_waiting => self.events.recv().ok(),
                Err(_) if first.elapsed() < LONGEST_WAIT => self.events.recv_timeout(QUIET).ok(),
                Err(_) => None,
            };
            match event {
                Some(Ok(event)) if !event.kind.is_access() => paths.extend(event.paths),
                Some(_) => {}
                None => break,
            }
            if is_waiting {
                first = Instant::now();
            }
        }
        for path in &paths {
            // A folder may be new and still empty, or have been made again.
            self.folders.remove(path);
            if path.file_name().is_some_and(|name| name != ".git") {
                self.watch_folder(path)?;
            }
        }
        Ok(paths)
    }

    /// Of the paths that were written, those of the repository, and the files that came or went.
    fn saved(
        &mut self,
        written: &BTreeSet<PathBuf>,
    ) -> Result<(BTreeSet<PathBuf>, BTreeSet<PathBuf>), Problem> {
        let before = self.list_again()?;
        let edited = written.iter().filter(|it| before.contains(*it) && self.files.contains(*it));
        Ok((edited.cloned().collect(), before.symmetric_difference(&self.files).cloned().collect()))
    }

    /// The files that the user seems to have saved while the tests ran. One that changes during
    /// several runs in a row is taken to be written by the tests, as is any new file but a source.
    pub(super) fn during_the_run(&mut self) -> Result<Vec<String>, Problem> {
        let written = self.written(false)?;
        let (mut saved, mut new) = self.saved(&written)?;
        let is_code = |path: &Path| is_source(&path.to_string_lossy());
        saved.extend(new.extract_if(.., |path| is_code(path)));
        self.streaks.retain(|path, _| saved.contains(path));
        self.streaks.extend(new.into_iter().map(|path| (path, 2)));
        saved.retain(|path| {
            let streak = self.streaks.entry(path.clone()).or_default();
            let most = if is_code(path) { 3 } else { 2 };
            *streak += 1;
            if *streak == most {
                let name = self.sources.name(path);
                terminal::say(&format!(
                    "The tests seem to write {}, so changes to it start no new run.",
                    plain(&name)
                ));
            }
            *streak < most
        });
        Ok(saved.iter().map(|path| self.sources.name(path)).collect())
    }

    /// Waits for a save. The `measured` files count too, though git may ignore them.
    pub(super) fn wait(&mut self, measured: &[String]) -> Result<Vec<String>, Problem> {
        let real = |name: &String| self.sources.folder.join(name).canonicalize().ok();
        let measured = BTreeSet::from_iter(measured.iter().filter_map(real));
        for folder in measured.iter().filter_map(|path| path.parent()) {
            self.watch_folder(folder)?;
        }
        loop {
            let written = self.written(true)?;
            let (mut saved, mut new) = self.saved(&written)?;
            saved.append(&mut new);
            saved.extend(written.intersection(&measured).cloned());
            if !saved.is_empty() {
                return Ok(saved.iter().map(|path| self.sources.name(path)).collect());
            }
        }
    }
}
