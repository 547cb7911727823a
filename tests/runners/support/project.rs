//! A scratch copy of a project, and what `crosstab run` says about it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crosstab_analysis::{Dataset, Input, Verdict};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests");

/// A setting that the script provides.
pub(crate) fn setting(name: &str) -> PathBuf {
    std::env::var_os(name)
        .unwrap_or_else(|| {
            panic!("{name} is not set: run this language's scripts/suite-full/50-run-*")
        })
        .into()
}

pub(crate) struct Project {
    scratch: tempfile::TempDir,
    environment: Vec<(&'static str, PathBuf)>,
}

impl Project {
    fn copy(from: &Path) -> Self {
        let project = Self { scratch: tempfile::tempdir().unwrap(), environment: Vec::new() };
        for (name, bytes) in files(from) {
            project.write(name, bytes);
        }
        project
    }

    /// A program with one planted fault, whose coverage was also collected by other means.
    pub(crate) fn planted(language: &str) -> Self {
        Self::copy(format!("{TESTS}/fixtures/tools/{language}/src").as_ref())
    }

    /// Tests that crash, hang, start children and disturb each other.
    pub(crate) fn hazards(language: &str) -> Self {
        Self::copy(format!("{TESTS}/runners/projects/{language}").as_ref())
    }

    /// A project with no files yet.
    pub(crate) fn empty() -> Self {
        let project = Self { scratch: tempfile::tempdir().unwrap(), environment: Vec::new() };
        fs::create_dir(project.path("")).unwrap();
        project
    }

    /// A project with these files, each with its path and its text.
    pub(crate) fn of(files: &[(&str, &str)]) -> Self {
        let project = Self::empty();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub(crate) fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    pub(crate) fn with(mut self, variable: &'static str, value: impl Into<PathBuf>) -> Self {
        self.environment.push((variable, value.into()));
        self
    }

    /// The folder's name has a space, as users' folders do.
    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.scratch.path().join("my project").join(name)
    }

    pub(crate) fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files(&self.path(""))
    }

    /// The files, without the kept run and the caches that Python's runners write.
    pub(crate) fn sources(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let is_cache = |part: &std::ffi::OsStr| {
            [".crosstab", ".pytest_cache", "__pycache__"].iter().any(|it| part == *it)
        };
        self.files().into_iter().filter(|(path, _)| !path.iter().any(is_cache)).collect()
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env("MARKER", self.scratch.path().join("marker"));
        command.env_remove("CI").env_remove("GITHUB_BASE_REF");
        for name in
            ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"]
        {
            command.env(name, "test");
        }
        command.env_remove("CARGO_TARGET_DIR").envs(self.environment.iter().cloned());
        command
    }

    /// Runs a shell command, and returns whether it succeeded and its standard output.
    pub(crate) fn attempt(&self, line: &str) -> (bool, String) {
        let output = self.command("sh").args(["-c", line]).output().unwrap();
        eprintln!("$ {line}\n{}", String::from_utf8_lossy(&output.stderr));
        (output.status.success(), String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub(crate) fn shell(&self, line: &str) {
        assert!(self.attempt(line).0, "{line}");
    }

    fn start(&self, line: &str) -> Child {
        let mut crosstab = self.command(env!("CARGO_BIN_EXE_crosstab"));
        crosstab.args(shlex::split(line).unwrap()).stdin(Stdio::null());
        crosstab.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub(crate) fn crosstab(&self, line: &str) -> Ran<'_> {
        self.finish(line, self.start(line))
    }

    /// Runs a shell line in which `crosstab` is the command under test.
    pub(crate) fn sh(&self, line: &str) -> Ran<'_> {
        let mut shell = self.command("sh");
        let script = format!("crosstab() {{ \"$0\" \"$@\"; }}\n{line}");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_crosstab")]).stdin(Stdio::null());
        self.finish(line, shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// Makes the project a repository, with all its files in one commit.
    pub(crate) fn commit(&self) {
        self.shell("git init -qb main && git add -A && git commit -qm base");
    }

    /// Presses Ctrl-C once a test has created the file `$MARKER` and has then hung for a while.
    pub(crate) fn interrupted(&self, line: &str) -> Ran<'_> {
        let marker = self.scratch.path().join("marker");
        let _ = fs::remove_file(&marker);
        let mut child = self.start(line);
        let id = child.id().to_string();
        std::thread::scope(|scope| {
            while !marker.exists() && child.try_wait().unwrap().is_none() {
                sleep(Duration::from_millis(50));
            }
            scope.spawn(|| {
                sleep(Duration::from_secs(2));
                self.command("sh").args(["-c", "kill -INT $0", &id]).status().unwrap();
            });
            self.finish(line, child)
        })
    }

    /// The lines that the tests have appended to the file `$MARKER` since this was last called.
    pub(crate) fn take_marks(&self) -> Vec<String> {
        let marker = self.scratch.path().join("marker");
        let marks = fs::read_to_string(&marker).unwrap_or_default();
        let _ = fs::remove_file(marker);
        marks.lines().map(String::from).collect()
    }

    fn finish(&self, line: &str, child: Child) -> Ran<'_> {
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        eprintln!("$ crosstab {line}\n{stderr}{stdout}");
        Ran { project: self, status: output.status.code().unwrap(), stdout, stderr }
    }

    /// `crosstab run`, with every element as CSV.
    pub(crate) fn run(&self, line: &str) -> Ran<'_> {
        self.crosstab(&format!("run --all --keep-test-code --format csv {line}"))
    }

    /// Runs `command` bare and then under `crosstab run`. The same tests must fail, and both or
    /// neither must exit with 0. `failing` reads the names of the failing tests, as Crosstab gives
    /// them, from the bare command's standard output and standard error.
    #[track_caller]
    pub(crate) fn agrees_with_bare(
        &self,
        command: &str,
        failing: impl Fn(&str) -> BTreeSet<String>,
    ) -> Ran<'_> {
        let (succeeded, printed) = self.attempt(&format!("{command} 2>&1"));
        eprintln!("{printed}");
        let pack = self.scratch.path().join("differential.xtab");
        let _ = fs::remove_file(&pack);
        let ran = self.run(&format!("-o '{}' -- {command}", pack.display()));
        assert_eq!(ran.status == 0, succeeded, "only one of the two exits with 0: {command}");
        let read =
            |bytes| Dataset::read(vec![Input::from_bytes("run", bytes)], &Default::default());
        let data = fs::read(pack).map(|bytes| read(bytes).unwrap()).unwrap_or_default();
        let failed = data.tests().filter(|test| test.verdict == Verdict::Failed);
        assert_eq!(
            failed.map(|test| test.name).collect::<BTreeSet<_>>(),
            failing(&printed),
            "{command}"
        );
        ran
    }
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file());
    entries
        .map(|entry| {
            (entry.path().strip_prefix(folder).unwrap().to_owned(), fs::read(entry.path()).unwrap())
        })
        .collect()
}

type Row = BTreeMap<String, String>;

/// The rows of a CSV table by `file:line`.
fn rows(table: &str) -> BTreeMap<String, Row> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    reader
        .deserialize()
        .map(Result::unwrap)
        .map(|row: Row| (format!("{}:{}", row["file"], row["line"]), row))
        .collect()
}

fn counts(row: &Row) -> [u32; 4] {
    ["ef", "ep", "nf", "np"].map(|column| row[column].parse().unwrap())
}

pub(crate) struct Ran<'a> {
    project: &'a Project,
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran<'_> {
    #[track_caller]
    pub(crate) fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, status);
        assert!(status != 2 || self.stdout.is_empty(), "a refused run ranks nothing");
        self
    }

    #[track_caller]
    pub(crate) fn says(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "standard error lacks: {text}");
        self
    }

    #[track_caller]
    pub(crate) fn prints(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "standard output lacks: {text}");
        self
    }

    /// The report of `--format json`.
    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// The failing tests in the JSON of `why`, each with its message.
    pub(crate) fn failures(&self) -> BTreeMap<String, String> {
        let answer = self.json();
        let causes = answer["causes"].as_array().unwrap().iter();
        let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
        let tests = causes.flat_map(|cause| cause["tests"].as_array().unwrap());
        tests.map(|test| (text(&test["name"]), text(&test["message"]))).collect()
    }

    /// Each line's `ef`, `ep`, `nf` and `np`.
    pub(crate) fn counts(&self) -> BTreeMap<String, [u32; 4]> {
        rows(&self.stdout).into_iter().map(|(place, row)| (place, counts(&row))).collect()
    }

    /// The numbers of failing and of passing tests that were counted.
    pub(crate) fn totals(&self) -> (u32, u32) {
        let [ef, ep, nf, np] = counts(rows(&self.stdout).values().next().unwrap());
        (ef + nf, ep + np)
    }

    /// The numbers of failing and of passing tests that ran the line whose comment is `mark`.
    #[track_caller]
    pub(crate) fn ran(&self, file: &str, mark: &str) -> (u32, u32) {
        let source = fs::read_to_string(self.project.path(file)).unwrap();
        let marked = |line: &str| {
            ["# ", "// ", "/* "].iter().any(|start| line.contains(&format!("{start}{mark}")))
        };
        let line = source.lines().position(marked).unwrap() + 1;
        let [ef, ep, ..] = rows(&self.stdout).get(&format!("{file}:{line}")).map_or([0; 4], counts);
        (ef, ep)
    }

    /// Checks that the planted line is among the first five of the program, however ties fall,
    /// and that lines have the counts that the ecosystem's own tools gave in the fixture `case`.
    /// `unsteady` lists lines that run once in a process, whose counts depend on how tests are spread.
    #[track_caller]
    pub(crate) fn finds_the_fault(&self, language: &str, case: &str, unsteady: &[&str]) {
        self.exits(1);
        let read = |name: &str| {
            fs::read_to_string(format!("{TESTS}/fixtures/tools/{language}/{name}")).unwrap()
        };
        let (found, expected) = (rows(&self.stdout), rows(&read(&format!("{case}.expected.csv"))));
        for (place, row) in expected.iter().filter(|(place, row)| {
            counts(row)[..2] != [0, 0] && !unsteady.contains(&place.as_str())
        }) {
            assert_eq!(found.get(place).map(counts), Some(counts(row)), "{place}");
        }
        let rank = |row: &Row| row["rank"].parse::<u32>().unwrap();
        let fault = rank(&found[read("fault.txt").lines().next().unwrap()]);
        let read_first =
            found.iter().filter(|(place, row)| !place.contains("test") && rank(row) <= fault);
        assert!(read_first.count() <= 5);
    }
}
