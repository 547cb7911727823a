//! Every part of a plan, with `go test`.

use crate::support::plans::Sample;

#[test]
fn go_follows_plans() {
    let tests = "package deep\nimport (\"os\"; \"testing\"; \"time\")\n\
        func Test_one(t *testing.T) { if Answer() != 42 { t.Fail() } }\n\
        func Test_two(t *testing.T) { if Answer() != 42 { t.Fail() } }\n\
        func Test_passes(t *testing.T) { Answer() }\n\
        func Test_variable(t *testing.T) { if os.Getenv(\"PLANNED\") != \"\" { t.Fail() } }\n\
        func Test_slow(t *testing.T) { if os.Getenv(\"SLOW\") != \"\" { time.Sleep(time.Minute) } }\n";
    let source = "package deep\n\nfunc Answer() int {\n\treturn 41\n}\n";
    let files =
        [("deep.go", source), ("deep_test.go", tests), ("go.mod", "module deep\ngo 1.20\n")];
    Sample::new("go test ./...", &files).follows_plans();
}
