package labtest_test

import (
	"encoding/json"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
)

type loadedOrder struct {
	Question string
	Code     string    `json:"order_code"`
	Items    []string  `json:"items"`
	Placed   time.Time `json:"placed"`
}

type loadedRefund struct {
	Amount   float64 `json:"amount"`
	Approved bool    `json:"approved"`
	Days     *int    `json:"days"`
}

func TestLoadAsFromObjectsAndColumns(t *testing.T) {
	want := labtest.Dataset[loadedOrder, loadedRefund]{{
		Name:     "r1",
		Input:    loadedOrder{"True", "007", []string{"kettle", "1.50"}, time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)},
		Expected: loadedRefund{19.5, true, new(3)},
	}}
	for _, file := range [][2]string{
		{"a.csv", "id,Question,Order Code,items,placed,amount,approved,days\n" + `r1,True,007,` +
			`"[""kettle"",1.50]",2026-03-01T09:00:00Z,19.50,TRUE,3.0`},
		{"a.tsv", "id\tinput\texpected\nr1\t" + `{"question":"True","order_code":"007",` +
			`"items":["kettle","1.50"],"placed":"2026-03-01T09:00:00Z"}` + "\t" + `{"amount":19.5,` +
			`"approved":true,"days":3}`},
		{"a.jsonl", `{"id":"r1","question":"True","order_code":"007","items":["kettle",1.50],` +
			`"placed":"2026-03-01T09:00:00Z","answer":{"amount":"19.5","approved":true,"days":3,"why":"late"}}`},
		{"a.yaml", "- id: r1\n  question: {question: True, order_code: 007, items: [kettle, 1.50], " +
			"placed: 2026-03-01T09:00:00Z}\n  expected: {amount: 19.5, approved: yes, days: 3}"},
	} {
		assertLoads(t, want, file[0], file[1])
	}
}

func TestLoadAsOtherTypes(t *testing.T) {
	assertLoads(t, labtest.Dataset[netip.Addr,
		int]{{Input: netip.MustParseAddr("192.0.2.1"), Expected: 7, Accepted: []int{8}}},
		"a.yaml", "- {input: 192.0.2.1, expected: [007, 8]}")
	assertLoads(t, labtest.Dataset[time.Duration,
		[]string]{{Input: 90 * time.Second, Expected: []string{"a", "b"}, Accepted: [][]string{{"b", "a"}}}},
		"a.jsonl", `{"input":"1m30s","expected":["a","b"],"accepted_outputs":[["b","a"]]}`)
	assertLoads(t, labtest.Dataset[json.RawMessage,
		map[int]bool]{{Input: json.RawMessage(`{"a":1}`), Expected: map[int]bool{4: true}}},
		"a.tsv", "input\texpected\n"+`{"a":1}`+"\t"+`{"4":true}`)

	untyped, err := readDatasetText[any, any]("a.jsonl", `{"input":[1.5,9007199254740993],"expected":[1,2]}`)
	require.NoError(t, err)
	assert.Equal(t, []any{1.5, json.Number("9007199254740993")}, untyped[0].Input)
	assert.Equal(t, []any{1.0, 2.0}, untyped[0].Expected)
}

func TestLoadAsRefusesWhatDoesNotFit(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"a decimal comma": {
			"question,amount\nq,\"1,5\"",
			`a.csv:2: expected output.amount: cannot read "1,5" ` +
				`as float64: want a number such as 1234.5`,
		},
		"NaN":               {"question,amount\nq,NaN", `cannot read "NaN" as float64`},
		"a thousands point": {"question,days\nq,1.000", `expected output.days: cannot read "1.000" as int`},
		"no boolean":        {"question,approved\nq,maybe", "want true or false"},
		"no list":           {"question,items\nq,kettle", `input.items: cannot read "kettle" as []string: want a list`},
		"an ambiguous date": {
			"question,placed\nq,01/02/2026", `input.placed: cannot read "01/02/2026" as time.Time`,
		},
		"no object": {"question,expected\nq,19.5", "want an object"},
		"a misspelled key": {
			"question,expected\nq,{\"amuont\":1}", `no field for "amuont", and nothing fills its field "amount"`,
		},
		"no input column": {"text,amount\nq,1", "after a field of labtest_test.loadedOrder"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readDatasetText[loadedOrder, loadedRefund]("a.csv", c.text)
			assert.ErrorContains(t, err, c.want)
		})
	}
	_, err := readDatasetText[struct{ Question, Answer string }, string]("a.csv", "question,answer\nq,a")
	assert.ErrorContains(t, err, `a.csv:1: the input includes the expected output in "answer"`)
}
