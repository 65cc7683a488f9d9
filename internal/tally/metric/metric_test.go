package metric_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/tally/metric"
)

func TestNamesAreTakenApart(t *testing.T) {
	for name, want := range map[string]metric.Metric{
		"score":                   {Base: "score"},
		"score.a.b[size=<10]":     {Base: "score", Part: "a.b", Tag: "size", Value: "<10"},
		"score[k=a=[b]]":          {Base: "score", Tag: "k", Value: "a=[b]"},
		"score.recall@5":          {Base: "score", Part: "recall@5"},
		"pass^12":                 {Base: "pass^", K: 12},
		"recall[not spam]":        {Base: "recall", Label: "not spam"},
		"recall":                  {},
		"pass@0":                  {},
		"score[topic]":            {},
		"latency_p95_ms[topic=a]": {},
		"scored_items":            {},
	} {
		got := metric.Of(name)
		assert.Equal(t, want.Base != "", got.Quality, name)
		want.Name, want.Kind = name, got.Kind
		assert.Equal(t, want, got)
	}
}

func FuzzOf(f *testing.F) {
	f.Add("score.a[b=c]")
	f.Add("pass@")
	f.Fuzz(func(t *testing.T, name string) {
		if m := metric.Of(name); m.Base != "" {
			assert.Contains(t, metric.Bases(), m.Base)
		}
	})
}
