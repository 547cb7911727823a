//! The revisions at which the tests may have passed, with the files that git has of them.

use std::path::Path;

use crosstab_analysis::Problem;
use crosstab_experiment::{Base, Variant};
use crosstab_runner::is_generated;

use crate::sources::Sources;
use crate::{git, since};

/// Whether an untracked file is someone's work, and not what a build or a run left.
fn is_written(root: &Path, file: &Path) -> bool {
    const MOST_BYTES: u64 = 1 << 20;
    file.symlink_metadata().is_ok_and(|about| about.is_file() && about.len() <= MOST_BYTES)
        && !file.ancestors().skip(1).take_while(|folder| *folder != root).any(is_generated)
        && std::fs::read(file).is_ok_and(|bytes| !bytes.contains(&0))
}

/// The files below `here` that differ from the revision, as it has them.
fn files_at(sources: &Sources, here: &Path, revision: &str) -> Result<Variant, Problem> {
    let name = |path: &str| sources.name(&here.join(path));
    let untracked = git::text(here, &["ls-files", "-z", "--others", "--exclude-standard"], "")?;
    let untracked =
        untracked.split_terminator('\0').filter(|path| is_written(here, &here.join(path)));
    let mut files: Variant = untracked.map(|path| (name(path), None)).collect();
    let listing =
        ["diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative", revision, "--"];
    let listing = git::text(here, &listing, "")?;
    let mut fields = listing.split_terminator('\0');
    while let Some((about, path)) = fields.next().zip(fields.next()) {
        let about = Vec::from_iter(about.trim_start_matches(':').split(' '));
        let [old_mode, new_mode, object, ..] = about[..] else { continue };
        // Links stay as they are, and a submodule is asked by itself.
        if [old_mode, new_mode].iter().all(|mode| mode.starts_with("100") || *mode == "000000") {
            // As a checkout would write it, with its line ends.
            let read = || {
                git::bytes(here, &["cat-file", "--filters", &format!("--path={path}"), object], "")
            };
            files.insert(name(path), (old_mode != "000000").then(read).transpose()?);
        }
    }
    Ok(files)
}

/// The revision that the user named. Or else the last commit, and then where the branch began.
pub(super) fn of(sources: &Sources, named: Option<&str>) -> Result<Vec<Base>, Problem> {
    let here = &sources.bound;
    let began = named.is_none().then(|| since::branch_base(here)).flatten();
    let revisions = named.into_iter().chain(began.iter().flat_map(|began| ["HEAD", began]));
    let (mut bases, mut seen) = (Vec::new(), Vec::new());
    for revision in revisions {
        let asked = ["rev-parse", "--verify", "--short", "--end-of-options", revision];
        // A repository with no commit has no base.
        let Ok(commit) = git::text(here, &asked, "").map(|said| said.trim().to_owned()) else {
            continue;
        };
        if !seen.contains(&commit) {
            let is_own_name = named.is_some() || revision == "HEAD";
            let name = if is_own_name { revision } else { &commit }.into();
            let mut files = files_at(sources, here, &commit)?;
            for (folder, commit) in git::with_submodules(here, &commit).iter().skip(1) {
                files.extend(files_at(sources, folder, commit).unwrap_or_default());
            }
            bases.push(Base { name, files });
            seen.push(commit);
        }
    }
    Ok(bases)
}
