//! Explains inputs that hold no coverage that can be read, and what to make of them instead.

use crate::base::codes::Code;
use crate::base::problem::{Problem, Result, count, listed};
use crate::read::{Head, InputFile};

/// The first bytes of a tool's raw data, what it is, and how to turn it into a report.
const RAW: &[(&[u8], &str, &str)] = &[
    (
        b"\x01\xc0\xc0",
        "it is raw data of GZoltar (.ser) or JaCoCo (.exec), which has no line numbers",
        "Make a text report from it with GZoltar's faultLocalizationReport (`mvn gzoltar:fl-report`), \
         or an XML report for each test with JaCoCo's `report --xml`.",
    ),
    (
        b"adcg",
        "it is gcov's raw data",
        "Run `gcov --json-format` or `lcov --capture` after each test.",
    ),
    (
        b"\x81rforpl\xff",
        "it is LLVM's raw profile",
        "Run `llvm-profdata merge` and `llvm-cov export` for each test.",
    ),
    (b"PK\x03\x04", "it is a workbook or a library", "Save a coverage table as CSV."),
];

/// Whether it starts like the JSON of a ranking, a study or a comparison.
fn is_own_report(head: &Head<'_>) -> bool {
    let starts =
        [["method", "by"], ["options", "methods"], ["before", "after"], ["kinds", "comparisons"]];
    starts.iter().any(|[first, second]| head.is_json_with(&["version", first, second]))
}

pub(in crate::read) fn check(
    found: &[InputFile],
    has_coverage: bool,
    has_results: bool,
) -> Result<()> {
    if has_coverage {
        return Ok(());
    }
    for file in found.iter().filter(|file| file.format.is_none()) {
        let head = file.input.head(512)?;
        if is_own_report(&Head { name: "", bytes: &head }) {
            return Err(file.input.blame(Problem::new(
                "it is a report that Crosstab wrote, and does not say which lines each test ran",
                "Give the files that it was made from, or a pack of them (.xtab).",
            )));
        }
        if let Some((_, cause, cure)) = RAW.iter().find(|(magic, ..)| head.starts_with(magic)) {
            return Err(file.input.blame(Problem::new(*cause, *cure)));
        }
    }
    let cause = match found {
        [] => "no file was given, or the folder is empty".into(),
        _ => format!(
            "{} no coverage in {}: {}",
            if has_results { "there are test results but" } else { "there is" },
            count(found.len(), "file"),
            listed(found.iter().map(|file| file.input.name())),
        ),
    };
    Err(Problem::coded(Code::NoCoverage, cause))
}
