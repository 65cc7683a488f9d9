package page

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/outline"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/scenario"
)

type reportView struct {
	Banner   Banner
	HasCases bool
	Problems problems
	Repeats  [][]string
	Sections []*sectionView
	Notices  []record.Notice
}

type sectionView struct {
	*outline.Section
	ID         string
	Tone, Word string
	Open       bool
	Members    []*runView
	Agent      string // unless it is a comparison
	Package    string
	Tags       []string
	Labels     []string
	Caveats    []outline.Caveat
	Remarks    []string
	Gates      []gateView
	Agents     *agentTable
	Outcomes   []tree
	Bars       []*histogram
	Forests    []*forest
	HasCases   bool
	Kept       string // says so if the report lacks some trials
	Rerun      string
}

type runView struct {
	*record.Run
	Tone, Word string
	Why        string    // the verdict's note, or how far the run is
	Progress   *progress // of a run that is under way
	Label      string    // the agent, in a comparison
	Note       string    // the verdict's, unless the gates say the same
	Labels     []string
	Score      string
	Figures    []figure
	Listed     []figure
	Shown      []file // images
	Others     []file
	More       int // files past maxFiles
}

// A progress is how many of its planned trials a run has made.
type progress struct{ Done, Planned int }

// Report writes a report as a page.
func Report(w io.Writer, r *record.Report) error { return OfReport(r).writeFile(w) }

// OfReport arranges a report.
func OfReport(r *record.Report) *Page { return arrange(r, BannerOf(r), nil) }

// BannerOf says how a report ended.
func BannerOf(r *record.Report) Banner {
	banner := Banner{tone(r.Verdict), outline.Word(r.Verdict), r.VerdictNote, outline.Provenance(r)}
	if r.Verdict == scenario.Pass {
		banner.Note = cmp.Or(r.VerdictNote, outline.Passed(r))
	}
	return banner
}

func arrange(r *record.Report, banner Banner, unfinished map[*record.Run]bool) *Page {
	view := &reportView{
		Banner: banner, Problems: newProblems(r.Problems), Repeats: outline.Repeats(r), Notices: r.Notices,
	}
	p := &Page{Title: banner.Word + " · labtest report", template: "report", view: view}
	var images album
	sections := outline.Sections(r)
	for i, id := range sectionIDs(sections, func(s *outline.Section) record.Identity { return s.Runs[0].Identity() }) {
		s, first := sections[i], sections[i].Runs[0]
		rows := s.Rows()
		v := &sectionView{
			Section: s, ID: id, Open: startsOpen(i, len(sections), s.Verdict()),
			Package: first.Package, Tags: pairs(first.Tags), Outcomes: outcomesOf(s, rows),
		}
		if len(s.Runs) == 1 {
			v.Agent = outline.Agent(first.Agent)
		}
		if slices.ContainsFunc(s.Runs, func(run *record.Run) bool { return unfinished[run] }) {
			v.addProgress()
		} else {
			v.addResults(rows, &images)
		}
		view.Sections = append(view.Sections, v)
		if len(rows) > 0 {
			v.HasCases, view.HasCases = true, true
			p.tables = append(p.tables, newTable(id, s.Runs, rows))
		}
	}
	return p
}

func (v *sectionView) addResults(rows []outline.Row, images *album) {
	s := v.Section
	v.Tone, v.Word, v.Rerun = tone(s.Verdict()), outline.Word(s.Verdict()), explain.Command(&s.Runs[0].Plan)
	for r, run := range s.Runs {
		member := newRunView(run, images)
		if len(s.Runs) == 1 {
			member.Figures = figuresOf(side{s, rows, r})
		} else {
			member.Label = run.Agent
			if run.Verdict == scenario.Pass || outline.Trails(run) {
				member.Note = "" // the table of agents says enough
			}
		}
		v.Members = append(v.Members, member)
		for _, g := range outline.Gates(run) {
			gate := newGateView(g, &run.Result)
			gate.Agent, gate.Culprits = member.Label, culpritsOf(g, side{s, rows, r})
			v.Gates = append(v.Gates, gate)
		}
		v.addCaveats(run)
		for _, remark := range outline.Remarks(run) {
			if member.Label != "" {
				remark = member.Label + ": " + remark
			}
			v.Remarks = append(v.Remarks, remark)
		}
		if made, kept := run.Metrics.Float("calls"), len(run.Cases); kept > 0 && made > float64(kept) {
			v.Kept = fmt.Sprintf(
				"The plots and the table show the %s that the report keeps, and the figures count all %s.",
				explain.Plural(kept, "trial"), explain.Metric("calls", made))
		}
	}
	slices.SortStableFunc(v.Gates, func(a, b gateView) int { return outline.ByVerdict(a.Verdict, b.Verdict) })

	if len(s.Runs) > 1 {
		v.Agents = newAgentTable(s, rows)
	}
	v.Forests = forests(s.Runs)
	v.Bars = slices.DeleteFunc([]*histogram{scoreHistogram(s.Runs), latencyHistogram(s.Runs)},
		func(h *histogram) bool { return h == nil })
}

// addCaveats names the agent of a caveat unless all agents share it.
func (v *sectionView) addCaveats(run *record.Run) {
	for _, c := range outline.Caveats(run) {
		lacks := func(other *record.Run) bool { return !slices.Contains(outline.Caveats(other), c) }
		if slices.ContainsFunc(v.Runs, lacks) {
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
	v := &runView{
		Run: run, Why: run.VerdictNote,
		Labels: outline.Labels(run), More: max(0, len(run.Files)-maxFiles),
	}
	v.Tone, v.Word = Badge(run)
	if !outline.GatesExplain(run) {
		v.Note = cmp.Or(run.VerdictNote, outline.Word(run.Verdict))
	}
	if score := run.Metrics.Float("score"); drawable(score) {
		v.Score = explain.Metric("score", score)
	}
	for _, name := range slices.Sorted(maps.Keys(run.Metrics)) {
		v.Listed = append(v.Listed, metricFigure(run, name, name))
	}
	v.Shown, v.Others = images.files(run)
	return v
}
