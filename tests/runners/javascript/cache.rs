//! What `why` keeps of each script from one run to the next.

use super::installed;
use crate::support::project::Project;

const WHY: &str = "why --once --all --format csv -- node_modules/.bin/mocha";

#[test]
fn a_cached_script_ranks_as_a_fresh_one_and_none_of_its_text_is_kept() {
    let project = installed(Project::empty());
    let source = "exports.privateName = (n) => {\n  if (n > 1)\n    return 'private text'; // big\n  return n; // small\n};\n";
    project.write("ignored.js", source);
    project.write(".gitignore", "ignored.js\nnode_modules\n");
    let tests = "const { privateName: f } = require('../ignored.js');\n\
        it('big', () => require('assert').ok(f(2) === 2, 'wrong'));\nit('small', () => void f(1));\n";
    project.write("test/a.js", tests);
    project.commit();
    let entries = || {
        let files = project.files().into_iter();
        Vec::from_iter(files.filter(|(path, _)| path.starts_with(".crosstab/cache/javascript")))
    };

    let fresh = project.crosstab(WHY);
    assert_eq!(fresh.exits(1).ran("ignored.js", "big"), (1, 0));
    let kept = entries();
    assert_eq!(kept.len(), 2, "one entry, and what hides it from git");
    assert!(kept.iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains("private")));
    assert_eq!(project.crosstab(WHY).stdout, fresh.stdout);

    project.write(&kept[1].0, "{\"key\":");
    assert_eq!(project.crosstab(WHY).stdout, fresh.stdout);
    assert_eq!(entries(), kept);

    project.write("ignored.js", format!("\n\n{source}"));
    let edited = project.crosstab(WHY);
    assert_eq!(["big", "small"].map(|mark| edited.ran("ignored.js", mark)), [(1, 0), (0, 1)]);
    assert_eq!(entries().len(), 2);
}
