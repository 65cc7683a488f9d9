package view

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/diff"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/page"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/labels"
)

// cacheBytes is about how much memory the reports that are kept may take. The
// two that were last asked for are kept whatever their size.
const cacheBytes = 100 << 20

// A cache keeps the reports that were last asked for, the last comparison, and a
// summary of every file that it has read.
type cache struct {
	mu        sync.Mutex
	reports   []*opened // the latest last
	summaries map[string]*summary
	compared  struct {
		before, after *opened
		page          func() *page.Page
	}

	summarising chan struct{} // bounds the files that are read for the list at once
}

func newCache() *cache {
	return &cache{summaries: map[string]*summary{}, summarising: make(chan struct{}, 2)}
}

// An opened is one version of a file, read once however many ask for it.
type opened struct {
	saved
	report  *record.Report
	page    func() *page.Page
	spool   *record.Spool
	load    func() error
	bytes   int64 // in memory, roughly; guarded by the cache
	reviews map[*record.Run]func() *labels.Review
}

func (c *cache) open(file saved) (*opened, error) {
	c.mu.Lock()
	o := newOpened(file)
	if i := slices.IndexFunc(c.reports, func(o *opened) bool { return o.id == file.id }); i >= 0 {
		if c.reports[i].version == file.version {
			o = c.reports[i]
		}
		c.reports = slices.Delete(c.reports, i, i+1)
	}
	c.reports = append(c.reports, o)
	c.mu.Unlock()

	err := o.load()

	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil { // which may pass, as when a file's mode is mended
		c.reports = slices.DeleteFunc(c.reports, func(other *opened) bool { return other == o })
		return nil, err
	}
	o.bytes = o.weigh()
	total := int64(0)
	for i, kept := range slices.Backward(c.reports) {
		if total += kept.bytes; total > cacheBytes && i < len(c.reports)-2 {
			c.reports = slices.Delete(c.reports, 0, i+1)
			break
		}
	}
	return o, nil
}

func newOpened(file saved) *opened {
	o := &opened{saved: file, spool: new(record.Spool), reviews: map[*record.Run]func() *labels.Review{}}
	o.load = sync.OnceValue(func() (err error) {
		// A request may still use a report that has left the cache, so its
		// temporary file goes only when nothing can reach it.
		runtime.SetFinalizer(o.spool, (*record.Spool).Close)
		// The list reads in the background, where no server would stop a panic
		// over one odd file from ending the viewer.
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("it cannot be read: %v", p)
			}
		}()
		report, arrange, err := file.read(o.spool)
		if err != nil {
			return err
		}
		o.report, o.page = report, sync.OnceValue(arrange)
		for _, run := range report.Runs {
			o.reviews[run] = sync.OnceValue(func() *labels.Review { return labels.NewReview(run) })
		}
		return nil
	})
	return o
}

func (o *opened) weigh() int64 {
	const perReport, perTrial, spooled = 16 << 10, 600, 8 << 20
	bytes := perReport + min(o.size, spooled)
	for _, run := range o.report.Runs {
		bytes += perTrial * int64(len(run.Cases))
		for _, file := range run.Media {
			bytes += int64(len(file.Data))
		}
	}
	return bytes
}

// margin is the fall in score that a comparison tolerates, as in labreport diff.
const margin = 0.02

func (c *cache) compare(before, after *opened) *page.Page {
	c.mu.Lock()
	if c.compared.before != before || c.compared.after != after {
		c.compared.before, c.compared.after = before, after
		c.compared.page = sync.OnceValue(func() *page.Page {
			side := func(o *opened) diff.Side { return diff.Side{File: o.name(), Report: o.report} }
			return page.OfDiff(diff.Reports(side(before), side(after), combine.Choice{}, margin))
		})
	}
	arrange := c.compared.page
	c.mu.Unlock()
	return arrange()
}

func (c *cache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, o := range c.reports {
		if o.bytes > 0 { // else it is still being read
			o.spool.Close()
		}
	}
}
