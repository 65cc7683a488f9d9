package labtest_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
)

// BenchmarkLoadJSONLines loads 100 MB beside a plain encoding/json loop into a
// struct. "allocated/size" counts all that loading allocates, garbage included,
// so it is an upper bound on the heap that loading needs.
func BenchmarkLoadJSONLines(b *testing.B) {
	for _, shape := range []struct {
		name     string
		words    int
		metadata bool
	}{{"prose", 40, false}, {"long", 2000, false}, {"metadata", 40, true}, {"short", 4, false}} {
		b.Run(shape.name, func(b *testing.B) {
			path, size := writeJSONLines(b, 100<<20, shape.words, shape.metadata)
			var plain, ours time.Duration
			var before, after runtime.MemStats
			for b.Loop() {
				runtime.GC()
				start := time.Now()
				want := plainJSONLines(b, path)
				plain += time.Since(start)

				runtime.GC()
				runtime.ReadMemStats(&before)
				start = time.Now()
				cases := labtest.Load(b, path)
				ours += time.Since(start)
				runtime.ReadMemStats(&after)
				require.Len(b, cases, want)
			}
			b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
			b.ReportMetric(float64(plain)/float64(ours), "x-plain-loop")
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(size), "allocated/size")
		})
	}
}

func plainJSONLines(b *testing.B, path string) int {
	file, err := os.Open(path)
	require.NoError(b, err)
	defer file.Close()
	type row struct{ Question, Answer, ID, Topic string }
	var rows []row
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		var r row
		if err := json.Unmarshal(lines.Bytes(), &r); err != nil {
			b.Fatal(err)
		}
		rows = append(rows, r)
	}
	return len(rows)
}

func writeJSONLines(b *testing.B, atLeast, words int, metadata bool) (path string, size int) {
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := strings.Fields("the kettle was returned after thirty days and a customer asked " +
		"whether 18 dollars would be refunded to her card at the café")
	prose := func() string {
		var text strings.Builder
		for i := range words/2 + random.IntN(words) {
			text.WriteString(vocabulary[random.IntN(len(vocabulary))])
			if i%30 == 29 {
				text.WriteString(`.\n`)
			}
			text.WriteByte(' ')
		}
		return text.String()
	}
	var data []byte
	for i := 0; len(data) < atLeast; i++ {
		data = fmt.Appendf(data, `{"question": "%s", "answer": "%s"`, prose(), prose())
		if metadata {
			data = fmt.Appendf(data, `, "id": "q%d", "topic": "returns"`, i)
		}
		data = append(data, "}\n"...)
	}
	path = filepath.Join(b.TempDir(), "large.jsonl")
	require.NoError(b, os.WriteFile(path, data, 0o644))
	return path, len(data)
}
