//! How well each kind of spectrum finds the tests that reveal a fault, as Harrold measures it.

use crosstab_analysis::compare::KindPair;
use crosstab_analysis::{FrontEnd, Reword};
use crosstab_session::{Measures, ask};
use yew::prelude::*;

use crate::browser::engine::Engine;
use crate::widgets::{table, use_answer};
use crate::words::{count, grouped};

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub engine: Engine,
    pub pair: String,
}

#[component]
pub(super) fn MeasureTables(Props { engine, pair }: &Props) -> Html {
    let answer = use_answer(engine, ask::Measures(pair.clone()));
    html! {
        <div class="report" tabindex="0" role="group" aria-label="Measures" aria-busy={answer.busy.to_string()}>
            { answer.value.as_deref().map(tables) }
        </div>
    }
}

fn tables(measures: &Measures) -> Html {
    let percent = |value: Option<f64>| value.map_or("–".into(), |value| format!("{value:.1}%"));
    let kinds = measures.kinds.iter().map(|kind| {
        let estimate = if kind.estimated { " (estimated)" } else { "" };
        let differing = match kind.available {
            0 => "unavailable".into(),
            available => format!("{} of {}", grouped(kind.differing), grouped(available)),
        };
        let name = format!("{}{estimate}", kind.name);
        vec![name, kind.title.clone(), differing, percent(kind.imprecision), percent(kind.unsafety)]
    });
    let note = format!(
        "Imprecision is the share of differing tests that reveal no fault. Unsafety is the share of \
         revealing tests that do not differ. {} of {} could be judged by output, and the rest by verdict.",
        grouped(measures.judged_by_output),
        count(measures.tests, "test"),
    );
    let mut reworded = measures.kinds.clone();
    reworded.reword(FrontEnd::Page);
    let lacking: Vec<_> =
        reworded.iter().filter_map(|k| Some((&k.name, k.to_collect.as_ref()?))).collect();
    html! {
        <>
            for violation in &measures.violations {
                <p class="warning-card">{ format!(
                    "Unsound data: for {}, {} differs though {} does not.",
                    violation.test, violation.differs, violation.same,
                ) }</p>
            }
            if let Some(selected) = measures.selected {
                <p class="card">
                    { format!("The change selects {} to run again. Export has the list.", count(selected, "test")) }
                </p>
            }
            { table("Kinds of spectrum", &note, &["Kind", "Records", "Differs in", "Imprecision", "Unsafety"], 2, kinds) }
            if !lacking.is_empty() {
                <section class="card">
                    <h2>{ "How to collect the rest" }</h2>
                    for group in lacking.chunk_by(|a, b| a.1 == b.1) {
                        <p><b>{ group.iter().map(|kind| &**kind.0).collect::<Vec<_>>().join(", ") }{ ": " }</b>{ group[0].1 }</p>
                    }
                </section>
            }
            { kind_against_kind(&measures.pairs) }
        </>
    }
}

/// The paper's Table 5.
pub(super) fn kind_against_kind(pairs: &[KindPair]) -> Html {
    let pairs = pairs.iter().map(|pair| {
        let counts = [pair.first_differs, pair.second_differs, pair.only_first, pair.only_second];
        [pair.first.clone(), pair.second.clone()].into_iter().chain(counts.map(grouped)).collect()
    });
    let columns = ["A", "B", "A differs", "B differs", "Only A", "Only B"];
    table("Kind against kind", "The tests for which each differs.", &columns, 2, pairs)
}
