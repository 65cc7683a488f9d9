package settings

import (
	"os"
	"slices"
)

// JSON reports whether test2json reads this process's output, as under go test
// -json. The flag's value cannot tell: for -json -v, the go command sets it to
// test2json and then to true.
func JSON() bool {
	return Flag("test.v") == "test2json" ||
		Flag("test.v") == "true" && slices.Contains(os.Args, "-test.v=test2json")
}
