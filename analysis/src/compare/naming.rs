//! Tells from its path which version a file belongs to, and whether it is a test's output.

use crate::base::paths;
use crate::lang::is_source;
use crate::read::InputFile;

use super::version::Both;

pub(super) const NAMES: Both<&str> = ["before", "after"];
/// These serve too, where the usual names do not give both sides.
const OTHER_NAMES: Both<&str> = ["old", "new"];

/// A path, cut at the folder, archive or file that says which side it belongs to.
#[derive(Clone)]
pub(super) struct Sided {
    pub side: usize,
    /// The folders above that part, each with its slash.
    pub above: String,
    /// What follows the side's name in that part, such as `1` in `after-1.xtab`.
    pub tag: String,
    pub below: String,
    pub is_output: bool,
}

/// How the paths of one heap of files name their sides.
pub(super) struct Naming {
    takes_other_names: bool,
    /// A folder that holds both sides, so its own name says nothing.
    parent: String,
}

impl Naming {
    pub(super) fn of(found: &[InputFile]) -> Self {
        let runs = found.iter().filter(|file| file.has_coverage());
        let runs: Vec<&str> = runs.map(|file| file.input.name()).collect();
        let mut parent = runs.first().copied().unwrap_or_default();
        loop {
            parent = &parent[..parent.trim_end_matches('/').rfind('/').map_or(0, |at| at + 1)];
            if runs.iter().all(|run| run.starts_with(parent)) {
                break;
            }
        }
        let has_both = |naming: &Self| {
            let sides = || runs.iter().filter_map(|run| Some(naming.sided(run)?.side));
            sides().any(|side| side == 0) && sides().any(|side| side == 1)
        };
        let tries = [(false, parent), (false, ""), (true, parent)];
        let mut namings = tries
            .into_iter()
            .map(|(takes_other_names, at)| Self { takes_other_names, parent: at.into() });
        namings.find(has_both).unwrap_or(Self { takes_other_names: false, parent: String::new() })
    }

    pub(super) fn sided(&self, path: &str) -> Option<Sided> {
        let mut rest = path.strip_prefix(&self.parent).unwrap_or(path);
        loop {
            let (part, below) = rest.split_once('/').unwrap_or((rest, ""));
            let part = part.to_lowercase();
            if let Some((side, tag)) = self.side_of(&part) {
                let stem =
                    tag.strip_suffix(paths::extension(&part)).filter(|_| is_file(&part, below));
                let tag = stem.unwrap_or(tag);
                return Some(Sided {
                    side,
                    above: path[..path.len() - rest.len()].into(),
                    tag: tag.trim_matches(|c: char| !c.is_alphanumeric()).into(),
                    below: below.into(),
                    is_output: is_output(&part, below),
                });
            }
            rest = Some(below).filter(|below| !below.is_empty())?;
        }
    }

    /// The side that a part of a path names, and the rest of that part.
    fn side_of<'a>(&self, part: &'a str) -> Option<(usize, &'a str)> {
        let by = |names: Both<&str>| {
            (0..2).find_map(|side| {
                let rest = part.strip_prefix(names[side])?;
                let is_word = names == NAMES || !rest.starts_with(char::is_alphabetic);
                (is_word && !rest.contains(names[1 - side])).then_some((side, rest))
            })
        };
        by(NAMES).or_else(|| by(OTHER_NAMES).filter(|_| self.takes_other_names))
    }
}

fn is_file(part: &str, below: &str) -> bool {
    below.is_empty() || ["zip", "tar", "tgz"].contains(&paths::extension(part))
}

/// Deeper down, a folder of such a name may be part of the sources.
fn is_output(part: &str, below: &str) -> bool {
    let is_named = |name: &str| name.ends_with("output") || name.ends_with("stdout");
    let mut folders = paths::folder(below).split('/');
    is_named(part)
        || folders.next().is_some_and(is_named)
        || folders.next().is_some_and(is_named) && !is_source(below)
}
