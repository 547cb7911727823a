//! Java, with Maven and Gradle.

mod mutants;
mod plans;
mod run;
mod tiny;
mod values;
