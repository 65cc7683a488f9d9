package engine

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/internal/values/deep"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// fill sets every exported field of v, at any depth, that JSON does not leave out
// on purpose. So a field that is added to the record is tested without anyone
// remembering to.
func fill(v reflect.Value, path string) {
	switch v.Interface().(type) {
	case time.Time:
		v.Set(reflect.ValueOf(time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)))
		return
	case scenario.Verdict:
		v.SetString(string(scenario.Fail))
		return
	}
	switch {
	case v.CanFloat():
		v.SetFloat(0.5)
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(3)
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString(path)
	case reflect.Interface:
		v.Set(reflect.ValueOf(0.5))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), path)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), path)
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(value, path)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), value)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				fill(value, path+"."+field.Name)
			}
		}
	}
}

func filled[T any]() (v T) {
	fill(reflect.ValueOf(&v).Elem(), "x")
	return v
}

// assertSame leaves out where a spool keeps a case.
func assertSame(t *testing.T, want, got record.Case) {
	t.Helper()
	assert.EqualExportedValues(t, want, got)
}

func throughStream(t *testing.T, run *record.Run, c record.Case) *record.Run {
	reader := record.NewReader(new(record.Spool))
	w, err := record.NewWriter(run, func(_, value string) {
		_, err := reader.Frame([]byte(value))
		require.NoError(t, err)
	})
	require.NoError(t, err)
	w.Case(&c, run.Media...)
	require.NoError(t, w.Close(run))
	require.False(t, reader.Arrivals[0].Lost)
	return reader.Arrivals[0].Run
}

func throughReport(t *testing.T, run *record.Run) *record.Report {
	var text strings.Builder
	require.NoError(t, stream.WriteReport(&text, &record.Report{Schema: record.Schema, Runs: []*record.Run{run}}))
	report, err := stream.Read(strings.NewReader(text.String()), new(record.Spool))
	require.NoError(t, err)
	return report
}

func TestEveryFieldSurvivesTheStreamAndTheReport(t *testing.T) {
	run, c := filled[record.Run](), filled[record.Case]()
	run.Media = []record.File{filled[record.File]()}
	c.Steps[0].Result = strings.Repeat("long enough to be packed ", 100)

	streamed := throughStream(t, &run, c)
	for name, got := range map[string]*record.Run{"stream": streamed, "report": throughReport(t, streamed).Runs[0]} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, run.Plan, got.Plan)
			assert.Equal(t, run.Result, got.Result)
			assert.Equal(t, run.Media, got.Media)
			assertSame(t, c, got.Case(0))
		})
	}
}

// The wire form leaves out a group of fields that are all zero, so each is also sent alone.
func TestEachRareFieldIsSentAlone(t *testing.T) {
	for _, group := range []string{"Extra", "Trace"} {
		for i := range reflect.ValueOf(record.Case{}).FieldByName(group).NumField() {
			var c record.Case
			fill(reflect.ValueOf(&c).Elem().FieldByName(group).Field(i), fmt.Sprint(group, i))
			assertSame(t, c, throughStream(t, new(record.Run), c).Case(0))
		}
	}
}

// A case is masked only if a search finds something, so the search must miss no text.
func TestASecretInAnyOneTextIsMasked(t *testing.T) {
	type texts struct {
		record.Detail
		Label *record.Label
	}
	const key = "q7Lm2Xw9Rt4Zc8Vb"
	all := filled[texts]()
	deep.MapStrings(all, func(field string) string {
		planted := deep.MapStrings(all, func(text string) string {
			if text == field {
				return "api_key=" + key
			}
			return text
		})
		c := record.Case{Detail: planted.Detail}
		c.Label = planted.Label
		require.Contains(t, record.Text(c), key, field)
		c.Mask(secret.NewMasker(), nil)
		assert.NotContains(t, record.Text(c), key, field)
		return field
	})
}

func TestEveryFieldSurvivesAResume(t *testing.T) {
	want := filled[record.Case]()
	spec := Spec{
		Kind: record.Eval, Scorer: score.Exact(), Zero: "",
		Options: Options{Trials: 1, Threshold: 1, Timeout: time.Minute},
		Cases: []Case{{Name: want.Name, Input: want.Input,
			Expected: want.Expected, Tags: want.Tags, File: "cases.csv", Line: 2}},
		Agents: []Agent{{Name: "bot", Answer: func(context.Context, any) (any, error) {
			t.Error("the agent was called")
			return "", nil
		}}},
		Decode: func(text string, _ ...json.Options) (any, error) { return text, nil },
	}
	around := Surroundings{Plan: record.Plan{Name: "TestBot", Binary: "b"},
		ChangedInput: func([]byte, []string) string { return "" }}
	first, err := New(t.Context(), spec, around)
	require.NoError(t, err)
	earlier := first.Runs()[0]

	// These belong to the dataset, the baseline and the labels of the present run.
	now := earlier.Cases[0]
	want.Index, want.Trial, want.Fingerprint, want.Metadata, want.Subtest = 0, 0, now.Fingerprint, 0, ""
	want.Baseline, want.BaselineNoise, want.Changed, want.Review = nil, nil, false, nil
	want.Source, want.Media = "cases.csv:2", nil
	want.Updated = false // a result that accepted a golden is not resumed
	scope.ModelMade(want.Models[0])

	around.Resume = throughReport(t, throughStream(t, earlier, want))
	e, err := New(t.Context(), spec, around)
	require.NoError(t, err)
	e.Start(t.Context())
	e.Pass()
	result := e.Finish()[0]
	assertSame(t, want, result.Run.Case(0))
	assert.Equal(t, want.Steps, result.Contents[0].Trace.Steps)
}
