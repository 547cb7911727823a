//! Turns the counts of Go's blocks into those of lines, by the descriptions of the packages that
//! the hook writes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crosstab_analysis::Coverage;
use serde::Deserialize;

use crate::coverage::decode::Source;
use crate::model::{At, Measured, Result};
use crate::parallel::lock;

#[derive(Deserialize)]
struct Described {
    /// The package's import path, and the file's name.
    file: String,
    name: String,
    blocks: Vec<(u32, u32)>,
}

pub(super) struct Function {
    pub(super) source: Source,
    /// Without its receiver.
    pub(super) name: String,
    /// The first and last line of each block.
    pub(super) blocks: Vec<(u32, u32)>,
}

/// The functions of one package, by their numbers.
pub(super) type Package = Arc<[Function]>;

pub(super) struct Blocks {
    /// Each module's import path and its folder, the longest path first.
    modules: Vec<(String, PathBuf)>,
    pub(super) root: PathBuf,
    /// Where the hook describes the packages.
    pub(super) folder: PathBuf,
    packages: Mutex<HashMap<PathBuf, Package>>,
    outline: Mutex<Coverage>,
}

impl Blocks {
    pub(super) fn new(mut modules: Vec<(String, PathBuf)>, root: &Path, folder: PathBuf) -> Self {
        modules.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        let (packages, outline) = Default::default();
        Self { modules, root: root.to_owned(), folder, packages, outline }
    }

    /// A pattern for all the packages of each module.
    pub(super) fn patterns(&self) -> impl Iterator<Item = String> {
        self.modules.iter().map(|(path, _)| format!("{path}/..."))
    }

    /// The folder of each module.
    pub(super) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.modules.iter().map(|(_, folder)| &**folder)
    }

    fn source(&self, file: &str) -> Source {
        let within = |(path, folder): &(String, PathBuf)| {
            Some(folder.join(file.strip_prefix(path)?.strip_prefix('/')?))
        };
        let path = self.modules.iter().find_map(within).unwrap_or_else(|| file.into());
        path.strip_prefix(&self.root).unwrap_or(&path).to_string_lossy().into()
    }

    /// The package that the file at `path` describes.
    pub(super) fn package(&self, path: &Path) -> Result<Package> {
        let mut packages = lock(&self.packages);
        if let Some(known) = packages.get(path) {
            return Ok(known.clone());
        }
        let (bytes, mut functions) = (fs::read(path).at(path)?, Vec::new());
        let mut outline = lock(&self.outline);
        for described in serde_json::Deserializer::from_slice(&bytes).into_iter() {
            let Described { file, name, blocks } = described.at(path)?;
            let source = self.source(&file);
            let file = outline.file(&source);
            let lines = blocks.iter().flat_map(|&(first, last)| first..=last);
            lines.clone().for_each(|line| file.line(line, 0));
            if let Some(first) = lines.clone().min() {
                file.function(first, lines.max(), name.trim_start_matches('*'));
            }
            let name = name.rsplit('.').next().unwrap_or_default().to_owned();
            functions.push(Function { source, name, blocks });
        }
        Ok(packages.entry(path.to_owned()).or_insert(functions.into()).clone())
    }

    /// Every line and function of the packages seen so far, with a count of zero.
    pub(super) fn outline(&self) -> Option<Measured> {
        Measured::counts(lock(&self.outline).clone())
    }
}

/// The import path of the package in `folder`, by the nearest `go.mod`.
pub(super) fn import_path(folder: &Path) -> String {
    let within = |root: &Path| {
        let text = fs::read_to_string(root.join("go.mod")).ok()?;
        let code = text.lines().map(|line| line.split("//").next().unwrap_or_default());
        let words = code.flat_map(|line| line.split([' ', '\t', '(', '"', '`']));
        let module = words.filter(|it| !it.is_empty()).skip_while(|it| *it != "module").nth(1)?;
        let parts = folder.strip_prefix(root).ok()?.iter().map(|part| part.to_string_lossy());
        Some(parts.fold(module.to_owned(), |path, part| format!("{path}/{part}")))
    };
    folder.ancestors().find_map(within).unwrap_or_else(|| folder.to_string_lossy().into())
}
