//! The targets of a workspace, and the options with which Cargo builds only some of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde::Deserialize;

use crate::process::words::{option, without};
use crate::protocol::Launch;

const TARGET_SWITCHES: [&str; 6] =
    ["--all-targets", "--benches", "--bins", "--examples", "--lib", "--tests"];
const TARGET_OPTIONS: [&str; 4] = ["--bench", "--bin", "--example", "--test"];

/// What `cargo metadata` says.
#[derive(Default, Deserialize)]
pub(super) struct Metadata {
    packages: Vec<Package>,
    pub(super) target_directory: Option<String>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

impl Target {
    /// The words that select it.
    fn selector(&self) -> Vec<String> {
        let option = format!("--{}", self.kind.first().map_or("", String::as_str));
        match TARGET_OPTIONS.contains(&&*option) {
            true => vec![option, self.name.clone()],
            false => vec!["--lib".into()],
        }
    }
}

/// A test program, and the package that it belongs to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Origin {
    package: String,
    program: PathBuf,
}

impl From<&Launch> for Origin {
    fn from(launch: &Launch) -> Self {
        let package = launch.variable("CARGO_PKG_NAME").unwrap_or_default().to_owned();
        Self { package, program: launch.program.clone() }
    }
}

impl Metadata {
    /// Whether a member builds a program or a shared library.
    pub(super) fn has_products(&self) -> bool {
        let mut kinds = self.packages.iter().flat_map(|it| &it.targets).flat_map(|it| &it.kind);
        kinds.any(|kind| ["bin", "cdylib", "example"].contains(&&**kind))
    }

    fn target(&self, Origin { package, program }: &Origin) -> Option<&Target> {
        let (name, _hash) = program.file_stem()?.to_str()?.rsplit_once('-')?;
        let targets = &self.packages.iter().find(|it| it.name == *package)?.targets;
        let named = Vec::from_iter(targets.iter().filter(|it| it.name.replace('-', "_") == name));
        if let [only] = named[..] {
            return Some(only);
        }
        // A library and a program may share a name. rustc lists the crate's root file first.
        let inputs = fs::read_to_string(program.with_extension("d")).ok()?;
        let root = shlex::Shlex::new(inputs.split_once(": ")?.1).next()?;
        named.into_iter().find(|it| it.src_path.ends_with(&root))
    }

    /// Cargo's options `own`, changed to build only these programs. Nothing if one is unknown.
    pub(super) fn narrowed(&self, own: &[String], to: &BTreeSet<&Origin>) -> Option<Vec<String>> {
        let selectors = to.iter().map(|origin| Some(self.target(origin)?.selector()));
        let selectors = selectors.collect::<Option<BTreeSet<_>>>().filter(|it| !it.is_empty())?;
        let mut words = without(own, &TARGET_SWITCHES, &TARGET_OPTIONS);
        // A feature that is named may be another member's.
        if self.packages.len() > 1 && option(own, &["-F", "--features"]).is_none() {
            words = without(&words, &["--all", "--workspace"], &["-p", "--package", "--exclude"]);
            let packages = BTreeSet::from_iter(to.iter().map(|origin| &origin.package));
            words.extend(packages.into_iter().flat_map(|name| ["-p".into(), name.clone()]));
        }
        words.extend(selectors.into_iter().flatten());
        Some(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::words::words;

    #[test]
    fn a_program_is_traced_to_its_target_though_another_has_its_name() {
        let target =
            |name, kind, path| serde_json::json!({"name": name, "kind": [kind], "src_path": path});
        let targets = [
            target("my_shop", "cdylib", "/w/a b/src/lib.rs"),
            target("my-shop", "bin", "/w/a b/src/main.rs"),
            target("end-to-end", "test", "/w/a b/tests/end-to-end.rs"),
        ];
        let packages = serde_json::json!({"packages": [
            {"name": "my-shop", "targets": targets}, {"name": "other", "targets": []}
        ]});
        let metadata: Metadata = serde_json::from_value(packages).unwrap();
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("my_shop-1.d"), r"x.d: a\ b/src/main.rs a\ b/src/lib.rs")
            .unwrap();
        let narrowed = |own: &str, program: &str| {
            let origin = Origin { package: "my-shop".into(), program: folder.path().join(program) };
            metadata.narrowed(&words(own), &[&origin].into()).map(|words| words.join(" "))
        };
        assert_eq!(
            narrowed("--workspace --all-targets -r", "my_shop-1").unwrap(),
            "-r -p my-shop --bin my-shop"
        );
        assert_eq!(
            narrowed("--all -F other/x", "end_to_end-2").unwrap(),
            "--all -F other/x --test end-to-end"
        );
        assert_eq!(narrowed("", "unknown-3"), None);
    }
}
