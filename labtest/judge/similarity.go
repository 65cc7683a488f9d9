package judge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
)

// Similarity scores 1 if the answer is near in meaning to the expected one or an
// accepted one: if the cosine of their embeddings is atLeast or more. Otherwise it
// scores 0. The reason gives the cosine either way.
//
// There is no default, because each embedding model has a scale of its own: find
// the value with labtest.Calibrate. Texts on one subject are near even if one
// denies the other, so check facts with [Factual].
//
// An answer that equals an expected one, or is empty, needs no model call.
func Similarity(embedder llm.Embedder, atLeast float64) score.Scorer {
	j := &judge{name: "Similarity", needsExpected: true, textOnly: true}
	f, isFunc := embedder.(llm.EmbedFunc)
	j.require(embedder != nil && (!isFunc || f != nil), "the embedder is nil: make one with llm.Embeddings")
	j.require(atLeast > 0 && atLeast <= 1, "give the least cosine that passes, above 0 and at most 1, such as 0.85")
	j.grade = func(ctx context.Context, _ *judge, m *material) (score.Score, error) {
		answer, _ := reasoning.Strip(m.output)
		switch {
		case slices.Contains(m.references, answer), slices.Contains(m.references, m.output):
			return score.Score{Value: 1}, nil
		case blank(answer):
			return score.Score{Reason: "the output holds no answer"}, nil
		}
		cosine, err := nearest(ctx, embedder, answer, m.references)
		if cosine >= atLeast-1e-12 { // rounding keeps equal vectors just short of 1
			return score.Score{Value: 1, Reason: fmt.Sprintf("similarity %.4f", cosine)}, err
		}
		return score.Score{Reason: fmt.Sprintf("similarity %.4f, want at least %v", cosine, atLeast)}, err
	}
	return j
}

// nearest returns the greatest cosine between a text and the others.
func nearest(ctx context.Context, embedder llm.Embedder, text string, others []string) (float64, error) {
	vectors, err := embedder.Embed(ctx, append([]string{text}, others...))
	if err != nil {
		return 0, err
	}
	if len(vectors) != 1+len(others) {
		return 0, fmt.Errorf("the embedder gave %d vectors for %d texts", len(vectors), 1+len(others))
	}
	best := -1.0
	for _, other := range vectors[1:] {
		if len(other) != len(vectors[0]) {
			return 0, errors.New("the embedder gave vectors of different lengths")
		}
		cosine := floats.Dot(vectors[0], other) / floats.Norm(vectors[0], 2) / floats.Norm(other, 2)
		if math.IsNaN(cosine) || math.IsInf(cosine, 0) {
			return 0, errors.New("the embedder gave a vector that is empty, zero or not finite")
		}
		best = max(best, cosine)
	}
	return best, nil
}
