//! Every part of a plan, with Cargo and nextest.

use crate::support::plans::Sample;

fn rust_sample(command: &str) -> Sample {
    let source = "pub fn answer() -> u32 {\n    41\n}\n\
        #[test] fn one() { assert_eq!(answer(), 42) }\n#[test] fn two() { assert_eq!(answer(), 42) }\n\
        #[test] fn passes() { answer(); }\n\
        #[test] fn variable() { assert!(std::env::var(\"PLANNED\").is_err()) }\n\
        #[test] fn slow() { while std::env::var(\"SLOW\").is_ok() { std::thread::park() } }\n";
    let manifest = "[package]\nname = \"deep\"\nedition = \"2021\"\n";
    Sample::new(command, &[("src/lib.rs", source), ("Cargo.toml", manifest)])
}

#[test]
fn cargo_follows_plans() {
    rust_sample("cargo test --lib").follows_plans();
}

#[test]
fn cargo_nextest_follows_plans() {
    rust_sample("cargo nextest run --no-fail-fast").follows_plans();
}
