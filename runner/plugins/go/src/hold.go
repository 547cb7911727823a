// Holds the test program at its start until Delve has attached, as native/preload/hold.c does for
// other programs. It is only in the build for the debugger, which is only made on Linux.

package testing

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
)

func init() {
	path := os.Getenv("CROSSTAB_HOLD")
	journal, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return
	}
	tracer, _ := strconv.Atoi(os.Getenv("CROSSTAB_TRACER"))
	syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_PTRACER, uintptr(tracer), 0)
	fmt.Fprintf(journal, "{\"event\":\"held\",\"process\":%d}\n", os.Getpid())
	journal.Close()
	release := fmt.Sprintf("%s.%d", path, os.Getpid())
	for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(time.Millisecond) {
		if _, err := os.Stat(path); err != nil || os.Remove(release) == nil {
			return
		}
	}
}
