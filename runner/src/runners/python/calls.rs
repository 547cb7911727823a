//! How pytest was called, as the plugin noted it. A wrapper may have called it several times.

use std::collections::{BTreeMap, BTreeSet};

use super::trace;
use crate::driver::Driver;
pub(super) use crate::model::PytestCall as Call;
use crate::parallel::lock;
use crate::process::words::typed;

pub(super) struct Calls {
    pub(super) calls: Vec<Call>,
}

/// A test's file, and the rest of its name.
fn split(name: &str) -> (&str, &str) {
    name.split_at(name.find("::").unwrap_or(name.len()))
}

impl Call {
    /// The arguments that select the files of these tests.
    pub(super) fn files_of(&self, names: &[&str]) -> BTreeSet<&String> {
        names.iter().filter_map(|name| self.files.get(split(name).0)).collect()
    }
}

impl Calls {
    pub(super) fn read(driver: &Driver) -> Self {
        Self { calls: lock(&driver.invocations).pytest.clone() }
    }

    /// The tests, by the first call that had each. Nothing, unless pytest has run them all.
    pub(super) fn by_call<'n>(&self, names: &[&'n str]) -> Option<Vec<(&Call, Vec<&'n str>)>> {
        let mut chosen: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        for &name in names {
            let at = self.calls.iter().position(|call| call.files.contains_key(split(name).0))?;
            chosen.entry(at).or_default().push(name);
        }
        Some(chosen.into_iter().map(|(at, names)| (&self.calls[at], names)).collect())
    }

    /// The shell command that runs these tests. `head` is how the user called pytest, if no script did.
    pub(super) fn rerun_command(
        &self,
        driver: &Driver,
        names: &[&str],
        head: Option<&[String]>,
    ) -> Option<String> {
        let line = |(call, names): (&Call, Vec<&str>)| {
            let Call { folder, python, options, files, .. } = call;
            let by_module = [python.clone(), "-m".into(), "pytest".into()];
            let head = head.filter(|_| *folder == driver.root).unwrap_or(&by_module);
            let options = options.iter().filter(|word| !word.ends_with(trace::PLUGIN));
            let tests = names.into_iter().map(split).map(|(file, rest)| files[file].clone() + rest);
            let tests = Vec::from_iter(tests);
            let line = typed(head.iter().chain(options).chain(&tests).map(String::as_str));
            match folder.strip_prefix(&driver.root).unwrap_or(folder).to_string_lossy() {
                folder if folder.is_empty() => line,
                folder => format!("(cd {} && {line})", typed([&*folder])),
            }
        };
        let lines = Vec::from_iter(self.by_call(names)?.into_iter().map(line));
        (!lines.is_empty()).then(|| lines.join("; "))
    }
}

/// Nothing, unless pytest has run each of `names`.
pub(crate) fn rerun_command(
    driver: &Driver,
    names: &[&str],
    head: Option<&[String]>,
) -> Option<String> {
    Calls::read(driver).rerun_command(driver, names, head)
}
