//! What the editor is shown, and what its requests do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crosstab_analysis::Problem;
use crosstab_analysis::change::Fate;
use crosstab_analysis::write::plain;
use lsp_server::{Message, Notification, Request};
use lsp_types::notification::{PublishDiagnostics, ShowMessage};
use lsp_types::request::{InlayHintRefreshRequest, Request as _};
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, Command, Diagnostic,
    DiagnosticRelatedInformation, DiagnosticSeverity, ExecuteCommandParams, Hover, HoverContents,
    HoverParams, InitializeParams, InlayHint, InlayHintParams, Location, MarkupContent, MarkupKind,
    MessageType, PublishDiagnosticsParams, Range, ShowMessageParams, Url,
};
use serde_json::{Value, json};

use super::documents::{self, Documents, path_of};
use super::marks::{Mark, place_of};
use super::project::{Present, Project};
use super::rerun::Rerun;
use super::{hints, words};
use crate::advice::reworded;

const CLEAR: &str = "crosstab.clear";
const RESTORE: &str = "crosstab.restore";
const RUN: &str = "crosstab.run";
pub(super) const COMMANDS: [&str; 3] = [CLEAR, RESTORE, RUN];

/// How many failing tests are given as a mark's related places.
const RELATED: usize = 10;

/// A mark where it is now.
struct Shown {
    root: PathBuf,
    /// Its index among the marks of that project's run.
    index: usize,
    fate: Fate,
    diagnostic: Diagnostic,
}

#[derive(Default)]
pub(super) struct Server {
    /// What is yet to be sent.
    pub(super) outbox: Vec<Message>,
    takes_markdown: bool,
    /// Whether an action may be more than a command.
    takes_actions: bool,
    /// How often the editor was told to ask for hints again, if it can be told.
    refreshes: Option<i32>,
    documents: Documents,
    /// The editor's folders, and every folder above them or above an open file. Any may get a run.
    projects: BTreeMap<PathBuf, Project>,
    /// The marks in each file.
    shown: BTreeMap<PathBuf, Vec<Shown>>,
    /// The diagnostics that the editor has, by their files' addresses.
    published: BTreeMap<Url, Vec<Diagnostic>>,
    is_stale: bool,
}

impl Server {
    pub(super) fn new(parameters: &InitializeParams) -> Self {
        let hover = parameters.capabilities.text_document.as_ref().and_then(|it| it.hover.as_ref());
        let formats = hover.and_then(|hover| hover.content_format.as_ref());
        let takes_markdown = formats.is_some_and(|all| all.contains(&MarkupKind::Markdown));
        let hints =
            parameters.capabilities.workspace.as_ref().and_then(|it| it.inlay_hint.as_ref());
        let refreshes = hints.filter(|hints| hints.refresh_support == Some(true)).map(|_| 0);
        let actions =
            parameters.capabilities.text_document.as_ref().and_then(|it| it.code_action.as_ref());
        let takes_actions = actions.is_some_and(|it| it.code_action_literal_support.is_some());
        let mut server = Self { takes_markdown, takes_actions, refreshes, ..Self::default() };
        let folders = parameters.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        #[expect(deprecated, reason = "an editor without workspaces names only this folder")]
        let root = &parameters.root_uri;
        for uri in folders.chain(root) {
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

    fn send<N: lsp_types::notification::Notification>(&mut self, parameters: N::Params) {
        self.outbox.push(Notification::new(N::METHOD.into(), parameters).into());
    }

    fn tell(&mut self, level: MessageType, text: &str) {
        let message = format!("Crosstab: {text}");
        self.send::<ShowMessage>(ShowMessageParams { typ: level, message });
    }

    pub(super) fn open(&mut self, uri: &Url, text: &str) {
        let Some(path) = self.documents.learn(uri) else { return };
        path.parent().inspect(|folder| self.look_in_and_above(folder));
        // An editor may have dropped what it was told while the file was closed.
        self.published.get_mut(uri).into_iter().for_each(Vec::clear);
        self.set_text(uri, Some(text));
    }

    /// Takes the editor's text of a file. With none, the file was closed.
    pub(super) fn set_text(&mut self, uri: &Url, text: Option<&str>) {
        let Some(path) = self.documents.learn(uri) else { return };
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
                Ok(summary) => (MessageType::INFO, summary),
                Err(error) => (MessageType::ERROR, format!("the tests could not be run: {error}")),
            }));
            let refreshed = project.refresh(root);
            self.is_stale |= refreshed != Ok(false);
            if let Some(sent) = self.refreshes.as_mut().filter(|_| refreshed != Ok(false)) {
                *sent += 1;
                let method = InlayHintRefreshRequest::METHOD.into();
                self.outbox.push(Request::new((*sent).into(), method, ()).into());
            }
            let placed = |problem| reworded(&problem).in_file(root.to_string_lossy()).to_string();
            news.extend(refreshed.err().map(|problem| (MessageType::WARNING, placed(problem))));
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
        let now = self
            .shown
            .iter()
            .filter_map(|(path, all)| Some((self.documents.uri(path)?, diagnostics(all))));
        let now: BTreeMap<Url, Vec<Diagnostic>> = now.collect();
        let before = std::mem::replace(&mut self.published, now.clone());
        for uri in BTreeSet::from_iter(before.keys().chain(now.keys())) {
            if before.get(uri) != now.get(uri) {
                let diagnostics = now.get(uri).cloned().unwrap_or_default();
                self.send::<PublishDiagnostics>(PublishDiagnosticsParams::new(
                    uri.clone(),
                    diagnostics,
                    None,
                ));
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
                let diagnostic = Diagnostic {
                    range: documents::range(&file.text, fate.line),
                    severity: Some(match (fate.is_edited, mark.is_first) {
                        (true, _) => DiagnosticSeverity::HINT,
                        (false, true) => DiagnosticSeverity::WARNING,
                        (false, false) => DiagnosticSeverity::INFORMATION,
                    }),
                    source: Some("crosstab".into()),
                    message: words::diagnostic(mark, fate.is_edited),
                    related_information: Some(self.related(mark, &files)),
                    ..Diagnostic::default()
                };
                let one = Shown { root: root.clone(), index, fate, diagnostic };
                shown.entry(file.path.clone()).or_default().push(one);
            }
        }
        shown
    }

    fn related(
        &self,
        mark: &Mark,
        files: &BTreeMap<&str, Present>,
    ) -> Vec<DiagnosticRelatedInformation> {
        let related = |test| {
            let (file, line) = place_of(test)?;
            let file = files.get(&*file)?;
            let range = documents::range(&file.text, file.follow(line)?.line);
            let location = Location::new(self.documents.uri(&file.path)?, range);
            Some(DiagnosticRelatedInformation { location, message: words::failure(test) })
        };
        mark.tests.iter().filter_map(related).take(RELATED).collect()
    }

    /// The marks on the lines of this range of a file.
    fn marks_at(&self, path: &Path, range: Range) -> Vec<(&Shown, &Mark)> {
        let mark = |one: &Shown| self.projects.get(&one.root)?.run.as_ref()?.marks.get(one.index);
        let (shown, lines) =
            (self.shown.get(path).into_iter().flatten(), range.start.line..=range.end.line);
        let within = shown.filter(|one| lines.contains(&one.diagnostic.range.start.line));
        within.filter_map(|one| Some((one, mark(one)?))).collect()
    }

    pub(super) fn hover(&self, parameters: &HoverParams) -> Option<Hover> {
        let at = &parameters.text_document_position_params;
        let marks =
            self.marks_at(&path_of(&at.text_document.uri)?, Range::new(at.position, at.position));
        let range = Some(marks.first()?.0.diagnostic.range);
        let texts = marks
            .iter()
            .map(|(one, mark)| words::hover(mark, one.fate.is_edited, self.takes_markdown));
        let kind = if self.takes_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        let value = Vec::from_iter(texts).join("\n\n");
        Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range })
    }

    pub(super) fn hints(&self, parameters: &InlayHintParams) -> Option<Vec<InlayHint>> {
        let (path, mut all) = (path_of(&parameters.text_document.uri)?, Vec::new());
        let runs = self.projects.values().filter_map(|project| project.run.as_ref());
        for run in runs.filter(|run| !run.calls.is_empty() && run.concerns(&path)) {
            let files = run.files(&self.documents);
            for call in &run.calls {
                let file = files.get(&*call.file).filter(|file| file.path == path);
                all.extend(file.into_iter().flat_map(|file| hints::of(call, file)));
            }
        }
        let Range { start, end } = parameters.range;
        all.retain(|hint| (start..=end).contains(&hint.position));
        Some(all)
    }

    pub(super) fn actions(&self, parameters: &CodeActionParams) -> Option<CodeActionResponse> {
        // An editor asks for one kind alone when it fixes or formats a file on saving.
        let only = parameters.context.only.as_ref();
        only.is_none_or(|kinds| kinds.contains(&CodeActionKind::QUICKFIX)).then_some(())?;
        let action = |title: String, command: &str, arguments: Vec<Value>| {
            let command = Command::new(title.clone(), command.into(), Some(arguments));
            if !self.takes_actions {
                return command.into();
            }
            let kind = Some(CodeActionKind::QUICKFIX);
            CodeAction { title, kind, command: Some(command), ..CodeAction::default() }.into()
        };
        let path = path_of(&parameters.text_document.uri)?;
        let mut actions = CodeActionResponse::new();
        for (one, mark) in self.marks_at(&path, parameters.range) {
            let title = format!("Clear the suspect on line {}", one.fate.line);
            let (root, (file, line)) = (self.documents.uri(&one.root), &mark.place);
            actions.push(action(title, CLEAR, vec![json!(root), json!(file), json!(line)]));
        }
        actions.dedup();
        for (root, project) in &self.projects {
            let Some(run) = project.run.as_ref().filter(|run| run.concerns(&path)) else {
                continue;
            };
            let root = vec![json!(self.documents.uri(root))];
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
            uri => path_of(&uri.as_str()?.parse().ok()?),
        }
    }

    pub(super) fn execute(&mut self, parameters: &ExecuteCommandParams) -> Result<(), Problem> {
        let (command, arguments) = (&parameters.command, json!(parameters.arguments));
        let none = || Problem::new("no failing run is kept there", "Run `crosstab why` first.");
        let root = self.root(&arguments[0]).ok_or_else(none)?;
        let project = self.projects.get_mut(&root).ok_or_else(none)?;
        let run = project.run.as_mut().ok_or_else(none)?;
        match command.as_str() {
            CLEAR => {
                let is_named =
                    |mark: &&Mark| arguments[1] == mark.place.0 && arguments[2] == mark.place.1;
                run.cleared.extend(run.marks.iter().find(is_named).map(|mark| mark.place.clone()));
            }
            RESTORE => run.cleared.clear(),
            RUN if project.rerun.is_some() => {
                self.tell(MessageType::INFO, "the tests are running already.");
                return Ok(());
            }
            RUN => {
                let refused =
                    |error| Problem::new(format!("the tests cannot be started: {error}"), "");
                project.rerun = Some(Rerun::start(&root).map_err(refused)?);
                match self.documents.has_unsaved(&root) {
                    true => self.tell(
                        MessageType::WARNING,
                        "running the tests, without your unsaved edits.",
                    ),
                    false => self.tell(MessageType::INFO, "running the tests."),
                }
                return Ok(());
            }
            _ => return Err(Problem::new(format!("there is no command \"{command}\""), "")),
        }
        self.is_stale = true;
        run.mark()
    }
}
