package explain_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/text/explain"
)

func TestNumbers(t *testing.T) {
	for want, got := range map[string]string{
		"-123,456":  explain.Count(-123456),
		"1,319":     explain.Number("cases", 1319),
		"0.780":     explain.Number("score[a=b]", 0.78),
		"+0.3457":   explain.Number("diff", 0.345716),
		"1.66e-99":  explain.Number("p", 1.6569e-99),
		"unbounded": explain.Number("cost_usd", math.MaxFloat64),
		"0.000073":  explain.Number("cost_usd", 7.3e-5),
		"640ms":     explain.Millis(640.2),
		"1.5s":      explain.Millis(1500),
		"12µs":      explain.Millis(0.012),
		"1 case":    explain.Plural(1, "case"),
		"0.8499":    explain.Beside("score", 0.8499, 0.85),
		"800.2":     explain.Beside("latency_p95_ms", 800.2, 800),
		"0.850":     explain.Beside("score", 0.85, 0.85),
	} {
		assert.Equal(t, want, got)
	}
}
