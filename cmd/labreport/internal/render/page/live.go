package page

import (
	"fmt"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

// The tone and the word of what is under way.
const (
	LiveTone = "running"
	LiveWord = "RUNNING"
)

// OfLive arranges the report of a go test that has not ended. A run that is
// unfinished shows how far it is, and no verdict.
func OfLive(r *record.Report, unfinished map[*record.Run]bool) *Page {
	soFar := *r
	// The other problems only say that the stream has no end yet.
	soFar.Problems = slices.DeleteFunc(slices.Clone(r.Problems), func(p record.Problem) bool {
		return p.Verdict != scenario.Fail
	})
	return arrange(&soFar, LiveBanner(r), unfinished)
}

// LiveBanner says how far a report is.
func LiveBanner(r *record.Report) Banner {
	return Banner{LiveTone, LiveWord, howFar(r.Runs...), outline.Provenance(r)}
}

func howFar(runs ...*record.Run) string {
	done, planned := 0, 0
	for _, run := range runs {
		done, planned = done+len(run.Cases), planned+max(run.Planned, len(run.Cases))
	}
	if planned == 0 {
		return "no trial has ended yet"
	}
	return fmt.Sprintf("%s of %s", explain.Count(done), explain.Plural(planned, "trial"))
}

func (v *sectionView) addProgress() {
	v.Tone, v.Word = LiveTone, LiveWord
	for _, run := range v.Runs {
		member := &runView{
			Run: &record.Run{Plan: run.Plan}, Tone: LiveTone, Word: LiveWord,
			Why: howFar(run), Progress: &progress{len(run.Cases), run.Planned},
		}
		if run.Kind.Scored() && len(run.Cases) > 0 {
			sum := 0.0
			for i := range run.Cases {
				sum += run.Cases[i].Score
			}
			member.Why += ", with a mean score of " + explain.Metric("score", sum/float64(len(run.Cases))) + " so far"
		}
		if len(v.Runs) > 1 {
			member.Label = run.Agent
		}
		v.Members = append(v.Members, member)
	}
}
