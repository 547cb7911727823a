//! Finds which test runners a command starts, by reading the scripts that it goes through: those
//! of package.json, plain recipes of a Makefile, and shell scripts. What cannot be read is left open.

mod line;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use self::line::{PATH_OPTIONS, called, launched, steps};
use super::others::Other;
use super::table::{is_wrapper, recognise};
use super::{Runner, javascript};
use crate::process::words::{program, typed};

/// Programs that start no tests.
const BYSTANDERS: &str = ": true false echo printf exit set export rm mkdir cp mv cat tee touch \
    rimraf mkdirp del-cli eslint oxlint biome prettier standard semistandard ts-standard snazzy xo \
    jshint jscs tslint stylelint markdownlint eclint evalmd aud publint attw knip tsc vue-tsc tsd \
    flow babel rollup webpack esbuild tsup browserify tap-spec tap-dot tap-min tap-arc tap-nyc \
    tap-diff faucet codecov coveralls ruff flake8 mypy black rubocop shellcheck";
/// Scripts of package.json that start no tests, whatever their programs are.
const CHORES: [&str; 4] = ["lint", "format", "typecheck", "clean"];
const DEEPEST: usize = 16;

/// What a command starts.
#[derive(Default)]
pub(crate) struct Survey {
    /// Each with the folder from which its package is looked up, if that is known.
    pub(crate) supported: Vec<(&'static Runner, Option<PathBuf>)>,
    pub(crate) others: Vec<&'static Other>,
    /// Whether some step might start anything.
    pub(crate) is_open: bool,
    /// The scripts that have been read, each with its folder.
    seen: BTreeSet<(Option<PathBuf>, String)>,
    depth: usize,
}

impl Survey {
    pub(crate) fn of(words: &[String], root: &Path) -> Self {
        let mut survey = Self::default();
        survey.command(words, Some(root));
        survey
    }

    /// Whether one of the scripts that were read holds this text.
    pub(crate) fn mentions(&self, text: &str) -> bool {
        self.seen.iter().any(|(_, script)| script.contains(text))
    }

    fn add(&mut self, other: &'static Other) {
        if self.others.iter().all(|known| known.name != other.name) {
            self.others.push(other);
        }
    }

    /// A text for the shell. No folder means that it is not known.
    fn script(&mut self, text: &str, folder: Option<&Path>) {
        let mut folder = folder.map(Path::to_owned);
        if !self.seen.insert((folder.clone(), text.to_owned())) {
            return;
        }
        self.is_open |= text.contains("$(") || text.contains('`') || self.depth == DEEPEST;
        if self.depth == DEEPEST {
            return;
        }
        self.depth += 1;
        for step in steps(text) {
            match shlex::split(&step.replace("\\\n", "")).as_deref() {
                Some([cd, to]) if cd == "cd" => {
                    // A subshell's change of folder ends with it.
                    let moved = folder.map(|from| from.join(to));
                    folder = moved.filter(|to| to.is_dir() && !text.contains('('));
                }
                Some(words) => self.command(words, folder.as_deref()),
                None => self.is_open = true,
            }
        }
        self.depth -= 1;
    }

    fn command(&mut self, words: &[String], folder: Option<&Path>) {
        let is_assignment = |word: &&String| word.contains('=') && !word.starts_with('-');
        let words = &words[words.iter().take_while(is_assignment).count()..];
        let name = program(words);
        let root = folder.unwrap_or(Path::new(""));
        if words.is_empty() || BYSTANDERS.split_whitespace().any(|it| it == name) {
            return;
        }
        if let Some(runner) = called(words, root) {
            return self.runner(runner, words, folder);
        }
        if let Some(other) = Other::called(words) {
            return self.add(other);
        }
        let is_read = match name {
            _ if let Some(inner) = launched(words, root) => {
                self.command(inner, folder);
                true
            }
            "npm" | "pnpm" | "yarn" | "bun" => self.package_manager(words, folder).is_some(),
            "npm-run-all" | "run-s" | "run-p" => self.run_all(&words[1..], folder).is_some(),
            "node" | "tsx" | "ts-node" => self.node(&words[1..], folder).is_some(),
            "make" | "gmake" => self.make(&words[1..], folder).is_some(),
            "sh" | "bash" => self.shell(&words[1..], folder).is_some(),
            _ => words[0].contains('/') && self.shell(words, folder).is_some(),
        };
        if !is_read {
            self.is_open = true;
            // An unknown launcher may bring a package of its own.
            let later = recognise(words, root).filter(|_| !is_wrapper(words));
            self.supported.extend(later.map(|(runner, _)| (runner, None)));
        }
    }

    fn runner(&mut self, runner: &'static Runner, words: &[String], folder: Option<&Path>) {
        let from = folder.map(|folder| match words[0].rsplit_once('/') {
            Some((programs, _)) => folder.join(programs),
            None => folder.to_owned(),
        });
        self.supported.push((runner, from));
    }

    /// Like each of the readers below, this gives nothing if it cannot tell what is started.
    fn package_manager(&mut self, words: &[String], folder: Option<&Path>) -> Option<()> {
        let is_quiet = |word: &&String| ["-s", "--silent", "--if-present"].contains(&word.as_str());
        let mut rest: Vec<String> = words[1..].iter().filter(|it| !is_quiet(it)).cloned().collect();
        let is_npm = program(words) == "npm";
        match rest.first()?.as_str() {
            "run" | "run-script" => drop(rest.remove(0)),
            "t" | "tst" => rest[0] = "test".into(),
            "test" => {}
            "audit" => return Some(()),
            _ if is_npm => return None,
            _ => {}
        }
        let (name, arguments) = rest.split_first()?;
        // These options choose another package.
        let moves =
            ["-w", "--workspace", "--prefix", "-C", "--dir", "--cwd", "-r", "--filter", "-F"];
        let mut own = arguments.iter().take_while(|word| *word != "--");
        if own.any(|word| word == "--recursive" || moves.iter().any(|it| word.starts_with(it))) {
            return None;
        }
        if self.package_script(name, arguments, folder?).is_none() {
            (!is_npm && name != "test" && !name.starts_with('-')).then_some(())?;
            self.command(&rest, folder);
        }
        Some(())
    }

    fn package_script(&mut self, name: &str, arguments: &[String], folder: &Path) -> Option<()> {
        let (folder, scripts) = javascript::scripts(folder)?;
        let arguments = typed(arguments.iter().map(String::as_str).filter(|word| *word != "--"));
        let main = format!("{} {arguments}", scripts.get(name)?);
        let [before, after] = ["pre", "post"].map(|when| scripts.get(&format!("{when}{name}")));
        let is_chore = CHORES.contains(&name.split(':').next()?);
        let earlier = is_chore.then(|| (self.is_open, self.seen.clone()));
        for text in [before, Some(&main), after].into_iter().flatten() {
            self.script(text, Some(folder));
        }
        if let Some(earlier) = earlier {
            (self.is_open, self.seen) = earlier;
        }
        Some(())
    }

    fn run_all(&mut self, patterns: &[String], folder: Option<&Path>) -> Option<()> {
        let (folder, scripts) = javascript::scripts(folder?)?;
        for pattern in patterns.iter().filter(|word| !word.starts_with('-')) {
            let start = pattern.split_once('*').map(|(start, _)| start);
            let matches =
                |name: &&String| start.map_or(*name == pattern, |it| name.starts_with(it));
            scripts.keys().find(matches)?;
            for name in scripts.keys().filter(matches) {
                self.package_script(name, &[], folder)?;
            }
        }
        Some(())
    }

    fn node(&mut self, arguments: &[String], folder: Option<&Path>) -> Option<()> {
        if let [run, name, rest @ ..] = arguments
            && run == "--run"
        {
            return self.package_script(name, rest, folder?);
        }
        let is_value = |at: usize| at > 0 && PATH_OPTIONS.contains(&&*arguments[at - 1]);
        let at =
            (0..arguments.len()).find(|&at| !arguments[at].starts_with('-') && !is_value(at))?;
        if arguments[at].contains("node_modules/") {
            self.command(&arguments[at..], folder);
            return Some(());
        }
        let path = folder?.join(&arguments[at]);
        let files = [path.clone(), path.with_extension("js"), path.join("index.js")];
        let text = files.iter().find_map(|file| fs::read_to_string(file).ok())?;
        if text.contains("node:test") {
            self.runner(&javascript::NODE_TEST, arguments, folder);
        } else {
            self.add(Other::imported(&text)?);
        }
        (!text.contains("child_process")).then_some(())
    }

    fn shell(&mut self, arguments: &[String], folder: Option<&Path>) -> Option<()> {
        let text = match arguments {
            [option, text, ..] if option == "-c" => text.clone(),
            [file, ..] => {
                let file = folder?.join(file);
                let is_small = file.metadata().ok().filter(|it| it.is_file())?.len() < 1 << 16;
                let text = is_small.then(|| fs::read_to_string(&file).ok())??;
                let first = text.lines().next()?;
                let is_shell = first.starts_with("#!") && first.ends_with("sh");
                (is_shell || file.extension()? == "sh").then_some(text)?
            }
            [] => return None,
        };
        self.script(&text, folder);
        Some(())
    }

    fn make(&mut self, targets: &[String], folder: Option<&Path>) -> Option<()> {
        let text = fs::read_to_string(folder?.join("Makefile")).ok()?.replace("\\\n", " ");
        let is_plain =
            !text.lines().any(|line| line.trim_start_matches('-').starts_with("include"));
        (is_plain && !targets.is_empty() && !folder?.join("GNUmakefile").exists()).then_some(())?;
        for target in targets {
            let heading = format!("{target}:");
            (text.lines().filter(|line| line.starts_with(&heading)).count() == 1).then_some(())?;
            let mut lines = text.lines().skip_while(|line| !line.starts_with(&heading));
            let needed = lines.next()?[heading.len()..].split('#').next()?.trim();
            if !needed.is_empty() {
                self.script(&format!("make {needed}"), folder);
            }
            for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
                match line.strip_prefix('\t') {
                    Some(recipe) => self.script(recipe.trim_start_matches(['@', '-', '+']), folder),
                    None if line.starts_with("if") || line.starts_with("else") => return None,
                    None => break,
                }
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::words::words;

    /// The names of the runners that the command starts, and `?` if it may start more.
    fn started(command: &str, scripts: &str, files: &[(&str, &str)]) -> String {
        let root = tempfile::tempdir().unwrap();
        let package = format!(r#"{{"scripts": {{{}}}}}"#, scripts.replace('\'', "\""));
        for (name, text) in files.iter().chain(&[("package.json", &*package)]) {
            fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            fs::write(root.path().join(name), text).unwrap();
        }
        let survey = Survey::of(&words(command), root.path());
        let supported = survey.supported.iter().map(|(runner, _)| runner.name);
        let names = supported.chain(survey.others.iter().map(|other| other.name));
        Vec::from_iter(names.chain(survey.is_open.then_some("?"))).join(", ")
    }

    #[test]
    fn sees_through_launchers() {
        for (command, expected) in [
            ("npx --yes ava@6 --verbose", "AVA"),
            ("env CI=1 nyc --reporter lcov node_modules/.bin/tape test/jest", "tape"),
            ("node -r ./setup.js node_modules/jasmine/bin/jasmine.js", "Jasmine"),
            ("bundle exec rspec spec/mocha", "RSpec"),
            ("python3 -m behave", "behave"),
            ("python3 -m pytest tape", "pytest"),
            ("php vendor/bin/phpunit", "PHPUnit"),
            ("yarn playwright test", "Playwright"),
            ("bun test", "Bun's test runner"),
            ("sh -c 'dotnet test 2>&1 | tee log; go test ./...'", "go test, dotnet test"),
            ("npx playwright install", "?"),
            ("nyc --silent ./run tape", "?"),
            ("python3 -c 'import os' nose", "?"),
            ("dotenv -- jest", "Jest, ?"),
            ("tox -e pytest", "?"),
        ] {
            assert_eq!(started(command, "", &[]), expected, "{command}");
        }
    }

    #[test]
    fn follows_the_scripts_of_a_package() {
        let files = [
            ("test/index.js", "const test = require('tape');"),
            ("own.js", "import test from 'node:test';"),
            ("web/package.json", r#"{"scripts": {"test": "vitest"}}"#),
        ];
        for (command, scripts, expected) in [
            ("npm test", "'test': 'standard && tape test.js | tap-spec'", "tape"),
            ("npm t", "'pretest': 'npm run -s lint', 'lint': 'odd', 'test': 'node test'", "tape"),
            ("pnpm test", "'test': 'pnpm unit', 'unit': 'c8 uvu; pnpm test'", "uvu"),
            ("yarn test", "'test': 'run-s test:*', 'test:a': 'tap', 'test:b': 'ava'", "tap, AVA"),
            ("npm test", "'pretest': 'mocha', 'test': 'karma start'", "Mocha, Karma"),
            ("npm test", "'test': 'tape a.js', 'posttest': 'node own.js'", "node --test, tape"),
            ("npm test", "'test': 'cd web && npm test'", "Vitest"),
            ("npm run go -- jest", "'go': 'cross-env A=1'", "Jest"),
            ("npm test", "'test': 'tape a.js && node more.js'", "tape, ?"),
            ("npm test", "'test': 'tape $(jest)'", "Jest, tape, ?"),
            ("npm test --workspaces", "'test': 'tape'", "?"),
            ("pnpm -r test", "'test': 'tape'", "?"),
            ("npm test", "'test': 'npm test -- more'", "?"),
            ("npm test", "", "?"),
        ] {
            assert_eq!(started(command, scripts, &files), expected, "{command}: {scripts}");
        }
    }

    #[test]
    fn reads_plain_makefiles_and_shell_scripts() {
        let makefile = "test: lint\n\t@bats t\n\nlint:\n\truff check\nall:\n\t$(RUN)\n\tbats t\n";
        let script = "#!/bin/sh\n# Let's test.\nset -e\nmix \\\n  test\n";
        let files = [("Makefile", makefile), ("bin/test", script)];
        for (command, expected) in [
            ("make test", "Bats"),
            ("make all", "Bats, ?"),
            ("make -C other test", "?"),
            ("bin/test", "ExUnit"),
            ("bin/gone", "?"),
        ] {
            assert_eq!(started(command, "", &files), expected, "{command}");
        }
    }
}
