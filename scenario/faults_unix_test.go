//go:build unix

package scenario_test

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/scenario"
)

func TestReadOnlyResultsStopTheRunBeforeItStarts(t *testing.T) {
	results := t.TempDir()
	testkit.WithReadOnly(t, results, func() {
		out, err := scenario.Run(t.Context(), scenario.Func(func(context.Context, scenario.Folders) (result, error) {
			t.Error("the scenario ran")
			return result{Verdict: pass}, nil
		}), results)
		assert.ErrorIs(t, err, fs.ErrPermission)
		assert.Equal(t, inconclusive, out.Verdict)
		assert.Contains(t, out.VerdictNote, results)
	})
}

func TestFullDiskLeavesAWholeConclusionAndNoPass(t *testing.T) {
	testkit.WithFullDisk(t, func() {
		out, err := scenario.Run(t.Context(),
			returning(result{Verdict: pass, Summary: strings.Repeat("x", testkit.DiskSize)}, nil), t.TempDir())
		assert.ErrorContains(t, err, "result.json")
		assert.Equal(t, inconclusive, out.Verdict)
		assert.Equal(t, inconclusive, savedResult(t, filepath.Join(out.Folder, "conclusion")).Verdict)
		assert.Equal(t, []string{"conclusion/config.yaml", "conclusion/result.json"}, out.Files)
	})
}
