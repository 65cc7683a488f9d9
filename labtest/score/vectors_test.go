package score_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func TestTextMetricsMatchTheReferenceTools(t *testing.T) {
	type vector struct {
		Expected, Actual string
		Value            float64
	}
	for file, s := range map[string]score.Scorer{
		"bleu": score.BLEU(), "chrf": score.ChrF(), "levenshtein": score.Levenshtein(),
		"rouge1": score.ROUGE(1), "rouge2": score.ROUGE(2), "rougeL": score.ROUGEL(),
		"squad_exact_match": score.SQuAD(), "squad_f1": score.TokenF1(),
	} {
		t.Run(file, func(t *testing.T) {
			for i, v := range sharedRows[vector](t, "scorers", file+".jsonl") {
				assert.InDelta(t, v.Value, grade(t, s, pair(v.Expected, v.Actual)).Value, 1e-9, "line %d: %+v", i+1, v)
			}
		})
	}
}

func retrieved(relevant any, ids ...string) sample {
	s := sample{NoExpected: true, Metadata: map[string]any{"relevant": relevant}}
	for _, id := range ids {
		s.Trace.Documents = append(s.Trace.Documents, trace.Document{ID: id})
	}
	return s
}

func TestRetrievalMetricsMatchTheReferenceTools(t *testing.T) {
	type vector struct {
		Expected, Actual []string
		K                int
		Value            float64
	}
	for file, at := range map[string]func(int, string) score.Scorer{
		"precision_at_k": score.PrecisionAt, "recall_at_k": score.RecallAt, "ndcg_at_k": score.NDCGAt,
		"mrr": func(_ int, key string) score.Scorer { return score.MRR(key) },
	} {
		t.Run(file, func(t *testing.T) {
			for i, v := range sharedRows[vector](t, "scorers", file+".jsonl") {
				assert.InDelta(t, v.Value, grade(t, at(v.K, "relevant"),
					retrieved(v.Expected, v.Actual...)).Value, 1e-9, "line %d: %+v", i+1, v)
			}
		})
	}
}
