//! The file system: paths, inputs, and outputs that are written whole or not at all.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};

use crosstab_analysis::{Input, Open, Problem};
use tempfile::NamedTempFile;

use crate::interrupt;

pub(crate) struct OnDisk<P>(pub(crate) P);

impl<P: AsRef<Path> + Send + Sync> Open for OnDisk<P> {
    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        let mut file = File::open(&self.0)?;
        if offset > 0 {
            file.seek(SeekFrom::Start(offset))?;
        }
        Ok(Box::new(file))
    }
}

/// What a pipe gave. The file has no name, so it is gone however the command ends.
struct Spool(std::sync::Arc<std::sync::Mutex<File>>, u64);

impl Open for Spool {
    fn open(&self, offset: u64) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(Self(self.0.clone(), offset)))
    }
}

impl Read for Spool {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.0.lock().map_err(|_| io::ErrorKind::Other)?;
        file.seek(SeekFrom::Start(self.1))?;
        let read = file.read(buffer)?;
        self.1 += read as u64;
        Ok(read)
    }
}

pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The path without `.`, and without a folder that `..` leaves again.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        match part == Component::ParentDir && tidy.file_name().is_some() {
            true => drop(tidy.pop()),
            false => tidy.push(part),
        }
    }
    tidy
}

/// The way from `folder` to `path`. Both are absolute, and have no link in them.
pub(crate) fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

pub(crate) fn unreadable(path: &Path, error: impl std::fmt::Display) -> Problem {
    Problem::new(format!("it cannot be read: {error}"), "Check the path and its permissions.")
        .in_file(slashed(path))
}

/// The files that these arguments give: files, all that folders hold, and `-`. Each comes once.
pub(crate) fn inputs(paths: &[PathBuf]) -> Result<Vec<Input>, Problem> {
    let (mut inputs, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        if path == Path::new("-") {
            if io::stdin().is_terminal() {
                return Err(Problem::new(
                    "- was given, but nothing is piped in",
                    "Pipe a file or an archive to the command.",
                ));
            }
            inputs.push(
                spool("standard input", io::stdin()).map_err(|error| unreadable(path, error))?,
            );
            continue;
        }
        let about = fs::metadata(path).map_err(|error| unreadable(path, error))?;
        if about.is_dir() {
            let folder = slashed(path);
            inputs.extend(walk(path, &mut seen)?.into_iter().map(|input| input.in_folder(&folder)));
        } else if !about.is_file() {
            inputs.push(
                File::open(path)
                    .and_then(|pipe| spool(&slashed(path), pipe))
                    .map_err(|error| unreadable(path, error))?,
            );
        } else if seen.insert(path.canonicalize().map_err(|error| unreadable(path, error))?) {
            inputs.push(Input::new(slashed(path), about.len(), OnDisk(path.clone())));
        }
    }
    Ok(inputs)
}

fn spool(name: &str, mut pipe: impl Read) -> io::Result<Input> {
    let mut file = tempfile::tempfile()?;
    let size = io::copy(&mut pipe, &mut file)?;
    Ok(Input::new(name, size, Spool(std::sync::Arc::new(file.into()), 0)))
}

/// What Git ignores is found too, since reports usually are ignored. Links are followed, but to each
/// real folder and file once, so that loops end.
fn walk(root: &Path, seen: &mut HashSet<PathBuf>) -> Result<Vec<Input>, Problem> {
    // Other people's files, another run and an output that a kill left would be taken for results.
    let skipped = ["site-packages", KEPT_FOLDER, &format!("{PARTIAL}*")];
    let real_root = root.canonicalize().map_err(|error| unreadable(root, error))?;
    let (mut inputs, mut starts) = (Vec::new(), BTreeSet::from([(PathBuf::new(), real_root)]));
    // Links come last, so that a file goes by its own name if it has one here.
    while let Some((start, real_start)) = starts.pop_last() {
        let blame = |error| unreadable(&root.join(&start), error);
        if seen.contains(&real_start) {
            continue;
        }
        for entry in crosstab_runner::walk(&real_start, &skipped).build() {
            let entry = entry.map_err(blame)?;
            let real = entry.path();
            let below = tidy(&start.join(relative(real, &real_start)));
            if !seen.insert(real.into()) {
                continue;
            } else if entry.path_is_symlink() {
                // A link to a folder above would bring in all that lies beside this one.
                let target = real.canonicalize().ok().filter(|target| !real.starts_with(target));
                starts.extend(target.map(|target| (below, target)));
            } else if entry.file_type().is_some_and(|kind| kind.is_file()) {
                let size = entry.metadata().map_err(blame)?.len();
                inputs.push(Input::new(slashed(&below), size, OnDisk(entry.into_path())));
            }
        }
    }
    Ok(inputs)
}

/// Where `why` keeps its last run.
pub(crate) const KEPT_FOLDER: &str = ".crosstab";

/// Creates that folder below `root`, hidden from git.
pub(crate) fn kept_folder(root: &Path) -> Result<PathBuf, Problem> {
    let folder = tidy(&root.join(KEPT_FOLDER));
    fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, error))?;
    let hidden = folder.join(".gitignore");
    if !hidden.exists() {
        write(&hidden, b"*\n")?;
    }
    Ok(folder)
}

/// How the name of an output starts until it is whole.
const PARTIAL: &str = ".crosstab-partial-";

/// A file that replaces `path` only once all of it is on the disk.
pub(crate) struct Output {
    path: PathBuf,
    pub(crate) writer: BufWriter<NamedTempFile>,
}

impl Output {
    pub(crate) fn create(path: &Path) -> Result<Self, Problem> {
        // Writing through a link must not replace the link, nor may a device be replaced.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let old = fs::metadata(&path).ok();
        if old.as_ref().is_some_and(|about| !about.is_file()) {
            return Err(Problem::new("it is not a plain file", "Name a file to write.")
                .in_file(slashed(&path)));
        }
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut builder = tempfile::Builder::new();
        // A pack holds sources and outputs, so it stays as private as the file that it replaces.
        let permissions = old.map(|about| about.permissions());
        #[cfg(unix)]
        builder.permissions(
            permissions.clone().unwrap_or(std::os::unix::fs::PermissionsExt::from_mode(0o666)),
        );
        let create = || {
            let file = builder.prefix(PARTIAL).tempfile_in(folder)?;
            // The umask may have taken some away. A file system that has none may refuse this.
            let _ = permissions.map(|permissions| file.as_file().set_permissions(permissions));
            Ok(file)
        };
        let file =
            interrupt::remove_if_interrupted(create).map_err(|error| unwritable(&path, error))?;
        Ok(Self { path, writer: BufWriter::new(file) })
    }

    /// Puts all the outputs in their places, once all are whole.
    pub(crate) fn finish<const N: usize>(outputs: [Self; N]) -> Result<(), Problem> {
        let mut whole = Vec::new();
        for Self { path, writer } in outputs {
            let file =
                writer.into_inner().map_err(|error| unwritable(&path, error.into_error()))?;
            file.as_file().sync_all().map_err(|error| unwritable(&path, error))?;
            whole.push((path, file));
        }
        whole.into_iter().try_for_each(|(path, file)| {
            file.persist(&path).map(drop).map_err(|error| unwritable(&path, error.error))
        })
    }
}

/// Writes a file whole, or leaves what was there.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    let mut output = Output::create(path)?;
    output.writer.write_all(bytes).map_err(|error| unwritable(path, error))?;
    Output::finish([output])
}

pub(crate) fn unwritable(path: &Path, error: io::Error) -> Problem {
    error.downcast::<Problem>().unwrap_or_else(|error| {
        Problem::new(
            format!("it cannot be written: {error}"),
            "Check that its folder exists and that the disk has room.",
        )
        .in_file(slashed(path))
    })
}
