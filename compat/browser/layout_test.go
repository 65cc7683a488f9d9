package browser

import (
	"slices"
	"testing"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/page"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

var brokenBuild = record.Problem{
	Verdict: scenario.Fail, Note: "example.com/shop/cart does not build", Package: "example.com/shop/cart",
	Output: "# example.com/shop/cart\ncart/total.go:31:9: undefined: discount\n",
}

func TestLayout(t *testing.T) {
	opened := func(p *tab) *tab {
		p.click(".row")
		return p
	}
	pages := map[string]func(*testing.T) *tab{
		"gate":         func(t *testing.T) *tab { return openReport(t, sample.FailedGate(t)) },
		"comparison":   func(t *testing.T) *tab { return opened(openReport(t, sample.Comparison(t))) },
		"conversation": func(t *testing.T) *tab { return opened(openReport(t, sample.Conversations(t))) },
		"unscored": func(t *testing.T) *tab {
			return openReport(t, slices.Concat(sample.Scenario(t), sample.SideBySide(t)))
		},
		"timeline": func(t *testing.T) *tab {
			p := openReport(t, sample.Refunds(t))
			p.move(`location.hash = "TestRefunds?case=refund-kettle&trial=1,0"`)
			return p
		},
		"many": func(t *testing.T) *tab {
			runs := slices.Concat(sample.Scenario(t), sample.SideBySide(t),
				sample.Comparison(t), sample.Conversations(t))
			return openReport(t, runs, brokenBuild)
		},
		"hostile": func(t *testing.T) *tab { return opened(open(t, page.Report, sample.Nasty(t))) },
		"diff":    func(t *testing.T) *tab { return opened(open(t, page.Diff, sample.Regression(t))) },
		"history": func(t *testing.T) *tab { return open(t, page.History, sample.History()) },
	}
	for name, show := range pages {
		t.Run(name, func(t *testing.T) { show(t).looks(name) })
	}
}
