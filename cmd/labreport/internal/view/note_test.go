package view_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
)

func TestANoteKeepsNoSecret(t *testing.T) {
	d := newDesk(t)
	d.save("a.json", sample.Concluded(sample.Run(t, record.Plan{Name: "TestSupportBot"}, 1, func(int) record.Case {
		return sample.Call("a", record.Wrong)
	})))
	version := d.version("/review" + sitting)
	saved := d.relabel(version, 0, nil, &mark{Note: "it sent api_key=k3Jd81mQz0Pw", Queue: true})
	assert.Equal(t, "it sent api_key=[redacted]", d.labels()[0].Note)
	assert.False(t, d.relabel(version, 0, saved.Label, nil).Conflict, "it can still be undone")
}
