package gotest

import (
	"fmt"
	"time"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

// A progress is the running total of one run.
type progress struct {
	name    string
	scored  bool
	shown   bool
	started time.Time

	planned, done, errors, reused int
	score, cost                   float64
}

// update adds the cases that have arrived since it was last called.
func (p *progress) update(r *record.Run) {
	p.name, p.scored, p.planned = r.Identity().String(), r.Kind.Scored(), r.Planned
	for ; p.done < len(r.Cases); p.done++ {
		c := &r.Cases[p.done]
		p.score += c.Score
		if !c.Status.Completed() {
			p.errors++
		}
		if c.Reused {
			p.reused++
		}
		for _, usage := range []*record.Usage{c.Usage, c.JudgeUsage} {
			if usage != nil {
				p.cost += usage.CostUSD
			}
		}
	}
}

// line puts the name last, where a narrow window loses least.
func (p *progress) line(now time.Time) string {
	name, elapsed := "  "+safetext.Line(p.name), now.Sub(p.started)
	if p.planned == 0 && p.done == 0 {
		return elapsed.Round(time.Second).String() + name
	}
	line := fmt.Sprintf("%d/%d", p.done, max(p.planned, p.done))
	if p.scored && p.done > 0 {
		line += fmt.Sprintf(", score %.3f", p.score/float64(p.done))
	}
	line += fmt.Sprintf(", errors %d", p.errors)
	if p.cost > 0 {
		line += fmt.Sprintf(", $%.4f", p.cost)
	}
	// Reused trials took no time, so they say nothing of the pace.
	if made := p.done - p.reused; made > 0 && p.done < p.planned {
		left := time.Duration(float64(elapsed) / float64(made) * float64(p.planned-p.done))
		line += fmt.Sprintf(", %s left", left.Round(time.Second))
	}
	return line + name
}
