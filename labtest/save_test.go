package labtest_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/golabtest/go-labtest/labtest"
)

func assertSavesAndLoadsBack[I, O any](
	t require.TestingT, dir string, d labtest.Dataset[I, O],
) (back labtest.Dataset[I, O]) {
	for _, name := range []string{"new/a.json", "new/a.jsonl"} {
		path := filepath.Join(dir, name)
		require.NoError(t, d.Save(path))
		var err error
		back, err = labtest.ReadDataset[I, O](path)
		require.NoError(t, err)
		require.Empty(t, cmp.Diff(d, back))
	}
	return back
}

func TestSavedForm(t *testing.T) {
	prompts, err := readDatasetText[string, string]("a.json", `["Hello"]`)
	require.NoError(t, err)
	cases := append(labtest.Cases{
		{Input: "a < b", Expected: ""},
		{Name: "n", Input: "q", Expected: "x", Accepted: []string{"y"}, Tags: map[string]string{"t": "v"},
			Metadata: map[string]any{"name": 1}},
	}, prompts...)
	dir := t.TempDir()
	assertSavesAndLoadsBack(t, dir, cases)
	lines, err := os.ReadFile(filepath.Join(dir, "new/a.jsonl"))
	require.NoError(t, err)
	assert.Equal(t, `{"input":"a < b","expected_output":"","metadata":{}}
{"name":"n","input":"q","expected_output":"x","accepted_outputs":["y"],"tags":{"t":"v"},"metadata":{"name":1}}
{"input":"Hello","metadata":{}}
`, string(lines))

	require.NoError(t, labtest.Cases{{Input: "Hello", Expected: "Hi"}}.Save(filepath.Join(dir, "b.json")))
	list, err := os.ReadFile(filepath.Join(dir, "b.json"))
	require.NoError(t, err)
	assert.Equal(t, "[\n  {\n    \"input\": \"Hello\",\n    \"expected_output\": \"Hi\",\n    "+
		"\"metadata\": {}\n  }\n]\n", string(list))
}

func TestSaveAnyText(t *testing.T) {
	dir, text := t.TempDir(), rapid.OneOf(rapid.String(),
		rapid.SampledFrom([]string{"input", "tags", "metadata", `["a"]`, "null", " ", "\\"}))
	cases := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) labtest.Case[string, string] {
		return labtest.Case[string, string]{
			Name: text.Draw(t, "name"), Input: text.Draw(t, "input"), Expected: text.Draw(t, "expected"),
			Accepted: rapid.SliceOfN(text, 0, 2).Draw(t, "accepted"), Tags: rapid.MapOfN(text, text, 0,
				2).Draw(t, "tags"),
			Metadata: rapid.MapOfN(text, text.AsAny(), 0, 2).Draw(t, "metadata"),
		}
	}), 1, 3)
	for seed := range 40 {
		want := cases.Example(seed)
		for i, c := range assertSavesAndLoadsBack(t, dir, want) {
			assert.Equal(t, []string{want[i].Name, want[i].Input, want[i].Expected},
				[]string{c.Name, c.Input, c.Expected})
		}
	}
}

func TestSaveTypedCases(t *testing.T) {
	type Common struct{ Name string }
	type clashing struct {
		*Common
		Input, Metadata string
		Wait            time.Duration
		Raw             []byte
		Count           int64 `json:",string"`
		Extra           map[string]any
	}
	dir, v := t.TempDir(), clashing{&Common{"n"}, "i", "m", time.Second, []byte{0xff}, math.MaxInt64,
		map[string]any{"n": 3, "big": math.MaxInt64}}
	assertSavesAndLoadsBack(t, dir, labtest.Dataset[clashing,
		*clashing]{{Name: "a", Input: v, Expected: &v, Accepted: []*clashing{{}}}, {Name: "b"}})
	assertSavesAndLoadsBack(t, dir, labtest.Dataset[[]int, []string]{{},
		{Input: []int{1}, Expected: []string{"a", "b"}, Accepted: [][]string{nil, {"c"}}}})
	assertSavesAndLoadsBack(t, dir, labtest.Dataset[time.Time, float64]{{Input: time.Now(), Expected: 1e-9,
		Metadata: map[string]any{"order": loadedOrder{}, "ids": []int{1}}}})
}

func TestSaveRefusesWhatWouldNotLoadBack(t *testing.T) {
	type secretive struct{ Open, hidden int }
	path := filepath.Join(t.TempDir(), "a.json")
	require.NoError(t, os.WriteFile(path, []byte("kept"), 0o644))
	assert.ErrorContains(t, labtest.Dataset[secretive, int]{{}, {Input: secretive{1, 2}}}.Save(path),
		"case 2 would load back changed")
	assert.ErrorContains(t, labtest.Cases{{Input: "\xff"}}.Save(path), "only UTF-8 text")
	assert.ErrorContains(t, labtest.Dataset[string, float64]{{Expected: math.NaN()}}.Save(path),
		"case 1: json: unsupported value: NaN")
	assert.ErrorContains(t, labtest.Cases{}.Save(path), "the dataset is empty")
	assert.ErrorContains(t, cleanCases.Save(path+".csv"), "must end in .json or .jsonl")
	assert.ErrorContains(t, cleanCases.Save(filepath.Join(path, "below-a-file.json")), "cannot write")
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "kept", string(kept))
}

func TestCaseEqual(t *testing.T) {
	type textCase = labtest.Case[string, string]
	loaded, err := readDatasetText[string, string]("a.jsonl",
		`{"input":"q","expected":"","n":3}`+"\n"+`{"input":"q","n":3}`)
	require.NoError(t, err)
	three := map[string]any{"n": 3}
	assert.True(t, loaded[0].Equal(textCase{Input: "q", Accepted: []string{}, Tags: map[string]string{},
		Metadata: three}))
	for _, other := range []textCase{
		loaded[1],
		{Name: "n", Input: "q", Metadata: three},
		{Input: "r", Metadata: three},
		{Input: "q", Expected: "a", Metadata: three},
		{Input: "q", Accepted: []string{"a"}, Metadata: three},
		{Input: "q", Tags: map[string]string{"t": ""}, Metadata: three},
		{Input: "q", Metadata: map[string]any{"n": "3"}},
		{Input: "q", Metadata: map[string]any{"n": json.Number("4")}},
		{Input: "q"},
	} {
		assert.False(t, loaded[0].Equal(other), "%+v", other)
	}
	loaded[1].Expected = "filled in later"
	assert.True(t, loaded[1].Equal(textCase{Input: "q", Expected: "filled in later", Metadata: three}))
}
