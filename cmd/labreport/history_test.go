package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/history"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render"
	"github.com/golabtest/go-labtest/internal/record"
)

func TestHistory(t *testing.T) {
	d := newDesk(t)
	on := func(day int, dataset string) func(*record.Run) {
		return func(r *record.Run) { r.Started, r.Dataset = r.Started.AddDate(0, 0, day), dataset }
	}
	d.stream("results/z/stream.jsonl", run("TestBot", "ppww", on(0, "d1"), tag("model", "small")))
	d.run(0, "results/z/stream.jsonl", "-o", "results/z/report.json", "-o", "results/copy.json")
	d.write("results/z/report.json", strings.Replace(d.read("results/z/report.json"), "{", `{"commit": "abc123",`, 1))
	d.stream("results/y/stream.jsonl", run("TestBot", "pppw", on(1, "d1"), tag("model", "small")))
	d.stream("results/x.jsonl", run("TestBot", "pppp", on(2, "d2"), tag("model", "big")))
	d.stream("results/w.jsonl", run("TestBot", "wwww", on(3, "d2"), tag("model", "big"), shard(0, 2)))
	d.write("results/scenario/metrics/numbers.json", `{"loss": 1}`)
	d.write("results/scenario/metrics/list.json", `[1, 2]`)
	d.write("results/future.json", `{"schema": 9}`)

	h := decode[history.History](t, d.run(0, "history", "-format", "json").Stdout)
	require.Len(t, h.Series, 1)
	s := h.Series[0]
	require.Len(t, s.Points, 4)
	for i, want := range []float64{0.5, 0.75, 1, 0} {
		assert.Equal(t, want, *s.Points[i].Value)
		assert.Equal(t, i == 2, s.Points[i].DatasetChanged)
		assert.Equal(t, i == 3, s.Points[i].Partial)
	}
	assert.Equal(t, "abc123", s.Points[0].Commit)
	require.Len(t, s.ByTag, 2)
	assert.Equal(t, []float64{1, 0.625}, []float64{s.ByTag[0].Mean, s.ByTag[1].Mean})
	require.Len(t, h.Warnings, 1)
	assert.Contains(t, h.Warnings[0], "schema 9")

	text := d.run(0, "history", "results").Stdout
	assert.Contains(t, text, "score ▁▅|█")
	assert.Regexp(t, `2030-05-06 07:08:09 +abc123 +pass +0.500 .* model=small`, text)
	assert.Contains(t, text, "warning: the dataset changed")

	text = d.run(0, "history", "-tag", "model=small", "-metric", "passed", "-format", "json").Stdout
	chosen := decode[history.History](t, text).Series[0]
	require.Len(t, chosen.Points, 2)
	assert.Equal(t, 3.0, *chosen.Points[1].Value)
	for _, format := range render.Histories {
		assert.Contains(t, d.run(0, "history", "-format", format.Name).Stdout, "TestBot")
	}
}

func TestHistoryLeavesOutAcceptedGoldens(t *testing.T) {
	d := newDesk(t)
	d.stream("results/a.jsonl",
		run("TestBot", "pp", tag("model", "small"), func(r *record.Run) { r.Cases[0].Updated = true }))
	s := decode[history.History](t, d.run(0, "history", "-format", "json").Stdout).Series[0]
	assert.True(t, s.Points[0].Partial)
	assert.Empty(t, s.ByTag)
}

func TestHistoryMarksRunsAndPutsFallsFirst(t *testing.T) {
	later := func(r *record.Run) { r.Started = r.Started.AddDate(0, 0, 1) }
	first := func(edit func(*record.Outcome)) func(*record.Run) {
		return func(r *record.Run) { edit(&r.Cases[0]) }
	}
	d := newDesk(t)
	d.stream("results/a.jsonl", run("TestA", "ppww"), run("TestB", "pppp"), run("TestC", "pppp"),
		run("TestD", "pppp", func(r *record.Run) { r.Regraded = true }))
	d.stream("results/b.jsonl",
		run("TestA", "pppp", later, first(func(o *record.Outcome) { o.Replayed = true })),
		run("TestB", "pppw", later, first(func(o *record.Outcome) { o.Replayed, o.Live = true, true })),
		run("TestC", "ppww", later, first(func(o *record.Outcome) { o.Reused = true })))

	var got []string
	for _, s := range decode[history.History](t, d.run(0, "history", "-format", "json").Stdout).Series {
		got = append(got, fmt.Sprint(s.Name, " ", s.Fell, s.Points[len(s.Points)-1].Marks))
	}
	assert.Equal(t, []string{
		"TestC 0.5 [resumed]", "TestB 0.25 [partly replayed]", "TestA 0 [replayed]", "TestD 0 [regraded]",
	}, got)
	assert.Contains(t, d.run(0, "history").Stdout, "worse by 0.500 in the last run")
}
