package view_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/view"
	"github.com/golabtest/go-labtest/internal/files/disk"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
)

// BenchmarkOpenARun times the server's part of opening a run that it has not read, and one that it has.
func BenchmarkOpenARun(b *testing.B) {
	for _, cases := range []int{1000, 100_000} {
		dir, filler := b.TempDir(), strings.Repeat("some words of an answer ", 12)
		report := sample.Report(sample.Concluded(sample.Run(b, record.Plan{}, cases, func(i int) record.Case {
			c := sample.Call(fmt.Sprint("case-", i), record.Passed)
			c.Actual, c.Tags = filler, map[string]string{"topic": fmt.Sprint(i % 7)}
			return c
		})))
		saved := sample.Rendered(b, stream.WriteReport, report)
		require.NoError(b, disk.Write(filepath.Join(dir, "a.json"), []byte(saved)))
		open := func(viewer http.Handler) {
			w := httptest.NewRecorder()
			viewer.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "http://localhost/run?id=a.json", nil))
			require.Equal(b, http.StatusOK, w.Code)
		}
		b.Run(fmt.Sprint(cases, "/unread"), func(b *testing.B) {
			for b.Loop() {
				viewer := view.New(dir, dir)
				open(viewer)
			}
		})
		b.Run(fmt.Sprint(cases, "/read"), func(b *testing.B) {
			viewer := view.New(dir, dir)
			open(viewer)
			for b.Loop() {
				open(viewer)
			}
		})
	}
}
