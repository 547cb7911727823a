// Notes the rounds of the loops in test files. runner/src/runners/go/rewrite.rs makes the calls
// that lead here.

package testing

import (
	"runtime"
	"strings"
	"sync/atomic"
)

// A round costs as much to note as a subtest, so one loop gets only so many in a test, and in all.
const crosstabRoundsOfTest, crosstabRoundsInAll = 5000, 50000

// CrosstabLoop stands for one for statement.
type CrosstabLoop struct {
	// The number of the latest test that has used up its rounds.
	spentBy atomic.Int64
	// How many tests have it among their running loops.
	running atomic.Int64
	// These need the lock. The rounds are counted since the test with this number started.
	test, rounds, roundsInAll int64
}

// crosstabMuted is above 0 while allocations are counted.
var crosstabMuted atomic.Int64

func crosstabMute() { crosstabMuted.Add(1) }

func crosstabUnmute() { crosstabMuted.Add(-1) }

// crosstabGoroutine tells the calling goroutine from all others.
func crosstabGoroutine() string {
	var start [32]byte
	name, _, _ := strings.Cut(string(start[:runtime.Stack(start[:], false)]), " [")
	return name
}

// IsWanted reports whether Round is to be called.
func (loop *CrosstabLoop) IsWanted() bool {
	return crosstab.orders.Packages != "" && crosstabMuted.Load() == 0 && loop.spentBy.Load() < crosstab.started.Load()
}

// Round notes that a round begins. It takes each variable's name and then its value.
func (loop *CrosstabLoop) Round(variables ...any) {
	goroutine := crosstabGoroutine()
	crosstab.Lock()
	defer crosstab.Unlock()
	if latest := crosstab.started.Load(); loop.test != latest {
		loop.test, loop.rounds = latest, 0
	}
	loop.rounds++
	loop.roundsInAll++
	// The rounds of a goroutine that a test has started would be mixed with the test's own.
	test := crosstab.ofGoroutine[goroutine]
	if loop.rounds > crosstabRoundsOfTest || loop.roundsInAll > crosstabRoundsInAll {
		loop.spentBy.Store(loop.test)
		if depth, wasRunning := test.leave(loop); wasRunning {
			crosstabWrite("cut", test.id, depth, "")
		}
	} else if test != nil {
		depth, _ := test.leave(loop)
		test.loops = append(test.loops, loop)
		loop.running.Add(1)
		crosstabWrite("round", test.id, depth, crosstabVariables(variables))
	}
}

// Leave notes that the loop has ended.
func (loop *CrosstabLoop) Leave() {
	if loop.running.Load() == 0 || crosstabMuted.Load() > 0 {
		return
	}
	goroutine := crosstabGoroutine()
	crosstab.Lock()
	defer crosstab.Unlock()
	test := crosstab.ofGoroutine[goroutine]
	if depth, wasRunning := test.leave(loop); wasRunning {
		crosstabWrite("leave", test.id, depth, "")
	}
}

// leave takes a loop, and those inside it, from the running ones. It gives how many are left.
func (test *crosstabTest) leave(loop *CrosstabLoop) (depth int, wasRunning bool) {
	if test == nil {
		return 0, false
	}
	for depth < len(test.loops) && test.loops[depth] != loop {
		depth++
	}
	for _, inner := range test.loops[depth:] {
		inner.running.Add(-1)
	}
	wasRunning, test.loops = depth < len(test.loops), test.loops[:depth]
	return depth, wasRunning
}
