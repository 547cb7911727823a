//! The clues that are the same for every failing test: a suspect's coverage, shape and words.

use crosstab_core::Counts;
use crosstab_core::evidence::{self as weigh, Clue, Clues};
use foldhash::{HashMap, HashSet};

use super::Tried;
use super::definitions::Sources;
use crate::lang::source::{Piece, assigned};
use crate::lang::words::Words;
use crate::lang::{Token, names, shape};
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
    /// Of the few lines around it.
    pub nearby: Words,
    /// The names in its statement.
    pub names: Vec<String>,
    /// Of its line, if its source is known.
    pub indentation: Option<usize>,
    /// The first unit of its statement.
    pub head: usize,
    /// Whether it raises an error on purpose.
    pub raises: bool,
    /// Whether it does that or returns an error.
    pub gives_up: bool,
    pub is_condition: bool,
}

/// A function with a suspect in it, or a suspect that lies in none.
pub(super) struct Function {
    /// The name by which code calls it.
    pub called: String,
    pub name: Words,
    pub text: Words,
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

    pub(super) fn all_have(&self, stem: &str) -> bool {
        self.with.get(stem) == Some(&self.texts)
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
            called: name.rsplit(' ').next().unwrap_or_default().into(),
            name: Words::of([&*name]),
            text,
            formats_text: names::makes_text(&name),
        });

        let length = if is_known { function.last_line() - function.line + 1 } else { USUAL_LENGTH };
        let mut head = (units[0], None);
        for (at, &unit) in units.iter().enumerate() {
            let element = data.element(ranked.ids[unit]);
            let mut clues = Clues::default();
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
            clues[Clue::Operators] = weigh::log_of(1 + shape::operators(&tokens) as u64);
            clues[Clue::Assignment] = assigned(&tokens).is_some().into();
            let words = Words::of(tokens.iter().map(|&(_, text)| text));
            self.in_lines.add(&words);
            set_content(&mut clues, &tokens);
            let near = function.line.max(element.line.saturating_sub(3))
                ..=function.last_line().min(element.line.saturating_add(2));
            let names = tokens.iter().filter(|(token, _)| *token == Token::Name);
            let suspect = Suspect {
                clues,
                function: self.functions.len() - 1,
                words,
                nearby: Words::of(source.iter().flat_map(|source| source.texts_in(near.clone()))),
                names: names.map(|&(_, name)| name.into()).collect(),
                indentation: source.map(|source| source.indentation(element.line)),
                head: head.0,
                raises: tokens.first().is_some_and(|(_, word)| names::raises(word)),
                gives_up: shape::gives_up(&tokens),
                is_condition: shape::is_condition(&tokens),
            };
            self.suspects.insert(unit, suspect);
        }
    }
}

/// Sets the clues that come from what a statement says.
pub(super) fn set_content(clues: &mut Clues, tokens: &[Piece<'_>]) {
    let is_literal = |(token, _): &Piece<'_>| matches!(token, Token::Text | Token::Number);
    clues[Clue::Literal] = tokens.iter().any(is_literal).into();
    clues[Clue::MatchesText] = shape::matches_text(tokens).into();
    clues[Clue::Placeholder] = shape::is_placeholder(tokens).into();
}
