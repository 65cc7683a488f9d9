package browser

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		"unscored":     func(t *testing.T) *tab { return openReport(t, slices.Concat(sample.Scenario(t), sample.SideBySide(t))) },
		"many": func(t *testing.T) *tab {
			return openReport(t, slices.Concat(sample.Scenario(t), sample.SideBySide(t), sample.Comparison(t), sample.Conversations(t)), brokenBuild)
		},
		"hostile": func(t *testing.T) *tab { return opened(open(t, page.Report, sample.Nasty(t))) },
		"diff":    func(t *testing.T) *tab { return opened(open(t, page.Diff, sample.Regression(t))) },
		"history": func(t *testing.T) *tab { return open(t, page.History, sample.History()) },
	}
	for name, show := range pages {
		t.Run(name, func(t *testing.T) {
			p, backgrounds := show(t), map[string]string{}
			for _, look := range []struct {
				name, scheme string
				width        int64
			}{{"light", "light", 1280}, {"dark", "dark", 1280}, {"narrow", "light", 390}} {
				p.scheme(look.scheme)
				p.resize(look.width, 900)
				p.settle()
				assert.LessOrEqual(t, eval[int64](p, "document.documentElement.scrollWidth"), look.width, "%s scrolls sideways", look.name)
				backgrounds[look.name] = eval[string](p, "getComputedStyle(document.body).backgroundColor")
				if flag.Lookup("test.artifacts").Value.String() == "true" {
					shot, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
					require.NoError(t, err)
					require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), name+"-"+look.name+".png"), shot, 0o644))
				}
			}
			assert.NotEqual(t, backgrounds["light"], backgrounds["dark"])
		})
	}
}
