//! The values that Delve records of Go's calls.

use crate::support::project::Project;

#[test]
fn a_call_has_its_steps_and_its_results() {
    let project = Project::hazards("values-go");
    let ran = project.crosstab("why -- go test -skip Many ./...");
    ran.exits(1).prints(" > checkout").prints("-run '^TestPanics$|^TestTotal$/^wrong$' shop\n");

    let (jam, tea) = (r#"Item{Name: "jam", Price: 5}"#, r#"Item{Name: "tea", Price: 30}"#);
    let start = |cut: &str| {
        format!(
            "items=[{jam}, {tea}] rates={{\"jam\": 1, \"tea\": 2}} cut={cut} limit=10; 13 names=nil; \
             14 sum=0; 15 true item={jam}; 16 true; 17; 15 true item={tea}; 16 false; \
             19 names=[\"tea\"]; 20 sum=60; 15 false; 22 false; 25"
        )
    };
    assert_eq!(
        project.stories("Total", "wrong"),
        [start(r#"Item{Name: "", Price: 1}"#) + "; returned (59, nil)"]
    );
    assert_eq!(project.stories("Total", "Panics"), [start("nil") + "; raised panic"]);
}

#[test]
fn a_million_calls_are_cut_short_and_the_test_ends_as_before() {
    let project = Project::hazards("values-go");
    let ran = project.crosstab("why -- go test -run Many");
    ran.exits(1).prints("> Double(n=").prints(" of at least ");
    assert!(!ran.stderr.contains("values are left out"));
}
