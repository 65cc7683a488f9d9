package history

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

func series(runs []*record.Run, found map[*record.Run]entry, follow string) Series {
	last := runs[len(runs)-1]
	s := Series{Identity: last.Identity(), Kind: last.Kind, Metric: follow}
	if names := record.Numbers(runs...); follow == "" && len(names) > 0 {
		s.Metric = names[0]
	}
	byTag := map[[2]string][]float64{}
	dataset := ""
	for _, r := range runs {
		e := found[r]
		p := Point{
			File: e.file, Started: e.when, Commit: e.commit, Verdict: r.Verdict, Note: r.VerdictNote,
			Metrics: r.Metrics, Tags: r.Tags, Dataset: r.Dataset,
			Partial: r.Subset != "" || r.Shard != nil && !r.Shard.Whole || r.Unsound != "" ||
				r.Stopped != "" && r.Early == nil || r.Kind.Scored() && r.Metrics.Float("updated") > 0,
			DatasetChanged: dataset != "" && r.Dataset != "" && r.Dataset != dataset,
		}
		p.Marks = marks(r, p)
		p.Partial = p.Partial || r.Regraded // it says nothing new of the agent
		dataset = cmp.Or(r.Dataset, dataset)
		if p.DatasetChanged {
			s.Warnings = append(s.Warnings, fmt.Sprintf(
				"the dataset changed before the run of %s: values on either side measure different things",
				e.when.UTC().Format("2006-01-02 15:04:05 MST")))
		}
		if x, ok := r.Number(s.Metric); ok {
			p.Value, p.Interval = &x, explain.IntervalOf(r, s.Metric)
			for key, value := range r.Tags {
				if tag := [2]string{key, value}; !p.Partial {
					byTag[tag] = append(byTag[tag], x)
				}
			}
		}
		s.Points = append(s.Points, p)
	}
	inOrder := func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }
	for _, tag := range slices.SortedFunc(maps.Keys(byTag), inOrder) {
		spread := record.NewSpread(s.Metric, byTag[tag])
		s.ByTag = append(s.ByTag, TagSpread{Key: tag[0], Value: tag[1], Spread: spread})
	}
	s.Fell = fall(s)
	return s
}

func marks(r *record.Run, p Point) (marks explain.Phrases) {
	marks.Add(p.DatasetChanged, "new dataset")
	marks.Add(p.Partial, "partial")
	marks.Add(r.Early != nil, "stopped early")
	marks.Add(r.Replayed && !r.Live, "replayed")
	marks.Add(r.Replayed && r.Live, "partly replayed")
	marks.Add(r.Reused > 0, "resumed")
	marks.Add(r.Regraded, "regraded")
	return marks
}

// fall returns [Series.Fell].
func fall(s Series) float64 {
	var whole []Point
	for _, p := range s.Points {
		if p.Value != nil && !p.Partial {
			whole = append(whole, p)
		}
	}
	if len(whole) < 2 {
		return 0
	}
	before, last := whole[len(whole)-2], whole[len(whole)-1]
	if before.Dataset != last.Dataset {
		return 0
	}
	const rounding = 1e-12
	if worse := (*before.Value - *last.Value) * float64(metric.Of(s.Metric).Better); worse > rounding {
		return min(worse, math.MaxFloat64)
	}
	return 0
}
