//! Compiles the agent in `plugins/java` with the user's JDK, and loads it into a command's JVMs.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use include_dir::{Dir, File, include_dir};

use super::jacoco;
use crate::driver::Driver;
use crate::model::{At, Result, refuse};
use crate::process::system;
use crate::runners::Call;
use crate::runners::needs::Need;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/plugins/java/src");
const MANIFEST: &str = "Premain-Class: crosstab.Bridge\nCan-Retransform-Classes: true\n";
const JAR: &str = "crosstab.jar";
const NEEDS_JDK: &str =
    "Install a JDK, as with `apt-get install default-jdk-headless`, or point JAVA_HOME to one.";
const SYSTEM_JARS: &str = "/usr/share/java";
/// The part of `JAVA_TOOL_OPTIONS` that is ours, which the agent keeps from a test's children.
const OUR_OPTIONS: &str = "CROSSTAB_JAVA_OPTIONS";

pub(crate) fn is_attached(command: &Command) -> bool {
    command.get_envs().any(|(name, _)| name == OUR_OPTIONS)
}

/// Sets the variables that make every JVM below `command` load the agent.
pub(super) fn attach(driver: &Driver, command: &mut Command, sources: &[String]) -> Result<()> {
    if is_attached(command) {
        return Ok(());
    }
    let home = built(driver, command)?;
    let (jar, home) = (home.join(JAR), home.display());
    // The JVM splits the variable at spaces, except inside quotes.
    let ours = format!("\"-Xbootclasspath/a:{0}\" \"-javaagent:{0}={home}\"", jar.display());
    let mut options = driver.variable(command, "JAVA_TOOL_OPTIONS").unwrap_or_default();
    options.push(if options.is_empty() { "" } else { " " });
    options.push(&ours);
    let list = driver.scratch.write("sources", &sources.join("\n"))?;
    command
        .env("JAVA_TOOL_OPTIONS", options)
        .env(OUR_OPTIONS, ours)
        .env("CROSSTAB_JAVA_SOURCES", list);
    Ok(())
}

/// The folder of the compiled agent. Compiling takes as long as a small project's tests, so it is
/// kept in the user's cache, or for this run alone if there is none.
fn built(driver: &Driver, command: &Command) -> Result<PathBuf> {
    let variable = |name: &str| driver.variable(command, name);
    let arguments: Vec<_> = command.get_args().map(|word| word.to_string_lossy().into()).collect();
    let jacoco = jacoco::find(&arguments, variable, Path::new(SYSTEM_JARS))?;
    let mut identity = md5::Context::new();
    identity.consume(fs::read(&jacoco).at(&jacoco)?);
    FILES.files().for_each(|file| identity.consume(file.contents()));

    let absolute = |name| variable(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = absolute("XDG_CACHE_HOME")
        .or_else(|| absolute("LOCALAPPDATA"))
        .or_else(|| Some(absolute("HOME")?.join(".cache")))
        .map(|cache| cache.join("crosstab/java-agent"));
    let name = format!("{:x}", identity.finalize());
    if let Some(kept) = cache.iter().map(|cache| cache.join(&name)).find(|kept| is_whole(kept)) {
        return Ok(kept);
    }
    let draft = cache.as_ref().and_then(|cache| {
        fs::create_dir_all(cache).and_then(|()| tempfile::tempdir_in(cache)).ok()
    });
    let Some(draft) = draft else {
        let folder = driver.scratch.folder()?;
        return compile(driver, variable("JAVA_HOME"), &jacoco, &folder).map(|()| folder);
    };
    compile(driver, variable("JAVA_HOME"), &jacoco, draft.path())?;
    let kept = draft.path().with_file_name(name);
    // Another run may have got there first. What a cleaner of caches has half removed goes.
    if !is_whole(&kept) {
        let _ = fs::remove_dir_all(&kept);
        fs::rename(draft.path(), &kept)
            .or_else(|error| if is_whole(&kept) { Ok(()) } else { Err(error) })
            .at(&kept)?;
    }
    Ok(kept)
}

/// What [`built`] needs: a JDK, and JaCoCo's agent.
pub(super) fn needs(driver: &Driver, call: &Call) -> Vec<Need> {
    let variable = |name: &str| driver.variable(&Command::new(""), name);
    let mut javac = jdk_tool(variable("JAVA_HOME").as_ref(), "javac");
    let jacoco = jacoco::find(&call.arguments, variable, Path::new(SYSTEM_JARS));
    vec![
        driver.tool("javac", javac.arg("-version"), [0, 0], NEEDS_JDK),
        jacoco.map_or_else(Need::refused, |jar| Need::met(format!("JaCoCo: {}", jar.display()))),
    ]
}

fn jdk_tool(jdk: Option<&OsString>, name: &str) -> Command {
    let own = jdk.and_then(|jdk| system::program_at(&Path::new(jdk).join("bin").join(name)));
    let mut tool = Command::new(own.unwrap_or_else(|| name.into()));
    tool.env_remove("JAVA_TOOL_OPTIONS");
    tool
}

fn is_whole(folder: &Path) -> bool {
    [JAR, "init.gradle", "classes/crosstab/Agent.class"]
        .iter()
        .all(|file| folder.join(file).is_file())
}

fn compile(driver: &Driver, jdk: Option<OsString>, jacoco: &Path, home: &Path) -> Result<()> {
    let classes = home.join("classes");
    fs::create_dir(&classes).at(&classes)?;
    let tool = |name: &str, folder: &Path| {
        let mut tool = jdk_tool(jdk.as_ref(), name);
        tool.current_dir(folder);
        tool
    };
    driver.ask(tool("javac", home).arg("-version"), NEEDS_JDK)?;
    driver.ask(tool("jar", &classes).arg("xf").arg(jacoco), jacoco::CURE)?;
    if classes.join("jacocoagent.jar").is_file() {
        driver.ask(tool("jar", &classes).args(["xf", "jacocoagent.jar"]), jacoco::CURE)?;
    }

    // Each release of the agent has JaCoCo's core and ASM under a package name of its own.
    let packages =
        fs::read_dir(classes.join("org/jacoco/agent/rt")).into_iter().flatten().flatten();
    let Some(package) = packages.into_iter().find(|entry| entry.path().join("asm").is_dir()) else {
        return refuse(format!("{} is not JaCoCo's agent", jacoco.display()), jacoco::CURE);
    };
    let package = format!("org.jacoco.agent.rt.{}", package.file_name().to_string_lossy());
    fs::write(home.join("manifest"), MANIFEST).at(home)?;
    for file in FILES.files() {
        let text = String::from_utf8_lossy(file.contents())
            .replace("import org.jacoco.core.", &format!("import {package}.core."))
            .replace("import org.objectweb.asm.", &format!("import {package}.asm."));
        fs::write(home.join(file.path()), text).at(home)?;
    }
    // The tests may run on an older JVM than this JDK's.
    let options = "-source 8 -target 8 -Xlint:-options -proc:none -cp classes -d classes";
    let java =
        FILES.files().map(File::path).filter(|path| path.extension() == Some("java".as_ref()));
    let other = format!(
        "Crosstab's agent does not fit {}. Set {} to another version's jar.",
        jacoco.display(),
        jacoco::VARIABLE
    );
    driver.ask(tool("javac", home).args(options.split(' ')).args(java), &other)?;
    let (manifest, jar) = (Path::new("..").join("manifest"), Path::new("..").join(JAR));
    let bridge =
        ["crosstab/Bridge.class", "crosstab/Bridge$Target.class", "crosstab/Bridge$Call.class"];
    driver.ask(tool("jar", &classes).arg("cfm").args([jar, manifest]).args(bridge), NEEDS_JDK)?;
    Ok(())
}
