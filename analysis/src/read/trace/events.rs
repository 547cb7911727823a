//! A trace's sites and events, and their folding by the core.

use crosstab_core::Error;
use crosstab_core::spectra::{Event, Fold, Frame, Site, Slot, Spectra, Step, Steps};
use foldhash::HashMap;

/// A statement or a function's header, as the trace declares it.
#[derive(Clone, Debug)]
pub(crate) struct Declared {
    /// An index into the trace's files.
    pub file: usize,
    pub line: u32,
    /// What tells it from the other sites of its line.
    pub nth: u32,
    /// The index of its function's header, which is its own if it is one.
    pub function: u32,
    /// A function's name.
    pub name: Option<String>,
}

/// A trace whose sites and variables are numbered by their indexes here.
#[derive(Debug, Default)]
pub(crate) struct Trace {
    pub test: String,
    pub files: Vec<String>,
    pub sites: Vec<Declared>,
    pub variables: Vec<String>,
    pub(super) back_edges: Vec<(u32, u32)>,
    /// Calls and returns are balanced, and output is kept apart.
    pub(super) events: Vec<Event<'static>>,
    /// Whether the tracer records definitions and uses.
    pub has_data: bool,
    /// What the test printed, if the tracer records that.
    pub output: Option<Vec<u8>>,
    /// Whether the events stop before the test did.
    pub is_cut: bool,
    /// The sites that ran after the cut.
    pub beyond: Vec<u32>,
    /// The sites that ran before any test did.
    pub setup: Vec<u32>,
    /// The line of the first event that belongs to no call.
    pub stray: Option<u64>,
}

/// The numbers that the core is to see for a trace's sites and variables, by their indexes.
#[derive(Debug)]
pub(crate) struct Numbering {
    pub sites: Vec<Site>,
    pub variables: Vec<u32>,
}

/// The steps of each path, by its digest.
pub(crate) type Paths = HashMap<u64, Vec<Step>>;

/// A statement that comes twice in the path, which shows that a back edge was not declared.
pub(crate) fn repeated(path: &[Step]) -> Option<u32> {
    let statement = |step: &Step| if let Step::Statement(site) = step { Some(*site) } else { None };
    let mut sites: Vec<u32> = path.iter().filter_map(statement).collect();
    sites.sort_unstable();
    sites.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
}

impl Trace {
    /// The numbering for a trace that is not being compared with another.
    pub(crate) fn own_numbering(&self) -> Numbering {
        Numbering {
            sites: (0..self.sites.len() as u32).map(Site::new).collect(),
            variables: (0..self.variables.len() as u32).collect(),
        }
    }

    /// The events as the trace numbers them.
    pub(crate) fn events(&self) -> impl Iterator<Item = Event<'static>> {
        self.events.iter().copied()
    }

    /// Folds the trace, lending the core more memory until it has enough.
    pub(crate) fn fold<T>(
        &self,
        numbering: &Numbering,
        then: impl FnOnce(&Spectra<'_>, &Paths) -> T,
    ) -> T {
        let id = |site: u32| numbering.sites[site as usize].id;
        let mut back_edges: Vec<_> = self.back_edges.iter().map(|&(a, b)| (id(a), id(b))).collect();
        let (mut slots, mut frames) =
            (Slot::needed(8 * self.sites.len() + self.events.len() / 64), 1024);
        loop {
            let (mut table, mut stack) = (vec![Slot::EMPTY; slots], vec![Frame::EMPTY; frames]);
            let mut paths = Paths::default();
            let mut keep =
                |digest: u64, steps: Steps<'_>| _ = paths.insert(digest, steps.collect());
            let mut fold = Fold::new(&mut table, &mut stack, &mut back_edges);
            let pushed =
                self.events().try_for_each(|event| fold.push(numbering.apply(event), &mut keep));
            match pushed.and_then(|()| fold.finish(&mut keep)) {
                Ok(spectra) => return then(&spectra, &paths),
                Err(Error::Buffer { lent, .. }) if lent == frames && lent != slots => frames *= 4,
                Err(_) if slots == frames => (slots, frames) = (4 * slots, 2 * frames),
                Err(_) => slots *= 4,
            }
        }
    }
}

impl Numbering {
    pub(crate) fn apply(&self, mut event: Event<'static>) -> Event<'static> {
        match &mut event {
            Event::Enter(site) | Event::Resume(site) | Event::Statement(site) => {
                *site = self.sites[site.id as usize];
            }
            Event::Define(variable) | Event::Use(variable) => {
                variable.name = self.variables[variable.name as usize];
            }
            _ => {}
        }
        event
    }
}

/// How reports name a predicate's outcome.
pub(crate) fn outcome_name(outcome: u32) -> String {
    match outcome {
        0 => "false".into(),
        1 => "true".into(),
        other => format!("outcome {other}"),
    }
}
