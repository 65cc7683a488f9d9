// Package explain puts a run into words: the verdict and its reason first, a
// few cases that explain it, and the next command to type. go test and
// labreport show the same account. All text that it returns is safe to print.
package explain

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/scenario"
)

// Aside starts a line that labtest logs only for information, so that labreport
// does not take it for the reason of a failure.
const Aside = "labtest notes: "

// Options shapes an account.
type Options struct {
	// Cases is how many of the worst cases to show, at most.
	Cases int
	// Width is the number of columns to which a case's text is cut. If it is 0, the
	// text keeps its lines, and is cut only where it is longer than a screen.
	Width int
	// All asks for every gate, remark and failing case, with nothing cut.
	All bool
	// Paint colours a word by the verdict that it stands for. It may be nil.
	Paint func(v scenario.Verdict, text string) string
}

// Columns returns the width of a terminal that cannot be asked, as in a test.
func Columns() int {
	if n, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && n > 0 {
		return n
	}
	return 100
}

// Label returns a verdict in capitals.
func (o Options) Label(v scenario.Verdict) string {
	v = v.And(scenario.Pass)
	text := strings.ToUpper(string(v))
	if o.Paint != nil {
		return o.Paint(v, text)
	}
	return text
}

// An Account is what there is to say of one call of labtest.
type Account struct {
	Verdict  scenario.Verdict
	Advisory bool     // no run of the call counts
	Reason   string   // one line
	Details  []string // further lines, of which a plain pass has none
}

// Label returns the account's verdict in capitals.
func (a Account) Label(o Options) string {
	if a.Advisory {
		return o.Label(a.Verdict) + " (advisory)"
	}
	return o.Label(a.Verdict)
}

func (a Account) headline(o Options) string { return strings.TrimSpace(a.Label(o) + " " + a.Reason) }

// String returns the account as a test logs it.
func (a Account) String() string {
	return strings.Join(append([]string{a.headline(Options{})}, a.Details...), "\n")
}

// Of returns the account of one run, or of the runs of one comparison.
func Of(runs []*record.Run, o Options) Account {
	if len(runs) > 1 {
		return ofComparison(runs, o)
	}
	r, a := runs[0], verdictOf(runs[0])
	if o.All || !Quiet(r) {
		a.Details = details(r, o)
	} else {
		a.addBrief(r)
	}
	if r.Kind == record.SideBySide {
		a.Details = append(a.Details, paragraph(SideBySide(runs, o))...)
	}
	return a
}

// verdictOf returns the account of a run, with only its verdict's note as the reason.
func verdictOf(r *record.Run) Account {
	a := Account{Verdict: r.Verdict, Advisory: r.Advisory, Reason: safetext.Line(r.VerdictNote)}
	if len(r.Agents) > 1 {
		a.Reason = safetext.Line(r.Agent) + ": " + a.Reason
	}
	return a
}

// Quiet reports whether a run needs no more than a line: it passed, or was not
// judged on purpose.
func Quiet(r *record.Run) bool { return r.Verdict == scenario.Pass || r.Excused && !r.Regraded }

// addBrief puts what must be known even of a pass on the account's first line.
func (a *Account) addBrief(r *record.Run) {
	phrases, summary := []string{a.Reason}, safetext.Block(r.Summary)
	switch {
	case r.Kind.Scored():
		phrases = slices.Concat(phrases, Corrected(r), Limits(r))
	case !strings.Contains(summary, "\n"): // with no score, the summary is the result
		phrases = append(phrases, summary)
	case r.Kind != record.Scenario:
		a.Details = strings.Split(summary, "\n")
	}
	if len(r.Flaky) > 0 {
		phrases = append(phrases, Plural(len(r.Flaky), "flaky case"))
	}
	a.Reason = joinPhrases(append(phrases, Circumstances(r)...))
}

func joinPhrases(phrases []string) string {
	return strings.Join(slices.DeleteFunc(phrases, func(s string) bool { return s == "" }), "; ")
}

// Headline returns a run's verdict and its reason, on one line.
func Headline(r *record.Run, o Options) string { return verdictOf(r).headline(o) }

var comparisonStart = regexp.MustCompile(`^(PASS|FAIL|INCONCLUSIVE)( \(advisory\))? [\d,]+ agents on `)

// StartsAccount reports whether a logged line is the first of a run's account.
func StartsAccount(line string, r *record.Run) bool {
	return strings.HasPrefix(line, Headline(r, Options{})) || len(r.Agents) > 1 && comparisonStart.MatchString(line)
}

// Run returns the account of a run with its details, even if it passed, in lines
// with no final newline. The first is the [Headline].
func Run(r *record.Run, o Options) string {
	return strings.Join(append([]string{Headline(r, o)}, details(r, o)...), "\n")
}

func details(r *record.Run, o Options) (lines []string) {
	if r.Summary != "" {
		lines = strings.Split(safetext.Block(r.Summary), "\n")
	}
	lines = append(lines, otherGates(r, o)...)
	lines = append(lines, Remarks(r)...)
	if r.Folder != "" {
		lines = append(lines, "results in "+safetext.Line(r.Folder))
	}
	if o.All || o.Width == 0 {
		lines = append(lines, listLines(few, List{"files", r.Files})...)
	}
	return append(lines, paragraph(Cases(r, o))...)
}

// otherGates returns the gates that the headline leaves out. Those that passed
// are news only in a regrade, whose headline has none.
func otherGates(r *record.Run, o Options) (lines []string) {
	if !r.Regraded && (r.Subset != "" || r.Shard != nil && r.Excused) {
		return nil // a part of the cases is not judged by them
	}
	passedToo := r.Regraded || o.All || o.Width == 0
	for _, g := range r.Gates {
		if !strings.Contains(r.VerdictNote, g.Note) && (g.Verdict != scenario.Pass || passedToo) {
			lines = append(lines, "also "+o.Label(g.Verdict)+" "+safetext.Line(g.Note))
		}
	}
	return lines
}

// paragraph returns the lines of a text after an empty one, or none for no text.
func paragraph(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split("\n"+text, "\n")
}

// Cases returns the accounts of a run's worst cases and the command that reruns
// the first, or "" if there are none.
func Cases(r *record.Run, o Options) string {
	const screenful = 12 // lines, after which no further case begins
	if o.All {
		o.Cases = len(r.Cases)
	}
	worst, all := Worst(r, o.Cases)
	if len(worst) == 0 {
		return ""
	}
	var lines []string
	shown, seen := 0, map[string]bool{}
	for _, i := range worst {
		problem := r.Case(i).Error
		if !o.All && (seen[problem] || o.Width > 0 && len(lines) >= screenful) {
			continue // the same error again tells nothing new
		}
		seen[problem] = problem != ""
		lines = append(lines, strings.Split(Case(r, i, o), "\n")...)
		shown++
	}
	if all > shown {
		lines = append(lines, "... and "+Count(all-shown)+" more")
	}
	if r.Name != "" {
		lines = append(lines, "rerun one: "+Rerun(&r.Plan, &r.Cases[worst[0]]))
	}
	return strings.Join(lines, "\n")
}

// cases returns how many cases a run's figures rest on.
func cases(r *record.Run) int {
	if n, ok := r.Number("cases"); ok {
		return int(n)
	}
	return len(r.Cases)
}
