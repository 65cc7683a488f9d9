package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/labels"
	"github.com/golabtest/go-labtest/internal/testkit"
)

// In this test, each case waits for a file of its name.
const waitingTest = `package user

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/labtest"
)

func TestSlow(t *testing.T) {
	agent := func(ctx context.Context, name string) (string, error) {
		for _, err := os.Stat(name); err != nil && ctx.Err() == nil; _, err = os.Stat(name) {
			time.Sleep(10 * time.Millisecond)
		}
		return "yes", nil
	}
	var cases labtest.Cases
	for _, name := range []string{"one", "two", "three"} {
		cases = append(cases, labtest.Case[string, string]{Name: name, Input: name, Expected: "yes"})
	}
	labtest.Eval(t, agent, cases, nil)
}
`

func TestARunIsFollowedFromItsStartToItsVerdict(t *testing.T) {
	v := startViewer(t, testkit.NewModule(t, map[string]string{"slow_test.go": waitingTest, "one": ""}))
	p := v.open("")
	assert.Contains(t, p.text("main"), "No run is saved here yet")
	run := v.Command(labreport(t), "run", ".")
	require.NoError(t, run.Start())
	t.Cleanup(func() {
		v.Write("two", "")
		v.Write("three", "")
		assert.NoError(t, run.Wait())
	})

	p.shows(".saved", "1 of 3 trials")
	p.follow(".saved a", "/run")
	assert.Equal(t, "RUNNING", p.text("h1"))
	assert.Empty(t, p.texts(".to-review"))
	v.Write("two", "")
	p.shows(pager, "of 2")
	assert.Contains(t, p.text(".gate"), "2 of 3 trials")
	p.looks("live")

	p.click(".row")
	v.Write("three", "")
	p.shows(".chrome", "Paused")
	assert.Contains(t, p.text(".opened"), "yes")
	p.press(kb.Escape)
	p.shows("h1", "PASS")
	p.shows(pager, "of 3")
}

func TestTwoSavedRunsAreCompared(t *testing.T) {
	v := startViewer(t, shopModule(t))
	plan := record.Plan{Name: "TestSupportBot", Agent: "bot", Rules: []string{"score >= 0.85"}}
	before := sample.Report(sample.Concluded(sample.Shop(t, plan, 2, 0.05, 350)))
	before.Started = before.Started.AddDate(0, 0, -2)
	after := sample.Report(slices.Concat(sample.FailedGate(t), sample.Comparison(t), sample.Refunds(t)))
	v.save("20261101T140500.000000Z-kq3vd7xa", before)
	v.Write("results/20261102T090000.000000Z-m2hhrw5c/report.json", `{"schema": 1, "verdict": "pa`)
	v.save("20261103T140500.000000Z-zt6bn4pe", after)

	p := v.open("")
	p.shows(".saved", "PASS")
	p.shows(".saved", "FAIL")
	assert.Equal(t, []string{"FAIL", "DAMAGED", "PASS"}, p.texts(".saved .badge"))
	p.click(".saved tr:first-child input")
	p.click(".saved tr:last-child input")
	p.looks("list")
	p.follow(".picked button", "/diff")

	changes := sample.Diff(before, after).Runs[0].Changes
	assert.Equal(t, "FAIL", p.text("h1"))
	p.click("[data-filter=regressed]")
	assert.ElementsMatch(t, changes.Broken, p.names())
	p.click(".row")
	assert.Equal(t, []string{"Old", "PASS", "New", "WRONG"}, p.texts(".side .head b, .side .badge"))
	assert.Len(t, p.texts(".timeline"), 2)
	p.looks("compared")
}

func (v *viewer) labels() []labels.Label {
	f, err := labels.Read(filepath.Join(v.Dir, "bot", "testdata", "labels.jsonl"))
	require.NoError(v.t, err)
	return f.Labels
}

func reviewShop(t *testing.T) (*viewer, *tab) {
	v, p := viewRuns(t, sample.FailedGate(t))
	p.follow(".to-review", "/review")
	p.shows(".told", "80 outputs left")
	return v, p
}

// label gives the output on show its true label, and moves on.
func (p *tab) label() {
	p.t.Helper()
	texts := p.texts(".offered > .sides pre, .offered > .field pre")
	p.press(map[bool]string{true: "r", false: "w"}[texts[1] == texts[2]])
	p.shows(".told", "Saved.")
	p.press(kb.Enter)
	p.shows(".told", "left in the queue")
}

func TestLabellingWithTheKeyboard(t *testing.T) {
	v, p := reviewShop(t)
	first := p.text(".offered .head b")
	assert.NotRegexp(t, `(?i)agrees|passed|failed|contradicts`, p.text(".sitting"), "the grade is hidden")
	p.press("w")
	p.shows(".told", "Saved. The grader")
	p.shortcut("n")
	p.press("too curt" + kb.Enter)
	p.press(kb.Enter)
	p.shows(".told", "79 outputs left")
	require.Len(t, v.labels(), 1)
	saved := v.labels()[0]
	assert.Equal(t, []any{first, false, "too curt", true}, []any{saved.Case, saved.Right, saved.Note, saved.Queue})

	p.press("u")
	p.shows(".told", "80 outputs left")
	assert.Equal(t, first, p.text(".offered .head b"))
	assert.Empty(t, v.labels())
	p.press("s")
	p.until(`document.querySelector(".offered .head b").innerText != %q`, first)
	p.do(chromedp.Reload())
	p.shows(".offered .head b", first)

	width := func() float64 {
		return eval[float64](p, `parseFloat(document.querySelector(".band:not(.first)").style.width)`)
	}
	for range labels.Fewest {
		require.Empty(t, p.texts(".band"), "too few labels give no score")
		p.label()
	}
	assert.Contains(t, p.text(".sentence"), "from 20 labels")
	wide := width()
	for range 20 {
		p.label()
	}
	assert.Less(t, width(), wide*0.75)
	p.press("w")
	p.shows(".told", "Saved.")
	p.looks("review")
}

func TestTwoTabsLabelTheSameOutput(t *testing.T) {
	v, first := reviewShop(t)
	first.shortcut("n")
	first.press("fine" + kb.Enter)
	second := v.open("review?id=a/report.json&section=TestSupportBot")
	second.shows(".told", "80 outputs left")
	eval[bool](first, `document.querySelector("[data-key=r]").click(), true`)
	first.shows(".told", "Saved.")

	second.shortcut("n")
	second.press("rude" + kb.Enter + "w")
	second.shows(".told", "Not saved: another tab")
	assert.True(t, v.labels()[0].Right)
	second.press("w")
	second.shows(".told", "Saved.")
	assert.Equal(t, []any{false, "fine; rude"}, []any{v.labels()[0].Right, v.labels()[0].Note})
}

func TestAKillLosesNoLabelThatWasShownAsSaved(t *testing.T) {
	v, p := reviewShop(t)
	// The script labels as fast as the server answers, so that the kill falls anywhere.
	eval[bool](p, `window.shown = [], new MutationObserver(() => {
		const told = document.querySelector(".told").innerText;
		if (told.startsWith("Saved.")) shown.push(document.querySelector(".offered .head b").innerText);
		const key = told.startsWith("Saved.") ? "s" : told.includes("left in the queue") ? "r" : "";
		if (window.labelling) setTimeout(() => document.querySelector("[data-key='" + key + "']")?.click());
	}).observe(document.querySelector(".told"), { childList: true }), true`)
	for round := 1; round <= 3; round++ {
		eval[bool](p, `window.labelling = true, document.querySelector("[data-key=s]").click(), true`)
		p.until("new Set(shown).size >= %d", 4*round)
		v.kill()
		p.shows(".told", "The viewer does not answer")
		var kept []string
		for _, l := range v.labels() {
			kept = append(kept, l.Case)
		}
		assert.Subset(t, kept, eval[[]string](p, "shown"))
		v = v.again()
	}
	eval[bool](p, "window.labelling = false")
	p.do(chromedp.Reload())
	p.shows(".told", fmt.Sprint(sample.ShopCases-len(v.labels()), " outputs left"))
	for _, complaint := range p.heard() {
		assert.Contains(t, complaint, "net::ERR_")
	}
}

func TestAnOutputBecomesACase(t *testing.T) {
	v, p := viewRuns(t, sample.Refunds(t))
	p.move(`location.hash = "TestRefunds?case=refund-kettle"`)
	p.click(".new-case summary")
	eval[bool](p, `document.querySelector(".new-case textarea").select(), true`)
	p.press("Order A-4471 is refunded, jk/")
	p.click(".new-case .primary")
	p.shows(".new-case", "Added to bot/testdata/TestRefunds-cases.jsonl")
	data, err := os.ReadFile(filepath.Join(v.Dir, "bot", "testdata", "TestRefunds-cases.jsonl"))
	require.NoError(t, err)
	assert.JSONEq(t, `{"name": "refund-kettle-corrected", "expected": "Order A-4471 is refunded, jk/",
		"input": "My kettle arrived broken. Can I have my money back?"}`, string(data))
	p.looks("new-case")

	p.click(".new-case .primary")
	p.shows(".new-case .warning", "choose another name")
	assert.Contains(t, strings.Join(p.heard(), ""), "409")
}
