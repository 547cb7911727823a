//! What the editor is shown, and what its requests do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crosstab_analysis::Problem;
use crosstab_analysis::change::Fate;
use crosstab_analysis::write::plain;
use lsp_server::{Message, Notification};
use serde_json::{Value, json};

use super::documents::{self, Documents, path_of};
use super::marks::{Mark, place_of};
use super::project::{Present, Project};
use super::rerun::Rerun;
use super::words;
use crate::advice::reworded;

const CLEAR: &str = "crosstab.clear";
const RESTORE: &str = "crosstab.restore";
const RUN: &str = "crosstab.run";
pub(super) const COMMANDS: [&str; 3] = [CLEAR, RESTORE, RUN];

// The protocol's levels, of diagnostics and of messages alike.
const ERROR: u8 = 1;
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;
const HINT: u8 = 4;

/// How many failing tests are given as a mark's related places.
const RELATED: usize = 10;

/// A mark where it is now.
struct Shown {
    root: PathBuf,
    /// Its index among the marks of that project's run.
    index: usize,
    fate: Fate,
    diagnostic: Value,
}

#[derive(Default)]
pub(super) struct Server {
    /// What is yet to be sent.
    pub(super) outbox: Vec<Message>,
    takes_markdown: bool,
    documents: Documents,
    /// The editor's folders, and every folder above them or above an open file. Any may get a run.
    projects: BTreeMap<PathBuf, Project>,
    /// The marks in each file.
    shown: BTreeMap<PathBuf, Vec<Shown>>,
    /// The diagnostics that the editor has, by their files' addresses.
    published: BTreeMap<String, Vec<Value>>,
    is_stale: bool,
}

fn line_of(position: &Value) -> Option<u64> {
    position["line"].as_u64()?.checked_add(1)
}

impl Server {
    /// `parameters` are those of `initialize`.
    pub(super) fn new(parameters: &Value) -> Self {
        let formats =
            parameters["capabilities"]["textDocument"]["hover"]["contentFormat"].as_array();
        let takes_markdown = formats.is_some_and(|all| all.contains(&"markdown".into()));
        let mut server = Self { takes_markdown, ..Self::default() };
        let folders = parameters["workspaceFolders"].as_array().into_iter().flatten();
        for uri in folders.map(|folder| &folder["uri"]).chain([&parameters["rootUri"]]) {
            server.documents.learn(uri).inspect(|folder| server.look_in_and_above(folder));
        }
        server
    }

    fn look_in_and_above(&mut self, folder: &Path) {
        for root in folder.ancestors() {
            self.projects.entry(root.into()).or_default();
        }
        self.look_again();
    }

    fn send(&mut self, method: &str, parameters: Value) {
        self.outbox.push(Notification::new(method.into(), parameters).into());
    }

    fn tell(&mut self, level: u8, text: &str) {
        let message = format!("Crosstab: {text}");
        self.send("window/showMessage", json!({ "type": level, "message": message }));
    }

    /// Takes in a notification. Those that it does not know mean nothing to it.
    pub(super) fn hear(&mut self, method: &str, parameters: &Value) {
        let document = &parameters["textDocument"];
        let text = match method {
            "textDocument/didOpen" => document["text"].as_str(),
            "textDocument/didChange" => {
                let last = parameters["contentChanges"].as_array().and_then(|all| all.last());
                last.and_then(|change| change["text"].as_str())
            }
            "textDocument/didClose" => None,
            _ => return,
        };
        let Some(path) = self.documents.learn(&document["uri"]) else { return };
        if method == "textDocument/didOpen" {
            path.parent().inspect(|folder| self.look_in_and_above(folder));
            // An editor may have dropped what it was told while the file was closed.
            self.published.get_mut(&self.documents.uri(&path)).into_iter().for_each(Vec::clear);
        }
        let mut runs = self.projects.values().filter_map(|project| project.run.as_ref());
        self.is_stale |= runs.any(|run| run.concerns(&path));
        self.documents.set(path, text);
    }

    /// Takes in the runs that have ended since the last look.
    pub(super) fn look_again(&mut self) {
        let mut news = Vec::new();
        for (root, project) in &mut self.projects {
            let outcome = project.rerun.as_mut().and_then(Rerun::outcome);
            project.rerun.take_if(|_| outcome.is_some());
            news.extend(outcome.map(|outcome| match outcome {
                Ok(summary) => (INFORMATION, summary),
                Err(error) => (ERROR, format!("the tests could not be run: {error}")),
            }));
            let refreshed = project.refresh(root);
            self.is_stale |= refreshed != Ok(false);
            let placed = |problem| reworded(&problem).in_file(root.to_string_lossy()).to_string();
            news.extend(refreshed.err().map(|problem| (WARNING, placed(problem))));
        }
        news.into_iter().for_each(|(level, text)| self.tell(level, &text));
    }

    /// Places the marks anew if anything has changed, and sends the diagnostics that differ.
    pub(super) fn publish(&mut self) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        self.shown = self.place();
        let diagnostics = |all: &[Shown]| all.iter().map(|one| one.diagnostic.clone()).collect();
        let now = self.shown.iter().map(|(path, all)| (self.documents.uri(path), diagnostics(all)));
        let now: BTreeMap<String, Vec<Value>> = now.collect();
        let before = std::mem::replace(&mut self.published, now.clone());
        for uri in BTreeSet::from_iter(before.keys().chain(now.keys())) {
            if before.get(uri) != now.get(uri) {
                let diagnostics = now.get(uri).map_or(&[][..], Vec::as_slice);
                let parameters = json!({ "uri": uri, "diagnostics": diagnostics });
                self.send("textDocument/publishDiagnostics", parameters);
            }
        }
    }

    fn place(&self) -> BTreeMap<PathBuf, Vec<Shown>> {
        let mut shown: BTreeMap<PathBuf, Vec<Shown>> = BTreeMap::new();
        for (root, project) in &self.projects {
            let Some(run) = &project.run else { continue };
            let files = run.files(&self.documents);
            for (index, mark) in run.marks.iter().enumerate() {
                let Some(file) = files.get(&*mark.place.0) else { continue };
                let Some(fate) = file.follow(mark.place.1) else { continue };
                let diagnostic = json!({
                    "range": documents::range(&file.text, fate.line),
                    "severity": match (fate.is_edited, mark.is_first) {
                        (true, _) => HINT,
                        (false, true) => WARNING,
                        (false, false) => INFORMATION,
                    },
                    "source": "crosstab",
                    "message": words::diagnostic(mark, fate.is_edited),
                    "relatedInformation": self.related(mark, &files),
                });
                let one = Shown { root: root.clone(), index, fate, diagnostic };
                shown.entry(file.path.clone()).or_default().push(one);
            }
        }
        shown
    }

    fn related(&self, mark: &Mark, files: &BTreeMap<&str, Present>) -> Vec<Value> {
        let related = |test| {
            let (file, line) = place_of(test)?;
            let file = files.get(&*file)?;
            let range = documents::range(&file.text, file.follow(line)?.line);
            let location = json!({ "uri": self.documents.uri(&file.path), "range": range });
            Some(json!({ "location": location, "message": words::failure(test) }))
        };
        mark.tests.iter().filter_map(related).take(RELATED).collect()
    }

    /// The marks on these lines of a file.
    fn marks_at(&self, path: &Path, first: u64, last: u64) -> Vec<(&Shown, &Mark)> {
        let mark = |one: &Shown| self.projects.get(&one.root)?.run.as_ref()?.marks.get(one.index);
        let shown = self.shown.get(path).into_iter().flatten();
        let within = shown.filter(|one| (first..=last).contains(&one.fate.line.into()));
        within.filter_map(|one| Some((one, mark(one)?))).collect()
    }

    pub(super) fn hover(&self, parameters: &Value) -> Option<Value> {
        let line = line_of(&parameters["position"])?;
        let marks = self.marks_at(&path_of(&parameters["textDocument"]["uri"])?, line, line);
        let range = &marks.first()?.0.diagnostic["range"];
        let texts = marks
            .iter()
            .map(|(one, mark)| words::hover(mark, one.fate.is_edited, self.takes_markdown));
        let kind = if self.takes_markdown { "markdown" } else { "plaintext" };
        let contents = json!({ "kind": kind, "value": Vec::from_iter(texts).join("\n\n") });
        Some(json!({ "contents": contents, "range": range }))
    }

    pub(super) fn actions(&self, parameters: &Value) -> Option<Vec<Value>> {
        // An editor asks for one kind alone when it mends or tidies a file on saving.
        let only = parameters["context"]["only"].as_array();
        only.is_none_or(|kinds| kinds.contains(&"quickfix".into())).then_some(())?;
        let action = |title: String, command: &str, arguments: Value| {
            let command = json!({ "title": title, "command": command, "arguments": arguments });
            json!({ "title": title, "kind": "quickfix", "command": command })
        };
        let (path, range) = (path_of(&parameters["textDocument"]["uri"])?, &parameters["range"]);
        let mut actions = Vec::new();
        for (one, mark) in self.marks_at(&path, line_of(&range["start"])?, line_of(&range["end"])?)
        {
            let title = format!("Clear the suspect on line {}", one.fate.line);
            let (root, (file, line)) = (self.documents.uri(&one.root), &mark.place);
            actions.push(action(title, CLEAR, json!([root, file, line])));
        }
        actions.dedup();
        for (root, project) in &self.projects {
            let Some(run) = project.run.as_ref().filter(|run| run.concerns(&path)) else {
                continue;
            };
            let root = json!([self.documents.uri(root)]);
            // The command comes from a file in the project, so the user sees what they agree to.
            let command = run.command.as_deref().map(|command| format!(": {}", plain(command)));
            let title = format!("Run the tests again{}", command.unwrap_or_default());
            actions.push(action(title, RUN, root.clone()));
            let title = format!("Bring back the cleared suspects ({})", run.cleared.len());
            actions.extend((!run.cleared.is_empty()).then(|| action(title, RESTORE, root)));
        }
        Some(actions)
    }

    /// The project that an argument names. With none, the innermost that has failures.
    fn root(&self, named: &Value) -> Option<PathBuf> {
        let mut failing = self.projects.iter().filter(|(_, project)| project.run.is_some());
        let holds_a_file =
            |root: &Path| self.documents.open_paths().any(|path| path.starts_with(root));
        let innermost = failing.clone().rfind(|(root, _)| holds_a_file(root));
        match named {
            Value::Null => innermost.or(failing.next_back()).map(|(root, _)| root.clone()),
            uri => path_of(uri),
        }
    }

    pub(super) fn execute(&mut self, parameters: &Value) -> Result<(), Problem> {
        let (command, arguments) = (&parameters["command"], &parameters["arguments"]);
        let none = || Problem::new("no failing run is kept there", "Run `crosstab why` first.");
        let root = self.root(&arguments[0]).ok_or_else(none)?;
        let project = self.projects.get_mut(&root).ok_or_else(none)?;
        let run = project.run.as_mut().ok_or_else(none)?;
        match command.as_str().unwrap_or_default() {
            CLEAR => {
                let is_named =
                    |mark: &&Mark| arguments[1] == mark.place.0 && arguments[2] == mark.place.1;
                run.cleared.extend(run.marks.iter().find(is_named).map(|mark| mark.place.clone()));
            }
            RESTORE => run.cleared.clear(),
            RUN if project.rerun.is_some() => {
                self.tell(INFORMATION, "the tests are running already.");
                return Ok(());
            }
            RUN => {
                let refused =
                    |error| Problem::new(format!("the tests cannot be started: {error}"), "");
                project.rerun = Some(Rerun::start(&root).map_err(refused)?);
                match self.documents.has_unsaved(&root) {
                    true => self.tell(WARNING, "running the tests, without your unsaved edits."),
                    false => self.tell(INFORMATION, "running the tests."),
                }
                return Ok(());
            }
            _ => return Err(Problem::new(format!("there is no command {command}"), "")),
        }
        self.is_stale = true;
        run.mark()
    }
}
