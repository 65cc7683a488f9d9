package labtest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest"
)

func TestLabelsMisuse(t *testing.T) {
	for want, opt := range map[string]labtest.Option{
		"Labels needs a path":            labtest.Labels(""),
		"in a TestXxx function":          labtest.Labels("labels.jsonl"),
		"it needs the option Labels":     labtest.Gate("score_corrected >= 0.8"),
		"LazyOnly applies only to Audit": labtest.LazyOnly(),
	} {
		_, err := labtest.Evaluate(t.Context(), toFrench, phrasebook, nil, opt)
		assert.ErrorContains(t, err, want)
	}
}
