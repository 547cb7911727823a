//! JUnit and TestNG under Maven and Gradle.
//!
//! The user's command runs as it is. `JAVA_TOOL_OPTIONS` loads an agent of ours into each JVM that
//! it starts, so a project's `argLine`, forks and modules need no care here.

mod agent;
mod jacoco;
mod rerun;
mod sources;
mod statements;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crosstab_analysis::Problem;
use crosstab_analysis::values::Target;

pub(super) use self::agent::is_attached;
use self::sources::{GRADLE_FILES, has_any, sources};
use crate::driver::Driver;
use crate::model::{Plan, Result, Round, Stop, Suite, refuse};
use crate::process::words::{command, program, typed};
use crate::protocol::Session;
use crate::runners::{Attach, Runner};

pub(crate) const MAVEN: Runner = Runner {
    name: "Maven",
    language: "Java",
    example: "mvn test",
    recognise: |words, _| matches!(program(words), "mvn" | "mvnw").then_some(1),
    detect: |root| root.join("pom.xml").is_file().then(|| usual_command(root, "mvn")),
    build: |driver, head, arguments| Build::boxed(Tool::Maven, driver, head, arguments),
    attach: Attach::Environment(attach_in_a_java_project),
    traces: false,
    needs: agent::needs,
    install: &[("mvn", "Install Maven, as with `apt-get install maven`, or use ./mvnw.")],
};

pub(crate) const GRADLE: Runner = Runner {
    name: "Gradle",
    language: "Java",
    example: "./gradlew test",
    recognise: |words, _| matches!(program(words), "gradle" | "gradlew").then_some(1),
    detect: |root| has_any(root, &GRADLE_FILES).then(|| usual_command(root, "gradle")),
    build: |driver, head, arguments| Build::boxed(Tool::Gradle, driver, head, arguments),
    attach: Attach::Environment(attach_in_a_java_project),
    traces: false,
    needs: agent::needs,
    install: &[("gradle", "Install Gradle, or use the project's ./gradlew.")],
};

/// The project's wrapper script has the version that it was written for.
fn usual_command(root: &Path, program: &str) -> String {
    let wrapper = format!("{program}w");
    if root.join(&wrapper).is_file() {
        format!("./{wrapper} test")
    } else {
        format!("{program} test")
    }
}

/// A wrapper may well be running tests in another language, so it does not stop for lack of a JDK
/// or of JaCoCo.
fn attach_in_a_java_project(driver: &Driver, command: &mut Command) -> Result<()> {
    let sources = sources(&driver.root);
    if sources.is_empty() {
        return Ok(());
    }
    match agent::attach(driver, command, &sources) {
        Err(Stop::Refused(Problem { cause, cure, .. })) => {
            driver.progress.note_once(format!("any Java tests will not be seen: {cause}. {cure}"));
            Ok(())
        }
        other => other,
    }
}

#[derive(Clone, Copy)]
enum Tool {
    Maven,
    Gradle,
}

struct Build<'a> {
    tool: Tool,
    driver: &'a Driver,
    head: Vec<String>,
    arguments: Vec<String>,
}

impl<'a> Build<'a> {
    fn boxed(
        tool: Tool,
        driver: &'a Driver,
        head: &[String],
        arguments: &[String],
    ) -> Result<Box<dyn Suite + 'a>> {
        if driver.settings.jobs.is_some() {
            driver.progress.note_once(
                "--jobs has no effect here. Set Surefire's forkCount or Gradle's maxParallelForks."
                    .into(),
            );
        }
        Ok(Box::new(Self { tool, driver, head: head.to_vec(), arguments: arguments.to_vec() }))
    }
}

impl Suite for Build<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let mut build = command(&[&self.head[..], &self.arguments].concat());
        agent::attach(self.driver, &mut build, &sources(&self.driver.root))?;
        let runner = match self.tool {
            Tool::Maven => MAVEN.name,
            Tool::Gradle => GRADLE.name,
        };
        let patience = Duration::from_secs(10);
        let session = Session { patience, has_java: true, ..Session::new(runner, plan) };
        session.run(self.driver, &mut build)
    }

    fn record(&self, plan: &Plan) -> Result<Round> {
        if plan.inspection.targets.is_empty() {
            return refuse(
                "there is no method to record",
                "Name one, as in `crosstab inspect Cart.add`.",
            );
        }
        let mut plan = plan.clone();
        let of_target = |target: &Target| {
            let text = std::fs::read(self.driver.root.join(&target.file)).unwrap_or_default();
            statements::of(
                &target.file,
                &String::from_utf8_lossy(&text),
                target.first..=target.last,
            )
        };
        plan.inspection.statements = plan.inspection.targets.iter().map(of_target).collect();
        self.driver.progress.announce_recording(&plan);
        self.run(&plan)
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let arguments = match self.tool {
            Tool::Maven => rerun::maven(&self.arguments, names),
            Tool::Gradle => {
                let is_top = has_any(&self.driver.root, &GRADLE_FILES[..2]);
                rerun::gradle(&self.arguments, names, is_top)
            }
        };
        typed(self.head.iter().chain(&arguments).map(String::as_str))
    }

    fn coverage_cure(&self) -> String {
        "Run crosstab in the folder that holds the sources, and compile them with line numbers \
         and source names, which `-g:none` leaves out."
            .to_owned()
    }
}

#[cfg(test)]
mod tests {
    use crate::runners::detect;

    #[test]
    fn a_project_s_own_wrapper_is_preferred() {
        for (files, command) in [
            (&["pom.xml"][..], "mvn test"),
            (&["pom.xml", "mvnw"], "./mvnw test"),
            (&["build.gradle"], "gradle test"),
            (&["settings.gradle.kts", "gradlew"], "./gradlew test"),
        ] {
            let root = tempfile::tempdir().unwrap();
            files.iter().for_each(|file| std::fs::write(root.path().join(file), "").unwrap());
            assert_eq!(detect(root.path())[0].1, command);
        }
    }
}
