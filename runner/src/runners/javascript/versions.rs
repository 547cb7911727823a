//! The oldest runners and the oldest Node.js that the plugin can follow.

use std::path::Path;

use crosstab_analysis::Problem;
use serde_json::{Value, json};

use super::package;

pub(super) const OLDEST_NODE: u32 = 18;

/// Each runner's name, its package, and the oldest major version of that.
const PACKAGES: [(&str, &str, u32); 3] =
    [("Vitest", "vitest", 1), ("Jest", "jest", 27), ("Mocha", "mocha", 2)];

fn upgrade(name: &str, package: &str, oldest: u32) -> String {
    format!(
        "The oldest that works is {name} {oldest}. Upgrade it, as with \
         `npm install --save-dev {package}@latest`."
    )
}

pub(super) fn upgrade_node() -> String {
    format!("Install Node.js {OLDEST_NODE} or later.")
}

/// What is wrong, if the runner of this name that is installed for `folder` is too old.
pub(crate) fn too_old(runner: &str, folder: &Path) -> Option<Problem> {
    let &(name, package, oldest) = PACKAGES.iter().find(|(name, ..)| *name == runner)?;
    let manifest = package::manifest(&package::installed(folder, package)?)?;
    let version = manifest["version"].as_str()?;
    (version.split('.').next()?.parse::<u32>().ok()? < oldest).then(|| {
        let cause = format!("{name} {version} is too old for crosstab");
        Problem::new(cause, upgrade(name, package, oldest))
    })
}

/// The same limits for `plugins/preload.cjs`, which sees what a script of any kind starts.
pub(super) fn as_json() -> Value {
    let limit = |title, major: u32, cure| json!({ "title": title, "major": major, "cure": cure });
    let runners = PACKAGES.map(|(name, package, oldest)| {
        (package, limit(name, oldest, upgrade(name, package, oldest)))
    });
    runners.into_iter().chain([("node", limit("Node.js", OLDEST_NODE, upgrade_node()))]).collect()
}
