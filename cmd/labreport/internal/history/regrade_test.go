package history

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/record"
)

func TestARegradeIsNoFall(t *testing.T) {
	fresh, regraded := new(record.Run), new(record.Run)
	fresh.Metrics, regraded.Metrics = map[string]any{"score": 1.0}, map[string]any{"score": 0.5}
	fresh.Early, regraded.Regraded = new(record.Early), true
	s := series([]*record.Run{fresh, regraded}, map[*record.Run]entry{fresh: {}, regraded: {}}, "score")
	assert.Zero(t, s.Fell)
	assert.Equal(t, [][]string{{"stopped early"}, {"regraded"}}, [][]string{s.Points[0].Marks, s.Points[1].Marks})
}
