//! A test folder of our own that includes the user's build. CTest runs there, so that we can add
//! to the tests' properties, and so that a rerun's logs do not replace those in the build.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::driver::Driver;
use crate::model::{At, Result};

const LOGS: &str = "Testing/Temporary";
/// Where an interrupted run notes how far it came, for `-F`.
const CHECKPOINT: &str = "Testing/Temporary/CTestCheckpoint.txt";
/// The date of a log that was copied from the build, until CTest writes it.
const COPIED: SystemTime = SystemTime::UNIX_EPOCH;
/// The files of the build that bear on which tests run, in what order and for how long.
const SETTINGS: [&str; 5] = [
    "CTestCustom.cmake",
    "CTestCustom.ctest",
    "CTestConfiguration.ini",
    "DartConfiguration.tcl",
    "Testing/Temporary/CTestCostData.txt",
];

/// A property is set by a test's name, so tests that share a name need another way to a folder of
/// their own. Their commands are prefixed with `env`, and `<number>` is replaced in its variables.
const NAMESAKES: &str = r#"
set_property(GLOBAL PROPERTY crosstab_count 0)
function(add_test name)
  get_property(number GLOBAL PROPERTY crosstab_count)
  math(EXPR number "${number} + 1")
  set_property(GLOBAL PROPERTY crosstab_count ${number})
  set(words "")
  list(FIND crosstab_namesakes "${name}" found)
  if(found GREATER -1)
    string(REPLACE "<number>" ${number} words "${crosstab_prefix}")
  endif()
  math(EXPR last "${ARGC} - 1")
  foreach(at RANGE 1 ${last})
    string(APPEND words " \"\${ARGV${at}}\"")
  endforeach()
  cmake_language(EVAL CODE "_add_test(\"\${name}\" ${words})")
endfunction()
"#;

/// An argument of a CMake command that stands for exactly this text.
fn quoted(text: &str) -> String {
    let mut equals = "=".to_owned();
    while format!("{text}]").contains(&format!("]{equals}]")) {
        equals.push('=');
    }
    format!("[{equals}[\n{text}]{equals}]")
}

fn list<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    items.into_iter().map(|item| item.replace(';', "\\;")).collect::<Vec<_>>().join(";")
}

/// The folder's `CTestTestfile.cmake`.
#[derive(Default)]
pub(super) struct Outer {
    before: String,
    after: String,
}

impl Outer {
    pub(super) fn set(&mut self, test: &str, property: &str, values: &[String]) {
        let (test, value) = (quoted(test), quoted(&list(values.iter().map(String::as_str))));
        self.after += &format!("set_tests_properties({test} PROPERTIES {property} {value})\n");
    }

    /// Gives these variables, in which `<number>` is the test's, to all tests of these names.
    pub(super) fn set_for_namesakes(&mut self, names: &[&str], variables: &[String]) {
        let env: &[&str] = if cfg!(windows) { &["cmake", "-E", "env"] } else { &["/usr/bin/env"] };
        let words = env.iter().copied().chain(variables.iter().map(String::as_str));
        let prefix = quoted(&words.map(quoted).collect::<Vec<_>>().join(" "));
        let names = quoted(&list(names.iter().copied()));
        self.before =
            format!("set(crosstab_namesakes {names})\nset(crosstab_prefix {prefix}){NAMESAKES}");
    }

    /// Makes the folder, around the build in `build`. Only the user's own run `may_resume`.
    pub(super) fn write(&self, driver: &Driver, build: &Path, may_resume: bool) -> Result<PathBuf> {
        let Self { before, after } = self;
        let script = format!("{before}subdirs({})\n{after}", quoted(&build.to_string_lossy()));
        let mut folder = driver.scratch.write("CTestTestfile.cmake", &script)?;
        folder.pop();
        fs::create_dir_all(folder.join(LOGS)).at(&folder)?;
        for setting in SETTINGS.into_iter().chain(may_resume.then_some(CHECKPOINT)) {
            let Ok(bytes) = fs::read(build.join(setting)) else { continue };
            let lines = bytes.split_inclusive(|&byte| byte == b'\n');
            let kept = lines.filter(|line| !line.starts_with(b"BuildDirectory:"));
            fs::write(folder.join(setting), kept.collect::<Vec<_>>().concat()).at(&folder)?;
        }
        // A dashboard's run leaves its failures under another name, and the newest list counts.
        if let Some(failed) = newest(build, |name| name.starts_with("LastTestsFailed")) {
            fs::copy(&failed, folder.join(LOGS).join("LastTestsFailed.log")).at(&failed)?;
        }
        let copied = fs::read_dir(folder.join(LOGS)).at(&folder)?.flatten();
        for entry in copied {
            let file = File::options().write(true).open(entry.path());
            file.and_then(|file| file.set_modified(COPIED)).at(&entry.path())?;
        }
        Ok(folder)
    }
}

/// The log that was written last in the test folder `folder`, of those whose names `fit`.
fn newest(folder: &Path, fit: impl Fn(&str) -> bool) -> Option<PathBuf> {
    let logs = fs::read_dir(folder.join(LOGS)).ok()?.flatten();
    let logs = logs.filter(|log| fit(&log.file_name().to_string_lossy()));
    Some(logs.max_by_key(|log| log.metadata().and_then(|it| it.modified()).ok())?.path())
}

/// The log with the tests' output. A dashboard's has a date in its name, and that of an
/// interrupted run keeps a temporary name.
pub(super) fn last_log(folder: &Path) -> PathBuf {
    let starts = ["LastTest.", "LastTest_", "LastDynamicAnalysis_"];
    newest(folder, |name| starts.iter().any(|start| name.starts_with(start))).unwrap_or_default()
}

/// Puts the logs that CTest wrote in `folder` in the build, where it would have written them.
pub(super) fn hand_back_logs(driver: &Driver, folder: &Path, build: &Path) {
    let copy = || {
        fs::create_dir_all(build.join(LOGS))?;
        if !folder.join(CHECKPOINT).exists() {
            let _ = fs::remove_file(build.join(CHECKPOINT));
        }
        for log in fs::read_dir(folder.join(LOGS))?.flatten() {
            if log.metadata()?.is_file() && log.metadata()?.modified()? != COPIED {
                fs::copy(log.path(), build.join(LOGS).join(log.file_name()))?;
            }
        }
        std::io::Result::Ok(())
    };
    if let Err(error) = copy() {
        let cause = format!("CTest's logs cannot be written in {}: {error}", build.display());
        driver.progress.warn(cause, "The ranking does not need them.");
    }
}
