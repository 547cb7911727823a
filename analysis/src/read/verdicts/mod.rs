//! The formats of test results, a file each.

mod go_test;
mod jest;
mod junit;
mod junit_totals;
mod libtest;
mod log;
mod mocha;
mod nunit;
mod table;
pub(super) mod tap;
mod totals;
mod trx;
mod twister;
mod unittest;

use super::{Format, Head};
use crate::base::input::Input;
use crate::base::problem::Result;

pub(super) const TABLE: Format = table::FORMAT;

pub(super) const FORMATS: &[Format] = &[
    twister::FORMAT,
    junit::FORMAT,
    trx::FORMAT,
    nunit::FORMAT,
    jest::FORMAT,
    mocha::FORMAT,
    go_test::FORMAT,
    libtest::FORMAT,
    tap::FORMAT,
    unittest::FORMAT,
    table::FORMAT,
];

/// The format of a table of verdicts, if the input can be read as one.
pub(super) fn as_table(input: &Input) -> Result<Option<&'static Format>> {
    let head = Head { name: "", bytes: &input.head(16 << 10)? };
    Ok((table::FORMAT.recognise)(&head).then_some(&table::FORMAT))
}
