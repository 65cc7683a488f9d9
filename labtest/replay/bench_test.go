package replay_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

// BenchmarkReplay replays from a folder of 1,000 recordings and one of 10,000,
// with a prompt of 1 KB and an answer of 500 bytes. The two take turns, since the
// machine's drift is larger than any difference between them.
func BenchmarkReplay(b *testing.B) {
	const small, large = 1000, 10_000
	bodies := make([]string, large)
	for i := range bodies {
		bodies[i] = fmt.Sprintf(`{"model":"m","messages":[{"role":"system","content":%q},`+
			`{"role":"user","content":"Question %d"}]}`,
			strings.Repeat("rule ", 200), i)
	}
	send := func(c *http.Client, bodies []string) time.Duration {
		start := time.Now()
		for _, body := range bodies {
			must(post(inCase(body[len(body)-20:]), c, stubURL+"/chat/completions", body, "Authorization",
				"Bearer "+key))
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

// BenchmarkLongCase records and replays one conversation, in which each model
// call sends every message again. A message has about 200 bytes.
func BenchmarkLongCase(b *testing.B) {
	answer := strings.Repeat("word ", 34)
	model := standin.Fixed(200, `{"choices":[{"message":{"content":"`+answer+`"},"finish_reason":"stop"}]}`)
	for _, calls := range []int{100, 200} {
		bodies := make([]string, calls)
		messages := fmt.Sprintf(`{"role":"system","content":%q}`, strings.Repeat("rule ", 200))
		for i := range bodies {
			messages += fmt.Sprintf(`,{"role":"user","content":"Question %d: %s"}`, i, answer)
			bodies[i] = `{"model":"m","messages":[` + messages + `]}`
			messages += fmt.Sprintf(`,{"role":"assistant","content":"Answer %d: %s"}`, i, answer)
		}
		talk := func(ctx context.Context, c *http.Client) {
			for _, body := range bodies {
				must(post(ctx, c, stubURL+"/chat/completions", body, "Authorization", "Bearer "+key))
			}
		}
		perCall := func(b *testing.B) {
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*calls), "µs/call")
		}
		b.Run(fmt.Sprint("record/", calls), func(b *testing.B) {
			var d deck
			for b.Loop() {
				d = newDeck(b)
				talk(inCase("q0"), d.recorder(model))
			}
			perCall(b)
			b.ReportMetric(float64(len(d.stored())/calls), "stored-B/call")
		})
		replay := func(name string, play func(*http.Client)) {
			b.Run(fmt.Sprint(name, "/", calls), func(b *testing.B) {
				recorded := newDeck(b)
				talk(inCase("q0"), recorded.recorder(model))
				for b.Loop() {
					b.StopTimer()
					d := newDeck(b) // so that the file is read each time
					require.NoError(b, os.CopyFS(d.dir, os.DirFS(recorded.dir)))
					b.StartTimer()
					play(d.player())
				}
				perCall(b)
			})
		}
		replay("replay", func(c *http.Client) { talk(inCase("q0"), c) })
		replay("eval", func(c *http.Client) { // which also reads the steps, and masks them
			agent := func(ctx context.Context, _ string) (string, error) {
				talk(ctx, c)
				return "reply", nil
			}
			must(labtest.Evaluate(b.Context(), agent, questions(1), score.Contains()))
		})
	}
}
