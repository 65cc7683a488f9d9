// Package bare is the yardstick: a table test with one t.Run for each case.
package bare

import (
	"os"
	"strconv"
	"testing"
)

func echo(input string) string { return input }

func TestEcho(t *testing.T) {
	n, _ := strconv.Atoi(os.Getenv("CASES"))
	for i := range n {
		input := "question " + strconv.Itoa(i)
		t.Run(input, func(t *testing.T) {
			if got := echo(input); got != input {
				t.Errorf("got %q", got)
			}
		})
	}
}
