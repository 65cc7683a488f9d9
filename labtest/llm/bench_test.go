package llm_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
)

// BenchmarkLoop times the client's own work for a model call, with a server that
// takes no time and a tool that returns 2 KB. Each request repeats the last, so
// the time for one grows with the number of steps.
func BenchmarkLoop(b *testing.B) {
	page := strings.Repeat("word ", 400)
	read := plainTool("read", func(context.Context) string { return page })
	asks := completion(`{"tool_calls":[{"id":"1","function":{"name":"read","arguments":"{}"}}]}`, "tool_calls", used)
	for _, steps := range []int{2, 20, 100} {
		b.Run(fmt.Sprint("steps=", steps), func(b *testing.B) {
			calls := 0
			m := stubbed(func(w http.ResponseWriter, r *http.Request) {
				reply := asks
				if calls++; calls%steps == 0 {
					reply = content("ok")
				}
				standin.Fixed(200, reply)(w, r)
			}, llm.MaxSteps(steps))
			for b.Loop() {
				require.NoError(b, call(b.Context(), m, read).err)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(calls), "µs/model-call")
		})
	}
}
