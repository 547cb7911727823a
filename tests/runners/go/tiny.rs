//! The small program of `support::tiny`, in Go.

use crate::support::tiny::{Tiny, tiny};

pub(crate) fn go() -> Tiny {
    let fee = r#"package fee

func total(a, b int) int {
	return a + b
}

func label(n int) string {
	word := "few"
	if total(n, 0) > 2 {
		word = "many"
	}
	return word
}
"#;
    let tests = r#"package fee
import "testing"
func TestTotal(t *testing.T) { if total(2, 3) != 5 { t.Fatal(total(2, 3)) } }
func TestFew(t *testing.T) { if label(2) != "few" { t.Fatal(label(2)) } }
func TestMany(t *testing.T) { if label(3) != "many" { t.Fatal(label(3)) } }
"#;
    tiny(
        &[("fee.go", fee), ("fee_test.go", tests), ("go.mod", "module example.com/fee\ngo 1.22\n")],
        "-- go test",
    )
}
