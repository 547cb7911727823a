//! Turns LLVM's counters into line and branch counts as `llvm-cov` would, with all that does not
//! depend on the counters worked out once for each program.
//!
//! Regions with the same extent, such as the instances of a generic, add up to one *stretch*.
//! A line's count is the highest among the stretches that start on it and the innermost one that
//! runs into it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::Source;
use super::bytes::Decoded;
use super::covmap::{Expressions, Function, Kind, Point, Term};
use super::profraw::{FunctionId, Profile};
use crosstab_analysis::Coverage;

struct Stretch {
    start: Point,
    end: Point,
    kind: Kind,
    /// The lines whose count it bears on.
    lines: Vec<u32>,
}

struct Counted {
    expressions: Expressions,
    /// The file and the stretch there that each term adds to.
    regions: Vec<(usize, usize, Term)>,
    /// Each branch's file, line and place on the line.
    branches: Vec<(Source, u32, u32, Term)>,
}

pub(crate) struct Mapping {
    functions: HashMap<FunctionId, Counted>,
    files: Vec<(Source, Vec<Stretch>)>,
}

/// Sorts outer regions before inner ones.
type Extent = (Point, Reverse<Point>);

impl Mapping {
    /// Also notes every line, branch and function in `outline`, with a count of zero.
    pub(crate) fn new(
        functions: Vec<Function>,
        names: &HashMap<u64, String>,
        mut source: impl FnMut(&Path) -> Option<Source>,
        outline: &mut Coverage,
    ) -> Self {
        let mut by_file: BTreeMap<Source, BTreeMap<Extent, Vec<_>>> = BTreeMap::new();
        let mut counted = HashMap::new();
        for Function { id, files, expressions, regions, branches } in functions {
            let sources: Vec<_> = files.iter().map(|file| source(file)).collect();
            if let (Some(Some(file)), Some(name)) = (sources.first(), names.get(&id.0)) {
                let own = || regions.iter().filter(|region| region.file == 0);
                let span = own().map(|r| r.start.0).min().zip(own().map(|r| r.end.0).max());
                span.inspect(|&(first, last)| outline.file(file).function(first, Some(last), name));
            }
            for region in &regions {
                let Some(file) = &sources[region.file] else { continue };
                let kind = if let Kind::Expansion(_) = region.kind {
                    Kind::Expansion(0)
                } else {
                    region.kind
                };
                let same = by_file
                    .entry(file.clone())
                    .or_default()
                    .entry((region.start, Reverse(region.end)));
                same.or_default().push((kind, id, region.count));
            }
            let (mut places, mut ways) = (HashMap::new(), Vec::new());
            for branch in &branches {
                let Some(file) = &sources[branch.file] else { continue };
                for count in branch.counts {
                    let place: &mut u32 = places.entry((branch.file, branch.start.0)).or_default();
                    outline.file(file).branch(branch.start.0, *place, 0);
                    ways.push((file.clone(), branch.start.0, *place, count));
                    *place += 1;
                }
            }
            counted.insert(id, Counted { expressions, regions: Vec::new(), branches: ways });
        }

        let mut files = Vec::new();
        for (file, extents) in by_file {
            let mut stretches = Vec::new();
            for ((start, Reverse(end)), regions) in extents {
                let kind = regions.iter().map(|region| region.0).min().unwrap_or(Kind::Code);
                for (_, id, count) in regions.into_iter().filter(|region| region.0 == kind) {
                    let region = (files.len(), stretches.len(), count);
                    counted.entry(id).and_modify(|function| function.regions.push(region));
                }
                stretches.push(Stretch { start, end, kind, lines: Vec::new() });
            }
            assign_lines(&mut stretches);
            let outline = outline.file(&file);
            stretches
                .iter()
                .flat_map(|stretch| &stretch.lines)
                .for_each(|&line| outline.line(line, 0));
            files.push((file, stretches));
        }
        Self { functions: counted, files }
    }

    pub(crate) fn add(&self, profile: &Profile, hits: &mut Coverage) -> Decoded<()> {
        let mut totals: BTreeMap<usize, Vec<u64>> = BTreeMap::new();
        for (id, counters) in profile.functions()? {
            let Some(function) = self.functions.get(&id) else { continue };
            let mut evaluator = function.expressions.over(&counters);
            for &(file, stretch, term) in &function.regions {
                let totals =
                    totals.entry(file).or_insert_with(|| vec![0; self.files[file].1.len()]);
                totals[stretch] = totals[stretch].saturating_add(evaluator.count(term)?);
            }
            for (file, line, place, term) in &function.branches {
                match evaluator.count(*term)? {
                    0 => {}
                    count => hits.file(file).branch(*line, *place, count),
                }
            }
        }
        for (file, totals) in totals {
            let (source, stretches) = &self.files[file];
            let mut lines = Vec::new();
            for (stretch, total) in stretches.iter().zip(totals).filter(|&(_, total)| total > 0) {
                lines.extend(stretch.lines.iter().map(|&line| (line, Reverse(total))));
            }
            lines.sort_unstable();
            lines.dedup_by_key(|(line, _)| *line);
            let file = hits.file(source);
            lines.into_iter().for_each(|(line, Reverse(count))| file.line(line, count));
        }
        Ok(())
    }
}

/// Sweeps down a file whose stretches are sorted by extent.
fn assign_lines(stretches: &mut [Stretch]) {
    let mut open: Vec<usize> = Vec::new();
    let (mut next, mut line) = (0, 0_u32);
    loop {
        open.retain(|&index| stretches[index].end.0 >= line);
        if open.is_empty() {
            let Some(stretch) = stretches.get(next) else { return };
            line = stretch.start.0;
        }
        let starting =
            next..next + stretches[next..].iter().take_while(|s| s.start.0 == line).count();
        next = starting.end;
        // Of the stretches that start at one point, the innermost hides the rest.
        let visible = starting.clone().filter(|&index| {
            stretches.get(index + 1).is_none_or(|inner| inner.start != stretches[index].start)
        });
        let visible: Vec<usize> = visible.collect();
        let is_code = |&index: &usize| {
            let Stretch { start, end, kind, .. } = &stretches[index];
            matches!(kind, Kind::Code | Kind::Expansion(_)) && start != end
        };
        let mut deciding: Vec<usize> = visible.iter().copied().filter(is_code).collect();
        let skipped = visible.first().is_some_and(|&first| {
            let Stretch { start, kind, .. } = stretches[first];
            kind == Kind::Skipped && !open.iter().any(|&index| stretches[index].end < start)
        });
        if !skipped || !deciding.is_empty() {
            deciding.extend(open.last().filter(|&&index| stretches[index].kind != Kind::Skipped));
        }
        deciding.into_iter().for_each(|index| stretches[index].lines.push(line));
        open.extend(starting);
        let Some(following) = line.checked_add(1) else { return };
        line = following;
    }
}
