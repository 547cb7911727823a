//! Compares a test's two traces, once their sites are aligned, and finds where they first part.

use crosstab_core::spectra::{Differences, Event, Site, Spectrum};
use foldhash::HashMap;

use super::edits::Edits;
use super::files::{Files, Place};
use super::open_trace::open_trace;
use super::version::{Both, SIDES};
use super::{Divergence, Location};
use crate::base::problem::{Result, quoted};
use crate::model::{Dataset, Test};
use crate::read::trace::{Numbering, Paths, Trace, outcome_name, repeated};

/// What two traces say.
pub(super) struct Traced {
    pub differences: Differences,
    pub divergence: Option<Divergence>,
    pub is_cut: bool,
}

/// A trace, with its sites numbered like those of the other.
struct Aligned<'a> {
    side: usize,
    trace: &'a Trace,
    /// The pair of each of its files.
    pairs: &'a [usize],
    numbering: Numbering,
}

/// `None` unless the test has a trace on both sides.
pub(super) fn compare(
    data: Both<&Dataset>,
    tests: Both<&Test>,
    files: &Files,
    edits: &Edits,
) -> Result<Option<Traced>> {
    if tests.iter().any(|test| test.trace.is_none()) {
        return Ok(None);
    }
    let traces =
        [open_trace(tests[0], data[0], 0, files)?, open_trace(tests[1], data[1], 1, files)?];

    let mut ids: HashMap<(usize, Place, u32, bool), u32> = HashMap::default();
    let mut names: HashMap<&str, u32> = HashMap::default();
    let mut both = Vec::new();
    for (side, (trace, pairs)) in traces.iter().enumerate() {
        let sites = trace.sites.iter().map(|site| {
            let (pair, fresh) = (pairs[site.file], ids.len() as u32);
            let key = (pair, files.place(side, pair, site.line), site.nth, site.name.is_some());
            let revision =
                if edits.is_changed(side, pair, site.line) { side as u32 + 1 } else { 0 };
            Site { id: *ids.entry(key).or_insert(fresh), revision }
        });
        let variables = trace.variables.iter().map(|name| {
            let fresh = names.len() as u32;
            *names.entry(name).or_insert(fresh)
        });
        let numbering = Numbering { sites: sites.collect(), variables: variables.collect() };
        both.push(Aligned { side, trace, pairs, numbering });
    }
    let both = [&both[0], &both[1]];

    let is_cut = traces.iter().any(|(trace, _)| trace.is_cut);
    let mut differences = if is_cut { Differences::UNKNOWN } else { fold(both) };
    let parting = Parting::find(both);
    if is_cut {
        differences.set(Spectrum::CompletePath, parting.next.map(|_| true));
        differences.set(
            Spectrum::Execution,
            (parting.next.is_some() || parting.edits.is_some()).then_some(true),
        );
    } else if !edits.is_known() && parting.next.is_none() {
        // The same path may have run other text.
        differences.set(Spectrum::Execution, None);
    }
    Ok(Some(Traced { differences, divergence: parting.report(both, files), is_cut }))
}

fn fold([before, after]: Both<&Aligned<'_>>) -> Differences {
    let has_loop = |paths: &Paths| paths.values().any(|path| repeated(path).is_some());
    before.trace.fold(&before.numbering, |old, old_paths| {
        after.trace.fold(&after.numbering, |new, new_paths| {
            let mut differences = old.differences(new);
            if has_loop(old_paths) || has_loop(new_paths) {
                differences.set(Spectrum::PathHit, None);
                differences.set(Spectrum::PathCount, None);
            }
            if !(before.trace.has_data && after.trace.has_data) {
                differences.set(Spectrum::DataHit, None);
                differences.set(Spectrum::DataCount, None);
            }
            differences
        })
    })
}

fn site_of(event: Event<'_>) -> Option<Site> {
    match event {
        Event::Enter(site) | Event::Resume(site) | Event::Statement(site) => Some(site),
        _ => None,
    }
}

/// A step of control with no revision, so that an edited statement is the same step.
fn unrevised(mut event: Event<'static>) -> Event<'static> {
    if let Event::Enter(site) | Event::Resume(site) | Event::Statement(site) = &mut event {
        site.revision = 0;
    }
    event
}

/// What two traces have in common at their start. Sites are indexes into their own trace.
#[derive(Default)]
struct Parting {
    statements: u64,
    /// The later version's current site.
    at: Option<u32>,
    /// The first edited site in each trace with the statements before it, and the last one.
    edits: Option<(Both<u32>, u64, u32)>,
    /// What each does next, if control parts.
    next: Option<Both<Option<Event<'static>>>>,
}

impl Parting {
    fn find(both: Both<&Aligned<'_>>) -> Self {
        let mut events = both.map(|one| {
            one.trace.events().filter(|event| !matches!(event, Event::Define(_) | Event::Use(_)))
        });
        let (mut parting, mut callers) = (Self::default(), Vec::new());
        loop {
            let next = events.each_mut().map(Iterator::next);
            let aligned =
                SIDES.map(|side| next[side].map(|event| both[side].numbering.apply(event)));
            if next == [None; 2]
                || SIDES.iter().any(|&side| next[side].is_none() && both[side].trace.is_cut)
            {
                return parting;
            }
            if aligned[0].map(unrevised) != aligned[1].map(unrevised) {
                return Self { next: Some(next), ..parting };
            }
            match next[1] {
                Some(Event::Enter(_) | Event::Resume(_)) => callers.push(parting.at),
                Some(Event::Leave) => parting.at = callers.pop().flatten(),
                _ => {}
            }
            if let [Some(old), Some(new)] = next.map(|event| event.and_then(site_of)) {
                parting.at = Some(new.id);
                if aligned[0] != aligned[1] {
                    parting.edits.get_or_insert(([old.id, new.id], parting.statements, new.id)).2 =
                        new.id;
                }
                parting.statements += u64::from(matches!(next[1], Some(Event::Statement(_))));
            }
        }
    }

    /// Where control parts, or if it never does, the first statement whose text differs.
    fn report(&self, both: Both<&Aligned<'_>>, files: &Files) -> Option<Divergence> {
        let location = |site| both[1].location(site, files);
        if let Some(next) = self.next {
            let [before, after] = SIDES.map(|side| both[side].describe(next[side], files));
            let (at, last_edit) =
                (self.at.map(location), self.edits.map(|edits| location(edits.2)));
            return Some(Divergence { statements: self.statements, at, before, after, last_edit });
        }
        let (sites, statements, _) = self.edits?;
        let [before, after] = SIDES.map(|side| {
            let site = &both[side].trace.sites[sites[side] as usize];
            format!("ran {}", quoted(files.text(side, both[side].pairs[site.file], site.line)))
        });
        Some(Divergence {
            statements,
            at: Some(location(sites[1])),
            before,
            after,
            last_edit: None,
        })
    }
}

impl Aligned<'_> {
    fn location(&self, site: u32, files: &Files) -> Location {
        let site = &self.trace.sites[site as usize];
        let pair = self.pairs[site.file];
        files.location(pair, files.place(self.side, pair, site.line))
    }

    fn describe(&self, event: Option<Event<'_>>, files: &Files) -> String {
        match (event, event.and_then(site_of)) {
            (_, Some(site)) => match &self.trace.sites[site.id as usize].name {
                Some(name) => format!("called {name}"),
                None => format!("went to {}", self.location(site.id, files)),
            },
            (Some(Event::Outcome(outcome)), _) => format!("took {}", outcome_name(outcome)),
            (Some(_), _) => "left the function".into(),
            (None, _) => "ended".into(),
        }
    }
}
