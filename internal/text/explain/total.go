package explain

import (
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// Total writes a sum and its parts, in the order of kinds: "3 runs: 2 pass, 1 fail".
func Total(noun string, kinds []string, counts map[string]int) string {
	var words []string
	sum := 0
	for _, kind := range kinds {
		if n := counts[kind]; n > 0 {
			sum, words = sum+n, append(words, Count(n)+" "+kind)
		}
	}
	return strings.TrimSuffix(Plural(sum, noun)+": "+strings.Join(words, ", "), ": ")
}

// RunTotals counts runs by their verdicts. A race is one run, its leader's.
func RunTotals(runs []*record.Run) string {
	counts := map[string]int{}
	for _, r := range runs {
		if r.Counts() {
			counts[string(r.Verdict.And(scenario.Pass))]++
		} else if !r.Race || r.Agent == r.Reference {
			counts["advisory"]++
		}
	}
	return Total("run", []string{"pass", "fail", "inconclusive", "advisory"}, counts)
}
