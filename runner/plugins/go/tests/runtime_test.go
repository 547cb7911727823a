package hook

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"unsafe"
)

func sumOfCounters() (sum uint32) {
	for _, blob := range testing.CrosstabCounters() {
		for _, word := range unsafe.Slice(blob.Counters, blob.Len) {
			sum += word
		}
	}
	return sum
}

func TestCountersAreReadWhileTheProgramRuns(t *testing.T) {
	// A function's first call also writes the header of its counters.
	oneBlock()
	before := sumOfCounters()
	oneBlock()
	oneBlock()
	if moved := sumOfCounters() - before; moved != 2 {
		t.Errorf("two calls moved the counters by %d", moved)
	}
}

func TestTheMeasuredPackageIsDescribed(t *testing.T) {
	for _, blob := range testing.CrosstabPackages() {
		if blob.PkgPath == "hook" && blob.Len > 0 {
			return
		}
	}
	t.Error("the runtime does not list this package")
}

func TestTheExitHookRunsOnFailure(t *testing.T) {
	if os.Getenv("EXIT_NOW") != "" {
		testing.CrosstabOnExit(func() { os.Stdout.WriteString("the hook ran") })
		os.Exit(3)
	}
	child := exec.Command(os.Args[0], "-test.run="+t.Name())
	child.Env = append(os.Environ(), "EXIT_NOW=1")
	output, _ := child.Output()
	if status := child.ProcessState.ExitCode(); status != 3 || !strings.Contains(string(output), "the hook ran") {
		t.Errorf("status %d, output %q", status, output)
	}
}
