//! What running the tests on variants of the program showed, as small diffs.

use crosstab_analysis::experiments::{Culprit, Edit};
use crosstab_analysis::locate::Suspect;
use crosstab_analysis::why::{Findings, PassingMutant};
use yew::prelude::*;

use super::shown::{Shown, select};
use crate::state::Store;
use crate::words::{count, grouped, split_path};

/// The lines shown of each side of an edit, and the mutants shown in one place.
const MOST_LINES: usize = 8;
const MOST_MUTANTS: usize = 5;

/// All that was found, and how much was tried.
pub(super) fn all(store: &Store, shown: &Shown, findings: &Findings) -> Html {
    let mut notes = Vec::new();
    if let Some(search) = &findings.search {
        let (hunks, runs) = (count(search.hunks, "hunk"), count(search.runs, "run"));
        notes.push(format!("The change since {} has {hunks}, searched in {runs}.", search.base));
        let untold = [
            (&search.never_passed, "No undoing that was tried cured"),
            (&search.unfinished, "There was no time to finish for"),
        ];
        notes.extend(
            untold
                .iter()
                .filter(|part| !part.0.is_empty())
                .map(|(names, what)| format!("{what} {}.", tests(names))),
        );
    }
    notes.push(format!(
        "{} ran, and {} made a failing test pass and broke no test that was run.",
        count(findings.mutants, "mutant"),
        grouped(findings.leads.len())
    ));
    notes.extend(
        (findings.untried > 0)
            .then(|| format!("There was no time for {} more.", grouped(findings.untried))),
    );
    html! { <>{ those(store, shown, findings, |_| true) }<p class="note">{ notes.join(" ") }</p></> }
}

/// The experiments that changed this suspect's lines.
pub(super) fn on(store: &Store, shown: &Shown, findings: &Findings, suspect: &Suspect) -> Html {
    those(store, shown, findings, |edit| {
        let last = edit.line + edit.removed.len().max(edit.added.len()).saturating_sub(1) as u32;
        suspect.file.as_ref() == Some(&edit.file)
            && suspect.line <= Some(last)
            && suspect.end_line >= Some(edit.line)
    })
}

fn those(
    store: &Store,
    shown: &Shown,
    findings: &Findings,
    is_wanted: impl Fn(&Edit) -> bool,
) -> Html {
    let diff = |edit: &Edit| {
        let element = shown.failures.edited.get(&format!("{}:{}", edit.file, edit.line));
        diff(edit, element.map(|name| select(store, name)))
    };
    let culprits = findings.search.iter().flat_map(|search| &search.culprits);
    let culprits = culprits.filter(|culprit| culprit.hunks.iter().any(&is_wanted));
    let mutants: Vec<&PassingMutant> =
        findings.leads.iter().filter(|mutant| is_wanted(&mutant.edit)).collect();
    html! {
        <>
            for one in culprits { { culprit(one, diff) } }
            for one in mutants.iter().take(MOST_MUTANTS) { { passing_mutant(one, diff) } }
            if mutants.len() > MOST_MUTANTS { <p class="note">{ format!("and {}", count(mutants.len() - MOST_MUTANTS, "more mutant")) }</p> }
        </>
    }
}

fn tests(names: &[String]) -> String {
    match names {
        [only] => only.clone(),
        several => count(several.len(), "test"),
    }
}

fn culprit(culprit: &Culprit, diff: impl Fn(&Edit) -> Html) -> Html {
    let (what, it) = match culprit.hunks.len() {
        1 => ("This edit makes".into(), "it"),
        hunks => (format!("These {hunks} edits together make"), "them"),
    };
    let enough =
        if culprit.undoing_cures { "is enough" } else { "alone was not shown to be enough" };
    html! {
        <div class="experiment">
            <p><b>{ format!("{what} {} fail.", tests(&culprit.tests)) }</b>{ format!(" Undoing {it} {enough} for a pass.") }</p>
            for hunk in &culprit.hunks { { diff(hunk) } }
        </div>
    }
}

fn passing_mutant(mutant: &PassingMutant, diff: impl Fn(&Edit) -> Html) -> Html {
    let others = match mutant.spared {
        _ if mutant.whole_suite => "It breaks no other test.".into(),
        0 => "No passing test runs it, but it may still break one.".into(),
        spared => format!(
            "It breaks none of {}, but not every test was run.",
            count(spared, "passing test")
        ),
    };
    html! {
        <div class="experiment">
            <p><b>{ "A hint, not a fix: " }</b>{ format!("this mutant makes {} pass. {others}", tests(&mutant.cured)) }</p>
            { diff(&mutant.edit) }
        </div>
    }
}

/// Without the indentation that the lines share. Its place is a link if it is ranked.
fn diff(edit: &Edit, onclick: Option<Callback<MouseEvent>>) -> Html {
    let place = format!("{}:{}", split_path(&edit.file).1, edit.line);
    let filled = edit.removed.iter().chain(&edit.added).filter(|line| !line.trim().is_empty());
    let margin = filled.map(|line| line.len() - line.trim_ascii_start().len()).min().unwrap_or(0);
    let side = |lines: &[String], class: &'static str, sign: char| {
        html! {
            <>
                for line in lines.iter().take(MOST_LINES) {
                    <code {class}>{ format!("{sign} {}", line.get(margin..).unwrap_or_default()) }</code>
                }
                if lines.len() > MOST_LINES { <code {class}>{ format!("{sign} ({} more)", lines.len() - MOST_LINES) }</code> }
            </>
        }
    };
    html! {
        <div class="diff">
            if let Some(onclick) = onclick {
                <button class="link" {onclick}>{ place }</button>
            } else {
                <span title={edit.file.clone()}>{ place }<span class="muted">{ " (not ranked)" }</span></span>
            }
            { side(&edit.removed, "removed", '−') }{ side(&edit.added, "added", '+') }
        </div>
    }
}
