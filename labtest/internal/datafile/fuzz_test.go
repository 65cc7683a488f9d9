package datafile

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
)

// FuzzValue holds what is cut from JSON to what encoding/json decodes.
func FuzzValue(f *testing.F) {
	for _, seed := range []string{
		`{"a":"\ud83d\ude00\n\\","b":[1e3,{"c":"]\""}],"d":null}`, `"\ud83d"`, `"\u+123"`, "\"longer than\teight\"",
		`{"a":1,}`, `[01]`, `{"a" 1}`, `{1:2}`, `"\`, `tru`, `[}`, ` -0.5 `, `[1 2]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if notText(text) >= 0 || strings.Count(text, "[")+strings.Count(text, "{") > maxDepth {
			t.Skip()
		}
		valid := jsontext.Value(text).IsValid()
		v, err := scanJSON(text, 0, nil)
		ok := err == nil && v.text == strings.Trim(text, " \t\r\n")
		require.Equal(t, valid, ok)
		if ok {
			var want any
			d := json.NewDecoder(strings.NewReader(text))
			d.UseNumber()
			require.NoError(t, d.Decode(&want))
			require.Equal(t, want, v.untyped(asWritten))
		}
	})
}

// FuzzCells reads back what encoding/csv writes.
func FuzzCells(f *testing.F) {
	f.Add(`a,"b"`, "two\nlines", byte(0))
	f.Add(`{"a":1`, " padded\t", byte(2))
	f.Fuzz(func(t *testing.T, a, b string, choice byte) {
		if !utf8.ValidString(a) || !utf8.ValidString(b) || strings.Contains(a+b, "\r") {
			t.Skip()
		}
		var out bytes.Buffer
		w := csv.NewWriter(&out)
		w.Comma = rune(",;\t"[choice%3])
		require.NoError(t, w.WriteAll([][]string{{a, b}}))
		r := cellReader{out.String(), 1, byte(w.Comma)}
		cells, err := r.row(nil)
		require.NoError(t, err)
		require.Len(t, cells, 2)
		require.Empty(t, r.rest)
		for i, want := range []string{a, b} {
			require.Contains(t, []string{want, strings.TrimSpace(want)}, cells[i])
		}
	})
}

// FuzzFile reads any bytes in every format, under layouts plain and typed.
func FuzzFile(f *testing.F) {
	type typed struct {
		Question string
		N        *int
		List     [][2]float64
		Map      map[uint8]any
		When     time.Time
		Next     *typed
	}
	for _, seed := range []string{
		"title\n\nid;question;n;answer\n1;\"q\"\"\";2;a\n",
		"a\tb\n\"c\" d\te\n",
		`{"cases":[{"question":"q","list":[[1,2]],"map":{"1":null},"answer":["a",2],"tags":{"t":1},` +
			`"metadata":{"m":[]}}]}`,
		`{"input":{"next":{"n":1}},"a":{"b":["x"]}}` + "\n" + `["x","y"]`,
		"base: &b {n: 1}\ncases:\n- {<<: *b, input: !!int x, expected: !!bool y, accepted_outputs: [~]}\n---\n- q\n",
		"\xff\xfei\x00",
	} {
		f.Add([]byte(seed))
	}
	layouts := []Layout{
		{}, {Input: "1", Expected: "2"}, {Input: "a.b[0]", Expected: None, Tags: []string{"m"}, Within: "cases"},
		{InputType: reflect.TypeFor[typed]()}, {Outputs: true}, {Input: "a[*].b[-1]", Within: "[*].cases"},
	}
	placed := regexp.MustCompile(`^a\.\w+(:\d+)?: \PC`) // slow to compile
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"a.json", "a.jsonl", "a.csv", "a.tsv", "a.yaml"} {
			for _, layout := range layouts {
				file, err := Read(name, bytes.NewReader(data), len(data))
				if err == nil {
					err = file.Cases(layout, func(c *Case) error {
						require.Positive(t, c.Line)
						require.True(t, utf8.ValidString(c.Input.Text()))
						require.True(t, !c.Input.Missing() || !c.Saved.Log.Missing())
						require.True(t, c.Input.scalar() || json.Valid([]byte(c.Input.Text())))
						file.Answers(c, reflect.TypeFor[int]())
						file.Answers(c, reflect.TypeFor[string]())
						_ = file.Decode(c.Input, "input", new(typed))
						return nil
					})
				}
				if err != nil {
					require.Regexp(t, placed, err.Error())
					require.NotContains(t, err.Error(), "\x1b")
				}
			}
		}
	})
}
