//! Asks git which files belong to a repository, and which it ignores.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crosstab_analysis::{Problem, ProblemKind};

use crate::{files, terminal};

fn start(folder: &Path, arguments: &[&str], input: Stdio) -> Result<Output, Problem> {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(arguments).stdin(input);
    tracing::debug!("starting {git:?}");
    git.env_remove("GIT_DIFF_OPTS").env("GIT_OPTIONAL_LOCKS", "0").output().map_err(|error| {
        let cure = "Install git, or give the change with --diff FILE.";
        Problem::new(format!("git cannot be run: {error}"), cure)
    })
}

fn complaint(done: &Output) -> String {
    let said = String::from_utf8_lossy(&done.stderr);
    said.lines().next().unwrap_or_default().trim_start_matches("fatal: ").into()
}

/// What git prints. `cure` is for when it fails.
pub(crate) fn bytes(folder: &Path, arguments: &[&str], cure: &str) -> Result<Vec<u8>, Problem> {
    let done = start(folder, arguments, Stdio::null())?;
    match done.status.success() {
        true => Ok(done.stdout),
        false => {
            Err(Problem::new(format!("git cannot say what changed: {}", complaint(&done)), cure))
        }
    }
}

pub(crate) fn text(folder: &Path, arguments: &[&str], cure: &str) -> Result<String, Problem> {
    Ok(String::from_utf8_lossy(&bytes(folder, arguments, cure)?).into_owned())
}

/// The nearest folder at or above this absolute path that is the root of a repository.
pub(crate) fn root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The root of the repository that this absolute folder is a part of. One that it merely lies in
/// does not count: a repository that ignores it, or one of the dotfiles in a home folder.
pub(crate) fn project_root(folder: &Path) -> Option<&Path> {
    let root = root(folder)?;
    let is_apart = || {
        std::env::home_dir().is_some_and(|home| home == root)
            || check_ignore(root, [folder]).is_ok_and(|ignored| !ignored.is_empty())
    };
    (root == folder || !is_apart()).then_some(root)
}

/// The submodules below `folder` that are checked out, by their paths from it.
pub(crate) fn submodules(folder: &Path) -> Vec<String> {
    let has_any = root(folder).is_some_and(|root| root.join(".gitmodules").exists());
    let listed = has_any.then(|| text(folder, &["ls-files", "-z", "--stage"], "").ok()).flatten();
    let entries = listed.iter().flat_map(|listed| listed.split_terminator('\0'));
    let links = entries.filter_map(|entry| entry.strip_prefix("160000 ")?.split_once('\t'));
    links
        .map(|(_, path)| path.to_owned())
        .filter(|path| folder.join(path).join(".git").exists())
        .collect()
}

/// `folder` at this revision, and then each submodule below it at the commit that the revision has.
pub(crate) fn with_submodules(folder: &Path, revision: &str) -> Vec<(PathBuf, String)> {
    let inner = submodules(folder).into_iter().flat_map(|path| {
        let entry = format!("{revision}:./{path}");
        let commit = text(folder, &["rev-parse", "--verify", "--end-of-options", &entry], "");
        // One that was added since has only its own uncommitted work as a change.
        with_submodules(&folder.join(path), commit.as_deref().map_or("HEAD", str::trim))
    });
    [(folder.to_owned(), revision.to_owned())].into_iter().chain(inner).collect()
}

/// The files below `folder` that git tracks or would track, those of submodules too.
pub(crate) fn unignored_files(folder: &Path) -> Option<Vec<PathBuf>> {
    let listed =
        text(folder, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"], "");
    let own = Vec::from_iter(listed.ok()?.split_terminator('\0').map(|path| folder.join(path)));
    let with_inner = |path: PathBuf| match path.join(".git").exists() {
        true => unignored_files(&path).unwrap_or_default(),
        false => vec![path],
    };
    Some(own.into_iter().flat_map(with_inner).collect())
}

/// The files and whole folders that git ignores in the repository that `folder` is a part of, and
/// in its submodules.
pub(crate) fn ignored_entries(folder: &Path) -> Vec<PathBuf> {
    let folder = folder.canonicalize().unwrap_or_default();
    let Some(root) = project_root(&folder) else { return Vec::new() };
    let options = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let listed = text(root, &options, "").unwrap_or_default();
    let inner = submodules(root).into_iter().flat_map(|path| ignored_entries(&root.join(path)));
    listed.split_terminator('\0').map(|path| root.join(path)).chain(inner).collect()
}

/// Those of the absolute `paths` that the repository at `root` ignores.
fn check_ignore<'a>(
    root: &Path,
    paths: impl IntoIterator<Item = &'a Path>,
) -> Result<BTreeSet<PathBuf>, Problem> {
    let mut list = tempfile::tempfile()?;
    // With `./` before it, no name is taken for a pathspec's magic.
    let entry = |path| format!("./{}\0", files::slashed(&files::relative(path, root)));
    list.write_all(String::from_iter(paths.into_iter().map(entry)).as_bytes())?;
    list.rewind()?;
    let done = start(root, &["check-ignore", "-z", "--stdin"], list.into())?;
    if !matches!(done.status.code(), Some(0 | 1)) {
        return Err(Problem::new(complaint(&done), ""));
    }
    let listed = String::from_utf8_lossy(&done.stdout);
    Ok(listed.split_terminator('\0').map(|path| files::tidy(&root.join(path))).collect())
}

/// Those of `names`, which are paths from `folder`, that git ignores. If git cannot tell, all do.
pub(crate) fn ignored<'a>(folder: &Path, names: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let Ok(folder) = folder.canonicalize() else { return BTreeSet::new() };
    let Some(top) = project_root(&folder) else { return BTreeSet::new() };
    // Each repository is asked of its own files, and of the repositories inside it.
    let mut questions: BTreeMap<PathBuf, Vec<(PathBuf, &str)>> = BTreeMap::new();
    for name in names {
        // A pack's file may not be here, and a link is ignored if what it leads to is.
        let path = folder.join(name);
        let mut path = path.canonicalize().unwrap_or_else(|_| files::tidy(&path));
        while let Some(owner) = path.parent().and_then(root).filter(|owner| owner.starts_with(top))
        {
            let owner = owner.to_owned();
            questions.entry(owner.clone()).or_default().push((path, name));
            path = owner;
        }
    }
    let mut ignored = BTreeSet::new();
    for (root, asked) in questions {
        let answer = check_ignore(&root, asked.iter().map(|(path, _)| &**path));
        if let Err(problem) = &answer {
            let cause = format!(
                "no source is saved with the run, since git cannot say which files it ignores: {}",
                problem.cause
            );
            terminal::warn(&[Problem::new(cause, "").of_kind(ProblemKind::Note)]);
        }
        let is_ignored = |path: &PathBuf| answer.as_ref().ok().is_none_or(|all| all.contains(path));
        ignored.extend(
            asked.iter().filter(|(path, _)| is_ignored(path)).map(|(_, name)| (*name).into()),
        );
    }
    ignored
}
