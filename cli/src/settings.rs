//! A project's command and options: from `crosstab.toml`, or as the last run had them.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crosstab_analysis::write::plain;
use crosstab_analysis::{Input, Kind, Problem};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::pipeline::Options;
use crate::suite::SuiteArgs;
use crate::{files, git, terminal};

pub(crate) const FILE: &str = "crosstab.toml";

/// Each field stands for the flag of its name.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Settings {
    #[serde(deserialize_with = "words")]
    pub(crate) command: Vec<String>,
    list: Option<String>,
    each: Option<String>,
    elf: Vec<PathBuf>,
    jobs: Option<NonZeroUsize>,
    #[serde(deserialize_with = "seconds")]
    timeout: Option<f64>,
    retries: Option<u32>,
    once: bool,
    values: Option<bool>,
    trace: bool,
    compiler_tools: bool,
    method: Option<String>,
    by: Option<Kind>,
    top: Option<NonZeroUsize>,
    source: Option<PathBuf>,
    include: Vec<String>,
    exclude: Vec<String>,
    keep_test_code: bool,
    stack_frames: bool,
    ignore: Vec<String>,
    since: Option<String>,
    pub(crate) build: Option<String>,
}

/// A list of words, or a line as a shell would take it.
fn words<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a command is a string, or a list of strings")]
    enum Command {
        Line(String),
        Words(Vec<String>),
    }
    let line = match Command::deserialize(value)? {
        Command::Words(words) => return Ok(words),
        Command::Line(line) => line.trim().to_owned(),
    };
    let words = shlex::split(&line).ok_or_else(|| Error::custom("a quote is not closed"))?;
    let sets_variable = words.first().is_some_and(|first| first.contains('='));
    let needs_shell = sets_variable || line.contains(|c| "|&;<>()$`*?~\n".contains(c));
    Ok(if needs_shell { vec!["sh".into(), "-ec".into(), line] } else { words })
}

fn seconds<'de, D: Deserializer<'de>>(value: D) -> Result<Option<f64>, D::Error> {
    let seconds = Option::<f64>::deserialize(value)?;
    let checked = seconds.map(|seconds| crate::suite::seconds(&seconds.to_string()));
    checked.transpose().map(|_| seconds).map_err(Error::custom)
}

/// A `crosstab.toml`, or its absence.
#[derive(Default)]
pub(crate) struct ProjectSettings {
    /// The file's folder, from the current one.
    pub(crate) folder: PathBuf,
    /// The way back down to the current folder.
    below: PathBuf,
    pub(crate) settings: Settings,
}

impl ProjectSettings {
    /// Reads the nearest file from the current folder up to the root of its repository.
    pub(crate) fn load() -> Result<Self, Problem> {
        let here = Path::new(".");
        let here = here.canonicalize().map_err(|error| files::unreadable(here, error))?;
        let top = git::project_root(&here).unwrap_or(&here);
        let mut folders = here.ancestors().take_while(|folder| folder.starts_with(top));
        let Some(found) = folders.find(|folder| folder.join(FILE).exists()) else {
            return Ok(Self { folder: ".".into(), ..Self::default() });
        };
        let path = files::relative(&found.join(FILE), &here);
        let bytes = std::fs::read(&path).map_err(|error| files::unreadable(&path, error))?;
        let settings =
            Input::from_bytes(FILE, bytes).decoded().and_then(|text| Settings::parse(&text));
        let mut settings = settings.map_err(|problem| problem.in_file(files::slashed(&path)))?;
        let folder = if found == here { ".".into() } else { files::relative(found, &here) };
        settings.source = settings.source.map(|source| folder.join(source));
        Ok(Self { folder, below: files::relative(&here, found), settings })
    }

    /// Says so if the file has a command, which is about to run.
    pub(crate) fn announce(&self) {
        if let Some(command) = self.settings.typed_command() {
            let path = files::slashed(&files::tidy(&self.folder.join(FILE)));
            terminal::say(&format!("Running the command in {path}: {}", plain(&command)));
        }
    }

    /// Gives the arguments whatever they leave open. If the command is among that, the tests run in
    /// the file's folder.
    pub(crate) fn fill(&self, suite: &mut SuiteArgs, options: &mut Options) {
        let mut settings = self.settings.clone();
        if !suite.names_a_command() && settings.names_a_command() {
            options.project = Some(self.folder.clone());
        }
        if options.project.as_ref() != Some(&self.folder) {
            let globs = settings.include.iter_mut().chain(&mut settings.exclude);
            globs.for_each(|glob| *glob = seen_from(&self.below, glob));
        }
        settings.fill(suite, options);
    }
}

/// A glob that starts at the root, for files that are named from `folder`. A glob may start at any
/// folder of a name, so it is enough to drop the folders that the two share.
fn seen_from(folder: &Path, glob: &str) -> String {
    let mut rest = glob.trim_start_matches("./");
    for part in folder {
        match rest.split_once('/') {
            Some((first, below)) if part == first && !below.is_empty() => rest = below,
            _ => break,
        }
    }
    rest.into()
}

impl Settings {
    fn parse(text: &str) -> Result<Self, Problem> {
        const CURE: &str = "Each setting has the name of its flag, as in `timeout = 30` or `exclude = [\"vendor\"]`.";
        let settings: Self = toml::from_str(text).map_err(|error| {
            let mut problem = Problem::new(error.message().trim(), CURE);
            let before = error.span().and_then(|span| text.get(..span.start));
            problem.line = before.map(|before| before.matches('\n').count() as u64 + 1);
            problem
        })?;
        let cause = match &settings {
            it if it.list.is_some() != it.each.is_some() => "`list` and `each` go together",
            it if it.list.is_some() && !it.command.is_empty() => "it has both `command` and `list`",
            it if !it.elf.is_empty() && it.command.is_empty() => "`elf` needs a `command`",
            it if it.once && it.retries > Some(0) => "it has both `once` and `retries`",
            _ => return Ok(settings),
        };
        Err(Problem::new(cause, "Add the missing setting, or remove one of the two."))
    }

    /// What is remembered of a run: its command, and the options that describe the project. Those
    /// that only choose a view are not.
    pub(crate) fn remembered(suite: &SuiteArgs, options: &Options) -> Self {
        Self {
            command: suite.command.clone(),
            list: suite.list.clone(),
            each: suite.each.clone(),
            elf: suite.elf.clone(),
            jobs: suite.jobs,
            timeout: suite.timeout.map(|limit| limit.as_secs_f64()),
            retries: suite.retries,
            once: suite.once,
            compiler_tools: suite.compiler_tools,
            source: options.source.clone(),
            include: options.include.clone(),
            exclude: options.exclude.clone(),
            keep_test_code: options.keep_test_code,
            ..Self::default()
        }
    }

    pub(crate) fn names_a_command(&self) -> bool {
        !self.command.is_empty() || self.list.is_some()
    }

    /// The same options, with the command of `other`.
    pub(crate) fn with_command_of(self, other: &Self) -> Self {
        let Self { command, list, each, elf, .. } = other.clone();
        Self { command, list, each, elf, ..self }
    }

    /// Gives the arguments whatever they leave open. Lists of globs and patterns add up.
    pub(crate) fn fill(self, suite: &mut SuiteArgs, options: &mut Options) {
        if !suite.names_a_command() {
            (suite.command, suite.list, suite.each) = (self.command, self.list, self.each);
            suite.elf = self.elf;
        }
        suite.jobs = suite.jobs.or(self.jobs);
        suite.timeout = suite.timeout.or(self.timeout.map(Duration::from_secs_f64));
        if !suite.once && suite.retries.is_none() {
            (suite.once, suite.retries) = (self.once, self.retries);
        }
        suite.trace |= self.trace;
        suite.compiler_tools |= self.compiler_tools;
        options.method = options.method.take().or(self.method);
        options.values = options.values.or(self.values);
        options.by = options.by.or(self.by);
        options.top = options.top.or(self.top);
        options.source = options.source.take().or(self.source);
        options.keep_test_code |= self.keep_test_code;
        options.stack_frames |= self.stack_frames;
        options.change.default_to(self.since);
        for (all, more) in [
            (&mut options.include, self.include),
            (&mut options.exclude, self.exclude),
            (&mut options.verdicts.ignore, self.ignore),
        ] {
            let new = Vec::from_iter(more.into_iter().filter(|one| !all.contains(one)));
            all.extend(new);
        }
    }

    /// The test command as it would be typed, unless it is to be worked out.
    pub(crate) fn typed_command(&self) -> Option<String> {
        let options = [("--list", &self.list), ("--each", &self.each)];
        let options = options.into_iter().filter_map(|(name, to)| Some([name, to.as_deref()?]));
        let words = options.flatten().chain(self.command.iter().map(String::as_str));
        shlex::try_join(words).ok().filter(|line| !line.is_empty())
    }

    /// The options as they would be typed.
    pub(crate) fn typed_options(&self) -> String {
        use serde_json::Value;
        let fields = serde_json::json!(self.clone().with_command_of(&Self::default()));
        let mut words = Vec::new();
        for (name, value) in fields.as_object().into_iter().flatten() {
            for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                words.extend(match value {
                    Value::Bool(true) => vec![format!("--{name}")],
                    Value::String(text) => vec![format!("--{name}"), text.clone()],
                    Value::Number(number) => {
                        vec![format!("--{name}"), number.as_f64().unwrap_or_default().to_string()]
                    }
                    _ => Vec::new(),
                });
            }
        }
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gets_a_shell_only_if_it_needs_one() {
        let command = |line: &str| Settings::parse(&format!("command = {line}")).unwrap().command;
        assert_eq!(command(r#""pytest -k 'a or b'""#), ["pytest", "-k", "a or b"]);
        assert_eq!(command(r#"["pytest", "$HOME"]"#), ["pytest", "$HOME"]);
        assert_eq!(command(r#""A=1 pytest""#), ["sh", "-ec", "A=1 pytest"]);
        assert_eq!(command(r#""make && ctest""#), ["sh", "-ec", "make && ctest"]);
    }

    #[test]
    fn a_glob_of_the_root_fits_names_from_a_folder_below() {
        let seen = |glob| seen_from(Path::new("packages/app"), glob);
        assert_eq!(
            ["packages/app/gen/*", "./packages/fees", "*.c"].map(seen),
            ["gen/*", "fees", "*.c"]
        );
    }
}
