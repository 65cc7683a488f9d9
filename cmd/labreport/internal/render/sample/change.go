package sample

import (
	"fmt"
	"math"
	"testing"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/history"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// Diff compares two reports as labreport does by default.
func Diff(before, after *record.Report) *diff.Diff {
	old, latest := diff.Side{File: "main.json", Report: before}, diff.Side{File: "branch.json", Report: after}
	return diff.Reports(old, latest, combine.Choice{}, 0.02)
}

// Regression returns a diff in which one run got worse, one has disappeared and
// one is new.
func Regression(tb testing.TB) *diff.Diff {
	plan := record.Plan{Name: "TestSupportBot", Agent: "bot", Rules: []string{"score >= 0.85"}}
	good := Concluded(Shop(tb, plan, 2, 0.05, 350))
	return Diff(Report(append(good, Conversations(tb)...)), Report(append(FailedGate(tb), Scenario(tb)...)))
}

// NastyDiff returns a diff in which every text is [Hostile].
func NastyDiff(tb testing.TB) *diff.Diff {
	before := Nasty(tb)
	before.Runs[0].Cases[0].Score, before.Runs[0].Cases[0].Status = 1, record.Passed
	d := Diff(before, Nasty(tb))
	d.Old.File, d.Problems = Hostile, before.Problems
	d.Runs[0].Changes.Removed = []string{Hostile}
	return d
}

// History returns twenty runs of one test. The eighth is partial, and the
// dataset changes at the thirteenth.
func History() *history.History {
	s := history.Series{
		Identity: record.Identity{Name: "TestSupportBot", Package: "example.com/shop/bot", Agent: "bot"},
		Kind:     record.Eval, Metric: "score",
		Warnings: []string{"the dataset changed once, so scores before and after do not compare"},
	}
	byPrompt := map[string][]float64{}
	for i := range 20 {
		score, prompt := 0.78+0.05*float64(i/7)+0.025*math.Sin(float64(i)*2), fmt.Sprint("v", 5+i/7)
		p := history.Point{
			File:           fmt.Sprintf("results/%d.json", i),
			Started:        Started.AddDate(0, 0, i-20),
			Commit:         fmt.Sprintf("%x", 0x4f2c9a17be03d+i*0x7d3b9e1f0a45),
			Verdict:        scenario.Pass,
			Note:           fmt.Sprintf("score %.3f, want >= 0.8", score),
			Tags:           map[string]string{"prompt": prompt},
			Value:          &score,
			Interval:       &record.Interval{Low: score - 0.07, High: score + 0.05},
			DatasetChanged: i == 12,
			Partial:        i == 7,
		}
		if p.DatasetChanged {
			p.Marks = []string{"new dataset"}
		}
		switch {
		case p.Partial:
			p.Marks = []string{"partial"}
			p.Verdict, p.Note = scenario.Inconclusive, "partial: -run leaves 10 of 80 cases"
		case score < 0.8:
			p.Verdict = scenario.Fail
		}
		if s.Points = append(s.Points, p); !p.Partial {
			byPrompt[prompt] = append(byPrompt[prompt], score)
		}
	}
	for _, prompt := range []string{"v5", "v6", "v7"} {
		spread := record.NewSpread("score", byPrompt[prompt])
		s.ByTag = append(s.ByTag, history.TagSpread{Key: "prompt", Value: prompt, Spread: spread})
	}
	return &history.History{Schema: history.Schema, Series: []history.Series{s}}
}
