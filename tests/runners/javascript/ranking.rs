//! The right code is ranked, under its own name, where coverage alone would mislead.

use super::installed;
use crate::support::project::{Project, Ran};

const BUILD: &str = "node_modules/.bin/esbuild src/cart.js --bundle --minify --format=esm \
    --outfile=lib/cart.js --sourcemap";

fn reproducer(name: &str) -> Project {
    installed(Project::hazards(&format!("repro/{name}")))
}

/// The place and the function of the report's first suspect.
fn first(ran: &Ran) -> (String, String) {
    let lead = &ran.json()["causes"][0]["functions"][0];
    let text = |field: &str| lead[field].as_str().unwrap_or_default().to_owned();
    (text("element"), text("function"))
}

#[test]
fn a_fixture_of_a_file_or_a_worker_counts_for_each_test() {
    let project = reproducer("vitest-file-fixture");
    let tests = project.read("shop.test.js");
    for (scope, pool) in [("file", "forks"), ("worker", "vmThreads")] {
        project.write("shop.test.js", tests.replace("'file'", &format!("'{scope}'")));
        let ran = project.run(&format!("-- node_modules/.bin/vitest run --pool={pool}"));
        assert_eq!(ran.exits(1).ran("shop.js", "the bug"), (1, 1), "{scope}");
        assert_eq!(ran.counts()["shop.js:5"], [1, 0, 0, 1], "{scope}");
    }
}

#[test]
fn a_call_that_fails_at_its_parameters_has_run_them() {
    let project = reproducer("crash-in-parameters");
    let ran = project.crosstab("why --format json -- node --test");
    assert_eq!(first(ran.exits(1)), ("pad.js:3".into(), "pad".into()));
    assert_eq!(project.run("-- node --test").counts()["pad.js:3"], [1, 1, 0, 1]);

    project.write("alone.mjs", "export function pad(text, {\n  width,\n}) {\n  return width;\n}\n");
    let test = "import { test } from 'node:test';\nimport { pad } from './alone.mjs';\ntest('a', () => pad(''));";
    project.write("alone.test.mjs", test);
    assert_eq!(project.run("-- node --test alone.test.mjs").counts()["alone.mjs:1"], [1, 0, 0, 0]);
}

#[test]
fn a_test_file_that_throws_as_it_loads_blames_nothing_that_it_imports() {
    let project = reproducer("load-error-blames-declarations");
    let files = ["a.test.js", "b.test.js"].map(|file| (file, project.read(file)));
    for (command, module) in [
        ("node_modules/.bin/vitest run", "vitest"),
        ("node --experimental-vm-modules node_modules/jest/bin/jest.js", "@jest/globals"),
        ("node --test", "node:test"),
    ] {
        for (file, text) in &files {
            let text =
                text.replace("expect(double(2)).toBe(4)", "double(2)").replace(", expect", "");
            project.write(file, text.replace("vitest", module));
        }
        let ran = project.crosstab(&format!("why -- {command}"));
        let printed = format!("{}{}", ran.exits(1).stdout, ran.stderr);
        assert!(printed.contains("b.test.js failed outside any test: ENOENT"), "{command}");
        assert!(printed.contains("(at b.test.js:4)") && !printed.contains("m.js:"), "{command}");
    }
    // What throws within the program is still ranked.
    project.write("m.js", "export const double = 0, half = 0;\nhalf();\n");
    let ran = project.crosstab("why --format json -- node --test");
    assert_eq!(first(ran.exits(1)).0, "m.js:2");
}

#[test]
fn a_minified_class_has_its_own_name() {
    let project = reproducer("minified-class-name");
    project.shell(BUILD);
    let ran = project.crosstab("why --format json -- node --test test/cart.test.js");
    assert_eq!(first(ran.exits(1)), ("src/cart.js:6".into(), "Cart.total".into()));
}

#[test]
fn a_bundle_of_an_older_source_ranks_none_of_its_lines() {
    for option in ["", "--sources-content=false"] {
        let project = reproducer("minified-class-name");
        project.shell(&format!("{BUILD} {option} && touch -t 202001010000 lib/cart.js"));
        let why = || project.crosstab("why -- node --test test/cart.test.js");
        assert!(!why().exits(1).prints("src/cart.js:6").stderr.contains("another version"));

        let fixed = project.read("src/cart.js").replace("-=", "+=");
        project.write("src/cart.js", format!("// one\n// two\n// three\n{fixed}"));
        let ran = why();
        ran.exits(1).says("lib/cart.js was built from another version of src/cart.js");
        assert!(!ran.stdout.contains("src/cart.js"));
    }
}

#[test]
fn a_pattern_or_a_table_in_a_file_without_functions_is_ranked() {
    let project = installed(Project::of(&[
        (
            "rules.mjs",
            "export const WORD = /^[a-y]+$/;\nexport const SIZES = {\n  small: 1,\n  large: 2,\n};\n",
        ),
        (
            "size.mjs",
            "import { SIZES, WORD } from './rules.mjs';\nexport function size(text) {\n  \
             return WORD.test(text) ? SIZES.small : 0;\n}\n",
        ),
    ]));
    for (command, module) in
        [("node --test", "node:test"), ("node_modules/.bin/vitest run", "vitest")]
    {
        let tests = format!(
            "import {{ test }} from '{module}';\nimport assert from 'node:assert';\nimport {{ size }} from './size.mjs';\n\
             test('a', () => assert.equal(size('a'), 1));\ntest('z', () => assert.equal(size('z'), 1));\n"
        );
        project.write("size.test.mjs", tests);
        let ran = project.crosstab(&format!("why --top 9 -- {command}"));
        ran.exits(1).prints("rules.mjs:1").prints("/^[a-y]+$/").prints("rules.mjs:3");
    }
}
