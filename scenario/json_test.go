package scenario_test

import (
	"encoding/json"
	"errors"
	"math"
	"testing"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/scenario"
)

type codec struct {
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
}

var codecs = map[string]codec{
	"standard": {json.Marshal, json.Unmarshal},
	"experiment": {
		func(v any) ([]byte, error) { return jsonv2.Marshal(v) },
		func(data []byte, v any) error { return jsonv2.Unmarshal(data, v) },
	},
}

func TestAnyMetricSurvivesJSON(t *testing.T) {
	loop := map[string]any{}
	loop["self"] = loop
	metrics := scenario.Metrics{
		"nan": math.NaN(), "nil": nil, "up": math.Inf(1), "down": float32(math.Inf(-1)),
		"big": int64(1<<53 + 1), "least": int64(math.MinInt64), "most": uint64(math.MaxUint64),
		"count": 3, "narrow": float32(0.9), "wait": 2 * time.Second, "ok": true, "text": "a\xffb",
		"list": []int{1, 2}, "func": func() {}, "loop": loop, "error": errors.New("boom"), "complex": 1i,
		"bad\xfe": 1, "bad\xff": 1,
	}
	for name, c := range codecs {
		t.Run(name, func(t *testing.T) {
			data, err := c.marshal(scenario.RunResult{Metrics: metrics})
			require.NoError(t, err)
			var back scenario.RunResult
			require.NoError(t, c.unmarshal(data, &back))

			for _, name := range []string{"nan", "nil"} {
				assert.True(t, math.IsNaN(back.Metrics[name].(float64)), name)
				delete(back.Metrics, name)
			}
			assert.Equal(t, scenario.Metrics{
				"up": math.Inf(1), "down": math.Inf(-1),
				"big": int64(1<<53 + 1), "least": int64(math.MinInt64), "most": uint64(math.MaxUint64),
				"count": 3.0, "narrow": 0.9, "wait": 2e9, "ok": true, "text": "a\uFFFDb",
				"list": "[1,2]", "func": "(func())", "loop": "(map[string]interface {})",
				"error": "boom", "complex": "(0+1i)",
				"bad\uFFFD": 1.0,
			}, back.Metrics)

			data, err = c.marshal(scenario.RunResult{})
			require.NoError(t, err)
			assert.Contains(t, string(data), `"metrics":{}`)
			assert.Error(t, c.unmarshal([]byte(`{"metrics":{"x":1e999}}`), &back))
			assert.Error(t, c.unmarshal([]byte(`{"metrics":[1]}`), &back))
		})
	}
}
