//! Reads the coverage mapping in a program: which stretch of source each counter stands for.
//!
//! The format is LLVM's "Code Coverage Mapping Format", in versions 4 to 7.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::bytes::{Cursor, Decoded, unreadable};
use super::profraw::FunctionId;

/// Zero, a counter, or a difference or sum of two terms: a tag in two bits, under an index.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Term(u32);

/// In the order that decides between regions with the same extent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Code,
    /// A use of a macro, whose body is the file with this index.
    Expansion(usize),
    Skipped,
    /// White space and braces, which count only for a line on which nothing else starts.
    Gap,
}

/// A line and a column.
pub(crate) type Point = (u32, u32);

pub(crate) struct Region {
    pub(crate) file: usize,
    pub(crate) start: Point,
    pub(crate) end: Point,
    pub(crate) kind: Kind,
    pub(crate) count: Term,
}

/// A condition, with the counts of its being true and false.
pub(crate) struct Branch {
    pub(crate) file: usize,
    pub(crate) start: Point,
    pub(crate) counts: [Term; 2],
}

#[derive(Default)]
pub(crate) struct Function {
    pub(crate) id: FunctionId,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) expressions: Expressions,
    pub(crate) regions: Vec<Region>,
    pub(crate) branches: Vec<Branch>,
}

/// The two operands of each sum or difference.
#[derive(Default)]
pub(crate) struct Expressions(Vec<[Term; 2]>);

/// Evaluates one function's terms over one set of counters.
pub(crate) struct Evaluator<'a> {
    expressions: &'a [[Term; 2]],
    counters: &'a [i64],
    operands: Vec<Option<[i64; 2]>>,
}

impl Expressions {
    pub(crate) fn over<'a>(&'a self, counters: &'a [i64]) -> Evaluator<'a> {
        Evaluator { expressions: &self.0, counters, operands: vec![None; self.0.len()] }
    }
}

impl Evaluator<'_> {
    /// The term's value, or else the expression that it waits for.
    fn peek(&self, Term(term): Term) -> Result<i64, usize> {
        let index = (term >> 2) as usize;
        match (term & 3, self.operands.get(index)) {
            (0, _) => Ok(0),
            (1, _) => Ok(self.counters.get(index).copied().unwrap_or(0)),
            (2, Some(Some([left, right]))) => Ok(left.saturating_sub(*right)),
            (_, Some(Some([left, right]))) => Ok(left.saturating_add(*right)),
            _ => Err(index),
        }
    }

    /// A difference is negative where a process died between two counters. That is no hit.
    pub(crate) fn count(&mut self, term: Term) -> Decoded<u64> {
        // Expressions nest as deep as a `match` is long, so this keeps its own stack.
        let mut waiting = Vec::new();
        loop {
            let Some(&index) = waiting.last() else {
                match self.peek(term) {
                    Ok(value) => return Ok(value.max(0).unsigned_abs()),
                    Err(index) => waiting.push(index),
                }
                continue;
            };
            if index >= self.expressions.len() || waiting.len() > self.expressions.len() {
                return unreadable("a counter's expression is missing or refers to itself");
            }
            match self.expressions[index].map(|operand| self.peek(operand)) {
                [Ok(left), Ok(right)] => {
                    self.operands[index] = Some([left, right]);
                    waiting.pop();
                }
                [Err(operand), _] | [_, Err(operand)] => waiting.push(operand),
            }
        }
    }
}

fn hash(bytes: &[u8]) -> u64 {
    u128::from_le_bytes(md5::compute(bytes).0) as u64
}

/// A length, a compressed length or zero, and the bytes.
fn packed(from: &mut Cursor) -> Decoded<Vec<u8>> {
    let (length, compressed) = (from.leb()?, from.leb()?);
    if compressed == 0 {
        return Ok(from.take(length)?.to_vec());
    }
    let mut bytes = Vec::new();
    match flate2::read::ZlibDecoder::new(from.take(compressed)?)
        .take(length)
        .read_to_end(&mut bytes)
    {
        Ok(_) => Ok(bytes),
        Err(error) => unreadable(format!("its names cannot be unpacked: {error}")),
    }
}

/// The functions' names by their hashes, from the section `__llvm_prf_names`.
pub(crate) fn names(section: &[u8]) -> Decoded<HashMap<u64, String>> {
    let (mut from, mut names) = (Cursor(section), HashMap::new());
    while let Some(start) = from.0.iter().position(|&byte| byte != 0) {
        from.take(start as u64)?;
        for name in packed(&mut from)?.split(|&byte| byte == 1) {
            // A static function's name has its file's before it.
            let text = String::from_utf8_lossy(name);
            names.insert(hash(name), text.rsplit([':', ';']).next().unwrap_or_default().to_owned());
        }
    }
    Ok(names)
}

/// Each translation unit's files, by the hash of their list, from the section `__llvm_covmap`.
fn file_lists(section: &[u8]) -> Decoded<HashMap<u64, Vec<PathBuf>>> {
    let (mut from, mut lists) = (Cursor(section), HashMap::new());
    while !from.is_empty() {
        let (_, length, _, stored) =
            (from.u32()?, u64::from(from.u32()?), from.u32()?, from.u32()?);
        let version = u64::from(stored) + 1;
        if !(4..=7).contains(&version) {
            return unreadable(format!("its coverage mapping has version {version}"));
        }
        let encoded = from.take(length)?;
        from.pad(length);
        let mut list = Cursor(encoded);
        let count = list.leb()?;
        let list = packed(&mut list)?;
        let mut list = Cursor(&list);
        let mut files: Vec<PathBuf> = Vec::new();
        for _ in 0..count {
            let length = list.leb()?;
            let name = String::from_utf8_lossy(list.take(length)?);
            // Since version 6 the first entry is the folder that the compiler ran in.
            let folder =
                files.first().filter(|_| version >= 6).map_or(Path::new(""), PathBuf::as_path);
            files.push(folder.join(&*name));
        }
        lists.insert(hash(encoded), files);
    }
    Ok(lists)
}

/// The functions in the section `__llvm_covfun`, each name once.
pub(crate) fn functions(covmap: &[u8], covfun: &[u8]) -> Decoded<Vec<Function>> {
    let lists = file_lists(covmap)?;
    let (mut from, mut functions, mut seen) = (Cursor(covfun), Vec::new(), HashMap::new());
    while !from.is_empty() {
        let (name, length, structure, list) =
            (from.u64()?, u64::from(from.u32()?), from.u64()?, from.u64()?);
        let mapping = Cursor(from.take(length)?);
        from.pad(28 + length);
        let Some(files) = lists.get(&list) else { return unreadable("a function has no files") };
        let function = function((name, structure), mapping, files)?;
        match *seen.entry(name).or_insert(functions.len()) {
            new if new == functions.len() => functions.push(function),
            // A unit that does not use an inline function still maps it, without counters.
            old if functions[old].id.1 == 0 && structure != 0 => functions[old] = function,
            _ => {}
        }
    }
    Ok(functions)
}

fn function(id: FunctionId, mut from: Cursor, list: &[PathBuf]) -> Decoded<Function> {
    let mut function = Function { id, ..Function::default() };
    for _ in 0..from.leb()? {
        let Some(file) = list.get(from.leb32()? as usize) else {
            return unreadable("a function names a file that is not listed");
        };
        function.files.push(file.clone());
    }
    for _ in 0..from.leb()? {
        function.expressions.0.push([Term(from.leb32()?), Term(from.leb32()?)]);
    }
    for file in 0..function.files.len() {
        let mut line = 0;
        for _ in 0..from.leb()? {
            region(&mut from, file, &mut line, &mut function)?;
        }
    }
    // A macro's use counts as its body's first region does, which may be another macro's use.
    let regions = &mut function.regions;
    for index in 0..regions.len() {
        let mut inner = index;
        for _ in 0..function.files.len() {
            let Kind::Expansion(body) = regions[inner].kind else { break };
            inner = regions.iter().position(|region| region.file == body).unwrap_or(inner);
        }
        regions[index].count = regions[inner].count;
    }
    // A condition in a macro belongs where the macro is used.
    for branch in &mut function.branches {
        for _ in 0..function.files.len() {
            let Some(used) =
                regions.iter().find(|region| region.kind == Kind::Expansion(branch.file))
            else {
                break;
            };
            (branch.file, branch.start) = (used.file, used.start);
        }
    }
    function.branches.sort_by_key(|branch| branch.start);
    Ok(function)
}

fn region(from: &mut Cursor, file: usize, line: &mut u32, function: &mut Function) -> Decoded<()> {
    const GAP: u32 = 1 << 31;
    let head = from.leb32()?;
    let (mut kind, mut count, mut branch) = (Some(Kind::Code), Term::default(), None);
    match (head & 7, head >> 3) {
        (4, body) => kind = Some(Kind::Expansion(body as usize)),
        (0, 0) => {}
        (0, 2) => kind = Some(Kind::Skipped),
        (0, code @ 4..=6) => {
            kind = None;
            if code != 5 {
                branch = Some([Term(from.leb32()?), Term(from.leb32()?)]);
            }
            // The numbers that MC/DC adds to a decision (5) and to a condition (6).
            for _ in 0..[0, 2, 3][code as usize - 4] {
                from.leb()?;
            }
        }
        (0, code) => return unreadable(format!("it has a region of kind {code}")),
        _ => count = Term(head),
    }
    *line = line.saturating_add(from.leb32()?);
    let (first_column, lines, last_column) = (from.leb32()?, from.leb32()?, from.leb32()?);
    let (first_column, end_column) = match (first_column, last_column & !GAP) {
        (0, 0) => (1, u32::MAX),
        columns => columns,
    };
    if lines > 1 << 20 {
        return unreadable("a region spans more than a million lines");
    }
    if let Some(kind) = kind {
        let kind = if last_column & GAP == 0 { kind } else { Kind::Gap };
        let (start, end) = ((*line, first_column), (line.saturating_add(lines), end_column));
        function.regions.push(Region { file, start, end, kind, count });
    }
    function.branches.extend(branch.map(|counts| Branch {
        file,
        start: (*line, first_column),
        counts,
    }));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evaluates_nested_expressions_and_refuses_circular_ones() {
        let (counter, minus, plus) =
            (|i: u32| Term(i << 2 | 1), |i: u32| Term(i << 2 | 2), |i: u32| Term(i << 2 | 3));
        let expressions = Expressions(vec![
            [plus(1), counter(2)],
            [counter(0), counter(1)],
            [plus(2), counter(0)],
        ]);
        let mut evaluator = expressions.over(&[3, 5, 1]);
        assert_eq!(evaluator.count(minus(0)), Ok(7));
        assert_eq!(evaluator.count(minus(1)), Ok(0));
        assert!(evaluator.count(plus(2)).is_err());
        assert!(evaluator.count(plus(9)).is_err());
    }
}
