//! Puts a test's counters where it would have left them without Crosstab, for the user's own
//! coverage report.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use super::contents::text_of_symbol;
use super::{DYING, merge};
use crate::driver::Driver;

type Merge = fn(&[u8], &[u8]) -> Option<Vec<u8>>;

/// Copies the counters in `folder`, which the command `test` left. `test` has the user's variables,
/// and not ours. A process that was ended by a signal would have left none.
pub(crate) fn hand_over(driver: &Driver, folder: &Path, test: &Command) {
    let variable = |name| Some(driver.variable(test, name)?.to_string_lossy().into_owned());
    let variable = |name| variable(name).filter(|value| !value.is_empty());
    let current = driver.root.join(test.get_current_dir().unwrap_or(&driver.root));
    let files = walkdir::WalkDir::new(folder).into_iter();
    let files = files.filter_entry(|entry| entry.file_name() != DYING).flatten();
    let mut files: Vec<_> = files.filter(|entry| entry.file_type().is_file()).collect();
    // gcov's counters add up in any order.
    files.sort_by_cached_key(|entry| {
        entry.path().extension().filter(|&ending| ending != "gcda")?;
        entry.metadata().ok()?.modified().ok()
    });
    // The program and the libraries of one process follow each other in a profile that is not merged.
    let mut last_process = String::new();
    for path in files.iter().map(walkdir::DirEntry::path) {
        let below = path.strip_prefix(folder).unwrap_or(path);
        let name = below.to_string_lossy();
        let profile = name.strip_suffix("_0.profraw").and_then(|stem| stem.split_once('-'));
        let (place, merge): (_, Merge) = match profile {
            _ if name.ends_with(".gcda") => {
                let strip = variable("GCOV_PREFIX_STRIP").and_then(|count| count.parse().ok());
                (gcov_place(below, variable("GCOV_PREFIX"), strip.unwrap_or(0)), merge::gcov)
            }
            Some((process, module)) if !folder.join(format!("{process}{DYING}")).exists() => {
                let built_in =
                    || text_of_symbol(&current.join(test.get_program()), "__llvm_profile_filename");
                let pattern = variable("LLVM_PROFILE_FILE").or_else(built_in);
                let pattern = pattern.unwrap_or_else(|| "default.profraw".into());
                let (place, is_merged) = llvm_place(&pattern, process, module, variable("TMPDIR"));
                let is_same = std::mem::replace(&mut last_process, process.into()) == process;
                let merge: Merge = match (is_merged, is_same) {
                    (true, _) => merge::llvm,
                    (false, true) => |old, new| Some([old, new].concat()),
                    (false, false) => |_, _| None,
                };
                (place, merge)
            }
            _ => continue,
        };
        let place = current.join(place);
        if let Err(error) = add(path, &place, merge) {
            let folder = place.parent().unwrap_or(&place).display();
            let cause = format!(
                "the counters for your own coverage report cannot be written in {folder}: {error}"
            );
            driver.progress.warn(cause, "The ranking does not need them.");
        }
    }
}

/// `below` is the absolute path that the compiler gave the file, without its root.
fn gcov_place(below: &Path, prefix: Option<String>, strip: usize) -> PathBuf {
    let parts: Vec<Component> = below.components().collect();
    let kept: PathBuf = parts[strip.min(parts.len().saturating_sub(1))..].iter().collect();
    Path::new(prefix.as_deref().unwrap_or(if strip == 0 { "/" } else { "" })).join(kept)
}

/// The file that a pattern of `LLVM_PROFILE_FILE` names, and whether runs are merged in it.
fn llvm_place(
    pattern: &str,
    process: &str,
    module: &str,
    temporary: Option<String>,
) -> (PathBuf, bool) {
    let mut parts = pattern.split('%');
    let (mut name, mut is_merged) = (parts.next().unwrap_or_default().to_owned(), false);
    for part in parts {
        let letters = part.trim_start_matches(|c: char| c.is_ascii_digit());
        let pool = part[..part.len() - letters.len()].parse().unwrap_or(1_u64).max(1);
        let mut letters = letters.chars();
        match letters.next() {
            Some('p') => name += process,
            Some('t') => name += temporary.as_deref().unwrap_or_default(),
            Some('h') => {
                let host = Command::new("uname").arg("-n").output().map(|it| it.stdout);
                name += String::from_utf8_lossy(&host.unwrap_or_default()).trim();
            }
            Some('m') => {
                name += &format!("{module}_{}", process.parse().unwrap_or(0) % pool);
                is_merged = true;
            }
            _ => {}
        }
        name += letters.as_str();
    }
    (name.into(), is_merged)
}

fn add(from: &Path, to: &Path, merge: Merge) -> io::Result<()> {
    let (new, mut old) = (fs::read(from)?, Vec::new());
    if new.is_empty() {
        return Ok(());
    }
    to.parent().filter(|folder| !folder.exists()).map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(to)?;
    if !file.metadata()?.is_file() {
        return Ok(());
    }
    // Tests may end at the same time. A file system that has no locks is written all the same.
    let _ = file.lock();
    file.read_to_end(&mut old)?;
    let sum = merge(&old, &new).unwrap_or(new);
    file.rewind()?;
    file.write_all(&sum)?;
    if sum.len() < old.len() { file.set_len(sum.len() as u64) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_user_s_variables_say_where_counters_go() {
        let place = |prefix: Option<&str>, strip| {
            gcov_place("p/build/a.gcda".as_ref(), prefix.map(String::from), strip)
        };
        assert_eq!(place(None, 0), Path::new("/p/build/a.gcda"));
        assert_eq!(place(Some("/out"), 1), Path::new("/out/build/a.gcda"));
        assert_eq!(place(None, 9), Path::new("a.gcda"));
        assert_eq!(
            llvm_place("%t/%p-%4m%c.raw", "7", "99", Some("t".into())),
            ("t/7-99_3.raw".into(), true)
        );
    }
}
