//! Finds the constants, tables and patterns that a line reads. They are made at import or at compile
//! time, so no test's coverage has them.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::Changes;
use crate::lang::Token;
use crate::lang::source::{Source, assigned};
use crate::model::{Dataset, Element, Id, Kind, TestCode};

/// A longer definition is ranked by so many lines, and by those that changed.
const MOST_LINES: usize = 40;

pub(super) struct Definition<'a> {
    pub name: &'a str,
    pub file: Id,
    pub lines: RangeInclusive<u32>,
    /// The lines of the function around it, such as the wrapper of a JavaScript module.
    scope: Option<RangeInclusive<u32>>,
}

/// A dataset's sources outside test code, and what they define.
pub(super) struct Sources<'a> {
    data: &'a Dataset,
    files: HashMap<Id, &'a Source<'a>>,
    definitions: HashMap<&'a str, Vec<Definition<'a>>>,
}

impl<'a> Sources<'a> {
    /// `ran` are the elements that failing tests ran, which need no other way to be found.
    pub(super) fn new(data: &'a Dataset, ran: &HashSet<Id>) -> Self {
        let test_code = TestCode::of(data);
        let is_test_code =
            |file: Id, line: u32| test_code.holds(&Element::new(Kind::Line, file, line, ""));
        let mut functions: HashMap<Id, Vec<RangeInclusive<u32>>> = HashMap::default();
        for function in data.elements.iter().filter(|element| element.kind == Kind::Function) {
            functions.entry(function.file).or_default().push(function.line..=function.last_line());
        }
        let ran: HashSet<(Id, u32)> =
            ran.iter().map(|&id| (data.element(id).file, data.element(id).line)).collect();

        let mut sources = Self { data, files: HashMap::default(), definitions: HashMap::default() };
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
            for line in (1..=source.last_line()).filter(|&line| !ran.contains(&(id, line))) {
                let found =
                    (line > done && source.may_define(line)).then(|| source.definition(line));
                let Some((name, last)) = found.flatten().filter(|_| !is_test_code(id, line)) else {
                    continue;
                };
                while let Some(span) = ahead.pop_if(|span| *span.start() <= line) {
                    open.push(span);
                }
                while open.pop_if(|span| *span.end() < line).is_some() {}
                let scope = open.last().cloned();
                let definition = Definition { name, file: id, lines: line..=last, scope };
                sources.definitions.entry(name).or_default().push(definition);
                done = last;
            }
            sources.files.insert(id, source);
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
        let names = source.tokens_in(lines.clone()).filter(|&(token, _)| token == Token::Name);
        let names: BTreeSet<&str> = names.map(|(_, name)| name).collect();
        let own = function.map_or(lines.clone(), |function| function.line..=function.last_line());
        // A parameter, or a name that the function sets, hides the definition.
        let is_local = |name: &str| {
            let mut header = source.tokens_in(source.statement(*own.start()));
            function.is_some() && header.any(|(_, text)| text == name) && own.start() != own.end()
                || own.clone().any(|line| assigned(source.tokens(line)) == Some(name))
        };
        let meant = |name: &str| {
            let is_visible = |definition: &&Definition<'_>| {
                definition
                    .scope
                    .as_ref()
                    .is_none_or(|scope| definition.file == file && scope.contains(lines.start()))
            };
            let visible: Vec<_> = self.definitions.get(name)?.iter().filter(is_visible).collect();
            let here = || visible.iter().copied().filter(|definition| definition.file == file);
            let above = here().rfind(|definition| definition.lines.start() < lines.start());
            let only = visible.first().copied().filter(|_| visible.len() == 1);
            above.or(here().next()).or(only).filter(|_| !is_local(name))
        };
        names.into_iter().filter_map(meant).collect()
    }

    /// The lines of a definition that are ranked.
    pub(super) fn lines(&self, definition: &Definition<'_>, changes: &Changes) -> Vec<u32> {
        let source = &self.files[&definition.file];
        let has_value =
            |&line: &u32| source.tokens(line).iter().any(|&(token, _)| token != Token::Mark);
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
