package stream_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
)

func BenchmarkRead(b *testing.B) {
	const n = 50_000
	evals := streamtest.Of(streamtest.Run("TestBot", strings.Repeat("pppw", n/4)))
	for _, input := range []struct{ name, text string }{
		{"tests", streamtest.Text(func(s *streamtest.Stream) {
			for i := range n {
				s.Test(fmt.Sprint("TestTable/row_", i), "pass", "    table_test.go:12: a line of the log\n")
			}
		})},
		{"evals", evals},
		{"report", saved(b, read(b, evals))},
	} {
		b.Run(input.name, func(b *testing.B) {
			b.SetBytes(int64(len(input.text)))
			for b.Loop() {
				var spool record.Spool
				if _, err := stream.Read(strings.NewReader(input.text), &spool); err != nil {
					b.Fatal(err)
				}
				spool.Close()
			}
		})
	}
}

func saved(tb testing.TB, report *record.Report) string {
	var b strings.Builder
	if err := stream.WriteReport(&b, report); err != nil {
		tb.Fatal(err)
	}
	return b.String()
}
