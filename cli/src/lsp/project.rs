//! One folder's last run, its marks, and where they lie in the files as they are now.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crosstab_analysis::Problem;
use crosstab_analysis::change::{Fate, fates};
use crosstab_analysis::why::{Cause, Lead};
use crosstab_session::{CallChoice, Job, Session, Values, View, ask};

use super::documents::{self, Documents};
use super::marks::{self, Mark, Place};
use super::rerun::Rerun;
use crate::why::kept::{self, Kept};

#[derive(Default)]
pub(super) struct Project {
    /// The size and date of the kept run that was last read.
    stamp: Option<(u64, SystemTime)>,
    /// Absent unless the last run had failures.
    pub(super) run: Option<Run>,
    pub(super) rerun: Option<Rerun>,
}

pub(super) struct Run {
    session: Session,
    view: View,
    causes: Vec<Cause>,
    /// Where its files are named from.
    sources: PathBuf,
    /// The text, when the tests ran, of each file that something is or was shown in.
    texts: BTreeMap<String, Option<String>>,
    pub(super) command: Option<String>,
    pub(super) cleared: BTreeSet<Place>,
    pub(super) marks: Vec<Mark>,
    /// The failing call of each function that the report names.
    pub(super) calls: Vec<Values>,
}

/// A file of a run as it is now.
pub(super) struct Present<'a> {
    pub(super) path: PathBuf,
    pub(super) text: Cow<'a, str>,
    /// Absent if it has not changed.
    fates: Option<Vec<Option<Fate>>>,
}

impl Present<'_> {
    /// What became of a line, unless it is gone.
    pub(super) fn follow(&self, line: u32) -> Option<Fate> {
        match &self.fates {
            Some(fates) => *fates.get(line.checked_sub(1)? as usize)?,
            None => Some(Fate { line, is_edited: false }),
        }
    }
}

impl Project {
    /// Reads the kept run if it is not the one that was last read, and says whether it did.
    pub(super) fn refresh(&mut self, root: &Path) -> Result<bool, Problem> {
        let about = kept::written_last(root).metadata().ok();
        let stamp = about.and_then(|about| Some((about.len(), about.modified().ok()?)));
        if std::mem::replace(&mut self.stamp, stamp) == stamp {
            return Ok(false);
        }
        let earlier = self.run.take();
        if stamp.is_some() {
            let unreadable = || Problem::new("the kept run is damaged", "Run `crosstab why`.");
            self.run = Run::new(root, Kept::load(root).ok_or_else(unreadable)?, earlier)?;
        }
        Ok(true)
    }
}

impl Run {
    fn new(root: &Path, kept: Kept, earlier: Option<Self>) -> Result<Option<Self>, Problem> {
        if kept.notes.rerun_all.is_none() {
            return Ok(None);
        }
        let (mut session, view) = (Session::default(), kept.ranked.view.clone());
        session.add_bytes("last.xtab", kept.pack()?);
        session.ask(&ask::Open(Job::Locate, None))?;
        let mut run = Self {
            causes: session.ask(&ask::Why(view.clone()))?.causes,
            session,
            view,
            sources: root.join(&kept.ranked.sources),
            texts: BTreeMap::new(),
            command: kept.recipe.typed_command(),
            cleared: BTreeSet::new(),
            marks: Vec::new(),
            calls: Vec::new(),
        };
        run.read_calls()?;
        // A line stays cleared from run to run, until it is edited.
        for (file, line) in earlier.iter().flat_map(|earlier| &earlier.cleared) {
            run.read_text(file)?;
            let before = earlier.as_ref().and_then(|earlier| earlier.texts.get(file)?.as_ref());
            let Some((before, after)) = before.zip(run.texts[file].as_ref()) else { continue };
            let fate = fates(file, before, after).get(*line as usize - 1).copied().flatten();
            let same = fate.filter(|fate| !fate.is_edited);
            run.cleared.extend(same.map(|fate| (file.clone(), fate.line)));
        }
        run.mark().map(|()| Some(run))
    }

    fn read_calls(&mut self) -> Result<(), Problem> {
        let choice = |lead: &Lead| {
            let (file, function, line) = (lead.file.clone()?, lead.function.clone()?, lead.line?);
            Some(CallChoice { file, function, line, ..CallChoice::default() })
        };
        let leads = self.causes.iter().flat_map(|cause| &cause.functions);
        for choice in Vec::from_iter(leads.filter(|lead| lead.call.is_some()).filter_map(choice)) {
            self.read_text(&choice.file)?;
            let call = self.session.ask(&ask::Values(self.view.clone(), choice))?;
            self.calls.extend(call.filter(|call| !self.calls.contains(call)));
        }
        Ok(())
    }

    fn read_text(&mut self, file: &String) -> Result<(), Problem> {
        if !self.texts.contains_key(file) {
            let text = self.session.ask(&ask::Text(self.view.clone(), file.clone()))?;
            self.texts.insert(file.clone(), text);
        }
        Ok(())
    }

    /// Chooses the marks anew.
    pub(super) fn mark(&mut self) -> Result<(), Problem> {
        self.marks = marks::of(&mut self.session, &self.view, &self.causes, &self.cleared)?;
        let tests = self.marks.iter().flat_map(|mark| &mark.tests).filter_map(marks::place_of);
        let places = self.marks.iter().map(|mark| mark.place.clone()).chain(tests);
        Vec::from_iter(places).iter().try_for_each(|(file, _)| self.read_text(file))
    }

    /// Whether something is or was shown in this file.
    pub(super) fn concerns(&self, path: &Path) -> bool {
        self.texts.keys().any(|file| documents::real(&self.sources.join(file)) == path)
    }

    /// Those files that are still there, by the names that the run has for them.
    pub(super) fn files<'a>(&self, documents: &'a Documents) -> BTreeMap<&str, Present<'a>> {
        let present = |file: &str, then: Option<&str>| {
            let path = documents::real(&self.sources.join(file));
            let text = documents.text(&path)?;
            let fates = then.filter(|then| *then != text).map(|then| fates(file, then, &text));
            Some(Present { path, text, fates })
        };
        let files = self.texts.iter();
        files.filter_map(|(file, then)| Some((&**file, present(file, then.as_deref())?))).collect()
    }
}
