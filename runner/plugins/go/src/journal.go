// Added to Go's testing package by an overlay, for one build. It keeps a journal of the tests:
// a line of JSON for each event, with the counters that have moved since the line before.
// ../journal.rs reads it, and ../overlay.rs lists the calls that lead here.

package testing

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"
)

type crosstabTest struct {
	id int
	// Whether the plan asks for it with all its subtests.
	whole bool
}

var crosstab struct {
	sync.Mutex
	folder  string
	journal *os.File
	streams [2]*os.File
	// The folder in which the packages are described. Without one, no counters are read.
	descriptions string
	// A copy of the test program that a test has started reports its counters and nothing else.
	isChild bool
	// By name: '-' to skip a test, '+' to run it, '*' to run it with all its subtests.
	plan      map[string]byte
	selective bool
	open      map[*common]crosstabTest
	started   int
	line      []byte
	began     time.Time
	limit     time.Duration
	watchdog  *time.Timer
}

func init() {
	folder, program := os.Getenv("CROSSTAB_GO"), os.Getenv("CROSSTAB_GO_PROGRAM")
	own, _ := os.Executable()
	ours, err := os.Stat(own)
	theirs, _ := os.Stat(program)
	if folder == "" || err != nil || !os.SameFile(ours, theirs) {
		return
	}
	const appending = os.O_WRONLY | os.O_APPEND
	journal, err := os.OpenFile(folder+"/journal", appending|os.O_CREATE|os.O_EXCL, 0o600)
	if crosstab.isChild = err != nil; crosstab.isChild {
		if journal, err = os.OpenFile(folder+"/journal", appending, 0); err != nil {
			return
		}
	}
	crosstab.folder, crosstab.journal, crosstab.streams = folder, journal, [2]*os.File{os.Stdout, os.Stderr}
	crosstab.descriptions, crosstab.began = os.Getenv("CROSSTAB_GO_PACKAGES"), time.Now()
	crosstabOnExit(crosstabFlush)
	if crosstab.isChild {
		return
	}
	crosstab.open, crosstab.plan = map[*common]crosstabTest{}, map[string]byte{}
	crosstab.limit, _ = time.ParseDuration(os.Getenv("CROSSTAB_GO_TIMEOUT"))
	plan, _ := os.ReadFile(folder + "/plan")
	for _, line := range strings.Split(string(plan), "\n") {
		if line != "" {
			crosstab.plan[line[1:]] = line[0]
			crosstab.selective = crosstab.selective || line[0] != '-'
		}
	}
}

// crosstabWrite needs the lock.
func crosstabWrite(event string, id, parent int, text string) {
	line := append(append(append(crosstab.line[:0], `{"event":"`...), event...), `","test":`...)
	line = append(strconv.AppendInt(line, int64(id), 10), `,"parent":`...)
	line = append(strconv.AppendInt(line, int64(parent), 10), `,"text":`...)
	line = crosstabQuote(line, text)
	if !crosstab.isChild {
		line = strconv.AppendInt(append(line, `,"time":`...), time.Since(crosstab.began).Milliseconds(), 10)
		stdout, _ := crosstab.streams[0].Seek(0, io.SeekEnd)
		stderr, _ := crosstab.streams[1].Seek(0, io.SeekEnd)
		line = strconv.AppendInt(append(line, `,"printed":[`...), stdout, 10)
		line = append(strconv.AppendInt(append(line, ','), stderr, 10), ']')
	}
	crosstab.line = append(crosstabCounts(line), "}\n"...)
	crosstab.journal.Write(crosstab.line)
}

// crosstabQuote appends text as a JSON string.
func crosstabQuote(line []byte, text string) []byte {
	line = append(line, '"')
	for _, r := range text {
		if r < ' ' || r == '"' || r == '\\' {
			line = fmt.Appendf(line, `\u%04x`, r)
		} else {
			line = append(line, string(r)...)
		}
	}
	return append(line, '"')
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
	if len(crosstab.open) == 0 || crosstab.limit <= 0 {
		return
	}
	crosstab.watchdog = time.AfterFunc(crosstab.limit, func() {
		crosstab.Lock()
		crosstabWrite("hang", 0, 0, "")
		debug.SetTraceback("all")
		panic(fmt.Sprintf("test timed out after %v", crosstab.limit))
	})
}

// crosstabStart returns whether the plan lets the test run.
func crosstabStart(c *common) bool {
	// The root has no name, and a synctest bubble has that of its test.
	if crosstab.open == nil || c.name == "" || c.parent != nil && c.parent.name == c.name {
		return true
	}
	crosstab.Lock()
	defer crosstab.Unlock()
	parent, order := crosstab.open[c.parent], crosstab.plan[c.name]
	whole := parent.whole || order == '*' || !crosstab.selective
	if order == '-' || !whole && order != '+' {
		return false
	}
	crosstab.started++
	crosstab.open[c] = crosstabTest{crosstab.started, whole}
	crosstabWrite("start", crosstab.started, parent.id, c.name)
	crosstabWatch()
	return true
}

// crosstabStep notes that a test turns parallel, pauses, resumes or ends.
func crosstabStep(c *common, event string) {
	if crosstab.open == nil {
		return
	}
	crosstab.Lock()
	defer crosstab.Unlock()
	if test, known := crosstab.open[c]; known {
		if event == "pass" || event == "fail" || event == "skip" {
			delete(crosstab.open, c)
		}
		crosstabWrite(event, test.id, 0, "")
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
	event := "pass"
	if c.failed {
		event = "fail"
	} else if c.skipped {
		event = "skip"
	}
	c.mu.RUnlock()
	crosstabStep(c, event)
}

// crosstabNote notes what a test says, or that it is about to fail.
func crosstabNote(c *common, event, text string) {
	if crosstab.open == nil {
		return
	}
	crosstab.Lock()
	defer crosstab.Unlock()
	for c.parent != nil && c.parent.name == c.name {
		c = c.parent
	}
	if test, known := crosstab.open[c]; known {
		crosstabWrite(event, test.id, 0, text)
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
