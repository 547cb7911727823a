//! Finds the lines that a change touched, by asking git or reading a diff.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crosstab_analysis::change::{Change, FileChange, read_change, read_diffs};
use crosstab_analysis::{Dataset, Problem, ProblemKind};

use crate::files;
use crate::sources::Sources;
use crate::{git, terminal};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "A recent change")]
#[group(id = "since-options")]
#[command(group(clap::ArgGroup::new("change").args(["since", "diff"])))]
pub(crate) struct Options {
    /// Mark the suspects that changed since this git revision, committed or not
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Mark the suspects that this unified diff touched
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    /// Rank only what the change touched
    #[arg(long, requires = "change")]
    pub(crate) only_changed: bool,
}

impl Options {
    /// Refuses a revision that git does not know, or a diff that is not there. The diff stays
    /// unread, since it may be a pipe.
    pub(crate) fn check(&self, folder: &Path) -> Result<(), Problem> {
        match (&self.since, &self.diff) {
            (Some(revision), _) => differences(folder, revision).map(drop),
            (None, Some(path)) if path != Path::new("-") => {
                path.metadata().map(drop).map_err(|error| files::unreadable(path, error))
            }
            _ => Ok(()),
        }
    }

    /// The revision that was named, if any. `None` if the change was given as a diff.
    pub(crate) fn revision(&self) -> Option<Option<&str>> {
        self.diff.is_none().then_some(self.since.as_deref())
    }

    /// Takes this revision, unless the arguments name a change.
    pub(crate) fn default_to(&mut self, revision: Option<String>) {
        self.since = self.since.take().or(revision.filter(|_| self.diff.is_none()));
    }

    /// The change that the arguments name. If they name none, this branch's if it `wants_branch`.
    pub(crate) fn read(
        &self,
        data: &Dataset,
        sources: &Sources,
        wants_branch: bool,
    ) -> Result<Option<Change>, Problem> {
        let changed = match (&self.since, &self.diff) {
            (Some(revision), _) => since(revision, data, sources)?,
            (None, Some(path)) => read_diffs(&files::inputs(std::slice::from_ref(path))?)?,
            (None, None) => {
                let base = wants_branch.then(|| branch_base(&sources.bound)).flatten();
                return Ok(base.and_then(|base| since(&base, data, sources).ok()));
            }
        };
        if changed.is_empty() {
            let note = Problem::new("the change touches no line of code that was measured", "");
            terminal::warn(&[note.of_kind(ProblemKind::Note)]);
        }
        Ok(Some(changed))
    }
}

/// The revision before the branch's own commits, if git tracks files in `folder`.
pub(crate) fn branch_base(folder: &Path) -> Option<String> {
    let ask =
        |arguments: &[&str]| git::text(folder, arguments, "").ok().filter(|said| !said.is_empty());
    ask(&["ls-files"])?;
    let target = std::env::var("GITHUB_BASE_REF").ok().filter(|branch| !branch.is_empty());
    let trunks =
        ["HEAD", "main", "master", "trunk", "develop"].into_iter().chain(target.as_deref());
    let patterns: Vec<String> = trunks
        .flat_map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/*/{name}")])
        .collect();
    let listing = ["for-each-ref", "--format=%(HEAD)%(refname)"].into_iter();
    let refs = ask(&Vec::from_iter(listing.chain(patterns.iter().map(String::as_str))))
        .unwrap_or_default();
    // A trunk's own commits are those that it has not pushed, whatever other trunks there are.
    let is_trunk = refs.lines().any(|line| line.starts_with('*'));
    let others = refs.lines().filter_map(|line| line.strip_prefix(' '));
    let others: Vec<&str> = if is_trunk { vec!["@{upstream}"] } else { others.collect() };
    let base = ask(&[&["merge-base", "HEAD"], &others[..]].concat());
    Some(base.as_deref().map_or("HEAD", str::trim).into())
}

/// The lines of the dataset's files that differ between the revision and the files as they are now.
fn since(revision: &str, data: &Dataset, sources: &Sources) -> Result<Change, Problem> {
    // Git's paths are exact, so a namesake in another folder is not taken for a measured file.
    let names = data.paths_in(sources);
    let real = |path: &String| sources.folder.join(path).canonicalize().ok();
    let measured: BTreeMap<PathBuf, &String> =
        names.iter().filter_map(|(name, path)| Some((real(path)?, name))).collect();
    let mut changed = Change::new();
    for (at, (folder, revision)) in
        git::with_submodules(&sources.bound, revision).iter().enumerate()
    {
        let name = |path: &str| measured.get(&folder.join(path)).map(|&name| name.clone());
        let (edited, untracked) = match differences(folder, revision) {
            // A shallow submodule may lack the commit.
            Err(_) if at > 0 => continue,
            found => found?,
        };
        changed.extend(edited.into_iter().filter_map(|(path, lines)| Some((name(&path)?, lines))));
        for path in untracked.split_terminator('\0') {
            if let Some(name) = name(path)
                && let Ok(bytes) = std::fs::read(folder.join(path))
            {
                let lines = bytes.split_inclusive(|&byte| byte == b'\n').count() as u32;
                changed.insert(
                    name,
                    FileChange { edited: (1..=lines).collect(), deletions: Vec::new() },
                );
            }
        }
    }
    Ok(changed)
}

/// The lines below `folder` that differ from the revision, and git's list of untracked files.
fn differences(folder: &Path, revision: &str) -> Result<(Change, String), Problem> {
    let untracked = git::text(
        folder,
        &["ls-files", "-z", "--others", "--exclude-standard"],
        "Run it in the project's repository, or name that with --source.",
    )?;
    // With whole files as context, comments can be told from code. The rest overrides the user's settings.
    let plain = "diff --unified=10000000 --relative --find-renames --no-color --no-ext-diff --no-textconv \
                 --ignore-submodules=all --src-prefix=a/ --dst-prefix=b/ --end-of-options";
    let arguments: Vec<&str> = plain.split_whitespace().chain([revision, "--"]).collect();
    let diff = git::text(folder, &arguments, "Give --since a commit, a branch or a tag.")?;
    Ok((read_change(&diff)?, untracked))
}
