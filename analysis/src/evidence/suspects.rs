//! The clues that are the same for every failing test: a suspect's coverage, shape and words.

use crosstab_core::Counts;
use crosstab_core::evidence::{self as weigh, Clue, Clues};
use foldhash::{HashMap, HashSet};

use super::Tried;
use super::definitions::Sources;
use crate::base::paths;
use crate::lang::names;
use crate::lang::source::assigned;
use crate::lang::words::Words;
use crate::model::{Dataset, Element, Id, Kind, NONE, TestCode};

/// The elements that are ranked, in source order, with their coverage.
#[derive(Clone, Copy)]
pub(crate) struct Ranked<'a> {
    pub ids: &'a [Id],
    pub counts: &'a [Counts],
    /// Their scores by `adaptive`.
    pub scores: &'a [f64],
    pub mutants: &'a [Tried<'a>],
}

/// A ranked element that a failing test ran.
pub(super) struct Suspect {
    pub clues: Clues,
    /// An index into [`Suspects::functions`].
    pub function: usize,
    /// Of its statement.
    pub words: Words,
    /// The first unit of its statement.
    pub head: usize,
    /// Whether it raises an error on purpose.
    pub raises: bool,
}

/// A function with a suspect in it, or a suspect that lies in none.
pub(super) struct Function {
    pub name: Words,
    pub text: Words,
    pub file: Words,
    pub formats_text: bool,
}

/// How many of some texts have each word.
#[derive(Default)]
pub(super) struct Frequencies {
    texts: usize,
    with: HashMap<String, usize>,
}

impl Frequencies {
    pub(super) fn add(&mut self, words: &Words) {
        self.texts += 1;
        words.stems().for_each(|stem| *self.with.entry(stem.into()).or_default() += 1);
    }

    pub(super) fn lacks(&self, stem: &str) -> bool {
        !self.with.contains_key(stem)
    }

    pub(super) fn rarity(&self, stem: &str) -> f64 {
        weigh::rarity(self.with.get(stem).copied().unwrap_or(0), self.texts)
    }
}

pub(super) struct Suspects<'a> {
    pub sources: Sources<'a>,
    /// By unit.
    pub suspects: HashMap<usize, Suspect>,
    pub functions: Vec<Function>,
    pub in_functions: Frequencies,
    pub in_lines: Frequencies,
}

impl<'a> Suspects<'a> {
    pub(super) fn new(data: &'a Dataset, ranked: Ranked<'_>) -> Self {
        let ran: Vec<usize> =
            (0..ranked.ids.len()).filter(|&unit| ranked.counts[unit].ef > 0).collect();
        let ids: HashSet<Id> = ran.iter().map(|&unit| ranked.ids[unit]).collect();
        let mut all = Self {
            sources: Sources::new(data, &ids),
            suspects: HashMap::default(),
            functions: Vec::new(),
            in_functions: Frequencies::default(),
            in_lines: Frequencies::default(),
        };
        let (mut members, mut known) = (Vec::<(Id, Vec<usize>)>::new(), HashMap::default());
        for &unit in &ran {
            let element = data.element(ranked.ids[unit]);
            let stands_alone = element.function == NONE || element.kind.is_group();
            let holder = if stands_alone { ranked.ids[unit] } else { element.function };
            let at = *known.entry(holder).or_insert_with(|| {
                members.push((holder, Vec::new()));
                members.len() - 1
            });
            members[at].1.push(unit);
        }
        let best = ranked.scores.iter().copied().fold(0.0, f64::max);
        let test_code = TestCode::of(data);
        for (holder, units) in members {
            all.add_function(data, ranked, data.element(holder), &units);
        }
        for (&unit, suspect) in &mut all.suspects {
            suspect.clues[Clue::Adaptive] = weigh::against_best(ranked.scores[unit], best);
            suspect.clues[Clue::TestCode] = test_code.holds(data.element(ranked.ids[unit])).into();
        }
        all
    }

    fn add_function(
        &mut self,
        data: &Dataset,
        ranked: Ranked<'_>,
        function: &Element,
        units: &[usize],
    ) {
        /// The length that stands in where the function is not known.
        const USUAL_LENGTH: u32 = 20;
        let source = self.sources.of(function);
        let is_known = function.kind == Kind::Function;
        let name = if is_known { names::own_name(&function.label) } else { String::new() };
        let lines = source
            .iter()
            .flat_map(|source| source.with_comment(function.line..=function.last_line()));
        let text = Words::of(lines.chain([&*name]));
        self.in_functions.add(&text);
        self.functions.push(Function {
            name: Words::of([&*name]),
            text,
            file: Words::of(data.file_of(function).map(|file| paths::stem(&file.path))),
            formats_text: names::makes_text(&name),
        });

        let entered = units.iter().map(|&unit| ranked.counts[unit].ep).max().unwrap_or(0);
        let length = if is_known { function.last_line() - function.line + 1 } else { USUAL_LENGTH };
        let mut head = (units[0], None);
        for (at, &unit) in units.iter().enumerate() {
            let element = data.element(ranked.ids[unit]);
            let mut clues = Clues::default();
            clues[Clue::RareFunction] = -weigh::log_of(1 + u64::from(entered));
            let source = source.filter(|_| !element.kind.is_group());
            let statement = source.map(|source| source.statement(element.line));
            let tokens: Vec<_> = source
                .zip(statement.clone())
                .iter()
                .flat_map(|(source, lines)| source.tokens_in(lines.clone()))
                .collect();
            if statement.is_none() || statement != head.1 {
                head = (unit, statement);
            }
            clues[Clue::Continuation] =
                (head.0 != unit && ranked.counts[head.0] == ranked.counts[unit]).into();
            // Without its source a line is taken to be of the usual shape, like all the others.
            let (position, length, size) = match source {
                Some(_) => ((at as f64 + 0.5) / units.len() as f64, length, tokens.len() + 1),
                None => (0.5, USUAL_LENGTH, 8),
            };
            clues[Clue::Position] = position;
            clues[Clue::FunctionLength] = weigh::log_of(length.into());
            clues[Clue::Tokens] = weigh::log_of(size as u64);
            clues[Clue::Assignment] = assigned(&tokens).is_some().into();
            let words = Words::of(tokens.iter().map(|&(_, text)| text));
            self.in_lines.add(&words);
            let raises = tokens.first().is_some_and(|(_, word)| names::raises(word));
            self.suspects.insert(
                unit,
                Suspect { clues, function: self.functions.len() - 1, words, head: head.0, raises },
            );
        }
    }
}
