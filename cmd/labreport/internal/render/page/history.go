package page

import (
	"io"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/history"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// recentPoints is how many runs of a series are listed before a fold.
const recentPoints = 12

type historyView struct {
	Banner   Banner
	Warnings []string
	Series   []seriesView
}

type seriesView struct {
	history.Series
	ID              string
	Trend           *trend
	Recent, Earlier []pointView // the newest first
	Spreads         []spreadView
}

type pointView struct {
	history.Point
	Text, Aside string
	Labels      []string
}

type spreadView struct {
	*axis
	Tag, Mean, StdDev, Range string
	Runs                     int
	Estimate                 estimate
}

// A trend plots a series from left to right, one step for each run. Time is not
// to scale, because runs come in bursts.
type trend struct {
	Levels  []tick // places from the top
	Dates   []tick
	Dots    []dot
	Lines   []segment
	Changes []percent // where the dataset changed
	Radius  float64
}

type dot struct {
	X           percent
	Y           percent
	Span        *span
	Tone, Title string
	Partial     bool
}

type segment struct{ From, To dot }

// History writes a history as a page.
func History(w io.Writer, h *history.History) error {
	view := historyView{Warnings: h.Warnings}
	files := map[string]bool{}
	for i, id := range sectionIDs(h.Series, func(s history.Series) record.Identity { return s.Identity }) {
		s := h.Series[i]
		v := seriesView{Series: s, ID: id, Trend: newTrend(&s), Spreads: spreads(&s)}
		for _, p := range slices.Backward(s.Points) {
			files[p.File] = true
			v.Recent = append(v.Recent, newPointView(s.Metric, p))
		}
		if len(v.Recent) > recentPoints {
			v.Recent, v.Earlier = v.Recent[:recentPoints], v.Recent[recentPoints:]
		}
		view.Series = append(view.Series, v)
	}
	view.Banner = Banner{
		Tone: "none", Word: "History",
		Facts: []string{explain.Count(len(h.Series)) + " series, from " + explain.Plural(len(files), "file")},
	}
	return (&Page{Title: "labtest history", template: "history", view: view}).writeFile(w)
}

func newPointView(metric string, p history.Point) pointView {
	v := pointView{Point: p, Text: "–", Aside: explain.Bracket(metric, p.Interval), Labels: pairs(p.Tags)}
	if p.Value != nil {
		v.Text = explain.Metric(metric, *p.Value)
	}
	return v
}

func newTrend(s *history.Series) *trend {
	var values []float64
	for _, p := range s.Points {
		if p.Value != nil {
			values = append(values, *p.Value)
		}
		if p.Interval != nil {
			values = append(values, p.Interval.Low, p.Interval.High)
		}
	}
	if len(values) == 0 {
		return nil
	}
	a, n := newAxis(s.Metric, values...), len(s.Points)
	t := &trend{Radius: min(5, max(2, 400/float64(n)))}
	for _, level := range a.Ticks {
		t.Levels = append(t.Levels, tick{100 - level.At, level.Label})
	}
	step := percent(100 / float64(n))
	var last *dot // the line skips partial runs, and breaks where the dataset changed
	for i, p := range s.Points {
		x := (percent(i) + 0.5) * step
		if (n-1-i)%(n/6+1) == 0 && !p.Started.IsZero() {
			t.Dates = append(t.Dates, tick{x, dateLabel(s, p)})
		}
		if p.DatasetChanged {
			t.Changes, last = append(t.Changes, x-step/2), nil
		}
		if p.Value == nil || !drawable(*p.Value) {
			continue
		}
		e := newEstimate(a, s.Metric, *p.Value, p.Interval, tone(p.Verdict))
		d := dot{X: x, Y: 100 - e.At, Tone: e.Tone, Partial: p.Partial, Title: outline.Word(p.Verdict) + " " + e.Title}
		for _, fact := range outline.Stamp(p.Started, p.Commit) {
			d.Title += ", " + fact
		}
		if e.Span != nil {
			d.Span = &span{100 - e.Span.To, 100 - e.Span.From}
		}
		t.Dots = append(t.Dots, d)
		if !p.Partial {
			if last != nil {
				t.Lines = append(t.Lines, segment{*last, d})
			}
			last = &d
		}
	}
	return t
}

func dateLabel(s *history.Series, p history.Point) string {
	if s.Points[len(s.Points)-1].Started.Sub(s.Points[0].Started).Hours() < 24 {
		return p.Started.UTC().Format("15:04")
	}
	return p.Started.UTC().Format("Jan 2")
}

func spreads(s *history.Series) []spreadView {
	var values []float64
	for _, t := range s.ByTag {
		values = append(values, t.Min, t.Max)
	}
	a := newAxis(s.Metric, values...)
	var list []spreadView
	for _, t := range s.ByTag {
		in := record.Interval{Low: t.Min, High: t.Max}
		v := spreadView{
			axis: a, Tag: t.Key + "=" + t.Value, Runs: t.Runs,
			Estimate: newEstimate(a, s.Metric, t.Mean, &in, hue(0)),
		}
		v.Estimate.Y = 12
		v.Mean, v.StdDev, v.Range = outline.Spread(t.Spread)
		list = append(list, v)
	}
	return list
}
