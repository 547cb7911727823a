//! The values that GDB records of Rust's calls.

use crate::support::calls::story;
use crate::support::project::Project;

const UP_TO_THE_MATCH: &str = "9 names=[]; 10 sum=0; \
    12 true item=Item { name: \"tea\", price: 30 }; 13 true; 14 names=[\"TEA\"]; 16 sum=30; \
    12 true item=Item { name: \"jam\", price: 5 }; 13 false; 16 sum=35; 12 false; \
    18 label=\"TEA\"; 19; 20 false; 23; 24";

#[test]
fn a_call_has_its_steps_and_no_value_that_is_unset_or_dropped() {
    let project = Project::hazards("values-rust");
    let ran = project.crosstab("why -- cargo test -- --skip many --skip last");
    ran.exits(1).prints(" > checkout").prints(r#"rates={"TEN": 1})"#);
    ran.prints("cargo test --lib -- --exact tests::panics tests::wrong\n");

    let items = r#"items=[Item { name: "tea", price: 30 }, Item { name: "jam", price: 5 }]"#;
    let start =
        |code| format!("{items} code=Some({code:?}) rates={{\"TEN\": 1}}; {UP_TO_THE_MATCH}");
    assert_eq!(
        project.stories("total", "wrong"),
        [start("TEN") + "; 23 cut=1; 27; returned Some(34)"]
    );
    assert_eq!(project.stories("total", "panics"), [start("NONE") + "; raised panic"]);
    assert_eq!(
        project.stories("depth", "recurses"),
        [
            "n=2; 35 false; 38 below=[1]; 39 below=[1, 2]; 40; returned Ok([1, 2])",
            "n=1; 35 false; 38 below=[]; 39 below=[1]; 40; returned Ok([1])",
            "n=0; 35 true; 36; returned Ok([])",
        ]
    );
    let mut threads = project.stories("double", "threads");
    threads.sort();
    assert_eq!(threads, [1, 2, 3].map(|n| format!("n={n}; 31; returned {}", 2 * n)));
}

#[test]
fn a_million_calls_are_cut_short_and_the_test_ends_as_before() {
    let project = Project::hazards("values-rust");
    let ran = project.crosstab("why -- cargo nextest run many");
    ran.exits(1).prints("> double(n=").prints(" of at least ").prints("--lib");
    assert!(!ran.stderr.contains("values are left out"));
}

#[test]
fn the_last_of_many_calls_is_followed() {
    let project = Project::hazards("values-rust");
    project.crosstab("why --no-values -- cargo test last").exits(1);
    let recording = project.inspect("double", "last");
    let last = recording["calls"].as_array().unwrap().last().unwrap();
    assert_eq!((&recording["count"], &*story(last)), (&300.into(), "n=299; 31; returned 598"));
}

#[test]
fn without_a_debugger_only_the_values_are_missing() {
    let project = Project::hazards("values-rust");
    // This folder has every program on the PATH but GDB.
    let path = "IFS=:; mkdir ../bin; for at in $PATH; do ln -s \"$at\"/* ../bin 2>/dev/null; done; \
                rm ../bin/gdb";
    project.shell(path);
    let without = |line: &str| project.sh(&format!("PATH=$(cd ../bin; pwd); crosstab {line}"));
    let ran = without("why -- cargo test wrong");
    assert!(!ran.exits(1).stdout.contains("items=") && !ran.stderr.contains("record"));
    without("doctor").exits(0).prints("note     GDB is not installed").prints("Nothing is missing");
    without("inspect total").exits(2).says("apt-get install gdb");
}

#[test]
fn a_small_result_is_read_where_its_calling_convention_leaves_it() {
    let code = r#"#[repr(C)] pub struct Two<A, B> { a: A, b: B }
        pub extern "C" fn whole() -> Two<i32, i32> {
            Two { a: 1, b: 2 }
        }
        pub fn plain(a: i32) -> Two<i32, i32> {
            Two { a, b: a + 1 }
        }
        #[no_mangle]
        pub extern "C" fn floats() -> Two<f32, f32> {
            Two { a: 0.5, b: 1.5 }
        }
        pub extern "C" fn mixed() -> Two<Two<u8, f32>, f64> {
            Two { a: Two { a: 5, b: 2.5 }, b: 3.5 }
        }
        #[test] fn all() { whole(); plain(3); floats(); mixed(); panic!() }"#;
    let manifest = "[package]\nname = 'p'\nedition = '2021'\n[workspace]\n";
    let project = Project::of(&[("Cargo.toml", manifest), ("src/lib.rs", code)]);
    project.crosstab("why --no-values -- cargo test --lib").exits(1);
    for (function, result) in [
        ("whole", "Two { a: 1, b: 2 }"),
        ("plain", "Two { a: 3, b: 4 }"),
        ("floats", "Two { a: 0.5, b: 1.5 }"),
        ("mixed", "Two { a: Two { a: 5, b: 2.5 }, b: 3.5 }"),
    ] {
        let stories = project.stories(function, "all");
        assert_eq!(stories[0].split_once("returned ").unwrap().1, result);
    }
}
