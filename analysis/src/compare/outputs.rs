//! Finds what each test printed: in a file named after it, or else in the dataset.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::version::Version;
use crate::base::problem::{Problem, Result, listed};
use crate::read::join::{FileNames, Match, Target, Wanted, assign};

/// Outputs by the name of their test.
pub(super) fn of<'a>(
    version: &'a Version,
    warnings: &mut Vec<Problem>,
) -> Result<BTreeMap<&'a str, Cow<'a, [u8]>>> {
    let tests = &version.data.tests;
    let mut outputs = BTreeMap::new();
    if version.outputs.is_empty() {
        outputs.extend(
            tests.iter().filter_map(|test| Some((&*test.name, test.output.as_deref()?.into()))),
        );
        return Ok(outputs);
    }
    let mut inputs: Vec<_> = version.outputs.iter().collect();
    inputs.sort_by_key(|input| input.name());
    let names = FileNames::new(inputs.iter().map(|input| input.name()).collect());
    let targets: Vec<_> =
        tests.iter().map(|test| Target { name: &test.name, aliases: &[], folder: None }).collect();
    let wanted: Vec<_> = inputs
        .iter()
        .map(|input| Wanted {
            tiers: names.tiers(input.name(), false),
            group: "",
            path: input.name(),
        })
        .collect();

    let mut strays = Vec::new();
    for (input, found) in inputs.iter().zip(assign(&targets, &wanted)) {
        let Match::One { target, .. } = found else {
            strays.push(input.name());
            continue;
        };
        // A test may have several files, such as a.out and a.err. Lengths keep them apart.
        let bytes = input.bytes()?;
        if let Some(earlier) = outputs.get_mut(&*tests[target].name) {
            let length = earlier.len().to_le_bytes();
            earlier.to_mut().extend(bytes.into_iter().chain(length));
        } else {
            outputs.insert(&tests[target].name, bytes.into());
        }
    }
    if !strays.is_empty() {
        let cause =
            format!("these outputs match no single test, and are left out: {}", listed(strays));
        warnings.push(Problem::new(cause, "Name each file after its test."));
    }
    Ok(outputs)
}
