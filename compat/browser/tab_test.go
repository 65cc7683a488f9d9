package browser

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/page"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
)

var stopChromium = func() {}

func TestMain(m *testing.M) {
	m.Run()
	stopChromium()
	_ = os.RemoveAll(built.dir)
}

// chromium starts one browser for all tests.
var chromium = sync.OnceValues(func() (context.Context, error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	opts := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // as root, Chromium starts no other way
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), opts...)
	ctx, _ = chromedp.NewContext(ctx)
	stopChromium = func() {
		_ = chromedp.Cancel(ctx)
		cancel()
	}
	return ctx, chromedp.Do(ctx)
})

// A tab shows a file or a server's pages. Its test fails if a page logs, throws,
// or requests anything that is not under its first address.
type tab struct {
	t       *testing.T
	ctx     context.Context
	address string

	mu         sync.Mutex
	complaints []string
}

func openReport(t *testing.T, runs []*record.Run, problems ...record.Problem) *tab {
	t.Helper()
	return open(t, page.Report, sample.Report(runs, problems...))
}

func open[T any](t *testing.T, write func(io.Writer, *T) error, v *T) *tab {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	require.NoError(t, os.WriteFile(path, []byte(sample.Rendered(t, write, v)), 0o644))
	return openFile(t, path)
}

func openFile(t *testing.T, path string) *tab {
	t.Helper()
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return openAddress(t, address.String())
}

func openAddress(t *testing.T, address string) *tab {
	t.Helper()
	browser, err := chromium()
	if browser == nil && os.Getenv("REQUIRE_SHARED") == "" {
		t.Skip("no chromium on PATH")
	}
	require.NoError(t, err)
	ctx, closeTab := chromedp.NewContext(browser)
	require.NoError(t, chromedp.Do(ctx))
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)

	p := &tab{t: t, ctx: ctx, address: address}
	require.NoError(t, chromedp.Listen(ctx, p.hear))
	t.Cleanup(func() {
		assert.Empty(t, p.heard())
		cancel()
		closeTab()
	})
	p.resize(1280, 900)
	p.do(chromedp.Navigate(p.address))
	return p
}

func (p *tab) hear(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, p.address) && !strings.HasPrefix(e.Request.URL, "data:") {
			p.complaints = append(p.complaints, "request: "+e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		p.complaints = append(p.complaints, "exception: "+e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		p.complaints = append(p.complaints, fmt.Sprint("console: ", e.Type))
	case *log.EventEntryAdded:
		p.complaints = append(p.complaints, "log: "+e.Entry.Text)
	}
}

// heard returns the complaints so far, and forgets them.
func (p *tab) heard() []string {
	p.settle()
	p.mu.Lock()
	defer p.mu.Unlock()
	list := p.complaints
	p.complaints = nil
	return list
}

// settle waits for the tables to draw what they were asked to.
func (p *tab) settle() {
	const pause = `(async () => {
		for (let i = 0; i < 2; i++) {
			await new Promise(done => setTimeout(done, 10));
			if (typeof CaseTable == "function") for (const table of CaseTable.all.values()) await table.drawing;
		}
		return true;
	})()`
	_, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](pause, chromedp.EvalAwaitPromise))
	assert.NoError(p.t, err)
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, steps...))
}

func eval[T any](p *tab, format string, args ...any) T {
	p.t.Helper()
	v, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(p.t, err)
	return v
}

// texts returns the text of each visible element that a selector matches.
func (p *tab) texts(selector string) []string {
	p.t.Helper()
	return eval[[]string](p, `[...document.querySelectorAll(%q)]
		.filter(e => e.checkVisibility()).map(e => (e.innerText ?? e.textContent).trim())`, selector)
}

func (p *tab) text(selector string) string {
	p.t.Helper()
	return strings.Join(p.texts(selector), "\n")
}

func (p *tab) names() []string { return p.texts(".row td.name button") }

// click presses the mouse on the first match of a selector.
func (p *tab) click(selector string) {
	p.t.Helper()
	require.NotEmpty(p.t, p.texts(selector), "nothing visible matches %s", selector)
	p.do(chromedp.Click(chromedp.CSS(selector)))
	p.settle()
}

func (p *tab) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
	p.settle()
}

// shortcut presses a key as a keyboard does. KeyEvent would type the character
// even though the page prevents it.
func (p *tab) shortcut(name string) {
	key := input.DispatchKeyEventParams{Type: "keyDown", Key: name, Text: name}
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, key)
	require.NoError(p.t, err)
}

// revisit loads the tab's present address afresh, as one who was sent it would.
func (p *tab) revisit() {
	address := eval[string](p, "location.href")
	p.do(chromedp.Navigate("data:text/plain,elsewhere"), chromedp.Navigate(address))
}

func (p *tab) resize(width, height int64) { p.do(chromedp.EmulateViewport(width, height)) }

func (p *tab) scheme(name string) {
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}},
	})
	require.NoError(p.t, err)
}

// until waits for a script to be true, across any change of page.
func (p *tab) until(format string, args ...any) {
	p.t.Helper()
	script := "!!(" + fmt.Sprintf(format, args...) + ")"
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		if ok, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool](script)); ok {
			return
		}
	}
	p.t.Fatalf("never true: %s\nthe page says:\n%.2000s", script, p.text("body"))
}

// shows waits until an element that a selector matches holds some text.
func (p *tab) shows(selector, text string) {
	p.t.Helper()
	p.until("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%q))",
		selector, text)
}

func (p *tab) hash() string { return eval[string](p, "location.hash") }

// move goes back or forward in the tab's history, or to another hash, by a script.
func (p *tab) move(format string, args ...any) {
	p.t.Helper()
	eval[bool](p, `new Promise(done => {
		addEventListener("popstate", () => setTimeout(done, 0, true), { once: true });
		%s;
	})`, fmt.Sprintf(format, args...))
	p.settle()
}

// onScreen reports whether the top of the first match of a selector is in the window.
func (p *tab) onScreen(selector string) bool {
	p.t.Helper()
	top := eval[float64](p, "document.querySelector(%q).getBoundingClientRect().top", selector)
	return top >= -1 && top < eval[float64](p, "innerHeight")-20
}

func (p *tab) focused() string { return eval[string](p, "document.activeElement.innerText") }

// looks checks a page in light, dark and narrower windows. Under -artifacts it saves a picture of each.
func (p *tab) looks(name string) {
	p.t.Helper()
	// A figure is cut if it reaches past the box that it scrolls in, or past its own cell.
	const cut = `[...document.querySelectorAll(".scroll, td.number")]
		.filter(e => e.checkVisibility() && e.scrollWidth > e.clientWidth + 1).map(e => e.innerText.slice(0, 80))`
	backgrounds := map[string]string{}
	for _, look := range []struct {
		name, scheme string
		width        int64
	}{{"narrow", "light", 390}, {"medium", "light", 1110}, {"dark", "dark", 1280}, {"light", "light", 1280}} {
		p.scheme(look.scheme)
		p.resize(look.width, 900)
		p.settle()
		width := eval[int64](p, "document.documentElement.scrollWidth")
		assert.LessOrEqual(p.t, width, look.width, "%s scrolls sideways", look.name)
		assert.Empty(p.t, eval[[]string](p, cut), look.name)
		backgrounds[look.name] = eval[string](p, "getComputedStyle(document.body).backgroundColor")
		p.save(name+"-"+look.name, chromedp.FullScreenshot(100))
	}
	assert.NotEqual(p.t, backgrounds["light"], backgrounds["dark"])
}

// save keeps a picture, under -artifacts.
func (p *tab) save(name string, take chromedp.Action[[]byte]) {
	p.t.Helper()
	if flag.Lookup("test.artifacts").Value.String() == "true" {
		shot, err := chromedp.Run(p.ctx, take)
		require.NoError(p.t, err)
		require.NoError(p.t, os.WriteFile(filepath.Join(p.t.ArtifactDir(), name+".png"), shot, 0o644))
	}
}
