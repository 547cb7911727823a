//! What a project's package.json says of its tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

const LOCK_FILES: [(&str, &str); 2] = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn")];
/// Words that show a script to start one of the runners.
const RUNNER_WORDS: [&str; 7] =
    ["vitest", "jest", "react-scripts", "mocha", "_mocha", "ts-mocha", "--test"];

/// The package.json in `folder`.
pub(super) fn manifest(folder: &Path) -> Option<Value> {
    let text = std::fs::read_to_string(folder.join("package.json")).ok()?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}

/// The folder of the package that `folder` lies in, and its scripts by name.
pub(crate) fn scripts(folder: &Path) -> Option<(&Path, BTreeMap<String, String>)> {
    let folder = folder.ancestors().find(|folder| folder.join("package.json").exists())?;
    let manifest = manifest(folder)?;
    let scripts = manifest["scripts"].as_object()?.iter();
    let texts = scripts.filter_map(|(name, text)| Some((name.clone(), text.as_str()?.to_owned())));
    Some((folder, texts.collect()))
}

/// The command for a project that uses the runner called by one of `names`: its `test` script if
/// that starts the runner, or else `direct` if it starts none and the project depends on this one.
pub(super) fn detect(root: &Path, names: &[&str], direct: &str) -> Option<String> {
    let package = manifest(root)?;
    let words = words_of_test_script(&package["scripts"]);
    let starts = |names: &[&str]| names.iter().any(|name| words.contains(name));
    if starts(names) {
        return Some(format!("{} test", manager(root, &package)));
    }
    let depends = ["devDependencies", "dependencies"].map(|kind| package[kind].get(names[0]));
    (!starts(&RUNNER_WORDS) && depends.iter().any(Option::is_some)).then(|| direct.to_owned())
}

/// The words of the `test` script and of the scripts that it names, each without folder or `.js`.
fn words_of_test_script(scripts: &Value) -> BTreeSet<&str> {
    let (mut words, mut pending) = (BTreeSet::new(), vec!["test"]);
    while let Some(name) = pending.pop() {
        let script = scripts[name].as_str().unwrap_or_default();
        for word in script.split(|c: char| c.is_whitespace() || "&|;()'\"".contains(c)) {
            let word = word.rsplit('/').next().unwrap_or(word).trim_end_matches(".js");
            if words.insert(word) {
                pending.push(word);
            }
        }
    }
    words
}

/// The package manager that the project names, or whose lock file it or its workspace has.
fn manager(root: &Path, package: &Value) -> &'static str {
    let named = package["packageManager"].as_str().unwrap_or_default();
    let by_name = LOCK_FILES.iter().find(|(_, manager)| named.starts_with(manager));
    let by_file = || {
        let has_npm_lock = |folder: &&Path| folder.join("package-lock.json").exists();
        let mut folders = root.ancestors().take_while(|folder| !has_npm_lock(folder));
        folders.find_map(|folder| LOCK_FILES.iter().find(|(file, _)| folder.join(file).exists()))
    };
    by_name.or_else(by_file).map_or("npm", |(_, manager)| manager)
}

/// Where Node.js finds the package `name` from `root`.
pub(super) fn installed(root: &Path, name: &str) -> Option<PathBuf> {
    root.ancestors().map(|folder| folder.join("node_modules").join(name)).find(|it| it.exists())
}

#[cfg(test)]
mod tests {
    use crate::runners::detect;

    fn detected(package: &str, other_file: &str) -> Vec<(&'static str, String)> {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("package.json"), package).unwrap();
        std::fs::write(root.path().join(other_file), "").unwrap();
        detect(root.path()).into_iter().map(|(runner, command)| (runner.name, command)).collect()
    }

    #[test]
    fn prefers_the_test_script_and_the_project_s_package_manager() {
        let both = r#""devDependencies": {"jest": "30", "vitest": "3"}"#;
        for (package, file, runner, command) in [
            (r#""scripts": {"test": "vitest"}"#, "pnpm-lock.yaml", "Vitest", "pnpm test"),
            (r#""scripts": {"test": "tsc&&node --test"}"#, "yarn.lock", "node --test", "yarn test"),
            (
                r#""scripts": {"test": "npm run unit", "unit": "c8 bin/mocha.js; npm test"}"#,
                "package-lock.json",
                "Mocha",
                "npm test",
            ),
            (
                r#""scripts": {"test": "jest"}, "packageManager": "yarn@4.0.0""#,
                "package-lock.json",
                "Jest",
                "yarn test",
            ),
        ] {
            let found = detected(&format!("{{{package}, {both}}}"), file);
            assert_eq!(found, [(runner, command.to_owned())], "{package}");
        }
    }

    #[test]
    fn falls_back_on_what_the_project_depends_on() {
        let package = r#"{"scripts": {"test": "exit 1"}, "devDependencies": {"mocha": "11"}}"#;
        assert_eq!(detected(package, "a.js"), [("Mocha", "npx mocha".to_owned())]);
        assert_eq!(detected(r#"{"keywords": ["jest"]}"#, "a.js"), []);
        assert_eq!(detected("{", "a.js"), []);
    }
}
