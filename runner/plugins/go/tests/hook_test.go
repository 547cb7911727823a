package hook

import (
	"os"
	"strings"
	"testing"
)

func TestOrdersChooseTestsWithTheirParentsAndSubtests(t *testing.T) {
	names := []string{"A", "A/x/y", "A/x/y/deep", "A/z", "B", "B/x"}
	parents := []int{-1, 0, 1, 0, -1, 4}
	for want, orders := range map[string][2][]string{
		"A A/x/y A/x/y/deep A/z B B/x": {nil, nil},
		"A A/x/y A/x/y/deep":           {{"A/x/y"}, nil},
		"B":                            {{"B"}, {"B/x"}},
		"":                             {{}, nil},
	} {
		if got := strings.Join(testing.CrosstabRuns(orders[0], orders[1], names, parents), " "); got != want {
			t.Errorf("only %q, done %q: got %q", orders[0], orders[1], got)
		}
	}
}

func TestOnlyCountsThatMovedAreReported(t *testing.T) {
	testing.CrosstabCounts()
	oneBlock()
	oneBlock()
	if counts := testing.CrosstabCounts(); len(counts) != 4 || counts[3] != 2 {
		t.Errorf("two calls gave %v", counts)
	}
	if counts := testing.CrosstabCounts(); len(counts) != 0 {
		t.Errorf("no call gave %v", counts)
	}
}

func TestEachPackageIsDescribedOnce(t *testing.T) {
	folder, text := t.TempDir(), ""
	for _, path := range testing.CrosstabDescribe(folder) {
		bytes, _ := os.ReadFile(path)
		text += string(bytes)
	}
	if !strings.Contains(text, `{"blocks":[[4,4]],"file":"hook/sample.go","name":"oneBlock"}`) {
		t.Errorf("the description is %s", text)
	}
	if again := testing.CrosstabDescribe(folder); len(again) != 0 {
		t.Errorf("described again: %v", again)
	}
}

type loud struct{ text string }

func (loud) String() string { panic("a method was called") }

func TestVariablesAreWrittenWithoutTheirMethods(t *testing.T) {
	type row struct {
		in   []byte
		want any
		next *row
		seen map[int]bool
	}
	cycle := &row{in: []byte("é"), want: loud{"x"}}
	cycle.next = cycle
	for want, variables := range map[string][]any{
		`i=2, f=0.1, e=nil`:                        {"i", 2, "f", float32(0.1), "e", nil},
		`c={in:"é" want:{text:"x"} next:… seen:…}`: {"c", cycle},
		`s="` + strings.Repeat("a", 39) + `…"`:     {"s", strings.Repeat("a", 39) + "éé"},
		`n=[` + strings.Repeat("0 ", 39) + `…]`:    {"n", make([]int, 1000)},
	} {
		if got := testing.CrosstabVariables(variables); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
