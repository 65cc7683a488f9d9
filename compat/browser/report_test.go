package browser

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/page"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

const (
	pass    = record.Passed
	wrong   = record.Wrong
	errored = record.Errored
	pager   = ".pager span"
)

func chip(name string) string { return "[data-name=" + name + "]" }

func TestAFailedGateLeadsToItsCases(t *testing.T) {
	runs := sample.FailedGate(t)
	p := openReport(t, runs)
	assert.Equal(t, "FAIL", p.text("h1"))
	assert.Equal(t, []string{"score >= 0.85", "latency_p95_ms <= 800"}, p.texts(".gate code"))
	assert.Equal(t, "missed by 0.050", p.text(".gate.fail .gap"))
	in := runs[0].Intervals["score"]
	places := []string{"80.00%", "85.00%", fmt.Sprintf("%.2f%%", 100*in.Low), fmt.Sprintf("%.2f%%", 100*in.High)}
	assert.Equal(t, places, eval[[]string](p, `[[".dot", "cx"], ["line.want", "x1"], [".span", "x1"], [".span", "x2"]]
		.map(([s, a]) => document.querySelector(".gate.fail " + s).getAttribute(a))`))
	assert.Equal(t, []string{"Outcomes of the cases", "Latency", "Score by topic"}, p.texts(".plots h3"))

	p.click(".gate.fail .link")
	assert.Equal(t, "1–16 of 16", p.text(pager))
	p.click(`[data-tag="topic=returns"]`)
	assert.Equal(t, "1–20 of 20", p.text(pager))
	p.click(chip("wrong"))
	assert.Equal(t, "1–11 of 11", p.text(pager), "a filter narrows the slice")
}

func TestAFailedLatencyGateLeadsToTheSlowest(t *testing.T) {
	plan := record.Plan{Rules: []string{"score >= 0", "latency_p95_ms <= 1"}}
	runs := sample.Concluded(sample.Shop(t, plan, 1, 0.1, 100))
	slowest := slices.MaxFunc(runs[0].Cases, func(a, b record.Outcome) int {
		return int(1000 * (a.LatencyMS - b.LatencyMS))
	})
	p := openReport(t, runs)
	p.click(".gate.fail .link")
	assert.Equal(t, slowest.Name, p.names()[0])
}

func TestFilters(t *testing.T) {
	trials := []record.Status{pass, pass, wrong, wrong, pass, wrong, errored, errored, pass, pass}
	baseline := []float64{1, 1, 0.5, 0, 0}
	plan := record.Plan{Trials: 2, Baseline: &record.Baseline{Digest: "x"}}
	p := openReport(t, sample.Concluded(sample.Run(t, plan, len(trials), func(i int) record.Case {
		c := sample.Call(string(rune('a'+i/2)), trials[i])
		c.Baseline = &baseline[i/2]
		return c
	})))
	for name, want := range map[string][]string{
		"all": {"b", "d", "c", "a", "e"}, "wrong": {"b", "c"}, "errored": {"d"},
		"flaky": {"c"}, "regressed": {"b"}, "improved": {"e"},
	} {
		p.click(chip(name))
		assert.Equal(t, want, p.names(), name)
		assert.Equal(t, strconv.Itoa(len(want)), p.text("[aria-pressed=true] b"), name)
	}
}

func TestSearchSortAndPages(t *testing.T) {
	p := openReport(t, sample.FailedGate(t))
	assert.Equal(t, "1–25 of 80", p.text(pager))
	p.click(".pager button:last-child")
	assert.Equal(t, "26–50 of 80", p.text(pager))

	p.shortcut("/")
	p.press("norway TEAPOT")
	assert.Equal(t, []string{"abroad-teapot"}, p.names())
	p.press(" search_policy")
	assert.Len(t, p.names(), 1, "tool calls are searched")
	p.press("(")
	assert.Equal(t, "No case matches.", p.text(pager))
	p.press(strings.Repeat(kb.Backspace, 30))

	for _, first := range []string{"abroad-blender", "warranty-length-wall-clock", "opened-box-kettle"} {
		p.click("th.name button")
		assert.Equal(t, first, p.names()[0])
	}
}

func TestOpeningACaseFromTheKeyboard(t *testing.T) {
	p := openReport(t, sample.FailedGate(t))
	p.shortcut("/")
	p.press(strings.Repeat(kb.Tab, 1+len(p.texts(".cases th button"))) + kb.ArrowDown + kb.Enter)
	for _, want := range []string{
		"testdata/support.csv:10", "How long do I have to return a toaster?",
		"contradicts policy/returns", "search_policy", `"product":"toaster"`,
		"go test -run '^TestSupportBot$/^refund-window-toaster$' example.com/shop/bot",
	} {
		assert.Contains(t, p.text(".opened"), want)
	}
	assert.Equal(t, []string{"30 days", "two weeks"}, p.texts(".diff del, .diff ins"))

	p.revisit()
	assert.Contains(t, p.text(".opened"), "return a toaster?", "the address names the open case")
	p.press(kb.Escape)
	assert.Empty(t, p.texts(".opened"))
}

func TestRerunCommandsQuoteOddNames(t *testing.T) {
	p := openReport(t, sample.Concluded(sample.Run(t, record.Plan{Name: "TestBot"}, 1, func(int) record.Case {
		c := sample.Call("it's 1.5 + 2/3", wrong)
		c.Subtest = "it's_1.5"
		return c
	})))
	p.click(".row")
	p.revisit()
	assert.Equal(t, `go test -run '^TestBot$/^it'\''s_1\.5$' example.com/shop/bot`, p.text(".opened .command pre"))
}

func TestWordDiffKeepsBothTexts(t *testing.T) {
	p := openReport(t, nil)
	assert.Empty(t, eval[[]string](p, `(() => {
		let seed = 1;
		const pieces = ["a", "bc", " ", " ", "\n", ".", "你", "😀"];
		const next = (n) => (seed = seed * 48271 %% 2147483647) %% n;
		const text = (n) => Array.from({ length: n }, () => pieces[next(8)]).join("");
		const pair = (_, i) => i ? [text(next(20)), text(next(20))] : [text(9000), text(9000)];
		return Array.from({ length: 500 }, pair).filter(([a, b]) => {
			const without = (tag) => wordDiff(a, b).edits.filter((e) => e[0] !== tag).map((e) => e[1]).join("");
			return without("ins") !== a || without("del") !== b;
		}).map(String);
	})()`))
}

func TestAConversationShowsItsTrialsAndItsWrongTurn(t *testing.T) {
	p := openReport(t, sample.Conversations(t))
	p.click(chip("errored"))
	p.click(".row")
	assert.Equal(t, "ERROR", p.text(".side .badge"))
	assert.Contains(t, p.text(".alarm"), "connection reset")
	p.click(".trials button")
	assert.Equal(t, "WRONG", p.text(".side .badge"))
	assert.Regexp(t, `(?s)turn\s+2\s.*blamed.*Order 4417`, p.text(".step.blamed"))
}

func TestComparedAgentsStandSideBySide(t *testing.T) {
	runs := sample.Comparison(t)
	p := openReport(t, runs)
	for filter, metric := range map[string]string{"improved": "wins", "regressed": "losses"} {
		p.click("[data-filter=" + filter + "]")
		assert.Len(t, p.names(), int(runs[0].Metrics.Float(metric)))
	}
	p.click(`.plots [data-filter=wrong][data-agent="1"]`)
	passed := int(runs[0].Metrics.Float("passed"))
	assert.Len(t, p.names(), sample.ShopCases-passed, "wrong for the candidate alone")
	p.click(".row")
	assert.Equal(t, []string{"production", "PASS", "candidate", "WRONG"}, p.texts(".side .head b, .side .badge"))
	assert.Equal(t, 1, eval[int](p, `new Set([...document.querySelectorAll(".side")].map(e => e.offsetTop)).size`))
}

func TestUnscoredRunsAndScenarios(t *testing.T) {
	p := openReport(t, slices.Concat(sample.SideBySide(t), sample.Scenario(t)))
	assert.Empty(t, p.texts(".cases .pass"), "nothing scored these answers")
	p.click(chip("differs"))
	assert.Equal(t, []string{"opened-box"}, p.names())
	assert.Equal(t, 420, eval[int](p, `document.querySelector(".gallery img").naturalWidth`))
	assert.Contains(t, p.text("#TestCacheWarmup .figures"), "lru")
}

func TestProblemsComeFirstAndPassingRunsFold(t *testing.T) {
	runs := slices.Concat(sample.Scenario(t), sample.SideBySide(t), sample.Comparison(t), sample.FailedGate(t))
	cut := record.Problem{Verdict: scenario.Inconclusive, Note: "the stream was cut short"}
	p := openReport(t, runs, cut, brokenBuild)
	assert.Equal(t, []string{
		brokenBuild.Note, "the stream was cut short", "TestSupportBot", "TestCacheWarmup", "TestTone", "TestNewPrompt",
	}, p.texts("h2"))
	assert.Contains(t, p.text(".problem.fail"), "undefined: discount")
	assert.Len(t, p.texts(".cases"), 1)
	p.click(`a[href="#TestNewPrompt"]`)
	p.settle()
	assert.Len(t, p.texts("#TestNewPrompt .row"), 25)
}

func TestOnlyWhatPassedIsGreen(t *testing.T) {
	const green = `[...document.querySelectorAll("body *:not(.row *)")].filter(e => {
		const style = getComputedStyle(e);
		return e.checkVisibility() && [style.color, style.backgroundColor, style.fill, style.stroke].some(color => {
			const [r, g, b] = color.match(/\d+/g)?.map(Number) ?? [];
			return g > r + 10 && g > b + 10;
		});
	}).length`
	plan := record.Plan{Rules: []string{"score >= 0.5"}}
	distrusted := sample.Eval(t, plan, pass, pass)
	distrusted.Distrust("it came from the test cache")
	shard, advisory := plan, plan
	shard.Shard, advisory.Advisory = &record.Shard{Count: 2}, true
	for name, run := range map[string]*record.Run{
		"failed": sample.Eval(t, plan, pass, wrong, wrong), "errors": sample.Eval(t, plan, pass, errored, errored),
		"shard": sample.Eval(t, shard, pass, pass), "advisory": sample.Eval(t, advisory, wrong),
		"distrusted": distrusted, "no verdict": {},
	} {
		assert.Zero(t, eval[int](openReport(t, []*record.Run{run}), green), name)
	}
	assert.NotZero(t, eval[int](openReport(t, []*record.Run{sample.Eval(t, plan, pass)}), green))
}

func TestHostileTextStaysText(t *testing.T) {
	for _, p := range []*tab{open(t, page.Report, sample.Nasty(t)), open(t, page.Diff, sample.NastyDiff(t))} {
		p.click(".row")
		eval[bool](p, `document.querySelectorAll(".step").forEach(step => step.open = true), true`)
		p.settle()
		assert.Contains(t, p.text(".side pre"), `=1+1 \x1b[31m\x00\x16\xff\u202e\uffff </script><img src=x onerror=`)
		assert.NotContains(t, eval[string](p, "document.title"), "pwned")
		assert.Zero(t, eval[int](p, "document.images.length"))
	}
}

// This also shows that a tab hears what it is meant to hear.
func TestThePolicyStopsScriptsAndRequests(t *testing.T) {
	p := openReport(t, nil)
	require.Empty(t, p.heard())
	eval[bool](p, `document.body.insertAdjacentHTML("beforeend",
		'<img src="beside.png" onerror="document.title = 1">'), true`)
	eval[bool](p, `setTimeout(() => { console.error("x"); throw new Error("thrown") }), true`)
	p.settle()
	heard := strings.Join(p.heard(), "\n")
	for _, want := range []string{
		"img-src data:", "script-src", "request: file://", "console: error", "exception: Error: thrown",
	} {
		assert.Contains(t, heard, want)
	}
	assert.NotEqual(t, "1", eval[string](p, "document.title"))
}

func TestDiffPage(t *testing.T) {
	d := sample.Regression(t)
	improved := slices.Concat(d.Runs[0].Changes.Fixed, d.Runs[0].Improved)
	p := open(t, page.Diff, d)
	assert.Equal(t, []string{"FAIL", "INCONCLUSIVE", "NOT JUDGED"}, p.texts("summary .badge"))
	assert.Contains(t, p.text("#TestCheckout"), "disappeared")
	broken := d.Runs[0].Changes.Broken
	assert.ElementsMatch(t, broken, p.names()[:len(broken)], "regressions come first")
	p.click("[data-filter=improved]")
	assert.Contains(t, p.text(".caveat"), "own verdict is fail")
	assert.ElementsMatch(t, improved, p.names())
	p.click(".row")
	assert.Equal(t, []string{"Old", "WRONG", "New", "PASS"}, p.texts(".side .head b, .side .badge"))
}

func TestHistoryPage(t *testing.T) {
	p := open(t, page.History, sample.History())
	assert.Len(t, p.texts(".chart .dot"), 19)
	assert.Len(t, p.texts(".chart .hollow"), 1)
	assert.Len(t, p.texts(".chart .trend"), 17, "the line skips the partial run and breaks at the new dataset")
	assert.Contains(t, p.text(".warning"), "dataset changed")
	p.click(".fold summary")
	rows := p.texts(".points tbody tr")
	require.Len(t, rows, 20)
	assert.Regexp(t, `(?s)^2026-11-02.*PASS.*0\.887.*e3e365dc9a.*prompt=v7`, rows[0])
}
