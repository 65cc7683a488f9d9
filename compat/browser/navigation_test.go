package browser

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
)

// inBoth runs a test on the page as a file, and on the same page in the viewer.
func inBoth(t *testing.T, runs []*record.Run, test func(*testing.T, *tab)) {
	t.Run("file", func(t *testing.T) { test(t, openReport(t, runs)) })
	t.Run("viewer", func(t *testing.T) {
		_, p := viewRuns(t, runs)
		test(t, p)
	})
}

const openRow = ".row:has([aria-expanded=true])"

func (p *tab) searchBox() string {
	return eval[string](p, `document.querySelector(".tools input").value`)
}

func TestTheAddressHoldsTheView(t *testing.T) {
	inBoth(t, slices.Concat(sample.FailedGate(t), sample.Refunds(t)), func(t *testing.T, p *tab) {
		p.click("#TestRefunds input")
		p.press("kettle")
		p.click("#TestRefunds " + chip("wrong"))
		p.click("#TestRefunds .row")
		p.click(`[data-control="0-2"]`)
		require.Equal(t, "#TestRefunds?q=kettle&filter=wrong&case=refund-kettle&trial=2", p.hash())

		p.do(chromedp.Reload())
		p.settle()
		assert.Equal(t, "kettle", eval[string](p, `document.querySelector("#TestRefunds input").value`))
		assert.Equal(t, []string{"Wrong1", "Trial 2"}, p.texts("#TestRefunds [aria-pressed=true]"))
		assert.True(t, p.onScreen(openRow) && p.onScreen(".opened"))
	})
}

func TestBackAndForward(t *testing.T) {
	inBoth(t, sample.FailedGate(t), func(t *testing.T, p *tab) {
		state := func() string { return fmt.Sprint(p.searchBox(), p.text(pager), len(p.texts(".opened"))) }
		states := []string{state()}
		for _, act := range []func(){
			func() { p.click(".pager button:last-child") },
			func() { p.shortcut("/"); p.press("teapot") }, // six keys, and one step back
			func() { p.click(".row") },
			func() { p.click(chip("wrong")) },
		} {
			act()
			require.NotContains(t, states, state())
			states = append(states, state())
		}
		for _, want := range slices.Backward(states[:len(states)-1]) {
			p.move("history.back()")
			assert.Equal(t, want, state())
		}
		for _, want := range states[1:] {
			p.move("history.forward()")
			assert.Equal(t, want, state())
		}
	})
}

func TestARunIsNamedByItsName(t *testing.T) {
	run := func(name, pkg string, ordinal int) *record.Run {
		r := sample.Eval(t, record.Plan{Name: name, Ordinal: ordinal}, wrong)
		r.Package = pkg
		return r
	}
	runs := []*record.Run{
		run("TestA", "x/a", 0), run("TestA", "x/b", 0), run("TestB/why?_100%:é", "x/a", 0),
		run("TestC", "x/a", 1), run("TestC", "x/a", 1),
	}
	inBoth(t, runs, func(t *testing.T, p *tab) {
		for i, want := range []string{
			"#x/a.TestA", "#x/b.TestA", "#TestB/why%3F_100%25%3A%C3%A9", "#TestC+%232", "#TestC+%232,2",
		} {
			p.click(fmt.Sprintf("nav.card tr:nth-child(%d) a", i+1))
			assert.Equal(t, want, p.hash())
			p.move("location.hash += '?case=case-a'")
			assert.Equal(t, i, eval[int](p, `sections().findIndex(section => section.querySelector(".opened"))`))
		}
	})
}

func TestAnAddressThatLeadsNowhereSaysSo(t *testing.T) {
	inBoth(t, sample.Refunds(t), func(t *testing.T, p *tab) {
		for hash, want := range map[string]string{
			"TestRefunds?case=gone":                  `No case of this run is named "gone".`,
			"TestRefunds?case=refund-kettle&trial=9": `This case has no trial "9".`,
			"TestGone?case=refund-kettle":            `No run here is named "TestGone".`,
		} {
			p.move("location.hash = %q", hash)
			assert.Equal(t, want, p.text("[role=alert]"))
			assert.True(t, p.onScreen("[role=alert]:not([hidden])"), hash)
		}
		p.move(`location.hash = "TestRefunds?filter=errored&sort=%%&page=99&case=refund-kettle"`)
		assert.Empty(t, p.text("[role=alert]"))
		assert.Contains(t, p.text(openRow), "refund-kettle", "a filter does not hide the case that is asked for")
	})
}

func TestASearchOpensTheTrialThatMatched(t *testing.T) {
	runs := sample.Concluded(sample.Run(t, record.Plan{Trials: 3}, 3, func(i int) record.Case {
		c := sample.Call("a", []record.Status{wrong, pass, pass}[i])
		if i == 2 {
			c.Actual = strings.Repeat("line\n", 200) + "A Needle (here)"
			c.Steps = append(c.Steps, tool("first", ""), tool("second", `{"find":"needle"}`))
		}
		return c
	}))
	inBoth(t, runs, func(t *testing.T, p *tab) {
		p.shortcut("/")
		p.press("needle (HERE")
		assert.Equal(t, []string{"Needle", "(here"}, p.texts(".row mark"))
		p.click(".row")
		assert.Equal(t, "Trial 2", p.text(".trials [aria-pressed=true]"))
		assert.Equal(t, []string{"needle"}, p.texts(".inside mark"), "the step that holds it is unfolded")
		assert.True(t, eval[bool](p, `(mark => mark.getBoundingClientRect().bottom <=
			mark.parentNode.getBoundingClientRect().bottom)(document.querySelector(".side pre mark"))`))
	})
}

func TestTheKeyboardWalksThroughEveryResult(t *testing.T) {
	inBoth(t, sample.FailedGate(t), func(t *testing.T, p *tab) {
		p.shortcut("/")
		p.press("policy" + kb.ArrowDown)
		first := p.names()
		assert.Equal(t, first[0], p.focused())

		p.press(strings.Repeat(kb.ArrowDown, 24) + kb.Enter)
		assert.Equal(t, first[24], p.focused())
		assert.True(t, p.onScreen(openRow) && p.onScreen(".opened .command"), "the case opens within the window")

		p.press(kb.ArrowDown)
		assert.Equal(t, "26–50 of 80", p.text(pager))
		assert.Equal(t, p.names()[0], p.focused())
		p.press(kb.ArrowUp)
		assert.Equal(t, first[24], p.focused())
		p.press(strings.Repeat(kb.ArrowUp, 25))
		assert.Equal(t, "search", eval[string](p, "document.activeElement.type"))
	})
}

func TestCopyResets(t *testing.T) {
	inBoth(t, sample.FailedGate(t), func(_ *testing.T, p *tab) {
		eval[bool](p, `window.labels = [], new MutationObserver(([{ target }]) => labels.push(target.textContent))
			.observe(document.querySelector("[data-copy]"), { childList: true }), true`)
		p.click("[data-copy]")
		p.until(`/^(Copied|Selected),Copy$/.test(labels)`)
	})
}

func TestAnOverviewLinkUnfoldsItsRunEveryTime(t *testing.T) {
	inBoth(t, slices.Concat(sample.FailedGate(t), sample.Refunds(t)), func(t *testing.T, p *tab) {
		for range 2 {
			p.click("#TestRefunds > summary")
			require.Empty(t, p.texts("#TestRefunds .row"))
			p.click(`a[href="#TestRefunds"]`)
			assert.NotEmpty(t, p.texts("#TestRefunds .row"))
			assert.True(t, p.onScreen("#TestRefunds"))
		}
	})
}

func TestANarrowWindowLosesNothing(t *testing.T) {
	runs := slices.Concat(sample.Comparison(t), sample.FailedGate(t))
	runs[0].Metrics["p"] = 1.03e-98
	inBoth(t, runs, func(t *testing.T, p *tab) {
		p.resize(390, 800)
		assert.Contains(t, p.text("nav.card"), "want >= 0.85")
		assert.Len(t, p.texts(".agents .dot"), 2)
		assert.Equal(t, "1.03e-98", p.text("[data-label=p]"))
		assert.Less(t, eval[float64](p, `Math.max(...[...document.querySelectorAll(".agents td")]
			.map(cell => cell.getBoundingClientRect().right))`), 390.0)
	})
}

func TestEachCountEqualsTheListThatItLeadsTo(t *testing.T) {
	// With trials, a baseline and a reference, trials and cases count differently.
	var compared []*record.Run
	statuses := []record.Status{pass, wrong, wrong, pass, errored, errored, pass}
	for i, agent := range []string{"old", "new"} {
		plan := record.Plan{
			Name: "TestBoth", Kind: record.Compare, Trials: 3, Agent: agent, Agents: []string{"old", "new"},
			Reference: "old", Baseline: &record.Baseline{Digest: "x"},
		}
		compared = append(compared, sample.Run(t, plan, 60, func(n int) record.Case {
			c := sample.Call(fmt.Sprint(n/3), statuses[(n+i*n/9)%7])
			c.Baseline = new(float64(n / 3 % 2))
			return c
		}))
	}
	runs := slices.Concat(sample.Concluded(compared...), sample.Conversations(t), sample.Refunds(t))
	inBoth(t, runs, func(t *testing.T, p *tab) {
		counts := eval[[][3]string](p, `(async () => {
			const seen = [];
			for (const link of document.querySelectorAll("[data-filter]:not(.gate *)")) {
				link.click();
				const table = CaseTable.of(link.closest(".run"));
				await table.drawing;
				seen.push([link.innerText, table.root.querySelector("[aria-pressed=true] b").innerText,
					String(table.root.querySelectorAll(".row").length)]);
			}
			return seen;
		})()`)
		require.Greater(t, len(counts), 12)
		for _, c := range counts {
			assert.Equal(t, [3]string{c[0], c[0], c[0]}, c, "the figure, the filter and the rows")
		}
		words := p.text(".figures dt, th, h3, .tools")
		words = strings.NewReplacer("Model calls", "", "Tool calls", "").Replace(words)
		assert.NotRegexp(t, `(?i)\b(wins|losses|calls)\b`, words)
	})
}

func TestOutputsHaveRoomToBeRead(t *testing.T) {
	runs := sample.Concluded(sample.Run(t, record.Plan{}, 1, func(int) record.Case {
		c := sample.Call("a", wrong)
		c.Actual, c.Reason = strings.Repeat("a few words ", 20), "why"
		return c
	}))
	inBoth(t, runs, func(t *testing.T, p *tab) {
		assert.True(t, eval[bool](p, `(e => e.scrollHeight == e.clientHeight && e.offsetWidth > innerWidth / 2)
			(document.querySelector(".output"))`), "240 characters show whole")
	})

	var many []*record.Run
	plan := record.Plan{Kind: record.Compare, Agents: strings.Fields("a b c d e f g h"), Reference: "a"}
	for i, agent := range plan.Agents {
		plan.Agent = agent
		many = append(many, sample.Shop(t, plan, uint64(i), 0.2, 300))
	}
	p := openReport(t, sample.Concluded(many...))
	assert.Greater(t, eval[int](p, `document.querySelector(".output").offsetWidth`), 200, "with eight agents")
	p.click(".row")
	p.looks("agents")
}
