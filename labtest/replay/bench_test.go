package replay_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
)

// BenchmarkReplay replays from a folder of 1,000 recordings and one of 10,000,
// with a prompt of 1 KB and an answer of 500 bytes. The two take turns, since the
// machine's drift is larger than any difference between them.
func BenchmarkReplay(b *testing.B) {
	const small, large = 1000, 10_000
	bodies := make([]string, large)
	for i := range bodies {
		bodies[i] = fmt.Sprintf(`{"model":"m","messages":[{"role":"system","content":%q},{"role":"user","content":"Question %d"}]}`, strings.Repeat("rule ", 200), i)
	}
	send := func(c *http.Client, bodies []string) time.Duration {
		start := time.Now()
		for _, body := range bodies {
			must(post(inTrial(0), c, stubURL+"/chat/completions", body, "Authorization", "Bearer "+key))
		}
		return time.Since(start)
	}
	few, many, model := newDeck(b), newDeck(b), standin.Says(strings.Repeat("word ", 100))
	send(few.recorder(model), bodies[:small])
	send(many.recorder(model), bodies)

	var inFew, inMany time.Duration
	for b.Loop() {
		for batch := range slices.Chunk(bodies, small) {
			inFew += send(few.player(), bodies[:small])
			inMany += send(many.player(), batch)
		}
	}
	b.ReportMetric(float64(inFew.Microseconds())/float64(b.N*large), "µs/replay-of-1000")
	b.ReportMetric(float64(inMany.Microseconds())/float64(b.N*large), "µs/replay-of-10000")
}
