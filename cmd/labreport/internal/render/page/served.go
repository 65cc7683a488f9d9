package page

import (
	"bufio"
	"context"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/internal/values/deep"
)

// A served page holds only enough of each case to filter and sort by. Its script
// asks the server for the rest, naming a table by its section's id, and a case
// as the page shows it.

// WriteBody writes the page for a [ServedFrame], without the text of its cases.
func (p *Page) WriteBody(w *bufio.Writer) error { return p.write(w, (*table).brief) }

// table returns the table of a section, which is empty if there is none.
func (p *Page) table(id string) *table {
	if i := slices.IndexFunc(p.tables, func(t *table) bool { return t.id == id }); i >= 0 {
		return p.tables[i]
	}
	return &table{}
}

// FilledRows is some rows whole, with what is known of their files, for JSON.
type FilledRows struct {
	Rows  []*row       `json:"rows"`
	Media []mediaEntry `json:"media"`
}

// Rows returns the named cases of a section.
func (p *Page) Rows(section string, names []string) *FilledRows {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	t := *p.table(section)
	t.rows = nil
	for _, r := range p.table(section).rows {
		if wanted[line(r.Name)] {
			t.rows = append(t.rows, r)
		}
	}
	return p.fill(&t)
}

// OneTrial returns one of a run's Cases as a row of its own. Unless it is graded,
// it holds only what the agent was given and did, and nothing of the scorer's.
func (p *Page) OneTrial(run *record.Run, i int, graded bool) *FilledRows {
	rows := []outline.Row{{Name: run.Cases[i].Name, Sides: []outline.Side{{Calls: []int{i}}}}}
	filled := p.fill(newTable("", []*record.Run{run}, rows))
	r := filled.Rows[0]
	r.Flags, r.Scores = nil, nil
	if t := r.Trials[0]; !graded {
		r.Trials[0] = trial{Trial: t.Trial, Actual: t.Actual, Clipped: t.Clipped, Steps: t.Steps, Media: t.Media}
	}
	return filled
}

func (p *Page) fill(t *table) *FilledRows {
	filled, budget, files := &FilledRows{}, newTextBudget(t), p.newMedia()
	for i := range t.rows {
		filled.Rows = append(filled.Rows, t.row(&t.rows[i], budget, files))
	}
	for _, f := range files.held {
		filled.Media = append(filled.Media, describe(f))
	}
	return filled
}

// Search returns the names of a section's cases that hold every word, in any
// letter case. It reads the same texts as searchText in rows.js, unshortened.
func (p *Page) Search(ctx context.Context, section string, words []string) (names []string) {
	t := p.table(section)
	var text strings.Builder
	for _, r := range t.rows {
		if ctx.Err() != nil {
			return nil
		}
		text.Reset()
		text.WriteString(r.Name)
		for agent, side := range r.Sides {
			for _, i := range side.Calls {
				c := t.runs[agent].Case(i)
				text.WriteString("\n" + strings.Join(pairs(c.Tags), "\n"))
				deep.EachString(c.Detail, func(field string) { text.WriteString("\n" + field) })
			}
		}
		all := strings.ToLower(safetext.Block(text.String()))
		lacks := func(word string) bool { return !strings.Contains(all, strings.ToLower(word)) }
		if !slices.ContainsFunc(words, lacks) {
			names = append(names, line(r.Name))
		}
	}
	return names
}

// Trial finds a trial of a case: its run, and its place in the run's Cases. That is
// -1 if there is no such trial.
func (p *Page) Trial(section, name string, agent, trial int) (*record.Run, int) {
	run := p.Run(section, agent)
	if run == nil {
		return nil, -1
	}
	return run, slices.IndexFunc(run.Cases, func(o record.Outcome) bool {
		return o.Trial == trial && line(o.Name) == name
	})
}

// Run returns the run of one of a section's agents, or nil.
func (p *Page) Run(section string, agent int) *record.Run {
	if runs := p.table(section).runs; agent >= 0 && agent < len(runs) {
		return runs[agent]
	}
	return nil
}

// File returns a file that the cases hold, or nil, and its media type if it is
// an image.
func (p *Page) File(sha256 string) (data []byte, imageType string) {
	f := p.newMedia().stored[sha256]
	if f == nil {
		return nil, ""
	}
	if e := describe(f); e.Image {
		return f.Data, e.Type
	}
	return f.Data, ""
}
