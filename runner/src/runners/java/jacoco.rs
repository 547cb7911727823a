//! Finds the jar of JaCoCo's agent among what Maven, Gradle or the system has already fetched.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::model::{Result, refuse};
use crate::process::system;

/// Names the jar, wherever it is.
pub(super) const VARIABLE: &str = "CROSSTAB_JACOCO";
const ARTIFACT: &str = "org.jacoco.agent";
/// Earlier ones cannot read records or sealed classes.
const OLDEST: [u32; 3] = [0, 8, 6];

pub(super) const CURE: &str = "Fetch it once with\n\
    mvn dependency:get -Dartifact=org.jacoco:org.jacoco.agent:0.8.13:jar:runtime\n\
    or with Gradle by applying the `jacoco` plugin and running the tests, or install it with \
    `apt-get install libjacoco-java`. Or set CROSSTAB_JACOCO to the path of a jacocoagent.jar.";

/// The newest. `arguments` are the build's, and `variable` reads its environment.
pub(super) fn find(
    arguments: &[String],
    variable: impl Fn(&str) -> Option<OsString>,
    system: &Path,
) -> Result<PathBuf> {
    let path = |name| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(named) = path(VARIABLE) {
        return match system::real(&named) {
            Ok(jar) if jar.is_file() => Ok(jar),
            _ => refuse(format!("{VARIABLE} names {}, which is no file", named.display()), CURE),
        };
    }
    let home = path("HOME").or_else(|| path("USERPROFILE")).unwrap_or_default();
    let options = ["MAVEN_OPTS", "MAVEN_ARGS"]
        .into_iter()
        .filter_map(|name| shlex::split(variable(name)?.to_str()?));
    let named = arguments.iter().cloned().chain(options.flatten());
    let repositories = named
        .filter_map(|word| word.strip_prefix("-Dmaven.repo.local=").map(PathBuf::from))
        .chain(repository_in_settings(&home))
        .chain([home.join(".m2/repository")]);
    let gradle = path("GRADLE_USER_HOME").unwrap_or_else(|| home.join(".gradle"));

    let folders = repositories
        .map(|repository| (repository.join("org/jacoco").join(ARTIFACT), 2))
        .chain([(gradle.join("caches/modules-2/files-2.1/org.jacoco").join(ARTIFACT), 3)])
        .chain([(system.to_owned(), 1)]);
    let files = folders.flat_map(|(folder, depth)| WalkDir::new(folder).max_depth(depth)).flatten();
    let jars = files.filter_map(|entry| {
        Some((version(entry.file_name().to_str()?)?, system::real(entry.path()).ok()?))
    });
    match jars.max() {
        Some((version, jar)) if version >= OLDEST => Ok(jar),
        Some((_, jar)) => refuse(
            format!("measuring Java needs JaCoCo 0.8.6 or later, and {} is older", jar.display()),
            CURE,
        ),
        None => refuse("measuring Java needs JaCoCo's agent, and none was found", CURE),
    }
}

fn repository_in_settings(home: &Path) -> Option<PathBuf> {
    let settings = std::fs::read_to_string(home.join(".m2/settings.xml")).ok()?;
    // The usual file has an example in a comment before the real one.
    let (_, rest) = settings.rsplit_once("<localRepository>")?;
    Some(rest.split_once('<')?.0.trim().replace("${user.home}", home.to_str()?).into())
}

/// The agent is published alone as `-runtime.jar`, and inside the plain jar.
fn version(file: &str) -> Option<[u32; 3]> {
    let version = file.strip_prefix(ARTIFACT)?.strip_prefix('-')?.strip_suffix(".jar")?;
    let mut numbers = version.trim_end_matches("-runtime").split('.').map(|part| part.parse().ok());
    Some([numbers.next()??, numbers.next()??, numbers.next()??])
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::model::Stop;

    #[test]
    fn the_newest_of_all_places_is_taken() {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let arguments = [format!("-Dmaven.repo.local={}/ci", home.display())];
        let found = || {
            let variable = |name: &str| (name == "HOME").then(|| home.clone().into());
            find(&arguments, variable, &home.join("system")).map_err(|stop| match stop {
                Stop::Refused(problem) => problem.to_string(),
                Stop::Interrupted => unreachable!(),
            })
        };
        let add = |folder: &str, version: &str| {
            let jar = home.join(folder).join(format!("{ARTIFACT}-{version}.jar"));
            fs::create_dir_all(home.join(folder)).and_then(|()| fs::write(&jar, "")).unwrap();
            jar
        };
        add(".m2/repository/org/jacoco/org.jacoco.agent/0.8.99", "0.8.99-sources");
        assert!(found().unwrap_err().contains("mvn dependency:get"));
        add("system", "0.8.5");
        assert!(found().unwrap_err().contains("0.8.5.jar is older"));

        let settings = "<localRepository>${user.home}/own</localRepository>";
        fs::write(home.join(".m2/settings.xml"), settings).unwrap();
        for (folder, version) in [
            ("system", "0.8.6"),
            (".m2/repository/org/jacoco/org.jacoco.agent/0.8.9", "0.8.9-runtime"),
            (".gradle/caches/modules-2/files-2.1/org.jacoco/org.jacoco.agent/0.8.10/ab", "0.8.10"),
            ("ci/org/jacoco/org.jacoco.agent/0.8.11", "0.8.11-runtime"),
            ("own/org/jacoco/org.jacoco.agent/0.8.12", "0.8.12-runtime"),
        ] {
            let jar = add(folder, version);
            assert_eq!(found(), Ok(jar));
        }
    }
}
