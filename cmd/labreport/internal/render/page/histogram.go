package page

import (
	"fmt"
	"math"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// A histogram has a strip of bars for each agent, all on one scale.
type histogram struct {
	*axis
	Title, Note string
	Height      int // of a strip, in pixels
	Strips      []strip
}

type strip struct {
	Agent, Hue string
	Bars       []bar
	Pins       []tick
}

type bar struct {
	span
	Y, Height   int
	Tone, Title string
}

// newHistogram counts the values of each run into bins of equal width on a.
func newHistogram(a *axis, metric string, bins int, runs []*record.Run, values [][]float64) *histogram {
	h := &histogram{axis: a, Height: max(28, 72/len(runs))}
	counts, most := make([][]int, len(runs)), 1
	for r := range runs {
		counts[r] = make([]int, bins)
		for _, x := range values[r] {
			counts[r][min(bins-1, int(float64(a.at(x))*float64(bins)/100+1e-9))]++
		}
		most = max(most, slices.Max(counts[r]))
	}
	width := percent(100 / float64(bins))
	for r, run := range runs {
		s := strip{Hue: hue(r)}
		if len(runs) > 1 {
			s.Agent = run.Agent
		}
		for i, n := range counts[r] {
			if n == 0 {
				continue
			}
			from, height := percent(i)*width, max(2, n*h.Height/most)
			low, high := explain.Metric(metric, a.value(from)), explain.Metric(metric, a.value(from+width))
			title := fmt.Sprintf("%s to %s: %s", low, high, explain.Plural(n, "trial"))
			s.Bars = append(s.Bars, bar{span{from + 0.2, from + width - 0.2}, h.Height - height, height, s.Hue, title})
		}
		h.Strips = append(h.Strips, s)
	}
	return h
}

// gather returns, for each run, the values that pick accepts.
func gather(runs []*record.Run, pick func(*record.Outcome) (float64, bool)) [][]float64 {
	values := make([][]float64, len(runs))
	for r, run := range runs {
		for i := range run.Cases {
			if x, ok := pick(&run.Cases[i]); ok && drawable(x) {
				values[r] = append(values[r], x)
			}
		}
	}
	return values
}

// scoreHistogram returns nil unless some score lies between 0 and 1: otherwise
// the outcomes say it all.
func scoreHistogram(runs []*record.Run) *histogram {
	values := gather(runs, func(o *record.Outcome) (float64, bool) { return o.Score, o.Status.Completed() })
	if !slices.ContainsFunc(slices.Concat(values...), func(x float64) bool { return x > 0 && x < 1 }) {
		return nil
	}
	h := newHistogram(newAxis("score", 0, 1), "score", 20, runs, values)
	h.Title, h.Note = "Scores", "of the trials that completed"
	for r, run := range runs {
		if run.Threshold > 0 && run.Threshold < 1 {
			h.Strips[r].Pins = []tick{{h.at(run.Threshold), "passes"}}
		}
	}
	return h
}

func latencyHistogram(runs []*record.Run) *histogram {
	const metric = "latency_avg_ms"
	values := gather(runs, func(o *record.Outcome) (float64, bool) { return o.LatencyMS, o.Answered && !o.Untimed })
	all := slices.Concat(values...)
	if len(all) < 2 || slices.Max(all) <= 0 {
		return nil
	}
	slices.Sort(all)
	low, high := max(all[0], 1e-4), all[len(all)-1]
	for _, run := range runs {
		if p95 := run.Metrics.Float("latency_p95_ms"); drawable(p95) {
			high = max(high, p95) // which may rest on trials that are not kept
		}
	}
	a, note := wholeAxis(metric, high), ""
	// A long tail would squeeze nearly all trials into the first bar.
	if high > 10*max(low, all[len(all)/2]) {
		a, note = logAxis(metric, low, high), "log scale"
	}
	h := newHistogram(a, metric, 40, runs, values)
	h.Title, h.Note = "Latency", note
	for r, run := range runs {
		for _, name := range []string{"p95", "p50"} {
			x, pins := run.Metrics.Float("latency_"+name+"_ms"), &h.Strips[r].Pins
			if drawable(x) && (len(*pins) == 0 || math.Abs(float64((*pins)[0].At-a.at(x))) > 7) {
				*pins = append(*pins, tick{a.at(x), name})
			}
		}
	}
	return h
}

// outcomesOf counts the cases that passed every trial, and those that were
// wrong or erred in some.
func outcomesOf(s *outline.Section, rows []outline.Row) []tree {
	if len(rows) == 0 || !s.Runs[0].Kind.Scored() {
		return nil
	}
	of := func(flag outline.Flags, label, tone string) tree {
		o := tree{Label: label, Height: 2*rowMargin + rowPitch*len(s.Runs)}
		for r, run := range s.Runs {
			own := side{s, rows, r}
			count := own.figure(label, flag)
			if len(s.Runs) > 1 {
				tone, count.Tone = hue(r), hue(r)
			}
			o.Values = append(o.Values, count)
			if n := own.count(flag); n > 0 {
				o.Bars = append(o.Bars, bar{
					span: span{0, max(0.5, percent(100*float64(n)/float64(len(rows))))},
					Y:    rowMargin + rowPitch*r + 1, Height: rowPitch - 2,
					Tone: tone, Title: run.Agent + ": " + count.Value,
				})
			}
		}
		return o
	}
	// Right answers are data, not a verdict, so they are not green.
	return []tree{
		of(0, "passed", hue(0)), of(outline.Wrong, "wrong", "wrong"), of(outline.Errored, "errored", "error"),
	}
}
