package settings

import (
	"os"
	"regexp"
	"slices"
)

// JSON reports whether test2json reads this process's output, as under go test
// -json.
func JSON() bool { return Flag("test.v") == "test2json" }

// For go test -json -v, the go command passes -test.v=test2json and then
// -test.v=true, which wins. Package testing then leaves out the marker that tells
// its own lines from others, so an agent that prints half a line would lose the
// next record, and one that prints "--- PASS: " would make up an event. The
// arguments are mended here, before package testing parses them.
func init() { keepMarkers(os.Args) }

func keepMarkers(args []string) {
	const marked = "-test.v=test2json"
	first := slices.Index(args, marked)
	if first < 0 {
		return
	}
	verbose := regexp.MustCompile(`^--?test\.v(=|$)`)
	for i := first; i < len(args) && args[i] != "--"; i++ {
		if verbose.MatchString(args[i]) {
			args[i] = marked
		}
	}
}
