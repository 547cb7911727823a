//! Finds the program or library that wrote an LLVM profile, and reads its mapping once.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use crosstab_analysis::Coverage;
use object::{Object, ObjectKind, ObjectSection, ReadCache};

use super::sources::source;
use crate::coverage::decode::bytes::{Decoded, Unreadable, unreadable};
use crate::coverage::decode::covmap;
use crate::coverage::decode::profraw::Profile;
use crate::coverage::decode::regions::Mapping;
use crate::parallel::lock;
use crate::project;

type Bytes = Vec<u8>;

/// An instrumented program or shared library.
pub(super) struct Program {
    pub(super) path: PathBuf,
    build_id: Option<Bytes>,
    table: Bytes,
    mapping: OnceLock<Decoded<Mapping>>,
}

/// The named sections of a linked file, and its build id, without reading the rest.
fn sections<const N: usize>(path: &Path, names: [&str; N]) -> Option<([Bytes; N], Option<Bytes>)> {
    let cache = ReadCache::new(File::open(path).ok()?);
    let file =
        object::File::parse(&cache).ok().filter(|file| file.kind() != ObjectKind::Relocatable)?;
    let found = names.iter().map(|name| Some(file.section_by_name(name)?.data().ok()?.to_vec()));
    let found = found.collect::<Option<Vec<_>>>()?.try_into().ok()?;
    Some((found, file.build_id().ok().flatten().map(<[u8]>::to_vec)))
}

impl Program {
    fn open(path: &Path) -> Option<Self> {
        let ([table], build_id) = sections(path, ["__llvm_prf_data"])?;
        Some(Self { path: path.to_owned(), build_id, table, mapping: OnceLock::new() })
    }

    fn wrote(&self, profile: &Profile) -> bool {
        match (&self.build_id, profile.build_id) {
            (Some(own), Some(its)) => own == its,
            _ => profile.has_table(&self.table),
        }
    }

    pub(super) fn mapping(&self, root: &Path, outline: &Mutex<Coverage>) -> Decoded<&Mapping> {
        let read = || {
            let wanted = ["__llvm_covmap", "__llvm_covfun", "__llvm_prf_names"];
            let Some(([files, functions, names], _)) = sections(&self.path, wanted) else {
                return unreadable(format!("{} has no coverage mapping", self.path.display()));
            };
            let (functions, names) =
                (covmap::functions(&files, &functions)?, covmap::names(&names)?);
            let mut sources = HashMap::new();
            let named = |path: &Path| {
                sources
                    .entry(path.to_owned())
                    .or_insert_with(|| source(&root.join(path), root))
                    .clone()
            };
            Ok(Mapping::new(functions, &names, named, &mut lock(outline)))
        };
        self.mapping.get_or_init(read).as_ref().map_err(Unreadable::clone)
    }
}

pub(super) struct Programs {
    /// Where to look for the programs that a test starts in its turn.
    folder: PathBuf,
    opened: Mutex<HashMap<PathBuf, Option<Arc<Program>>>>,
    nearby: OnceLock<Vec<Arc<Program>>>,
}

impl Programs {
    pub(super) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), opened: Mutex::default(), nearby: OnceLock::new() }
    }

    pub(super) fn open(&self, path: &Path) -> Option<Arc<Program>> {
        let mut opened = lock(&self.opened);
        opened.entry(path.to_owned()).or_insert_with(|| Program::open(path).map(Arc::new)).clone()
    }

    /// Every instrumented program in the folder, the newest first.
    pub(super) fn nearby(&self) -> &[Arc<Program>] {
        self.nearby.get_or_init(|| {
            let entries = project::walk(&self.folder, &["incremental"]).build().flatten();
            let mut found: Vec<_> = entries
                .filter(project::is_file)
                .filter_map(|entry| {
                    Some((entry.metadata().ok().filter(is_executable)?, entry.into_path()))
                })
                .map(|(metadata, path)| (Reverse(metadata.modified().ok()), path))
                .collect();
            found.sort();
            found.iter().filter_map(|(_, path)| self.open(path)).collect()
        })
    }

    /// Tries `started`, the test's own program, before the others.
    pub(super) fn writer_of(&self, profile: &Profile, started: &Path) -> Option<Arc<Program>> {
        let own = self.open(started).filter(|program| program.wrote(profile));
        own.or_else(|| self.nearby().iter().find(|program| program.wrote(profile)).cloned())
    }
}

fn is_executable(metadata: &std::fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 != 0;
    #[cfg(not(unix))]
    return metadata.is_file();
}
