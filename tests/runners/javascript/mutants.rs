//! Mutants of JavaScript and TypeScript: in experiments and in `crosstab inject`.

use super::tiny;
use crate::support::inject::makes_a_study;
use crate::support::mutants::finds_the_fix;

#[test]
fn javascript_mutants_are_run() {
    finds_the_fix(&tiny::javascript());
}

#[test]
fn typescript_mutants_are_run() {
    finds_the_fix(&tiny::typescript());
}

#[test]
fn javascript_makes_a_study() {
    makes_a_study(&tiny::javascript(), "delete-statement,return-null");
}

#[test]
fn typescript_makes_a_study() {
    makes_a_study(&tiny::typescript(), "return-null");
}
