//! `crosstab why --experiments` on a refactoring, and on a command that writes to `node_modules`.

use super::installed;
use crate::support::project::Project;

const COUNT: &str = "function count(total, size) {\n  return Math.ceil(total / size);\n}\n";
const PAGES: &str = "\nconst SIZE = 10;\nexports.pages = (total) => count(total, SIZE);\n";
/// The modules are loaded inside the tests, so one that is missing fails a test like any fault.
const FAILING: &str = "test('a part page counts', () => {
  const { label } = require('./src/label');
  const { pages } = require('./src/pages');
  expect(label(' p ') + pages(25)).toBe('p3');
});
";
const PASSING: &str = "test('whole pages', () => expect(require('./src/pages').pages(20)).toBe(2));
test('label', () => expect(require('./src/label').label(' a')).toBe('a'));
";

/// Two functions move to a new file, and one of them gains a fault on the way.
fn names_the_moved_fault(tests: &str) {
    let label = "\nexports.label = (name) => name.trim();\n";
    let project = installed(Project::of(&[
        ("package.json", "{}"),
        (".gitignore", "node_modules"),
        ("src/label.js", label),
        ("src/pages.js", &format!("{COUNT}{PAGES}")),
        ("shop.test.js", tests),
    ]));
    project.commit();
    let count = COUNT.replace("ceil", "floor");
    project.write(
        "src/util.js",
        format!(
            "const tidy = (text) => text.trim();\n{count}module.exports = {{ tidy, count }};\n"
        ),
    );
    let label = label.replace("name.trim()", "tidy(name)");
    project.write("src/label.js", format!("const {{ tidy }} = require('./util');\n{label}"));
    project.write("src/pages.js", format!("const {{ count }} = require('./util');\n{PAGES}"));

    let ran = project.crosstab("why --experiments=600 -- node_modules/.bin/jest");
    ran.exits(1).prints("1. src/util.js:3");
    let answer = project.crosstab("why --last --format json").json();
    let culprits = answer["experiments"]["search"]["culprits"].as_array().unwrap();
    let hunks = culprits.iter().flat_map(|culprit| culprit["hunks"].as_array().unwrap());
    assert_eq!(Vec::from_iter(hunks.map(|hunk| &hunk["file"])), ["src/pages.js", "src/util.js"]);
}

#[test]
fn an_edit_that_only_needs_a_new_module_is_not_blamed() {
    names_the_moved_fault(&format!("{PASSING}{FAILING}"));
}

#[test]
fn moved_code_comes_before_the_import_that_switches_to_it() {
    names_the_moved_fault(&format!("{FAILING}{PASSING}"));
}

#[test]
fn no_mutant_is_left_in_node_modules() {
    let lib = "exports.total = function (a, b) {\n  return a - b;\n};\n";
    let scripts =
        r#"{"scripts": {"pretest": "cp lib.js node_modules/.gen/lib.js", "test": "node --test"}}"#;
    let test = "require('node:test')('total', () => require('node:assert').equal(require('./lib').total(1, 2), 3));\n";
    let files = [
        ("lib.js", lib),
        ("package.json", scripts),
        ("a.test.js", test),
        ("node_modules/.gen/lib.js", ""),
    ];
    for seal in ["overlay", "landlock"] {
        let project = Project::of(&files).with("CROSSTAB_SEAL", seal);
        project.crosstab("why --experiments=600 -- npm test").prints("+ return a + b;");
        assert_eq!(project.read("node_modules/.gen/lib.js"), lib);
    }
}
