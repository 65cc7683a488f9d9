package examples

import (
	"testing"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

// The agent gets some cases wrong. The gates say how many it may.
func TestHelpDesk(t *testing.T) {
	cases := labtest.Load(t, "testdata/support.csv", labtest.TagFields("topic"))
	labtest.Eval(t, newHelpDesk(t).Answer, cases, score.Contains(),
		labtest.Gate("score >= 0.8"), labtest.Gate("score[topic=billing] >= 1"))
}

// go test -run '^$' -bench HelpDesk
func BenchmarkHelpDesk(b *testing.B) {
	labtest.Benchmark(b, newHelpDesk(b).Answer, []string{"Where is my parcel?", "How long is the warranty?"})
}
