package page

import (
	"fmt"
	"io"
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
func (t *table) write(w io.Writer, made func(*outline.Row) *row) error {
	head, err := json.Marshal(t, embedded)
	if err != nil {
		return err
	}
	const start = `<script type="application/json" data-cases="%s">%s,"rows":[`
	if _, err := fmt.Fprintf(w, start, t.id, head[:len(head)-1]); err != nil {
		return err
	}
	separator := "\n"
	for i := range t.rows {
		if _, err := io.WriteString(w, separator); err != nil {
			return err
		}
		if err := json.MarshalWrite(w, made(&t.rows[i]), embedded); err != nil {
			return err
		}
		separator = ",\n"
	}
	_, err = io.WriteString(w, "\n]}</script>\n")
	return err
}
