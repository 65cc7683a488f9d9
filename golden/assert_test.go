package golden_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/golden"
)

var named = golden.File("a.golden")

func text(got string, opts ...golden.Option) func(testing.TB) {
	return func(tb testing.TB) { golden.Assert(tb, got, opts...) }
}

func binary(got string, opts ...golden.Option) func(testing.TB) {
	return func(tb testing.TB) { golden.Bytes(tb, []byte(got), opts...) }
}

func value(got any, opts ...golden.Option) func(testing.TB) {
	return func(tb testing.TB) { golden.Value(tb, got, opts...) }
}

func TestLifeOfAGoldenFile(t *testing.T) {
	inNewFolder(t)
	assert.Contains(t, compare(t, text("")), "does not exist\ncreate it: LABTEST_UPDATE=1 go test")
	assert.Contains(t, runAs(t, "TestX", "baseline", text("")), "does not exist")
	assert.Contains(t, runAs(t, "TestX", "yes please", text("")), "cannot read LABTEST_UPDATE")
	assert.Empty(t, tree(t, "."))

	assert.Empty(t, update(t, text("one\ntwo\n")))
	assert.Empty(t, compare(t, text("one\ntwo\n")))
	failure := compare(t, text("one\n2\n"))
	assert.Contains(t, failure,
		"--- golden\n+++ actual\n@@ -1,2 +1,2 @@\n one\n-two\n+2\naccept it: LABTEST_UPDATE=1 go test")

	assert.Empty(t, update(t, text("one\n2\n")))
	assert.Empty(t, compare(t, text("one\n2\n")))
}

// Users commit these paths, so they must never change.
func TestLayout(t *testing.T) {
	inNewFolder(t)
	several := func(tb testing.TB) {
		golden.Assert(tb, "first")
		golden.Assert(tb, "by name", golden.File("dir/b.txt"))
		golden.Value(tb, map[string]any{"b": "<é>", "a": []int{1}})
	}
	require.Empty(t, update(t, several))
	require.Empty(t, compare(t, several))
	require.Empty(t, runAs(t, "TestX/empty_cart", "1", text("sub")))
	assert.Equal(t, map[string]string{
		"golden/TestX+f5a1c45b67.golden":            "first",
		"golden/TestX+f5a1c45b67@2.golden":          "{\n  \"a\": [\n    1\n  ],\n  \"b\": \"<é>\"\n}\n",
		"golden/TestX+f5a1c45b67/empty_cart.golden": "sub",
		"dir/b.txt": "by name",
	}, tree(t, "testdata"))
}

func TestEachRunOfATestStartsAtItsFirstFile(t *testing.T) {
	inNewFolder(t)
	t.Setenv("LABTEST_UPDATE", "1")
	rounds := 0
	testing.Benchmark(func(b *testing.B) {
		golden.Assert(b, "same")
		if rounds++; rounds == 3 {
			b.SkipNow()
		}
	})
	assert.Equal(t, 3, rounds)
	assert.Len(t, tree(t, "testdata"), 1)
}

func TestNamesAreDistinctAndPortable(t *testing.T) {
	inNewFolder(t)
	names := []string{
		"a/b",
		"a_b",
		"A_B",
		"a",
		"a@2",
		"a.golden",
		"a.golden/b",
		"con",
		"nul.txt",
		"../../../up",
		"..",
		"a:b*?",
		"é",
		"e\u0301",
		"#00",
		strings.Repeat("long/", 200),
	}
	for _, mode := range []string{"1", ""} {
		for _, name := range names {
			require.Empty(t, runAs(t, "TestX/"+name, mode, func(tb testing.TB) {
				golden.Assert(tb, name)
				golden.Assert(tb, name+" again")
			}))
		}
	}
	folded := map[string]bool{}
	for path := range tree(t, ".") {
		assert.Regexp(t, `^testdata/golden/TestX\+\w+/[\w.+@-]{1,90}$`, path)
		assert.NotRegexp(t, `/(con|nul)\.`, path)
		folded[strings.ToLower(path)] = true
	}
	assert.Len(t, folded, 2*len(names))
}

func TestMisuseWritesNothing(t *testing.T) {
	inNewFolder(t)
	type secret struct{ n int }
	for _, c := range []struct {
		name string
		call func(testing.TB)
		want string
	}{
		{"a path above testdata", text("", golden.File("../up.golden")), "not inside testdata"},
		{"a path that climbs out", text("", golden.File("a/../../up")), "not inside testdata"},
		{"an absolute path", text("", golden.File(t.TempDir())), "not inside testdata"},
		{"an empty path", text("", golden.File("")), "not inside testdata"},
		{"a character that Windows bars", text("", golden.File("what?.golden")), "Windows"},
		{"a name that Windows reserves", text("", golden.File("aux/a.golden")), "Windows"},
		{"a bad pattern", text("", golden.Scrub("(", "")), "missing closing )"},
		{"a nil scrubber", text("", golden.ScrubFunc(nil)), "pass a func"},
		{"Cmp on text", text("", golden.Cmp(cmpopts.EquateEmpty())), "for golden.Value"},
		{"too large", binary(strings.Repeat("x", 64<<20+1)), "limit of 64 MiB"},
		{"hidden fields", value([]*secret{{n: 1}}), "no exported field"},
		{"an error", value(errors.New("boom")), "no exported field"},
		{"an error in a field", value(struct{ Err error }{errors.New("boom")}),
			"errors.errorString has no exported field"},
		{"hidden fields deep down", value(map[string]any{"rows": []any{secret{n: 1}}}), "no exported field"},
		{"NaN", value(math.NaN()), "cannot keep a float64 as JSON"},
		{"a scrub that breaks JSON", value(12, golden.Scrub(`\d+`, "<n>")), "broke the value's JSON"},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Contains(t, update(t, c.call), c.want)
		})
	}
	assert.Empty(t, tree(t, "."))
}

func TestOneFileTakesOneOutput(t *testing.T) {
	inNewFolder(t)
	assert.Empty(t, runAs(t, "TestA", "1", text("same", named)))
	assert.Empty(t, runAs(t, "TestB", "1", text("same", named)))
	assert.Contains(t, runAs(t, "TestC", "1", text("other", named)), "has just accepted another output")
	assert.Contains(t, update(t, text("same", golden.File("A.golden"))), "one file on macOS and Windows")
	assert.Equal(t, map[string]string{"a.golden": "same"}, tree(t, "testdata"))
}

func TestTextAsCheckoutsAndEditorsSaveIt(t *testing.T) {
	inNewFolder(t)
	long := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, saved := range []string{"a\nb\n", "a\r\nb\r\n", "\ufeffa\r\nb\n", "\xff\xfea\x00\r\x00\n\x00b\x00\n\x00"} {
		put(t, "a.golden", saved)
		require.NoError(t, os.Chtimes("testdata/a.golden", long, long))
		assert.Empty(t, compare(t, text("a\nb\n", named)))
		assert.Empty(t, compare(t, text("a\r\nb\r\n", named)))
		assert.NotEmpty(t, compare(t, text("a\nc\n", named)))

		assert.Empty(t, update(t, text("a\nb\n", named)))
		info, err := os.Stat("testdata/a.golden")
		require.NoError(t, err)
		assert.True(t, info.ModTime().Equal(long), "an update touched a file that matches")
	}
}

func TestDifferencesAreNamed(t *testing.T) {
	inNewFolder(t)
	filler := strings.Repeat("word ", 500)
	for _, c := range []struct {
		name  string
		saved string
		call  func(testing.TB)
		want  string
	}{
		{"the last newline", "a\n", text("a", named), "only the newlines at the end differ"},
		{"an invisible space", "a\nb\n", text("a\nb\u00a0\n", named),
			"first difference in line 2\n  golden: \"b\"\n  actual: \"b\\u00a0\""},
		{"another form of an accent", "caf\u00e9", text("cafe\u0301", named), `actual: "cafe\u0301"`},
		{"one word in a long line", filler + "cat " + filler, text(filler+"dog "+filler, named), "word dog word"},
		{"many lines", "", text(strings.Repeat("line\n", 5000), named), "... and 4903 more lines"},
		{"control characters", "a", text("\x16=== RUN\x1b[2J", named), `+\x16=== RUN\x1b[2J`},
		{"line endings in bytes", "a\r\n", binary("a\n", named), "only the line endings differ"},
		{"a byte order mark in bytes", "\ufeffa", binary("a", named), `\ufeff`},
		{"binary data", "\x00\x01\x02", binary("\x00\xff", named),
			"offset 1\n  golden (3 bytes): 01 02\n  actual (2 bytes): ff"},
		{"a trailing comma", "{\n  \"a\": 1,\n}", value(1, named), "line 3 is not JSON"},
		{"an empty value", "", value(1, named), "line 1 is not JSON"},
		{"two values", "1 2", value(1, named), "line 1 is not JSON"},
		{"deep nesting", strings.Repeat("[", 100_000), value(1, named), "max depth"},
	} {
		t.Run(c.name, func(t *testing.T) {
			put(t, "a.golden", c.saved)
			failure := compare(t, c.call)
			assert.Contains(t, failure, c.want)
			assert.Less(t, len(failure), 2000)
			assert.Empty(t, update(t, c.call))
			assert.Empty(t, compare(t, c.call))
		})
	}
}

func TestAnyOutputMatchesItsOwnUpdateAndNoOther(t *testing.T) {
	inNewFolder(t)
	pieces := []string{"a", " ", "\n", "\r", "\ufeff", "\xff", "\xfe", "\x00", "é"}
	dice := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var got string
		for range dice.IntN(8) {
			got += pieces[dice.IntN(len(pieces))]
		}
		for _, call := range []func(string, ...golden.Option) func(testing.TB){text, binary} {
			require.Empty(t, update(t, call(got)), "%q", got)
			require.Empty(t, compare(t, call(got)), "%q", got)
			require.NotEmpty(t, compare(t, call(got+"zz")), "%q", got)
		}
	}
}

type order struct {
	ID    int64     `json:"id"`
	Total float64   `json:"total"`
	Items []string  `json:"items"`
	At    time.Time `json:"at,omitzero"`
	note  string
}

// stamp can be written as JSON, but not read back.
type stamp struct{ n int }

func (s stamp) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, `{"n": %d}`, s.n), nil }

func TestValuesCompareByStructure(t *testing.T) {
	inNewFolder(t)
	const saved = "\ufeff{\"total\": 1.50,\r\n\"items\": [\"a\", \"b\"], \"id\": 9007199254740993}"
	const id = 1<<53 + 1
	ab := []string{"a", "b"}
	approx, noID := golden.Cmp(cmpopts.EquateApprox(0, 0.01)), golden.Cmp(cmpopts.IgnoreFields(order{}, "ID"))
	for name, c := range map[string]struct {
		saved string
		got   any
		opt   golden.Option
		want  string // in the failure
	}{
		"other layout":       {saved, order{ID: id, Total: 1.5, Items: ab, note: "x"}, nil, ""},
		"next integer":       {saved, order{ID: id - 1, Total: 1.5, Items: ab}, nil, "9007199254740992"},
		"near":               {saved, &order{ID: id, Total: 1.501, Items: ab}, approx, ""},
		"far":                {saved, order{ID: id, Total: 1.6, Items: ab}, approx, "1.6"},
		"near in a map":      {`{"x": 2}`, map[string]any{"x": 2.001}, approx, ""},
		"ignored field":      {saved, order{ID: 7, Total: 1.5, Items: ab}, noID, ""},
		"other field":        {saved, order{ID: 7, Total: 2, Items: ab}, noID, "Total"},
		"order":              {saved, order{ID: id, Total: 1.5, Items: []string{"b", "a"}}, nil, `"b"`},
		"any order":          {`["a", "b"]`, []string{"b", "a"}, golden.Cmp(cmpopts.SortSlices(strings.Compare)), ""},
		"field gone":         {`{"id": 1, "total": 0, "items": null, "tax": 2}`, order{ID: 1}, noID, "tax"},
		"field new":          {`{"id": 1, "items": null}`, order{ID: 1}, approx, "total"},
		"write-only type":    {`{"n": 1}`, stamp{2}, approx, "2"},
		"method on pointers": {`5`, *big.NewInt(6), nil, "+6"},
		"nil":                {`null`, nil, approx, ""},
		"panicking option": {`1`, 2,
			golden.Cmp(cmp.Comparer(func(int, int) bool { panic("boom") })), "panicked: boom"},
	} {
		put(t, "a.golden", c.saved)
		failure := compare(t, value(c.got, named, c.opt))
		assert.Equal(t, c.want == "", failure == "", "%s: %s", name, failure)
		assert.Contains(t, failure, c.want, name)
	}
}

func TestScrubbers(t *testing.T) {
	inNewFolder(t)
	opts := []golden.Option{
		golden.ScrubTimes(),
		golden.ScrubUUIDs(),
		golden.Scrub(`(req)_\w+`, "${1}_ID"),
		golden.ScrubFunc(strings.TrimSpace),
	}
	log := func(at time.Time, uuid string, n int) string {
		return fmt.Sprintf(" %v | %s | %s | due 2030-05-06 | %s | req_%d ", at, at.Format(time.RFC3339Nano),
			at.Format(time.DateTime), uuid, n)
	}
	require.Empty(t, update(t, text(log(time.Now(), "3F2504E0-4F89-11D3-9A0C-0305E82C3301", 1), opts...)))
	const mask = "2000-01-01T00:00:00Z | "
	assert.Equal(t,
		[]string{mask + mask + mask + "due 2030-05-06 | 00000000-0000-4000-8000-000000000000 | req_ID"},
		slices.Collect(maps.Values(tree(t, "testdata"))))
	assert.Empty(
		t,
		compare(
			t,
			text(
				log(time.Unix(1e9, 0).In(time.FixedZone("", -3*3600)), "123e4567-e89b-12d3-a456-426614174000", 2),
				opts...),
		),
	)

	typed := []golden.Option{golden.ScrubTimes(), golden.Cmp(cmpopts.IgnoreFields(order{}, "ID"))}
	require.Empty(t, update(t, value(order{ID: 1, At: time.Now()}, typed...)))
	assert.Empty(t, compare(t, value(order{ID: 2, At: time.Unix(1e9, 0)}, typed...)))
}

func TestValueKeepsWhatHidesNothing(t *testing.T) {
	inNewFolder(t)
	type secret struct{ n int }
	type reply struct {
		secret
		Err     error
		Left    secret `json:"-"`
		Omitted secret `json:",omitzero"`
		Set     map[string]struct{}
		At      time.Time
		Count   big.Int
	}
	assert.Empty(t,
		update(t, value(reply{secret: secret{n: 1}, Left: secret{n: 1}, Set: map[string]struct{}{"a": {}}})))
}
