//! A home folder and a temporary folder for a seal that cannot overlay the real ones.
//!
//! The new home links to all that the real one has. So settings, toolchains and downloaded packages
//! can be read, and new files can be written beside them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use crosstab_runner::link;

use super::daemons::with_options;

/// The folders of a home in which programs make folders of their own, each after the one above it.
const OPEN: [&str; 8] = [
    ".cache",
    ".config",
    ".local",
    ".local/share",
    ".local/state",
    ".npm",
    "Library",
    "Library/Caches",
];
/// The variables that move some of those.
const MOVED: [&str; 4] = ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];

/// Makes `own` a folder of links to the entries of `real`. Folders down to `depth` are made, not linked.
fn mirror(real: &Path, own: &Path, depth: usize) -> io::Result<()> {
    if own.is_symlink() {
        fs::remove_file(own)?;
    }
    fs::create_dir_all(own)?;
    for entry in fs::read_dir(real).into_iter().flatten().flatten() {
        let (from, to) = (entry.path(), own.join(entry.file_name()));
        match entry.file_type()? {
            kind if kind.is_dir() && depth > 0 => mirror(&from, &to, depth - 1)?,
            // Gradle's wrapper opens its lock for writing.
            _ if from.extension().is_some_and(|end| end == "lck") => {}
            _ => link(&from, &to)?,
        }
    }
    Ok(())
}

/// Makes the folders in `scratch`, and returns the variables that lead tools to them.
pub(super) fn stand_in(root: &Path, scratch: &Path) -> io::Result<Vec<(String, OsString)>> {
    let [home, temporary] = ["home", "tmp"].map(|name| scratch.join(name));
    let real = env::home_dir().unwrap_or_else(|| scratch.join("no-home"));
    let real_or = |name: &str, usual: &str| env::var_os(name).map_or(real.join(usual), Into::into);
    fs::create_dir(&temporary)?;
    mirror(&real, &home, 0)?;
    for folder in OPEN.into_iter().filter(|folder| real.join(folder).is_dir()) {
        mirror(&real.join(folder), &home.join(folder), 0)?;
    }
    let java =
        format!("\"-Duser.home={}\" \"-Djava.io.tmpdir={}\"", home.display(), temporary.display());
    let mut paths = vec![
        ("HOME", home),
        ("TMPDIR", temporary),
        // These are only read. Under other paths, all that depends on them would be built again.
        ("CARGO_HOME", real_or("CARGO_HOME", ".cargo")),
        ("RUSTUP_HOME", real_or("RUSTUP_HOME", ".rustup")),
        // These must be written.
        ("UV_CACHE_DIR", scratch.join("uv")),
        ("CCACHE_DIR", scratch.join("ccache")),
    ];
    for (name, real) in MOVED.into_iter().filter_map(|name| Some((name, env::var_os(name)?))) {
        mirror(real.as_ref(), &scratch.join(name), 0)?;
        paths.push((name, scratch.join(name)));
    }
    paths.extend(gradle(&real_or("GRADLE_USER_HOME", ".gradle"), &scratch.join("gradle"))?);
    paths.extend(go(root, &scratch.join("go"))?);
    let paths = paths.into_iter().map(|(name, path)| (name.into(), path.into()));
    Ok(paths.chain([with_options("JAVA_TOOL_OPTIONS", &java)]).collect())
}

/// Gradle locks all that it uses, but it can take dependencies from a second cache that it only reads.
fn gradle(real: &Path, own: &Path) -> io::Result<Vec<(&'static str, PathBuf)>> {
    mirror(&real.join("wrapper"), &own.join("wrapper"), 3)?;
    let settings = ["gradle.properties", "init.gradle", "init.gradle.kts", "init.d", "jdks"];
    for name in settings.into_iter().filter(|name| real.join(name).exists()) {
        link(&real.join(name), &own.join(name))?;
    }
    let cache = Some(real.join("caches")).filter(|cache| cache.join("modules-2").is_dir());
    let cache = cache.map(|cache| ("GRADLE_RO_DEP_CACHE", cache));
    Ok([("GRADLE_USER_HOME", own.into())].into_iter().chain(cache).collect())
}

/// With an empty cache, Go would first compile its whole standard library.
fn go(root: &Path, own: &Path) -> io::Result<Vec<(&'static str, PathBuf)>> {
    let mut paths = vec![("GOCACHE", own.to_owned())];
    let is_go = |folder: &Path| ["go.mod", "go.work"].iter().any(|it| folder.join(it).exists());
    if root.ancestors().any(is_go)
        && let Ok(asked) = Command::new("go").args(["env", "GOCACHE", "GOMODCACHE"]).output()
        && let [cache, modules] = Vec::from_iter(String::from_utf8_lossy(&asked.stdout).lines())[..]
    {
        mirror(cache.as_ref(), own, 1)?;
        // Go notes there when it last trimmed the cache, and fails if it cannot.
        let _ = fs::remove_file(own.join("trim.txt"));
        let _ = fs::copy(Path::new(cache).join("trim.txt"), own.join("trim.txt"));
        paths.push(("GOMODCACHE", modules.into()));
    }
    Ok(paths)
}
