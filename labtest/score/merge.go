package score

import (
	"cmp"
	"maps"
	"slices"
)

// With returns s with what the other scores found beside their values and
// reasons: their parts, label, failing turn and the rest. A scorer that combines
// others calls it so that it hides nothing. Of two parts with one name, the
// lower counts.
func (s Score) With(others ...Score) Score {
	for _, other := range others {
		if len(other.Parts) > 0 {
			parts := maps.Clone(other.Parts)
			for name, value := range s.Parts {
				if theirs, ok := parts[name]; !ok || !(theirs <= value) {
					parts[name] = value
				}
			}
			s.Parts = parts
		}
		s.Skipped = append(slices.Clip(s.Skipped), other.Skipped...)
		s.Label = cmp.Or(s.Label, other.Label)
		s.Turn, s.Step = earlier(s.Turn, other.Turn), earlier(s.Step, other.Step)
		if s.Readable == nil || other.Readable != nil && !*other.Readable {
			s.Readable = other.Readable
		}
		if s.Expected == nil {
			s.Expected = other.Expected
		}
	}
	return s
}

// earlier returns the first of two places that count from 1, where 0 is none.
func earlier(a, b int) int {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}
