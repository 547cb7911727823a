//! Answers for Evaluate: cases measured once, and summed up under any options.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use crosstab_analysis::chart::Chart;
use crosstab_analysis::evaluate::{self, Denominator, Measurement, Options, Report, Table, Ties};
use crosstab_analysis::{Case, Dataset, Method, Problem, ReadOptions};
use serde::{Deserialize, Serialize};

use crate::memo::Memo;
use crate::window::contains;
use crate::{Host, MethodChoice, methods};

/// Wong's percentages of the tests.
const TEST_SAMPLES: [f64; 3] = [10.0, 5.0, 1.0];
const SIGNIFICANCE: f64 = 0.05;

/// What the user chooses about an evaluation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StudyView {
    /// The methods in the plots. The usual ones are measured too, so that they toggle at once.
    pub plotted: Vec<String>,
    /// The method that the others are set against. By default it is the first that is plotted.
    pub against: String,
    pub ties: Ties,
    pub denominator: Denominator,
    pub drop_spurious: bool,
    pub sample_tests: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub cases: usize,
    /// What the study found, in a few sentences.
    pub conclusion: String,
    /// Those that were measured, in an order that the choice of `against` does not change.
    pub methods: Vec<String>,
    pub against: String,
    /// Those that were asked for and cannot be measured.
    pub refused: Vec<(String, Problem)>,
    pub unmeasured: Vec<MethodChoice>,
    pub charts: Vec<Chart>,
    pub tables: Vec<Table>,
    pub warnings: Vec<Problem>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseRow {
    pub name: String,
    /// Each plotted method's effort.
    pub efforts: Vec<(String, f64)>,
    /// Why the case was not measured, if it was not.
    pub left_out: Option<String>,
}

pub(crate) struct Study {
    pub cases: Vec<Case>,
    pub reading: ReadOptions,
    pub host: Rc<dyn Host>,
    /// Why each case that cannot be read is left out.
    pub unread: Vec<Problem>,
    /// The methods that some case lacks the data for.
    refused: BTreeMap<String, Problem>,
    outcomes: Memo<Options, Vec<Measurement>>,
    report: Memo<(Options, String), Report>,
}

impl Study {
    pub(crate) fn new(cases: Vec<Case>, reading: ReadOptions, host: Rc<dyn Host>) -> Self {
        let (unread, refused, outcomes, report) = Default::default();
        Self { cases, reading, host, unread, refused, outcomes, report }
    }

    fn options(&self, view: &StudyView) -> Options {
        let mut options = Options::default();
        // The other names are those of rankings that came with the cases.
        for method in view.plotted.iter().filter_map(|name| Method::parse(name).ok()) {
            let name = method.name().to_owned();
            if !options.methods.contains(&name) && !self.refused.contains_key(&name) {
                options.methods.push(name);
            }
        }
        options.drop_spurious = view.drop_spurious;
        options.test_samples = if view.sample_tests { TEST_SAMPLES.into() } else { Vec::new() };
        options
    }

    /// Measures every case, unless that was last done with these options. A method that is to
    /// blame for an error is refused from then on.
    fn measure(&mut self, options: &Options) -> Result<&[Measurement], Problem> {
        let outcomes = self.outcomes.get(options, || {
            let mut reading = self.reading.clone();
            reading.keep = options.keep()?;
            let clock = self.host.clock();
            self.unread.clear();
            let measure = |(done, case): (usize, &Case)| {
                self.host.step("Measuring case", done, self.cases.len());
                let data: Arc<Dataset> = match case.read(&reading) {
                    Ok(data) => data.into(),
                    Err(problem) => {
                        self.unread.push(problem.clone());
                        return Ok(Measurement::unread(case.name(), problem));
                    }
                };
                evaluate::measure(case.name(), data.clone(), options, clock).inspect_err(|_| {
                    for added in &options.methods[Options::default().methods.len()..] {
                        let mut alone = options.clone();
                        alone.methods = vec![added.clone()];
                        let problem = evaluate::measure(case.name(), data.clone(), &alone, None);
                        self.refused.extend(problem.err().map(|problem| (added.clone(), problem)));
                    }
                })
            };
            self.cases.iter().enumerate().map(measure).collect()
        })?;
        Ok(outcomes)
    }

    pub(crate) fn report(&mut self, view: &StudyView) -> Result<&Report, Problem> {
        let mut options = self.options(view);
        while let Err(problem) = self.measure(&options) {
            if std::mem::replace(&mut options, self.options(view)) == options {
                return Err(problem);
            }
        }
        let outcomes = self.outcomes.get(&options, || Err(crate::bug(&"no case was measured")))?;
        let is_measured = |name: &&String| {
            let has = |outcome: &Measurement| matches!(outcome, Measurement::Measured(case) if case.method(name).is_some());
            outcomes.iter().any(has)
        };
        let against = [&view.against].into_iter().chain(&view.plotted).find(is_measured);
        (options.ties, options.denominator) = (view.ties, view.denominator);
        let key = (options.clone(), against.cloned().unwrap_or_default());
        let report = self.report.get(&key, || {
            // A report sets the first method against the others.
            options.methods.sort_by_key(|name| *name != key.1);
            let reordered = outcomes.iter().cloned().map(|mut outcome| {
                if let Measurement::Measured(case) = &mut outcome {
                    case.methods.sort_by_key(|result| result.method != key.1);
                }
                outcome
            });
            Report::new(reordered, &options)
        })?;
        Ok(report)
    }

    pub(crate) fn findings(&mut self, view: &StudyView) -> Result<Findings, Problem> {
        let mut report = self.report(view)?.clone();
        let (tables, against) = (report.tables(), report.methods[0].clone());
        let conclusion = conclusion(&report, view);
        // A method's place in this list decides its colour.
        let order = self.options(view).methods;
        let place = |name: &String| {
            (order.iter().position(|own| own == name).unwrap_or(usize::MAX), name.clone())
        };
        report.methods.sort_by_key(place);
        let methods = report.methods.clone();
        let hidden: Vec<_> =
            methods.iter().filter(|m| !view.plotted.contains(m)).cloned().collect();
        let mut charts = report.charts(&hidden);
        // Wong's own plot opens the view.
        charts.sort_by_key(|chart| chart.name != "exam-best-worst");
        let refusal = |name: &String| {
            let absent = || Problem::new(format!("not every case has a ranking by {name}"), "");
            (name.clone(), self.refused.get(name).cloned().unwrap_or_else(absent))
        };
        let mut unmeasured = methods::menu();
        unmeasured.retain(|one| !methods.contains(&one.name) && !view.plotted.contains(&one.name));
        Ok(Findings {
            cases: report.cases.len(),
            conclusion,
            refused: view
                .plotted
                .iter()
                .filter(|name| !methods.contains(name))
                .map(refusal)
                .collect(),
            methods,
            against,
            unmeasured,
            charts,
            tables,
            warnings: report.warnings,
        })
    }

    /// `order` is a method, for its greatest effort first, or `-` and a method, for its least.
    pub(crate) fn rows(
        &mut self,
        view: &StudyView,
        search: &str,
        order: &str,
    ) -> Result<Vec<CaseRow>, Problem> {
        let report = self.report(view)?;
        let (sign, method) = order.strip_prefix('-').map_or((-1.0, order), |method| (1.0, method));
        let mut cases = Vec::from_iter(&report.cases);
        cases.sort_by(|a, b| {
            let [a, b] = [a, b].map(|case| {
                case.method(method).map_or(0.0, |own| sign * own.effort.under(view.ties))
            });
            a.total_cmp(&b)
        });
        let measured = cases.into_iter().map(|case| {
            let effort =
                |name: &String| Some((name.clone(), case.method(name)?.effort.under(view.ties)));
            let efforts = view.plotted.iter().filter_map(effort).collect();
            CaseRow { name: case.case.clone(), efforts, left_out: None }
        });
        let left_out = report.left_out.iter().map(|case| CaseRow {
            name: case.case.clone(),
            efforts: Vec::new(),
            left_out: Some(case.reason.cause.clone()),
        });
        Ok(measured.chain(left_out).filter(|row| contains(&row.name, search)).collect())
    }
}

/// Sets the plotted method with the least mean effort against the next.
fn conclusion(report: &Report, view: &StudyView) -> String {
    let mut plotted = Vec::from_iter(&report.overall.methods);
    plotted.retain(|own| view.plotted.contains(&own.method));
    plotted.sort_by(|a, b| a.mean.total_cmp(&b.mean));
    let Some(best) = plotted.first() else { return String::new() };
    let (name, cases) = (&best.method, report.cases.len());
    let opening =
        format!("By {name}, you read a mean of {:.1} elements to reach a fault", best.mean);
    let Some(next) = plotted.get(1) else {
        return format!("{opening}, and at most 10 in {} of {cases} cases.", best.top[3]);
    };
    let duel = report
        .pairs
        .iter()
        .filter(|pair| [pair.ties, pair.rival_ties] == [view.ties; 2])
        .find_map(|pair| match [&pair.method, &pair.rival] {
            both if both == [name, &next.method] => Some((pair.better, pair.worse, pair.p_better)),
            both if both == [&next.method, name] => Some((pair.worse, pair.better, pair.p_worse)),
            _ => None,
        });
    let rival = if plotted.len() > 2 { "the next best, " } else { "" };
    let opening = format!("{opening}, against {:.1} by {rival}{}.", next.mean, next.method);
    match duel {
        Some((0, 0, _)) => format!("{opening} They need the same in every case."),
        Some((better, worse, p)) => format!(
            "{opening} It needs less in {better} of {cases} cases and more in {worse}, which {} (Wilcoxon p {}).",
            if p < SIGNIFICANCE { "is unlikely to be chance" } else { "may be chance" },
            if p < 0.001 { "< 0.001".into() } else { format!("= {p:.3}") },
        ),
        None => opening,
    }
}
