// `check` adds this file to Go's testing package, so that the tests can call the hook's functions.

package testing

var (
	CrosstabCounters = crosstabCounters
	CrosstabPackages = crosstabPackages
	CrosstabOnExit   = crosstabOnExit
)
