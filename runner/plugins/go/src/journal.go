// Added to Go's testing package by an overlay, for one build. It follows Crosstab's orders, and
// notes each step of each test in the journal, with the counters that have moved since the last.
// runner/src/runners/go/overlay.rs lists the calls that lead here.

package testing

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// crosstabOrders is the part of the orders that the hook needs.
type crosstabOrders struct {
	Journal string
	// The folder in which the packages are described. Without one, no counters are read.
	Packages   string
	Only, Done []string
	Timeout    float64
}

type crosstabEvent struct {
	Event    string    `json:"event"`
	Kind     string    `json:"kind"`
	Test     int       `json:"test"`
	Parent   int       `json:"parent"`
	Text     string    `json:"text"`
	Time     int64     `json:"time,omitempty"`
	Printed  *[2]int64 `json:"printed,omitempty"`
	Packages []string  `json:"packages,omitempty"`
	Counts   []uint32  `json:"counts,omitempty"`
}

type crosstabChoice int

const (
	crosstabUnnamed crosstabChoice = iota
	// It runs only for the sake of a subtest.
	crosstabParent
	// It runs with all its subtests.
	crosstabWhole
	crosstabDone
)

type crosstabTest struct {
	id    int
	whole bool
	// The goroutine of its function, and the loops that are running there, the outermost first.
	goroutine string
	loops     []*CrosstabLoop
}

var crosstab struct {
	sync.Mutex
	orders  crosstabOrders
	journal *os.File
	streams [2]*os.File
	// A copy of the test program that a test has started reports its counters and nothing else.
	isChild     bool
	choices     map[string]crosstabChoice
	open        map[*common]*crosstabTest
	ofGoroutine map[string]*crosstabTest
	started     atomic.Int64
	began       time.Time
	watchdog    *time.Timer
}

func init() {
	const plan, inherited = "CROSSTAB_PLAN", "CROSSTAB_GO_PARENT"
	own, _ := os.Executable()
	path := os.Getenv(plan)
	if crosstab.isChild = path == ""; crosstab.isChild {
		// Another test program has other counters, so it keeps no journal.
		var program string
		path, program, _ = strings.Cut(os.Getenv(inherited), "\n")
		ours, _ := os.Stat(own)
		if theirs, _ := os.Stat(program); !os.SameFile(ours, theirs) {
			return
		}
	}
	os.Unsetenv(plan)
	os.Setenv(inherited, path+"\n"+own)
	text, _ := os.ReadFile(path)
	if json.Unmarshal(text, &crosstab.orders) != nil {
		return
	}
	journal, err := os.OpenFile(crosstab.orders.Journal, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	// A launcher may start the program twice, and a test may pass on the variables that it began with.
	if size, _ := journal.Seek(0, io.SeekEnd); size > 0 {
		crosstab.isChild = true
	}
	crosstab.journal, crosstab.streams, crosstab.began = journal, [2]*os.File{os.Stdout, os.Stderr}, time.Now()
	crosstabOnExit(crosstabFlush)
	if !crosstab.isChild {
		crosstab.open, crosstab.choices = map[*common]*crosstabTest{}, crosstabChoices(crosstab.orders)
		crosstab.ofGoroutine = map[string]*crosstabTest{}
	}
}

// crosstabChoices says by name what the orders ask of each test.
func crosstabChoices(orders crosstabOrders) map[string]crosstabChoice {
	choices := map[string]crosstabChoice{}
	for _, name := range orders.Only {
		// Any slash may be the one that parts a parent from its subtest.
		for at, letter := range name {
			if letter == '/' && choices[name[:at]] == crosstabUnnamed {
				choices[name[:at]] = crosstabParent
			}
		}
		choices[name] = crosstabWhole
	}
	for _, name := range orders.Done {
		choices[name] = crosstabDone
	}
	return choices
}

// crosstabWrite needs the lock.
func crosstabWrite(kind string, id, parent int, text string) {
	event := crosstabEvent{Event: "step", Kind: kind, Test: id, Parent: parent, Text: text}
	if !crosstab.isChild {
		stdout, _ := crosstab.streams[0].Seek(0, io.SeekEnd)
		stderr, _ := crosstab.streams[1].Seek(0, io.SeekEnd)
		event.Time, event.Printed = time.Since(crosstab.began).Milliseconds(), &[2]int64{stdout, stderr}
	}
	if crosstab.orders.Packages != "" {
		if !crosstab.isChild {
			event.Packages = crosstabNewPackages(crosstab.orders.Packages)
		}
		event.Counts = crosstabCounts()
	}
	json.NewEncoder(crosstab.journal).Encode(event)
}

func crosstabFlush() {
	if crosstab.journal != nil {
		crosstab.Lock()
		defer crosstab.Unlock()
		crosstabWrite("counts", 0, 0, "")
	}
}

// crosstabWatch gives the running tests their whole time again. It needs the lock.
func crosstabWatch() {
	if crosstab.watchdog != nil {
		crosstab.watchdog.Stop()
	}
	// A longer limit than this would overflow.
	limit := time.Duration(math.Min(crosstab.orders.Timeout, 1e9) * float64(time.Second))
	if len(crosstab.open) == 0 || limit <= 0 {
		return
	}
	crosstab.watchdog = time.AfterFunc(limit, func() {
		crosstab.Lock()
		crosstabWrite("hang", 0, 0, "")
		debug.SetTraceback("all")
		panic(fmt.Sprintf("test timed out after %v", limit))
	})
}

// crosstabStart returns whether the orders let the test run.
func crosstabStart(c *common) bool {
	// The root has no name, and a synctest bubble has that of its test.
	if crosstab.open == nil || c.name == "" || c.parent != nil && c.parent.name == c.name {
		return true
	}
	crosstab.Lock()
	defer crosstab.Unlock()
	parent, choice := crosstab.open[c.parent], crosstab.choices[c.name]
	if parent == nil {
		parent = &crosstabTest{}
	}
	whole := parent.whole || choice == crosstabWhole || crosstab.orders.Only == nil
	if choice == crosstabDone || !whole && choice != crosstabParent {
		return false
	}
	test := &crosstabTest{id: int(crosstab.started.Add(1)), whole: whole}
	if crosstab.orders.Packages != "" {
		test.goroutine = crosstabGoroutine()
		crosstab.ofGoroutine[test.goroutine] = test
	}
	crosstab.open[c] = test
	crosstabWrite("start", test.id, parent.id, c.name)
	crosstabWatch()
	return true
}

// crosstabStep notes that a test turns parallel, pauses, resumes or ends.
func crosstabStep(c *common, kind string) {
	if crosstab.open == nil {
		return
	}
	crosstab.Lock()
	defer crosstab.Unlock()
	if test, known := crosstab.open[c]; known {
		if kind == "pass" || kind == "fail" || kind == "skip" {
			delete(crosstab.open, c)
			delete(crosstab.ofGoroutine, test.goroutine)
		}
		crosstabWrite(kind, test.id, 0, "")
		crosstabWatch()
	}
}

// crosstabReturn notes that a test's function has returned. With no parallel subtests, it ends next.
func crosstabReturn(c *common) {
	if len(c.sub) > 0 {
		crosstabStep(c, "pause")
	}
}

func crosstabEnd(c *common) {
	c.mu.RLock()
	kind := "pass"
	if c.failed {
		kind = "fail"
	} else if c.skipped {
		kind = "skip"
	}
	c.mu.RUnlock()
	crosstabStep(c, kind)
}

// crosstabNote notes what a test says, or that it is about to fail.
func crosstabNote(c *common, kind, text string) {
	if crosstab.open == nil {
		return
	}
	crosstab.Lock()
	defer crosstab.Unlock()
	for c.parent != nil && c.parent.name == c.name {
		c = c.parent
	}
	if test, known := crosstab.open[c]; known {
		crosstabWrite(kind, test.id, 0, text)
	}
}

func crosstabLog(c *common, text string) {
	if crosstab.open == nil {
		return
	}
	c.mu.Lock()
	// Above us are log, a method such as Errorf, and its caller.
	frame := c.frameSkip(3)
	c.mu.Unlock()
	file := frame.File[strings.LastIndexAny(frame.File, `/\`)+1:]
	crosstabNote(c, "log", file+":"+strconv.Itoa(frame.Line)+": "+strings.TrimSuffix(text, "\n"))
}

// crosstabExample returns what to call when the example ends, or nil if it is not to run.
func crosstabExample(name string, passed *bool) func() {
	c := &common{name: name}
	if !crosstabStart(c) {
		return nil
	}
	return func() {
		c.failed = !*passed
		crosstabEnd(c)
	}
}
