package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/internal/observe"
	"github.com/golabtest/go-labtest/labtest/internal/rawdata"
	"github.com/golabtest/go-labtest/labtest/internal/wire/compose"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// An Embedder returns a vector for each text, in order. It is called from many
// goroutines, and reports what it spent through package trace.
type Embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float64, error)
}

// EmbedFunc makes an [Embedder] of a function, such as one that calls another SDK.
type EmbedFunc func(ctx context.Context, texts []string) ([][]float64, error)

// Embed calls f.
func (f EmbedFunc) Embed(ctx context.Context, texts []string) ([][]float64, error) {
	return f(ctx, texts)
}

const embeddingsAPI dialect.API = "embeddings"

// batchSize is the most texts in one request.
const batchSize = 128

// Embeddings returns an embedding model on any server with OpenAI's embeddings
// API. It reads the same variables as [OpenAI]. The vectors that it returns have
// one length, and none is all zeros.
func Embeddings(model string, opts ...Option) Embedder {
	return EmbedFunc(newOpenAI(embeddingsAPI, "embeddings", model, opts).embed)
}

func (c *client) embed(ctx context.Context, texts []string) ([][]float64, error) {
	scope.From(ctx).AskedModel(c.id)
	if c.broken != nil {
		return nil, c.blame(ctx, hopeless{c.broken})
	}
	if err := rawdata.Check(texts); err != nil {
		return nil, c.blame(ctx, fmt.Errorf("a text %w", err))
	}
	var vectors [][]float64
	for len(vectors) < len(texts) {
		batch := texts[len(vectors):min(len(texts), len(vectors)+batchSize)]
		if at := slices.IndexFunc(batch, c.mayCut); at >= 0 {
			batch = batch[:max(at, 1)]
		}
		more, tokens, err := c.embedBatch(ctx, batch)
		if err == nil && c.mayCut(batch[0]) {
			err = c.checkTextWasRead(ctx, batch[0], tokens)
		}
		if err != nil {
			return nil, c.blame(ctx, err)
		}
		vectors = append(vectors, more...)
	}
	for i, v := range vectors {
		if len(v) != len(vectors[0]) || !slices.ContainsFunc(v, func(x float64) bool { return x != 0 }) {
			return nil, c.blame(ctx, fmt.Errorf(
				"the vector of text %d is missing, all zeros or of another length than the first", i+1))
		}
	}
	return vectors, nil
}

type embeddingsReply struct {
	Data []struct {
		Index     int       `json:"index"`
		Embedding []float64 `json:"embedding"`
	} `json:"data"`
	Usage struct {
		In int32 `json:"prompt_tokens"`
	} `json:"usage"`
}

func (c *client) embedBatch(ctx context.Context, texts []string) (vectors [][]float64, tokens int, err error) {
	body, err := compose.Embeddings(c.model, c.params, texts)
	if err != nil {
		return nil, 0, hopeless{fmt.Errorf("an option's value cannot be sent: %w", err)}
	}
	var got embeddingsReply
	read := func(resp *http.Response) error {
		data, err := c.readAll(resp.Body, maxStream)
		if sent := dialect.ReadError(data); sent != nil {
			return c.serverError(http.StatusOK, sent)
		}
		if err == nil && (json.Unmarshal(data, &got) != nil || got.Data == nil) {
			err = c.foreign(data)
		}
		if err != nil {
			observe.Spent(ctx, c.model, dialect.Usage{}, c.price) // the model may have run, and be billed
		}
		return err
	}
	if err := c.persist(ctx, func() error { return c.post(ctx, body, read) }); err != nil {
		return nil, 0, err
	}
	observe.Spent(ctx, c.model, dialect.Usage{In: int(got.Usage.In), Known: got.Usage.In > 0}, c.price)
	if len(got.Data) != len(texts) {
		return nil, 0, fmt.Errorf("the server sent %d vectors for %d texts", len(got.Data), len(texts))
	}
	vectors = make([][]float64, len(texts))
	for i, item := range got.Data {
		if at := item.Index; at > 0 && at < len(texts) || at == 0 && vectors[0] == nil {
			i = at // Gemini's copy of the API gives every vector the index 0
		}
		vectors[i] = item.Embedding
	}
	return vectors, int(got.Usage.In), nil
}
