// Where Go 1.20 to 1.22 keep their coverage.

package testing

import (
	"internal/coverage/rtcov"
	_ "unsafe" // for go:linkname
)

//go:linkname crosstabCounters runtime/coverage.getCovCounterList
func crosstabCounters() []rtcov.CovCounterBlob

//go:linkname crosstabPackages runtime/coverage.getCovMetaList
func crosstabPackages() []rtcov.CovMetaBlob

//go:linkname crosstabExitHook runtime.addExitHook
func crosstabExitHook(hook func(), onFailure bool)

func crosstabOnExit(hook func()) { crosstabExitHook(hook, true) }
