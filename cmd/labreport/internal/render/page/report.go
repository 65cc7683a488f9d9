package page

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

type reportView struct {
	Banner   banner
	Problems problems
	Repeats  [][]string
	Sections []*sectionView
}

type sectionView struct {
	*outline.Section
	ID       string
	Open     bool
	Members  []*runView
	Agent    string // unless it is a comparison
	Package  string
	Tags     []string
	Labels   []string
	Caveats  []outline.Caveat
	Gates    []gateView
	Agents   *agentTable
	Outcomes []outcome
	Bars     []*histogram
	Forests  []*forest
	HasCases bool
	Kept     string // says so if the report lacks some calls
	Rerun    string
}

type runView struct {
	*record.Run
	Label   string // the agent, in a comparison
	Note    string // the verdict's, unless the gates say the same
	Labels  []string
	Score   string
	Figures []figure
	Listed  []figure
	Shown   []file // images
	Others  []file
	More    int // files past maxFiles
}

// Report writes a report as a page.
func Report(w io.Writer, r *record.Report) error {
	view := reportView{Problems: newProblems(r.Problems), Repeats: outline.Repeats(r), Banner: banner{
		Title: outline.Word(r.Verdict) + " · labtest report", Tone: tone(r.Verdict), Word: outline.Word(r.Verdict),
		Note: r.VerdictNote, Facts: outline.Provenance(r),
	}}
	if r.Verdict == scenario.Pass {
		view.Banner.Note = cmp.Or(r.VerdictNote, outline.Passed(r))
	}
	var tables []*table
	var images album
	sections := outline.Sections(r)
	for i, s := range sections {
		v := newSectionView(s, &images)
		v.ID, v.Open = sectionID(i), startsOpen(i, len(sections), s.Verdict())
		view.Sections = append(view.Sections, v)
		if rows := s.Rows(); len(rows) > 0 {
			v.HasCases, tables = true, append(tables, sectionTable(v.ID, s, rows))
		}
	}
	return write(w, "report", view, tables)
}

func sectionTable(id string, s *outline.Section, rows []outline.Row) *table {
	t := &table{id: id, runs: s.Runs, rows: rows, Scored: s.Runs[0].Kind.Scored()}
	for _, run := range s.Runs {
		t.Agents = append(t.Agents, line(run.Agent))
	}
	if len(s.Runs) > 1 {
		t.Reference = new(0)
	}
	return t
}

func newSectionView(s *outline.Section, images *album) *sectionView {
	first := s.Runs[0]
	v := &sectionView{Section: s, Package: first.Package, Tags: pairs(first.Tags), Rerun: explain.Command(&first.Plan)}
	for r, run := range s.Runs {
		member := newRunView(run, images)
		if len(s.Runs) > 1 {
			member.Label = run.Agent
			if run.Verdict == scenario.Pass {
				member.Note = "" // the table of agents says enough
			}
		}
		v.Members = append(v.Members, member)
		for _, g := range outline.Gates(run) {
			gate := newGateView(g, &run.Result)
			gate.Agent, gate.Culprits = member.Label, culpritsOf(g, run, r)
			v.Gates = append(v.Gates, gate)
		}
		v.addCaveats(run)
		if calls, kept := run.Metrics.Float("calls"), len(run.Cases); kept > 0 && calls > float64(kept) {
			v.Kept = fmt.Sprintf("The histograms and the table show the %s that the report keeps, and the figures count all %s.",
				explain.Plural(kept, "call"), explain.Number("calls", calls))
		}
	}
	slices.SortStableFunc(v.Gates, func(a, b gateView) int { return outline.ByVerdict(a.Verdict, b.Verdict) })

	if len(s.Runs) > 1 {
		v.Agents = newAgentTable(s)
	} else {
		v.Agent = outline.Agent(first.Agent)
	}
	v.Outcomes, v.Forests = outcomesOf(s.Runs), forests(s.Runs)
	v.Bars = slices.DeleteFunc([]*histogram{scoreHistogram(s.Runs), latencyHistogram(s.Runs)}, func(h *histogram) bool { return h == nil })
	return v
}

// addCaveats names the agent of a caveat unless all agents share it.
func (v *sectionView) addCaveats(run *record.Run) {
	for _, c := range outline.Caveats(run) {
		if slices.ContainsFunc(v.Runs, func(other *record.Run) bool { return !slices.Contains(outline.Caveats(other), c) }) {
			c.Note = run.Agent + ": " + c.Note
		}
		if !slices.Contains(v.Caveats, c) {
			v.Caveats = append(v.Caveats, c)
		}
		if !slices.Contains(v.Labels, c.Label) {
			v.Labels = append(v.Labels, c.Label)
		}
	}
}

func newRunView(run *record.Run, images *album) *runView {
	v := &runView{Run: run, Labels: outline.Labels(run), Figures: figuresOf(run), More: max(0, len(run.Files)-maxFiles)}
	if !outline.GatesExplain(run) {
		v.Note = cmp.Or(run.VerdictNote, outline.Word(run.Verdict))
	}
	if score := run.Metrics.Float("score"); drawable(score) {
		v.Score = outline.Metric("score", score)
	}
	for _, name := range slices.Sorted(maps.Keys(run.Metrics)) {
		v.Listed = append(v.Listed, metricFigure(run, name, name))
	}
	for _, f := range images.files(run) {
		if f.Image != "" {
			v.Shown = append(v.Shown, f)
		} else {
			v.Others = append(v.Others, f)
		}
	}
	return v
}
