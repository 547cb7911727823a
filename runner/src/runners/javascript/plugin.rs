//! Writes out the plugin, and has Node.js load it.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;

use include_dir::{Dir, include_dir};

use crate::driver::Driver;
use crate::model::{At, Result};
use crate::process::words::typed;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/plugins/javascript/src");

/// Where the plugin lies. Compilers, coverage tools and stack traces pass over `node_modules`,
/// and Jest hides the frames of what lies in `jest/node_modules`.
fn folder(driver: &Driver) -> PathBuf {
    driver.scratch.root().join("jest").join("node_modules").join("crosstab")
}

/// Has every Node.js that `command` starts load the plugin, before what the user has it load.
pub(super) fn attach(driver: &Driver, command: &mut Command) -> Result<()> {
    let folder = folder(driver);
    if !folder.exists() {
        fs::create_dir_all(&folder).at(&folder)?;
        FILES.extract(&folder).at(&folder)?;
        fs::write(folder.join("oldest.json"), super::versions::as_json().to_string())
            .at(&folder)?;
        fs::write(folder.join("cache.json"), cache(driver).to_string()).at(&folder)?;
    }
    // Within quotes a backslash is an escape, and Windows takes forward slashes too.
    let path = folder.join("preload.cjs").to_string_lossy().into_owned();
    let path = if cfg!(windows) { path.replace('\\', "/") } else { path.replace('\\', r"\\") };
    let ours = format!("--require \"{}\"", path.replace('"', "\\\""));
    let theirs = driver.variable(command, "NODE_OPTIONS").unwrap_or_default();
    let theirs = theirs.to_string_lossy();
    if !theirs.contains(&ours) {
        command.env("NODE_OPTIONS", format!("{ours} {theirs}").trim_end());
        if scripts(driver).exists() {
            restore_options(driver, command, &ours)?;
        }
    }
    if let Some(jobs) = driver.settings.jobs {
        command.env("CROSSTAB_JOBS", jobs.to_string());
    }
    Ok(())
}

/// Where `cache.cjs` keeps its entries, and what tells them from those of another plug-in.
fn cache(driver: &Driver) -> serde_json::Value {
    let folder = driver.settings.cache.as_ref().filter(|_| driver.sandbox().is_none());
    let folder = folder.and_then(|folder| std::path::absolute(folder.join("javascript")).ok());
    let mut version = DefaultHasher::new();
    FILES.files().for_each(|file| file.contents().hash(&mut version));
    let folder = folder.as_ref().and_then(|folder| folder.to_str());
    serde_json::json!({ "folder": folder, "version": version.finish().to_string() })
}

fn scripts(driver: &Driver) -> PathBuf {
    driver.scratch.root().join("node-scripts")
}

/// Has [`attach`] guard against a step that replaces `NODE_OPTIONS`.
pub(crate) fn guard_options(driver: &Driver) -> Result<()> {
    let is_needed = cfg!(unix) && driver.program("node").is_some();
    if is_needed { fs::create_dir_all(scripts(driver)).at(&scripts(driver)) } else { Ok(()) }
}

/// Puts a script before Node.js on the `PATH`, which gives `ours` back to `NODE_OPTIONS`. It leaves
/// alone what a test starts.
fn restore_options(driver: &Driver, command: &mut Command, ours: &str) -> Result<()> {
    let scripts = scripts(driver);
    let [here, ours] = [&*scripts.to_string_lossy(), ours].map(|text| typed([text]));
    let text = format!(
        r#"#!/bin/sh
here={here} ours={ours} all=$PATH:
case $CROSSTAB_NODE_PARENT:$NODE_OPTIONS in
  :*"$ours"*) ;;
  :*) export NODE_OPTIONS="$ours $NODE_OPTIONS" ;;
esac
exec "$(PATH=${{all##*"$here":}}; command -v node)" "$@"
"#
    );
    let script = scripts.join("node");
    fs::write(&script, text).at(&script)?;
    #[cfg(unix)]
    fs::set_permissions(&script, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .at(&script)?;
    driver.prepend(command, "PATH", &scripts)
}
