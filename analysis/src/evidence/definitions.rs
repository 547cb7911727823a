//! Finds the constants, tables and patterns that a line reads. They are made at import or at compile
//! time, so no test's coverage has them.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::Changes;
use crate::base::paths;
use crate::lang::members::{entry, owner, uses};
use crate::lang::source::{Source, assigned, bound};
use crate::lang::{Token, family, imports, is_script};
use crate::model::{Dataset, Element, Id, Kind, TestCode};

/// A longer definition is ranked by so many lines, and by those that changed.
const MOST_LINES: usize = 40;

pub(super) struct Definition<'a> {
    pub name: &'a str,
    pub file: Id,
    pub lines: RangeInclusive<u32>,
    /// The lines of the function around it, such as the wrapper of a JavaScript module.
    scope: Option<RangeInclusive<u32>>,
    /// The class or object of which it is a member, in a language where a bare name never means that.
    owner: Option<&'a str>,
}

/// A dataset's sources outside test code, and what they define.
pub(super) struct Sources<'a> {
    data: &'a Dataset,
    files: HashMap<Id, &'a Source<'a>>,
    definitions: HashMap<&'a str, Vec<Definition<'a>>>,
    /// The names in each file's imports, once they have been needed.
    imports: HashMap<Id, OnceCell<BTreeSet<&'a str>>>,
}

impl<'a> Sources<'a> {
    /// `ran` are the elements that failing tests ran, which need no other way to be found. Only they
    /// may be asked what they [read](Self::read_by).
    pub(super) fn new(data: &'a Dataset, ran: &HashSet<Id>) -> Self {
        let test_code = TestCode::of(data);
        let is_test_code =
            |file: Id, line: u32| test_code.holds(&Element::new(Kind::Line, file, line, ""));
        let mut functions: HashMap<Id, Vec<RangeInclusive<u32>>> = HashMap::default();
        for function in data.elements.iter().filter(|element| element.kind == Kind::Function) {
            functions.entry(function.file).or_default().push(function.line..=function.last_line());
        }
        let ran: BTreeSet<(Id, u32)> =
            ran.iter().map(|&id| (data.element(id).file, data.element(id).line)).collect();

        let (files, definitions, imports) = Default::default();
        let mut sources = Self { data, files, definitions, imports };
        let mut files: Vec<_> =
            (0..).zip(&data.files).filter(|&(id, _)| !is_test_code(id, 0)).collect();
        files.sort_by_key(|(_, file)| &file.path);
        for (id, file) in files {
            let Some(source) = file.source() else { continue };
            let mut done = 0;
            // The functions that have not begun, the first one last, and those that have.
            let (mut ahead, mut open) = (functions.remove(&id).unwrap_or_default(), Vec::new());
            ahead.sort_by_key(|span| *span.start());
            ahead.reverse();
            for line in 1..=source.last_line() {
                while let Some(span) = ahead.pop_if(|span| *span.start() <= line) {
                    let mut inside = ran.range((id, *span.start())..);
                    let is_entered = inside.next().is_some_and(|&it| it <= (id, *span.end()));
                    open.push((span, is_entered));
                }
                while open.pop_if(|(span, _)| *span.end() < line).is_some() {}
                // Only a function's own lines can read what it defines.
                if matches!(open.last(), Some((_, false))) || ran.contains(&(id, line)) {
                    continue;
                }
                let found =
                    (line > done && source.may_define(line)).then(|| source.definition(line));
                let found =
                    found.flatten().inspect(|&(_, last)| done = last).map(|(name, last)| {
                        (name, owner(source, line, name).filter(|_| is_script(&file.path)), last)
                    });
                let entry =
                    || entry(source, line).map(|(name, owner, last)| (name, Some(owner), last));
                let found = found.or_else(|| (family(&file.path) == "js").then(entry).flatten());
                let Some((name, owner, last)) = found.filter(|_| !is_test_code(id, line)) else {
                    continue;
                };
                let scope = open.last().map(|(span, _)| span.clone());
                let definition = Definition { name, file: id, lines: line..=last, scope, owner };
                sources.definitions.entry(name).or_default().push(definition);
            }
            sources.files.insert(id, source);
            sources.imports.insert(id, OnceCell::new());
        }
        sources
    }

    pub(super) fn of(&self, element: &Element) -> Option<&Source<'a>> {
        self.files.get(&element.file).copied()
    }

    /// The definitions that the element's statement reads, and those that they read in turn.
    pub(super) fn read_by(&self, reader: &Element) -> Vec<&Definition<'a>> {
        let Some(source) = self.of(reader) else { return Vec::new() };
        let function = self.data.elements.get(reader.function as usize);
        let mut found = self.named_in(reader.file, source.statement(reader.line), function);
        for at in 0..found.len() {
            let further = self.named_in(found[at].file, found[at].lines.clone(), None);
            let is_new = |new: &&Definition<'_>| !found.iter().any(|old| std::ptr::eq(*old, *new));
            let further: Vec<_> = further.into_iter().filter(is_new).collect();
            found.extend(further);
        }
        found
    }

    fn named_in(
        &self,
        file: Id,
        lines: RangeInclusive<u32>,
        function: Option<&Element>,
    ) -> Vec<&Definition<'a>> {
        let source = &self.files[&file];
        let own = function.map_or(lines.clone(), |function| function.line..=function.last_line());
        // A parameter, or a name that the function binds, hides the definition.
        let is_local = |name: &str| {
            let mut header = source.tokens_in(source.statement(*own.start()));
            function.is_some() && header.any(|(_, text)| text == name) && own.start() != own.end()
                || own.clone().any(|line| {
                    let tokens = source.tokens(line);
                    let is_set =
                        assigned(tokens) == Some(name) && tokens.iter().all(|it| it.1 != ".");
                    is_set || bound(tokens).contains(&name)
                })
        };
        let meant = |(name, holders): (&str, Vec<&str>)| {
            let is_visible = |definition: &&Definition<'_>| {
                let is_around = |scope: &RangeInclusive<u32>| {
                    definition.file == file && scope.contains(lines.start())
                };
                definition.scope.as_ref().is_none_or(is_around)
                    && self.may_mean(file, &holders, definition)
            };
            let named = self.definitions.get(name).into_iter().flatten();
            let visible = Vec::from_iter(named.filter(is_visible));
            // Which of several objects is at hand is known only at run time.
            if visible.iter().all(|definition| definition.owner.is_some())
                && family(&self.data.files[file as usize].path) == "js"
            {
                return visible;
            }
            let here = || visible.iter().copied().filter(|definition| definition.file == file);
            let above = here().rfind(|definition| definition.lines.start() < lines.start());
            let only = visible.first().copied().filter(|_| visible.len() == 1);
            Vec::from_iter(
                above.or(here().next()).or(only).filter(|_| !holders.is_empty() || !is_local(name)),
            )
        };
        uses(&Vec::from_iter(source.tokens_in(lines.clone()))).into_iter().flat_map(meant).collect()
    }

    /// Whether the definition's name can mean it in `file`, after the names of these `holders`.
    fn may_mean(&self, file: Id, holders: &[&str], definition: &Definition<'_>) -> bool {
        let [ours, theirs] = [file, definition.file].map(|id| &*self.data.files[id as usize].path);
        let text = self.data.files[file as usize].text.as_deref().unwrap_or_default();
        let imports = self.imports[&file].get_or_init(|| imports::names(text));
        let module = imports::name_of(theirs);
        match (holders, definition.owner) {
            ([], Some(_)) => false,
            ([], None) if file == definition.file => true,
            ([], None) if is_script(ours) => {
                imports.contains(definition.name) || imports.contains("*")
            }
            ([], None) => family(ours) != "go" || paths::folder(ours) == paths::folder(theirs),
            // Java's definitions are all fields.
            (_, None) if family(ours) == "java" => {
                holders == ["this"] && file == definition.file || holders[0] == module
            }
            (_, None) => {
                file != definition.file && imports.contains(holders[0]) && imports.contains(module)
            }
            (["self" | "this" | "cls"], Some(owner)) => {
                file == definition.file || imports.contains(owner)
            }
            (_, Some(owner)) => holders
                .iter()
                .any(|it| it.eq_ignore_ascii_case(owner) || it.eq_ignore_ascii_case(module)),
        }
    }

    /// The lines of a definition that are ranked.
    pub(super) fn lines(&self, definition: &Definition<'_>, changes: &Changes) -> Vec<u32> {
        let source = &self.files[&definition.file];
        let has_value = |&line: &u32| match source.tokens(line) {
            // An entry that only passes another definition on.
            [(Token::Name, _), (_, ",")] | [_, (_, ":"), (Token::Name, _), (_, ",")]
                if definition.owner.is_some() =>
            {
                false
            }
            tokens => tokens.iter().any(|&(token, _)| token != Token::Mark),
        };
        let is_kept = |&(at, line): &(usize, u32)| {
            at < MOST_LINES || changes.touch(&Element::new(Kind::Line, definition.file, line, ""))
        };
        definition
            .lines
            .clone()
            .filter(has_value)
            .enumerate()
            .filter(is_kept)
            .map(|(_, line)| line)
            .collect()
    }
}

/// The lines that these failing tests depend on through a definition, and that no element stands for.
pub(crate) fn unlisted(data: &Dataset, failing: &[usize], changes: &Changes) -> Vec<Element> {
    let ran: HashSet<Id> = failing.iter().flat_map(|&test| data.tests[test].hits.ids()).collect();
    let sources = Sources::new(data, &ran);
    let is_line = |element: &&Element| element.kind == Kind::Line;
    let mut places = BTreeSet::new();
    for definition in ran
        .iter()
        .map(|&id| data.element(id))
        .filter(is_line)
        .flat_map(|line| sources.read_by(line))
    {
        places.extend(
            sources.lines(definition, changes).into_iter().map(|line| (definition.file, line)),
        );
    }
    for element in data.elements.iter().filter(is_line) {
        places.remove(&(element.file, element.line));
    }
    places.into_iter().map(|(file, line)| Element::new(Kind::Line, file, line, "")).collect()
}
