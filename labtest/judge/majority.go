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
	votes, shown := make([]score.Score, len(m)), make([]string, len(m))
	for i, j := range m {
		vote, err := j.Score(ctx, s)
		if err == nil {
			err = record.CheckScore(vote.Value)
		}
		if err != nil {
			return score.Score{}, fmt.Errorf("judge %d of %d: %w", i+1, len(m), err)
		}
		votes[i], shown[i] = vote, fmt.Sprintf("%.3g", vote.Value)
	}
	slices.SortStableFunc(votes, func(a, b score.Score) int { return cmp.Compare(a.Value, b.Value) })
	median := votes[(len(votes)-1)/2]
	return score.Score{Value: median.Value, Reason: explained("the judges gave "+strings.Join(shown, ", "), median.Reason)}, nil
}
