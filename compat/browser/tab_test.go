package browser

import (
	"context"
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

// A tab shows one file. Its test fails if the page logs, throws or requests anything.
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
	browser, err := chromium()
	if browser == nil && os.Getenv("REQUIRE_SHARED") == "" {
		t.Skip("no chromium on PATH")
	}
	require.NoError(t, err)
	ctx, closeTab := chromedp.NewContext(browser)
	require.NoError(t, chromedp.Do(ctx))
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)

	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	p := &tab{t: t, ctx: ctx, address: address.String()}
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
		if e.Request.URL != p.address && !strings.HasPrefix(e.Request.URL, "data:") {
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

func (p *tab) settle() {
	_, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("new Promise(done => setTimeout(done, 20, true))", chromedp.EvalAwaitPromise))
	assert.NoError(p.t, err)
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, steps...))
}

func eval[T any](p *tab, format string, args ...any) T {
	p.t.Helper()
	v, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	require.NoError(p.t, err)
	return v
}

// texts returns the text of each visible element that a selector matches.
func (p *tab) texts(selector string) []string {
	p.t.Helper()
	return eval[[]string](p, "[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => (e.innerText ?? e.textContent).trim())", selector)
}

func (p *tab) text(selector string) string {
	p.t.Helper()
	return strings.Join(p.texts(selector), "\n")
}

func (p *tab) names() []string { return p.texts(".row td.name") }

// click presses the mouse on the first match of a selector.
func (p *tab) click(selector string) {
	p.t.Helper()
	require.NotEmpty(p.t, p.texts(selector), "nothing visible matches %s", selector)
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

func (p *tab) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// slash presses that key as a keyboard does. KeyEvent would type the character
// even though the page prevents it.
func (p *tab) slash() {
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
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
