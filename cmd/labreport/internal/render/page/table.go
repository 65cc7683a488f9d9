package page

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
)

// table is the data behind one table of cases, as table.js reads it.
type table struct {
	Agents    []string `json:"agents"`
	Reference *int     `json:"reference,omitzero"` // the agent whose output the others' are compared with
	Scored    bool     `json:"scored,omitzero"`
	Diff      bool     `json:"diff,omitzero"` // the agents are an old and a new run
	// Rerun is a command, split where the name of the case goes.
	Rerun []string `json:"rerun,omitempty"`

	id   string
	runs []*record.Run
	rows []outline.Row
}

func newTable(id string, runs []*record.Run, rows []outline.Row) *table {
	const placeholder = "PlaceholderForTheNameOfACase"
	t := &table{id: id, runs: runs, rows: rows, Scored: runs[0].Kind.Scored()}
	t.Rerun = strings.Split(explain.Rerun(t.plan(), &record.Outcome{Name: placeholder}), placeholder)
	for _, run := range runs {
		t.Agents = append(t.Agents, line(run.Agent))
	}
	if len(runs) > 1 {
		t.Reference = new(0)
	}
	return t
}

// plan returns the plan whose command reruns a case: the newest, in a diff.
func (t *table) plan() *record.Plan { return &t.runs[len(t.runs)-1].Plan }

// Escaping < is what keeps a text from closing its script element.
var embedded = json.JoinOptions(record.JSON, jsontext.EscapeForHTML(true))

// write writes the table as a script element, a row to a line.
func (t *table) write(w *bufio.Writer, made func(*table, *outline.Row) *row) error {
	head, err := json.Marshal(t, embedded)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, `<script type="application/json" data-cases="%s">%s,"rows":[`, t.id, head[:len(head)-1])
	for i, separator := 0, "\n"; err == nil && i < len(t.rows); i, separator = i+1, ",\n" {
		fmt.Fprint(w, separator)
		err = json.MarshalWrite(w, made(t, &t.rows[i]), embedded)
	}
	fmt.Fprintln(w, "\n]}</script>")
	return err
}
