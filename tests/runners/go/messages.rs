//! What `why` shows of a failure that has several lines.

use crate::support::project::Project;

const TESTS: &str = r#"package m

import "testing"

func TestTwo(t *testing.T) { Double(2) }

func TestIndented(t *testing.T) {
	t.Errorf("\n\tError Trace:\tm_test.go:8\n\tError:      \tNot equal: expected 10, actual %d", Double(5))
}

func TestHaveWant(t *testing.T) {
	t.Errorf("\nhave:\n%d\nwant:\n%d", Double(6), 12)
}
"#;

#[test]
fn a_message_that_starts_on_its_second_line_is_shown_in_every_format() {
    let project = Project::of(&[
        ("go.mod", "module example.com/m\n\ngo 1.20\n"),
        ("m.go", "package m\n\nfunc Double(n int) int { return n + 2 }\n"),
        ("m_test.go", TESTS),
    ]);
    project
        .crosstab("why -- go test ./...")
        .exits(1)
        .prints("m_test.go:12\n       expected 12, got 8\n");
    let failures = project.crosstab("why --last --format json").failures();
    assert_eq!(failures["example.com/m.TestIndented"], "Not equal: expected 10, actual 7");
    project
        .crosstab("why --last --format quickfix")
        .prints("TestHaveWant failed: expected 12, got 8\n");
    project.crosstab("why --last --format github").prints("::expected 12, got 8\n");
}
