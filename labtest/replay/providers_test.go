package replay_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
)

func TestRealExchangesReplayByteForByte(t *testing.T) {
	type exchange struct {
		URL, Source string
		Status      int
		Request     string `json:"request_body"`
		Reply       string `json:"response_body"`
		Kind        string `json:"content_type"`
	}
	var exchanges []exchange
	for _, file := range must(filepath.Glob(testkit.Shared(t, "data", "providers", "*.jsonl"))) {
		for line := range bytes.Lines(must(os.ReadFile(file))) {
			var e exchange
			require.NoError(t, json.Unmarshal(line, &e))
			if e.Status == http.StatusOK {
				exchanges = append(exchanges, e)
			}
		}
	}
	require.NotEmpty(t, exchanges)

	d := newDeck(t)
	var next exchange
	recorder := d.recorder(func(w http.ResponseWriter, r *http.Request) {
		standin.Fixed(200, next.Reply, "Content-Type", next.Kind)(w, r)
	})
	for _, c := range []*http.Client{recorder, d.player()} {
		cases := map[string]context.Context{}
		for _, next = range exchanges {
			cases[next.Source] = cmp.Or(cases[next.Source], inCase(next.Source))
			at := "http://127.0.0.1" + must(url.Parse(next.URL)).RequestURI()
			got, err := post(cases[next.Source], c, at, next.Request)
			assert.NoError(t, err, next.Source)
			assert.Equal(t, next.Reply, got, next.Source)
		}
	}
	assert.NotContains(t, d.stored(), "[redacted", "they hold no credential")
}
