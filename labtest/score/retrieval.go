package score

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// PrecisionAt gives the share of the first k ranks that hold a relevant
// document, even if fewer than k were retrieved. The ranking is what the agent
// reported with [trace.Retrieved], and the case's metadata lists the relevant
// ids under key. A document that is retrieved again earns nothing more. Like
// the other scorers of retrieval, it does not apply (see [When]) to a case whose
// list is empty.
func PrecisionAt(k int, key string) Scorer {
	return ranked("PrecisionAt", k, key, func(ranks []int, _ int) float64 { return ratio(len(ranks), k) })
}

// RecallAt gives the share of the relevant documents that are in the first k
// ranks. See [PrecisionAt] for where both come from.
func RecallAt(k int, key string) Scorer {
	return ranked("RecallAt", k, key, func(ranks []int, relevant int) float64 { return ratio(len(ranks), relevant) })
}

// NDCGAt gives the normalised discounted cumulative gain of the first k ranks,
// with every relevant document worth the same. See [PrecisionAt] for the inputs.
func NDCGAt(k int, key string) Scorer {
	return ranked("NDCGAt", k, key, func(ranks []int, relevant int) float64 {
		var gain, ideal float64
		for _, rank := range ranks {
			gain += 1 / math.Log2(float64(rank+1))
		}
		for i := range min(k, relevant) {
			ideal += 1 / math.Log2(float64(i+2))
		}
		return gain / ideal
	})
}

// MRR gives 1 over the rank of the first relevant document, so that its mean is
// the mean reciprocal rank. See [PrecisionAt] for the inputs.
func MRR(key string) Scorer {
	return ranked("MRR", math.MaxInt, key, func(ranks []int, _ int) float64 { return ratio(1, ranks[0]) })
}

// ranked calls measure with the ranks, from 1 to k, that hold a relevant
// document, provided that there is one.
func ranked(name string, k int, key string, measure func(ranks []int, relevant int) float64) Scorer {
	if k < 1 {
		return misused("score.%s: k is %d: give the number of ranks to look at, from 1", name, k)
	}
	grade := func(relevant []string, t trace.Trace) (Score, error) {
		if len(relevant) == 0 {
			return Score{NotApplicable: true, Reason: "the case lists no relevant document"}, nil
		}
		missed := map[string]bool{}
		for _, id := range relevant {
			missed[id] = true
		}
		top, all := t.Documents[:min(k, len(t.Documents))], len(missed)
		var ranks []int
		for i, doc := range top {
			if id := strings.TrimSpace(cmp.Or(doc.ID, doc.Text)); missed[id] {
				delete(missed, id)
				ranks = append(ranks, i+1)
			}
		}
		reason := fmt.Sprintf("found %d of %d relevant documents in the top %d", len(ranks), all, len(top))
		value := 0.0
		if len(top) == 0 {
			reason = "no document was retrieved"
		} else if len(ranks) > 0 {
			reason, value = reason+fmt.Sprintf(", the first at rank %d", ranks[0]), measure(ranks, all)
		}
		if len(missed) > 0 {
			reason += "; missing: " + listOf(slices.Sorted(maps.Keys(missed)))
		}
		got := withHint(partial(value, "%s", reason), len(t.Documents) > 0, "trace.Retrieved")
		if got.Value < 1 {
			got.Step = 1 + slices.IndexFunc(t.Steps, func(s trace.Step) bool { return s.Kind == steps.Retrieval })
		}
		return got, nil
	}
	return tracer(name, listed(key, documentID), grade, anyScore)
}

func documentID(item any) (string, error) {
	if object, ok := item.(map[string]any); ok {
		item = object["id"]
		if item == nil {
			item = object["ID"] // a trace.Document
		}
	}
	if id, ok := asText(item); ok && !blank(id) {
		return strings.TrimSpace(id), nil
	}
	return "", errors.New(`it is no document id: write text, a number or {"id": ...}`)
}
