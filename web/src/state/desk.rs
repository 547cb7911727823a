//! One tab's work, which is its files and the edits to them, and how a drop changes it.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use crosstab_session::{Edits, FileSet, Given, Job, Place};

use super::undo::Undoable;
use super::{Alert, OpenSession, Route, Slot, State};
use crate::browser::engine::Engine;
use crate::browser::files::Content;
use crate::words::count;

/// A value that is large and never changes, so it is equal only to itself.
#[derive(Default)]
pub(crate) struct Shared<T>(Rc<T>);

impl<T> From<T> for Shared<T> {
    fn from(value: T) -> Self {
        Self(Rc::new(value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub(crate) type Files = Shared<FileSet<Content>>;
pub(crate) type Offer = Shared<Dropped>;

/// What one drop, pick or paste holds.
pub(crate) struct Dropped {
    pub files: Vec<Given<Content>>,
    pub unopened: Vec<String>,
    /// The earlier files that it has later versions of.
    pub outdated: Vec<Content>,
    /// Other files at its paths, from before a reload. They may be of another shard or an earlier run.
    pub doubtful: Vec<Content>,
}

impl Dropped {
    /// The same drop, once the user has said that it replaces the doubtful files.
    pub(crate) fn as_rerun(&self) -> Self {
        let (files, unopened) = (self.files.clone(), self.unopened.clone());
        Self { files, unopened, outdated: self.doubtful.clone(), doubtful: Vec::new() }
    }
}

/// Where dropped files go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    /// With the files on show.
    Add,
    /// In place of them.
    Afresh,
    /// With them, as one of the two versions that Compare takes.
    Side(usize),
}

/// All that Undo takes back.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Work {
    pub files: Files,
    /// By case, since the cases of one program share the names of tests and lines.
    pub edits: BTreeMap<String, Edits>,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Desk {
    pub work: Undoable<Work>,
    /// While other files are being read, it is still of the last ones.
    pub session: Option<Rc<OpenSession>>,
    /// Whether Cancel has ended the session's worker, so that its files must be read again.
    pub is_reopening: bool,
}

/// What is left to do once a drop has been read.
#[derive(Clone, PartialEq)]
pub(crate) struct Arrival {
    slot: Slot,
    is_afresh: bool,
    alert: Option<Alert>,
}

impl Desk {
    pub(crate) fn files(&self) -> &Files {
        &self.work.now().files
    }

    pub(super) fn edit(&mut self, case: String, change: impl FnOnce(&mut Edits)) {
        self.work.change(|work| {
            change(work.edits.entry(case).or_default());
            work.edits.retain(|_, edits| *edits != Edits::default());
        });
    }

    pub(super) fn change_files(&mut self, change: impl FnOnce(&mut FileSet<Content>)) {
        let mut files = (**self.files()).clone();
        change(&mut files);
        self.set_files(files.into());
    }

    /// Undo does not go back to before the first files.
    fn set_files(&mut self, files: Files) {
        match self.files().is_empty() && !self.work.can_undo() {
            true => self.work.amend(|work| work.files = files),
            false => self.work.change(|work| work.files = files),
        }
    }

    pub(super) fn furnish(&mut self, files: Option<Files>, edits: Option<BTreeMap<String, Edits>>) {
        self.work.amend(|work| {
            work.files = files.unwrap_or_else(|| work.files.clone());
            work.edits.extend(edits.unwrap_or_default());
        });
    }

    pub(super) fn close(&mut self) {
        self.work.change(|work| *work = Work::default());
    }

    pub(super) fn close_if_empty(&mut self) {
        if self.files().is_empty() {
            self.session = None;
        }
    }
}

impl State {
    /// The files that should be on show and are not yet.
    pub(crate) fn wanted(&self) -> Option<(Slot, Files)> {
        let slot = self.arrival.as_ref().map(|arrival| arrival.slot.clone()).or(self.slot())?;
        let desk = self.desks.get(&slot)?;
        let is_open = desk.session.as_ref().is_some_and(|open| open.files == *desk.files());
        (!desk.files().is_empty() && (!is_open || desk.is_reopening))
            .then(|| (slot, desk.files().clone()))
    }

    /// The slot that a drop goes to, its place there, and whether it replaces what the slot has.
    /// The first page and the samples show none of the user's files, so a drop there joins none.
    pub(crate) fn destination(&self, target: Target) -> (Slot, Place, bool) {
        if let (true, Target::Add, Some(slot)) = (self.is_in_case(), target, self.slot()) {
            return (slot, Place::Case(self.route.case.clone()), false);
        }
        let slot = (self.route.tab.unwrap_or(Job::Locate), String::new());
        let is_on_its_way = self.arrival.as_ref().is_some_and(|arrival| arrival.slot == slot);
        let joins =
            target != Target::Afresh && (self.slot().as_ref() == Some(&slot) || is_on_its_way);
        (
            slot,
            if let Target::Side(side) = target { Place::Side(side) } else { Place::Anywhere },
            !joins,
        )
    }

    pub(super) fn take(&mut self, offer: Offer, target: Target) {
        let (slot, place, is_afresh) = self.destination(target);
        let earlier = self.desk_mut(slot.clone()).files().clone();
        let mut files = if is_afresh { FileSet::default() } else { (*earlier).clone() };
        let is_anywhere = place == Place::Anywhere;
        let added =
            files.add(place, offer.files.clone(), |old| offer.outdated.contains(&old.content));
        files.unopened.extend(offer.unopened.iter().cloned());
        self.modal = None;
        if added.new == 0 && added.replaced == 0 && is_anywhere {
            self.alert = Some(Alert::Note("Those files are here already.".into()));
            return;
        }
        let alone = Some(offer.clone()).filter(|_| is_anywhere);
        let alert = match added.replaced {
            _ if earlier.is_empty() => None,
            _ if is_afresh => {
                Some(Alert::Done("These files took the place of the earlier ones.".into(), None))
            }
            _ if matches!(target, Target::Side(_)) => {
                let text = "A run replaces what was on its side, and other files join it.";
                Some(Alert::Done(
                    format!("Took in {}. {text}", count(offer.files.len(), "file")),
                    None,
                ))
            }
            0 if alone.is_some() && !offer.doubtful.is_empty() => {
                let text = "Some of these files have the paths of earlier ones, and both count. Is this a later run?";
                Some(Alert::Done(text.into(), alone))
            }
            0 => Some(Alert::Done(
                format!("Added {} to those that were here.", count(added.new, "file")),
                alone,
            )),
            old => Some(Alert::Done(
                format!("Replaced {} that had changed on disk.", count(old, "file")),
                alone,
            )),
        };
        self.desk_mut(slot.clone()).set_files(files.into());
        let is_afresh = is_afresh
            || self.arrival.as_ref().is_some_and(|last| last.slot == slot && last.is_afresh);
        (self.arrival, self.alert) = (Some(Arrival { slot, is_afresh, alert }), None);
    }

    /// Puts a session on show, unless other files have been asked for since.
    pub(super) fn show(&mut self, mut slot: Slot, session: OpenSession) {
        if self.loading.take_if(|loading| *loading == session.engine).is_none() {
            return;
        }
        self.progress = None;
        if self.wanted() != Some((slot.clone(), session.files.clone())) {
            return;
        }
        let mut arrival = self.arrival.take();
        if session.opened.job != slot.0 {
            // The files turned out to be for another tab, and move there.
            self.turn_back(slot.clone());
            slot.0 = session.opened.job;
            let desk = self.desk_mut(slot.clone());
            let text = "These files took the place of the earlier ones.";
            let alert = (!desk.files().is_empty()).then(|| Alert::Done(text.into(), None));
            desk.set_files(session.files.clone());
            arrival = Some(Arrival { slot: slot.clone(), is_afresh: true, alert });
        }
        let is_unused = session.opened.last_is_unused;
        let desk = self.desk_mut(slot.clone());
        (desk.session, desk.is_reopening) = (Some(Rc::new(session)), false);
        if let Some(Arrival { is_afresh, mut alert, .. }) = arrival {
            if is_afresh {
                desk.work.amend(|work| work.edits.clear());
            }
            if is_afresh || self.slot().as_ref() != Some(&slot) {
                let route = Route { tab: Some(slot.0), sample: slot.1, ..Route::default() };
                self.change_route(true, |now| *now = route);
            }
            if let Some(Alert::Done(text, _)) = alert.as_mut().filter(|_| is_unused) {
                text.push_str(
                    " None of it is coverage, test results, a diff or a source of this run.",
                );
            }
            self.alert = alert;
        }
        self.calm = Some(self.route.plain());
    }

    pub(super) fn stop_loading(&mut self) {
        self.loading.take().inspect(Engine::cancel);
        self.progress = None;
    }

    /// Gives up on a slot's new files, for those that it last had on show.
    pub(super) fn turn_back(&mut self, slot: Slot) {
        self.stop_loading();
        let was_dropped = self.arrival.take().is_some();
        let desk = self.desk_mut(slot);
        desk.is_reopening = false;
        match desk.session.as_ref().map(|open| open.files.clone()) {
            Some(files) => desk.work.amend(|work| work.files = files),
            None if was_dropped => desk.work.amend(|work| work.files = Files::default()),
            None => desk.work.change(|work| work.files = Files::default()),
        }
    }

    pub(super) fn cancel(&mut self) {
        if let Some((slot, _)) = self.wanted() {
            self.turn_back(slot);
            if self.session().is_none() {
                self.route.sample.clear();
            }
        } else if let (Some(slot), Some(session)) = (self.slot(), self.session()) {
            // Work on a result that is open is stopped by reading its files into a new worker.
            session.engine.cancel();
            (self.desk_mut(slot).is_reopening, self.progress) = (true, None);
            if let Some(calm) = self.calm.take() {
                self.route = calm;
            }
        }
    }
}
