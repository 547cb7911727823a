//! Work that is done once counts for each test that uses it.

use crate::support::project::Project;

const CODE: &str = r#"package p

import (
	"regexp"
	"sync"
)

var (
	once  sync.Once
	rates map[string]int
	names = list()
	word  = regexp.MustCompile(`^[a-z]$`)
)

var limit = sync.OnceValue(func() int {
	return 9 // a value
})

func list() []string {
	return []string{"a"} // at the start
}

func load() map[string]int {
	return map[string]int{"a": 1, "b": 3} // under Once
}

func Rate(name string) int {
	once.Do(func() {
		rates = load() // in Do
	})
	if name == "a" {
		return 1 // the first test's own
	}
	return rates[name] % limit()
}

func Prepare() {
	names = names[:1] // in TestMain
}

func Fixture() int {
	return 1 // a fixture
}

func IsWord(text string) bool {
	return word.MatchString(text)
}
"#;

const TESTS: &str = r#"package p

import ("os"; "sync"; "testing")

var fixtureOnce sync.Once

func fixture() { fixtureOnce.Do(func() { Fixture() }) }

func TestMain(m *testing.M) { Prepare(); os.Exit(m.Run()) }
func TestFirst(t *testing.T) { fixture(); Rate("a"); Rate("c") }
func TestOther(t *testing.T) { IsWord("a") }
func TestRate(t *testing.T) { fixture(); if Rate("b") != 2 { t.Error("not 2") } }
func TestWord(t *testing.T) { if !IsWord("ab") { t.Error("no word") } }
"#;

#[test]
fn once_and_set_up_count_for_the_tests_that_come_later() {
    let project =
        Project::of(&[("go.mod", "module p\ngo 1.21\n"), ("p.go", CODE), ("p_test.go", TESTS)]);
    let ran = project.run("-- go test -skip Word");
    for (mark, counts) in [
        ("in Do", (1, 1)),
        ("under Once", (1, 1)),
        ("the first test's own", (0, 1)),
        ("a value", (1, 2)),
        ("a fixture", (1, 2)),
        ("at the start", (1, 2)),
        ("in TestMain", (1, 2)),
    ] {
        assert_eq!(ran.exits(1).ran("p.go", mark), counts, "{mark}");
    }
    project
        .crosstab("why --no-values -- go test -skip Rate")
        .exits(1)
        .prints("Line 12 defines word");
}
