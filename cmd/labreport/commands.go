package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/gotest"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/history"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/scenario"
)

func readCommand(args []string, spool *record.Spool) (scenario.Verdict, error) {
	f := newFlags("labreport")
	opts, out := f.options(), newOutputs(f, render.Reports)
	files, err := f.parseFiles(args)
	if err != nil {
		return "", err
	}
	if len(files) == 0 {
		if isTerminal(os.Stdin) {
			return "", fmt.Errorf("nothing to read\n\n%s", strings.TrimSpace(usage))
		}
		files = []string{"-"}
	}
	inputs, err := readAll(files, out, spool)
	if err != nil {
		return "", err
	}
	report := combine.Join(inputs, *opts)
	return report.Verdict, out.write(report, spool)
}

func diffCommand(args []string, spool *record.Spool) (scenario.Verdict, error) {
	f := newFlags("labreport diff")
	var choice combine.Choice
	f.choice(&choice)
	margin := f.Float64("margin", 0.02, "the `fall` in score that is tolerated")
	out := newOutputs(f, render.Diffs)
	files, err := f.parseFiles(args)
	switch {
	case err != nil:
		return "", err
	case len(files) != 2:
		return "", errors.New("diff takes two reports or streams: labreport diff OLD NEW")
	case !(*margin >= 0 && *margin < 1):
		return "", fmt.Errorf("-margin %v is not a fall in score: use a number from 0 to below 1, as in 0.02", *margin)
	}
	inputs, err := readAll(files, out, spool)
	if err != nil {
		return "", err
	}
	side := func(i int) diff.Side {
		return diff.Side{File: files[i], Report: combine.Join(inputs[i:i+1], combine.Options{})}
	}
	d := diff.Reports(side(0), side(1), choice, *margin)
	return d.Verdict, out.write(d, spool)
}

func historyCommand(args []string, spool *record.Spool) (scenario.Verdict, error) {
	f := newFlags("labreport history")
	var choice combine.Choice
	f.choice(&choice)
	metric := f.String("metric", "", "the `metric` to follow (default score, or a run's main metric)")
	out := newOutputs(f, render.Histories)
	dirs, err := f.parseFiles(args)
	if err != nil {
		return "", err
	}
	if len(dirs) > 1 {
		return "", errors.New("history takes one folder: labreport history [DIR]")
	}
	h, err := history.Read(append(dirs, gotest.ResultsFolder())[0], choice, *metric)
	if err != nil {
		return "", err
	}
	return scenario.Pass, out.write(h, spool) // it judges nothing
}

func readAll[T any](files []string, out *outputs[T], spool *record.Spool) (reports []*record.Report, err error) {
	if err := out.spare(files); err != nil {
		return nil, err
	}
	for _, file := range files {
		var report *record.Report
		if file == "-" {
			report, err = readStdin(spool)
		} else {
			report, err = stream.ReadFile(file, spool)
		}
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// readStdin reads on through Ctrl-C, which also reaches the go test that writes
// to the pipe and makes it record what it has.
func readStdin(spool *record.Spool) (*record.Report, error) {
	release := gotest.OnInterrupt(os.Stderr, func() {}, func() { os.Exit(exitInconclusive) })
	report, err := stream.Read(os.Stdin, spool)
	interrupted := release()
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	if interrupted {
		gotest.MarkInterrupted(report)
	}
	return report, nil
}

func isTerminal(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
