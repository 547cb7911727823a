//! The page's state, and the one reducer that changes it.
//!
//! The state says which files are wanted. [`load`] sees to it that a session of just those is open.

mod desk;
pub(crate) mod keep;
pub(crate) mod load;
mod route;
mod undo;

use std::collections::BTreeMap;
use std::rc::Rc;

use crosstab_analysis::Problem;
use crosstab_session::{Edits, Job, Opened};
use crosstab_wasm::worker::Progress;
use yew::prelude::*;

use crate::browser::engine::Engine;
pub(crate) use desk::{Arrival, Desk, Files, Offer, Target};
pub(crate) use route::{Pane, Route};

pub(crate) type Store = UseReducerHandle<State>;

/// A tab, and the name of a sample or an empty name for the user's own files. Samples have slots of
/// their own so that opening one never replaces the user's files.
pub(crate) type Slot = (Job, String);

#[derive(Clone, Default, PartialEq)]
pub(crate) struct State {
    pub route: Route,
    /// How many changes of route were steps for Back, and did not only refine the present one.
    pub steps: u32,
    /// The text box whose typing made the last step. More typing there refines that step.
    typing: Option<&'static str>,
    /// The route that Cancel goes back to, while the present one may still be being worked out.
    calm: Option<Route>,
    pub desks: BTreeMap<Slot, Rc<Desk>>,
    /// Whether what the tab held before a reload is back.
    pub restored: bool,
    /// A drop whose files are not yet on show.
    arrival: Option<Arrival>,
    /// How many drops are being walked or copied.
    pub gathering: u32,
    pub loading: Option<Engine>,
    pub progress: Option<Progress>,
    pub alert: Option<Alert>,
    pub modal: Option<Modal>,
}

/// A tab's files, and the worker that has read them.
#[derive(PartialEq)]
pub(crate) struct OpenSession {
    pub engine: Engine,
    pub files: Files,
    pub opened: Opened,
}

/// The properties of a view that shows a session.
#[derive(Properties, PartialEq)]
pub(crate) struct SessionProps {
    pub session: Rc<OpenSession>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Alert {
    Problem(Problem),
    /// What was done to the files, which Undo takes back. With it, a drop that joined earlier
    /// files, which the user may have meant to stand alone.
    Done(String, Option<Offer>),
    Note(String),
}

/// A dialog.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Modal {
    Files,
    Tests,
    Cleared,
    Export,
    Help,
}

type Change<T> = Box<dyn FnOnce(&mut T)>;

pub(crate) enum Action {
    /// Changes the route, as a step for Back.
    Go(Change<Route>),
    /// Changes the route in place.
    Refine(Change<Route>),
    /// Changes the route by typing in this box.
    Type(&'static str, Change<Route>),
    Edit(Change<Edits>),
    Undo,
    Redo,
    Gathering(bool),
    Offer(Offer, Target),
    /// Leaves out the file or folder of this name, or puts it back.
    LeaveOut(String, bool),
    FailValue(u8),
    /// Gives a slot files that are no step for Undo: a sample's, or those of an earlier visit.
    Furnish(Slot, Option<Files>, Option<BTreeMap<String, Edits>>),
    Restored,
    Load(Engine),
    Progress(Option<Progress>),
    Loaded(Slot, OpenSession),
    /// The worker died while it read this slot's files.
    Crashed(Slot, Problem),
    /// Ends the work in hand, and goes back to what was on show before it.
    Cancel,
    /// Puts away the files on show.
    Close,
    Alert(Option<Alert>),
    Modal(Option<Modal>),
}

impl Action {
    pub(crate) fn go(change: impl FnOnce(&mut Route) + 'static) -> Self {
        Self::Go(Box::new(change))
    }

    pub(crate) fn refine(change: impl FnOnce(&mut Route) + 'static) -> Self {
        Self::Refine(Box::new(change))
    }

    pub(crate) fn edit(change: impl FnOnce(&mut Edits) + 'static) -> Self {
        Self::Edit(Box::new(change))
    }

    pub(crate) fn complain(problem: Problem) -> Self {
        Self::Alert(Some(Alert::Problem(problem)))
    }
}

impl State {
    pub(crate) fn new(route: Route) -> Self {
        Self { route, ..Self::default() }
    }

    /// Whether Locate shows a case of the study, and not files of its own.
    pub(crate) fn is_in_case(&self) -> bool {
        self.route.tab == Some(Job::Locate) && !self.route.case.is_empty()
    }

    /// Where the session behind the present view is kept.
    pub(crate) fn slot(&self) -> Option<Slot> {
        let job = if self.is_in_case() { Job::Evaluate } else { self.route.tab? };
        Some((job, self.route.sample.clone()))
    }

    pub(crate) fn desk(&self) -> Option<&Desk> {
        self.desks.get(&self.slot()?).map(|desk| &**desk)
    }

    pub(crate) fn session(&self) -> Option<&Rc<OpenSession>> {
        self.desk()?.session.as_ref()
    }

    /// The route to a tab: to the user's own files if it has any, else to a sample that is open.
    pub(crate) fn route_to(&self, job: Job) -> Route {
        let mut open = self.desks.iter().filter(|(_, desk)| !desk.files().is_empty());
        let sample = open.find(|(slot, _)| slot.0 == job).map(|(slot, _)| slot.1.clone());
        Route { tab: Some(job), sample: sample.unwrap_or_default(), ..Route::default() }
    }

    /// The edits to the ranking on show.
    pub(crate) fn edits(&self) -> Edits {
        let all = self.desk().map(|desk| &desk.work.now().edits);
        all.and_then(|all| all.get(&self.route.case)).cloned().unwrap_or_default()
    }

    pub(crate) fn is_arriving(&self) -> bool {
        self.arrival.is_some()
    }

    pub(crate) fn is_busy(&self) -> bool {
        !self.restored || self.gathering > 0 || self.wanted().is_some()
    }

    fn desk_mut(&mut self, slot: Slot) -> &mut Desk {
        Rc::make_mut(self.desks.entry(slot).or_default())
    }

    /// Changes the desk on show. What an alert says of it is then out of date.
    fn at_desk(&mut self, change: impl FnOnce(&mut Desk)) {
        if let Some(slot) = self.slot() {
            let desk = self.desk_mut(slot);
            change(desk);
            desk.close_if_empty();
        }
        self.alert.take_if(|alert| matches!(alert, Alert::Done(..)));
        self.calm = None;
    }

    fn change_route(&mut self, is_step: bool, change: impl FnOnce(&mut Route)) {
        let (before, slot) = (self.route.clone(), self.slot());
        change(&mut self.route);
        self.steps += u32::from(is_step);
        self.typing = None;
        if self.slot() != slot {
            self.alert.take_if(|alert| matches!(alert, Alert::Done(..)));
            self.calm = None;
        } else if self.progress.is_none() {
            self.calm = Some(before);
        }
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Go(change) => self.change_route(true, change),
            Action::Refine(change) => self.change_route(false, change),
            Action::Type(id, change) => {
                self.change_route(self.typing != Some(id), change);
                self.typing = Some(id);
            }
            Action::Edit(change) => {
                let case = self.route.case.clone();
                self.at_desk(|desk| desk.edit(case, change));
            }
            Action::Undo => self.at_desk(|desk| desk.work.undo()),
            Action::Redo => self.at_desk(|desk| desk.work.redo()),
            Action::Gathering(true) => self.gathering += 1,
            Action::Gathering(false) => self.gathering = self.gathering.saturating_sub(1),
            Action::Offer(offer, target) => self.take(offer, target),
            Action::LeaveOut(name, is_out) => {
                self.at_desk(|desk| desk.change_files(|files| files.leave_out(&name, is_out)));
            }
            Action::FailValue(value) => {
                self.at_desk(|desk| desk.change_files(|files| files.fail_value = Some(value)));
            }
            Action::Furnish(slot, files, edits) => self.desk_mut(slot).furnish(files, edits),
            Action::Restored => self.restored = true,
            Action::Load(engine) => {
                self.stop_loading();
                self.loading = Some(engine);
            }
            Action::Progress(progress) => {
                self.calm.take_if(|_| progress.is_none() && self.loading.is_none());
                self.progress = progress;
            }
            Action::Loaded(slot, session) => self.show(slot, session),
            Action::Crashed(slot, problem) => {
                self.turn_back(slot);
                self.alert = Some(Alert::Problem(problem));
            }
            Action::Cancel => self.cancel(),
            Action::Close => {
                self.at_desk(Desk::close);
                let route = Route { tab: self.slot().map(|slot| slot.0), ..Route::default() };
                let is_own = self.route.sample.is_empty();
                self.change_route(true, |now| *now = route);
                self.alert = is_own.then(|| Alert::Done("The files are closed.".into(), None));
                self.modal = None;
            }
            Action::Alert(alert) => self.alert = alert,
            Action::Modal(modal) => (self.modal, self.calm) = (modal, None),
        }
        if self.wanted().is_none() && self.loading.is_some() {
            self.stop_loading();
            self.arrival = None;
        }
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut state = Rc::unwrap_or_clone(self);
        state.apply(action);
        Rc::new(state)
    }
}

#[hook]
pub(crate) fn use_store() -> Store {
    use_context().expect("every view is inside the app")
}

/// Makes event handlers out of actions.
pub(crate) trait Handlers {
    /// A handler that dispatches an action.
    fn on<E>(&self, action: impl Fn(E) -> Action + 'static) -> Callback<E>;

    /// A handler that changes the route, as a step for Back.
    fn go<E: 'static>(&self, change: impl FnOnce(&mut Route, E) + Clone + 'static) -> Callback<E> {
        self.on(move |event| {
            let change = change.clone();
            Action::go(move |route| change(route, event))
        })
    }

    /// A handler for the text box with this id. A run of typing is one step, and so is emptying it.
    fn typed(&self, id: &'static str, change: fn(&mut Route, String)) -> Callback<String> {
        self.on(move |text: String| match text.is_empty() {
            true => Action::go(move |route| change(route, text)),
            false => Action::Type(id, Box::new(move |route| change(route, text))),
        })
    }

    fn open<E>(&self, modal: Modal) -> Callback<E> {
        self.on(move |_| Action::Modal(Some(modal)))
    }
}

impl Handlers for Store {
    fn on<E>(&self, action: impl Fn(E) -> Action + 'static) -> Callback<E> {
        let dispatcher = self.dispatcher();
        Callback::from(move |event| dispatcher.dispatch(action(event)))
    }
}
