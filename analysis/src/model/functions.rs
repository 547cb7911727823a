//! Puts each element in its function, and adds the functions and files that no input listed.

use foldhash::HashMap;

use super::{Dataset, Element, Id, Kind, NONE, Place};
use crate::lang::family;

/// Makes symbols readable, and adds the functions that names mention and the files.
pub(super) fn derive_groups(data: &mut Dataset) {
    for element in data.elements.iter_mut().filter(|element| element.kind == Kind::Function) {
        element.open_ended = element.end_line == 0;
        if let Some(readable) = demangle(&element.label) {
            element.label = readable.into();
        }
        // A tool may have made it readable already.
        if data.files.get(element.file as usize).is_some_and(|file| family(&file.path) == "c") {
            element.label = without_instantiation(&element.label).into();
        }
    }
    assign(data);
    derive_named(data);
    let mut used = vec![false; data.files.len()];
    for element in data.elements.iter().filter(|element| element.file != NONE) {
        used[element.file as usize] = true;
    }
    for (file, _) in (0..).zip(used).filter(|&(_, used)| used) {
        data.elements.push(Element { derived: true, ..Element::new(Kind::File, file, 0, "") });
    }
}

/// The functions that names such as `shop$Calc#run(int):7` mention.
fn derive_named(data: &mut Dataset) {
    let first = data.elements.len();
    let mut functions: Vec<Element> = Vec::new();
    let mut known: HashMap<String, usize> = HashMap::default();
    let mut previous: (String, usize) = Default::default();
    for element in data.elements.iter_mut().filter(|e| e.kind == Kind::Line && !e.label.is_empty())
    {
        let whole = element.label.trim_end_matches(|c: char| c.is_ascii_digit());
        if previous.0.is_empty() || previous.0 != whole {
            let Some(name) = Place::parse(&element.label).function else { continue };
            let index = *known.entry(whole.into()).or_insert_with(|| {
                let function = Element::new(Kind::Function, element.file, element.line, name);
                functions.push(Element { derived: true, ..function });
                functions.len() - 1
            });
            previous = (whole.into(), index);
        }
        let function = &mut functions[previous.1];
        function.end_line = function.last_line().max(element.line);
        function.line = function.line.min(element.line);
        element.function = (first + previous.1) as Id;
    }
    data.elements.append(&mut functions);
}

/// Gives each element that has no function the innermost one around its line.
/// A function whose end is unknown reaches to the next that is not a closure.
pub(super) fn assign(data: &mut Dataset) {
    let mut by_file: HashMap<Id, Vec<(u32, u32, Id)>> = HashMap::default();
    for (id, element) in (0..).zip(&data.elements).filter(|(_, e)| e.kind == Kind::Function) {
        let is_closure = element.is_closure();
        let end = if element.end_line == 0 && !is_closure { u32::MAX } else { element.last_line() };
        by_file.entry(element.file).or_default().push((element.line, end, id));
    }
    for spans in by_file.values_mut() {
        spans.sort_unstable();
    }
    let mut ends = Vec::new();
    let loose = |element: &&mut Element| element.function == NONE && !element.kind.is_group();
    for element in data.elements.iter_mut().filter(loose) {
        let Some(spans) = by_file.get(&element.file) else { continue };
        let before = &spans[..spans.partition_point(|&(start, ..)| start <= element.line)];
        if let Some(&(_, end, id)) = before.iter().rfind(|&&(_, end, _)| end >= element.line) {
            element.function = id;
            ends.extend((end == u32::MAX).then_some((id, element.line)));
        }
    }
    for (id, line) in ends {
        let function = &mut data.elements[id as usize];
        function.end_line = function.end_line.max(line);
    }
}

/// The readable form of a Rust or C++ symbol. LLVM puts the file before a local symbol.
fn demangle(symbol: &str) -> Option<String> {
    let symbol = match symbol.split_once([':', ';']) {
        Some((file, local)) if file.contains('.') && !local.contains([':', ' ']) => local,
        _ => symbol,
    };
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return Some(without_instantiation(&format!("{rust:#}")));
    }
    if !symbol.trim_start_matches('_').starts_with('Z') || !symbol.starts_with('_') {
        return Some(symbol.into());
    }
    cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok()
}

/// A name of Rust or C++ without its generic arguments, since all instances of a function share its lines.
fn without_instantiation(path: &str) -> String {
    let (mut plain, mut depth, mut before) = (String::new(), 0_usize, ' ');
    let is_operator = |text: &str| text.rsplit([' ', ':']).next() == Some("operator");
    for c in path.chars() {
        // After anything but a name or `::`, a bracket opens a type, as in `<T as Trait>`.
        let follows_name =
            (before.is_alphanumeric() || "_:".contains(before)) && !is_operator(&plain);
        match c {
            '<' if depth > 0 || follows_name => {
                depth += 1;
                plain.truncate(plain.trim_end_matches(':').len());
            }
            '>' if depth > 0 && before != '-' => depth -= 1,
            _ if depth == 0 => plain.push(c),
            _ => {}
        }
        before = c;
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::{demangle, without_instantiation};

    #[test]
    fn a_name_loses_its_generic_arguments_and_keeps_its_trait() {
        for (path, plain) in [
            ("strsim::generic_jaro::<Wrapper, Vec<char>, char>", "strsim::generic_jaro"),
            ("a::f::<fn(u8) -> u8>::{closure#0}", "a::f::{closure#0}"),
            ("<a::Map<K, V> as From<[u8; 2]>>::from", "<a::Map as From>::from"),
            ("<&a::B<u8>>::new::<i8>", "<&a::B>::new"),
            ("Pool<std::pair<int, A<2> >, 3>::take<int>(Span<char>&)", "Pool::take(Span&)"),
            ("Box<int>::operator<(Box<int> const&)", "Box::operator<(Box const&)"),
            ("operator<<(Out&, Box<int>)", "operator<<(Out&, Box)"),
        ] {
            assert_eq!(without_instantiation(path), plain);
        }
    }

    #[test]
    fn symbols_become_readable() {
        assert_eq!(
            demangle("_RNvNtCsgnkTZzgryV8_7library5fines4fine").unwrap(),
            "library::fines::fine"
        );
        assert_eq!(demangle("_Z7at_mostIiET_S0_S0_").unwrap(), "int at_most<int>(int, int)");
        assert_eq!(demangle("fee.c:helper").unwrap(), "helper");
        assert_eq!(demangle("a::b").unwrap(), "a::b");
    }
}
