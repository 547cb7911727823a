//! Evaluate: how well each method does on cases whose faults are known.

use std::rc::Rc;

use crosstab_analysis::evaluate::{Denominator, Ties};
use crosstab_session::{CaseRow, Findings, StudyView, ask};
use yew::prelude::*;

use crate::shell::{DropZone, sample_button};
use crate::state::{Handlers, Route, SessionProps, Store, Target, use_store};
use crate::widgets::{
    self, Plot, TextBox, Windowed, check, choice, method_choice, prose, segments, use_answer,
};
use crate::words::{count, short};

pub(crate) fn study_view(route: &Route) -> StudyView {
    let methods = if route.methods.is_empty() { "crosstab,tarantula" } else { &route.methods };
    StudyView {
        plotted: methods.split(',').map(String::from).collect(),
        against: route.against.clone(),
        ties: route.ties,
        denominator: route.denominator,
        drop_spurious: route.drop_spurious,
        sample_tests: route.sample_tests,
    }
}

#[component]
pub(crate) fn Start() -> Html {
    let store = use_store();
    html! {
        <div class="start">
            <h1>{ "Measure methods on programs whose faults are known." }</h1>
            <DropZone target={Target::Add} title="Drop a folder of cases here">
                { prose("Each case is a folder with coverage, test results and a `faults.txt` that \
                    names the faulty lines. An archive or an `.xtab` of them serves too.") }
            </DropZone>
            <h2>{ "Try a sample" }</h2>
            <div class="samples">{ sample_button(&store, "evaluate") }</div>
        </div>
    }
}

#[component]
pub(crate) fn Evaluate(SessionProps { session }: &SessionProps) -> Html {
    let store = use_store();
    let study_view = study_view(&store.route);
    let answer = use_answer(&session.engine, ask::Findings(study_view.clone()));
    let oncase =
        use_memo((), |()| store.go(|route, (case, method)| *route = route.case(case, method)));
    let Route { cases, order, .. } = store.route.clone();
    // Two efforts fit on a line.
    let row_height = 28.0 + 22.0 * study_view.plotted.len().div_ceil(2) as f64;
    let by_effort = |name: &String| {
        [
            (name.clone(), format!("{name}, worst first")),
            (format!("-{name}"), format!("{name}, best first")),
        ]
    };
    let is_measured =
        |name: &&String| answer.value.as_ref().is_none_or(|it| it.methods.contains(name));
    let orders: Vec<_> = [(String::new(), "name".into())]
        .into_iter()
        .chain(study_view.plotted.iter().filter(is_measured).flat_map(by_effort))
        .collect();
    // The route may name a method that is plotted no more.
    let order = if orders.iter().any(|own| own.0 == order) { order } else { String::new() };
    html! {
        <>
            <h1 class="unseen">{ "Evaluation" }</h1>
            if let Some(findings) = &answer.value { { controls(&store, &study_view, findings) } }
            <div class="columns two" aria-busy={answer.busy.to_string()}>
                <div class="report" tabindex="0" role="group" aria-label="Plots and tables">
                    if let Some(problem) = &answer.problem {
                        <div class="warning-card" role="alert">
                            { widgets::problem(problem) }
                            <button onclick={store.go(|route, _| *route = route.plain())}>{ "Reset the view" }</button>
                        </div>
                    } else if let Some(findings) = &answer.value {
                        <Results findings={findings.clone()} oncase={(*oncase).clone()} />
                    }
                </div>
                <section class="column side" aria-label="Cases">
                    <div class="column-head">
                        <TextBox id="search" label="Search cases" value={cases.clone()}
                            oninput={store.typed("search", |route, text| route.cases = text)} />
                        { choice("Sort", orders, &order, store.go(|route, order| route.order = order)) }
                    </div>
                    <Windowed<ask::Cases> engine={session.engine.clone()} label="Cases" class="cases" arrows=true
                        list={ask::Cases(study_view, cases, order)} {row_height}
                        row={let oncase = (*oncase).clone(); move |row| case_row(row, &oncase)}>
                        <p class="blank">{ "No case matches." }</p>
                    </Windowed<ask::Cases>>
                    <p class="column-foot">{ "Elements read up to the first fault" }</p>
                </section>
            </div>
        </>
    }
}

#[derive(Properties, PartialEq)]
struct ResultsProps {
    findings: Rc<Findings>,
    oncase: Callback<(String, String)>,
}

#[component]
fn Results(ResultsProps { findings, oncase }: &ResultsProps) -> Html {
    html! {
        <>
            <p class="conclusion" hidden={findings.conclusion.is_empty()}>{ &findings.conclusion }</p>
            for (method, why) in &findings.refused {
                <div class="warning-card" role="status"><b>{ format!("{method} is not measured.") }</b>{ widgets::problem(why) }</div>
            }
            for chart in &findings.charts {
                <Plot chart={chart.clone()} oncase={oncase.clone()} />
            }
            for warning in &findings.warnings { <div class="warning-card">{ widgets::problem(warning) }</div> }
            for table in &findings.tables {
                { widgets::table(&table.title, &table.note, &table.columns, table.name_columns, table.rows.clone()) }
            }
        </>
    }
}

fn controls(store: &Store, study_view: &StudyView, findings: &Findings) -> Html {
    let plotted = study_view.plotted.clone();
    let toggle = store.go(move |route, method: String| {
        let mut plotted = plotted;
        match plotted.iter().position(|name| *name == method) {
            Some(at) if plotted.len() > 1 => drop(plotted.remove(at)),
            Some(_) => (),
            None => plotted.push(method),
        }
        route.methods = plotted.join(",");
    });
    let boxes = findings.methods.iter().chain(findings.refused.iter().map(|refused| &refused.0));
    let measured = findings.methods.iter().map(|name| (name.clone(), name.clone()));
    let ties = [(Ties::Best, "Best"), (Ties::Expected, "Expected"), (Ties::Worst, "Worst")];
    let denominators = [
        (Denominator::All, "All"),
        (Denominator::Covered, "Covered"),
        (Denominator::Failing, "Run by a failure"),
    ];
    html! {
        <>
            <div class="bar">
                <b>{ count(findings.cases, "case") }</b>
                for name in boxes.cloned() {
                    { check(&name.clone(), study_view.plotted.contains(&name), toggle.reform(move |_| name.clone())) }
                }
                { method_choice("Add", Some(("", "a method")), &findings.unmeasured, "", toggle) }
                { choice("Against", measured, &findings.against, store.go(|route, method| route.against = method)) }
            </div>
            <div class="bar">
                <span class="field">
                    <span>{ "Ties" }</span>
                    { segments("Ties", ties, &study_view.ties, store.go(|route, ties| route.ties = ties)) }
                </span>
                <span class="field">
                    <span>{ "Share of" }</span>
                    { segments("Share of which elements", denominators, &study_view.denominator,
                        store.go(|route, chosen| route.denominator = chosen)) }
                </span>
                { check("Leave out spurious failures", study_view.drop_spurious,
                    store.go(|route, on| route.drop_spurious = on)) }
                { check("Sample 10%, 5% and 1% of tests", study_view.sample_tests,
                    store.go(|route, on| route.sample_tests = on)) }
            </div>
        </>
    }
}

/// Its name opens the case by the first method, and each effort by its own.
fn case_row(row: CaseRow, oncase: &Callback<(String, String)>) -> Html {
    let open = |method: &str| {
        let chosen = (row.name.clone(), method.to_owned());
        oncase.reform(move |event: MouseEvent| {
            event.stop_propagation();
            chosen.clone()
        })
    };
    let first = row.efforts.first().map_or("crosstab", |effort| &effort.0);
    html! {
        <div class="row case" onclick={open(first)}>
            <button class="title" tabindex="-1">
                <b class="cut">{ &row.name }</b>
                if row.left_out.is_some() { <span class="tag failed">{ "left out" }</span> }
            </button>
            if let Some(reason) = &row.left_out { <span class="detail cut" title={reason.clone()}>{ reason }</span> }
            for (method, effort) in &row.efforts {
                <button class="detail" tabindex="-1" title={format!("Rank it by {method}")} onclick={open(method)}>
                    { format!("{method} {}", if effort.fract() == 0.0 { effort.to_string() } else { short(*effort) }) }
                </button>
            }
        </div>
    }
}
