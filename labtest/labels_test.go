package labtest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest"
)

func TestLabelsMisuse(t *testing.T) {
	for name, c := range map[string]struct {
		opt  labtest.Option
		want string
	}{
		"no path":               {labtest.Labels(""), "Labels needs a path"},
		"outside a test":        {labtest.Labels("labels.jsonl"), "in a TestXxx function"},
		"a gate without labels": {labtest.Gate("score_corrected >= 0.8"), "it needs the option Labels"},
		"an option of Audit":    {labtest.LazyOnly(), "LazyOnly applies only to Audit"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := labtest.Evaluate(t.Context(), toFrench, phrasebook, nil, c.opt)
			assert.ErrorContains(t, err, c.want)
		})
	}
}
