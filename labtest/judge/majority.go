package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/labtest/score"
)

// Majority gives the highest score that more than half of the judges reach. For
// judges that pass or fail, that is a vote in which a tie fails; for graded
// ones it is the median. An error in any judge is an error, not an abstention.
// A judge that does not apply to the case (see [score.When]) has no vote.
func Majority(judges ...score.Scorer) score.Scorer { return majority(slices.Clone(judges)) }

type majority []score.Scorer

func (m majority) misuse() error {
	if len(m) == 0 || slices.ContainsFunc(m, func(s score.Scorer) bool { return s == nil }) {
		return errors.New("judge.Majority: give it one or more judges, none of them nil")
	}
	return nil
}

// Check implements [score.Checker].
func (m majority) Check(ctx context.Context, s sample) error {
	err := m.misuse()
	for i := 0; err == nil && i < len(m); i++ {
		err = score.Check(ctx, m[i], s)
	}
	return err
}

// Score asks in order, so that the same judge given twice replays the same way.
func (m majority) Score(ctx context.Context, s sample) (score.Score, error) {
	if err := m.misuse(); err != nil {
		return score.Score{}, err
	}
	all := make([]score.Score, len(m))
	var votes []score.Score
	var shown []string
	for i, j := range m {
		vote, err := j.Score(ctx, s)
		if err == nil && !vote.NotApplicable {
			err = record.CheckScore(vote.Value)
			votes, shown = append(votes, vote), append(shown, fmt.Sprintf("%.3g", vote.Value))
		}
		if err != nil {
			return score.Score{}, fmt.Errorf("judge %d of %d: %w", i+1, len(m), err)
		}
		all[i] = vote
	}
	if len(votes) == 0 {
		return score.Score{NotApplicable: true, Reason: all[0].Reason}.With(all...), nil
	}
	slices.SortStableFunc(votes, func(a, b score.Score) int { return cmp.Compare(a.Value, b.Value) })
	median := votes[(len(votes)-1)/2]
	got := score.Score{
		Value:  median.Value,
		Reason: explained("the judges gave "+strings.Join(shown, ", "), median.Reason),
		Label:  median.Label,
	}.With(all...)
	if got.Value == 1 {
		got.Turn, got.Step = 0, 0 // only the outvoted blame anything
	}
	return got, nil
}

// Metrics lists what the judges add to a run, so that [score.When] can skip it.
func (m majority) Metrics() (metrics []string) {
	for _, j := range m {
		if producer, ok := j.(interface{ Metrics() []string }); ok {
			metrics = append(metrics, producer.Metrics()...)
		}
	}
	slices.Sort(metrics)
	return slices.Compact(metrics)
}
