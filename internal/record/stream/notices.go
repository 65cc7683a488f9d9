package stream

import (
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
)

// noticeStart opens what package replay logs about a test's recordings. go test
// shows it only under -v, so a report does.
const noticeStart = "replay: "

// keepNotices copies the notices in a test's output to the report.
func (f *follower) keepNotices(p *pkg, t *test) {
	if !t.noticed {
		return
	}
	for line := range strings.Lines(t.output.String()) {
		start := logEntry.FindString(line)
		n := record.Notice{Package: p.name, Test: t.name(), Text: strings.TrimSpace(line[len(start):])}
		n.Unpruned = strings.HasPrefix(n.Text, noticeStart+"pruned nothing")
		if start != "" && strings.HasPrefix(n.Text, noticeStart) && !slices.Contains(f.report.Notices, n) {
			f.report.Notices = append(f.report.Notices, n)
		}
	}
}
