package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/standin"
)

// BenchmarkReplay replays every recording of a folder once, through a new
// client each time, with a prompt of 1 KB and an answer of 500 bytes.
func BenchmarkReplay(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			d, bodies := newDeck(b), make([]string, n)
			recorder := d.recorder(standin.Says(strings.Repeat("word ", 100)))
			const url = stubURL + "/chat/completions"
			for i := range bodies {
				bodies[i] = fmt.Sprintf(`{"model":"m","messages":[{"role":"system","content":%q},{"role":"user","content":"Question %d"}]}`, strings.Repeat("rule ", 200), i)
				must(post(inTrial(0), recorder, url, bodies[i], "Authorization", "Bearer "+key))
			}
			for b.Loop() {
				player := d.player()
				for _, body := range bodies {
					must(post(inTrial(0), player, url, body, "Authorization", "Bearer "+key))
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/replay")
		})
	}
}
