//! Turns gcov's arc counters into line and branch counts, with all that does not depend on the
//! counters worked out once for each object file.

use std::collections::{BTreeMap, HashMap};

use super::Source;
use super::bytes::{Decoded, unreadable};
use super::gcno::{Arc, Counters, Function, Notes};
use crosstab_analysis::Coverage;

const ENTRY: usize = 0;
const EXIT: usize = 1;

/// The blocks of one line.
#[derive(Default)]
struct Blocks {
    /// The blocks that hold some of the line.
    touching: Vec<usize>,
    /// The blocks that end on it. Where there are any, they alone decide its count.
    ending: Vec<usize>,
    branches: Vec<usize>,
}

struct Line {
    number: u32,
    /// The arcs by which control comes to the line.
    arriving: Vec<usize>,
    /// The arcs that stay on it, which may form loops.
    within: Vec<usize>,
    branches: Vec<usize>,
}

struct Graph {
    arcs: Vec<Arc>,
    counters: usize,
    into: Vec<Vec<usize>>,
    out_of: Vec<Vec<usize>>,
    /// Each arc without a counter, with the block whose balance gives it, in an order that works.
    steps: Vec<(usize, usize)>,
    lines: BTreeMap<Source, Vec<Line>>,
}

/// The functions of one object file.
pub(crate) struct Unit {
    pub(crate) stamp: u32,
    graphs: HashMap<u32, Graph>,
}

impl Unit {
    /// Also notes every line, branch and function in `outline`, with a count of zero.
    pub(crate) fn new(
        notes: Notes,
        mut source: impl FnMut(&str) -> Option<Source>,
        outline: &mut Coverage,
    ) -> Decoded<Self> {
        let mut graphs = HashMap::new();
        for function in notes.functions.into_iter().filter(|f| !f.artificial && f.blocks > EXIT) {
            // Most functions of a C++ test are instances of the templates of libraries.
            if function.places.iter().all(|place| source(&place.file).is_none()) {
                continue;
            }
            let own = function.places.iter().filter(|place| place.file == function.file);
            let last = function.last_line.or(own.flat_map(|place| &place.lines).max().copied());
            if let Some(file) = source(&function.file) {
                outline.file(&file).function(function.first_line, last, &function.name);
            }
            let id = function.id;
            let graph = Graph::new(function, &mut source)?;
            for (file, lines) in &graph.lines {
                let file = outline.file(file);
                for line in lines {
                    file.line(line.number, 0);
                    (0..)
                        .zip(&line.branches)
                        .for_each(|(branch, _)| file.branch(line.number, branch, 0));
                }
            }
            graphs.insert(id, graph);
        }
        Ok(Self { stamp: notes.stamp, graphs })
    }

    pub(crate) fn add(&self, counters: &Counters, hits: &mut Coverage) -> Decoded<()> {
        for (id, counts) in &counters.functions {
            let Some(graph) = self.graphs.get(id) else { continue };
            let flow = graph.solve(counts)?;
            for (file, lines) in &graph.lines {
                let file = hits.file(file);
                for line in lines {
                    // A crash leaves a block by no arc, so a balance may be negative.
                    let count = graph.line_count(line, &flow);
                    if count > 0 {
                        file.line(line.number, count.unsigned_abs());
                    }
                    for (branch, &arc) in
                        (0..).zip(&line.branches).filter(|&(_, &arc)| flow[arc] > 0)
                    {
                        file.branch(line.number, branch, flow[arc].unsigned_abs());
                    }
                }
            }
        }
        Ok(())
    }
}

fn total<'a>(arcs: impl IntoIterator<Item = &'a usize>, flow: &[i64]) -> i64 {
    arcs.into_iter().fold(0, |sum, &arc| sum.saturating_add(flow[arc]))
}

impl Graph {
    fn new(function: Function, source: &mut impl FnMut(&str) -> Option<Source>) -> Decoded<Self> {
        let Function { mut arcs, blocks, places, name, .. } = function;
        let counters = arcs.iter().filter(|arc| arc.counted).count();
        // With a way back from the exit, what enters any block also leaves it.
        arcs.push(Arc { from: EXIT, to: ENTRY, counted: false, fake: true });
        let (mut into, mut out_of) = (vec![Vec::new(); blocks], vec![Vec::new(); blocks]);
        for (index, arc) in arcs.iter().enumerate() {
            let (Some(into), Some(out_of)) = (into.get_mut(arc.to), out_of.get_mut(arc.from))
            else {
                return unreadable(format!("an arc of {name} leads nowhere"));
            };
            into.push(index);
            out_of.push(index);
        }
        let (steps, lines) = (Vec::new(), BTreeMap::new());
        let mut graph = Self { arcs, counters, into, out_of, steps, lines };
        if !graph.plan() {
            return unreadable(format!("the flow graph of {name} cannot be solved"));
        }
        let mut lines: BTreeMap<(Source, u32), Blocks> = BTreeMap::new();
        for place in places.iter().filter(|place| place.block < blocks) {
            let Some(file) = source(&place.file) else { continue };
            for &number in &place.lines {
                lines.entry((file.clone(), number)).or_default().touching.push(place.block);
            }
            // gcov takes the last block for the exit, which it was before GCC 4.8.
            let inner = place.block != ENTRY && place.block + 1 != blocks;
            let Some(&last) = place.lines.iter().max().filter(|_| inner) else { continue };
            let line = lines.entry((file, last)).or_default();
            line.ending.push(place.block);
            let mut ways = graph.out_of[place.block].clone();
            ways.retain(|&arc| !graph.arcs[arc].fake);
            ways.sort_by_key(|&arc| graph.arcs[arc].to);
            if ways.len() > 1 {
                line.branches.extend(ways);
            }
        }
        for ((file, number), Blocks { touching, ending, branches }) in lines {
            let deciding = if ending.is_empty() { &touching } else { &ending };
            let arcs = deciding.iter().flat_map(|&block| &graph.into[block]);
            let (within, arriving) = arcs.partition(|&&arc| ending.contains(&graph.arcs[arc].from));
            graph.lines.entry(file).or_default().push(Line { number, arriving, within, branches });
        }
        Ok(graph)
    }

    /// Peels the spanning tree from its leaves. False if some arc stays unknown.
    fn plan(&mut self) -> bool {
        let mut known: Vec<bool> = self.arcs.iter().map(|arc| arc.counted).collect();
        let mut waiting: Vec<usize> = (0..self.into.len()).rev().collect();
        while let Some(block) = waiting.pop() {
            let around = self.into[block].iter().chain(&self.out_of[block]);
            let mut unknown = around.filter(|&&arc| !known[arc]);
            if let (Some(&arc), None) = (unknown.next(), unknown.next()) {
                known[arc] = true;
                self.steps.push((arc, block));
                waiting.push(self.arcs[arc].from + self.arcs[arc].to - block);
            }
        }
        known.iter().all(|&known| known)
    }

    /// The count of every arc.
    fn solve(&self, counts: &[i64]) -> Decoded<Vec<i64>> {
        if counts.len() != self.counters {
            return unreadable("its counters do not match the compiler's notes");
        }
        let mut flow = vec![0; self.arcs.len()];
        let counted = flow.iter_mut().zip(&self.arcs).filter(|(_, arc)| arc.counted);
        counted.zip(counts).for_each(|((flow, _), &count)| *flow = count);
        for &(arc, block) in &self.steps {
            let (entered, left) =
                (total(&self.into[block], &flow), total(&self.out_of[block], &flow));
            let surplus = entered.saturating_sub(left);
            flow[arc] =
                if self.arcs[arc].from == block { surplus } else { surplus.saturating_neg() };
        }
        Ok(flow)
    }

    /// As gcov counts: the times that control came to the line, and the turns of loops within it.
    fn line_count(&self, line: &Line, flow: &[i64]) -> i64 {
        let mut count = total(&line.arriving, flow);
        let taken = line.within.iter().filter(|&&arc| flow[arc] > 0);
        // Arcs that all lead to later blocks form no loop.
        if taken.clone().all(|&arc| self.arcs[arc].from < self.arcs[arc].to) {
            return count;
        }
        let mut left: BTreeMap<usize, i64> = taken.map(|&arc| (arc, flow[arc])).collect();
        for start in line.within.iter().map(|&arc| self.arcs[arc].to) {
            while let Some(cycle) = self.cycle(start, &left) {
                let turns = cycle.iter().map(|arc| left[arc]).min().unwrap_or(0);
                count = count.saturating_add(turns);
                left.retain(|arc, left| {
                    *left -= if cycle.contains(arc) { turns } else { 0 };
                    *left > 0
                });
            }
        }
        count
    }

    /// The arcs of a way from `start` back to it, among those with a count `left`.
    fn cycle(&self, start: usize, left: &BTreeMap<usize, i64>) -> Option<Vec<usize>> {
        let mut reached_by = BTreeMap::new();
        let mut waiting = vec![start];
        while !reached_by.contains_key(&start) {
            for &arc in self.out_of[waiting.pop()?].iter().filter(|arc| left.contains_key(arc)) {
                reached_by.entry(self.arcs[arc].to).or_insert_with(|| {
                    waiting.push(self.arcs[arc].to);
                    arc
                });
            }
        }
        let before = |&arc: &usize| {
            Some(self.arcs[arc].from)
                .filter(|&block| block != start)
                .map(|block| reached_by[&block])
        };
        Some(std::iter::successors(Some(reached_by[&start]), before).collect())
    }
}
