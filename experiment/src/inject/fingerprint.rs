//! A digest of all that a trial's result may depend on, so that no study resumes over other code,
//! data or dependencies.
//!
//! The project's own small files count by their bytes. Large files, what Git ignores and what is
//! installed elsewhere count by their sizes and dates.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crosstab_runner::{TestCommand, written_files};
use ignore::WalkBuilder;

use crate::subject::Subject;

const LARGEST_READ: u64 = 1 << 20;
/// The variables that list folders of libraries.
const LIBRARY_PATHS: [&str; 4] = ["PYTHONPATH", "NODE_PATH", "CLASSPATH", "LD_LIBRARY_PATH"];

/// `outputs` are the absolute paths that the study itself writes.
pub fn fingerprint(subject: &Subject, outputs: &[PathBuf]) -> String {
    let Subject { repository, command, build_command, timeout, .. } = subject;
    let mut digest = md5::Context::new();
    digest.consume(format!("{:?}", (env!("CARGO_PKG_VERSION"), command, build_command, timeout)));

    let own = written_files(repository).build().flatten().map(ignore::DirEntry::into_path);
    let own = BTreeSet::from_iter(own);
    let listed = LIBRARY_PATHS.iter().filter_map(env::var_os);
    let libraries = listed.flat_map(|list| Vec::from_iter(env::split_paths(&list)));
    let mut all = WalkBuilder::new(repository);
    for folder in libraries.filter(|folder| folder.is_absolute()) {
        all.add(folder);
    }
    let all = files(all.standard_filters(false).follow_links(true), outputs);

    for path in BTreeSet::from_iter(all.chain(installed(subject))) {
        let Some(about) = path.metadata().ok().filter(|about| !is_our_output(about)) else {
            continue;
        };
        let is_read = own.contains(&path) && about.is_file() && about.len() <= LARGEST_READ;
        let state = match is_read.then(|| fs::read(&path)) {
            Some(Ok(bytes)) => format!("{:x}", md5::compute(bytes)),
            _ => format!("{} {:?}", about.len(), about.modified().ok()),
        };
        digest.consume(format!("{path:?} {state}\n"));
    }
    format!("{:x}", digest.finalize())
}

/// Without history and caches, which change while the program does not.
fn files(walk: &mut WalkBuilder, outputs: &[PathBuf]) -> impl Iterator<Item = PathBuf> + use<> {
    let outputs = outputs.to_vec();
    walk.filter_entry(move |entry| {
        let (path, names) = (entry.path(), [".git", ".hg", ".crosstab", "__pycache__"]);
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let is_cache =
            is_folder && path.join("CACHEDIR.TAG").exists() && !path.join("pyvenv.cfg").exists();
        !is_cache
            && !names.iter().any(|it| path.ends_with(it))
            && !outputs.iter().any(|it| it == path)
    });
    let entries = walk.build().flatten();
    entries.filter(|it| it.file_type().is_some_and(|kind| kind.is_file())).map(|it| it.into_path())
}

/// The folders of programs, and the Python packages beside them. Installing anything there changes
/// a date. The other languages pin their dependencies in files of the project.
fn installed(subject: &Subject) -> Vec<PathBuf> {
    let entries = |folder: PathBuf| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| !path.ends_with("__pycache__"))
    };
    let mut programs = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    if let TestCommand::Words(words) = &subject.command {
        programs.extend(words.iter().filter_map(|word| Path::new(word).parent()).map(Into::into));
    }
    programs.retain(|folder| folder.is_absolute() && !folder.starts_with(&subject.repository));
    programs.extend(env::home_dir().map(|home| home.join(".local/bin")));
    let versions = programs.iter().flat_map(|folder| entries(folder.with_file_name("lib")));
    let pythons = versions
        .filter(|it| it.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"python")));
    let sites = pythons.flat_map(|it| ["site-packages", "dist-packages"].map(|name| it.join(name)));
    // A package's folder changes its date when Python first compiles it, but its record does not.
    let is_steady = |path: &PathBuf| !path.join("__init__.py").exists();
    let packages = Vec::from_iter(sites.flat_map(entries).filter(is_steady));
    programs.retain(|folder| folder.ends_with("bin"));
    [programs, packages].concat()
}

/// Whether this command's output is being sent to the file, as with `nohup`.
#[cfg(unix)]
fn is_our_output(file: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    use std::sync::LazyLock;
    static STREAMS: LazyLock<[Option<(u64, u64)>; 2]> = LazyLock::new(|| {
        ["/dev/stdout", "/dev/stderr"]
            .map(|it| fs::metadata(it).ok().map(|it| (it.dev(), it.ino())))
    });
    STREAMS.contains(&Some((file.dev(), file.ino())))
}

#[cfg(not(unix))]
fn is_our_output(_file: &fs::Metadata) -> bool {
    false
}
