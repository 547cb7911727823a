//! Gathers the cases' outcomes into the whole evaluation.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::summary::STABLE_SHARE;
use super::{CaseResult, Group, LeftOut, Measurement, Options, Pair, Sequence, pairs, sequence};
use crate::base::codes::Code;
use crate::base::front_end::{FrontEnd, Reword};
use crate::base::problem::{Problem, ProblemKind, Result, count, listed};

/// The whole evaluation. Only its times differ from one run to the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this layout: 1.
    pub version: u32,
    /// What was asked, with the tie rule and the denominator.
    pub options: Options,
    /// The methods that are compared: those asked for, then the rankings that every case holds.
    pub methods: Vec<String>,
    /// All the cases together.
    pub overall: Group,
    /// The cases by program and by other tags.
    pub breakdowns: Vec<Breakdown>,
    /// Each method against each later one.
    pub pairs: Vec<Pair>,
    /// The sequences of one bug at a time.
    pub sequences: Vec<Sequence>,
    /// The cases that were measured, by name.
    pub cases: Vec<CaseResult>,
    /// The cases that could not be.
    pub left_out: Vec<LeftOut>,
    /// What should make a reader careful. Each case has its own warnings too.
    pub warnings: Vec<Problem>,
}

/// The cases grouped by the values of one tag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Breakdown {
    /// The tag.
    pub tag: String,
    /// A group for each value, and `(none)` for the cases without the tag.
    pub groups: Vec<Group>,
}

/// The value of a tag that a case lacks.
pub(super) const UNTAGGED: &str = "(none)";

impl Report {
    /// Sums up outcomes, in any order.
    ///
    /// # Errors
    /// If no case was measured.
    pub fn new(outcomes: impl IntoIterator<Item = Measurement>, options: &Options) -> Result<Self> {
        let (mut cases, mut left_out) = (Vec::new(), Vec::new());
        for outcome in outcomes {
            match outcome {
                Measurement::Measured(case) => cases.push(*case),
                Measurement::LeftOut(case) => left_out.push(case),
            }
        }
        cases.sort_by(|a, b| natural(&a.case).cmp(&natural(&b.case)));
        left_out.sort_by(|a, b| natural(&a.case).cmp(&natural(&b.case)));
        cases.iter_mut().for_each(|case| case.restate(options));

        if cases.is_empty() {
            return Err(nothing_measured(left_out));
        }
        let mut warnings: Vec<_> = left_out
            .iter()
            .map(|out| {
                let cause = format!("this case is left out: {}", out.reason.cause);
                let mut warning = out.reason.clone().with_cause(cause).of_kind(ProblemKind::Input);
                (warning.file, warning.line) = (Some(out.case.clone()), None);
                warning
            })
            .collect();
        let methods = common_methods(&cases, &mut warnings);
        let overall = Group::new("all", &Vec::from_iter(&cases), &methods, options);
        let breakdown = |tag: String| {
            let group = |(name, cases): (_, Vec<_>)| Group::new(name, &cases, &methods, options);
            Breakdown { groups: by_tag(&cases, &tag).into_iter().map(group).collect(), tag }
        };
        let breakdowns = tags(&cases, options, &mut warnings).into_iter().map(breakdown).collect();
        let sequences = sequence::find(&cases, &methods, &mut warnings);
        warnings.extend(cautions(&overall, options));
        Ok(Self {
            version: 1,
            options: options.clone(),
            pairs: pairs::compare(&cases, &methods),
            methods,
            overall,
            breakdowns,
            sequences,
            cases,
            left_out,
            warnings,
        })
    }
}

/// Sorts `v2` before `v10`, and is otherwise the order of the text.
fn natural(name: &str) -> (Vec<(usize, &[u8])>, &str) {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let digits = |run: &[u8]| if run[0].is_ascii_digit() { run.len() } else { usize::MAX };
    (runs.map(|run| (digits(run), run)).collect(), name)
}

/// The cases that share each value of a tag.
pub(crate) fn by_tag<'a>(
    cases: &'a [CaseResult],
    tag: &str,
) -> Vec<(&'a str, Vec<&'a CaseResult>)> {
    let mut groups: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for case in cases {
        groups.entry(case.tags.get(tag).map_or(UNTAGGED, String::as_str)).or_default().push(case);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|&(name, _)| (name == UNTAGGED, natural(name)));
    groups
}

/// Methods compare fairly only on the very same cases (Steimann, section 7).
fn common_methods(cases: &[CaseResult], warnings: &mut Vec<Problem>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for result in cases.iter().flat_map(|case| &case.methods) {
        if !names.contains(&result.method) {
            names.push(result.method.clone());
        }
    }
    names.retain(|name| {
        let lacking = cases.iter().find(|case| case.method(name).is_none());
        warnings.extend(lacking.map(|case| {
            let cause = format!(
                "{name} is left out of the comparison, since this case has no such ranking"
            );
            Problem::new(
                cause,
                "Methods compare fairly only on the same cases: give every case one.",
            )
            .in_file(&case.case)
        }));
        lacking.is_none()
    });
    names
}

/// The tags that were asked for; else those that split the cases, and not into single ones.
fn tags(cases: &[CaseResult], options: &Options, warnings: &mut Vec<Problem>) -> Vec<String> {
    let known: BTreeSet<&String> = cases.iter().flat_map(|case| case.tags.keys()).collect();
    if options.by.is_empty() {
        let splits = |tag: &String| {
            let groups = by_tag(cases, tag).len();
            groups > 1 && (groups < cases.len() || tag == "program")
        };
        let mut tags: Vec<String> = known.into_iter().filter(|tag| splits(tag)).cloned().collect();
        tags.retain(|tag| tag != "sequence" && tag != "step");
        tags.sort_by_key(|tag| tag != "program");
        return tags;
    }
    let (found, unknown): (Vec<_>, Vec<_>) =
        options.by.iter().cloned().partition(|tag| known.contains(tag));
    warnings.extend(unknown.iter().map(|tag| {
        Problem::new(
            format!("no case has the tag \"{tag}\""),
            format!("The tags are {}.", listed(&known)),
        )
    }));
    found
}

/// Steimann's threats that these cases are open to.
fn cautions(overall: &Group, options: &Options) -> Vec<Problem> {
    let mut cautions = Vec::new();
    if !overall.is_stable() {
        cautions.push(Problem::new(
            format!("there are too few cases for a stable mean: {}", overall.cases),
            format!(
                "About {} would bring each method's standard error within {}% of its mean effort. \
                 Add cases, or go by the paired tests.",
                overall.cases_needed,
                100.0 * STABLE_SHARE
            ),
        ));
    }
    if overall.spurious_failures > 0 && !options.drop_spurious {
        cautions.push(Problem::coded(
            Code::SpuriousFailures,
            format!("{} ran no known fault", count(overall.spurious_failures, "failing test")),
        ));
    }
    cautions
}

/// The first case's reason, but no claim that nothing failed unless that is true of them all.
fn nothing_measured(left_out: Vec<LeftOut>) -> Problem {
    let others = left_out.len().saturating_sub(1);
    match left_out.into_iter().min_by_key(|out| out.reason.kind == ProblemKind::NoFailure) {
        Some(LeftOut { case, mut reason }) => {
            reason
                .cause
                .extend((others > 0).then_some(", and no other case can be measured either"));
            reason.in_file(case)
        }
        None => Problem::new(
            "there is no case here",
            "A case is a folder with each test's coverage, the verdicts and a faults.txt.",
        ),
    }
}

impl Reword for Report {
    fn reword(&mut self, front_end: FrontEnd) {
        self.warnings.reword(front_end);
        self.cases.iter_mut().for_each(|case| case.warnings.reword(front_end));
        self.left_out.iter_mut().for_each(|case| case.reason.reword(front_end));
    }
}
