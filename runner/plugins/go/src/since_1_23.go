// Where Go 1.23 and later keep their coverage.

package testing

import (
	"internal/coverage/rtcov"
	"internal/runtime/exithook"
	_ "unsafe" // for go:linkname
)

//go:linkname crosstabCounters internal/coverage/cfile.getCovCounterList
func crosstabCounters() []rtcov.CovCounterBlob

func crosstabPackages() []rtcov.CovMetaBlob { return rtcov.Meta.List }

func crosstabOnExit(hook func()) { exithook.Add(exithook.Hook{F: hook, RunOnFailure: true}) }
