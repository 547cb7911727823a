//! The command that a project already has.

use super::{driver, installed, words};
use crate::support::project::{Project, setting};

fn scripted(script: &str) -> Project {
    let project = installed(Project::hazards("javascript-awkward"));
    let scripts = format!(r#"{{ "pretest": "node src/tool.js built", "test": "{script}" }}"#);
    project.write("package.json", format!(r#"{{ "private": true, "scripts": {scripts} }}"#));
    project
}

#[test]
fn a_package_manager_runs_the_script_with_all_its_steps() {
    let both = "mocha mocha/module.test.mjs; cd node && node --test module.test.mjs";
    let project = scripted(both);
    let bin = setting("NODE_MODULES").join(".bin");
    for manager in ["npm".into(), bin.join("pnpm"), bin.join("yarn")] {
        let ran = project.run(&format!("-- '{}' test", manager.display()));
        ran.exits(1).says("BUILT");
        assert_eq!((ran.totals(), ran.ran("src/sign.mjs", "wrong")), ((2, 2), (2, 0)));
    }

    let driver = driver(&project);
    let suite = words("npm test").build(&driver).unwrap();
    let round = suite.run(&Default::default()).unwrap();
    assert_eq!(
        suite.rerun_command(&Vec::from_iter(round.failing())),
        "npx mocha --grep '^(sign -1)$' mocha/module.test.mjs; \
         (cd node && node --test --test-name-pattern '^(sign -1)$' module.test.mjs)"
    );
}

#[test]
fn the_command_for_a_test_of_vitest_names_only_its_file_and_as_few_titles_as_select_it() {
    let project = installed(Project::empty());
    let tests = "const no = () => { throw new Error(); };\n\
        describe('a', () => { it('alone', no); it('twin', no); });\ndescribe('b', () => it('twin', no));\n";
    project.write("test/a.test.js", tests);
    let driver = driver(&project);
    let suite = words("node_modules/.bin/vitest run test --globals").build(&driver).unwrap();
    suite.run(&Default::default()).unwrap();
    for (name, pattern) in [("alone", "alone$"), ("twin", "^ ?a(?: >)? twin$")] {
        let line = suite.rerun_command(&[&format!("test/a.test.js::a > {name}")]);
        let expected =
            format!("node_modules/.bin/vitest run test/a.test.js -t '{pattern}' --globals");
        assert_eq!(line, expected);
        assert!(project.attempt(&format!("NO_COLOR=1 {line}")).1.contains("1 failed | 2 skipped"));
    }
}

#[test]
fn a_script_that_replaces_node_s_options_is_still_measured() {
    let project = scripted("NODE_OPTIONS=--experimental-vm-modules jest jest/module.test.mjs");
    let ran = project.run("-- npm test");
    assert_eq!((ran.exits(1).totals(), ran.ran("src/sign.mjs", "wrong")), ((1, 1), (1, 0)));
}

#[test]
fn a_step_that_fails_after_the_tests_fails_the_run() {
    scripted("mocha mocha/only.js && exit 4").run("-- npm test").exits(1);
}

#[test]
fn a_runner_that_a_test_starts_is_part_of_that_test() {
    let project = installed(Project::hazards("javascript-awkward"));
    let test = "it('outer', () => void require('node:child_process')\n  \
        .spawnSync('node_modules/.bin/mocha', ['mocha/module.test.mjs']));\n";
    project.write("test/outer.js", test);
    project.run("-- node_modules/.bin/mocha").exits(0).says("The 1 test passed");
}

#[test]
fn the_project_s_own_coverage_is_what_it_is_bare() {
    let project = installed(Project::hazards("javascript-awkward"));
    for command in [
        "node_modules/.bin/c8 node_modules/.bin/mocha mocha/main.test.js",
        "node --test --experimental-test-coverage node/plain.test.js",
        "node_modules/.bin/vitest run vitest/main --coverage --coverage.reportOnFailure",
    ] {
        let (_, bare) = project.attempt(&format!("NO_COLOR=1 {command}"));
        let row = bare.lines().find(|line| line.contains("shop.js ") && line.contains('|'));
        project.run(&format!("-- {command}")).says(row.unwrap());
    }
}

#[test]
fn a_missing_runner_is_not_downloaded() {
    let ran = Project::hazards("javascript");
    ran.run("-- npx --offline jest").exits(2).says("npm install --save-dev jest");
}
