// Reads the coverage counters where the runtime keeps them. That takes microseconds, where
// writing a profile takes milliseconds. The counters are left as they are, for -coverprofile.

package testing

import (
	"encoding/json"
	"fmt"
	"internal/coverage"
	"internal/coverage/decodemeta"
	"internal/coverage/rtcov"
	"os"
	"unsafe"
)

var (
	crosstabBefore    [][]uint32
	crosstabDescribed int
)

// crosstabCounts gives the blocks whose counters have moved, as four numbers each: the package,
// the function, the block and the count. Other goroutines may be counting meanwhile.
//
//go:norace
func crosstabCounts() (counts []uint32) {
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
					counts = append(counts, uint32(pkg-1), function, uint32(block-first), count-before[block])
					before[block] = count
				}
			}
			at = end - 1
		}
	}
	return counts
}

// crosstabNewPackages describes the packages that it has not yet, and gives the files.
func crosstabNewPackages(folder string) (paths []string) {
	for _, blob := range crosstabPackages()[crosstabDescribed:] {
		paths = append(paths, crosstabDescribe(folder, blob))
	}
	crosstabDescribed += len(paths)
	return paths
}

// crosstabDescribe writes a package's functions and the lines of their blocks to a file that all
// test programs share, and returns its path.
func crosstabDescribe(folder string, blob rtcov.CovMetaBlob) string {
	path := fmt.Sprintf("%s/%x", folder, blob.Hash)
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
		blocks := [][2]uint32{}
		for _, unit := range function.Units {
			blocks = append(blocks, [2]uint32{unit.StLine, unit.EnLine})
		}
		line, _ := json.Marshal(map[string]any{"file": function.Srcfile, "name": function.Funcname, "blocks": blocks})
		text = append(text, line...)
	}
	if draft := fmt.Sprintf("%s.%d", path, os.Getpid()); os.WriteFile(draft, text, 0o600) == nil {
		os.Rename(draft, path)
	}
	return path
}
