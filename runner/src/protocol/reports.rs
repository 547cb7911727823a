//! Keeps the reports of the user's own run from being replaced by those of a further start, in
//! which most tests are skipped.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::driver::Driver;
use crate::model::{At, Result};
use crate::project::{self, HIDDEN};

/// Where Maven and Gradle put reports on tests and coverage, within a module.
const FOLDERS: [[&str; 2]; 7] = [
    ["target", "surefire-reports"],
    ["target", "failsafe-reports"],
    ["target", "coverage-reports"],
    ["target", "site"],
    ["build", "test-results"],
    ["build", "reports"],
    ["build", "jacoco"],
];

/// Whether the file at this path from the root is a report, or JaCoCo's data for one.
fn is_report(path: &Path) -> bool {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    let name = parts.last().map_or("", |name| name);
    parts.windows(2).any(|pair| FOLDERS.iter().any(|folder| pair == folder))
        || name.ends_with(".exec") && name.contains("jacoco")
        || name.starts_with("TEST-") && name.ends_with(".xml")
}

fn reports(root: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = project::walk(root, &[HIDDEN, "src"]).build().flatten();
    let paths = entries.filter(project::is_file).map(ignore::DirEntry::into_path);
    paths.filter(move |path| path.strip_prefix(root).is_ok_and(is_report))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    io::copy(&mut File::open(from)?, &mut File::create(to)?)?;
    File::options().write(true).open(to)?.set_modified(from.metadata()?.modified()?)
}

/// Dropping it puts the reports back as they were.
pub(super) struct KeptReports<'a> {
    driver: &'a Driver,
    /// Each report's place, and that of its copy.
    copies: BTreeMap<PathBuf, PathBuf>,
}

impl<'a> KeptReports<'a> {
    pub(super) fn new(driver: &'a Driver) -> Result<Self> {
        let mut copies = BTreeMap::new();
        for report in reports(&driver.root) {
            let kept = driver.scratch.path();
            copy(&report, &kept).at(&report)?;
            copies.insert(report, kept);
        }
        Ok(Self { driver, copies })
    }
}

impl Drop for KeptReports<'_> {
    fn drop(&mut self) {
        let new = reports(&self.driver.root).filter(|report| !self.copies.contains_key(report));
        new.for_each(|report| drop(fs::remove_file(report)));
        for (report, kept) in &self.copies {
            if let Err(error) = copy(kept, report).and_then(|()| fs::remove_file(kept)) {
                let cause = format!("{} cannot be put back: {error}", report.display());
                self.driver
                    .progress
                    .warn(cause, "Run the tests again before you rely on that report.");
            }
        }
    }
}
