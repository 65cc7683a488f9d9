package labtest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

func readDatasetText[I, O any](name, text string, opts ...labtest.LoadOption) (labtest.Dataset[I, O], error) {
	return labtest.ReadDataset[I, O](name, append(opts, labtest.FromFS(fstest.MapFS{name: {Data: []byte(text)}}))...)
}

func assertLoads[I, O any](t *testing.T, want labtest.Dataset[I, O], name, text string, opts ...labtest.LoadOption) {
	t.Helper()
	got, err := readDatasetText[I, O](name, text, opts...)
	if assert.NoError(t, err, "%s: %q", name, text) && !cmp.Equal(want, got) {
		t.Errorf("%s: %q\n got %+v\nwant %+v", name, text, got, want)
	}
}

func loadEcho(_ context.Context, input string) (string, error) { return input, nil }

var cleanFiles = map[string]string{
	"a.csv": "id,question,answer,topic\nr1,\"Café; tea, or \"\"both\"\"?\",007,menu\nr2,\"two\n\n " +
		"lines \",1.50,misc\n",
	"a.tsv": "id\tquestion\tanswer\ttopic\nr1\tCafé; tea, or \"both\"?\t007\tmenu\nr2\t\"two\n\n " +
		"lines \"\t1.50\tmisc\n",
	"a.jsonl": `{"id":"r1","question":"Caf\u00e9; tea, or \"both\"?","answer":"007",` +
		`"topic":"menu"}` + "\n\n" + `{"topic":"misc","id":"r2","question":"two\n\n lines ","answer":1.50}` + "\n",
	"a.json": `{"about":["x"],"cases":[` + "\n" + `{"ID":"r1","Prompt":"Café; tea, or \"both\"?",` +
		`"Expected Output":"007","metadata":{"topic":"menu"}},` + "\n" + `{"name":"r2",` +
		`"inputs":"two\n\n lines ","ideal":[1.50],"topic":"misc"}]}` + "\n",
	"a.yaml": "- id: r1\n  input: Café; tea, or \"both\"?\n  target: 007\n  topic: menu\n- id: " +
		"r2\n  input: |-\n    two\n\n     lines \n  expected: 1.50\n  topic: misc\n",
}

var cleanCases = labtest.Cases{
	{Name: "r1", Input: `Café; tea, or "both"?`, Expected: "007", Metadata: map[string]any{"topic": "menu"}},
	{Name: "r2", Input: "two\n\n lines ", Expected: "1.50", Metadata: map[string]any{"topic": "misc"}},
}

func TestLoadEveryFormatHoweverItWasSaved(t *testing.T) {
	for name, text := range cleanFiles {
		variants := []string{text, "\ufeff" + text, "\n\n" + text + "\n \n", strings.TrimSuffix(text, "\n"),
			strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r")}
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			require.NoError(t, err)
			variants = append(variants, wide)
		}
		for _, variant := range variants {
			assertLoads(t, cleanCases, name, variant)
		}
		assertLoads(t, cleanCases, strings.ToUpper(name), text)

		latin1 := strings.Replace(text, "r2", "r\xe9", 1)
		line := 1 + strings.Count(text[:strings.Index(text, "r2")], "\n")
		for _, mark := range []string{"", "\ufeff"} {
			_, err := readDatasetText[string, string](name, mark+latin1)
			assert.ErrorContains(t, err,
				fmt.Sprintf("%s:%d: the byte 0xE9 is not UTF-8 text: save the file as UTF-8", name, line))
		}
	}
}

func TestLoadChecksAllOfALongFile(t *testing.T) {
	rows := "input,expected\n" + strings.Repeat("é,ü\n", 40_000)
	cases, err := readDatasetText[string, string]("a.csv", rows+"\ufeff"+rows)
	require.NoError(t, err)
	assert.Len(t, cases, 80_000)
	_, err = readDatasetText[string, string]("a.csv", rows+"q,\xe9")
	assert.ErrorContains(t, err, "a.csv:40002: the byte 0xE9")
}

func TestLoadUntidyFiles(t *testing.T) {
	want := labtest.Cases{{Input: "q1", Expected: "a1"}, {Input: "q2", Expected: "a2"}}
	for name, texts := range map[string][]string{
		"a.csv": {
			"input;expected\nq1;a1\nq2;a2",
			"input\texpected\nq1\ta1\nq2\ta2",
			" Input , EXPECTED_OUTPUT \n q1 ,\ta1\n \"q2\" , \"a2\" ",
			",,\ninput,expected,,\nq1,a1,,\n,,\n , \n\nq2,a2,,",
			"Support cases\ninput,expected\nq1,a1\nq2,a2",
			"Question,\n\"Draft\" 2\nExported,Monday\n\ninput;expected\nq1;a1\nq2;a2",
			"# made by hand, on Monday\ninput,expected\nq1,a1\nq2,a2",
			"Prompt,v3\n\ninput,expected\nq1,a1\nq2,a2",
			",input,,expected\n,q1,,a1\n,q2,,a2",
			"sep=;\ninput;expected\nq1;a1\nq2;a2",
			"input,expected\nq1,a1\ninput,expected\nq2,a2",
			"\ufeffinput,expected\r\nq1,a1\r\n\ufeff\"input\",\"expected\"\r\nq2,a2",
			"input,expected\nq1,a1\nInput,Expected\nq2,a2",
		},
		"a.jsonl": {
			`{"input":"q1","expected":"a1"}` + "\n\ufeff" + `{"input":"q2","expected":"a2"}`,
			`[{"input":"q1","expected":"a1"},{"input":"q2","expected":"a2"}]`,
			"{\n \"input\": \"q1\",\n \"expected\": \"a1\"\n}\n{\"input\":\"q2\",\"expected\":\"a2\"}",
		},
		"a.json": {
			`{"input":"q1","expected":"a1"}` + "\n" + `{"input":"q2","expected":"a2"}`,
			`{"prompt":"Be brief.","examples":[{"input":"q1","expected":"a1"},{"input":"q2","expected":"a2"}]}`,
		},
		"a.yml": {
			"- input: q1 # 1st\n  expected: a1 #easy\n#2\n- input: \"q2\" #2\n  expected: !!str a2",
			"input: q1\nexpected: a1\n---\ninput: q2\nexpected: a2\n---\n",
			"base: &base {input: q0, expected: &first a1}\ncases:\n- {<<: *base, input: q1, " +
				"expected: *first}\n- {expected: a2, <<: [{input: q2}, *base]}",
		},
	} {
		for _, text := range texts {
			assertLoads(t, want, name, text)
		}
	}
}

func TestLoadKeepsTextAsWritten(t *testing.T) {
	for _, text := range []string{"007", "1.50", "1e3", "True", "no", "0x1F", "2024-03-01", "12345678901234567890123"} {
		want := labtest.Cases{{Input: text, Expected: text}}
		assertLoads(t, want, "a.csv", "input,expected\n"+text+","+text)
		assertLoads(t, want, "a.yaml", "- input: "+text+"\n  expected: "+text)
	}
	nested := labtest.Cases{{Input: `{"z":1.50,"a":[true,null,"<é>"]}`, Expected: `[{"n":1}]`, Metadata: map[string]any{
		"price": json.Number("1.50"), "ok": true, "none": nil, "tags": []any{"a",
			map[string]any{"n": json.Number("2")}},
	}}}
	assertLoads(t, nested, "a.jsonl",
		`{"input": {"z": 1.50, "a": [true, null, "<\u00e9>"]}, "expected": [{"n": 1}], "price": `+
			`1.50, "ok": true, "none": null, "tags": ["a", {"n": 2}]}`)
	assertLoads(t, nested, "a.yaml",
		`- {input: {z: 1.50, a: [True, ~, <é>]}, expected: [{n: 1}], price: 1.50, ok: TRUE, none: , tags: [a, {n: 2}]}`)
	cases, err := readDatasetText[string, string]("a.yaml", "- {input: q, price: 1.50}")
	require.NoError(t, err)
	assert.Equal(t, json.Number("1.50"), cases[0].Metadata["price"])

	assertLoads(t, labtest.Cases{{Input: "q1", Expected: `{"answer":"x"}`}, {Input: `a 5" nail`, Expected: `["a"]`}},
		"a.csv", "input,expected\nq1,{\"answer\":\"x\"}\na 5\" nail,[\"a\"]")
	assertLoads(t, labtest.Cases{{Input: `"Stop" he said`, Expected: "x"}}, "a.tsv",
		"input\texpected\n\"Stop\" he said\tx")
}

func TestLoadChosenColumns(t *testing.T) {
	const nested = `{"key":7,"vars":{"topic":"tea"},"messages":[{"content":"q"}],"a.b":["x","y"],` +
		`"metadata":{"level":2}}`
	assertLoads(t, labtest.Cases{{
		Name: "7", Input: "q", Expected: "x", Accepted: []string{"y"},
		Tags: map[string]string{"topic": "tea", "level": "2"},
		Metadata: map[string]any{"vars": map[string]any{"topic": "tea"},
			"messages": []any{map[string]any{"content": "q"}}, "level": 2},
	}}, "a.jsonl", nested, labtest.Fields("messages[0].content", "a.b"),
		labtest.NameField("key"), labtest.TagFields("vars.topic", "level"))

	plain := labtest.Cases{{Input: "q, r", Expected: "a"}, {Input: "s", Expected: "b"}}
	assertLoads(t, plain, "a.csv", "a;q, r\nb;s", labtest.Fields("2", "1"))
	assertLoads(t, plain, "a.csv", "answer;question\na;q, r\nb;s", labtest.Fields("2", "1"))
	assertLoads(t, plain, "a.csv", "Gold;Text\na;q, r\nb;s", labtest.Fields("2", "gold"))
	assertLoads(t, plain, "a.csv", "answer;id\na;q, r\nb;s", labtest.Fields("id", ""))
	assertLoads(t, plain, "a.json", `[["q, r","a"],["s","b"]]`, labtest.Fields("1", "2"))
	assertLoads(t, plain[1:], "a.json",
		`{"data":{"train":[{"input":"t"}],"test":[{"input":"s","target":"b"}]}}`, labtest.Within("data.test"))
	assertLoads(t, labtest.Cases{{Input: "q", Expected: "a",
		Metadata: map[string]any{"id": "1", "name": "Ann", "note": ""}}},
		"a.csv", "id,name,input,target,note\n1,Ann,q,a", labtest.NameField("-"))
	assertLoads(t, labtest.Cases{{Input: "q", Expected: "a", Metadata: map[string]any{"n": 1, "metadata.n": 2}}},
		"a.jsonl", `{"metadata":{"n":2},"n":1,"input":"q","target":"a"}`)
}

func TestLoadRefusesWithPlaceAndFix(t *testing.T) {
	for _, c := range []struct {
		name, file, text, want string
		option                 labtest.LoadOption
	}{
		{"an old workbook", "a.xls", "", "a.xls: cannot tell the format", nil},
		{"a workbook with no import", "a.xlsx", "", `import _ "github.com/golabtest/go-labtest/contrib/xlsx"`, nil},
		{"Parquet with no import", "a.parquet", "",
			`import _ "github.com/golabtest/go-labtest/contrib/parquet"`, nil},
		{"an empty file", "a.csv", "", "a.csv: holds no cases", nil},
		{"only a header", "a.csv", "input,expected\n", "a.csv: holds no cases", nil},
		{"an empty list", "a.json", "[]", "a.json: holds no cases", nil},
		{"only a comment", "a.yaml", "# nothing", "a.yaml: holds no cases", nil},
		{"UTF-16 with no mark", "a.csv", "i\x00n\x00", "a.csv:1: the byte 0x00 is not UTF-8", nil},
		{"unusual names", "a.csv", "text;gold\nq;a", `a.csv:1: found no input among "text", "gold"`, nil},
		{"an escape in a name", "a.csv", "\x1b[2J,b\nq,a", `among "\x1b[2J"`, nil},
		{"two inputs", "a.csv", "\nPrompt,Question\nq,a",
			`a.csv:2: both "Prompt" and "Question" could be the input: choose one with labtest.Fields`, nil},
		{"two answers", "a.csv", "input,target,answer\nq,a,b",
			`a.csv:1: both "target" and "answer" could be the expected output`, nil},
		{"two names", "a.csv", "input,id,name\nq,a,b",
			`a.csv:1: both "id" and "name" could be the name: choose one with labtest.NameField("id")`, nil},
		{"a reordered header", "a.csv", "input,answer\nq,a\nanswer,input\nb,r",
			`a.csv:3: this row repeats the header in another order`, nil},
		{"an order number", "a.yaml", "- input: q\n  expected: order #1042",
			`a.yaml:2: YAML drops "#1042" as a comment`, nil},
		{"a value that starts with #", "a.yaml", "- input: q\n  expected: #1 pick\n- input: r",
			`a.yaml:2: YAML drops "#1 pick" as a comment`, nil},
		{"a fence", "a.yaml", "```yaml\n- input: q\n```", `a.yaml:1: invalid YAML: remove the Markdown fence`, nil},
		{"a no-break space", "a.yaml", "- input: q\n- input:\u00a0r\n  expected: a",
			`a.yaml:2: invalid YAML: replace the no-break space`, nil},
		{"a tag", "a.yaml", "- input: !include prompt.txt", `a.yaml:1: YAML drops "!include" as a tag`, nil},
		{"a list beside an object", "a.json", `{"labels":["pos","neg"],"data":{"rows":[{"input":"q"}]}}`,
			`the cases could be the list "labels" or lie inside "data": give their path to labtest.Within`, nil},
		{"one case with examples", "a.json",
			`{"question":"q","answer":"a","shots":[{"question":"r","answer":"b"}]}`,
			`put [ ] round a single case`, nil},
		{"a repeated column", "a.csv", "input,x,x\nq,a,b", `a.csv:1: the column or key "x" appears twice`, nil},
		{"a case above the header", "a.csv", "q0,a0\ninput,expected\nq,a",
			"a.csv:1: this row is above the header on line 2", nil},
		{"a bare comma", "a.csv", "input,expected\n\"q\n1\",a\nwell, then,a",
			"a.csv:4: this row has 3 cells and the header has 2: if a cell holds ',', put the cell " +
				"in double quotes", nil},
		{"a comma in one column", "a.csv", "input\nPrompt, please\nq",
			"a.csv:2: this row has 2 cells and the header has 1", nil},
		{"a bare line break", "a.csv", "input,expected\nfirst half\nsecond half,a",
			"a.csv:2: this row has only 1 of the 2 cells", nil},
		{"split JSON", "a.csv", "input,expected,note\nq,{\"a\":1,\"b\":2}",
			"a.csv:2: a separator splits a cell that holds JSON: put the cell in double quotes", nil},
		{"an open quote", "a.csv", "input,expected\n\"q1,a1\nq2,a2", "a.csv:2: a quote is never closed", nil},
		{"a quote closed a row later", "a.csv", "input,expected\n\"q1,a1\n\"q2\",a2",
			"a.csv:2: text follows a closing quote", nil},
		{"the same in TSV", "a.tsv", "input\texpected\n\"q1\ta1\n\"q2\"\ta2",
			"a.tsv:2: text follows a closing quote", nil},
		{"a blank input", "a.csv", "input,expected\n,a", "a.csv:2: this case has no input", nil},
		{"an unknown expected column", "a.csv", "input,expected\nq,a",
			`a.csv: no case has "gold": the columns are "input", "expected"`, labtest.Fields("", "gold")},
		{"an unknown tag", "a.csv", "input,expected\nq,a", `a.csv: no case has "topic"`, labtest.TagFields("topic")},
		{"an unknown input column", "a.csv", "input,expected\nq,a", `a.csv:1: there is no column "text"`,
			labtest.Fields("text", "")},
		{"Within on a table", "a.csv", "input,expected\nq,a",
			`needs a file that is one JSON or YAML object`, labtest.Within("x")},
		{"a title with no header", "a.csv", "Title\nq,a\nr,b", "a.csv:1: this row has no column 2",
			labtest.Fields("1", "2")},
		{"a line cut short", "a.jsonl", "{\"input\":\"q\"}\n{\"input\":\"q\"\n{\"input\":\"q\"}",
			"a.jsonl:2: invalid JSON: the value that starts here is not complete", nil},
		{"a file cut short", "a.jsonl", "{\"input\":\"q\"}\r\n\r\n{\"input\":\"q",
			"a.jsonl:3: invalid JSON: the file ends inside a value", nil},
		{"a repeated key", "a.jsonl", "{\"input\":\"q\"}\n{\"input\":\"q\",\"input\":\"r\"}",
			`a.jsonl:2: the column or key "input" appears twice`, nil},
		{"half a surrogate pair", "a.jsonl", "{\"input\":\"q\"}\n{\"input\":\"\\ud83d\"}",
			"a.jsonl:2: invalid JSON: invalid surrogate pair", nil},
		{"a misspelled input", "a.jsonl", "{\"input\":\"q\"}\n{\"imput\":\"r\"}",
			`a.jsonl:2: found no input among "imput"`, nil},
		{"a null row", "a.jsonl", "{\"input\":\"q\"}\nnull", "a.jsonl:2: this case has no input", nil},
		{"the answer inside the input", "a.jsonl", `{"vars":{"q":"q","a":"a"}}`,
			`the input includes the expected output in "vars"`, labtest.Fields("vars", "vars.a")},
		{"a list for a tag", "a.jsonl", `{"input":"q","topic":["a"]}`,
			`a.jsonl:1: the tag "topic" is a list`, labtest.TagFields("topic")},
		{"a trailing comma", "a.json", "[\n{\"input\":\"q\"},\n]",
			"a.json:2: invalid JSON: remove the extra comma", nil},
		{"two lists in a row", "a.json", "[{\"input\":\"q\"}]\n[{\"input\":\"r\"}]",
			"a.json:2: text follows the end of the list", nil},
		{"two lists of cases", "a.json", `{"train":[{"input":"q"}],"test":[{"input":"r"}]}`,
			`several lists could be the cases, "train", "test": choose one with labtest.Within`, nil},
		{"a table by columns", "a.json", `{"input":["q","r"],"target":["a","b"]}`,
			"want a list with one object a case", nil},
		{"a misspelled Within", "a.json", `{"cases":[{"input":"q"}]}`, `there is no list at "case"`,
			labtest.Within("case")},
		{"a repeated YAML key", "a.yaml", "- input: q\n  expected: a\n  input: r",
			`a.yaml:3: the key "input" appears twice`, nil},
		{"a bare colon", "a.yaml", "- input: q\n- input: Note: this", "a.yaml:2: invalid YAML", nil},
		{"a template", "a.yaml", "- input: {{name}}", "a.yaml:1: a key is a list or an object", nil},
	} {
		_, err := readDatasetText[string, string](c.file, c.text, c.option)
		assert.ErrorContains(t, err, c.want, c.name)
	}
	_, err := labtest.ReadDataset[string, string](filepath.Join(t.TempDir(), "absent.csv"))
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestLoadLimits(t *testing.T) {
	nest := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	laughs := "a0: &a0 [lol]\n"
	for i := 1; i < 40; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	for _, name := range []string{"a.json", "a.yaml"} {
		_, err := readDatasetText[string, string](name, `{"cases":[{"input":`+nest(100)+`}]}`)
		assert.NoError(t, err, name)
		for _, depth := range []int{104, 500_000} {
			_, err = readDatasetText[string, string](name, `[{"input":`+nest(depth)+`}]`)
			assert.ErrorContains(t, err, "nested deeper than the limit of 100 levels", name)
		}
	}
	for name, c := range map[string]struct{ file, text, want string }{
		"aliases that multiply": {
			"a.yaml", laughs + "cases: [{input: *a39}]", "aliases expand to more than the limit",
		},
		"an alias in itself": {
			"a.yaml", "- &loop {input: [*loop]}", `a.yaml:1: the alias "loop" is inside the value that it names`,
		},
		"many YAML values": {
			"a.yaml",
			"[" + strings.Repeat("1,", 1e6) + "1]",
			"more than the limit of 1000000 lines, items and commas",
		},
		"many JSON values": {
			"a.json",
			`[{"input":[` + strings.Repeat("1,", 1e6) + "1]}]",
			"a.json:1: more than the limit of 1000000 values in one case",
		},
		"many columns": {
			"a.csv", "input,expected\n" + strings.Repeat(",", 1e6), "a.csv:2: more than the limit of 10000 columns",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readDatasetText[string, string](c.file, c.text)
			assert.ErrorContains(t, err, c.want)
		})
	}

	large := filepath.Join(t.TempDir(), "large.yaml")
	require.NoError(t, os.WriteFile(large, nil, 0o644))
	require.NoError(t, os.Truncate(large, 16<<20+1))
	_, err := labtest.ReadDataset[string, string](large)
	assert.ErrorContains(t, err, "larger than the limit of 16 MiB")
}

func TestLoadedCasesKnowTheirLineAndMissingAnswer(t *testing.T) {
	for name, text := range map[string]string{
		"a.csv":   "input,expected\nq,a\nr, \n",
		"a.jsonl": `{"input":"q","expected":"a"}` + "\n\n" + `{"input":"r","expected":null}`,
		"a.json":  "[\n" + `{"input":"q","expected":"a"},` + "\n" + `{"input":"r","expected":[]}]`,
		"a.yaml":  "- input: q\n  expected: a\n- input: r\n",
	} {
		cases, err := readDatasetText[string, string](name, text)
		require.NoError(t, err)
		uncalled := func(context.Context, string) (string, error) { t.Error("the agent was called"); return "", nil }
		_, err = labtest.Evaluate(t.Context(), uncalled, cases, score.Exact())
		assert.ErrorContains(t, err, name+":3")
		assert.ErrorContains(t, err, "expected")

		report, err := labtest.Evaluate(t.Context(), loadEcho, cases, score.Regexp("^[qr]$"))
		require.NoError(t, err)
		assert.Equal(t, 1.0, report.Mean, "a scorer that needs no answer accepts the case")
	}
}

func TestLoadedTwinRowsGetDistinctStableNames(t *testing.T) {
	names := func(rows string) map[any]string {
		cases, err := readDatasetText[string, string]("a.csv", "input,expected\n"+rows)
		require.NoError(t, err)
		report, err := labtest.Evaluate(t.Context(), loadEcho, cases, nil)
		require.NoError(t, err)
		return map[any]string{report.Cases[0].Expected: report.Cases[0].Name,
			report.Cases[1].Expected: report.Cases[1].Name}
	}
	first := names("q,a\nq,b")
	assert.NotEqual(t, first["a"], first["b"])
	assert.Equal(t, first, names("q,b\nq,a"))
}

// loadLog stands in for a test, and keeps what Load says to it.
type loadLog struct {
	testing.TB
	logged, fatal string
}

func (l *loadLog) Logf(format string, args ...any) { l.logged += fmt.Sprintf(format, args...) }
func (l *loadLog) Fatal(args ...any)               { l.fatal += fmt.Sprint(args...) }

func TestLoadReportsTitlesAndFaults(t *testing.T) {
	files := labtest.FromFS(fstest.MapFS{"a.csv": {Data: []byte("Title\n\ninput,expected\nq,a\n")}})
	log := &loadLog{TB: t}
	assert.Len(t, labtest.Load(log, "a.csv", files), 1)
	assert.Equal(t, "labtest notes: a.csv: lines [1] are titles or headers, not cases", log.logged)
	assert.Empty(t, log.fatal)
	labtest.Load(log, "b.csv", files)
	assert.Contains(t, log.fatal, "b.csv: cannot read the dataset")
}
