//! The coverage formats, a file each.

mod clover;
mod cobertura;
mod coverage_py;
mod gcov_json;
mod gcov_text;
mod go;
mod gzoltar;
mod gzoltar_names;
mod istanbul;
mod jacoco;
mod lcov;
mod llvm;
mod matrix;
mod mhs2;
mod outside_tests;
mod source_map;
mod sqlite;
mod table;
mod tcm;
mod unusable;
mod v8;

pub(super) use gzoltar::is_spectra_name;
pub(super) use lcov::foreseen_name;
pub(super) use outside_tests::{Outside, check as check_outside_tests};
pub(super) use unusable::check as check_unusable;

use super::Format;

pub(super) const TCM: Format = tcm::FORMAT;

pub(super) fn is_coverage_py(format: super::FormatTag) -> bool {
    [coverage_py::DATABASE.name, coverage_py::JSON.name].contains(&format.name)
}

pub(super) const FORMATS: &[Format] = &[
    lcov::FORMAT,
    coverage_py::DATABASE,
    coverage_py::JSON,
    gcov_text::FORMAT,
    gcov_json::GCOVR,
    gcov_json::GCOV,
    llvm::FORMAT,
    istanbul::FORMAT,
    v8::FORMAT,
    cobertura::FORMAT,
    clover::FORMAT,
    jacoco::FORMAT,
    go::FORMAT,
    tcm::FORMAT,
    mhs2::FORMAT,
    gzoltar::MATRIX,
    table::FORMAT,
    table::BARE,
];
