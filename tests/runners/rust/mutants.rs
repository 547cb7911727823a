//! Mutants of Rust: in experiments, in `crosstab inject` and behind the switch.

use super::tiny;
use crate::support::inject::makes_a_study;
use crate::support::mutants::finds_the_fix;
use crate::support::project::Project;
use crate::support::switch::{Subject, check};

#[test]
fn mutants_are_run() {
    finds_the_fix(&tiny::rust());
}

#[test]
fn a_dependency_may_lie_beside_the_package() {
    let manifest =
        |name| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    let lib = "pub fn fee() -> u32 {\n    util::BASE + 3\n}\n#[test]\nfn big() { assert_eq!(fee(), 8); }\n";
    let project = Project::of(&[
        (".gitignore", "target\nCargo.lock\n"),
        ("util/Cargo.toml", &manifest("util")),
        ("util/src/lib.rs", "pub const BASE: u32 = 5;\n"),
        ("app/Cargo.toml", &(manifest("app") + "[dependencies]\nutil.path = '../util'\n")),
        ("app/src/lib.rs", lib),
    ]);
    project.commit();
    project.write("app/src/lib.rs", lib.replace("+ 3", "+ 4"));
    for seal in ["overlay", "landlock"] {
        let why = "crosstab why --experiments=600 -- cargo test --offline --lib";
        let ran = project.sh(&format!("cd app; export CROSSTAB_SEAL={seal}; {why}"));
        ran.prints("This edit makes app big fail\n   src/lib.rs:2\n");
    }
}

#[test]
fn inject_makes_a_study() {
    makes_a_study(&tiny::rust(), "replace-operator,assign-null");
}

#[test]
fn mutants_are_switched() {
    check(&Subject {
        extension: "rs",
        head: "use crate::tick;\n",
        source: "pub fn subject(a: i64, b: i64) -> i64 {
    let mut sum = a - b * 3; // a comment
    let is_odd = |x: i64| x % 2 == 1;
    for i in 0..a {
        tick();
        if is_odd(i) || /* another */
            b > 2 { continue; }
        sum += i;
    }
    match a { 1 if b < 3 => return 7, 3 => sum + 1, _ => sum }
}
",
        main: r#"#![no_std]
#![allow(non_snake_case)]
#[deny(warnings, unused_parens)] mod Switched;
#[allow(warnings, unconditional_panic)] mod Plain;
mod host { pub extern crate std; }
use host::std;
fn tick() {}
fn main() {
    let id: i32 = std::env::args().nth(1).unwrap().parse().unwrap();
    let subject = match id { CASES _ => Switched::subject };
    (0..16).for_each(|i| std::println!("{}", subject(i / 4 * 2 + 1, i % 4 + 1)));
}
"#,
        case: "N => Plain::subjectN, ",
        build: "rustc --edition 2024 Main.rs && rustc --edition 2018 --emit metadata Main.rs",
        run: "./Main",
        step: 1,
    });
}
