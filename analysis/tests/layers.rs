//! Holds the layers of `src`, of which each may use only those below it, and keeps files from
//! importing each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

/// From the bottom. Folders in one row may not use each other.
const LAYERS: &[&[&str]] = &[
    &["base"],
    &["lang"],
    &["change"],
    &["model"],
    &["read", "calls"],
    &["evidence"],
    &["select"],
    &["method"],
    &["locate", "compare", "evaluate"],
    &["why"],
    &["render"],
];

fn height(folder: &str) -> usize {
    let row = LAYERS.iter().position(|row| row.contains(&folder));
    row.unwrap_or_else(|| panic!("`{folder}` is no layer: name the layer, not a re-export"))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// Each Rust file of a crate of the workspace, by its path below `src`.
fn sources_of(folder: &str) -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder).join("src");
    let name = |path: &Path| path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
    let rust = files(&root).into_iter().filter(|path| path.extension().unwrap() == "rs");
    rust.map(|path| (name(&path), fs::read_to_string(path).unwrap())).collect()
}

fn is_test(path: &str) -> bool {
    path.ends_with("/tests.rs") || path.ends_with("/property_tests.rs")
}

/// Each Rust file of this crate but `lib.rs`.
fn sources() -> BTreeMap<String, String> {
    let mut sources = sources_of("analysis");
    sources.remove("lib.rs").unwrap();
    sources
}

/// The names at the crate's root that code `depth` modules down reaches, outside its tests.
fn reached(code: TokenStream, depth: usize, names: &mut Vec<String>) {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    let word = |at: usize| tokens.get(at).map(ToString::to_string).unwrap_or_default();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let mut next = at + 1;
        if word(at) == "#" && word(at + 1).replace(' ', "") == "[cfg(test)]" {
            let is_end = |at: &usize| word(*at) == ";" || word(*at).starts_with('{');
            next = (at..tokens.len()).find(is_end).unwrap() + 1;
        } else if let TokenTree::Group(group) = token {
            let is_module = at >= 2 && word(at - 2) == "mod";
            reached(group.stream(), depth + usize::from(is_module), names);
        } else if word(at + 1) == ":" {
            let ups = (at..).step_by(3).take_while(|&at| word(at) == "super").count();
            next = at + (3 * ups).max(1);
            if word(at) == "crate" || ups == depth {
                names.extend(first_names(&tokens[at + 3 * ups.max(1)]));
            }
        }
        at = next;
    }
}

/// `a` of `a`, and `a` and `b` of `{a::x, b}`.
fn first_names(token: &TokenTree) -> Vec<String> {
    let TokenTree::Group(group) = token else { return vec![token.to_string()] };
    let words: Vec<String> = group.stream().into_iter().map(|token| token.to_string()).collect();
    words.split(|word| word == ",").filter_map(|path| path.first().cloned()).collect()
}

fn climbs(path: &str, code: &str) -> Vec<String> {
    let own = path.split('/').next().unwrap();
    let mut names = Vec::new();
    reached(code.parse().unwrap(), path.trim_end_matches("/mod.rs").split('/').count(), &mut names);
    names.retain(|name| name != own && height(name) >= height(own));
    names
}

#[test]
fn no_import_climbs() {
    let sources = sources();
    for folder in LAYERS.concat() {
        assert!(sources.contains_key(&format!("{folder}/mod.rs")), "{folder} is gone");
    }
    for (path, code) in sources.iter().filter(|(path, _)| !is_test(path)) {
        assert_eq!(climbs(path, code), [""; 0], "{path} uses a layer that is not below it");
    }
}

#[test]
fn every_way_to_climb_is_seen() {
    for (path, code) in [
        ("model/a.rs", "use crate::read::Reader;"),
        ("model/a.rs", "use crate::{base::paths, read::{Reader, Keep}};"),
        ("model/a.rs", "fn f() { g(crate::read::h()) }"),
        ("model/a.rs", "use super::super::read::Reader;"),
        ("model/mod.rs", "use super::read::Reader;"),
        ("model/a.rs", "#[cfg(test)] mod tests { use crate::render; } use crate::read;"),
    ] {
        assert_eq!(climbs(path, code), ["read"], "{code}");
    }
    assert_eq!(climbs("locate/a.rs", "use crate::compare::Study;"), ["compare"]);
    assert_eq!(climbs("read/a/b.rs", "use super::super::Reader; use crate::model::Id;"), [""; 0]);
}

/// A method that an upper layer adds to `Dataset` could be called from below with no import.
#[test]
fn the_dataset_has_its_methods_in_its_own_layer() {
    let extends = |code: &String| code.lines().any(|line| line.starts_with("impl Dataset "));
    let places: Vec<_> = sources().into_iter().filter(|(_, code)| extends(code)).collect();
    let places: Vec<_> = places.iter().map(|(path, _)| path).collect();
    assert_eq!(
        places,
        [
            "model/dataset.rs",
            "model/operations.rs",
            "model/private.rs",
            "model/secrets.rs",
            "model/snippets.rs",
            "read/mod.rs"
        ],
        "only its constructors are in `read`"
    );
}

/// A path from the crate's root, such as `["read", "pack", "Pack"]`.
type ItemPath = Vec<String>;

/// What one file says, outside its tests.
#[derive(Default)]
struct Module {
    /// Every path with `::` in it, as it is written.
    paths: Vec<ItemPath>,
    defined: BTreeSet<String>,
}

impl Module {
    fn scan(&mut self, code: TokenStream, prefix: &[String]) {
        let tokens: Vec<TokenTree> = code.into_iter().collect();
        let word = |at: usize| match tokens.get(at) {
            Some(TokenTree::Group(group)) => format!("{:?}", group.delimiter()),
            token => token.map(ToString::to_string).unwrap_or_default(),
        };
        let (mut at, mut path) = (0, prefix.to_vec());
        while let Some(token) = tokens.get(at) {
            if word(at) == "#" && tokens[at + 1].to_string().replace(' ', "") == "[cfg(test)]" {
                at = (at..).find(|&at| ["Brace", ";"].contains(&&*word(at))).unwrap();
            } else if let TokenTree::Group(group) = token {
                self.scan(group.stream(), &std::mem::replace(&mut path, prefix.to_vec()));
            } else if matches!(token, TokenTree::Ident(_)) || word(at) == "*" {
                if ["struct", "enum", "trait", "type", "fn", "const"].contains(&&*word(at)) {
                    self.defined.insert(word(at + 1));
                }
                path.push(word(at));
                if word(at + 1) == ":" && word(at + 2) == ":" {
                    at += 2;
                } else {
                    let whole = std::mem::replace(&mut path, prefix.to_vec());
                    self.paths.extend((whole.len() > 1).then_some(whole));
                }
            } else {
                path = prefix.to_vec();
            }
            at += 1;
        }
    }
}

struct Crate(BTreeMap<ItemPath, Module>);

impl Crate {
    fn new(sources: BTreeMap<String, String>) -> Self {
        let module = |(path, code): (String, String)| {
            let names = path.trim_end_matches(".rs").split('/');
            let mut module = Module::default();
            module.scan(code.parse().unwrap(), &[]);
            (
                names.filter(|name| !["mod", "lib"].contains(name)).map(String::from).collect(),
                module,
            )
        };
        Self(sources.into_iter().map(module).collect())
    }

    /// The paths into this crate that a module names.
    fn imports(&self, module: &[String]) -> Vec<ItemPath> {
        let absolute = |path: &ItemPath| match &*path[0] {
            "crate" => Some(path[1..].to_vec()),
            "super" => {
                let ups = path.iter().take_while(|name| *name == "super").count();
                Some([&module[..module.len().checked_sub(ups)?], &path[ups..]].concat())
            }
            _ => {
                self.0.contains_key(&[module, &path[..1]].concat()).then(|| [module, path].concat())
            }
        };
        self.0[module].paths.iter().filter_map(absolute).collect()
    }

    /// The module that defines an item, through any re-exports.
    fn home(&self, item: &[String]) -> Option<ItemPath> {
        let depth = (0..=item.len()).rfind(|&depth| self.0.contains_key(&item[..depth]))?;
        let module = &item[..depth];
        let Some(name) = item.get(depth).filter(|name| !self.0[module].defined.contains(*name))
        else {
            return Some(module.to_vec());
        };
        self.imports(module).into_iter().find_map(|mut path| {
            let last = path.pop().filter(|last| last == name || last == "*")?;
            // Following only the globs of children rules out an endless search.
            let is_followed = path != module && (last != "*" || path.starts_with(module));
            is_followed.then(|| self.home(&[path, vec![name.clone()]].concat()))?
        })
    }

    /// The files that lead back to themselves. A folder's `mod.rs` puts its files together, and they
    /// may use its types, so its imports from inside the folder do not count.
    fn in_circles(&self) -> Vec<String> {
        let used = |module: &ItemPath| -> BTreeSet<ItemPath> {
            let homes = self.imports(module).into_iter().filter_map(|item| self.home(&item));
            homes.filter(|home| !home.starts_with(module)).collect()
        };
        let graph: BTreeMap<_, _> = self.0.keys().map(|module| (module, used(module))).collect();
        let returns = |start: &&ItemPath| {
            let (mut seen, mut open) = (BTreeSet::new(), vec![*start]);
            while let Some(module) = open.pop() {
                open.extend(graph[module].iter().filter(|next| seen.insert(*next)));
            }
            seen.contains(*start)
        };
        self.0.keys().filter(returns).map(|module| module.join("/")).collect()
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for folder in ["analysis", "session", "wasm", "web"] {
        assert_eq!(Crate::new(sources_of(folder)).in_circles(), [""; 0], "in {folder}");
    }
}

#[test]
fn a_circle_is_seen_through_re_exports() {
    let circles = |b: &str| {
        let files = [
            ("lib.rs", "pub use x::*;"),
            ("x/mod.rs", "pub use a::A; pub use b::B;"),
            ("x/a.rs", "use super::B; pub struct A;"),
            ("x/b.rs", &format!("pub struct B; {b}")),
        ];
        Crate::new(files.map(|(path, code)| (path.into(), code.into())).into()).in_circles()
    };
    for code in
        ["use super::a::A;", "use super::{A, a};", "use crate::A;", "fn f() { crate::x::A::g() }"]
    {
        assert_eq!(circles(code), ["x/a", "x/b"], "{code}");
    }
    assert_eq!(circles("#[cfg(test)] mod tests { use crate::A; }"), [""; 0]);
}
