package llm_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func TestEmbeddingsComeInOrderOverSeveralRequests(t *testing.T) {
	server := standin.Serve(t, standin.Embeddings)
	texts := make([]string, 300)
	for i := range texts {
		texts[i] = fmt.Sprint("text ", i%7)
	}
	ctx := trace.Record(t.Context())
	vectors, err := llm.Embeddings("m", llm.BaseURL(server.URL+"/v1"), llm.Price(1e6, 0)).Embed(ctx, texts)
	require.NoError(t, err)
	require.Len(t, vectors, 300)
	assert.Equal(t, vectors[299%7], vectors[299])
	assert.NotEqual(t, vectors[0], vectors[1])
	assert.Equal(t, 3, server.Calls())
	assert.Equal(t, trace.Usage{TokensIn: 36, CostUSD: 36, HasTokens: true, HasCost: true}, ctx.Trace().Usage)
}

func TestEmbeddingsReplies(t *testing.T) {
	for name, tc := range map[string]struct{ body, err string }{
		"out of order":   {`{"data":[{"index":1,"embedding":[0,2]},{"index":0,"embedding":[1,0]}]}`, ""},
		"no indexes":     {`{"data":[{"embedding":[1,0]},{"embedding":[0,2]}]}`, ""},
		"an index twice": {`{"data":[{"index":1,"embedding":[1]},{"index":1,"embedding":[1]}]}`, "is missing"},
		"too few":        {`{"data":[{"embedding":[1,0]}]}`, "1 vectors for 2 texts"},
		"zeros":          {`{"data":[{"embedding":[1,0]},{"embedding":[0,0]}]}`, "text 2"},
		"two lengths":    {`{"data":[{"embedding":[1,0]},{"embedding":[1]}]}`, "text 2"},
		"an error":       {`{"error":{"message":"boom"}}`, "boom"},
		"another API":    {content("a"), "is the base URL right?"},
	} {
		t.Run(name, func(t *testing.T) {
			server := standin.Serve(t, standin.Fixed(200, tc.body))
			vectors, err := llm.Embeddings("m", llm.BaseURL(server.URL)).Embed(t.Context(), []string{"a", "b"})
			if tc.err != "" {
				assert.ErrorContains(t, err, tc.err)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, [][]float64{{1, 0}, {0, 2}}, vectors)
		})
	}
}
