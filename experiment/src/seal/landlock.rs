//! The seal for a Linux that forbids namespaces.
//!
//! Landlock stops what writes, truncates, makes, renames, links or removes a file. It cannot stop a
//! change to a file's permissions, owner, dates or extended attributes.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    path_beneath_rules,
};

/// The first version that stops truncation.
const VERSION: ABI = ABI::V3;
/// Semaphores and shared memory are files here, and no variable moves them.
const SHARED_MEMORY: &str = "/dev/shm";

/// Character devices, such as `/dev/null`, terminals and a board's port. No disk is among them.
fn devices() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir("/dev").into_iter().flatten().flatten();
    let devices = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_char_device()));
    devices.map(|entry| entry.path()).chain(["/dev/pts".into(), "/dev/bus".into()])
}

pub(super) fn enter(repository: &Path, scratch: &Path) -> io::Result<()> {
    let home = env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    let shared = fs::canonicalize(SHARED_MEMORY).ok();
    let shared =
        shared.filter(|it| ![repository, &home, scratch].iter().any(|p| p.starts_with(it)));
    let writable = [scratch.to_owned()].into_iter().chain(shared);

    let all = AccessFs::from_write(VERSION);
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let ruleset = ruleset
        .handle_access(all)
        .map_err(|_| io::Error::other("it needs Linux 6.2 or later, with Landlock switched on"))?;
    let restrict = || -> Result<_, RulesetError> {
        let rules = ruleset.create()?.add_rules(path_beneath_rules(writable, all))?;
        rules.add_rules(path_beneath_rules(devices(), AccessFs::WriteFile))?.restrict_self()
    };
    restrict().map(drop).map_err(io::Error::other)
}
