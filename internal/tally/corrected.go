package tally

import (
	"math"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/labels"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/tally/stats"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

func corrected(r *record.Run) labels.Score { return labels.Estimate(r, level) }

// measureCorrected sets score_corrected, if the run has enough labels. An output in
// the sample that has none is treated as an errored call is.
func (t *Tally) measureCorrected() {
	r := t.Run
	if r.Labels == "" {
		return
	}
	s := corrected(r)
	if !s.Known {
		return
	}
	t.set("score_corrected", spread{s.Value, s.Worst.Value, s.Best.Value})
	t.set("score_corrected_low", spread{s.Low, s.Worst.Low, s.Best.Low})
	t.set("score_corrected_high", spread{s.High, s.Worst.High, s.Best.High})

	interval := func(b labels.Bounds) record.Interval { return record.Interval{Low: b.Low, High: b.High} }
	if r.Confidence > 0 {
		// Such a gate is about cases like these, so the doubt of having drawn these
		// cases adds to that of having labelled only some.
		s = labels.Estimate(r, r.Confidence)
		_, _, worth := stats.Bounded(make([]float64, len(t.cases)), t.clusters, r.Confidence)
		interval = func(b labels.Bounds) record.Interval {
			low, high := stats.Wilson(b.Value, worth, r.Confidence)
			return record.Interval{
				Low:  max(0, b.Value-math.Hypot(b.Value-b.Low, b.Value-low)),
				High: min(1, b.Value+math.Hypot(b.High-b.Value, high-b.Value)),
			}
		}
	}
	t.setIntervals("score_corrected", interval(s.Bounds), interval(s.Worst), interval(s.Best))
}

// howToCorrect is [howToMeasure] for the corrected score.
func howToCorrect(r *record.Run) string {
	if r.Labels == "" {
		return ": give the eval the option labtest.Labels"
	}
	if s := corrected(r); s.Needed > 0 {
		return ": " + r.Labels + " needs " + explain.Plural(s.Needed, "more label") +
			" from the queue of labreport view"
	}
	return ""
}

// unlabelled says how outputs with no label leave a metric open, or returns "".
func unlabelled(r *record.Run, name string) string {
	if metric.Of(name).Needs != metric.Labels {
		return ""
	}
	if s := corrected(r); s.Gaps+s.Unseen > 0 {
		return "labreport view has skipped or changed outputs to label"
	}
	return ""
}
