// `check` adds this file to Go's testing package, so that the tests can call the hook's functions.

package testing

var (
	CrosstabCounters  = crosstabCounters
	CrosstabPackages  = crosstabPackages
	CrosstabOnExit    = crosstabOnExit
	CrosstabCounts    = crosstabCounts
	CrosstabDescribe  = crosstabNewPackages
	CrosstabVariables = crosstabVariables
)

// CrosstabRuns tells which of these tests the orders let start. Each has its parent's index, or -1.
func CrosstabRuns(only, done, names []string, parents []int) (started []string) {
	crosstab.orders = crosstabOrders{Only: only, Done: done}
	crosstab.open, crosstab.choices = map[*common]*crosstabTest{}, crosstabChoices(crosstab.orders)
	tests := map[int]*common{}
	for at, name := range names {
		tests[at] = &common{name: name, parent: tests[parents[at]]}
		if crosstabStart(tests[at]) {
			started = append(started, name)
		}
	}
	crosstab.open = nil
	return started
}
