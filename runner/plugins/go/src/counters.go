// Reads the coverage counters where the runtime keeps them. That takes microseconds, where
// writing a profile takes milliseconds. The counters are left as they are, for -coverprofile.

package testing

import (
	"fmt"
	"internal/coverage"
	"internal/coverage/decodemeta"
	"internal/coverage/rtcov"
	"os"
	"strconv"
	"unsafe"
)

var (
	crosstabBefore    [][]uint32
	crosstabDescribed int
)

// crosstabCounts appends the blocks whose counters have moved, as four numbers each: the package,
// the function, the block and the count. Other goroutines may be counting meanwhile.
//
//go:norace
func crosstabCounts(line []byte) []byte {
	if crosstab.descriptions == "" {
		return line
	}
	packages := crosstabPackages()
	if len(packages) > crosstabDescribed && !crosstab.isChild {
		line = append(line, `,"packages":[`...)
		for _, blob := range packages[crosstabDescribed:] {
			line = append(crosstabQuote(line, crosstabDescribe(blob)), ',')
		}
		line[len(line)-1], crosstabDescribed = ']', len(packages)
	}
	line = append(line, `,"counts":[`...)
	for index, blob := range crosstabCounters() {
		now := unsafe.Slice(blob.Counters, blob.Len)
		if index == len(crosstabBefore) {
			crosstabBefore = append(crosstabBefore, make([]uint32, len(now)))
		}
		before := crosstabBefore[index]
		// A function's words are all zero until it runs. It then writes its header, length first.
		for at := 0; at+coverage.FirstCtrOffset < len(now); at++ {
			if now[at] == 0 {
				continue
			}
			pkg, function := int32(now[at+coverage.PkgIdOffset]), now[at+coverage.FuncIdOffset]
			first := at + coverage.FirstCtrOffset
			end := first + int(now[at])
			// The runtime's own packages have negative numbers.
			for block := first; block < end && end <= len(now) && pkg > 0; block++ {
				if count := now[block]; count != before[block] {
					moved := count - before[block]
					for _, n := range [...]uint32{uint32(pkg - 1), function, uint32(block - first), moved} {
						line = append(strconv.AppendUint(line, uint64(n), 10), ',')
					}
					before[block] = count
				}
			}
			at = end - 1
		}
	}
	if line[len(line)-1] == ',' {
		line = line[:len(line)-1]
	}
	return append(line, ']')
}

// crosstabDescribe writes a package's functions and the lines of their blocks to a file that all
// test programs share, and returns its path.
func crosstabDescribe(blob rtcov.CovMetaBlob) string {
	path := fmt.Sprintf("%s/%x", crosstab.descriptions, blob.Hash)
	if _, err := os.Stat(path); err == nil {
		return path
	}
	decoder, err := decodemeta.NewCoverageMetaDataDecoder(unsafe.Slice(blob.P, blob.Len), true)
	if err != nil {
		return path
	}
	var text []byte
	var function coverage.FuncDesc
	for index := uint32(0); index < decoder.NumFuncs(); index++ {
		if decoder.ReadFunc(index, &function) != nil {
			return path
		}
		text = crosstabQuote(append(text, `{"file":`...), function.Srcfile)
		text = crosstabQuote(append(text, `,"name":`...), function.Funcname)
		text = append(text, `,"blocks":[`...)
		for at, unit := range function.Units {
			if at > 0 {
				text = append(text, ',')
			}
			text = fmt.Appendf(text, "[%d,%d]", unit.StLine, unit.EnLine)
		}
		text = append(text, "]}\n"...)
	}
	if draft := crosstab.folder + "/package"; os.WriteFile(draft, text, 0o600) == nil {
		os.Rename(draft, path)
	}
	return path
}
