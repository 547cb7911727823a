//! The kinds of change, and one change to one file.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

/// A kind of change. The first six are the fault injectors of Steimann, Frenkel and Abreu (2013).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Operator {
    /// Negates the condition of an `if` or a loop.
    NegateDecision,
    /// Replaces the integer C by C + 1, C - 1, 0, 1 or -1.
    ReplaceConstant,
    /// Deletes a simple statement that declares nothing.
    DeleteStatement,
    /// Replaces an operator by another of its class.
    ReplaceOperator,
    /// Assigns null, or the zero value in a language without one.
    AssignNull,
    /// Returns null, or the zero value in a language without one.
    ReturnNull,
    /// Makes a condition, or an operand of "and" or "or", true.
    ForceTrue,
    /// Makes a condition, or an operand of "and" or "or", false.
    ForceFalse,
    /// Drops a "not".
    DropNot,
    /// Drops one operand of "and" or "or".
    DropOperand,
    /// Moves a length, an index or the bound of a range by one.
    OffByOne,
    /// Replaces a call by its receiver or its first argument.
    UnwrapCall,
    /// Swaps two neighbouring arguments.
    SwapArguments,
    /// Exchanges `break` and `continue`.
    SwapJump,
    /// Exchanges the literals true and false.
    FlipBoolean,
}

impl Operator {
    /// The paper's six injectors, in the order of its Table 2.
    pub const INJECTORS: [Self; 6] = [
        Self::NegateDecision,
        Self::ReplaceConstant,
        Self::DeleteStatement,
        Self::ReplaceOperator,
        Self::AssignNull,
        Self::ReturnNull,
    ];

    /// The name in reports and tags.
    pub fn name(self) -> &'static str {
        match self {
            Self::NegateDecision => "negate-decision",
            Self::ReplaceConstant => "replace-constant",
            Self::DeleteStatement => "delete-statement",
            Self::ReplaceOperator => "replace-operator",
            Self::AssignNull => "assign-null",
            Self::ReturnNull => "return-null",
            Self::ForceTrue => "force-true",
            Self::ForceFalse => "force-false",
            Self::DropNot => "drop-not",
            Self::DropOperand => "drop-operand",
            Self::OffByOne => "off-by-one",
            Self::UnwrapCall => "unwrap-call",
            Self::SwapArguments => "swap-arguments",
            Self::SwapJump => "swap-jump",
            Self::FlipBoolean => "flip-boolean",
        }
    }
}

/// One change to one file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mutant {
    /// The kind of change.
    pub operator: Operator,
    /// The bytes that are replaced.
    pub range: Range<usize>,
    /// Their replacement, which has as many line breaks as they have.
    pub replacement: String,
    /// The line where the range starts, from 1.
    pub line: u32,
    /// The lines of the statement, or of the header of a compound one.
    pub statement: RangeInclusive<u32>,
}

impl Mutant {
    /// The changed text of the `source` that the mutant was found in. It has as many lines, so
    /// coverage and stack traces still fit.
    pub fn apply(&self, source: &str) -> String {
        [&source[..self.range.start], &self.replacement, &source[self.range.end..]].concat()
    }
}
