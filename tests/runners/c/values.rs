//! The values that GDB records of calls in C and C++.

use crate::support::project::Project;

fn built(options: &str, target: &str) -> Project {
    let project = Project::hazards("values-c");
    project.shell(&format!(
        "cmake -B build -DCMAKE_C_FLAGS=--coverage -DCMAKE_CXX_FLAGS=--coverage {options} && \
         cmake --build build --target {target}"
    ));
    project
}

#[test]
fn ctest_has_values_but_none_of_a_local_that_is_not_initialised() {
    for compiler in ["gcc", "clang"] {
        let project =
            built(&format!("-DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_COMPILER={compiler}"), "plain");
        let ran = project.crosstab("why -- ctest --test-dir build -R wrong|crashes");
        ran.exits(1).prints("parse(text=\"2\", to=");
        let steps = "limit=3; 10 sum=0; 12; 13 false; 15 count=2; 16 i=0; 17 sum=3; 16 i=1; 17 sum=6; 16; 19";
        assert_eq!(
            project.stories("parse", "wrong"),
            [format!(
                "text=\"2\" to=point{{x=0, y=9}} {steps} to=point{{x=7, y=9}}; 20 false; 21; returned 6"
            )]
        );
        assert_eq!(
            project.stories("parse", "crashes"),
            [format!("text=\"2\" to=NULL {steps}; raised SIGSEGV")]
        );
    }
}

#[test]
fn googletest_has_values_in_a_shared_library() {
    let project = built("-DCMAKE_BUILD_TYPE=Debug", "google");
    project.crosstab("why -- build/google").exits(1).prints("label(this=Cart{");
    let cart = |orders| format!(r#"this=Cart{{prices={{"jam": 5, "tea": 30}}, orders={orders}}}"#);
    let steps = r#"names=["tea", "jam"]; 5 text=""; 6 found=[0]; 9 true name="tea"; 10 found=[0, 30]; 11 text="tea"; 9 true name="jam"; 10 found=[0, 30, 5]; 11 text="teajam"; 9 false; 13"#;
    assert_eq!(
        project.stories("label", "Wrong"),
        [format!("{} {steps} {}; 14; returned \"teajam!\"", cart(0), cart(1))]
    );
    let [catches] = &project.stories("lookup", "Catches")[..] else { panic!("there is one call") };
    assert!(catches.starts_with(r#"key=2; 19 names={1: "a"}; 22; 23; 24 late=-1;"#), "{catches}");
    assert!(catches.ends_with("; 26; returned -1"), "{catches}");
    let [throws] = &project.stories("label", "Throws")[..] else { panic!("there is one call") };
    assert!(throws.ends_with(r#"name="tea"; 10; raised std::out_of_range("map::at")"#), "{throws}");
}

#[test]
fn a_million_calls_are_cut_short_and_the_test_ends_as_before() {
    let project = built("-DCMAKE_BUILD_TYPE=Debug", "plain");
    let ran = project.crosstab("why -- ctest --test-dir build -R twice_often");
    ran.exits(1).prints("twice(n=").prints(" of at least ");
    assert!(!ran.stderr.contains("values are left out"));
}

#[test]
fn a_build_without_debugging_information_is_told_what_it_lacks() {
    let project = built("", "plain");
    project.crosstab("why -- ctest --test-dir build -R wrong").exits(1).prints("plain.c");
    project.crosstab("inspect parse").exits(2).says("Compile with `-g -O0`");
}
