//! The last run, kept in `.crosstab` below the folder in which it ran. It answers only when it is
//! asked for, so one that is missing or damaged never keeps the tests from running.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crosstab_analysis::{Dataset, Input, Pack, Problem, ProblemKind, ReadOptions};
use crosstab_session::View;
use serde::{Deserialize, Serialize};

use crate::files::{self, KEPT_FOLDER};
use crate::pipeline::{self, Notes, Options};
use crate::settings::{ProjectSettings, Settings};
use crate::suite::SuiteArgs;
use crate::terminal;

const PACK: &str = "last.xtab";
const NOTES: &str = "last.json";

/// How the run was ranked, so that an editor can mark what the terminal did.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ranked {
    pub(crate) view: View,
    /// The folder of the sources, from that of the run.
    pub(crate) sources: PathBuf,
}

/// The file whose change means that a new run is kept in `root`, and whole.
pub(crate) fn written_last(root: &Path) -> PathBuf {
    root.join(KEPT_FOLDER).join(NOTES)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Kept {
    pub(crate) recipe: Settings,
    pub(crate) notes: Notes,
    pub(crate) ranked: Ranked,
    /// The pack's own checksum, so that these notes are never taken for another run's.
    checksum: Vec<u8>,
    /// Where the tests ran.
    #[serde(skip)]
    pub(super) folder: PathBuf,
    /// The pack's date.
    #[serde(skip, default = "SystemTime::now")]
    pub(crate) ended: SystemTime,
}

fn checksum(pack: &[u8]) -> Vec<u8> {
    pack[pack.len().saturating_sub(4)..].into()
}

fn damaged() -> Problem {
    Problem::new("the kept run is damaged", "Run `crosstab why`, which replaces it.")
}

impl Kept {
    pub(super) fn new(folder: &Path, recipe: Settings, notes: Notes) -> Self {
        let (ranked, checksum) = Default::default();
        Self { recipe, notes, ranked, checksum, folder: folder.into(), ended: SystemTime::now() }
    }

    /// All but the pack.
    pub(crate) fn load(folder: &Path) -> Option<Self> {
        let kept = serde_json::from_slice(&fs::read(written_last(folder)).ok()?).ok()?;
        let ended = folder.join(KEPT_FOLDER).join(PACK).metadata().and_then(|it| it.modified());
        Some(Self { folder: folder.into(), ended: ended.unwrap_or(SystemTime::UNIX_EPOCH), ..kept })
    }

    /// The latest of the runs that are kept in these folders, with its dataset.
    pub(super) fn newest_in(folders: [&Path; 2]) -> Result<(Self, Dataset), Problem> {
        let Some(kept) = folders.into_iter().filter_map(Self::load).max_by_key(|kept| kept.ended)
        else {
            return Err(match folders.iter().any(|folder| written_last(folder).exists()) {
                true => damaged(),
                false => Problem::new("no run is kept in this folder", "Run `crosstab why` first."),
            });
        };
        let input = Input::from_bytes(format!("{KEPT_FOLDER}/{PACK}"), kept.pack()?);
        let data = Dataset::read(vec![input], &ReadOptions::default()).map_err(|_| damaged())?;
        Ok((kept, data))
    }

    /// Gives the arguments this run's folder, and what they leave open of its settings and the project's.
    pub(super) fn fill(
        &self,
        project: &ProjectSettings,
        suite: &mut SuiteArgs,
        options: &mut Options,
    ) {
        options.project = Some(self.folder.clone());
        self.recipe.clone().fill(suite, options);
        project.fill(suite, options);
        options.project = Some(self.folder.clone());
    }

    pub(crate) fn pack(&self) -> Result<Vec<u8>, Problem> {
        let pack = fs::read(self.folder.join(KEPT_FOLDER).join(PACK)).ok();
        pack.filter(|pack| checksum(pack) == self.checksum).ok_or_else(damaged)
    }

    /// Keeps the run, whose outputs are dropped already. Failing to is only worth a note.
    pub(super) fn keep(self, data: &Dataset, options: &Options) {
        if let Err(problem) = self.write(data, options) {
            let cause = format!("this run could not be saved for --last: {}", problem.cause);
            terminal::warn(&[Problem::new(cause, problem.cure).of_kind(ProblemKind::Note)]);
        }
    }

    fn write(mut self, data: &Dataset, options: &Options) -> Result<(), Problem> {
        let folder = files::kept_folder(&self.folder)?;
        let pack = Pack::quickly(&pipeline::publishable(data, options))?;
        // What the options cannot do is reported with the answer.
        self.ranked.view = crate::page::view(data, &options.query()).unwrap_or_default();
        self.ranked.sources =
            files::relative(&options.sources()?.folder, &self.folder.canonicalize()?);
        self.checksum = checksum(&pack);
        files::write(&folder.join(PACK), &pack)?;
        fs::File::options().write(true).open(folder.join(PACK))?.set_modified(self.ended)?;
        files::write(&folder.join(NOTES), &serde_json::to_vec(&self).unwrap_or_default())
    }
}
