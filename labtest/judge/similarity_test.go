package judge_test

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/golden"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// compass embeds the names of directions, and no other text.
var compass = llm.EmbedFunc(func(_ context.Context, texts []string) (vectors [][]float64, err error) {
	known := map[string][]float64{"north": {0, 3}, "up": {0, 0.1}, "northeast": {1, 1}, "south": {0, -1}}
	for _, text := range texts {
		if known[text] == nil {
			return nil, errors.New("asked for " + text)
		}
		vectors = append(vectors, known[text])
	}
	return vectors, nil
})

func TestSimilarity(t *testing.T) {
	for name, c := range map[string]struct {
		atLeast float64
		sample  sample
		want    score.Score
	}{
		"near": {0.7, sample{Expected: "north", Actual: "northeast"},
			score.Score{Value: 1, Reason: "similarity 0.7071"}},
		"parallel": {1, sample{Expected: "north", Actual: "up"}, score.Score{Value: 1, Reason: "similarity 1.0000"}},
		"equal":    {1, sample{Expected: "west", Actual: "west"}, score.Score{Value: 1}},
		"empty":    {0.1, sample{Expected: "west", Actual: " "}, score.Score{Reason: "the output holds no answer"}},
		"too far": {
			0.8, sample{Expected: "north", Actual: "northeast"},
			score.Score{Reason: "similarity 0.7071, want at least 0.8"},
		},
		"accepted": {
			0.9, sample{Expected: "south", Accepted: []any{"north"}, Actual: "up"},
			score.Score{Value: 1, Reason: "similarity 1.0000"},
		},
		"reasoning": {
			0.1, sample{Expected: "north", Actual: "<think>north</think>south"},
			score.Score{Reason: "similarity -1.0000, want at least 0.1"},
		},
	} {
		got, err := judge.Similarity(compass, c.atLeast).Score(t.Context(), c.sample)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, got, name)
	}
}

func TestSimilarityWithGoldensAndReplay(t *testing.T) {
	t.Chdir(t.TempDir())
	server := httptest.NewServer(http.HandlerFunc(standin.Embeddings))
	defer server.Close()
	verdict := func(update, mode, answer string) scenario.Verdict {
		t.Setenv("LABTEST_UPDATE", update)
		t.Setenv("LABTEST_REPLAY", mode)
		embedder := llm.Embeddings("e", llm.BaseURL(server.URL), llm.APIKey("k"), llm.HTTPClient(replay.Client(t)))
		agent := func(context.Context, string) (string, error) { return answer, nil }
		scorer := golden.Scorer(t, judge.Similarity(embedder, 0.8), golden.File("answers"))
		report, err := labtest.Evaluate(t.Context(), agent, labtest.Cases{{Name: "returns", Input: "q"}}, scorer)
		require.NoError(t, err)
		return report.Verdict
	}
	const first, reworded, other = "Return it within 30 days.", "Within 30 days, return it.", "Kettles boil water."
	verdict("1", "", first)
	assert.Equal(t, scenario.Pass, verdict("", "record", reworded))
	assert.Equal(t, scenario.Fail, verdict("", "record", other))

	server.Close()
	assert.Equal(t, scenario.Pass, verdict("", "", first), "the golden itself needs no recording")
	assert.Equal(t, scenario.Pass, verdict("", "", reworded))
	assert.Equal(t, scenario.Fail, verdict("", "", other))
	assert.Equal(t, scenario.Inconclusive, verdict("", "", "Return it in 30 days."), "not recorded")
}

func TestSimilarityNeverGuesses(t *testing.T) {
	giving := func(vectors ...[]float64) score.Scorer {
		return judge.Similarity(llm.EmbedFunc(func(context.Context, []string) ([][]float64,
			error) {
			return vectors, nil
		}), 0.5)
	}
	fine := sample{Expected: "a", Actual: "b"}
	for name, c := range map[string]struct {
		want   string
		scorer score.Scorer
		sample sample
	}{
		"nil":           {"embedder is nil", judge.Similarity(nil, 0.5), fine},
		"zero":          {"least cosine", judge.Similarity(compass, 0), fine},
		"NaN":           {"least cosine", judge.Similarity(compass, math.NaN()), fine},
		"an error":      {"asked for b", judge.Similarity(compass, 0.5), fine},
		"no answer":     {"no expected answer", giving(), sample{NoExpected: true, Actual: "b"}},
		"media":         {"media file", giving(), sample{Expected: "a", Actual: image(t, "")}},
		"too few":       {"1 vectors for 2 texts", giving([]float64{1}), fine},
		"uneven":        {"different lengths", giving([]float64{1}, []float64{1, 1}), fine},
		"a zero vector": {"zero or not finite", giving([]float64{1}, []float64{0}), fine},
		"a NaN vector":  {"zero or not finite", giving([]float64{1}, []float64{math.NaN()}), fine},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := c.scorer.Score(t.Context(), c.sample)
			assert.ErrorContains(t, err, c.want)
		})
	}
}
